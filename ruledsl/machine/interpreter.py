"""The reference interpreter: what a program means. The native engine must agree with it exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from attrs import Factory, define, frozen

from ruledsl import limits
from ruledsl.diagnostics import Diagnostic
from ruledsl.machine import instructions
from ruledsl.machine.evaluate import METER, Evaluators, Indices, Scratch, State, Tripped
from ruledsl.machine.instructions import NONE, PC, Expr, Watching
from ruledsl.machine.program import FaultKind, Program, Site


class Status(IntEnum):
    DECIDE = 0
    CHANCE = 1
    TURN = 2
    OVER = 3
    FAILED = 4


@frozen
class Failure:
    """The rules failed in play."""

    kind: FaultKind
    name: str
    message: str
    site: Site
    values: tuple[tuple[str, str], ...] = ()
    cause: Site | None = None
    advice: str = ""

    def __str__(self) -> str:
        related = () if self.cause is None else ((self.cause.span, f"after this line of {self.cause.rule}"),)
        values = "; ".join(f"{name} is {value}" for name, value in self.values)
        said = Diagnostic(self.site.span, self.message, values and f"Here {values}.", related=related)
        return f"{said}\n  {self.advice}" if self.advice else str(said)


class Pause(NamedTuple):
    """Why `advance` stopped. `values` and `weights` are the options of a decision or a draw."""

    status: Status
    seat: int = -1
    values: Sequence[int] = ()
    weights: Sequence[int] = ()
    failure: Failure | None = None


class Told(NamedTuple):
    """Narration before it is worded: see `Program.sentence`."""

    message: int
    values: tuple[int, ...]
    audience: int


@define
class Output:
    """What play leaves outside the state."""

    told: list[Told] = Factory(list)
    counts: dict[int, int] = Factory(dict)
    on_still: Callable[[str, tuple[int, ...], State], None] | None = None
    """Is given the topic and values of each message of the kind `still`, and the state as it then is."""


_Step = Callable[[State, Scratch, Output], int]
"""Runs one instruction, and returns the next one's index, or the complement of its own to pause."""


