"""The scheduler's executors on this machine: threads for native code, and processes for Python."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from concurrent.futures import Executor as Pool
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakSet

from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.scheduling.scheduler import Batch, Workload, play_batch

_Result = TypeVar("_Result")

MOST_JOBS = 256
_THREAD_NAME = "ruledsl-games"
_BATCH_SECONDS = 0.05
_WAKE_SECONDS = 0.1
_STACK_BYTES = 16 * 2**20
"""The frame of the largest game, and LLVM's recursion over it, need more than some systems give a thread."""

_stack_size_lock = threading.Lock()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(jobs: int | None) -> int:
    """What `--jobs` comes to. The default is every core."""
    return min(jobs or cores(), MOST_JOBS)


class ThreadExecutor:
    """Native code releases the interpreter's lock, so threads run it in parallel. Made by `threads`."""

    batch_seconds = _BATCH_SECONDS

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool = ThreadPoolExecutor(workers, _THREAD_NAME)
        self._tokens: WeakSet[CancelToken] = WeakSet()

    def workers(self) -> int:
        return self._workers

    def submit(
        self, workload: Workload[_Result], ranges: Sequence[range], token: CancelToken
    ) -> Future[Batch[_Result]]:
        if workload.thread_safe:
            return self.start(lambda token: play_batch(workload, ranges, token), token)
        future: Future[Batch[_Result]] = Future()
        future.set_result(play_batch(workload, ranges, token))
        return future

    def result(self, future: Future[Batch[_Result]]) -> Batch[_Result]:
        return future.result()

    def start(
        self, work: Callable[[CancelToken], _Result], token: CancelToken | None = None
    ) -> Future[_Result]:
        """Runs any work on one of the threads. Its token is cancelled when the executor closes."""
        token = token or CancelToken()
        self._tokens.add(token)
        # Submitting may start a thread, and the stack size is a setting of the whole process.
        with _stack_size_lock:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                return self._pool.submit(work, token)
            finally:
                threading.stack_size(usual)

    def all(
        self, tasks: Sequence[Callable[[CancelToken], _Result]], wake: Callable[[], None]
    ) -> list[_Result]:
        """Runs some tasks, and calls `wake` meanwhile. If that raises, they are stopped first."""
        token = CancelToken()
        started = [self.start(task, token) for task in tasks]
        try:
            while futures.wait(started, _WAKE_SECONDS).not_done:
                wake()
        finally:
            token.cancel()
            futures.wait(started)
        return [each.result() for each in started]

    def close(self, *, wait: bool) -> None:
        for token in self._tokens:
            token.cancel()
        self._pool.shutdown(wait, cancel_futures=True)


@contextmanager
def threads(jobs: int | None = None) -> Iterator[ThreadExecutor]:
    """Cancels unfinished work on the way out. It waits for the threads to stop, except after Ctrl-C."""
    executor, interrupted = ThreadExecutor(worker_count(jobs)), False
    try:
        yield executor
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        executor.close(wait=not interrupted)


class ProcessExecutor:
    """Forked workers, for games that Python plays. Made by `processes`.

    The workers inherit one workload and one token, so nothing is pickled or compiled again. It follows that
    this runs no other workload, and that its batches are cancelled only when it closes.
    """

    batch_seconds = _BATCH_SECONDS

    def __init__(self, pool: Pool, workers: int, workload: Workload[object]) -> None:
        self._pool, self._workers, self._workload = pool, workers, workload

    def workers(self) -> int:
        return self._workers

    def submit(
        self, workload: Workload[_Result], ranges: Sequence[range], token: CancelToken
    ) -> Future[Batch[_Result]]:
        if workload is not self._workload:
            raise ValueError("these processes were forked for another workload")
        return self._pool.submit(_play_inherited, ranges)

    def result(self, future: Future[Batch[_Result]]) -> Batch[_Result]:
        return future.result()


def can_fork() -> bool:
    """Forking is safe only on Linux, with one thread. Spawning instead would rerun the caller's script."""
    import multiprocessing

    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone


@contextmanager
def processes(workload: Workload[object], jobs: int | None = None) -> Iterator[ProcessExecutor]:
    """Only if `can_fork()`."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    workers, token = worker_count(jobs), CancelToken()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _inherit, (workload, token))
    try:
        # The first task forks the workers, and they inherit the mask: Ctrl-C is for this process alone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(_play_inherited, ())
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield ProcessExecutor(pool, workers, workload)
    except BrokenExecutor:
        raise RuledslError("a worker process was killed, perhaps for lack of memory. Try --jobs 1.") from None
    finally:
        token.cancel()
        pool.shutdown(cancel_futures=True)


_inherited: tuple[Workload[Any], CancelToken]


def _inherit(workload: Workload[object], token: CancelToken) -> None:
    """Runs once in each worker process."""
    import multiprocessing

    global _inherited
    _inherited = workload, token

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _play_inherited(ranges: Sequence[range]) -> Batch[Any]:
    workload, token = _inherited
    return play_batch(workload, ranges, token)
