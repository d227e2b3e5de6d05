"""The declared state that two programs both have, compared by name and not by number."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from ruledsl.machine.program import Program

_Wording = Callable[[int], str]


class SharedState:
    def __init__(self, one: Program, other: Program) -> None:
        mine, theirs = dict(_slots(one)), dict(_slots(other))
        self._shared = [(label, *mine[label], *theirs[label]) for label in mine if label in theirs]

    def differences(self, one: Sequence[int], other: Sequence[int]) -> list[tuple[str, str, str]]:
        """The label and both values of each part that differs."""
        return [
            (label, here(one[mine]), there(other[theirs]))
            for label, mine, here, theirs, there in self._shared
            if here(one[mine]) != there(other[theirs])
        ]


def _slots(program: Program) -> Iterator[tuple[str, tuple[int, _Wording]]]:
    number = cache(str)
    for variable in (each for each in program.variables if not each.internal):
        plain = variable.style.kind == "space"
        word = cache(program.name if plain else partial(program.name, style=variable.style))
        for index, label in enumerate(variable.labels):
            yield label, (variable.slot + index, word)
    for deck in program.decks:
        fixed = ("not yet settled", *deck.cards).__getitem__
        for index, pile in enumerate(deck.piles):
            yield f"the size of {pile.label}", (deck.sizes + index, number)
            for kind, card in enumerate(deck.cards):
                yield f"{card} in {pile.label}", (deck.counts + index * len(deck.cards) + kind, number)
            for depth in range(deck.total) if pile.order is not None else ():
                yield f"card {depth + 1} of {pile.label}", ((pile.order or 0) + depth, fixed)
