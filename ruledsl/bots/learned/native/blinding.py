"""Copies a state without what a seat may not know. Nothing else in the policy reads the real state."""

from __future__ import annotations

from ruledsl.bots.learned.native.records import LANES, Deck, Tables
from ruledsl.bots.learned.native.rows import copy_slots, deck_at, mask_lanes, pile_at, slot_at, typed
from ruledsl.bots.search.determinization import Numbers, next_card
from ruledsl.bots.search.hashing import copy_seen
from ruledsl.bots.search.primitives import int32s_at
from ruledsl.bots.search.records import Keys
from ruledsl.machine.instructions import BITS_PER_SLOT, PC


@typed
def pile_of(tables: Tables, state: Numbers, slot: int) -> int:
    """For a property of a card, the index in `Tables.piles` of the pile that the card is in, or -1."""
    entry = slot_at(tables.slots, slot)
    deck = deck_at(tables.decks, entry.deck)
    for pile in range(deck.piles):
        if state[deck.counts + pile * deck.kinds + entry.thing - deck.thing]:
            found: int = deck.pile + pile
            return found
    return -1


@typed
def _add(deck: Deck, state: Numbers, card: int, copies: int) -> None:
    state[deck.counts + card] += copies
    if deck.present:
        state[deck.present + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT


@typed
def _remember(tables: Tables, deck: Deck, state: Numbers, copy: Numbers, seat: int) -> None:
    if deck.known:
        length = deck.known + seat * (1 + deck.total)
        for slot in range(length + 1, length + 1 + state[length]):
            _add(deck, copy, state[slot], 1)
    for index in range(deck.piles if deck.fixed else 0):
        pile = pile_at(tables.piles, deck.pile + index)
        for depth in range(state[deck.sizes + index] if pile.order and state[deck.fixed + index] else 0):
            if state[pile.order + depth] and state[pile.seen + depth] >> seat & 1:
                copy[pile.order + depth], copy[pile.seen + depth] = state[pile.order + depth], 1 << seat
                copy[deck.fixed + index] += 1


@typed
def blind(tables: Tables, keys: Keys, state: Numbers, seat: int) -> int:
    """Fills `keys.copy`. A pile that the seat does not see keeps its size, and only the cards that it knows.

    Gives the log of the secret group that the decision is in, or 0.
    """
    copy, keep = keys.copy, int32s_at(tables.keep, seat * tables.padded)
    copy_slots(copy, state, keys.slots)
    for slot in range(0, tables.padded, LANES):
        mask_lanes(int32s_at(copy, slot), int32s_at(keep, slot), int32s_at(tables.baseline, slot))
    for at in range(1, 1 + 2 * tables.shown[0], 2):
        if state[tables.shown[at + 1]] >> seat & 1:
            copy[tables.shown[at]] = state[tables.shown[at]]
    for index in range(tables.deck_count):
        _remember(tables, deck_at(tables.decks, index), state, copy, seat)
    for at in range(1, 1 + tables.carried[0]):
        slot = tables.carried[at]
        if state[slot] != copy[slot]:
            pile = pile_of(tables, state, slot)
            if pile >= 0 and pile_at(tables.piles, pile).viewers >> seat & 1:
                copy[slot] = state[slot]
    part = keys.decisions[state[PC]]
    log: int = keys.decisions[part]
    used = keys.stack + 1 + state[keys.stack] if keys.stack < keys.first_local else keys.stack
    copy_seen(keys, state, seat, used, log if log else keys.slots)
    for slot in range(log, log + 2 * keys.decisions[part + 1], 2):
        if state[slot] == seat + 1:
            copy[slot], copy[slot + 1] = state[slot], state[slot + 1]
    return log


@typed
def count_unplaced(tables: Tables, deck: Deck, state: Numbers, copy: Numbers, unplaced: Numbers) -> None:
    """Until a card changes hands unseen, everyone knows what each player's piles hold between them.

    Those that the seat cannot place are counted at the player's first pile, which is `Pile.home`.
    """
    for index in range(deck.piles):
        home = pile_at(tables.piles, deck.pile + index).home
        for kind in range(deck.kinds if home >= 0 else 0):
            slot, first = deck.counts + index * deck.kinds + kind, deck.counts + home * deck.kinds + kind
            before = 0 if home == index else unplaced[first]
            unplaced[first] = 0 if state[deck.mingled] else before + state[slot] - copy[slot]


@typed
def fill(tables: Tables, copy: Numbers, unplaced: Numbers, seat: int) -> None:
    """Makes a blinded state playable. An unknown card is an unplaced one, or else the first of its deck."""
    for number in range(tables.deck_count):
        deck = deck_at(tables.decks, number)
        for index in range(deck.piles):
            unknown, pile = copy[deck.sizes + index], pile_at(tables.piles, deck.pile + index)
            if not unknown or pile.viewers >> seat & 1:
                continue
            first, stop = index * deck.kinds, (index + 1) * deck.kinds
            card = next_card(copy, deck.counts, deck.present, first, stop)
            while card < stop:
                unknown -= copy[deck.counts + card]
                card = next_card(copy, deck.counts, deck.present, card + 1, stop)
            for kind in range(deck.kinds if deck.mingled and pile.home >= 0 else 0):
                slot = deck.counts + pile.home * deck.kinds + kind
                copies = min(unknown, unplaced[slot])
                if copies > 0:
                    _add(deck, copy, first + kind, copies)
                    unknown, unplaced[slot] = unknown - copies, unplaced[slot] - copies
            if unknown > 0:
                _add(deck, copy, first, unknown)
