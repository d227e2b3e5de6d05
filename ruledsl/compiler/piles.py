"""How piles are stored and changed: the counts, the order of stacks, and what each seat knows.

`machine/layout.py` describes the slots, and `machine/piles.py` reads and writes them from Python.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from attrs import frozen

from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, narration, watchers
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import Emitter, Label, at_index
from ruledsl.compiler.types import Value
from ruledsl.compiler.world import Deck
from ruledsl.machine.instructions import (
    BITS_PER_SLOT,
    NONE,
    Chance,
    Expr,
    Fold,
    Load,
    Narrowing,
    Offer,
    Tick,
    Watching,
)
from ruledsl.syntax.tree import Node

Where = Literal["into", "onto", "under"]

_STEP = 10
"""The work that one step of a walk over a pile is charged."""
_FREE = 0
"""The same for knowledge. Some engines skip its upkeep, and all must agree on when work is endless."""


@frozen
class Pile:
    """A pile whose index stays as it is for the present statement."""

    cx: Context
    deck: Deck
    index: Expr
    ordered: bool | None

    @classmethod
    def of(cls, cx: Context, pile: Value, at: Node) -> Pile:
        index = fitting.pile_index(cx, pile, at)
        return cls(cx, fitting.deck_of(cx, pile), index if pile.stable else cx.e.pin(index), pile.ordered)

    @property
    def name(self) -> Expr:
        return x.member(self.deck.first_pile, self.index)

    @property
    def size(self) -> Load:
        return at_index(self.deck.sizes, self.index)

    @property
    def viewers(self) -> Expr:
        masks = [pile.viewers for pile in self.deck.piles]
        return x.wrap(masks[0]) if len(set(masks)) == 1 else self.cx.e.lookup(masks, self.index)

    @property
    def is_stack(self) -> Expr:
        if self.deck.order is None or self.ordered is not None:
            return x.wrap(int(bool(self.ordered)))
        return x.op("<=", 0, self.cx.e.lookup(self.deck.stacks, self.index))

    def cell(self, kind: Expr | int) -> Expr:
        """A card's index in the deck's counts and bit set, and its entry in a seat's knowledge."""
        return x.cell(self.index, self.deck.kinds, kind)

    def count(self, kind: Expr) -> Load:
        return at_index(self.deck.counts, self.cell(kind))

    def within(self, start: Expr = x.FALSE) -> Narrowing | None:
        """Narrows a walk over the deck's kinds to those in the pile. A small deck has no bit set for this."""
        if self.deck.present is None:
            return None
        return Narrowing(start, None, self.deck.present.slot, self.cell(0))

    def card(self, kind: Expr) -> Value:
        return fitting.card_in(self.deck, self.index, kind)

    def order(self, depth: Expr | int) -> Load:
        return self._at_depth(self.deck.order, depth)

    def seen(self, depth: Expr | int) -> Load:
        return self._at_depth(self.deck.seen, depth)

    def _at_depth(self, array: Load | None, depth: Expr | int) -> Load:
        assert array is not None
        stack = self.cx.e.lookup(self.deck.stacks, self.index) if max(self.deck.stacks) > 0 else x.FALSE
        return at_index(array, x.cell(stack, self.deck.total, depth))

    @property
    def fixed(self) -> Load:
        """How many of its cards are fixed at a depth. Always 0 for a pile that is no stack."""
        assert self.deck.fixed is not None
        return at_index(self.deck.fixed, self.index)

    @property
    def has_order(self) -> Expr:
        return x.FALSE if self.is_stack == x.FALSE else self.fixed


def viewers_of_card(cx: Context, card: Value, at: Node) -> Expr:
    deck = fitting.deck_of(cx, card)
    pile = Pile(cx, deck, x.op("//", fitting.card_index(cx, card, at), deck.kinds), None)
    if card.type.optional and pile.viewers != x.wrap(cx.world.everyone):
        return x.cond(x.eq(card.expr, NONE), cx.world.everyone, pile.viewers)
    return pile.viewers


