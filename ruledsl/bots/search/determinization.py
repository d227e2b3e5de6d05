"""Samples the hidden information for one simulation, by a recipe from `information_state.py`."""

from __future__ import annotations

from typing import Any

from ruledsl.bots.search.information_state import DEAL, ORDER, POINT, ROW
from ruledsl.bots.search.primitives import below, int32s_at, native
from ruledsl.bots.search.records import Determinizer, Position
from ruledsl.machine.instructions import BITS_PER_SLOT

Numbers = Any
"""A pointer to integers, for which there is no Python type."""


@native
def next_card(state: Numbers, counts: int, present: int, card: int, stop: int) -> int:
    """The first index from `card` on whose count is not 0, or else `stop`. `present` is a bit set, or 0."""
    while card < stop and not state[counts + card]:
        rest = state[present + card // BITS_PER_SLOT] >> card % BITS_PER_SLOT if present else 1
        card += 1 if rest else BITS_PER_SLOT - card % BITS_PER_SLOT
    return card if card < stop else stop


@native
def determinize(source: Determinizer, position: Position) -> None:
    """Fills `position.state` with a position that the seat could be in."""
    state, known, recipe = position.state, source.known, source.recipe
    for slot in range(source.slots):
        state[slot] = known[slot]
    at = 0
    while True:
        if recipe[at] == DEAL:
            at = _deal(source, position, at + 1)
        elif recipe[at] == ROW:
            width = recipe[at + 3]
            row = int32s_at(recipe[at + 1], below(position.rng, recipe[at + 2]) * width)
            for column in range(width):
                state[recipe[at + 4 + column]] = row[column]
            at += 4 + width
        elif recipe[at] == POINT:
            _point(source, position, at + 1)
            at += 8
        elif recipe[at] == ORDER:
            _order(source, position, at + 1)
            at += 8
        else:
            return


@native
def _deal(source: Determinizer, position: Position, at: int) -> int:
    state, pool, recipe = position.state, source.pool, source.recipe
    counts, present, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    left: int = recipe[at + 3]
    piles = recipe[at + 4]
    for index in range(left):
        pool[index] = recipe[at + 5 + index]
    at += 5 + left
    for _ in range(piles):
        for _ in range(recipe[at + 1]):
            index = below(position.rng, left)
            card = recipe[at] * kinds + pool[index]
            state[counts + card] += 1
            if present:
                state[present + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT
            left -= 1
            pool[index] = pool[left]
        at += 2
    return at


@native
def _order(source: Determinizer, position: Position, at: int) -> None:
    state, pool, recipe = position.state, source.pool, source.recipe
    counts, present, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    first, size, order = recipe[at + 3] * kinds, recipe[at + 4], recipe[at + 5]
    # The fixed cards leave the counts for a moment, so that the rest can be listed.
    for slot in range(order, order + size):
        if state[slot]:
            state[counts + first + state[slot] - 1] -= 1
    left, card = 0, next_card(state, counts, present, first, first + kinds)
    while card < first + kinds:
        for _ in range(state[counts + card]):
            if left < size:
                pool[left] = card - first
                left += 1
        card = next_card(state, counts, present, card + 1, first + kinds)
    for slot in range(order, order + size):
        if state[slot]:
            state[counts + first + state[slot] - 1] += 1
        else:
            index = below(position.rng, left)
            state[slot] = pool[index] + 1
            left -= 1
            pool[index] = pool[left]
    state[recipe[at + 6]] = size


@native
def _point(source: Determinizer, position: Position, at: int) -> None:
    state, recipe = position.state, source.recipe
    counts, present, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    slot, first, sizes = recipe[at + 3], recipe[at + 4], recipe[at + 6]
    pile = (state[slot] - first) // kinds
    if 0 <= pile < recipe[at + 5] and state[sizes + pile] > 0:
        ticket, stop = below(position.rng, state[sizes + pile]), (pile + 1) * kinds
        card = next_card(state, counts, present, pile * kinds, stop)
        while card < stop:
            ticket -= state[counts + card]
            if ticket < 0:
                state[slot] = first + card
                return
            card = next_card(state, counts, present, card + 1, stop)
