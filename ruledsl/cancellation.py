"""Cooperative cancellation, for all long work: simulation, search, solving and testing."""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Callable

from ruledsl.diagnostics import RuledslError


class Cancelled(RuledslError):
    """The work was given up because its caller cancelled it."""


class CancelToken:
    """A flag that any thread can set, and that long work polls. Once it is set, it stays set.

    The flag is a 32-bit integer in shared memory, so native loops can read it at `address` without the
    interpreter's lock, and a forked process sees it change.

    `poll` adapts a caller's `cancelled()` callback. Only `check` calls it, so it runs on the thread that
    directs the work and never on a worker.
    """

    def __init__(self, poll: Callable[[], bool] | None = None) -> None:
        self._poll = poll
        self._flag = ctypes.c_int32.from_buffer(mmap.mmap(-1, ctypes.sizeof(ctypes.c_int32)))
        self.address = ctypes.addressof(self._flag)

    def cancel(self) -> None:
        self._flag.value = 1

    def is_cancelled(self) -> bool:
        return bool(self._flag.value)

    def check(self) -> None:
        """Raises `Cancelled` if the work should stop."""
        if self._poll is not None and self._poll():
            self.cancel()
        if self._flag.value:
            raise Cancelled("stopped before the end")
