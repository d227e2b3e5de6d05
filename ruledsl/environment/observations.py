"""What one seat knows of a position, as a vector of a fixed length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ruledsl.machine import frames, views
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Decide
from ruledsl.machine.layout import Variable
from ruledsl.machine.program import Program

BOUND = 2.0**31
_FEW = 16
"""A property with up to so many named values has an entry for each."""


class Observations:
    """The declared state comes from `views.view`. Only the seat that must decide is told the locals."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._names: list[str] = []
        players = [f"player {seat + 1}" for seat in range(program.players)]
        self._seat = self._add(*(f"is {each}" for each in players))
        self._current = self._add(*(f"turn of {each}" for each in players))
        self._properties = [
            (label, self._add_property(variable, label), choices)
            for variable in program.variables
            for choices in [_choices(variable)]
            for label in variable.labels
        ]
        self._piles = []
        for deck in program.decks:
            kinds = {card: kind for kind, card in enumerate(dict.fromkeys(deck.cards))}
            for pile in deck.piles:
                first = self._add(f"{pile.label}: size", *(f"{pile.label}: {card}" for card in kinds))
                depths = range(0 if pile.order is None else deck.total)
                self._add(*(f"{pile.label}: card {depth + 1} from the top" for depth in depths))
                self._piles.append((pile.label, first, kinds))
        self._decisions: dict[int, int] = {}
        written: dict[object, int] = {}
        for pc, (decision, site) in enumerate(zip(program.code, program.sites, strict=True)):
            if isinstance(decision, Decide):
                if (key := (decision.name, site.span)) not in written:
                    written[key] = self._add(f"decides {decision.name} (line {site.span.line})")
                self._decisions[pc] = written[key]
        slots = range(len(program.initial) - program.memory.stop)
        self._locals = self._add(*(f"local {slot}: {part}" for slot in slots for part in ("number", "name")))
        self.names = tuple(self._names)

    def _add(self, *names: str) -> int:
        self._names += names
        return len(self._names) - len(names)

    def _add_property(self, variable: Variable, label: str) -> int:
        """The first entry is 1 if the seat sees it."""
        choices = _choices(variable)
        values = [f"is {self._program.name(value, variable.style)}" for value in choices]
        return self._add(*(f"{label}: {part}" for part in ("known", *(values or ("number", "name")))))

    def of(self, state: Sequence[int], seat: int, *, deciding: bool) -> NDArray[np.float32]:
        seen, vector = views.view(self._program, state, seat), np.zeros(len(self.names), np.float32)
        vector[[self._seat + seat, self._current + seen.current]] = 1
        for label, first, choices in self._properties:
            if (value := seen.values[label]) is None:
                continue
            vector[first] = 1
            if not choices:
                vector[first + 1 : first + 3] = _split(value)
            elif value in choices:
                vector[first + 1 + choices[value]] = 1
        for label, first, kinds in self._piles:
            pile = seen.piles[label]
            vector[first] = pile.size
            for card in pile.cards:
                vector[first + 1 + kinds[card]] += 1
            for entry, known in enumerate(pile.order, first + 1 + len(kinds)):
                vector[entry] = 0 if known is None else 1 + kinds[known]
        if deciding:
            vector[self._decisions[state[PC]]] = 1
            for index, value in enumerate(self._locals_seen(state, seat)):
                if value:
                    vector[self._locals + 2 * index : self._locals + 2 * index + 2] = _split(value)
        return vector

    def _locals_seen(self, state: Sequence[int], seat: int) -> list[int]:
        """Such as a roll that has yet to be used, or the earlier steps of a move."""
        seen = list(state)
        for slot in _unseen_locals(self._program, state, seat):
            seen[slot] = 0
        return seen[self._program.memory.stop :]


def _unseen_locals(program: Program, state: Sequence[int], seat: int) -> Iterator[int]:
    for local in frames.hidden_locals(program, state):
        if local.deck is not None:
            deck = program.decks[local.deck]
            pile = (state[local.slot] - deck.first) // len(deck.cards)
            if not 0 <= pile < len(deck.piles) or views.sees(program, seat, deck.piles[pile].viewers):
                continue
        yield from range(local.slot, local.slot + local.size)
    decision = program.code[state[PC]]
    if isinstance(decision, Decide) and decision.group is not None:
        # The seat's own choices in the group are in its view.
        yield from range(program.groups[decision.group].log, len(state))


def _choices(variable: Variable) -> dict[int, int]:
    values = variable.values
    named = len(values) <= _FEW and all(value >= FIRST_SYMBOL for value in values)
    return {value: index for index, value in enumerate(values)} if named else {}


def _split(value: int) -> tuple[int, int]:
    """A number and 0; or 0 and a name's own number, from 1; or for none, 0 and -1."""
    if value == NONE:
        return 0, -1
    return (0, value - FIRST_SYMBOL + 1) if value >= FIRST_SYMBOL else (value, 0)
