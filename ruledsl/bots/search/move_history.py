"""Options that turn out badly wherever they are taken, and that simulations learn to shun.

A tree explores more thinly after an option that has many outcomes. So if every blunder were tried there, a
long race would favour standing still.
"""

from __future__ import annotations

from ruledsl.bots.search.primitives import below, habit_at, native, scramble, sqrt
from ruledsl.bots.search.records import DEEPEST, HABITS, Job
from ruledsl.machine.instructions import PC
from ruledsl.native.abi import COUNT, SEAT, VALUES

_BAD = 0.2
"""Standard deviations below the mean, besides one standard error, at which an option is shunned."""
_TRIES = 4


@native
def _place(job: Job, value: int) -> int:
    """Options of the present decision may share a place with others, which only blurs them."""
    place: int = scramble(value, (job.state[PC] << 8) + job.out[SEAT] + 1) & (HABITS - 1)
    return place


@native
def shuns(job: Job, value: int) -> bool:
    habit, seat = habit_at(job.habits, _place(job, value)), job.out[SEAT]
    if habit.stamp != job.stamp:
        return False
    mean = job.sums[seat] / job.done
    gap, spread = mean - habit.total / habit.visits, job.squares[seat] / job.done - mean * mean
    doubt = _BAD + 1.0 / sqrt(habit.visits)
    bad: bool = gap > 0.0 and gap * gap > spread * doubt * doubt
    return bad


@native
def by_habit(job: Job) -> int:
    """A random option, and seldom one that is shunned. It takes one draw, so that luck stays in step."""
    out = job.out
    value: int = out[VALUES + below(job, out[COUNT])]
    for attempt in range(1, _TRIES):
        if not shuns(job, value):
            break
        value = out[VALUES + ((scramble(job.luck[0] ^ attempt, 0) & 0xFFFFFFFF) * out[COUNT] >> 32)]
    return value


@native
def note(job: Job, value: int) -> None:
    if job.noted < DEEPEST:
        job.trail[2 * job.noted], job.trail[2 * job.noted + 1] = _place(job, value), job.out[SEAT]
        job.noted += 1


@native
def reflect(job: Job) -> None:
    """Credits each option that was noted with the end of the simulation."""
    for seat in range(job.players):
        job.sums[seat] += job.worth[seat]
        job.squares[seat] += job.worth[seat] * job.worth[seat]
    for index in range(job.noted):
        habit = habit_at(job.habits, job.trail[2 * index])
        if habit.stamp != job.stamp:
            habit.stamp, habit.visits, habit.total = job.stamp, 0.0, 0.0
        habit.visits += 1.0
        habit.total += job.worth[job.trail[2 * index + 1]]