# --- Walks ---


@contextmanager
def _while(e: Emitter, test: Expr, work: int) -> Iterator[Label]:
    """A loop that is sure to end, and so is charged a flat rate. It gives the label that leaves it."""
    again, done = e.label(), e.label()
    e.place(again)
    with e.when(test, again):
        e.emit(
            Tick(
                work,
                e.fault("endless", "the rules do too much work between one decision or draw and the next"),
            )
        )
        yield done
    e.place(done)


@contextmanager
def _indices(e: Emitter, count: Expr | int, work: int) -> Iterator[Load]:
    with e.scope():
        index = e.local()
        with _while(e, x.op("<", index, count), work):
            with e.scope():
                yield index
            e.increase(index, 1)


@contextmanager
def each_kind(*piles: Pile, work: int = _STEP) -> Iterator[Expr]:
    """Goes round, in the deck's order, for each kind of which any of the piles holds a copy."""
    e, kinds = piles[0].cx.e, piles[0].deck.kinds
    with _indices(e, kinds, work) as kind:
        if piles[0].deck.present is not None:
            nearest: Expr = x.wrap(kinds)
            for pile in piles:
                found = Fold("find", e.var().id, kinds, x.TRUE, within=pile.within(kind))
                nearest = x.op("min", nearest, x.op("%", found, kinds + 1))  # Turns -1 into `kinds`.
            e.store(kind, nearest)
        with e.when(x.and_(x.op("<", kind, kinds), x.or_(*(pile.count(kind) for pile in piles)))):
            yield kind


# --- Counts ---


def add(pile: Pile, kind: Expr, copies: Expr | int) -> None:
    """Changes the copies of a kind, up or down, with no regard to order or knowledge."""
    e = pile.cx.e
    e.increase(pile.size, copies)
    e.increase(pile.count(kind), copies)
    if pile.deck.present is not None:
        slot = at_index(pile.deck.present, x.op("//", pile.cell(kind), BITS_PER_SLOT))
        place = x.op("%", pile.cell(kind), BITS_PER_SLOT)
        change = x.op("-", x.ne(pile.count(kind), 0), x.bit(slot, place))
        e.increase(slot, x.op("*", change, x.op("<<", 1, place)))


def empty(pile: Pile, fits: Callable[[Expr], Expr]) -> None:
    """For a scenario: takes the kinds that fit out of play."""
    forget_order(pile)
    with each_kind(pile) as kind, pile.cx.e.when(fits(kind)):
        add(pile, kind, x.op("-", 0, pile.count(kind)))


def swap(one: Pile, other: Pile) -> None:
    """Exchanges two piles that are not stacks. What a seat saw or knew of each goes with its cards."""
    e = one.cx.e
    with e.when(x.ne(one.index, other.index)):
        with each_kind(one, other) as kind:
            gain = e.keep(x.op("-", other.count(kind), one.count(kind)))
            add(one, kind, gain)
            add(other, kind, x.op("-", 0, gain))
        if one.deck.known is not None:
            with e.watching(Watching.KNOWLEDGE):
                _swap_knowledge(one, other)
            learn_pile(one, other.viewers)
            learn_pile(other, one.viewers)


# --- Moving a card ---


