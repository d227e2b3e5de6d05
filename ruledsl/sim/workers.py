"""Shares a range of games among the cores, in batches that each take a moment."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.sim.batches import Plan, play_range, prepare
from ruledsl.sim.tally import Tally

Progress = Callable[[int], None]
"""Is told, from the calling thread, how many games have been played."""

THREAD_NAME = "ruledsl-games"
_BATCH_SECONDS = 0.05
MOST_JOBS = 256
_BATCHES_AHEAD = 200
"""For each job, past a batch that is slow to come back. Results wait in memory until they are in order."""
_GAMES_WORTH_A_PROCESS = 100
_STACK_BYTES = 16 * 2**20
"""The frame of the largest game, and LLVM's recursion over it, need more than some systems give a thread."""

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Timed = tuple[Tally, float]
_Submit = Callable[[range], Future[_Timed]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads(ThreadPoolExecutor):
    """Threads that are fit to compile and run native code."""

    _sizing = threading.Lock()

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, THREAD_NAME)

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        # This is where a thread is started, and the size is a setting of the whole process.
        with self._sizing:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                return super().submit(fn, *args, **kwargs)
            finally:
                threading.stack_size(usual)


@contextmanager
def pool_of_threads(jobs: int, token: CancelToken) -> Iterator[Threads]:
    """Sets `token` on the way out, and waits for the threads, unless that is on Ctrl-C."""
    threads, interrupted = Threads(jobs), False
    try:
        yield threads
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        token.cancel()
        threads.shutdown(wait=not interrupted, cancel_futures=True)


class Run:
    """Plays `games`. At any moment `tally` covers the first so many of them, so Ctrl-C loses little."""

    def __init__(self, plan: Plan, games: range, jobs: int | None = None) -> None:
        self.plan = plan
        self.games = games
        self.jobs = max(1, min(jobs or cores(), len(games), MOST_JOBS))
        self.tally = Tally()
        self.seconds = 0.0
        """Of play alone."""

    def play(self, progress: Progress | None = None) -> Tally:
        with _workers(self.plan, self.jobs, self.games) as submit:
            started = time.perf_counter()
            for tally in self._in_order(submit):
                self.tally, self.seconds = self.tally + tally, time.perf_counter() - started
                if self.tally.failed is not None:
                    break
                if progress is not None:
                    progress(self.tally.games)
        return self.tally

    def _in_order(self, submit: _Submit) -> Iterator[Tally]:
        """Each batch's tally in turn, with an empty one now and then while waiting."""
        batches: dict[Future[_Timed], range] = {}
        busy: set[Future[_Timed]] = set()
        left, size = self.games, 1
        # A second batch waits for each worker, so that none stands idle while this thread wakes up.
        depth = 1 if self.plan.has_python_bot else 2 * self.jobs
        while left or batches:
            while left and len(busy) < depth and len(batches) < _BATCHES_AHEAD * self.jobs:
                cut = max(1, min(size, max(len(left) // depth, size // 16)))
                future = submit(left[:cut])
                batches[future], left = left[:cut], left[cut:]
                busy.add(future)
            done, busy = wait(busy, 4 * _BATCH_SECONDS, FIRST_COMPLETED)
            for future in done:
                if future.exception() is None:
                    tally, seconds = future.result()
                    size = max(1, int(len(batches[future]) * min(16, _BATCH_SECONDS / max(seconds, 1e-6))))
                    left = left[:0] if tally.failed else left
            if not done:
                yield Tally()
            for future in list(batches):
                if future in busy:
                    break
                del batches[future]
                yield future.result()[0]


def _timed(plan: Plan, games: range, token: CancelToken) -> _Timed:
    started = time.perf_counter()
    return play_range(plan, games, token), time.perf_counter() - started


@contextmanager
def _workers(plan: Plan, jobs: int, games: range) -> Iterator[_Submit]:
    token = CancelToken()

    def here(batch: range) -> Future[_Timed]:
        future: Future[_Timed] = Future()
        future.set_result(_timed(plan, batch, token))
        return future

    if plan.has_python_bot:
        # Its author may keep notes from game to game, and never thought of threads.
        yield here
        return
    all_python = plan.engine == "reference" and plan.strategies is not None
    if all_python and jobs > 1 and len(games) >= _GAMES_WORTH_A_PROCESS and _can_fork():
        with _processes(plan, jobs, token) as submit:
            yield submit
        return
    with pool_of_threads(1 if all_python else jobs, token) as threads:
        # In a worker too, since Ctrl-C cannot reach a thread that is inside LLVM.
        plan = threads.submit(prepare, plan, games).result()
        yield lambda batch: threads.submit(_timed, plan, batch, token)


def _can_fork() -> bool:
    """Any other way to start a process would run the caller's script again."""
    import multiprocessing

    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone


@contextmanager
def _processes(plan: Plan, jobs: int, token: CancelToken) -> Iterator[_Submit]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _adopt, (plan, token))
    try:
        # The first task forks the workers, and they inherit the mask: Ctrl-C is for this process alone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(_in_process, range(0))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield lambda batch: pool.submit(_in_process, batch)
    except BrokenExecutor:
        raise RuledslError("a worker process was killed, perhaps for lack of memory. Try --jobs 1.") from None
    finally:
        token.cancel()
        pool.shutdown(cancel_futures=True)


_adopted: tuple[Plan, CancelToken]


def _adopt(plan: Plan, token: CancelToken) -> None:
    import multiprocessing

    global _adopted
    _adopted = plan, token

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _in_process(games: range) -> _Timed:
    plan, token = _adopted
    return _timed(plan, games, token)
