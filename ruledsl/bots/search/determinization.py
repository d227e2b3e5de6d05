"""Samples the hidden information for one simulation, by a recipe from `information_state.py`."""

from __future__ import annotations

from typing import Any

from ruledsl.bots.search.information_state import DEAL, FIT, ORDER, POINT, ROW
from ruledsl.bots.search.primitives import below, int32s_at, native
from ruledsl.bots.search.records import Determinizer, Position
from ruledsl.machine.instructions import BITS_PER_SLOT

Numbers = Any
"""A pointer to integers, for which there is no Python type."""
_EXCHANGES = 4
"""For each card of a deal with limits: the most to mend it, and as many again to even out its odds."""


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
        elif recipe[at] == FIT:
            at = _fit(source, position, at + 1)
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
def _fit(source: Determinizer, position: Position, at: int) -> int:
    """Each place takes a card that fits it, if need be from an earlier place, which then takes another."""
    state, cards, recipe, rng = position.state, source.pool, source.recipe, position.rng
    counts, present, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    size: int = recipe[at + 3]
    group, place = at + 5 + size, 0
    # After the cards comes, for each place, where its group is in the recipe.
    for _ in range(recipe[at + 4]):
        for _ in range(recipe[group + 1]):
            cards[place], cards[size + place] = recipe[at + 5 + place], group
            place += 1
        group += 2 + (kinds + BITS_PER_SLOT - 1) // BITS_PER_SLOT
    for place in range(size):
        needy = place
        for _ in range(_EXCHANGES * size):
            # The loose cards are those after `place`, and the one at `needy`.
            if needy != place and _takes(recipe, cards[size + needy], cards[needy]):
                break
            first = place if needy == place else place + 1
            other = _pick_fitting(source, position, cards[size + needy], first, size) if first < size else -1
            if other >= 0:
                cards[needy], cards[other] = cards[other], cards[needy]
                break
            other = _pick_fitting(source, position, cards[size + needy], 0, place + 1)
            if other < 0:
                break
            cards[needy], cards[other] = cards[other], cards[needy]
            needy = other
    for _ in range(_EXCHANGES * size):
        one, other = below(rng, size), below(rng, size)
        if _takes(recipe, cards[size + one], cards[other]) and _takes(
            recipe, cards[size + other], cards[one]
        ):
            cards[one], cards[other] = cards[other], cards[one]
    for place in range(size):
        card = recipe[cards[size + place]] * kinds + cards[place]
        state[counts + card] += 1
        if present:
            state[present + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT
    return group


@native
def _takes(recipe: Numbers, group: int, kind: int) -> int:
    bit: int = recipe[group + 2 + kind // BITS_PER_SLOT] >> kind % BITS_PER_SLOT & 1
    return bit


@native
def _pick_fitting(source: Determinizer, position: Position, group: int, start: int, stop: int) -> int:
    """A random place from `start` up to `stop` whose card the group may take, or -1."""
    cards, fitting = source.pool, 0
    place: int = start + below(position.rng, stop - start)
    if _takes(source.recipe, group, cards[place]):
        return place
    for place in range(start, stop):
        fitting += _takes(source.recipe, group, cards[place])
    ticket = below(position.rng, max(1, fitting))
    for place in range(start, stop):
        ticket -= _takes(source.recipe, group, cards[place])
        if ticket < 0:
            return place
    return -1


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