def settle(pile: Pile, depth: Expr, name: str) -> Load:
    """The kind of the card at some depth. Chance says, unless the card is fixed in a stack already."""
    e, deck = pile.cx.e, pile.deck
    kind, after = e.local(), e.label()
    fault = e.fault("no_option", pile.name, " has no card left. Ask first whether it 'holds a card'")

    def by_chance(copies: Callable[[Expr], Expr]) -> None:
        var = e.var()
        offer = Offer(var.id, deck.kinds, pile.card(var).expr, copies(var), within=pile.within())
        e.emit(Chance(name, (offer,), kind.slot, fault, pile.name))
        e.store(kind, x.op("-", kind, pile.card(x.FALSE).expr))

    if pile.is_stack != x.FALSE:
        with e.when(pile.has_order, after):
            with e.when(pile.order(depth), after):
                e.store(kind, x.op("-", pile.order(depth), 1))
            placed = e.local(deck.kinds + 1)  # Indexed as the order is: by 1 + the kind.
            with _indices(e, pile.size, _STEP) as at:
                e.increase(at_index(placed, pile.order(at)), 1)
            by_chance(lambda each: x.op("-", pile.count(each), at_index(placed, x.add(each, 1))))
    by_chance(pile.count)
    e.place(after)
    return kind


def transfer(
    scope: Scope,
    source: Pile,
    kind: Expr,
    target: Pile,
    where: Where,
    *,
    depth: Expr | None = None,
    narrate: bool,
    face_down: bool = False,
) -> None:
    """Moves one card, from a `depth` that has been settled or else from wherever it lies.

    A seat that sees neither pile, nor knew the card, hears only that one moved. `face_down` is for one of
    several that go together: to see the pile that they came from is not to know their order.
    """
    cx, deck = source.cx, source.deck
    e = cx.e
    with e.scope():
        witnesses = x.op("|", source.viewers, target.viewers)
        placers = e.keep(target.viewers) if face_down else None
        if depth is None:
            e.require(source.count(kind), "rule", source.card(kind).expr, " is no longer in ", source.name)
        if source.is_stack != x.FALSE:
            witnesses = slot = e.keep(witnesses)
            with e.when(source.is_stack):
                at = _depth_of(source, kind) if depth is None else depth
                e.store(slot, x.op("|", slot, source.seen(at)))
                if placers is not None and depth is not None:
                    e.store(placers, x.op("|", placers, source.seen(at)))
                close_gap(source, at)
        if narrate:
            way = {"into": " to ", "onto": " onto ", "under": " under "}[where]
            ends: list[str | Expr] = [" goes from ", source.name, way, target.name, "."]
            narration.confide(
                cx, "card", witnesses, ["The card ", source.card(kind).expr, *ends], ["A card", *ends]
            )
        add(source, kind, -1)
        if deck.known is not None:
            with e.watching(Watching.KNOWLEDGE):
                note_move(source, kind, target, witnesses)
        if target.is_stack != x.FALSE:
            with e.when(target.is_stack):
                insert(target, kind, where, placers or witnesses)
        add(target, kind, 1)
    watchers.changed(cx, scope, deck.counts, deck.sizes)


# --- The order of stacks ---


def _fixed_copies(stack: Pile, kind: Expr, work: int, seat: Expr | None = None) -> Expr:
    """Counts the copies that are fixed at a depth: all of them, or those whose depth a seat knows."""
    e = stack.cx.e
    if stack.is_stack == x.FALSE:
        return x.FALSE
    copies = e.local()
    with e.when(stack.has_order), _indices(e, stack.size, work) as depth:
        seen = x.TRUE if seat is None else x.bit(stack.seen(depth), seat)
        e.increase(copies, x.and_(x.eq(stack.order(depth), x.add(kind, 1)), seen))
    return copies


def _depth_of(stack: Pile, kind: Expr) -> Load:
    """A copy whose place is still open goes first. Failing that, the uppermost."""
    e = stack.cx.e
    depth = e.local()
    with e.when(stack.has_order):
        loose = x.op("<", _fixed_copies(stack, kind, _STEP), stack.count(kind))
        wanted = e.keep(x.cond(loose, 0, x.add(kind, 1)))
        with _while(e, x.ne(stack.order(depth), wanted), _STEP):
            e.increase(depth, 1)
    return depth


