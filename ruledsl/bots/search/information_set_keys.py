"""Which slots each seat sees, as tables from which the native loop names a decision.

Two decisions are one node of the tree if they look the same to the seat that makes them. So a seat that
the search imagines cannot act on what it would not know, and a position that is reached twice is shared.
"""

from __future__ import annotations

from array import array
from itertools import chain

from attrs import frozen

from ruledsl.bots.search import records
from ruledsl.machine import piles
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import Call, Decide
from ruledsl.machine.program import Program
from ruledsl.native.runtime.engine import address_of

_Items = list[tuple[int, ...]]


@frozen
class KeyTables:
    visible: array[int]
    """Entry `seat` is where that seat's part begins. It is five lists, each after its number of items:

    - the plain slots that the seat sees;
    - for each secret slot that can be shown, that slot and the one that says to whom;
    - for each pile that it sees in a deck with a bit set, the counts, the bit set, and its cards' range;
    - for each stack, the slots of its fixed count, size, order and `seen`;
    - for each deck, the slot at which the seat's knowledge begins.
    """
    decisions: array[int]
    """Entry `pc` is where the part of that decision or call begins.

    A decision's is its secret group's log and number of entries (or two zeros), and its hidden locals. A
    call's is its size and its hidden locals. Those are a count, and then for each its slot and its deck's
    part (or 0). A deck's part is its first card, its kinds, its piles and the viewers of each.
    """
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

    def record(self, program: Program, copy: int) -> records.Keys:
        """`copy` is the address of room for a state."""
        return records.Keys(
            visible=address_of(self.visible),
            decisions=address_of(self.decisions),
            salts=address_of(self.salts),
            flags=program.memory.stop,
            stack=program.stack.start if program.stack else program.first_local,
            first_local=program.first_local,
            copy=copy,
            slots=len(program.initial),
        )


def _visible(program: Program) -> array[int]:
    table = [0] * program.players
    for seat in range(program.players):
        table[seat] = len(table)
        for items in _lists(program, seat):
            table += [len(items), *chain.from_iterable(items)]
    return array("i", table)


def _lists(program: Program, seat: int) -> list[_Items]:
    apart: set[int] = set()  # The slots that are not hashed as they stand.
    shown: _Items = []
    open_piles: _Items = []
    stacks: _Items = []
    known: _Items = []
    for variable in program.variables:
        for index, viewers in enumerate(variable.viewers):
            if variable.shown is not None:
                apart.add(variable.shown + index)
            if not viewers >> seat & 1:
                apart.add(variable.slot + index)
                shown += [] if variable.shown is None else [(variable.slot + index, variable.shown + index)]
    for deck in program.decks:
        apart.update(*piles.derived_slots(deck))
        for index, pile in enumerate(deck.piles):
            first, stop = index * len(deck.cards), (index + 1) * len(deck.cards)
            if deck.present is not None or not pile.viewers >> seat & 1:
                apart.update(range(deck.counts + first, deck.counts + stop))
            if deck.present is not None and pile.viewers >> seat & 1:
                open_piles.append((deck.counts, deck.present, first, stop))
            if pile.order is not None and pile.seen is not None and deck.fixed is not None:
                apart.update(*(range(slot, slot + deck.total) for slot in (pile.order, pile.seen)))
                stacks.append((deck.fixed + index, deck.sizes + index, pile.order, pile.seen))
        if deck.known is not None:
            apart.update(range(deck.known, piles.known_slot(deck, program.players)))
            known.append((piles.known_slot(deck, seat),))
    plain: _Items = [(slot,) for slot in range(program.memory.start) if slot not in apart]
    return [plain, shown, open_piles, stacks, known]


def _decisions(program: Program) -> array[int]:
    table = [0] * len(program.code)
    decks = []
    for deck in program.decks:
        decks.append(len(table))
        table += [deck.first, len(deck.cards), len(deck.piles), *(pile.viewers for pile in deck.piles)]
    for pc, instruction in enumerate(program.code):
        if not isinstance(instruction, Decide | Call):
            continue
        table[pc] = len(table)
        if isinstance(instruction, Call):
            table.append(instruction.size)
        else:
            group = None if instruction.group is None else program.groups[instruction.group]
            table += [0, 0] if group is None else [group.log, len(group.targets)]
        hidden = [
            (slot, 0 if local.deck is None else decks[local.deck])
            for local in instruction.hidden
            for slot in range(local.slot, local.slot + local.size)
        ]
        table += [len(hidden), *chain.from_iterable(hidden)]
    return array("i", table)
