"""What the loops share: each takes one structure of 64-bit fields, which are numbers or addresses."""

from __future__ import annotations

import ctypes
import functools
import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ruledsl.machine.generator import GAMMA
from ruledsl.machine.interpreter import Status
from ruledsl.native import abi
from ruledsl.native.codegen import randomness
from ruledsl.native.codegen.writer import Function, Module, Value, constant
from ruledsl.native.runtime import cache, jit

Operand = Value | int

DECIDE, CHANCE, TURN, OVER, FAILED = map(
    int, (Status.DECIDE, Status.CHANCE, Status.TURN, Status.OVER, Status.FAILED)
)
START = 5
"""The status of a state before setup."""


def fields(names: str) -> list[tuple[str, type[ctypes.c_int64]]]:
    return [(name, ctypes.c_int64) for name in names.split()]


class Buffer:
    """Zeros of type int32, which take up memory only once they are used."""

    def __init__(self, count: int) -> None:
        self._memory = mmap.mmap(-1, 4 * max(1, count))
        self.items = memoryview(self._memory).cast("i")
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))


class Frame(Function):
    """A function of one structure, `order`. A field that is an address is of int32s unless it says not."""

    def __init__(self, module: Module, order: type[ctypes.Structure]) -> None:
        super().__init__(module, "i64 @run(ptr noalias %order)")
        self._order = order

    def field(self, name: str) -> str:
        return self.at("%order", getattr(self._order, name).offset // 8, "i64")

    def __getitem__(self, name: str) -> Value:
        return self.get(self.field(name))

    def __setitem__(self, name: str, value: Operand) -> None:
        self.set(self.field(name), value)

    def bump(self, name: str, amount: Operand = 1) -> Value:
        """Adds to a field, and gives what it was before."""
        before = self[name]
        self[name] = self.op("add", before, amount)
        return before

    def address(self, name: str, index: Operand = 0, kind: str = "i32") -> str:
        return self.at(self.let(f"load ptr, ptr {self.field(name)}"), index, kind)

    def item(self, name: str, index: Operand) -> Value:
        return self.load(self.address(name, index))

    def put(self, name: str, index: Operand, value: Operand) -> None:
        self.store(self.address(name, index), value)

    def op(self, operation: str, left: Operand, right: Operand) -> Value:
        return Value(self.let(f"{operation} i64 {left}, {right}"))

    def test(self, relation: str, left: Operand, right: Operand) -> str:
        return self.let(f"icmp {relation} i64 {left}, {right}")

    def call(self, name: str, *arguments: Operand) -> Value:
        """Calls the function whose address is in a field."""
        address = self.let(f"load ptr, ptr {self.field(name)}")
        return Value(self.let(f"call i64 {address}({', '.join(f'i64 {each}' for each in arguments)})"))

    def copy(self, target: str, source: str, slots: Value) -> None:
        size = self.op("shl", slots, 2)
        self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)")

    def hash(self, first: Operand, *others: Operand) -> Value:
        for each in others:
            first = self.op("add", self.op("mul", first, constant(GAMMA)), each)
        return Value(randomness.mix(self, str(first)))

    def scaled(self, bits: Value, count: Operand) -> Value:
        """Random bits as a number below a count. Its slight bias does a search no harm."""
        return self.op("lshr", self.op("mul", self.op("lshr", bits, 32), count), 32)

    def weighted(self, ticket: Value, count: Value) -> Value:
        """The index of the option in `out` that holds a ticket."""
        left, index = self.cell(ticket), self.cell(0)
        with self.repeat() as done:
            at = self.get(index)
            rest = self.op("sub", self.get(left), self.item("out", self.op("add", at, abi.WEIGHTS)))
            more = self.test("slt", self.op("add", at, 1), count)
            self.unless(self.both(self.test("sge", rest, 0), more), done)
            self.set(left, rest)
            self.add(index, 1)
        return self.get(index)

    @contextmanager
    def repeat(self) -> Iterator[str]:
        """Gives the label that leaves the loop."""
        top, done = self.name(), self.name()
        self.enter(top)
        yield done
        self.jump(top)
        self.label(done)

    def charge(self, *meters: str) -> None:
        """Takes `cost`, and what the game's functions have put on their meters, from `work`."""
        self.bump("work", self.op("sub", 0, self["cost"]))
        for name in meters:
            self.bump("work", self.op("sub", 0, self.get(self.address(name))))
        self.clear(*meters)

    def clear(self, *meters: str) -> None:
        for name in meters:
            self.set(self.address(name), 0)

    def leave_if(self, flag: str, result: Operand) -> None:
        leaving, onward = self.name(), self.name()
        self.branch(flag, leaving, onward)
        self.label(leaving)
        self.do(f"ret i64 {result}")
        self.label(onward)


@functools.cache
def compiled(write: Callable[[Frame], Operand], order: type[ctypes.Structure]) -> Callable[..., int]:
    """The loop that `write` writes, to call with an `order`. It releases the GIL."""
    module = Module(quick=False, deposit=False)
    frame = Frame(module, order)
    frame.do(f"ret i64 {write(frame)}")
    frame.finish()
    library = jit.Library(str(module), jit.Effort.FULL, cache.LOOPS)
    function = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(order))(library.address("run"))
    function.library = library  # type: ignore[attr-defined]
    return function
