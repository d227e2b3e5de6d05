"""The functions that take one step: `advance`, `options`, `preferred`, `standing` and `gauges`."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits
from ruledsl.machine import instructions
from ruledsl.machine.instructions import NONE, PC, Watching
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.codegen.body import Body, Pause
from ruledsl.native.codegen.expressions import PASSED_ON, Expressions
from ruledsl.native.codegen.offers import keep_preferred, list_options
from ruledsl.native.codegen.shapes import Shapes
from ruledsl.native.codegen.storage import Storage
from ruledsl.native.codegen.writer import Function, Module, Value, constant

_WRAPPERS = """
define i64 @advance(ptr %state, i64 %choice, ptr %out, ptr %counters) nounwind {
%status = tail call i64 @step(ptr %state, i64 %choice, ptr %out, ptr %counters, i1 true)
ret i64 %status
}
define i64 @options(ptr %state, ptr %out) nounwind {
%status = tail call i64 @step(ptr %state, i64 0, ptr %out, ptr null, i1 false)
ret i64 %status
}
"""


class _Stepper(Body):
    """One function for both `advance` and `options`, which would otherwise repeat every offer."""

    def __init__(self, module: Module, program: Program, watching: Watching) -> None:
        arguments = "ptr noalias %state, i64 %choice, ptr noalias %out, ptr noalias %counters, i1 %resume"
        function = Function(module, f"internal i64 @step({arguments}) noinline")
        starts = [pc for pc, each in enumerate(program.code) if isinstance(each, Pause | instructions.Entry)]
        super().__init__(function, program, watching | Watching.KNOWLEDGE, starts, "%state")
        self._faults: dict[int, str] = {}

    def failure(self, fault: int) -> str:
        return self._faults.setdefault(fault, f"fault{len(self._faults)}")

    def pause(self, pc: int, pause: Pause) -> None:
        f = self.f
        self.put(PC, constant(pc))
        f.enter(f"paused{pc}")
        if isinstance(pause, instructions.Turn | instructions.Over):
            f.do(f"ret i64 {int(Status.TURN if isinstance(pause, instructions.Turn) else Status.OVER)}")
            return
        self.e.reset_meter()
        seat = self.seat(pause) if isinstance(pause, instructions.Decide) else constant(-1)
        count, total = list_options(self.e, pause, f.at("%out", abi.VALUES), f.at("%out", abi.WEIGHTS))
        for slot, value in ((abi.COUNT, count), (abi.SEAT, seat), (abi.TOTAL, total)):
            f.store(f.at("%out", slot), value)
        f.do(f"ret i64 {int(Status.DECIDE if isinstance(pause, instructions.Decide) else Status.CHANCE)}")

    def build(self) -> None:
        f, listing = self.f, self.program.code
        starts, lost = sorted(self.starts), self.failure(abi.INTERNAL)
        self.begin()
        present = f.load(self.storage.slot(PC))
        f.branch("%resume", "resuming", "looking")
        f.label("looking")
        self.dispatch(present, {pc: f"paused{pc}" for pc in starts if isinstance(listing[pc], Pause)}, lost)
        f.label("resuming")
        resumable = [pc for pc in starts if not isinstance(listing[pc], instructions.Over)]
        self.dispatch(present, {pc: f"resume{pc}" for pc in resumable}, lost)
        for pc in resumable:
            f.label(f"resume{pc}")
            if isinstance(pause := listing[pc], instructions.Decide | instructions.Chance):
                self.put(pause.target, Value("%choice"))
            f.jump(self.at(pc if isinstance(pause, instructions.Entry) else pc + 1))
        self.write()
        for fault, label in self._faults.items():
            f.label(label)
            f.store(f.at("%out", abi.FAULT), self.e.passed_on() if fault == PASSED_ON else fault)
            f.do(f"ret i64 {int(Status.FAILED)}")
        self.storage.finish()
        f.finish()


def write_advance(module: Module, program: Program, watching: Watching) -> None:
    _Stepper(module, program, watching).build()
    module.parts.append(_WRAPPERS)


def write_preferred(module: Module, program: Program) -> None:
    f = Function(module, "i64 @preferred(ptr noalias %state, i64 %strategy, ptr noalias %out)")
    e = _reader(f, program)
    listed = f.load(f.at("%out", abi.COUNT))
    count = e.apply("min", e.apply("max", listed, constant(0)), constant(limits.OPTIONS))
    decisions = {pc: each for pc, each in enumerate(program.code) if isinstance(each, instructions.Decide)}
    f.switch(f.load(e.storage.slot(PC)), [(pc, f"at{pc}") for pc in decisions], "indifferent")
    for pc, decision in decisions.items():
        strategies = {number: lines for number, lines in enumerate(decision.strategies) if lines}
        f.label(f"at{pc}")
        f.switch("%strategy", [(number, f"at{pc}.{number}") for number in strategies], "indifferent")
        for number, lines in strategies.items():
            f.label(f"at{pc}.{number}")
            with f.briefly():
                kept = keep_preferred(e, lines, f.at("%out", abi.VALUES), count)
            f.store(f.at("%out", abi.COUNT), kept)
            f.do(f"ret i64 {kept}")
    f.label("indifferent")
    f.do(f"ret i64 {count}")
    e.storage.finish()
    f.finish()


def write_standing(module: Module, program: Program) -> None:
    f = Function(module, "i64 @standing(ptr noalias %state, ptr noalias %scores)")
    e = _reader(f, program)
    standings = program.standing[: program.players]
    _fill(e, "%scores", standings)
    f.do(f"ret i64 {len(standings)}")
    e.storage.finish()
    f.finish()


def write_gauges(module: Module, program: Program) -> None:
    f = Function(module, "i64 @gauges(ptr noalias %state, i64 %seat, ptr noalias %values)")
    e = _reader(f, program)
    f.switch("%seat", [(seat, f"seat{seat}") for seat in range(program.players)], "seat0")
    for seat in range(program.players):
        f.label(f"seat{seat}")
        with f.briefly():
            _fill(e, "%values", [each[seat % len(each)] for each in program.gauges.values()])
        f.do(f"ret i64 {len(program.gauges)}")
    e.storage.finish()
    f.finish()


def _fill(e: Expressions, array: str, values: Sequence[instructions.Expr]) -> None:
    """One that cannot be worked out is left as NONE."""
    f = e.f
    for index, value in enumerate(values):
        place, after = f.at(array, index, "i64"), f.name()
        f.set(place, NONE)
        e.reset_meter()
        with e.forgiving(after):
            f.set(place, e.value(value, {}))
        f.enter(after)


def _reader(f: Function, program: Program) -> Expressions:
    """For a function that forgives every failure."""

    def failure(fault: int) -> str:
        raise AssertionError("a check outside `forgiving`")

    return Expressions(program, Storage(f, len(program.initial), "%state"), Shapes(200), failure)
