"""`for each`, which fixes its list and its order before it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import evolve

from ruledsl.compiler import (
    assign,
    blocks,
    fitting,
    groups,
    names,
    values,
)
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Name, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import NUMBER, Value
from ruledsl.machine.instructions import NONE, Expr, Load
from ruledsl.syntax.tree import Node


def for_each(cx: Context, scope: Scope, node: Node) -> None:
    with looping(cx, scope, node) as (inner, _):
        blocks.statements(cx, inner, node.body)


@contextmanager
def looping(cx: Context, scope: Scope, node: Node) -> Iterator[tuple[Scope, Value | None]]:
    """The body of a `for each`, and its member. The body is checked even if the first line is wrong."""
    other, written, alias, order = node.args
    name = alias or written.args[0].args[0]
    inner = evolve(scope.inner(), last=False)
    with cx.mistakes.catching():
        if alias is not None:
            assign.check_name(cx, inner, alias)
        with cx.reading_secrets() as secrets:
            found = groups.group(cx, scope, written, other=other)
            found.copies(cx.e.var())
            if order is not None and order.kind == "from_seat":
                found, order = _round_the_table(cx, scope, found, order), None
            if order is not None:
                fitting.as_number(
                    cx, names.follow(cx, scope, found.item(cx.e.var()), order.args[1]), order.args[1]
                )
        first_local = cx.e.top
        with assign.steered(cx) as steering, each(cx, scope, found, order) as member:
            steering += secrets
            if secrets and cx.e.top > first_local:
                assign.mark_hidden(cx, Load(first_local, cx.e.top - first_local), NUMBER, secrets)
            if member.type.sort == "card" or name.word in cx.reassigned:
                assign.bind(cx, inner, name.word, cx.e.keep(member.expr), member.type, secrets)
            else:
                inner.names[name.word] = Name(member, None, tuple(secrets))
            yield inner, inner.names[name.word].value
            return
    inner.names[name.word] = Name(None)
    with cx.e.scope():
        yield inner, None


def _round_the_table(cx: Context, scope: Scope, found: groups.Group, order: Node) -> groups.Group:
    """The same players in the order of play, from one of them."""
    players, leader = cx.world.players, order.args[0]
    if found.type.noun != "player" or found.count != players:
        raise Mistake(order, "only players can be taken round the table", "Order others by a property.")
    seat = cx.e.pin(fitting.seat_of(cx, values.player(cx, scope, leader), leader))
    step = cx.e.pin(names.turn_step(cx, scope))

    def shifted(index: Expr) -> Expr:
        return x.op("%", x.add(seat, x.op("*", index, step)), players)

    return evolve(
        found, item=lambda i: found.item(shifted(i)), copies=lambda i: found.copies(shifted(i)), quickly=None
    )


@contextmanager
def each(cx: Context, scope: Scope, found: groups.Group, order: Node | None = None) -> Iterator[Value]:
    """Goes round once for each member that the group has now, whatever changes meanwhile."""
    e = cx.e
    with e.scope():
        item = _fixed_items(cx, found)
        if order is None and found.copies(e.var()) == x.TRUE:
            with e.counting(found.count) as index:
                yield evolve(item(index), stable=True)
            return
        waiting = e.local(max(1, found.count))
        keys = waiting if order is None else e.local(waiting.size)
        with e.counting(found.count) as index:
            e.store(at_index(waiting, index), found.copies(index))
            if order is not None:
                way, key, _ = order.args
                rank = fitting.as_number(cx, names.follow(cx, scope, found.item(index), key), key).expr
                with e.when(at_index(waiting, index)):
                    e.store(at_index(keys, index), rank if way.word == "highest" else x.op("-", 0, rank))
        with e.loop() as done:
            index = e.keep(_next(cx, found, waiting, keys, order))
            e.goto_if(x.op("<", index, 0), done)
            e.increase(at_index(waiting, index), -1)
            yield evolve(item(index), stable=True)


def _fixed_items(cx: Context, found: groups.Group) -> Callable[[Expr], Value]:
    """The neighbours of a piece's place, for instance, must not shift when the piece moves."""
    if not x.reads_state(found.item(cx.e.var()).expr):
        return found.item
    if found.pile is not None:
        deck = fitting.deck_of(cx, found.pile)
        pile = cx.e.keep(x.op("//", x.op("-", found.item(x.FALSE).expr, deck.first), deck.kinds))
        return lambda kind: fitting.card_in(deck, pile, kind)
    kept = cx.e.local(found.count)
    with cx.e.counting(found.count) as index:
        cx.e.store(at_index(kept, index), found.item(index).expr)
    return lambda index: Value(at_index(kept, index), found.type)


def _next(cx: Context, found: groups.Group, waiting: Load, keys: Load, order: Node | None) -> Expr:
    e = cx.e
    if order is None:
        return e.fold("find", found.count, lambda index: at_index(waiting, index))

    def first(best: Expr) -> Expr:
        def leads(index: Expr) -> Expr:
            return x.and_(at_index(waiting, index), x.eq(at_index(keys, index), best))

        if order.args[2] is not None:
            return e.fold("find", found.count, leads)
        wording = "two are tied for the next place in the order. Add ', in seat order if tied'"
        return e.share(
            e.fold("only", found.count, leads), lambda it: e.guard(x.ne(it, -2), it, "rule", wording)
        )

    return e.share(
        e.fold("max", found.count, lambda i: x.cond(at_index(waiting, i), at_index(keys, i), NONE)), first
    )
