"""Expressions as LLVM. `machine/evaluate.py` is what they must mean.

Random play defeats branch prediction, so short groups are written out and short choices are worked out
both ways.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from ruledsl import limits
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import (
    CURRENT,
    FIRST_SYMBOL,
    NONE,
    Apply,
    Binary,
    Charge,
    Cond,
    Const,
    Expr,
    Flood,
    Fold,
    Guard,
    Index,
    Let,
    Load,
    Lookup,
    Narrowing,
    Trail,
    Var,
)
from ruledsl.machine.program import Program
from ruledsl.native.abi import INTERNAL
from ruledsl.native.codegen import searches
from ruledsl.native.codegen.arithmetic import Arithmetic
from ruledsl.native.codegen.graphs import Graphs
from ruledsl.native.codegen.narrowing import Chain, Interval, Members
from ruledsl.native.codegen.shapes import Row, Search, Shapes
from ruledsl.native.codegen.storage import Storage
from ruledsl.native.codegen.writer import LEAST, Function, Value, bounded, constant

Scope = Mapping[int, Value]

PASSED_ON = -2
"""Stands for whichever fault a function failed with."""

_INLINED_LINES = 40
"""Left to itself, LLVM would copy far longer functions into every caller, and take thrice the time."""
_WINDOW = 63
"""Values in one mask of members. The last bit takes all those that are outside it."""


class Expressions(Arithmetic):
    """Writes expressions into one function. `failure` gives the label for a fault, or for `PASSED_ON`."""

    def __init__(
        self,
        program: Program,
        storage: Storage,
        shapes: Shapes,
        failure: Callable[[int], str],
        caller: Expressions | None = None,
    ) -> None:
        """With a `caller`, it writes the body of a `Function`."""
        super().__init__(storage.f, failure)
        self.program = program
        self.storage = storage
        self.shapes = shapes
        self.current_is_seat: bool = caller is not None and caller.current_is_seat
        """Whether slot `CURRENT` is checked on entry and at each change, so that no use of it need be."""
        self.meter = "%meter" if caller else self.f.reserve("[2 x i64]")
        """The work done, and after it the fault with which a function failed."""
        self._results: dict[int, Value | None] = caller._results if caller else {}
        """The bounds of each function that has been written."""
        self._hoisted: list[str] | None = None
        self._masks: dict[tuple[int, int], str | None] = {}
        self._graphs = Graphs(self, program.tables, self.value, self.meter)
        if caller is None:
            self.reset_meter()
            if program.functions:
                self.f.set(self._fault_cell(), INTERNAL)

    def reset_meter(self) -> None:
        self.f.set(self.meter, 0)

    def charge(self, cost: int, fault: int) -> None:
        """The check is a branch, so code that charges is never `straight`, and never run needlessly."""
        self.check(self.f.compare("sle", self.f.add(self.meter, cost), constant(limits.WORK)), fault)

    def passed_on(self) -> Value:
        """At the label for `PASSED_ON`, the fault."""
        return self.f.get(self._fault_cell())

    def _fault_cell(self) -> str:
        return self.f.at(self.meter, 1, "i64")

    @contextmanager
    def group(self) -> Iterator[None]:
        """Around code that goes through many things and leaves the state alone, so that it can share work."""
        if self._hoisted is not None:
            yield
            return
        lines, start = self.f.lines, len(self.f.lines)
        self._hoisted, self._masks = [], {}
        yield
        lines[start:start], self._hoisted = self._hoisted, None

    def each(self, count: int, work: Sequence[Expr], body: Callable[[Value], None]) -> None:
        """Runs the body with 0, 1, ... `count - 1`: written out if the expressions in it are short."""
        if self.shapes.written_out(count, work):
            for index in range(count):
                body(constant(index))
        else:
            self.f.loop(constant(count), body)

    def narrowed(self, count: int, within: Narrowing, scope: Scope) -> Interval:
        start = self.value(within.start, scope)
        interval = Interval(self, count, start, self.value(within.stop or Const(count), scope))
        if within.chain is not None:
            if self.storage.holds(within.chain, count):
                return Chain(interval, self.storage, within.chain)
            return Interval(self, 0, self.broken(), constant(0))
        if within.bits is None:
            return interval
        first_bit = self.value(within.first_bit, scope)
        if not self.storage.holds(within.bits, 1):
            return Interval(self, 0, self.broken(), constant(0))
        # A set's size is not given, but it ends with its part of the state. So the locals can be registers.
        ends = self.program.memory.start, self.program.first_local, self.storage.slots
        room = range(within.bits, min(end for end in ends if within.bits < end <= self.storage.slots))
        return Members(interval, self.storage, room, first_bit)

    def address(self, place: Load, scope: Scope) -> str:
        index = self._index(place, scope)
        return self.storage.slot(0) if index is None else self.storage.indexed(place.slot, index)

    def store(self, place: Load, value: Value) -> None:
        if (index := self._index(place, {})) is not None:
            self.storage.put(place.slot, place.size, index, value)

    def _index(self, place: Load, scope: Scope) -> Value | None:
        """Checked to be within its array. None, after failing, for an array that is not within the state."""
        index = self.value(place.index, scope)
        if place.size < 1 or not self.storage.holds(place.slot, place.size):
            self.check("false")
            return None
        return self.confine(index, 0, place.size - 1)

    def value(self, expr: Expr, scope: Scope) -> Value:
        match expr:
            case Const():
                return constant(expr.value)
            case Var():
                return scope[expr.id] if expr.id in scope else self.broken()
            case Load(slot, 1, Const(0)) if slot == CURRENT and self.current_is_seat:
                address, tag = self.address(expr, scope), self.storage.tag(slot, 1)
                return self.f.read(address, 0, self.program.players - 1, tag=tag)
            case Load():
                return self.f.read(self.address(expr, scope), tag=self.storage.tag(expr.slot, expr.size))
            case Binary():
                if (search := self.shapes.search(expr)) and (found := self._shared(search, scope)):
                    return self.f.number(found if expr.op == "!=" else self.f.negate(found))
                if (row := self.shapes.row(expr)) and (equal := self._in_row(row, scope)):
                    return self.f.number(equal if expr.op == "==" else self.f.negate(equal))
                result = self.apply(expr.op, self.value(expr.left, scope), self.value(expr.right, scope))
                if expr.fault is None:
                    return result
                return self.confine(result, -BIGGEST_NUMBER, BIGGEST_NUMBER, expr.fault)
            case Cond():
                arms = (partial(self.value, arm, scope) for arm in (expr.then, expr.otherwise))
                return self.choose(self.f.truth(self.value(expr.test, scope)), *arms)
            case Lookup():
                return self.lookup(self.program.tables[expr.table], self.value(expr.index, scope))
            case Index():
                offset = self.apply("-", self.value(expr.value, scope), constant(expr.low))
                return self.confine(offset, 0, expr.count - 1, expr.fault)
            case Let():
                return self.value(expr.body, {**scope, expr.var: self.value(expr.value, scope)})
            case Guard():
                self.check(self.f.truth(self.value(expr.test, scope)), expr.fault)
                return self.value(expr.value, scope)
            case Fold(carried=int(carried)):
                with self.group():
                    return self._carried(expr, carried, scope)
            case Fold():
                with self.group():
                    if expr.within is None and self.shapes.written_out(expr.count, [expr.body]):
                        return self._written_out(expr, scope)
                    return self._looped(expr, scope)
            case Charge():
                self.charge(expr.cost, expr.fault)
                return self.value(expr.value, scope)
            case Apply():
                return self._applied(expr.function, [self.value(each, scope) for each in expr.arguments])
            case Flood():
                return self._graphs.flood(expr, scope)
            case Trail():
                return self._graphs.trail(expr, scope)

    def _applied(self, number: int, arguments: Sequence[Value]) -> Value:
        """A function returns `LEAST`, which no value is, to say that it failed."""
        if number not in self._results:
            self._results[number] = None
            self._results[number] = self._write_function(number)
        result = self._results[number]
        if result is None or len(arguments) != len(self.program.functions[number].parameters):
            return self.broken()
        assert self.storage.home is not None, "a function reads the state as one array"
        listed = "".join(f", i64 {argument}" for argument in arguments)
        text = self.f.let(f"call i64 @function{number}(ptr {self.storage.home}, ptr {self.meter}{listed})")
        self.check(self.f.let(f"icmp ne i64 {text}, {LEAST}"), PASSED_ON)
        return bounded(text, result.low, result.high)

    def _write_function(self, number: int) -> Value:
        function = self.program.functions[number]
        names = [f"%argument{index}" for index in range(len(function.parameters))]
        listed = "".join(f", i64 {name}" for name in names)
        signature = f"internal i64 @function{number}(ptr noalias %state, ptr noalias %meter{listed})"
        f = Function(self.f.module, signature)
        storage, faults = Storage(f, self.storage.slots, "%state"), dict[int, str]()
        e = Expressions(
            self.program, storage, self.shapes, lambda fault: faults.setdefault(fault, f.name()), self
        )
        result = e.value(function.body, dict(zip(function.parameters, map(Value, names), strict=True)))
        f.do(f"ret i64 {result}")
        for fault, label in faults.items():
            f.label(label)
            if fault != PASSED_ON:
                f.set(e._fault_cell(), fault)
            f.do(f"ret i64 {LEAST}")
        storage.finish()
        if len(f.lines) > _INLINED_LINES:
            f.signature += " noinline"
        f.finish()
        return result

    def _shared(self, search: Search, scope: Scope) -> str | None:
        """Whether the search succeeds, from a mask of the members that is made once for the whole group."""
        f = self.f
        aside, sought = f.aside(partial(self.value, search.sought, scope))
        origin = FIRST_SYMBOL if sought.low >= FIRST_SYMBOL else 0
        first = sought.low - (sought.low - origin) % _WINDOW
        fits = sought.within(NONE, -NONE) and sought.high < first + _WINDOW
        if self._hoisted is None or not aside.straight or not fits:
            return None

        def members() -> Value:
            mask = "0"
            for index in range(search.count):
                offset = self.apply(
                    "-", self.value(search.member, {search.var: constant(index)}), constant(first)
                )
                place = f.let(f"call i64 @llvm.umin.i64(i64 {offset}, i64 {_WINDOW})")
                mask = f.let(f"or i64 {mask}, {f.let(f'shl i64 1, {place}')}")
            return Value(mask)

        key = id(search), first
        if key not in self._masks:
            making, mask = f.aside(members)
            self._masks[key] = mask.text if making.straight else None
            self._hoisted += making.lines if making.straight else []
        if self._masks[key] is None:
            return None
        f.lines += aside.lines
        bit = f.let(f"shl i64 1, {self.apply('-', sought, constant(first))}")
        return f.let(f"icmp ne i64 {f.let(f'and i64 {self._masks[key]}, {bit}')}, 0")

    def _in_row(self, row: Row, scope: Scope) -> str | None:
        """Whether the slot holds what is sought, from one comparison of its whole array for the group."""
        f, place = self.f, row.place
        # Only the processors that have `pdep` are known to turn a vector into a mask in one step.
        if self._hoisted is None or not f.module.deposit or not self.storage.holds(place.slot, place.size):
            return None
        finding, index = f.aside(partial(self.value, place.index, scope))
        if not (finding.straight and index.fixed and index.within(0, place.size - 1)):
            return None
        key = id(place), id(row.sought)
        if key not in self._masks:
            making, sought = f.aside(partial(self.value, row.sought, {}))
            self._masks[key] = None
            if making.straight and sought.within(NONE, -NONE - 1):
                comparing, mask = f.aside(partial(self.storage.matches, place.slot, place.size, sought))
                self._hoisted += making.lines + comparing.lines
                self._masks[key] = mask.text
        if self._masks[key] is None:
            return None
        return f.let(f"icmp ne i64 {f.let(f'and i64 {self._masks[key]}, {1 << index.low}')}, 0")

    def _written_out(self, fold: Fold, scope: Scope) -> Value:
        def body(index: int) -> Value:
            return self.value(fold.body, {**scope, fold.var: constant(index)})

        if fold.op in ("find", "only"):
            bodies = [self.f.aside(partial(body, index)) for index in range(fold.count)]
            return (searches.first if fold.op == "find" else searches.only)(self.f, bodies)
        result = constant(0 if fold.op == "sum" else NONE)
        for index in range(fold.count):
            result = self.apply("+" if fold.op == "sum" else "max", result, body(index))
        return result

    def _carried(self, fold: Fold, carried: int, scope: Scope) -> Value:
        f, result = self.f, self.f.cell(scope[carried])

        def step(index: Value) -> None:
            f.set(result, self.value(fold.body, {**scope, fold.var: index, carried: f.get(result)}))

        if fold.within is None:
            f.loop(constant(fold.count), step)
        else:
            self.narrowed(fold.count, fold.within, scope).each(step)
        return f.get(result)

    def _looped(self, fold: Fold, scope: Scope) -> Value:
        f = self.f
        start = {"find": -1, "only": -1, "sum": 0, "max": NONE}[fold.op]
        result, after = f.cell(start), f.name()
        reach = [-2 if fold.op == "only" else start, max(start, fold.count - 1)]

        def step(index: Value) -> None:
            value = self.value(fold.body, {**scope, fold.var: index})
            if fold.op == "sum":
                f.add(result, value)
                ends = [value.low * fold.count, value.high * fold.count, *([0] if fold.within else [])]
                reach[:] = min(ends), max(ends)
            elif fold.op == "max":
                f.set(result, self.apply("max", f.get(result), value))
                reach[:] = NONE if fold.within else max(NONE, value.low), max(NONE, value.high)
            else:
                with f.when(f.truth(value)):
                    first = f.compare("slt", f.get(result), constant(0)) if fold.op == "only" else "true"
                    f.set(result, f.select(first, index, constant(-2)))
                    f.unless(first if fold.op == "only" else "false", after)

        if fold.within is None:
            f.loop(constant(fold.count), step)
        else:
            self.narrowed(fold.count, fold.within, scope).each(step)
        f.enter(after)
        return f.get(result, *reach)
