"""A program's native functions, each compiled when it is first asked for. `abi.py` says how to call them."""

from __future__ import annotations

import ctypes
import math
import sys
import threading
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from ruledsl.machine.instructions import Watching
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.codegen import metering, playing, randomness, shapes, stepping
from ruledsl.native.codegen.writer import Module
from ruledsl.native.runtime import jit
from ruledsl.native.runtime.jit import Effort

NativeFunction = Callable[..., int]
Seats = tuple[int | None, ...]

_RECURSION = 20_000
"""Code generation takes several frames for each level of an expression, where the reference takes one."""
_LONGEST_WAIT = 20
"""Seconds. LLVM's time grows faster than the code does, so anything larger is never optimised."""
_SMALL_INSTRUCTIONS = 800
"""The code of a program with no more is so quick to write that guessing its length would save nothing."""
_WHOLE_PROGRAM = ("advance", "playout", "games")

_lock = threading.RLock()
_libraries: WeakKeyDictionary[Program, dict[object, jit.Library]] = WeakKeyDictionary()
_drafts: WeakKeyDictionary[Program, dict[object, str]] = WeakKeyDictionary()
"""Code that was written for a forecast or a trial, and may yet be compiled with more effort."""


@contextmanager
def _deep_recursion() -> Iterator[None]:
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(depth, _RECURSION))
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)


def address_of(buffer: array[int]) -> int:
    return buffer.buffer_info()[0]


def zeros(kind: str, count: int) -> array[int]:
    """A buffer to pass by `address_of`. `kind` is `i` for int32, `q` for int64 or `Q` for uint64."""
    return array(kind, [0]) * max(1, count)


class Engine:
    """Cheap to make: the code is shared by all engines of the same `Program` object, and lives as long.

    A `quick` one does not optimise, which suits a large game that is to be played only a little. A `metered`
    one is quick and counts its work, for one thread at a time. `with_effort` gives the choice in between.
    Raises `jit.NativeUnavailable` where native code cannot load. Narration is never native.
    """

    def __init__(
        self,
        program: Program,
        watching: Watching = Watching.NOTHING,
        *,
        quick: bool = False,
        metered: bool = False,
    ) -> None:
        jit.require()
        self.program = program
        self.watching = watching & ~(Watching.NARRATION | Watching.KNOWLEDGE)
        self.metered = metered
        self.effort = Effort.QUICK if quick or metered else Effort.FULL
        # The meter is in the code, and games that were loaded apart may have the same program.
        self._meter_owner = "metered", threading.get_ident()

    def with_effort(self, effort: Effort) -> Engine:
        engine = Engine(self.program, self.watching)
        engine.effort = effort
        return engine

    def address(self, name: str) -> int:
        """The address of one of `abi.ARGUMENTS`."""
        if name not in abi.ARGUMENTS:
            raise ValueError(f"there is no native function called {name!r}")
        return self._library("advance" if name == "options" else name).address(name)

    def meter(self, name: str, seats: Sequence[int | None] = ()) -> int:
        """The address of the int64 to which a metered function adds its work."""
        return self._callable(self._library(name, tuple(seats)).address("meter"), 0)()

    def function(self, name: str) -> NativeFunction:
        """The same for Python. It takes integers, addresses among them, and keeps the code alive."""
        return self._callable(self.address(name), abi.ARGUMENTS[name])

    def games(self, seats: Sequence[int | None]) -> NativeFunction:
        """The loop that `playing.py` describes, with each seat's strategy, or None for random play."""
        return self._callable(self._library("games", tuple(seats)).address("games"), playing.ARGUMENTS)

    def seconds_to_optimise(self, seats: Sequence[int | None], name: str = "games") -> float:
        """About how long `games`, or another function, would take to compile, in an engine that is not quick.

        It is infinite for a program that is too large ever to be optimised.
        """
        key = name, tuple(seats), self.watching, Effort.FULL
        with _lock:
            if (library := _libraries.get(self.program, {}).get(key)) is not None:
                return 0 if library.effort == Effort.FULL else math.inf
            return self._forecast(name, tuple(seats))

    def seconds_to_polish(self, seats: Sequence[int | None], name: str = "games") -> float:
        """The same for `Effort.POLISHED`."""
        with _lock:
            if (name, tuple(seats), self.watching, Effort.POLISHED) in _libraries.get(self.program, {}):
                return 0
            wait = jit.seconds_to_compile(self._draft(name, tuple(seats), quick=True), Effort.POLISHED)
        return wait if wait <= _LONGEST_WAIT else math.inf

    def guess_at_wait(self) -> float:
        """The wait to optimise, from the size of the rules alone. It is 0 for a small program."""
        if len(self.program.code) <= _SMALL_INSTRUCTIONS:
            return 0
        with _lock, _deep_recursion():
            return jit.seconds_for_lines(shapes.rough_lines(self.program, self.watching), Effort.FULL)

    def _forecast(self, name: str, seats: Seats) -> float:
        if name in _WHOLE_PROGRAM and self.guess_at_wait() > _LONGEST_WAIT:
            return math.inf
        wait = jit.seconds_to_compile(self._draft(name, seats, quick=False), Effort.FULL)
        return wait if wait <= _LONGEST_WAIT else math.inf

    def _draft(self, name: str, seats: Seats, *, quick: bool) -> str:
        key, drafts = (name, seats, self.watching, quick, self.metered), _drafts.setdefault(self.program, {})
        if key not in drafts:
            drafts[key] = self._text(name, seats, quick=quick)
        return drafts[key]

    def _callable(self, address: int, arguments: int) -> NativeFunction:
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)(address)
        function.engine = self  # type: ignore[attr-defined]
        return function

    def _library(self, name: str, seats: Seats = ()) -> jit.Library:
        key = name, seats, self.watching, self._meter_owner if self.metered else self.effort
        with _lock:
            libraries = _libraries.setdefault(self.program, {})
            if key not in libraries:
                quick = self.effort != Effort.FULL
                if quick or self._forecast(name, seats) < math.inf:
                    libraries[key] = jit.Library(self._draft(name, seats, quick=quick), self.effort)
                    if (name, self.effort) != ("games", Effort.QUICK):
                        del _drafts[self.program][name, seats, self.watching, quick, self.metered]
                else:
                    libraries[key] = Engine(self.program, self.watching, quick=True)._library(name, seats)
            return libraries[key]

    def _text(self, name: str, seats: Seats, *, quick: bool) -> str:
        module, program = Module(quick=quick, deposit=jit.has_bit_deposit()), self.program
        with _deep_recursion():
            match name:
                case "advance":
                    stepping.write_advance(module, program, self.watching)
                case "preferred":
                    stepping.write_preferred(module, program)
                case "standing":
                    stepping.write_standing(module, program)
                case "gauges":
                    stepping.write_gauges(module, program)
                case "playout":
                    playing.write_playout(module, program, self.watching)
                case "games":
                    playing.write_games(module, program, self.watching, seats)
                case "below":
                    randomness.write_below(module)
        return metering.metered(str(module)) if self.metered else str(module)