def close_gap(stack: Pile, depth: Expr) -> None:
    """Takes a depth out of the order, before the stack's size goes down."""
    e = stack.cx.e
    with e.when(stack.has_order):
        e.increase(stack.fixed, x.op("-", 0, x.ne(stack.order(depth), 0)))
        at = e.keep(depth)
        with _while(e, x.op("<", x.add(at, 1), stack.size), _STEP):
            for array in (stack.order, stack.seen):
                e.store(array(at), array(x.add(at, 1)))
            e.increase(at, 1)
        e.store(stack.order(at), 0)
        e.store(stack.seen(at), 0)


def open_gap(stack: Pile) -> None:
    """Moves the order down to make room on top, before the stack's size goes up."""
    e = stack.cx.e
    with e.when(stack.has_order):
        at = e.keep(stack.size)
        with _while(e, at, _STEP):
            for array in (stack.order, stack.seen):
                e.store(array(at), array(x.add(at, -1)))
            e.increase(at, -1)


def insert(stack: Pile, kind: Expr, where: Where, witnesses: Expr) -> None:
    """Gives a card its place in the order, before it is added."""
    e = stack.cx.e
    e.require(
        x.op("<", stack.size, stack.deck.total),
        "range",
        stack.name,
        " would hold more cards than the deck has",
    )
    if where == "into":
        forget_order(stack)
        return
    if where == "onto":
        open_gap(stack)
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
    if stack.deck.known is not None:
        with _learners(stack, audience) as known:
            known.raise_to(stack.cell(kind), _fixed_copies(stack, kind, _FREE, known.seat))


def forget_order(stack: Pile) -> None:
    e = stack.cx.e
    if stack.is_stack != x.FALSE:
        with e.when(stack.has_order):
            with _indices(e, stack.size, _STEP) as depth:
                e.store(stack.order(depth), 0)
                e.store(stack.seen(depth), 0)
            e.store(stack.fixed, 0)


# --- Knowledge ---


@frozen
class _Known:
    """One seat's sorted list of the cards that it knows to be in piles which it does not see."""

    e: Emitter
    deck: Deck
    seat: Expr

    @property
    def length(self) -> Load:
        return self.entry(-1)

    def entry(self, index: Expr | int) -> Load:
        assert self.deck.known is not None
        return at_index(self.deck.known, x.cell(self.seat, self.deck.total + 1, x.add(index, 1)))

    def holds(self, index: Expr, card: Expr) -> Expr:
        return x.and_(x.op("<", index, self.length), x.eq(self.entry(index), card))

    def search(self, card: Expr) -> Load:
        """The first index whose entry is not below the card, by bisection."""
        e, low = self.e, self.e.local()
        with e.scope():
            high, middle = e.keep(self.length), e.local()
            with _while(e, x.op("<", low, high), _FREE):
                e.store(middle, x.op(">>", x.add(low, high), 1))
                below = x.op("<", self.entry(middle), card)
                e.store(low, x.cond(below, x.add(middle, 1), low))
                e.store(high, x.cond(below, high, middle))
        return low

    def insert(self, card: Expr) -> None:
        """A full list takes no more. Only a seat that was shown cards after they had left can fill it."""
        e = self.e
        with e.when(x.op("<", self.length, self.deck.total)):
            at = e.keep(self.length)
            with _while(e, x.and_(at, x.op("<", card, self.entry(x.add(at, -1)))), _FREE):
                e.store(self.entry(at), self.entry(x.add(at, -1)))
                e.increase(at, -1)
            e.store(self.entry(at), card)
            e.increase(self.length, 1)

    def raise_to(self, card: Expr, copies: Expr) -> None:
        first = self.search(card)
        with (
            _indices(self.e, copies, _FREE) as copy,
            self.e.when(x.not_(self.holds(x.add(first, copy), card))),
        ):
            self.insert(card)

    def lose(self, pile: Pile, first: Expr, stop: Expr) -> None:
        """Drops one copy of each card from `first` up to `stop`, unless all its copies are known by depth."""
        e, read = self.e, self.search(first)
        write, previous, card = e.keep(read), e.keep(-1), e.local()
        # Past `stop`, the walk goes on only to close the gap.
        busy = x.or_(x.op("<", write, read), x.op("<", self.entry(read), stop))
        with _while(e, x.and_(x.op("<", read, self.length), busy), _FREE):
            e.store(card, self.entry(read))
            after = e.label()
            with e.when(x.and_(x.op("<", card, stop), x.ne(card, previous))):
                e.store(previous, card)
                kept = _fixed_copies(pile, x.op("%", card, self.deck.kinds), _FREE, self.seat)
                e.goto_if(self.holds(x.add(read, kept), card), after)
            e.store(self.entry(write), card)
            e.increase(write, 1)
            e.place(after)
            e.increase(read, 1)
        with _while(e, x.op("<", write, read), _FREE):
            e.increase(self.length, -1)
            e.store(self.entry(self.length), 0)
            e.increase(write, 1)


