"""Instructions as LLVM. What happens at a pause, and at a failure, is left to each kind of function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial

from ruledsl.machine import instructions
from ruledsl.machine.instructions import CURRENT, HEADER_SLOTS, Watching, successors
from ruledsl.machine.program import Program
from ruledsl.machine.reach import reachable
from ruledsl.native.abi import INTERNAL
from ruledsl.native.codegen.calls import Calls
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.shapes import Shapes, suited_to, worked_out
from ruledsl.native.codegen.storage import Storage
from ruledsl.native.codegen.writer import Function, Value, constant

Pause = instructions.Decide | instructions.Chance | instructions.Turn | instructions.Over


_FEW_STARTS = 8


class Body(ABC):
    """Writes the instructions that can be reached from `starts`. Instruction 7 is at the label `at7`."""

    def __init__(
        self,
        function: Function,
        program: Program,
        watching: Watching,
        starts: Iterable[int],
        home: str | None,
    ) -> None:
        self.f = function
        self.program = program
        self.watching = watching
        self.starts = set(starts)
        self._onward = partial(successors, watching=watching)
        self.reached = reachable(program, self.starts, self._onward)
        edges = (edge for deck in program.decks for edge in (deck.counts, deck.sizes, deck.present))
        zones = sorted({HEADER_SLOTS, program.first_local, *filter(None, edges)})
        self.storage = Storage(function, len(program.initial), home, zones)
        shapes = Shapes(0) if function.module.quick else suited_to(worked_out(program, self.reached))
        self.e = Expressions(program, self.storage, shapes, self.failure)
        self.e.current_is_seat = True
        self.calls = Calls(self.e, self.reached, self.at, self.put)

    @abstractmethod
    def failure(self, fault: int) -> str:
        """The label to go to when a check does not hold."""

    @abstractmethod
    def pause(self, pc: int, pause: Pause) -> None:
        """Writes a pause, up to and with the jump or return that ends it."""

    def at(self, pc: int) -> str:
        return f"at{pc}" if 0 <= pc < len(self.program.code) else self.failure(INTERNAL)

    def seat(self, decision: instructions.Decide) -> Value:
        return self.e.confine(self.e.value(decision.seat, {}), 0, self.program.players - 1)

    def put(self, slot: int, value: Value) -> None:
        self.f.store(self.e.address(instructions.Load(slot), {}), value, tag=self.storage.tag(slot, 1))
        self.changed(slot, 1)

    def changed(self, slot: int, size: int) -> None:
        """Most indices come from `CURRENT`, so it is checked here, once. So is the depth of the stack."""
        self.written(slot, size)
        if slot <= CURRENT < slot + size:
            self.e.confine(self.f.load(self.storage.slot(CURRENT)), 0, self.program.players - 1)
        stack = self.program.stack
        if stack and slot <= stack.start < slot + size:
            self.calls.used()

    def written(self, slot: int, size: int) -> None:  # noqa: B027
        """Called after a write to some of these slots."""

    def begin(self) -> None:
        """Checks a state that comes from outside."""
        self.changed(0, self.storage.slots)

    def dispatch(self, pc: Value, labels: Mapping[int, str], otherwise: str) -> None:
        """Jumps to the label for a pc. Unoptimised code would test each in turn, unless they are dense."""
        if self.f.module.quick and len(labels) > _FEW_STARTS:
            numbers = {each: number for number, each in enumerate(labels)}
            pc = self.e.lookup([numbers.get(each, -1) for each in range(len(self.program.code))], pc)
            labels = dict(enumerate(labels.values()))
        self.f.switch(pc, labels.items(), otherwise)

    def write(self) -> None:
        """The block that is open beforehand must have been ended."""
        f = self.f
        arrivals = Counter(to for pc in self.reached for to in self._onward(self.program.code[pc], pc))
        running = False
        for pc in self.reached:
            if not running:
                f.label(self.at(pc))
            elif arrivals[pc] > 1 or pc in self.starts:
                f.enter(self.at(pc))
            with f.briefly():
                running = self.instruction(pc)
        if running:
            f.jump(self.failure(INTERNAL))

    def instruction(self, pc: int) -> bool:
        """Returns whether the code runs on into the next instruction."""
        f, e, storage = self.f, self.e, self.storage
        match self.program.code[pc]:
            case instructions.Store(target, value):
                e.store(target, e.value(value, {}))
                self.changed(target.slot, target.size)
            case instructions.Branch(test, otherwise):
                f.branch(f.truth(e.value(test, {})), self.at(pc + 1), self.at(otherwise))
                return False
            case instructions.Jump(to):
                f.jump(self.at(to))
                return False
            case instructions.Switch(value, targets, otherwise):
                f.switch(e.value(value, {}), enumerate(map(self.at, targets)), self.at(otherwise))
                return False
            case instructions.Call() as call:
                self.calls.call(pc, call)
                return False
            case instructions.Return() as leaving:
                self.calls.leave(leaving)
                return False
            case instructions.Watch(purposes, end) if not purposes & self.watching:
                f.jump(self.at(end))
                return False
            case instructions.Require(test, fault):
                e.check(f.truth(e.value(test, {})), fault)
            case instructions.Tick(cost, fault):
                e.charge(cost, fault)
            case instructions.Clear(slot, size) if storage.holds(slot, size):
                storage.clear(slot, size)
                self.written(slot, size)
            case instructions.Copy(target, source, size) if storage.holds(target, size) and storage.holds(
                source, size
            ):
                storage.copy(target, source, size)
                self.changed(target, size)
            case instructions.Clear() | instructions.Copy():
                e.check("false")
            case instructions.Count(first, index) if self.watching & Watching.COUNTERS:
                counter = e.apply("+", e.value(index, {}), constant(first))
                f.add(f.at("%counters", e.confine(counter, 0, len(self.program.counters) - 1), "i64"), 1)
            case (
                instructions.Decide()
                | instructions.Chance()
                | instructions.Turn()
                | instructions.Over() as pause
            ):
                self.pause(pc, pause)
                return False
        return True