class Interpreter:
    """Runs one program. It holds nothing of any game in progress, so games and threads can share it."""

    def __init__(self, program: Program, watching: Watching = Watching.EVERYTHING) -> None:
        self.program = program
        self.watching = watching
        self._steps: list[_Step] = [self._first_visit(pc) for pc in range(len(program.code))]
        self._indices: dict[int, Indices] = {}
        self._maker = Evaluators(program.tables, program.functions)
        self._of = self._maker.of

    def start(self) -> State:
        """A state before setup, ready to advance."""
        return list(self.program.initial)

    def advance(self, state: State, choice: int = 0, output: Output | None = None) -> Pause:
        """Changes the state up to its next pause. `choice` is the value of one of the present options."""
        return self.run(state, choice, output) or self.pause(state)

    def run(self, state: State, choice: int, output: Output | None) -> Pause | None:
        """The same, without working out the next options. It gives a pause only if the rules fail."""
        pc = state[PC]
        paused = self.program.code[pc]
        if isinstance(paused, instructions.Decide | instructions.Chance):
            state[paused.target] = choice
        elif not isinstance(paused, instructions.Turn | instructions.Entry):
            raise ValueError("this state is not at a pause that can be resumed")
        steps, output = self._steps, output or Output()
        scratch = {METER: 0}
        pc += 1
        try:
            while pc >= 0:
                pc = steps[pc](state, scratch, output)
        except Tripped as tripped:
            state[PC] = pc
            return self._failed(tripped.fault, state, scratch)
        state[PC] = ~pc
        return None

    def pause(self, state: State) -> Pause:
        """The pause that a state is at, worked out from the state alone."""
        paused = self.program.code[state[PC]]
        if isinstance(paused, instructions.Turn):
            return Pause(Status.TURN)
        if isinstance(paused, instructions.Over):
            return Pause(Status.OVER)
        if not isinstance(paused, instructions.Decide | instructions.Chance):
            raise ValueError("this state is not at a pause")
        scratch = {METER: 0}
        try:
            seat = self._of(paused.seat)(state, scratch) if isinstance(paused, instructions.Decide) else -1
            values, weights = self._options(paused.offers, state, scratch)
            if not values:
                raise Tripped(paused.fault)
        except Tripped as tripped:
            return self._failed(tripped.fault, state, scratch)
        return Pause(Status.CHANCE if seat < 0 else Status.DECIDE, seat, values, weights)

    def endless_turn(self, state: State) -> Failure:
        """What a driver reports at a decision or draw that is one more than `PAUSES_PER_TURN` allows.

        The count starts again at each `Turn` pause.
        """
        site = self.program.sites[state[PC]]
        message = (
            f"this {self.program.unit} never ends: {site.rule} is still going after "
            f"{limits.PAUSES_PER_TURN:,} decisions and draws"
        )
        return Failure("endless", site.rule, message, site)

    def value(self, expr: Expr, state: State, scratch: Scratch | None = None) -> int:
        """The value of one of the program's expressions, or `NONE` if it has none here.

        It has a meter of work to itself.
        """
        try:
            return self._of(expr)(state, {**(scratch or {}), METER: 0})
        except (Tripped, KeyError):
            return NONE

    def barred(self, state: State) -> list[tuple[int, str]]:
        """The values that the present decision rules out, each with the condition that does it."""
        return [(self.value(offer.value, state, at), offer.bar) for offer, at in self._barred(state)]

    def reasons(self, state: State) -> list[str]:
        """For each that is `barred`, the designer's own words for why, or ""."""

        def worded(reason: instructions.Say, at: Scratch) -> str:
            return self.program.sentence(
                reason.message, tuple(self.value(v, state, at) for v in reason.values)
            )

        return ["" if offer.reason is None else worded(offer.reason, at) for offer, at in self._barred(state)]

    def _barred(self, state: State) -> list[tuple[instructions.Offer, Scratch]]:
        paused = self.program.code[state[PC]]
        if not isinstance(paused, instructions.Decide):
            return []
        return [
            (offer, {offer.var: index})
            for offer in paused.offers
            if offer.candidate is not None
            for index in self._candidates(offer, state)
            if self.value(offer.candidate, state, {offer.var: index}) > 0
            and self.value(offer.weight, state, {offer.var: index}) == 0
        ]

    def preferred(self, strategy: int, state: State, values: Sequence[int]) -> Sequence[int]:
        """Those of the present options that a strategy likes best. A line that fails does not apply."""
        paused = self.program.code[state[PC]]
        assert isinstance(paused, instructions.Decide)
        for line in paused.strategies[strategy]:
            scores = {
                value: self.value(line.score, state, {line.var: value})
                for value in values
                if self.value(line.applies, state, {line.var: value}) > 0
            }
            best = max(scores.values(), default=NONE)
            if best != NONE:
                return [value for value, score in scores.items() if score == best]
        return values

    def _options(
        self, offers: Sequence[instructions.Offer], s: State, t: Scratch
    ) -> tuple[list[int], list[int]]:
        values: list[int] = []
        weights: list[int] = []
        for offer in offers:
            if offer.fallback and values:
                continue
            value_of, weight_of = self._of(offer.value), self._of(offer.weight)
            var = offer.var
            for index in self._indices_of(offer)(s, t):
                t[var] = index
                weight = weight_of(s, t)
                if weight > 0:
                    values.append(value_of(s, t))
                    weights.append(weight)
        return values, weights

    def _indices_of(self, offer: instructions.Offer) -> Indices:
        if id(offer) not in self._indices:
            self._indices[id(offer)] = self._maker.indices(offer.count, offer.within)
        return self._indices[id(offer)]

    def _candidates(self, offer: instructions.Offer, state: State) -> Iterable[int]:
        """A fallback that play had no need of may fail to narrow, and then it has none."""
        try:
            return self._indices_of(offer)(state, {METER: 0})
        except Tripped:
            return ()

    def _failed(self, index: int, state: State, scratch: Scratch) -> Pause:
        def word(expr: Expr, style: instructions.Style) -> str:
            return self.program.name(self.value(expr, state, scratch), style)

        fault = self.program.faults[index]
        names = [*(word(*value) for value in fault.values), ""]
        message = "".join(part + name for part, name in zip(fault.parts, names, strict=True))
        involved = tuple((name, word(expr, style)) for name, expr, style in fault.involved)
        failure = Failure(fault.kind, fault.name, message, fault.site, involved, fault.cause)
        return Pause(Status.FAILED, failure=failure)

    def _first_visit(self, pc: int) -> _Step:
        def build(s: State, t: Scratch, out: Output) -> int:
            self._steps[pc] = self._step(pc)
            return pc

        return build

    def _next(self, pc: int) -> int:
        """The first instruction from `pc` on that has something to do in this interpreter."""
        while True:
            match self.program.code[pc]:
                case instructions.Jump(to) if to > pc:
                    pc = to
                case instructions.Watch(purposes, end):
                    pc = pc + 1 if purposes & (self.watching | Watching.KNOWLEDGE) else end
                case instructions.Count() if not self.watching & Watching.COUNTERS:
                    pc += 1
                case instructions.Say() if not self.watching & Watching.NARRATION:
                    pc += 1
                case instructions.Entry():
                    pc += 1
                case _:
                    return pc

    def _step(self, pc: int) -> _Step:
        if (ahead := self._next(pc)) != pc:
            return lambda s, t, out: ahead
        match self.program.code[pc]:
            case instructions.Decide() | instructions.Chance() | instructions.Turn() | instructions.Over():
                return lambda s, t, out: ~pc
            case instructions.Jump(to):
                return lambda s, t, out: to
            case instructions.Branch(test, otherwise):
                holds, yes, no = self._of(test), self._next(pc + 1), self._next(otherwise)
                return lambda s, t, out: yes if holds(s, t) else no
            case instructions.Switch(value, targets, otherwise):
                value_of, table = self._of(value), dict(enumerate(targets))
                return lambda s, t, out: table.get(value_of(s, t), otherwise)
            case instructions.Call() as call:
                return self._call(pc, call)
            case instructions.Return() as leaving:
                return self._return(leaving)
            case instruction:
                return self._effect(instruction, self._next(pc + 1))

    def _call(self, pc: int, call: instructions.Call) -> _Step:
        stack, first, size = self.program.stack, self.program.first_local, call.size
        arguments, zeros = [self._of(argument) for argument in call.arguments], [0] * size

        def step(s: State, t: Scratch, out: Output) -> int:
            values = [argument(s, t) for argument in arguments]
            saved = stack.start + 1 + s[stack.start]
            if saved + size >= stack.stop:
                raise Tripped(call.fault)
            s[saved : saved + size] = s[first : first + size]
            s[saved + size] = pc
            s[stack.start] += size + 1
            s[first : first + size] = zeros
            s[first : first + len(values)] = values
            return call.to

        return step

    def _return(self, leaving: instructions.Return) -> _Step:
        code, stack, first = self.program.code, self.program.stack, self.program.first_local
        results, zeros = [self._of(result) for result in leaving.results], [0] * leaving.size

        def step(s: State, t: Scratch, out: Output) -> int:
            values = [result(s, t) for result in results]
            top = stack.start + s[stack.start]
            call = code[pc := s[top]]
            if not isinstance(call, instructions.Call) or call.to != leaving.entry:
                raise ValueError("this state's stack has no call to go back to")
            s[first : first + leaving.size] = zeros
            s[first : first + call.size] = s[top - call.size : top]
            s[top - call.size : top + 1] = [0] * (call.size + 1)
            s[stack.start] -= call.size + 1
            for slot, value in zip(call.results, values, strict=False):
                s[slot] = value
            return pc + 1

        return step

    def _effect(self, instruction: instructions.Instruction, following: int) -> _Step:
        match instruction:
            case instructions.Store(instructions.Load(slot, _, index), value):
                value_of, index_of = self._of(value), self._of(index)

                def step(s: State, t: Scratch, out: Output) -> int:
                    s[slot + index_of(s, t)] = value_of(s, t)
                    return following

            case instructions.Clear(slot, size):
                zeros = [0] * size

                def step(s: State, t: Scratch, out: Output) -> int:
                    s[slot : slot + size] = zeros
                    return following

            case instructions.Copy(target, source, size):

                def step(s: State, t: Scratch, out: Output) -> int:
                    s[target : target + size] = s[source : source + size]
                    return following

            case instructions.Tick(cost, fault):

                def step(s: State, t: Scratch, out: Output) -> int:
                    t[METER] += cost
                    if t[METER] > limits.WORK:
                        raise Tripped(fault)
                    return following

            case instructions.Require(test, fault):
                holds = self._of(test)

                def step(s: State, t: Scratch, out: Output) -> int:
                    if not holds(s, t):
                        raise Tripped(fault)
                    return following

            case instructions.Count(first, index):
                index_of = self._of(index)

                def step(s: State, t: Scratch, out: Output) -> int:
                    counter = first + index_of(s, t)
                    out.counts[counter] = out.counts.get(counter, 0) + 1
                    return following

            case instructions.Say(message, values, audience) if (
                self.program.messages[message].kind == "still"
            ):
                topic = self.program.messages[message].topic

                def step(s: State, t: Scratch, out: Output) -> int:
                    if out.on_still is not None and self.value(audience, s, t) >= 0:
                        out.on_still(topic, tuple(self.value(v, s, t) for v in values), s)
                    return following

            case instructions.Say(message, values, audience):

                def step(s: State, t: Scratch, out: Output) -> int:
                    hearers = self.value(audience, s, t)
                    if hearers >= 0:
                        out.told.append(Told(message, tuple(self.value(v, s, t) for v in values), hearers))
                    return following

            case _:
                raise AssertionError(instruction)
        return step