def note_move(source: Pile, kind: Expr, target: Pile, witnesses: Expr) -> None:
    """All the upkeep of knowledge for one card, once it has left `source` and before it reaches `target`.

    A seat that did not see which card left can no longer be sure of one copy of each that it knew there.
    """
    e, deck, everyone = source.cx.e, source.deck, x.wrap(source.cx.world.everyone)
    if source.viewers == target.viewers == everyone:
        return
    with _indices(e, source.cx.world.players, _FREE) as seat:
        known, saw = _Known(e, deck, seat), x.bit(witnesses, seat)
        if source.viewers != everyone:
            with e.when(x.and_(known.length, x.not_(x.bit(source.viewers, seat)))):
                first = e.keep(source.cell(x.cond(saw, kind, 0)))
                known.lose(source, first, x.add(first, x.cond(saw, 1, deck.kinds)))
        if target.viewers != everyone:
            with e.when(x.and_(saw, x.not_(x.bit(target.viewers, seat)))):
                known.insert(target.cell(kind))


@contextmanager
def _learners(pile: Pile, audience: Expr) -> Iterator[_Known]:
    """Goes round for each seat in the audience that does not see the pile."""
    e = pile.cx.e
    with (
        e.watching(Watching.KNOWLEDGE),
        _indices(e, pile.cx.world.players, _FREE) as seat,
        e.when(x.and_(x.bit(audience, seat), x.not_(x.bit(pile.viewers, seat)))),
    ):
        yield _Known(e, pile.deck, seat)


def learn_card(pile: Pile, kind: Expr, audience: Expr) -> None:
    if pile.deck.known is not None:
        with _learners(pile, audience) as known:
            known.raise_to(pile.cell(kind), x.TRUE)


def learn_pile(pile: Pile, audience: Expr) -> None:
    if pile.deck.known is not None:
        with _learners(pile, audience) as known, each_kind(pile, work=_FREE) as kind:
            known.raise_to(pile.cell(kind), pile.count(kind))


def _swap_knowledge(one: Pile, other: Pile) -> None:
    """An insertion sort in place, which moves the two piles' entries across on the way."""
    e, deck = one.cx.e, one.deck
    with _indices(e, one.cx.world.players, _FREE) as seat:
        known = _Known(e, deck, seat)
        entries = e.keep(known.length)
        e.store(known.length, 0)
        with _indices(e, entries, _FREE) as index:
            card = e.keep(known.entry(index))
            e.store(known.entry(index), 0)
            was = x.op("//", card, deck.kinds)
            now = e.keep(
                x.cond(x.eq(was, one.index), other.index, x.cond(x.eq(was, other.index), one.index, was))
            )
            pile = Pile(one.cx, deck, now, None)
            with e.when(x.not_(x.bit(pile.viewers, seat))):
                known.insert(pile.cell(x.op("%", card, deck.kinds)))
