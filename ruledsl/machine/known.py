"""The slots of a state that a view gives away, so that an expression can be worked out with no secret."""

from __future__ import annotations

from collections import Counter

from ruledsl.machine.instructions import BITS_PER_SLOT, CURRENT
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
