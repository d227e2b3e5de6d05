"""Cuts ranges of games into timed batches, hands them to an executor, and returns the results in order.

A game depends only on its seed and its index. So neither the cuts nor the executor can change a result,
provided that the caller combines the parts in the order in which they are given.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Generic, NamedTuple, Protocol, TypeVar

from ruledsl.cancellation import CancelToken

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)

_WAKE_SECONDS = 0.1
_BATCHES_AHEAD = 200
"""Per worker, beyond the oldest unfinished batch. Results wait in memory until they are in order."""
_RANGES_IN_A_BATCH = 64
_GROWTH = 16
"""A batch is at most this many times the one that it is sized from, since a few games time poorly."""


class Workload(Protocol[_Result_co]):
    """What to do with a range of games. A cluster needs it to pickle."""

    @property
    def thread_safe(self) -> bool:
        """If not, it is played on the caller's thread, one batch at a time."""

    def prepare(self) -> None:
        """Compiles what `play` needs. It is called before every batch, and is not timed."""

    def play(self, games: range, token: CancelToken) -> _Result_co:
        """Once `token` is cancelled the result is discarded, so this may return anything, or raise."""


class Batch(NamedTuple, Generic[_Result]):
    results: list[_Result]
    """One for each range."""
    seconds: float


def play_batch(workload: Workload[_Result], ranges: Sequence[range], token: CancelToken) -> Batch[_Result]:
    """What every executor runs on its workers."""
    workload.prepare()
    started = time.perf_counter()
    results = [workload.play(games, token) for games in ranges]
    return Batch(results, time.perf_counter() - started)


class Executor(Protocol):
    """Where batches run: see `executors` and `cluster`."""

    batch_seconds: float
    """How long a batch should take, to outweigh the cost of handing it out."""

    def workers(self) -> int:
        """How many batches can run at once. Raises `RuledslError` if none ever will."""

    def submit(
        self, workload: Workload[_Result], ranges: Sequence[range], token: CancelToken
    ) -> Future[Batch[_Result]]: ...

    def result(self, future: Future[Batch[_Result]]) -> Batch[_Result]:
        """`future.result()`, with the executor's own failures worded as a `RuledslError`."""


class Job(NamedTuple, Generic[_Key, _Result]):
    key: _Key
    """The caller's label, which comes back with each part."""
    workload: Workload[_Result]
    games: range


class Part(NamedTuple, Generic[_Key, _Result]):
    """The result of some consecutive games of one job."""

    key: _Key
    result: _Result
    seconds: float
    """Its share of the wall-clock time, if all workers were busy."""


class Scheduler:
    """It learns the size of a batch from the timings, and keeps it from one `run` to the next."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._size = 1

    def prepare(self, workload: Workload[object]) -> None:
        """Waits for one worker to compile. The caller's thread could not take Ctrl-C from inside LLVM."""
        future = self._executor.submit(workload, (), CancelToken())
        while not wait([future], _WAKE_SECONDS).done:
            self._executor.workers()
        self._executor.result(future)

    def run(
        self,
        jobs: Iterable[Job[_Key, _Result]],
        wake: Callable[[], None] = lambda: None,
        total: int | None = None,
    ) -> Iterator[Part[_Key, _Result]]:
        """Yields the parts of the jobs in order. A workload's exception is raised in its place in that order.

        `jobs` is read only as workers come free. `wake` is called several times a second, to report progress
        or to raise `Cancelled`. If `total`, the number of games in all, is given, the last batches shrink so
        that the workers finish together. Batches that are under way when the caller stops are cancelled.
        """
        executor, cutter, token = self._executor, _Cutter(jobs, total), CancelToken()
        pending: deque[tuple[Future[Batch[_Result]], list[_Key]]] = deque()
        running: dict[Future[Batch[_Result]], int] = {}
        try:
            while True:
                workers = executor.workers()
                # A second batch waits for each worker, so that none stands idle while this thread wakes up.
                depth = 2 * workers
                while len(running) < depth and len(pending) < _BATCHES_AHEAD * workers:
                    if not (cuts := cutter.cut(self._size, depth)):
                        break
                    future = executor.submit(cuts[0].workload, [cut.games for cut in cuts], token)
                    pending.append((future, [cut.key for cut in cuts]))
                    running[future] = sum(len(cut.games) for cut in cuts)
                    if future.done():
                        # It may have run on this thread. The caller must see it before any later game starts.
                        break
                if not pending:
                    return
                wait(running, _WAKE_SECONDS, FIRST_COMPLETED)
                for future in [each for each in running if each.done()]:
                    self._resize(future, running.pop(future))
                while pending and pending[0][0] not in running:
                    future, keys = pending.popleft()
                    results, seconds = executor.result(future)
                    for key, result in zip(keys, results, strict=True):
                        yield Part(key, result, seconds / len(keys) / workers)
                wake()
        finally:
            token.cancel()

    def _resize(self, done: Future[Batch[_Result]], games: int) -> None:
        if not done.cancelled() and done.exception() is None:
            growth = self._executor.batch_seconds / max(done.result().seconds, 1e-6)
            self._size = max(1, int(games * min(_GROWTH, growth)))


class _Cutter(Generic[_Key, _Result]):
    def __init__(self, jobs: Iterable[Job[_Key, _Result]], total: int | None) -> None:
        self._jobs = (job for job in jobs if job.games)
        self._rest: Job[_Key, _Result] | None = None
        self._games_left = total

    def cut(self, size: int, shares: int) -> list[Job[_Key, _Result]]:
        """The next batch: up to `size` games, all of one workload."""
        if self._games_left is not None:
            # Guided self-scheduling: no batch takes more than its share of what is left.
            size = min(size, max(1, self._games_left // shares, size // _GROWTH))
        cuts: list[Job[_Key, _Result]] = []
        while size and len(cuts) < _RANGES_IN_A_BATCH:
            job = self._rest = self._rest or next(self._jobs, None)
            if job is None or (cuts and job.workload is not cuts[0].workload):
                break
            games, rest = job.games[:size], job.games[size:]
            cuts.append(job._replace(games=games))
            self._rest = job._replace(games=rest) if rest else None
            size -= len(games)
            if self._games_left is not None:
                self._games_left -= len(games)
        return cuts
