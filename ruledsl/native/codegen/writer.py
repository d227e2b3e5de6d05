"""LLVM's assembly language, written as text: several times quicker than building `llvmlite.ir` objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from attrs import Factory, define

LEAST, MOST = -(2**63), 2**63 - 1

_PRELUDE = """
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.umin.i64(i64, i64)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
declare void @llvm.assume(i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
!0 = !{!"branch_weights", i32 100000, i32 1}
"""


class Value(NamedTuple):
    """A 64-bit operand, and the bounds that it is known to keep whatever the state holds."""

    text: str
    low: int = LEAST
    high: int = MOST
    nonzero: str | None = None
    """An `i1` that is already at hand for `!= 0`."""
    found: str | None = None
    """An `i1` that is already at hand for `>= 0`."""

    def __str__(self) -> str:
        return self.text

    @property
    def fixed(self) -> bool:
        return self.low == self.high

    def within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high


def constant(number: int) -> Value:
    wrapped = (number - LEAST) % 2**64 + LEAST
    return Value(str(wrapped), wrapped, wrapped)


def bounded(text: str, low: int, high: int) -> Value:
    if low < LEAST or high > MOST or low > high:
        return Value(text)
    return constant(low) if low == high else Value(text, low, high)


class Survey(NamedTuple):
    """What is known of a run of entries in a table."""

    least: int
    most: int
    step: int
    """From each entry to the next, or 0 if that varies."""


class Module:
    """The functions and constant tables of one unit of compilation.

    In a `quick` one, only internal functions may be optimised.
    `deposit` says that the processor has x86's `pdep`.
    """

    def __init__(self, *, quick: bool, deposit: bool) -> None:
        self.quick = quick
        self.deposit = deposit
        self.parts = [_PRELUDE]
        self._helpers: set[Callable[[Module], None]] = set()
        self._declared: set[str] = set()
        self._tables: dict[tuple[int, ...], str] = {}
        # A long table is used many times, so it is known by its id. It is kept, so that the id stays its own.
        self._names: dict[int, tuple[Sequence[int], str]] = {}
        self._surveys: dict[tuple[int, int, int], tuple[Sequence[int], Survey]] = {}

    def table(self, entries: Sequence[int]) -> str:
        """The address of a constant array of `i32`."""
        if id(entries) not in self._names:
            key = tuple(entries)
            if key not in self._tables:
                name = self._tables[key] = f"@table{len(self._tables)}"
                items = ", ".join(f"i32 {entry}" for entry in key)
                self.parts.append(f"{name} = private unnamed_addr constant [{len(key)} x i32] [{items}]")
            self._names[id(entries)] = entries, self._tables[key]
        return self._names[id(entries)][1]

    def survey(self, entries: Sequence[int], first: int, last: int) -> Survey:
        """Of two or more entries of a table."""
        key = id(entries), first, last
        if key not in self._surveys:
            reach = entries[first : last + 1]
            step = reach[1] - reach[0]
            even = all(after - before == step for before, after in pairwise(reach))
            self._surveys[key] = entries, Survey(min(reach), max(reach), step if even else 0)
        return self._surveys[key][1]

    def once(self, write: Callable[[Module], None]) -> None:
        """Writes a helper, unless it is there already."""
        if write not in self._helpers:
            self._helpers.add(write)
            write(self)

    def declare(self, line: str) -> None:
        if line not in self._declared:
            self._declared.add(line)
            self.parts.append(line)

    def __str__(self) -> str:
        return "\n".join(self.parts)


@define
class Aside:
    """Code that was written before knowing whether it is to be branched to, or run come what may."""

    start: str
    end: str = ""
    lines: list[str] = Factory(list)

    @property
    def straight(self) -> bool:
        """Whether it has no branch, and so no check: running it needlessly does no harm."""
        return self.start == self.end


class Function:
    """One function in the writing. Names of registers and labels are plain strings."""

    def __init__(self, module: Module, signature: str) -> None:
        self.module = module
        self.signature = signature
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.block = "start"
        self._names = 0
        self._taken: list[tuple[str, str]] = []
        self._spare: dict[str, list[str]] = {}
        self._sums: dict[str, str] = {}
        """The register of each pure operation that is sure to have been done by now."""
        self._reads: dict[str, Value] = {}
        """The same for the addresses that were `read` since the last write."""

    def finish(self) -> None:
        plain = " optnone noinline" if self.module.quick and not self.signature.startswith("internal") else ""
        head = [f"define {self.signature}{plain} nounwind {{", "prologue:", *self.prologue, "br label %start"]
        self.module.parts.append("\n".join([*head, "start:", *self.lines, "}"]))

    def name(self) -> str:
        self._names += 1
        return f"n{self._names}"

    def do(self, line: str) -> None:
        self.lines.append(line)
        self._reads = {}

    def let(self, operation: str) -> str:
        """A pure operation is not repeated, which shortens the work of LLVM and of unoptimised code alike."""
        if known := self._sums.get(operation):
            return known
        self._names += 1
        name = f"%n{self._names}"
        self.lines.append(f"{name} = {operation}")
        if not operation.startswith(("load", "call")):
            self._sums[operation] = name
        elif operation[0] == "c" and "@llvm." not in operation:
            self._reads = {}
        return name

    def forget(self) -> None:
        """What is written next may be reached without what was written before."""
        self._sums, self._reads = {}, {}

    # --- Control ------------------------------------------------------------------------------------

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")
        self.block = name
        self.forget()

    def jump(self, to: str) -> None:
        self.lines.append(f"br label %{to}")

    def enter(self, name: str) -> None:
        """Runs on into a new block."""
        self.jump(name)
        self.label(name)

    def branch(self, flag: str, yes: str, no: str) -> None:
        self.lines.append(f"br i1 {flag}, label %{yes}, label %{no}")

    def unless(self, flag: str, to: str, *, rare: bool = False) -> None:
        """Goes on if the flag is set, and otherwise jumps."""
        if flag != "true":
            onward = self.name()
            self.lines.append(f"br i1 {flag}, label %{onward}, label %{to}{', !prof !0' if rare else ''}")
            self.lines.append(f"{onward}:")
            self.block = onward

    def switch(self, value: Value | str, cases: Iterable[tuple[int, str]], otherwise: str) -> None:
        listed = " ".join(f"i64 {case}, label %{to}" for case, to in cases)
        self.lines.append(f"switch i64 {value}, label %{otherwise} [{listed}]")

    @contextmanager
    def when(self, flag: str) -> Iterator[None]:
        after = self.name()
        self.unless(flag, after)
        yield
        self.enter(after)

    def loop(self, count: Value, body: Callable[[Value], None]) -> None:
        """Runs the body with 0, 1, ... `count - 1`."""
        if count.high <= 0:
            return
        top, again, after, index, following = (self.name() for _ in range(5))
        self.unless(self.compare("slt", constant(0), count), after)
        before = self.block
        self.enter(top)
        self.do(f"%{index} = phi i64 [0, %{before}], [%{following}, %{again}]")
        body(bounded(f"%{index}", 0, count.high - 1))
        self.enter(again)
        self.do(f"%{following} = add nuw nsw i64 %{index}, 1")
        self.branch(self.let(f"icmp slt i64 %{following}, {count}"), top, after)
        self.label(after)

    def each_bit(self, mask: Value, body: Callable[[Value], None]) -> None:
        """Runs the body with the place of each bit that is set, lowest first."""
        top, again, after, left, rest = (self.name() for _ in range(5))
        self.unless(self.truth(mask), after)
        before = self.block
        self.enter(top)
        self.do(f"%{left} = phi i64 [{mask}, %{before}], [%{rest}, %{again}]")
        body(Value(self.let(f"call i64 @llvm.cttz.i64(i64 %{left}, i1 true)"), 0, 63))
        self.enter(again)
        self.do(f"%{rest} = and i64 %{left}, {self.let(f'sub i64 %{left}, 1')}")
        self.branch(self.let(f"icmp ne i64 %{rest}, 0"), top, after)
        self.label(after)

    def aside(self, write: Callable[[], Value]) -> tuple[Aside, Value]:
        outer = self.lines, self.block, self._sums, self._reads
        aside = Aside(self.name())
        self.lines, self.block = aside.lines, aside.start
        self.forget()
        value = write()
        aside.end = self.block
        self.lines, self.block, self._sums, self._reads = outer
        return aside, value

    def place(self, aside: Aside) -> None:
        """Puts code that was written aside here, as blocks of its own."""
        self.label(aside.start)
        self.lines += aside.lines
        self.block = aside.end

    def phi(self, arrivals: Sequence[tuple[Value, str]]) -> Value:
        text = self.let("phi i64 " + ", ".join(f"[{value}, %{block}]" for value, block in arrivals))
        return bounded(text, min(v.low for v, _ in arrivals), max(v.high for v, _ in arrivals))

    # --- Memory -------------------------------------------------------------------------------------

    def reserve(self, kind: str) -> str:
        """Room on the stack. LLVM turns a lone number into a register."""
        if spare := self._spare.get(kind):
            name = spare.pop()
        else:
            name = f"%{self.name()}"
            self.prologue.append(f"{name} = alloca {kind}")
        self._taken.append((kind, name))
        return name

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """What is reserved meanwhile is not needed afterwards.

        Unoptimised code uses it again, or the frame of a large game would outgrow a thread's stack.
        """
        outer, self._taken = self._taken, []
        yield
        for kind, name in self._taken if self.module.quick else ():
            self._spare.setdefault(kind, []).append(name)
        self._taken = outer

    def cell(self, first: Value | int) -> str:
        """A 64-bit variable, set here."""
        cell = self.reserve("i64")
        self.set(cell, first)
        return cell

    def get(self, cell: str, low: int = LEAST, high: int = MOST) -> Value:
        return bounded(self.let(f"load i64, ptr {cell}"), low, high)

    def set(self, cell: str, value: Value | int | str) -> None:
        self.do(f"store i64 {value}, ptr {cell}")

    def add(self, cell: str, amount: Value | int) -> Value:
        total = Value(self.let(f"add i64 {self.get(cell)}, {amount}"))
        self.set(cell, total)
        return total

    def at(self, base: str, index: Value | int | str, kind: str = "i32") -> str:
        return self.let(f"getelementptr inbounds {kind}, ptr {base}, i64 {index}")

    def load(self, address: str, low: int = -(2**31), high: int = 2**31 - 1, *, tag: str = "") -> Value:
        """Reads an `i32`. A `tag` comes from `Storage.tag`."""
        narrow = self.let(f"load i32, ptr {address}{tag}")
        return bounded(self.let(f"{'zext nneg' if low >= 0 else 'sext'} i32 {narrow} to i64"), low, high)

    def read(self, address: str, low: int = -(2**31), high: int = 2**31 - 1, *, tag: str = "") -> Value:
        """The same for a slot of the state, which no code that is written aside changes."""
        known = self._reads.get(address)
        if known is None or not known.within(low, high):
            known = self._reads[address] = self.load(address, low, high, tag=tag)
        return known

    def store(self, address: str, value: Value | int, *, tag: str = "") -> None:
        """Writes an `i32`."""
        self.do(f"store i32 {self.let(f'trunc i64 {value} to i32')}, ptr {address}{tag}")

    # --- Truths -------------------------------------------------------------------------------------

    def compare(self, test: str, left: Value, right: Value) -> str:
        """`eq`, `ne`, `slt` or `sle`, settled here if the bounds allow."""
        if test in ("eq", "ne"):
            if left.high < right.low or right.high < left.low:
                return "true" if test == "ne" else "false"
            if left.fixed and right.fixed:
                return "true" if test == "eq" else "false"
        else:
            gap = test == "slt"
            if left.high + gap <= right.low:
                return "true"
            if left.low + gap > right.high:
                return "false"
        return self.let(f"icmp {test} i64 {left}, {right}")

    def between(self, value: Value, low: int, high: int) -> str:
        if value.within(low, high):
            return "true"
        if high < low or value.high < low or high < value.low:
            return "false"
        offset = self.let(f"sub i64 {value}, {low}") if low else value
        return self.let(f"icmp ule i64 {offset}, {high - low}")

    def truth(self, value: Value) -> str:
        return value.nonzero or self.compare("ne", value, constant(0))

    def positive(self, value: Value) -> str:
        return self.truth(value) if value.low >= 0 else self.compare("slt", constant(0), value)

    def negate(self, flag: str) -> str:
        return {"true": "false", "false": "true"}.get(flag) or self.let(f"xor i1 {flag}, true")

    def both(self, left: str, right: str) -> str:
        if left == "true" or right == "false":
            return right
        return left if right == "true" or left == "false" else self.let(f"and i1 {left}, {right}")

    def either(self, left: str, right: str) -> str:
        if left == "false" or right == "true":
            return right
        return left if right == "false" or left == "true" else self.let(f"or i1 {left}, {right}")

    def number(self, flag: str) -> Value:
        if flag in ("true", "false"):
            return constant(int(flag == "true"))
        return Value(self.let(f"zext i1 {flag} to i64"), 0, 1, flag)

    def select(self, flag: str, yes: Value, no: Value) -> Value:
        if flag in ("true", "false") or yes.text == no.text:
            return no if flag == "false" else yes
        if yes.within(0, 1) and no.within(0, 1) and (yes.fixed or no.fixed):
            settled, other, chosen = (yes, no, flag) if yes.fixed else (no, yes, self.negate(flag))
            if settled.low:
                return self.number(self.either(chosen, self.truth(other)))
            return self.number(self.both(self.negate(chosen), self.truth(other)))
        text = self.let(f"select i1 {flag}, i64 {yes}, i64 {no}")
        return bounded(text, min(yes.low, no.low), max(yes.high, no.high))
