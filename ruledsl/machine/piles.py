"""Reads and writes a deck's slots from Python, at a cost that follows the cards and not the kinds.

`layout.Deck` describes the slots. A `card` here is an index into the counts: `pile * kinds + kind`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, MutableSequence, Sequence

from ruledsl.machine.instructions import BITS_PER_SLOT
from ruledsl.machine.layout import Deck


def kinds_in(deck: Deck, state: Sequence[int], pile: int) -> Iterator[tuple[int, int]]:
    """Each kind that a pile holds, in the deck's order, with its number of copies."""
    first, stop = pile * len(deck.cards), (pile + 1) * len(deck.cards)
    if not state[deck.sizes + pile]:
        return
    for card in range(first, stop) if deck.present is None else _set_bits(state, deck.present, first, stop):
        if copies := state[deck.counts + card]:
            yield card - first, copies


def _set_bits(state: Sequence[int], bits: int, first: int, stop: int) -> Iterator[int]:
    for offset in range(first // BITS_PER_SLOT, -(-stop // BITS_PER_SLOT)):
        rest = int(state[bits + offset])
        while rest:
            lowest = rest & -rest
            rest ^= lowest
            if first <= (bit := offset * BITS_PER_SLOT + lowest.bit_length() - 1) < stop:
                yield bit


def cards_in(deck: Deck, state: Sequence[int], pile: int) -> list[int]:
    """The kind of each copy in a pile, in the deck's order."""
    return [kind for kind, copies in kinds_in(deck, state, pile) for _ in range(copies)]


def set_count(deck: Deck, state: MutableSequence[int], card: int, copies: int) -> None:
    """Keeps the bit set right, and leaves the pile's size to the caller."""
    state[deck.counts + card] = copies
    if deck.present is not None:
        slot, bit = deck.present + card // BITS_PER_SLOT, 1 << card % BITS_PER_SLOT
        state[slot] = state[slot] | bit if copies else state[slot] & ~bit


def order_of(deck: Deck, state: Sequence[int], pile: int) -> dict[int, int]:
    """The kind at each depth of a stack at which a card is fixed."""
    order = deck.piles[pile].order
    if order is None or deck.fixed is None or not state[deck.fixed + pile]:
        return {}
    entries = state[order : order + state[deck.sizes + pile]]
    return {depth: entry - 1 for depth, entry in enumerate(entries) if entry}


def restrict_order(deck: Deck, state: MutableSequence[int], pile: int, seats: int) -> None:
    """Keeps only what the seats in a bit mask know of a stack's order. Chance takes back the other depths."""
    order, seen = deck.piles[pile].order, deck.piles[pile].seen
    if order is None or seen is None or deck.fixed is None:
        return
    for depth in order_of(deck, state, pile):
        state[seen + depth] &= seats
        if not state[seen + depth]:
            state[order + depth] = 0
            state[deck.fixed + pile] -= 1


def known_slot(deck: Deck, seat: int) -> int:
    """The slot of the length of a seat's list. Its entries come next."""
    assert deck.known is not None
    return deck.known + seat * (1 + deck.total)


def known_in(deck: Deck, state: Sequence[int], seat: int, pile: int) -> list[int]:
    """The kind of each copy that a seat knows to be in a pile that it does not see, in the deck's order."""
    if deck.known is None:
        return []
    entries, first = known_slot(deck, seat) + 1, pile * len(deck.cards)
    end = entries + state[entries - 1]
    start, stop = (bisect_left(state, card, entries, end) for card in (first, first + len(deck.cards)))
    return [card - first for card in state[start:stop]]


def forget(deck: Deck, state: MutableSequence[int], seat: int) -> None:
    """Empties a seat's list."""
    if deck.known is not None:
        length = known_slot(deck, seat)
        for slot in range(length, length + 1 + state[length]):
            state[slot] = 0


def derived_slots(deck: Deck) -> Iterator[range]:
    """The bit set and the fixed counts. They follow from other slots, and give away those slots' secrets."""
    if deck.present is not None:
        yield range(deck.present, deck.present - (-len(deck.piles) * len(deck.cards) // BITS_PER_SLOT))
    if deck.fixed is not None:
        yield range(deck.fixed, deck.fixed + len(deck.piles))
