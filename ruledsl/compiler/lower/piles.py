"""How piles are stored. `machine/layout.py` describes the slots, and `machine/piles.py` reads them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec

from attrs import evolve, frozen

from ruledsl.compiler.layout.state import DeckSlots
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import lasting, values
from ruledsl.compiler.lower.context import Lowering, Scope, Value
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine.instructions import BITS_PER_SLOT, NONE, Expr, Fold, Load, Narrowing
from ruledsl.syntax import ast

_P = ParamSpec("_P")


@frozen
class Pile:
    """A pile whose index stays as it is for the present statement."""

    cx: Lowering
    deck: Deck
    index: Expr
    ordered: bool | None

    @classmethod
    def of(cls, cx: Lowering, scope: Scope, pile: Typed) -> Pile:
        return cls.at(cx, cx.value(scope.env, pile), pile.node)

    @classmethod
    def at(cls, cx: Lowering, pile: Value, written: ast.Node) -> Pile:
        deck = values.deck_of(cx, pile)
        index = values.index_of(cx, pile, deck.pile_values, written)
        return cls(cx, deck, index if pile.stable else cx.e.pin(index), pile.type.ordered)

    @property
    def slots(self) -> DeckSlots:
        return self.cx.layout.decks[self.deck]

    @property
    def name(self) -> Expr:
        return x.member(self.deck.first_pile, self.index)

    @property
    def size(self) -> Load:
        return at_index(self.slots.sizes, self.index)

    @property
    def viewers(self) -> Expr:
        masks = self.slots.viewers
        return (
            x.wrap(masks[0]) if masks.count(masks[0]) == len(masks) else self.cx.e.lookup(masks, self.index)
        )

    @property
    def is_stack(self) -> Expr:
        if self.slots.order is None or self.ordered is not None:
            return x.wrap(int(bool(self.ordered)))
        return x.op("<=", 0, self.cx.e.lookup(self.slots.stacks, self.index))

    def cell(self, kind: Expr | int) -> Expr:
        """A card's index in the deck's counts and bit set, and its entry in a seat's knowledge."""
        return x.cell(self.index, self.deck.kinds, kind)

    def count(self, kind: Expr) -> Load:
        return at_index(self.slots.counts, self.cell(kind))

    def within(self, start: Expr = x.FALSE) -> Narrowing | None:
        """Narrows a walk over the deck's kinds to those in the pile. A small deck has no bit set for this."""
        present = self.slots.present
        return None if present is None else Narrowing(start, None, present.slot, self.cell(0))

    def card(self, kind: Expr) -> Value:
        return values.card_in(self.deck, self.index, kind)

    def end(self, *, bottom: bool) -> Expr:
        """The depth of its top card, or of its bottom one."""
        return x.op("max", x.add(self.size, -1), 0) if bottom else x.FALSE

    def order(self, depth: Expr | int) -> Load:
        return self._at_depth(self.slots.order, depth)

    def seen(self, depth: Expr | int) -> Load:
        return self._at_depth(self.slots.seen, depth)

    def _at_depth(self, array: Load | None, depth: Expr | int) -> Load:
        assert array is not None
        stack = self.cx.e.lookup(self.slots.stacks, self.index) if array.size > self.deck.total else x.FALSE
        return at_index(array, x.cell(stack, self.deck.total, depth))

    @property
    def fixed(self) -> Load:
        """How many of its cards are fixed at a depth. Always 0 for a pile that is no stack."""
        assert self.slots.fixed is not None
        return at_index(self.slots.fixed, self.index)

    @property
    def has_order(self) -> Expr:
        return x.FALSE if self.is_stack == x.FALSE else self.fixed


