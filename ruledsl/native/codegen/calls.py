"""`Call` and `Return` as LLVM. Each size of frame has two helpers, so that each use is a few lines."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ruledsl.machine.instructions import Call, Return
from ruledsl.native.abi import INTERNAL
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.writer import Value

_FEW_CALLERS = 4
"""With more, a table of jumps is quicker than a test for each."""
_FEW_CALLS = 32
"""Helpers that are inlined let locals stay in registers, but in a large game LLVM would take too long."""

_HELPERS = """
define internal i64 @push{size}(ptr %stack, ptr %locals, i64 %pc) nounwind {inline} {{
%held = load i32, ptr %stack
%used = zext i32 %held to i64
%before = add i64 %used, {size}
%after = add i64 %before, 1
%fits = icmp ult i64 %after, {slots}
br i1 %fits, label %move, label %refuse, !prof !0
move:
%first = add i64 %used, 1
%saved = getelementptr inbounds i32, ptr %stack, i64 %first
%bytes = shl i64 {size}, 2
call void @llvm.memcpy.p0.p0.i64(ptr align 4 %saved, ptr align 4 %locals, i64 %bytes, i1 0)
call void @llvm.memset.p0.i64(ptr align 4 %locals, i8 0, i64 %bytes, i1 0)
%top = getelementptr inbounds i32, ptr %stack, i64 %after
%caller = trunc i64 %pc to i32
store i32 %caller, ptr %top
%count = trunc i64 %after to i32
store i32 %count, ptr %stack
ret i64 1
refuse:
ret i64 0
}}
define internal i64 @pop{size}(ptr %stack, ptr %locals, i64 %used) nounwind {inline} {{
%first = sub i64 %used, {size}
%whole = icmp sgt i64 %first, 0
br i1 %whole, label %move, label %refuse, !prof !0
move:
%saved = getelementptr inbounds i32, ptr %stack, i64 %first
%bytes = shl i64 {size}, 2
%frame = add i64 %bytes, 4
call void @llvm.memcpy.p0.p0.i64(ptr align 4 %locals, ptr align 4 %saved, i64 %bytes, i1 0)
call void @llvm.memset.p0.i64(ptr align 4 %saved, i8 0, i64 %frame, i1 0)
%after = sub i64 %first, 1
%count = trunc i64 %after to i32
store i32 %count, ptr %stack
ret i64 1
refuse:
ret i64 0
}}
"""


class Calls:
    """Writes the calls and returns among some instructions. `put` stores a value in a slot."""

    def __init__(
        self, e: Expressions, pcs: Iterable[int], at: Callable[[int], str], put: Callable[[int, Value], None]
    ) -> None:
        self.e, self.f, self.at, self.put = e, e.f, at, put
        self.stack, self.first_local = e.program.stack, e.program.first_local
        self.callers: dict[int, list[tuple[int, Call]]] = {}
        for pc in pcs:
            if isinstance(call := e.program.code[pc], Call):
                self.callers.setdefault(call.to, []).append((pc, call))
        # The callers of one routine are numbered in a row, since only a dense switch becomes a table.
        self.numbers = [-1] * len(e.program.code)
        for number, (pc, _) in enumerate(each for callers in self.callers.values() for each in callers):
            self.numbers[pc] = number

    def used(self) -> Value:
        """How much of the stack is in use, checked."""
        return self.e.confine(self.f.load(self.e.storage.slot(self.stack.start)), 0, len(self.stack) - 1)

    def call(self, pc: int, call: Call) -> None:
        e, f = self.e, self.f
        arguments = [e.value(argument, {}) for argument in call.arguments]
        e.check(self._move("push", call.size, pc), call.fault if self._holds(call.size) else INTERNAL)
        for index, argument in enumerate(arguments):
            self.put(self.first_local + index, argument)
        f.jump(self.at(call.to))

    def leave(self, leaving: Return) -> None:
        e, f, lost = self.e, self.f, self.e.failure(INTERNAL)
        results = [e.value(result, {}) for result in leaving.results]
        if not self._holds(leaving.size):
            f.jump(lost)
            return
        e.storage.clear(self.first_local, leaving.size)
        used, callers = self.used(), self.callers.get(leaving.entry, [])
        top, labels = f.load(e.storage.indexed(self.stack.start, used)), {pc: f.name() for pc, _ in callers}
        if len(callers) <= _FEW_CALLERS:
            f.switch(top, labels.items(), lost)
        else:
            f.switch(e.lookup(self.numbers, top), [(self.numbers[pc], to) for pc, to in labels.items()], lost)
        for pc, call in callers:
            f.label(labels[pc])
            e.check(self._move("pop", call.size, used))
            for slot, result in zip(call.results, results, strict=False):
                self.put(slot, result)
            f.jump(self.at(pc + 1))

    def _holds(self, size: int) -> bool:
        storage = self.e.storage
        whole = bool(self.stack) and storage.holds(self.stack.start, len(self.stack))
        return whole and storage.holds(self.first_local, size)

    def _move(self, helper: str, size: int, last: Value | int) -> str:
        """Whether it worked."""
        f, storage = self.f, self.e.storage
        if not self._holds(size):
            return "false"
        few = sum(map(len, self.callers.values())) <= _FEW_CALLS and not f.module.quick
        inline = "alwaysinline" if few else "noinline"
        f.module.declare(_HELPERS.format(size=size, slots=len(self.stack), inline=inline))
        stack = storage.stretch(self.stack.start, len(self.stack))
        places = f"ptr {stack}, ptr {storage.stretch(self.first_local, size) if size else stack}"
        return f.let(f"icmp ne i64 {f.let(f'call i64 @{helper}{size}({places}, i64 {last})')}, 0")
