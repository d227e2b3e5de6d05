"""The declared state that two programs both have, compared by name and not by number."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ruledsl.machine import piles
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program

_Wording = Callable[[int], str]
_Difference = tuple[str, str, str]
_UNSETTLED = "not yet settled"


class _Pile(NamedTuple):
    deck: Deck
    number: int
    kinds: dict[str, int]
    """The deck's cards by name."""

    def size(self, state: Sequence[int]) -> int:
        return state[self.deck.sizes + self.number]

    def slot(self, card: str) -> int:
        return self.deck.counts + self.number * len(self.deck.cards) + self.kinds[card]

    def copies(self, state: Sequence[int]) -> dict[str, int]:
        return {self.deck.cards[kind]: count for kind, count in piles.kinds_in(self.deck, state, self.number)}

    def order(self, state: Sequence[int]) -> dict[int, str]:
        fixed = piles.order_of(self.deck, state, self.number)
        return {depth: self.deck.cards[kind] for depth, kind in fixed.items()}

    @property
    def depths(self) -> int:
        return 0 if self.deck.piles[self.number].order is None else self.deck.total


class SharedState:
    def __init__(self, one: Program, other: Program) -> None:
        mine, theirs = dict(_slots(one)), dict(_slots(other))
        self._shared = [(label, *mine[label], *theirs[label]) for label in mine if label in theirs]
        their_piles = dict(_piles(other))
        self._piles = [
            (label, pile, their_piles[label]) for label, pile in _piles(one) if label in their_piles
        ]

    def slots(self) -> Iterator[tuple[int, int]]:
        """Where each program keeps the same thing. The order within stacks is left out."""
        yield from ((mine, theirs) for _, mine, _, theirs, _ in self._shared)
        for _, one, other in self._piles:
            yield one.deck.sizes + one.number, other.deck.sizes + other.number
            yield from ((one.slot(card), other.slot(card)) for card in one.kinds if card in other.kinds)

    def differences(self, one: Sequence[int], other: Sequence[int]) -> list[_Difference]:
        """The label and both values of each part that differs."""
        found = [
            (label, here(one[mine]), there(other[theirs]))
            for label, mine, here, theirs, there in self._shared
            if here(one[mine]) != there(other[theirs])
        ]
        for label, my_pile, their_pile in self._piles:
            found += _pile_differences(label, my_pile, one, their_pile, other)
        return found


def _pile_differences(
    label: str, mine: _Pile, one: Sequence[int], theirs: _Pile, other: Sequence[int]
) -> Iterator[_Difference]:
    if mine.size(one) != theirs.size(other):
        yield f"the size of {label}", str(mine.size(one)), str(theirs.size(other))
    here, there = mine.copies(one), theirs.copies(other)
    cards = {card for card, _ in here.items() ^ there.items() if card in mine.kinds and card in theirs.kinds}
    for card in sorted(cards, key=mine.kinds.__getitem__):
        yield f"{card} in {label}", str(here.get(card, 0)), str(there.get(card, 0))
    my_order, their_order = mine.order(one), theirs.order(other)
    for depth in sorted({depth for depth, _ in my_order.items() ^ their_order.items()}):
        if depth < min(mine.depths, theirs.depths):
            yield (
                f"card {depth + 1} of {label}",
                my_order.get(depth, _UNSETTLED),
                their_order.get(depth, _UNSETTLED),
            )


def _slots(program: Program) -> Iterator[tuple[str, tuple[int, _Wording]]]:
    for variable in (each for each in program.variables if not each.internal):
        plain = variable.style.kind == "space"
        word = cache(program.name if plain else partial(program.name, style=variable.style))
        for index, label in enumerate(variable.labels):
            yield label, (variable.slot + index, word)


def _piles(program: Program) -> Iterator[tuple[str, _Pile]]:
    for deck in program.decks:
        kinds = {card: kind for kind, card in enumerate(deck.cards)}
        for index, pile in enumerate(deck.piles):
            yield pile.label, _Pile(deck, index, kinds)
