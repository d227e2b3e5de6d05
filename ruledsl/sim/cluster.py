"""A Dask cluster as an executor. A batch depends only on its seed, so a lost one can be played again."""

from __future__ import annotations

import asyncio
import functools
import importlib.metadata
import logging
import pickle
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.scheduling.executors import threads
from ruledsl.scheduling.scheduler import Batch, Executor, Workload, play_batch

_Result = TypeVar("_Result")

CONNECT_SECONDS = 5.0
NO_WORKER_SECONDS = 60.0
"""Long enough for a cluster that starts workers on demand, or starts a dead one again."""
_ASK_SECONDS = 1.0
_ADDRESS = re.compile(r"(?:[a-z]+://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")
_CANCELLED = (CancelledError, asyncio.CancelledError)
_SAME_VERSION = "Every worker needs the same version of ruledsl as this machine."


class ClusterExecutor:
    """A token cannot reach another machine, so a batch that has begun there is played to its end."""

    batch_seconds = 0.5

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._packed: tuple[object, bytes] | None = None
        self._threads = 0
        self._asked = float("-inf")
        self._last_had_workers = time.monotonic()

    def workers(self) -> int:
        now = time.monotonic()
        if self._client.status != "running":
            raise self._lost()
        if now - self._asked >= _ASK_SECONDS:
            try:
                self._threads, self._asked = sum(self._client.nthreads().values()), now
            except (OSError, RuntimeError, *_CANCELLED):
                raise self._lost() from None
        if self._threads:
            self._last_had_workers = now
        elif now - self._last_had_workers > NO_WORKER_SECONDS:
            raise RuledslError(
                f"the Dask scheduler at {self._address} has had no worker for {NO_WORKER_SECONDS:.0f} s. "
                f"Start one with: dask worker {self._address}"
            )
        return max(1, self._threads)

    def submit(
        self, workload: Workload[_Result], ranges: Sequence[range], token: CancelToken
    ) -> Future[Batch[_Result]]:
        if self._packed is None or self._packed[0] is not workload:
            self._packed = workload, pickle.dumps(workload)
        try:
            future: Future[Batch[_Result]] = self._executor.submit(
                _on_worker, _version(), self._packed[1], ranges
            )
        except (Exception, asyncio.CancelledError):
            if self._client.status == "running":
                raise
            raise self._lost() from None
        return future

    def result(self, future: Future[Batch[_Result]]) -> Batch[_Result]:
        try:
            return future.result()
        except RuledslError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            if isinstance(error, _CANCELLED) or self._client.status != "running":
                raise self._lost() from None
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            raise RuledslError(f"the cluster could not play the games ({cause}). {_SAME_VERSION}") from None

    def _lost(self) -> RuledslError:
        return RuledslError(f"the connection to the Dask scheduler at {self._address} was lost")


@contextmanager
def connected(address: str) -> Iterator[ClusterExecutor]:
    shape = _ADDRESS.fullmatch(address)
    if shape is None or not 0 < int(shape[1]) < 2**16:
        raise RuledslError(f"a scheduler's address looks like tcp://HOST:8786, and '{address}' does not")
    try:
        import distributed
    except ImportError:
        raise RuledslError(
            "--scheduler needs Dask, which is not installed. It comes with ruledsl's 'cluster' extra, "
            "or with: pip install 'dask[distributed]'"
        ) from None
    connect: Any = distributed.Client
    # Dask logs tracebacks for errors that are reported here in a sentence. Some loggers set their own levels.
    names = [
        "distributed",
        *(each for each in logging.root.manager.loggerDict if each.startswith("distributed.")),
    ]
    levels = {log: log.level for log in map(logging.getLogger, names)}
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TimeoutError):
            raise RuledslError(
                f"no Dask scheduler answers at {address}. Check the address, or run: dask scheduler"
            ) from None
        except (ValueError, TypeError, RuntimeError, ImportError) as error:
            raise RuledslError(f"cannot connect to a Dask scheduler at {address}: {error}") from None
        try:
            yield ClusterExecutor(client, address)
        finally:
            with suppress(OSError, TimeoutError, *_CANCELLED):
                client.close(timeout=2)
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _on_worker(version: str, packed: bytes, ranges: Sequence[range]) -> Batch[Any]:
    if version != _version():
        raise RuledslError(f"a worker has ruledsl {_version()}, and this is {version}. {_SAME_VERSION}")
    return play_batch(_unpacked(packed), ranges, CancelToken())


@functools.lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> Workload[Any]:
    """Cached, because unpickling a workload compiles its game."""
    workload: Workload[Any] = pickle.loads(packed)
    return workload


@functools.cache
def _version() -> str:
    return importlib.metadata.version("ruledsl")


@contextmanager
def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """A Dask cluster if its scheduler's address is given, and otherwise this machine."""
    with threads(jobs) if scheduler is None else connected(scheduler) as executor:
        yield executor
