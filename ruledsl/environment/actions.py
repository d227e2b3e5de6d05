"""Numbers every option that a program can offer, so that a number means the same throughout a game."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ruledsl import limits
from ruledsl.machine.instructions import NONE, Binary, Const, Decide, Lookup, Offer, Style, Var
from ruledsl.machine.program import PLAIN, Program
from ruledsl.play import naming

PASS = 0
"""The action `none`, which every game has."""


class Actions:
    """Where the rules do not bound a decision's options, its actions are their places in the list."""

    def __init__(self, program: Program) -> None:
        self._program = program
        keys, places = {(PLAIN, NONE): None}, 0
        self._by_place: set[int] = set()
        for pc, decision in enumerate(program.code):
            if not isinstance(decision, Decide):
                continue
            if (values := _possible(program, decision)) is None:
                self._by_place.add(pc)
                places = max(places, min(limits.OPTIONS, sum(offer.count for offer in decision.offers)))
            else:
                keys |= dict.fromkeys(_key(decision.style, value) for value in values)
        self._numbers = {key: number for number, key in enumerate(keys)}
        self.names = (
            *(naming.name(program, value, style) + naming.pile_of(program, value) for style, value in keys),
            *(f"option #{place + 1}" for place in range(places)),
        )

    def legal(self, pc: int, values: Sequence[int]) -> dict[int, int]:
        """The value of each action that is open at a decision."""
        if pc in self._by_place:
            return dict(enumerate(values, len(self._numbers)))
        decision = self._program.code[pc]
        assert isinstance(decision, Decide)
        return {self._numbers[_key(decision.style, value)]: value for value in values}


def _key(style: Style, value: int) -> tuple[Style, int]:
    return PLAIN if value == NONE or style.kind == "space" else style, value


def _possible(program: Program, decision: Decide) -> list[int] | None:
    found: list[int] = []
    for offer in decision.offers:
        if (listed := _listed(program, offer)) is not None:
            found += listed
        elif decision.possible:
            found += (value for run in decision.possible for value in run)
        else:
            return None
    return found


def _listed(program: Program, offer: Offer) -> Iterable[int] | None:
    """An offer's values, if they do not depend on the state. They are often far fewer than its type has."""
    match offer.value:
        case Const(value):
            return [value]
        case Var(offer.var):
            return range(offer.count)
        case Binary("+", Var(offer.var), Const(first)) | Binary("+", Const(first), Var(offer.var)):
            return range(first, first + offer.count)
        case Lookup(table):
            return sorted(set(program.tables[table]))
    return None
