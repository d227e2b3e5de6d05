"""Which slots each seat sees, as tables from which the native loop names a decision.

Two decisions are one node of the tree if they look the same to the seat that makes them. So a seat that
the search imagines cannot act on what it would not know, and a position that is reached twice is shared.
"""

from __future__ import annotations

from array import array

from attrs import frozen

from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import HEADER_SLOTS, Decide
from ruledsl.machine.program import Program


@frozen
class KeyTables:
    visible: array[int]
    """Entry `seat` is where that seat's part begins: a count and then the declared slots that it sees, a
    count and then pairs of a secret slot and the slot that says who was shown it."""
    decisions: array[int]
    """Entry `pc` is where that decision's part begins: its secret group's log and the number of entries
    (or two zeros), a count, and then for each hidden local its slot and its deck's part (or 0).
    A deck's part is its first card, its kinds, its piles and the viewers of each."""
    salts: array[int]
    """A random odd number for each slot."""

    @classmethod
    def of(cls, program: Program) -> KeyTables:
        generator = Generator(0)
        return cls(
            _visible(program),
            _decisions(program),
            array("Q", (generator.next() | 1 for _ in program.initial)),
        )


def _visible(program: Program) -> array[int]:
    table = [0] * program.players
    for seat in range(program.players):
        unseen, shown = _unseen(program, seat)
        seen = [slot for slot in range(program.memory.start) if slot < HEADER_SLOTS or slot not in unseen]
        table[seat] = len(table)
        table += [len(seen), *seen, len(shown) // 2, *shown]
    return array("i", table)


def _unseen(program: Program, seat: int) -> tuple[set[int], list[int]]:
    unseen: set[int] = set()
    shown: list[int] = []
    for variable in program.variables:
        for index, viewers in enumerate(variable.viewers):
            if variable.shown is not None:
                unseen.add(variable.shown + index)
            if not viewers >> seat & 1:
                unseen.add(variable.slot + index)
                shown += [] if variable.shown is None else [variable.slot + index, variable.shown + index]
    for deck in program.decks:
        kinds, piles = len(deck.cards), len(deck.piles)
        for index, pile in enumerate(deck.piles):
            if not pile.viewers >> seat & 1:
                unseen.update(range(deck.counts + index * kinds, deck.counts + (index + 1) * kinds))
            if pile.order is not None and pile.seen is not None:
                depths = [first + depth for depth in range(deck.total) for first in (pile.order, pile.seen)]
                unseen.update(depths)
                shown += depths
        if deck.known is not None:
            for other in set(range(program.players)) - {seat}:
                unseen.update(
                    range(deck.known + other * piles * kinds, deck.known + (other + 1) * piles * kinds)
                )
    return unseen, shown


def _decisions(program: Program) -> array[int]:
    table = [0] * len(program.code)
    decks = []
    for deck in program.decks:
        decks.append(len(table))
        table += [deck.first, len(deck.cards), len(deck.piles), *(pile.viewers for pile in deck.piles)]
    for pc, decision in enumerate(program.code):
        if isinstance(decision, Decide):
            group = None if decision.group is None else program.groups[decision.group]
            hidden = {
                slot: 0 if local.deck is None else decks[local.deck]
                for local in decision.hidden
                for slot in range(local.slot, local.slot + local.size)
                if group is None or slot < group.log
            }
            table[pc] = len(table)
            table += [0, 0] if group is None else [group.log, len(group.targets)]
            table += [len(hidden), *(number for pair in hidden.items() for number in pair)]
    return array("i", table)
