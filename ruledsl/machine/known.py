"""The slots of a state that a view gives away, so that an expression can be worked out with no secret."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ruledsl.machine.instructions import BITS_PER_SLOT, CURRENT, PC, Decide
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.machine.views import View


def known_slots(program: Program, view: View) -> dict[int, int]:
    """It can stand in for a state. An expression that reads any other slot then raises `KeyError`."""
    slots = {CURRENT: view.current}
    for variable in program.variables:
        for slot, label in enumerate(variable.labels, variable.slot):
            if (value := view.values[label]) is not None:
                slots[slot] = value
    for deck in program.decks:
        slots |= _of_deck(deck, view)
    return slots


def _of_deck(deck: Deck, view: View) -> dict[int, int]:
    slots, present, kinds = {}, 0, len(deck.cards)
    for index, pile in enumerate(deck.piles):
        seen, first = view.piles[pile.label], index * kinds
        slots[deck.sizes + index] = seen.size
        if len(seen.cards) < seen.size:  # Any kind may be there, so whoever looks goes on to its count.
            present |= ((1 << kinds) - 1) << first
            continue
        copies = Counter(seen.cards)
        for at, card in enumerate(deck.cards, first):
            slots[deck.counts + at] = count = copies.get(card, 0)
            present |= (count > 0) << at
    for pile in deck.piles:
        for depth, top in enumerate(view.piles[pile.label].order):
            if top is not None and pile.order is not None:
                slots[pile.order + depth] = 1 + deck.cards.index(top)
    if deck.present is not None:
        for word, bit in enumerate(range(0, kinds * len(deck.piles), BITS_PER_SLOT)):
            slots[deck.present + word] = present >> bit & ((1 << BITS_PER_SLOT) - 1)
    return slots


class Unseen(Exception):
    """Play has come to something that the seat does not know."""


class Blindfolded:
    """A state that can be played on until a secret is read. It holds none, so what comes of it tells none."""

    def __init__(self, slots: list[int], unseen: set[int]) -> None:
        self._slots, self.unseen = slots, unseen

    @classmethod
    def of(cls, program: Program, state: Sequence[int], view: View, paused: Decide) -> Blindfolded:
        """The records of who knows what, and the memory of tests, are blank: play does not turn on them."""
        slots, known = list(program.initial), known_slots(program, view)
        unseen = {slot for each in program.variables for slot in range(each.slot, each.slot + each.size)}
        for deck in program.decks:
            unseen.update(range(deck.counts, deck.counts + len(deck.piles) * len(deck.cards)))
            for index, pile in enumerate(deck.piles):
                if pile.order is not None and deck.fixed is not None:
                    unseen.update([deck.fixed + index], range(pile.order, pile.order + deck.total))
        unseen.update(program.stack[1:], *(range(it.slot, it.slot + it.size) for it in paused.hidden))
        unseen -= known.keys()
        for slot in (PC, *range(program.memory.stop, len(state))):
            slots[slot] = 0 if slot in unseen else state[slot]
        for slot, value in known.items():
            slots[slot] = value
        return cls(slots, unseen)

    def copy(self) -> Blindfolded:
        return Blindfolded(self._slots[:], set(self.unseen))

    def __getitem__(self, at: int | slice) -> int | list[int]:
        if (
            not self.unseen.isdisjoint(range(at.start, at.stop))
            if isinstance(at, slice)
            else at in self.unseen
        ):
            raise Unseen
        return self._slots[at]

    def __setitem__(self, at: Any, value: Any) -> None:
        self.unseen.difference_update(range(at.start, at.stop) if isinstance(at, slice) else (at,))
        self._slots[at] = value
