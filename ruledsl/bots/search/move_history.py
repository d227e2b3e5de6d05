"""The prior: move history, or how each option has turned out in any position during this search.

A tree explores more thinly after an option that has many outcomes. If every blunder were tried there, such
an option would look worse than it is, and a long race would favour standing still. So in truncated
simulations the prior discourages options that are bad everywhere.
"""

from __future__ import annotations

from ruledsl.bots.search.primitives import below, history_entry_at, native, scramble, sqrt
from ruledsl.bots.search.records import HISTORY_ENTRIES, MAX_DEPTH, MoveHistory, Outcome, Position
from ruledsl.machine.instructions import PC
from ruledsl.native.abi import COUNT, SEAT, VALUES

_THRESHOLD = 0.2
"""Standard deviations below the mean, besides one standard error, at which an option is discouraged."""
_TRIES = 4


@native
def reset(history: MoveHistory, players: int) -> None:
    history.generation += 1
    history.simulations = 0
    for seat in range(players):
        history.sums[seat] = history.squares[seat] = 0.0


@native
def _entry_index(position: Position, value: int) -> int:
    """Two options may collide, which only mixes their statistics."""
    index: int = scramble(value, (position.state[PC] << 8) + position.out[SEAT] + 1) & (HISTORY_ENTRIES - 1)
    return index


@native
def discourages(history: MoveHistory, position: Position, value: int) -> bool:
    """Whether an option of the present decision has done clearly worse than its seat does on average."""
    entry, seat = history_entry_at(history.entries, _entry_index(position, value)), position.out[SEAT]
    if entry.generation != history.generation:
        return False
    mean = history.sums[seat] / history.simulations
    variance = history.squares[seat] / history.simulations - mean * mean
    shortfall, threshold = mean - entry.total / entry.visits, _THRESHOLD + 1.0 / sqrt(entry.visits)
    bad: bool = shortfall > 0.0 and shortfall * shortfall > variance * threshold * threshold
    return bad


@native
def sample(history: MoveHistory, position: Position) -> int:
    """A random option, seldom a discouraged one. It takes one draw, to keep random numbers common."""
    out, rng = position.out, position.rng
    value: int = out[VALUES + below(rng, out[COUNT])]
    for attempt in range(1, _TRIES):
        if not discourages(history, position, value):
            break
        value = out[VALUES + ((scramble(rng.state ^ attempt, 0) & 0xFFFFFFFF) * out[COUNT] >> 32)]
    return value


@native
def record(history: MoveHistory, position: Position, value: int) -> None:
    """Notes that the simulation has picked an option of the present decision."""
    if history.pick_count < MAX_DEPTH:
        history.picks[2 * history.pick_count] = _entry_index(position, value)
        history.picks[2 * history.pick_count + 1] = position.out[SEAT]
        history.pick_count += 1


@native
def update(history: MoveHistory, outcome: Outcome, players: int) -> None:
    """Credits each recorded pick with the simulation's outcome."""
    history.simulations += 1
    for seat in range(players):
        history.sums[seat] += outcome.worth[seat]
        history.squares[seat] += outcome.worth[seat] * outcome.worth[seat]
    for index in range(history.pick_count):
        entry = history_entry_at(history.entries, history.picks[2 * index])
        if entry.generation != history.generation:
            entry.generation, entry.visits, entry.total = history.generation, 0.0, 0.0
        entry.visits += 1.0
        entry.total += outcome.worth[history.picks[2 * index + 1]]