def subroutine(write: Callable[_P, None]) -> Callable[_P, None]:
    """For upkeep that takes piles and expressions, and neither pauses nor fails but for endless work.

    In a large game it is written once for each deck, and called. Keyword arguments are slots for its results.
    """

    @wraps(write)
    def use(*arguments: _P.args, **named: _P.kwargs) -> None:
        given = [each for each in arguments if isinstance(each, Pile | Expr)]
        cx = next(each.cx for each in given if isinstance(each, Pile))
        if cx.layout.plan.small or cx.subroutines.in_a_leaf:
            write(*arguments, **named)
            return

        def written(slots: tuple[Load, ...]) -> tuple[Load, ...]:
            pairs = zip(given, slots, strict=True)
            inputs = (evolve(each, index=slot) if isinstance(each, Pile) else slot for each, slot in pairs)
            outputs = {name: cx.e.local() for name in named}
            write(*inputs, **outputs)  # type: ignore[arg-type]
            return tuple(outputs.values())

        key = (write, cx.e.free, *((each.deck, each.ordered) for each in given if isinstance(each, Pile)))
        inputs = [each.index if isinstance(each, Pile) else each for each in given]
        results = [each for each in named.values() if isinstance(each, Load)]
        cx.subroutines.call(key, inputs, results, written, leaf=True)

    return use


def holding(cx: Lowering, card: Value, at: ast.Node, *, as_named: bool = False) -> tuple[Pile, Expr]:
    """The pile that a card is in, or was in when it was named, and its kind."""
    e, deck = cx.e, values.deck_of(cx, card)
    index = e.pin((values.card_index if as_named else values.located)(cx, card, at))
    return Pile(cx, deck, e.pin(x.op("//", index, deck.kinds)), None), e.pin(x.op("%", index, deck.kinds))


def viewers_of_card(cx: Lowering, card: Value, at: ast.Node) -> Expr:
    deck = values.deck_of(cx, card)
    pile = Pile(cx, deck, x.op("//", values.located(cx, card, at), deck.kinds), None)
    if card.type.optional and pile.viewers != x.wrap(cx.world.everyone):
        return x.cond(x.eq(card.expr, NONE), cx.world.everyone, pile.viewers)
    return pile.viewers


@contextmanager
def each_kind(*piles: Pile) -> Iterator[Expr]:
    """Goes round, in the deck's order, for each kind of which any of the piles holds a copy."""
    e, kinds = piles[0].cx.e, piles[0].deck.kinds
    with e.counting(kinds) as kind:
        if piles[0].slots.present is not None and isinstance(kind, Load):
            nearest: Expr = x.wrap(kinds)
            for pile in piles:
                found = Fold("find", e.var().id, kinds, x.TRUE, within=pile.within(kind))
                nearest = x.op("min", nearest, x.op("%", found, kinds + 1))  # Turns -1 into `kinds`.
            e.store(kind, nearest)
        with e.when(x.and_(x.op("<", kind, kinds), x.or_(*(pile.count(kind) for pile in piles)))):
            yield kind


def add(pile: Pile, kind: Expr, copies: Expr | int) -> None:
    """Changes the copies of a kind, up or down, with no regard to order or knowledge."""
    e, present = pile.cx.e, pile.slots.present
    e.increase(pile.size, copies)
    e.increase(pile.count(kind), copies)
    lasting.arrived(pile.cx, pile.deck, pile.cell(kind), x.wrap(copies))
    if pile.deck.individual:
        with e.when(x.op("<", copies, 0)):
            _reset(pile, kind)
    if present is not None:
        slot, place = (
            at_index(present, x.op("//", pile.cell(kind), BITS_PER_SLOT)),
            x.op("%", pile.cell(kind), BITS_PER_SLOT),
        )
        e.store(slot, _with_bit(slot, place, x.TRUE if copies == 1 else x.ne(pile.count(kind), 0)))


def _with_bit(slot: Load, place: Expr, held: Expr) -> Expr:
    others = slot if held == x.TRUE else x.op("&", slot, x.op("-", -1, x.op("<<", 1, place)))
    return x.op("|", others, x.op("<<", held, place))


def _reset(pile: Pile, kind: Expr) -> None:
    """What is `reset when it leaves its pile`."""
    e, arrays = pile.cx.e, pile.cx.layout.arrays
    for each in (each for each in arrays if each.fleeting and each.cards is pile.deck):
        width = each.size // pile.deck.kinds
        with e.counting(width) as entry:
            e.store(at_index(arrays[each], x.cell(kind, width, entry)), each.starting[0])
        for timer in each.timers.values():
            e.store(at_index(arrays[timer], kind), 0)
