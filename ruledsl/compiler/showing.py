"""`show`, which tells a secret to some seats, and keeps track of what they then know."""

from __future__ import annotations

from ruledsl.compiler import assign, fitting, narration, piles, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.parts import last_word
from ruledsl.compiler.piles import Pile
from ruledsl.machine.instructions import Expr
from ruledsl.syntax.tree import Node


def show(cx: Context, scope: Scope, node: Node) -> None:
    top, what, to = node.args
    e, shown = cx.e, values.value(cx, scope, what)
    audience = e.pin(narration.audience(cx, scope, to))
    whom: str | Expr = to.span.text if to.kind == "some" else values.value(cx, scope, to).expr
    holder = shown.expr
    if top is not None:
        _top(cx, scope, node, audience, whom)
        return
    if shown.type.sort == "pile":
        pile = Pile.of(cx, shown, what)
        narration.tell(cx, "card", pile.name, " is shown to ", whom, ".")
        with piles.each_kind(pile) as kind, e.counting(pile.count(kind)):
            narration.tell(cx, "card", pile.name, " holds ", pile.card(kind).expr, ".", to=audience)
        piles.learn_pile(pile, audience)
    elif shown.type.sort == "card":
        deck, index = fitting.deck_of(cx, shown), e.pin(fitting.card_index(cx, shown, what))
        pile = Pile(cx, deck, x.op("//", index, deck.kinds), None)
        veiled: list[str | Expr] = ["A card in ", pile.name, " is shown to ", whom, "."]
        wording: list[str | Expr] = ["The card ", shown.expr, " in ", *veiled[1:]]
        narration.confide(cx, "card", x.op("|", audience, pile.viewers), wording, veiled)
        piles.learn_card(pile, x.op("%", index, deck.kinds), audience)
    else:
        holder = _property(cx, scope, what, audience, whom)
    if to.kind != "some" or to.args[1].span.text == "player":
        scope.shown.append((holder, None if isinstance(whom, str) else whom))


def _property(cx: Context, scope: Scope, what: Node, audience: Expr, whom: str | Expr) -> Expr:
    to = assign.target(cx, scope, what)
    if to.of is None or to.of.shown is None:
        raise Mistake(
            what, f"'{what.span.text}' is no secret property, pile or card", "Use 'say' to tell it."
        )
    mask = at_index(to.of.shown, to.slot.index)
    cx.e.store(mask, x.op("|", mask, audience))
    narration.tell(cx, "change", *to.label(), " is shown to ", whom, ".")
    narration.tell(cx, "change", *to.label(), " is ", (to.slot, to.type.style), ".", to=audience)
    return to.slot


def _top(cx: Context, scope: Scope, node: Node, audience: Expr, whom: str | Expr) -> None:
    e, (top, what, _) = cx.e, node.args
    pile = Pile.of(cx, values.pile(cx, scope, what), what)
    if pile.is_stack == x.FALSE:
        raise Mistake(what, "this pile has no order, and so no top", "Declare it as 'a stack of ...'.")
    e.require(pile.is_stack, "rule", pile.name, " has no order, and so no top")
    count = e.keep(x.op("min", values.amount(cx, scope, top).expr, pile.size))
    narration.tell(cx, "card", "The top ", count, " of ", pile.name, " is shown to ", whom, ".")
    with e.counting(count) as depth:
        kind = piles.settle(pile, depth, last_word(what))
        piles.turn_up(pile, depth, kind, audience)
        narration.tell(
            cx, "card", "Card ", x.add(depth, 1), " from the top is ", pile.card(kind).expr, ".", to=audience
        )
