"""Samples the hidden information for one simulation, by a recipe from `information_state.py`."""

from __future__ import annotations

from ruledsl.bots.search.information_state import DEAL, ORDER, POINT, ROW
from ruledsl.bots.search.primitives import below, int32s_at, native
from ruledsl.bots.search.records import Determinizer, Position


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
            at += 7
        elif recipe[at] == ORDER:
            _order(source, position, at + 1)
            at += 5
        else:
            return


@native
def _deal(source: Determinizer, position: Position, at: int) -> int:
    state, pool, recipe = position.state, source.pool, source.recipe
    left: int = recipe[at]
    piles = recipe[at + 1]
    for card in range(left):
        pool[card] = recipe[at + 2 + card]
    at += 2 + left
    for _ in range(piles):
        for _ in range(recipe[at + 1]):
            card = below(position.rng, left)
            state[recipe[at] + pool[card]] += 1
            left -= 1
            pool[card] = pool[left]
        at += 2
    return at


@native
def _order(source: Determinizer, position: Position, at: int) -> None:
    state, pool, recipe = position.state, source.pool, source.recipe
    order, size, kinds, left = recipe[at], recipe[at + 1], recipe[at + 3], 0
    for kind in range(kinds):
        pool[kind] = state[recipe[at + 2] + kind]
    for slot in range(order, order + size):
        if 0 < state[slot] <= kinds:
            pool[state[slot] - 1] -= 1
        else:
            left += 1
    for slot in range(order, order + size):
        if state[slot] == 0:
            ticket = below(position.rng, left)
            left -= 1
            for kind in range(kinds):
                ticket -= pool[kind]
                if ticket < 0:
                    state[slot] = kind + 1
                    pool[kind] -= 1
                    break


@native
def _point(source: Determinizer, position: Position, at: int) -> None:
    state, recipe = position.state, source.recipe
    slot, first, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    pile = (state[slot] - first) // kinds
    if 0 <= pile < recipe[at + 3] and state[recipe[at + 5] + pile] > 0:
        ticket = below(position.rng, state[recipe[at + 5] + pile])
        for card in range(pile * kinds, (pile + 1) * kinds):
            ticket -= state[recipe[at + 4] + card]
            if ticket < 0:
                state[slot] = first + card
                return
