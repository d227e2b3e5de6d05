"""Loops over NumPy arrays that numba compiles on first use, and keeps on disk where it can."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ruledsl.machine import instructions, interpreter
from ruledsl.native import abi

_F = TypeVar("_F", bound=Callable[..., Any])

_CONSTANTS = sorted(
    (name, int(value))
    for names in (vars(abi), vars(instructions), interpreter.Status.__members__)
    for name, value in names.items()
    if isinstance(value, int)
)
_STAMP = hashlib.sha256(repr(_CONSTANTS).encode()).hexdigest()[:8]


def _file_stamp(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:8]
    except OSError:
        return ""


def kernel(function: _F) -> _F:
    """For a loop that Python calls. It releases the GIL."""
    # numba notices a change to the function's own file only. The name, a key to its cache, covers the rest.
    # It covers that file too: numba unpickles a stale index before checking it, and fails on a renamed class.
    function.__qualname__ += f"_{_STAMP}_{_file_stamp(function.__code__.co_filename)}"
    try:
        return cast(_F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache folder can be written.
        return cast(_F, numba.njit(nogil=True, error_model="numpy")(function))


def depending_on(path: str) -> Callable[[_F], _F]:
    """Below `@kernel`, for one that uses the helpers of another file: a change there compiles it again."""

    def stamped(function: _F) -> _F:
        function.__qualname__ += f"_{_file_stamp(path)}"
        return function

    return stamped


def helper(function: _F, *, forceinline: bool = False) -> _F:
    """For a part of a kernel. It may not allocate, and so it counts no references."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(_F, numba.njit(error_model="numpy", forceinline=forceinline, **options)(function))


def inlined_helper(function: _F) -> _F:
    """For one so small that passing its arrays would take longer than its work."""
    return helper(function, forceinline=True)


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce: Callable[[], None] | None = announce

    def on_start(self, _: object) -> None:
        announce, self._announce = self._announce, None
        if announce is not None:
            announce()

    def on_end(self, _: object) -> None:
        pass


@contextlib.contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Calls `announce` once if anything must be compiled, and not for what is loaded from disk."""
    with event.install_listener("numba:compile", _Announcer(announce)):
        yield
