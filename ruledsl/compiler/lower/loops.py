"""`for each`, which fixes its list and its order before it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import evolve, frozen

from ruledsl.compiler.layout.state import FEW, bit_slots
from ruledsl.compiler.lower import blocks, names, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.groups import Candidates, lower_group
from ruledsl.compiler.lower.secrecy import Facts
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Chosen, Variable
from ruledsl.machine.instructions import BITS_PER_SLOT, NONE, Expr, Load, Narrowing


@frozen
class Snapshot:
    """How many copies of each candidate a group had, kept in locals."""

    count: int
    copies: Load
    within: Narrowing | None

    def left(self, index: Expr) -> Load:
        return at_index(self.copies, index)


def snapshot(cx: Lowering, found: Candidates, also: Callable[[Expr, Load], None] | None = None) -> Snapshot:
    """`also` is given each index, and the slot that has just been filled for it."""
    e = cx.e
    copies = e.local(max(1, found.count))
    bits = None if found.within is None else e.local(bit_slots(found.count))
    with e.counting(found.count, found.within) as index:
        e.store(at_index(copies, index), found.copies(index))
        if bits is not None:
            slot = at_index(bits, x.op("//", index, BITS_PER_SLOT))
            e.increase(slot, x.op("<<", x.ne(at_index(copies, index), 0), x.op("%", index, BITS_PER_SLOT)))
        if also is not None:
            also(index, at_index(copies, index))
    return Snapshot(found.count, copies, None if bits is None else Narrowing(bits=bits.slot))


@lower_statement.case(s.For)
def _for(cx: Lowering, scope: Scope, node: s.For) -> None:
    with looping(cx, scope, node):
        blocks.statements(cx, evolve(scope, shown=list(scope.shown)), node.body)


@contextmanager
def looping(cx: Lowering, scope: Scope, node: s.For) -> Iterator[Value]:
    """The block of a `for each`, in which its member has its name."""
    e, env, order, local = cx.e, scope.env, node.order, node.member
    found = lower_group(cx, env, node.group)
    secrets = cx.secrecy.of_members(node.group, env.names)
    secrets += cx.secrecy.secrets(env.names, node.leader, order.merit if order else None)
    if node.leader is not None:
        found = _round_the_table(cx, found, e.pin(cx.expr(env, node.leader)), node.backwards)
    elif node.backwards:
        found = _reversed(found)

    def merit(member: Value) -> Expr:
        assert order is not None
        return cx.expr(env.binding(order.member, member), order.merit)

    def first() -> None:
        if secrets and e.top > first_local:
            names.mark_hidden(cx, Load(first_local, e.top - first_local), NUMBER, secrets)
        blocks.block(cx, scope, node.first)

    first_local = e.top
    with (
        names.steered(cx) as steering,
        each(
            cx,
            found,
            merit if order else None,
            bool(order and order.ties_by_seat),
            first if node.first else None,
        ) as member,
    ):
        steering += secrets
        if secrets and e.top > first_local:
            names.mark_hidden(cx, Load(first_local, e.top - first_local), NUMBER, secrets)
        if local.mutable or local.type.sort == "card":
            env.names[local] = names.kept_in(cx, local, e.keep(member.expr), secrets)
        else:
            env.names[local] = names.standing_for(member, Facts(None, secrets))
        yield env.names[local].value
        if found.picked and local.type.sort == "card" and not local.mutable:
            _follow(cx, scope, node, member)


def _follow(cx: Lowering, scope: Scope, node: s.For, member: Value) -> None:
    """A selection follows its cards to wherever a loop over it moves them."""
    assert isinstance(member.expr, Load)
    card = scope.env.names[node.member]
    cx.e.store(member.expr, card.value.expr)
    if isinstance(node.group, Chosen) and isinstance(node.group.selection, Variable):
        scope.env.names[node.group.selection.local].secrets = card.secrets


def _round_the_table(cx: Lowering, found: Candidates, seat: Expr, backwards: bool = False) -> Candidates:
    """The same players in the order of play, or against it, from one of them."""
    step = cx.e.pin(x.op("*", turn_step(cx), -1 if backwards else 1))
    return _reordered(found, lambda index: x.op("%", x.add(seat, x.op("*", index, step)), cx.world.players))


def _reversed(found: Candidates) -> Candidates:
    return _reordered(found, lambda index: x.op("-", found.count - 1, index))


def _reordered(found: Candidates, was: Callable[[Expr], Expr]) -> Candidates:
    return evolve(
        found,
        item=lambda i: found.item(was(i)),
        copies=lambda i: found.copies(was(i)),
        within=None,
        quickly=None,
    )


def turn_step(cx: Lowering) -> Expr:
    """1, or -1 while the order of play is reversed."""
    order = cx.kept("table", "reversed order")
    return x.TRUE if order is None else x.cond(order, -1, 1)


@contextmanager
def each(
    cx: Lowering,
    found: Candidates,
    merit: Callable[[Value], Expr] | None = None,
    ties_by_seat: bool = False,
    first: Callable[[], None] | None = None,
) -> Iterator[Value]:
    """Goes round once for each member that the group has now, whatever `first` or the block changes."""
    e = cx.e
    with e.scope():
        item = _fixed_items(cx, found)
        if merit is None and first is None and found.copies(e.var()) == x.TRUE:
            with e.counting(found.count) as index:
                yield item(index)._replace(stable=True)
            return
        if merit is None and first is None and found.picked and found.size is not None:
            with e.counting(found.size) as index:
                yield item(index)._replace(stable=True)
            return
        merits = None if merit is None else e.local(max(1, found.count))

        def rank(index: Expr, copies: Load) -> None:
            if merit is not None and merits is not None:
                with e.when(copies):
                    e.store(at_index(merits, index), merit(found.item(index)))

        waiting, chosen = snapshot(cx, found, rank), e.local()
        if first is not None:
            first()
        with e.loop() as done:
            e.store(
                chosen,
                _first(cx, waiting, chosen) if merits is None else _best(cx, waiting, merits, ties_by_seat),
            )
            e.goto_if(x.op("<", chosen, 0), done)
            e.increase(waiting.left(chosen), -1)
            yield item(chosen)._replace(stable=True)


def _fixed_items(cx: Lowering, found: Candidates) -> Callable[[Expr], Value]:
    """The neighbours of a piece's place, for instance, must not shift when the piece moves."""
    e = cx.e
    if found.picked or not x.reads_state(found.item(e.var()).expr):
        return found.item
    if found.pile is not None:
        deck = values.deck_of(cx, found.pile)
        pile = e.keep(x.op("//", x.op("-", found.item(x.FALSE).expr, deck.first), deck.kinds))
        return lambda index: values.card_in(deck, pile, found.item(index).kind or x.FALSE)
    kept = e.local(found.count)
    with e.counting(found.count) as index:
        e.store(at_index(kept, index), found.item(index).expr)
    return lambda index: Value(at_index(kept, index), found.type)


def _first(cx: Lowering, waiting: Snapshot, last: Load) -> Expr:
    """A long list is searched on from the last one, so that the whole loop passes over it once."""
    within = evolve(waiting.within or Narrowing(), start=last) if waiting.count > FEW else None
    return cx.e.fold("find", waiting.count, waiting.left, within)


def _best(cx: Lowering, waiting: Snapshot, merits: Load, ties_by_seat: bool) -> Expr:
    e, count, within = cx.e, waiting.count, waiting.within

    def first(best: Expr) -> Expr:
        def leads(index: Expr) -> Expr:
            return x.and_(waiting.left(index), x.eq(at_index(merits, index), best))

        if ties_by_seat:
            return e.fold("find", count, leads, within)
        wording = "two are tied for the next place in the order. Add ', in seat order if tied'"
        return e.share(
            e.fold("only", count, leads, within), lambda it: e.guard(x.ne(it, -2), it, "rule", wording)
        )

    return e.share(
        e.fold("max", count, lambda i: x.cond(waiting.left(i), at_index(merits, i), NONE), within), first
    )
