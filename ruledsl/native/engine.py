"""A program's native functions, each compiled when it is first asked for. `abi.py` says how to call them."""

from __future__ import annotations

import ctypes
import sys
import threading
from array import array
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from ruledsl.machine.code import Watching
from ruledsl.machine.program import Program
from ruledsl.native import abi, jit, playing, randomness, stepping
from ruledsl.native.writer import Module

NativeFunction = Callable[..., int]
Seats = tuple[int | None, ...]

_RECURSION = 20_000
"""Code generation takes several frames for each level of an expression, where the reference takes one."""

_lock = threading.RLock()
_libraries: WeakKeyDictionary[Program, dict[object, jit.Library]] = WeakKeyDictionary()


def address_of(buffer: array[int]) -> int:
    return buffer.buffer_info()[0]


def zeros(kind: str, count: int) -> array[int]:
    """A buffer to pass by `address_of`. `kind` is `i` for int32, `q` for int64 or `Q` for uint64."""
    return array(kind, [0]) * max(1, count)


class Engine:
    """Cheap to make: the code is shared by all engines of the same `Program` object, and lives as long.

    Raises `jit.NativeUnavailable` where native code cannot load. Narration is never native.
    """

    def __init__(self, program: Program, watching: Watching = Watching.NOTHING) -> None:
        jit.require()
        self.program = program
        self.watching = watching & ~Watching.NARRATION

    def address(self, name: str) -> int:
        """The address of one of `abi.ARGUMENTS`."""
        program, watching = self.program, self.watching
        if name in ("advance", "options"):
            library = self._library(
                ("advance", watching), lambda m: stepping.write_advance(m, program, watching)
            )
        elif name == "playout":
            deposit = jit.has_bit_deposit()
            library = self._library(
                (name, watching), lambda m: playing.write_playout(m, program, watching, deposit)
            )
        elif name == "preferred":
            library = self._library(name, lambda m: stepping.write_preferred(m, program))
        elif name == "standing":
            library = self._library(name, lambda m: stepping.write_standing(m, program))
        elif name == "below":
            library = self._library(name, randomness.write_below)
        else:
            raise ValueError(f"there is no native function called {name!r}")
        return library.address(name)

    def function(self, name: str) -> NativeFunction:
        """The same for Python. It takes integers, addresses among them, and keeps the code alive."""
        return self._callable(self.address(name), abi.ARGUMENTS[name])

    def games(self, seats: Sequence[int | None]) -> NativeFunction:
        """The loop that `playing.py` describes, with each seat's strategy, or None for random play."""
        program, watching, deposit = self.program, self.watching, jit.has_bit_deposit()
        key = ("games", watching, tuple(seats))
        library = self._library(key, lambda m: playing.write_games(m, program, watching, seats, deposit))
        return self._callable(library.address("games"), 8)

    def _callable(self, address: int, arguments: int) -> NativeFunction:
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)(address)
        function.engine = self  # type: ignore[attr-defined]
        return function

    def _library(self, key: object, write: Callable[[Module], None]) -> jit.Library:
        with _lock:
            libraries = _libraries.setdefault(self.program, {})
            if key not in libraries:
                module, depth = Module(), sys.getrecursionlimit()
                sys.setrecursionlimit(max(depth, _RECURSION))
                try:
                    write(module)
                finally:
                    sys.setrecursionlimit(depth)
                libraries[key] = jit.Library(str(module))
            return libraries[key]
