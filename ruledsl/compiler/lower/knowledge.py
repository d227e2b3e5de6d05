"""What each seat knows of the cards in piles that it does not see. None of it bears on play."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec

from attrs import frozen

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import piles
from ruledsl.compiler.lower.emitter import Emitter
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.stacks import fixed_copies
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.machine.instructions import Expr, Load, Say, Watching
from ruledsl.machine.program import PLAIN, Message

_P = ParamSpec("_P")


def _upkeep(write: Callable[Concatenate[Pile, _P], None]) -> Callable[Concatenate[Pile, _P], None]:
    """For a deck whose cards are remembered, in the engines that keep knowledge."""
    shared = piles.subroutine(write)

    @wraps(write)
    def use(pile: Pile, /, *arguments: _P.args, **named: _P.kwargs) -> None:
        if pile.slots.known is not None:
            with pile.cx.e.watching(Watching.KNOWLEDGE):
                shared(pile, *arguments, **named)

    return use


@frozen
class _Known:
    """One seat's sorted list of the cards that it knows to be in piles which it does not see."""

    e: Emitter
    deck: Deck
    lists: Load
    seat: Expr

    @classmethod
    def of(cls, pile: Pile, seat: Expr) -> _Known:
        assert pile.slots.known is not None
        return cls(pile.cx.e, pile.deck, pile.slots.known, seat)

    @property
    def length(self) -> Load:
        return self.entry(-1)

    def entry(self, index: Expr | int) -> Load:
        return at_index(self.lists, x.cell(self.seat, self.deck.total + 1, x.add(index, 1)))

    def holds(self, index: Expr, card: Expr) -> Expr:
        return x.and_(x.op("<", index, self.length), x.eq(self.entry(index), card))

    def search(self, card: Expr) -> Load:
        """The first index whose entry is not below the card, by bisection."""
        e, low = self.e, self.e.local()
        with e.scope():
            high, middle = e.keep(self.length), e.local()
            with e.while_(x.op("<", low, high)):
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
            with e.while_(x.and_(at, x.op("<", card, self.entry(x.add(at, -1))))):
                e.store(self.entry(at), self.entry(x.add(at, -1)))
                e.increase(at, -1)
            e.store(self.entry(at), card)
            e.increase(self.length, 1)

    def raise_to(self, card: Expr, copies: Expr) -> None:
        first = self.search(card)
        with (
            self.e.counting(copies) as copy,
            self.e.when(x.not_(self.holds(x.add(first, copy), card))),
        ):
            self.insert(card)

    def lose(self, pile: Pile, first: Expr, stop: Expr) -> None:
        """Drops one copy of each card from `first` up to `stop`, unless all its copies are known by depth."""
        e, read = self.e, self.search(first)
        write, previous, card = e.keep(read), e.keep(-1), e.local()
        # Past `stop`, the walk goes on only to close the gap.
        busy = x.or_(x.op("<", write, read), x.op("<", self.entry(read), stop))
        with e.while_(x.and_(x.op("<", read, self.length), busy)):
            e.store(card, self.entry(read))
            after = e.label()
            with e.when(x.and_(x.op("<", card, stop), x.ne(card, previous))):
                e.store(previous, card)
                kept = fixed_copies(pile, x.op("%", card, self.deck.kinds), self.seat)
                e.goto_if(self.holds(x.add(read, kept), card), after)
            e.store(self.entry(write), card)
            e.increase(write, 1)
            e.place(after)
            e.increase(read, 1)
        with e.while_(x.op("<", write, read)):
            e.increase(self.length, -1)
            e.store(self.entry(self.length), 0)
            e.increase(write, 1)


@_upkeep
def note_move(source: Pile, kind: Expr, target: Pile, witnesses: Expr) -> None:
    """All the upkeep of knowledge for one card, once it has left `source` and before it reaches `target`.

    A seat that did not see which card left can no longer be sure of one copy of each that it knew there.
    """
    e, deck, everyone = source.cx.e, source.deck, x.wrap(source.cx.world.everyone)
    if source.viewers == target.viewers == everyone:
        return
    with e.counting(source.cx.world.players) as seat:
        known, saw = _Known.of(source, seat), x.bit(witnesses, seat)
        if source.viewers != everyone:
            with e.when(x.and_(known.length, x.not_(x.bit(source.viewers, seat)))):
                first = e.keep(source.cell(x.cond(saw, kind, 0)))
                known.lose(source, first, x.add(first, x.cond(saw, 1, deck.kinds)))
        if target.viewers != everyone:
            with e.when(x.and_(saw, x.not_(x.bit(target.viewers, seat)))):
                known.insert(target.cell(kind))


