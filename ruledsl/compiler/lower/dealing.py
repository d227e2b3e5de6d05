"""`deal`, and putting the top of a stack in order."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import narration, occurrences, stacks, stores
from ruledsl.compiler.lower.cards import transfer
from ruledsl.compiler.lower.context import Lowering, Scope, lower_statement
from ruledsl.compiler.lower.decisions import Asking
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import NONE, Expr, Load, Offer
from ruledsl.syntax import ast


@lower_statement.case(s.Deal)
def _deal(cx: Lowering, scope: Scope, node: s.Deal) -> None:
    if node.result is None:
        with cx.e.scope():
            _deal_cards(cx, scope, node, None)
        return
    with stores.receiving(cx, scope, node.result) as result:
        hidden = cx.secrecy.facts(node.pile, scope.env.names).pile
        result.secrets = [hidden] if hidden else []
        _deal_cards(cx, scope, node, result.slot)


def _deal_cards(cx: Lowering, scope: Scope, node: s.Deal, named: Load | None) -> None:
    e = cx.e
    count = e.pin(cx.expr(scope.env, node.count))
    source, target = Pile.of(cx, scope, node.source), Pile.of(cx, scope, node.pile)
    e.require(x.op("<=", 0, count), "rule", count, " cards cannot be dealt")
    if named is not None and node.may_run_out:
        e.store(named, NONE)
    done = e.label()
    with e.counting(1 if count == x.TRUE else count):
        if node.refill is not None:
            with e.when(x.not_(source.size)), e.scope():
                lower_statement(cx, scope, node.refill)
        if node.may_run_out:
            e.goto_if(x.not_(source.size), done)
        spent = e.top
        depth = e.pin(source.end(bottom=node.from_bottom))
        kind = stacks.settle(source, depth, ast.last_word(node.source.node))
        transfer(scope, source, kind, target, "onto" if target.ordered else "into", depth=depth, narrate=True)
        if named is not None:
            e.store(named, target.card(kind).expr)
        if node.passage is not None:
            occurrences.announce(scope, node.passage, source, kind, target, spent, named)
    e.place(done)


@lower_statement.case(s.Arrange)
def _arrange(cx: Lowering, scope: Scope, node: s.Arrange) -> None:
    """One decision for each place but the last, whatever the cards are, so that others learn nothing."""
    e, top = cx.e, node.show.top
    assert top is not None
    with e.scope():
        lower_statement(cx, scope, node.show)
    stack, asking = Pile.of(cx, scope, node.show.what), Asking(cx, scope, node.decision)
    count, most = (
        e.keep(x.op("min", cx.expr(scope.env, top), stack.size)),
        min(top.type.high, stack.deck.total),
    )
    with e.when(x.op("<", 1, count)):
        with e.counting(count) as depth:
            e.store(stack.seen(depth), x.op("<<", 1, asking.seat))
        with e.counting(x.add(count, -1)) as place:

            def depth_of(kind: Expr) -> Expr:
                """Among the cards that have no place yet, or else -1."""

                def fits(at: Expr) -> Expr:
                    waiting = x.and_(x.op("<=", place, at), x.op("<", at, count))
                    return x.and_(waiting, x.eq(stack.order(at), x.add(kind, 1)))

                return e.fold("find", max(1, most), fits)

            var, chosen = e.var(), e.local()
            weight = e.metered(x.op("<=", 0, depth_of(var)), stack.deck.kinds, None)
            asking.ask(
                [Offer(var.id, stack.deck.kinds, stack.card(var).expr, weight, within=stack.within())], chosen
            )
            told = x.op("<<", 1, asking.seat)
            narration.tell(
                cx, "choice", "Card ", x.add(place, 1), " from the top is now ", chosen, ".", to=told
            )
            kind = e.keep(x.op("-", chosen, stack.card(x.FALSE).expr))
            e.store(stack.order(e.keep(depth_of(kind))), stack.order(place))
            e.store(stack.order(place), x.add(kind, 1))
        narration.tell(
            cx, "card", asking.chooser.expr, " puts the top ", count, " of ", stack.name, " in order."
        )
