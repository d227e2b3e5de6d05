"""Makes up the secrets for one simulation, by a recipe from `knowledge.py`."""

from __future__ import annotations

from ruledsl.native.search.knowledge import DEAL, POINT, ROW
from ruledsl.native.search.primitives import below, int32s_at, native
from ruledsl.native.search.records import Job


@native
def imagine(job: Job) -> None:
    """Fills `job.state` with a position that the seat could be in."""
    state, known, recipe = job.state, job.known, job.recipe
    for slot in range(job.slots):
        state[slot] = known[slot]
    at = 0
    while True:
        if recipe[at] == DEAL:
            at = _deal(job, at + 1)
        elif recipe[at] == ROW:
            width = recipe[at + 3]
            row = int32s_at(recipe[at + 1], below(job, recipe[at + 2]) * width)
            for column in range(width):
                state[recipe[at + 4 + column]] = row[column]
            at += 4 + width
        elif recipe[at] == POINT:
            _point(job, at + 1)
            at += 7
        else:
            return


@native
def _deal(job: Job, at: int) -> int:
    state, pool, recipe = job.state, job.pool, job.recipe
    left: int = recipe[at]
    piles = recipe[at + 1]
    for card in range(left):
        pool[card] = recipe[at + 2 + card]
    at += 2 + left
    for _ in range(piles):
        for _ in range(recipe[at + 1]):
            card = below(job, left)
            state[recipe[at] + pool[card]] += 1
            left -= 1
            pool[card] = pool[left]
        at += 2
    return at


@native
def _point(job: Job, at: int) -> None:
    state, recipe = job.state, job.recipe
    slot, first, kinds = recipe[at], recipe[at + 1], recipe[at + 2]
    pile = (state[slot] - first) // kinds
    if 0 <= pile < recipe[at + 3] and state[recipe[at + 5] + pile] > 0:
        ticket = below(job, state[recipe[at + 5] + pile])
        for card in range(pile * kinds, (pile + 1) * kinds):
            ticket -= state[recipe[at + 4] + card]
            if ticket < 0:
                state[slot] = first + card
                return