def record(
    source: Pile, kind: Expr, target: Pile, witnesses: Expr, copies: Expr = x.TRUE, *, of_swap: bool = False
) -> None:
    """Enters a move in the ledger, from which bots track cards."""
    _note_mingling(source, target, witnesses)
    if source.slots.tracked:
        e = source.cx.e
        e.messages.append(Message("ledger", ("",) * 7, (PLAIN,) * 6, e.site))
        told = (x.wrap(source.deck.first), source.index, target.index, kind, copies, x.wrap(int(of_swap)))
        with e.watching(Watching.MOVES):
            e.emit(Say(len(e.messages) - 1, told, witnesses))


def record_swap(one: Pile, other: Pile) -> None:
    """Before two piles exchange their cards."""
    _note_mingling(one, other, x.op("&", one.viewers, other.viewers))
    if one.slots.tracked:
        witnesses = x.op("|", one.viewers, other.viewers)
        record(one, x.wrap(-1), other, witnesses)
        with one.cx.e.watching(Watching.MOVES):
            for source, target in ((one, other), (other, one)):
                with piles.each_kind(source) as kind:
                    record(source, kind, target, witnesses, source.count(kind), of_swap=True)


def _note_mingling(source: Pile, target: Pile, witnesses: Expr) -> None:
    e, slots = source.cx.e, source.slots
    if slots.mingled is not None:
        changes_hands = x.ne(e.lookup(slots.owners, source.index), e.lookup(slots.owners, target.index))
        unseen = x.and_(x.op("!=", witnesses, source.cx.world.everyone), changes_hands)
        with e.watching(Watching.KNOWLEDGE), e.when(unseen):
            e.store(slots.mingled, 1)


def note_moves(source: Pile, kind: Expr, target: Pile, witnesses: Expr, copies: Expr) -> None:
    """The same for several copies, none of which had a depth."""
    if source.slots.known is not None:
        with source.cx.e.watching(Watching.KNOWLEDGE), source.cx.e.counting(copies):
            note_move(source, kind, target, witnesses)


@contextmanager
def _learners(pile: Pile, audience: Expr) -> Iterator[_Known]:
    """Goes round for each seat in the audience that does not see the pile."""
    e = pile.cx.e
    with (
        e.counting(pile.cx.world.players) as seat,
        e.when(x.and_(x.bit(audience, seat), x.not_(x.bit(pile.viewers, seat)))),
    ):
        yield _Known.of(pile, seat)


@_upkeep
def learn_card(pile: Pile, kind: Expr, audience: Expr) -> None:
    with _learners(pile, audience) as known:
        known.raise_to(pile.cell(kind), x.TRUE)


@_upkeep
def learn_depth(stack: Pile, kind: Expr, audience: Expr) -> None:
    """After a card of a stack has been turned up."""
    with _learners(stack, audience) as known:
        known.raise_to(stack.cell(kind), fixed_copies(stack, kind, known.seat))


@_upkeep
def learn_pile(pile: Pile, audience: Expr) -> None:
    with _learners(pile, audience) as known, piles.each_kind(pile) as kind:
        known.raise_to(pile.cell(kind), pile.count(kind))


def note_swap(one: Pile, other: Pile) -> None:
    """After two piles have exchanged their cards."""
    _swap_entries(one, other)
    learn_pile(one, other.viewers)
    learn_pile(other, one.viewers)


@_upkeep
def _swap_entries(one: Pile, other: Pile) -> None:
    """An insertion sort in place, which moves the two piles' entries across on the way."""
    e, deck = one.cx.e, one.deck
    with e.counting(one.cx.world.players) as seat:
        known = _Known.of(one, seat)
        entries = e.keep(known.length)
        e.store(known.length, 0)
        with e.counting(entries) as index:
            card = e.keep(known.entry(index))
            e.store(known.entry(index), 0)
            was = x.op("//", card, deck.kinds)
            now = e.keep(
                x.cond(x.eq(was, one.index), other.index, x.cond(x.eq(was, other.index), one.index, was))
            )
            pile = Pile(one.cx, deck, now, None)
            with e.when(x.not_(x.bit(pile.viewers, seat))):
                known.insert(pile.cell(x.op("%", card, deck.kinds)))
