"""Where the slots of a state live while a function runs.

Code names slot 7 as `%slot7`, and those names are defined last, when it is known how each slot is used.
A stretch that is indexed at run time must be one array. Every other slot can be a variable of its own,
which LLVM keeps in a register.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from ruledsl.native.codegen.writer import Function, Value

_LATER = "; later "


class Storage:
    """With `home`, the slots stay in that array. Without, they are split up on the stack.

    `zones` are the slots, in order, at which one part of the state ends and the next begins.
    """

    def __init__(self, function: Function, slots: int, home: str | None, zones: Sequence[int] = ()) -> None:
        self._zones = zones if home and not function.module.quick else ()
        self.f = function
        self.slots = slots
        self.home = home
        self._named: set[int] = set()
        self._indexed: set[tuple[int, int]] = set()
        self._rows: set[tuple[int, int]] = set()
        self._later: list[Callable[[], None]] = []
        self._edges = [0, slots]

    def holds(self, slot: int, size: int) -> bool:
        return slot >= 0 and size >= 0 and slot + size <= self.slots

    def tag(self, slot: int, size: int) -> str:
        """For a load or store within some slots: tells LLVM that it touches no other zone.

        Without it, each store at an index would make LLVM read and check every local again.
        """
        zone = bisect_right(self._zones, slot)
        if not self._zones or zone != bisect_right(self._zones, slot + size - 1):
            return ""
        kind, access = 100 + 2 * zone, 101 + 2 * zone
        self.f.module.declare('!99 = !{!"state"}')
        self.f.module.declare(f'!{kind} = !{{!"zone {zone}", !99}}\n!{access} = !{{!{kind}, !{kind}, i64 0}}')
        return f", !tbaa !{access}"

    def slot(self, slot: int) -> str:
        if self.home and self.f.module.quick:
            # Unoptimised code would work out every name on entry, and keep each on the stack.
            return self.f.at(self.home, slot)
        self._named.add(slot)
        return f"%slot{slot}"

    def indexed(self, slot: int, index: Value) -> str:
        """The address of `slot + index`, where the index's bounds keep it within the state."""
        if index.fixed:
            return self.slot(slot + index.low)
        self._indexed.add((slot, slot + index.high + 1))
        return self.f.at(self.slot(slot), index)

    def stretch(self, slot: int, size: int) -> str:
        """The address of some slots, which are kept as one array."""
        self._indexed.add((slot, slot + size))
        return self.slot(slot)

    def put(self, slot: int, size: int, index: Value, value: Value) -> None:
        """Sets one slot of an array. One that `matches` reads is written whole, or that read would stall."""
        f, tag = self.f, self.tag(slot, size)
        if index.fixed:
            f.store(self.indexed(slot, index), value, tag=tag)
            return

        def write() -> None:
            if (slot, size) not in self._rows:
                f.store(f.at(self.slot(slot), index), value, tag=tag)
                return
            kind, home = f"<{size} x i32>", self.slot(slot)
            lanes = ", ".join(f"i32 {lane}" for lane in range(size))
            here = f.let(f"icmp eq {kind} {self._spread(index, size)}, <{lanes}>")
            before = f.let(f"load {kind}, ptr {home}, align 4")
            after = f.let(f"select <{size} x i1> {here}, {kind} {self._spread(value, size)}, {kind} {before}")
            f.do(f"store {kind} {after}, ptr {home}, align 4")

        if self.home is None:
            self._named.add(slot)
        self._indexed.add((slot, slot + index.high + 1))
        self._defer(write)

    def matches(self, slot: int, size: int, sought: Value) -> Value:
        """A bit for each slot of an array that holds a value."""
        f, kind = self.f, f"<{size} x i32>"
        self._rows.add((slot, size))
        self._indexed.add((slot, slot + size))
        held = f.let(f"load {kind}, ptr {self.slot(slot)}, align 4")
        equal = f.let(f"icmp eq {kind} {held}, {self._spread(sought, size)}")
        bits = f.let(f"bitcast <{size} x i1> {equal} to i{size}")
        return Value(f.let(f"zext i{size} {bits} to i64"), 0, 2**size - 1)

    def _spread(self, value: Value, size: int) -> str:
        f, kind = self.f, f"<{size} x i32>"
        first = f.let(f"insertelement {kind} poison, i32 {f.let(f'trunc i64 {value} to i32')}, i64 0")
        return f.let(f"shufflevector {kind} {first}, {kind} poison, {kind} zeroinitializer")

    def clear(self, slot: int, size: int) -> None:
        tag = self.tag(slot, size)

        def write() -> None:
            for start, stop in pairwise(self._cuts(slot, size)):
                target, length = self.slot(slot + start), 4 * (stop - start)
                self.f.do(
                    f"store i{8 * length} 0, ptr {target}, align 4{tag}"
                    if length in (4, 8)
                    else f"call void @llvm.memset.p0.i64(ptr align 4 {target}, i8 0, i64 {length}, i1 0){tag}"
                )

        self._defer(write)

    def copy(self, target: int, source: int, size: int) -> None:
        def write() -> None:
            for start, stop in pairwise(sorted({*self._cuts(target, size), *self._cuts(source, size)})):
                self._move(self.slot(target + start), self.slot(source + start), stop - start, "memmove")

        self._defer(write)

    def fill(self, values: Sequence[int]) -> None:
        """Sets the whole state."""

        def write() -> None:
            for start, stop in pairwise(self._edges):
                if stop - start == 1:
                    self.f.do(f"store i32 {values[start]}, ptr {self.slot(start)}")
                else:
                    self._move(self.slot(start), self.f.module.table(values[start:stop]), stop - start)

        self._defer(write)

    def exchange(self, array: str, *, inward: bool) -> None:
        """Copies the whole state from or to an array, unless that is where it lives."""

        def write() -> None:
            for start, stop in pairwise(self._edges):
                inner, outer = self.slot(start), self.f.at(array, start)
                self._move(*((inner, outer) if inward else (outer, inner)), stop - start)

        if array != self.home:
            self._defer(write)

    def finish(self) -> None:
        """Defines the names. The function is complete by now."""
        f = self.f
        if self.home is None:
            inside, covered = set[int](), 0
            for start, stop in sorted(self._indexed):
                inside.update(range(max(start + 1, covered), stop))
                covered = max(covered, stop)
            edges = {edge for slot in self._named for edge in (slot, slot + 1)}
            self._edges = sorted({0, self.slots, *edges, *(stop for _, stop in self._indexed)} - inside)
            for start, stop in pairwise(self._edges):
                kind = "i32" if stop - start == 1 else f"[{stop - start} x i32]"
                f.prologue.append(f"%stretch{start} = alloca {kind}, align 4")
        written, f.lines = f.lines, []
        for line in written:
            if line.startswith(_LATER):
                f.forget()
                self._later[int(line.removeprefix(_LATER))]()
            else:
                f.lines.append(line)
        for slot in sorted(self._named):
            start = self._edges[bisect_right(self._edges, slot) - 1]
            base = self.home or f"%stretch{start}"
            f.prologue.append(f"%slot{slot} = getelementptr inbounds i32, ptr {base}, i64 {slot - start}")

    def _defer(self, write: Callable[[], None]) -> None:
        self.f.do(f"{_LATER}{len(self._later)}")
        self._later.append(write)

    def _cuts(self, slot: int, size: int) -> list[int]:
        """The offsets at which a run of slots passes from one stretch to the next, with both its ends."""
        inner = self._edges[bisect_right(self._edges, slot) : bisect_left(self._edges, slot + size)]
        return [0, *(edge - slot for edge in inner), size] if size else []

    def _move(self, target: str, source: str, size: int, how: str = "memcpy") -> None:
        if size == 1:
            self.f.do(f"store i32 {self.f.let(f'load i32, ptr {source}')}, ptr {target}")
        else:
            ends = f"ptr align 4 {target}, ptr align 4 {source}"
            self.f.do(f"call void @llvm.{how}.p0.p0.i64({ends}, i64 {4 * size}, i1 0)")
