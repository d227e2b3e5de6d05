"""`show`, which tells a secret to some seats."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import knowledge, narration, piles, stacks, stores
from ruledsl.compiler.lower.context import Lowering, Scope, lower_statement
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.pool import Piece
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.values import Read, Typed
from ruledsl.machine.instructions import Expr
from ruledsl.syntax import ast


@lower_statement.case(s.Show)
def _show(cx: Lowering, scope: Scope, node: s.Show) -> None:
    e, env, what = cx.e, scope.env, node.what
    audience = e.pin(cx.expr(env, node.audience))
    whom = node.whom if isinstance(node.whom, str) else cx.expr(env, node.whom)
    if node.top is not None:
        _top(cx, scope, what, node.top, audience, whom)
        return
    if what.type.sort == "pile":
        pile = Pile.of(cx, scope, what)
        narration.tell(cx, "card", pile.name, " is shown to ", whom, ".")
        with piles.each_kind(pile) as kind, e.counting(pile.count(kind)):
            narration.tell(
                cx, "card", pile.name, " holds ", pile.card(kind).expr, ".", to=audience, of=("holding", "")
            )
        knowledge.learn_pile(pile, audience)
    elif what.type.sort == "card":
        pile, kind = piles.holding(cx, card := cx.value(env, what), what.node)
        where: list[Piece] = [pile.name, " is shown to ", whom, "."]
        hearers = x.op("|", audience, pile.viewers)
        narration.confide(
            cx, "card", hearers, ["The card ", card.expr, " in ", *where], ["A card in ", *where]
        )
        knowledge.learn_card(pile, kind, audience)
    else:
        assert isinstance(what, Read)
        to = stores.target(cx, scope, what)
        mask = x.at_index(cx.layout.shown[what.property], to.slot.index)
        e.store(mask, x.op("|", mask, audience))
        narration.tell(cx, "change", *to.label(), " is shown to ", whom, ".")
        narration.tell(cx, "change", *to.label(), " is ", (to.slot, what.type.style), ".", to=audience)
    seer = None if isinstance(node.whom, str) else cx.secrecy.facts(node.whom, env.names).term
    if node.everyone or seer is not None:
        scope.shown.append((cx.secrecy.facts(what, env.names).term, seer))


def _top(cx: Lowering, scope: Scope, stack: Typed, top: Typed, audience: Expr, whom: Piece) -> None:
    e, pile = cx.e, Pile.of(cx, scope, stack)
    e.require(pile.is_stack, "rule", pile.name, " has no order, and so no top")
    count = e.keep(x.op("min", cx.expr(scope.env, top), pile.size))
    narration.tell(cx, "card", "The top ", count, " of ", pile.name, " is shown to ", whom, ".")
    with e.counting(count) as depth:
        kind = stacks.settle(pile, depth, ast.last_word(stack.node))
        stacks.turn_up(pile, depth, kind, audience)
        knowledge.learn_depth(pile, kind, audience)
        told: list[Piece] = ["Card ", x.add(depth, 1), " from the top is ", pile.card(kind).expr, "."]
        narration.tell(cx, "card", *told, to=audience)
