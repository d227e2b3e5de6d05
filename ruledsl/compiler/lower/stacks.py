"""The order of stacks: which cards are fixed at which depth, and which seats have seen them there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.piles import Pile, subroutine
from ruledsl.machine.instructions import Chance, Expr, Load, Offer

Where = Literal["into", "onto", "under"]


def settle(pile: Pile, depth: Expr, name: str) -> Load:
    """The kind of the card at some depth. Chance says, unless the card is fixed in a stack already."""
    e, deck = pile.cx.e, pile.deck
    kind, after = e.local(), e.label()
    fault = e.fault("no_option", pile.name, " has no card left. Ask first whether it 'holds a card'")

    def by_chance(copies: Callable[[Expr], Expr], total: Load | None = None) -> None:
        var = e.var()
        offer = Offer(var.id, deck.kinds, pile.card(var).expr, copies(var), within=pile.within(), total=total)
        e.emit(Chance(name, (offer,), kind.slot, fault, pile.name))
        e.store(kind, x.op("-", kind, pile.card(x.FALSE).expr))

    if pile.is_stack != x.FALSE:
        with e.when(pile.has_order, after):
            with e.when(pile.order(depth), after):
                e.store(kind, x.op("-", pile.order(depth), 1))
            placed = e.local(deck.kinds + 1)  # Indexed as the order is: by 1 + the kind.
            with e.counting(pile.size) as at:
                e.increase(at_index(placed, pile.order(at)), 1)
            by_chance(lambda each: x.op("-", pile.count(each), at_index(placed, x.add(each, 1))))
    by_chance(pile.count, pile.size if pile.within() else None)
    e.place(after)
    return kind


def fixed_copies(stack: Pile, kind: Expr, seat: Expr | None = None) -> Expr:
    """Counts the copies that are fixed at a depth: all of them, or those whose depth a seat knows."""
    e = stack.cx.e
    if stack.is_stack == x.FALSE:
        return x.FALSE
    copies = e.local()
    with e.when(stack.has_order), e.counting(stack.size) as depth:
        seen = x.TRUE if seat is None else x.bit(stack.seen(depth), seat)
        e.increase(copies, x.and_(x.eq(stack.order(depth), x.add(kind, 1)), seen))
    return copies


def _depth_of(stack: Pile, kind: Expr) -> Load:
    """A copy whose place is still open goes first. Failing that, the uppermost."""
    e = stack.cx.e
    depth = e.local()
    with e.scope():
        loose = x.op("<", fixed_copies(stack, kind), stack.count(kind))
        wanted = e.keep(x.cond(loose, 0, x.add(kind, 1)))
        with e.while_(x.ne(stack.order(depth), wanted)):
            e.increase(depth, 1)
    return depth


@subroutine
def close_gap(stack: Pile, depth: Expr) -> None:
    """Takes a depth out of the order of a stack that has one, before the stack's size goes down."""
    e = stack.cx.e
    e.increase(stack.fixed, x.op("-", 0, x.ne(stack.order(depth), 0)))
    with e.scope():
        at = e.keep(depth)
        with e.while_(x.op("<", x.add(at, 1), stack.size)):
            for array in (stack.order, stack.seen):
                e.store(array(at), array(x.add(at, 1)))
            e.increase(at, 1)
        e.store(stack.order(at), 0)
        e.store(stack.seen(at), 0)


@subroutine
def take_out(stack: Pile, kind: Expr, *, seen: Load) -> None:
    """Closes the gap that a copy leaves, and gives the seats that knew its depth."""
    depth = _depth_of(stack, kind)
    stack.cx.e.store(seen, stack.seen(depth))
    close_gap(stack, depth)


@subroutine
def _open_gap(stack: Pile) -> None:
    """Moves the order down to make room on top, before the stack's size goes up."""
    e = stack.cx.e
    with e.when(stack.has_order):
        at = e.keep(stack.size)
        with e.while_(at):
            for array in (stack.order, stack.seen):
                e.store(array(at), array(x.add(at, -1)))
            e.increase(at, -1)


def require_room(stack: Pile, cards: Expr) -> None:
    fits = x.op("<=", stack.size, x.op("-", stack.deck.total, cards))
    stack.cx.e.require(fits, "range", stack.name, " would hold more cards than the deck has")


def insert(stack: Pile, kind: Expr, where: Where, witnesses: Expr) -> None:
    """Gives a card its place in the order, before it is added."""
    e = stack.cx.e
    require_room(stack, x.TRUE)
    if where == "into":
        forget_order(stack)
        return
    if where == "onto":
        _open_gap(stack)
    depth = x.FALSE if where == "onto" else stack.size
    e.store(stack.order(depth), x.add(kind, 1))
    e.store(stack.seen(depth), witnesses)
    e.increase(stack.fixed, 1)


def turn_up(stack: Pile, depth: Expr, kind: Expr, audience: Expr) -> None:
    """Fixes the card that has been settled at a depth, and shows it."""
    e = stack.cx.e
    e.increase(stack.fixed, x.eq(stack.order(depth), 0))
    e.store(stack.order(depth), x.add(kind, 1))
    e.store(stack.seen(depth), x.op("|", stack.seen(depth), audience))


def forget_order(stack: Pile) -> None:
    if stack.is_stack != x.FALSE:
        with stack.cx.e.when(stack.has_order):
            _wipe_order(stack)


@subroutine
def _wipe_order(stack: Pile) -> None:
    e = stack.cx.e
    with e.counting(stack.size) as depth:
        e.store(stack.order(depth), 0)
        e.store(stack.seen(depth), 0)
    e.store(stack.fixed, 0)
