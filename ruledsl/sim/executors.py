"""Shares work among this machine's cores or a cluster's. No result depends on who did which part."""

from __future__ import annotations

import functools
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Generic, NamedTuple, Protocol, TypeVar

from ruledsl.cancellation import CancelToken
from ruledsl.sim.batches import Plan, play_range, prepare
from ruledsl.sim.simulation import Interrupted, Simulation, conclude
from ruledsl.sim.tally import Tally
from ruledsl.sim.workers import MOST_JOBS, Progress, Threads, cores, pool_of_threads

_Key = TypeVar("_Key")
_In = TypeVar("_In")
_Out = TypeVar("_Out")

_WAKE_SECONDS = 0.1
_TASKS_AHEAD = 50
"""For each worker, past a task that is slow to come back. Results wait in memory until they are in order."""
_RANGES_IN_A_TASK = 64

Played = tuple[list[Tally], float]
"""A tally for each range of a task, and the seconds that they took."""


class Crew(Protocol):
    task_seconds: float
    """How long a task should take, to be worth handing out."""

    def width(self) -> int:
        """How many tasks can run at once. Raises `RuledslError` once none ever will."""

    def submit(self, plan: Plan, run: range, ranges: Sequence[range]) -> Future[Played]: ...

    def result(self, future: Future[Played]) -> Played: ...


class Job(NamedTuple, Generic[_Key]):
    key: _Key
    plan: Plan
    games: range
    run: range
    """All the games that the plan is to play, which says how much compiling will pay."""


_prepared = functools.lru_cache(maxsize=8)(prepare)


def play_ranges(plan: Plan, run: range, ranges: Sequence[range], token: CancelToken | None = None) -> Played:
    plan = prepare(plan, run) if plan.strategies is None else _prepared(plan, run)
    started = time.perf_counter()
    return [play_range(plan, games, token) for games in ranges], time.perf_counter() - started


class Local:
    """Threads, since native code releases the interpreter's lock."""

    task_seconds = 0.05

    def __init__(self, jobs: int, threads: Threads, token: CancelToken) -> None:
        self.jobs, self.threads, self.token = jobs, threads, token

    def width(self) -> int:
        return self.jobs

    def submit(self, plan: Plan, run: range, ranges: Sequence[range]) -> Future[Played]:
        if not plan.has_python_bot:
            return self.threads.submit(play_ranges, plan, run, ranges, self.token)
        # Its author may keep notes from game to game, and never thought of threads.
        future: Future[Played] = Future()
        future.set_result(play_ranges(plan, run, ranges, self.token))
        return future

    def result(self, future: Future[Played]) -> Played:
        return future.result()

    def map(self, work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
        """Any other work, in order. Long work should watch `token`."""
        return self.threads.map(work, items)


@contextmanager
def local(jobs: int | None = None) -> Iterator[Local]:
    jobs, token = min(jobs or cores(), MOST_JOBS), CancelToken()
    with pool_of_threads(jobs, token) as threads:
        yield Local(jobs, threads, token)


def play(
    crew: Crew, jobs: Iterable[Job[_Key]], wake: Callable[[], None] = lambda: None
) -> Iterator[tuple[Job[_Key], Tally, float]]:
    """Plays jobs in parts, and gives each part in order, with its tally and its share of the seconds.

    `jobs` is read only as workers come free. `wake` is called several times a second, and may raise.
    """
    cutter = _Cutter(jobs)
    tasks: deque[tuple[Future[Played], list[Job[_Key]]]] = deque()
    busy: dict[Future[Played], int] = {}
    size = 1
    while True:
        width = crew.width()
        # A second task waits for each worker, so that none stands idle while this thread wakes up.
        while len(busy) < 2 * width and len(tasks) < _TASKS_AHEAD * width and (parts := cutter.cut(size)):
            future = crew.submit(parts[0].plan, parts[0].run, [part.games for part in parts])
            tasks.append((future, parts))
            busy[future] = sum(len(part.games) for part in parts)
            wake()
        if not tasks:
            return
        wait(busy, _WAKE_SECONDS, FIRST_COMPLETED)
        for future in [each for each in busy if each.done()]:
            seconds = crew.result(future)[1]
            size = max(1, min(16 * size, int(busy.pop(future) * crew.task_seconds / max(seconds, 1e-6))))
        while tasks and tasks[0][0] not in busy:
            future, parts = tasks.popleft()
            tallies, seconds = crew.result(future)
            for part, tally in zip(parts, tallies, strict=True):
                yield part, tally, seconds / len(parts) / width
        wake()


def carry_out(crew: Crew, plan: Plan, games: int, progress: Progress | None = None) -> Simulation:
    """`simulation.carry_out`, by any crew."""
    tally, started = Tally(), time.perf_counter()
    try:
        for _, part, _ in play(crew, [Job(None, plan, range(games), range(games))]):
            tally += part
            if tally.failed is not None:
                break
            if progress is not None:
                progress(tally.games)
    except KeyboardInterrupt:
        raise Interrupted(Simulation(plan, tally, time.perf_counter() - started)) from None
    return conclude(plan, tally, time.perf_counter() - started)


class _Cutter(Generic[_Key]):
    def __init__(self, jobs: Iterable[Job[_Key]]) -> None:
        self._jobs = (job for job in jobs if job.games)
        self._left: Job[_Key] | None = None

    def cut(self, size: int) -> list[Job[_Key]]:
        """Up to so many games, all of one plan."""
        parts: list[Job[_Key]] = []
        while size and len(parts) < _RANGES_IN_A_TASK:
            job = self._left = self._left or next(self._jobs, None)
            if job is None or (parts and job.plan is not parts[0].plan):
                break
            parts.append(job._replace(games=job.games[:size]))
            self._left = job._replace(games=job.games[size:]) if len(job.games) > size else None
            size -= len(parts[-1].games)
        return parts
