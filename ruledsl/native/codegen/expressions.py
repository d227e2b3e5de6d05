"""Expressions as LLVM. `machine/evaluate.py` is what they must mean.

Random play defeats branch prediction, so short groups are written out and short choices are worked out
both ways. Bounds travel with each value, which settles most checks before LLVM sees them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import (
    CURRENT,
    FIRST_SYMBOL,
    NONE,
    Binary,
    Cond,
    Const,
    Expr,
    Fold,
    Guard,
    Index,
    Let,
    Load,
    Lookup,
    Var,
)
from ruledsl.machine.program import Program
from ruledsl.native.abi import INTERNAL
from ruledsl.native.codegen import bounds
from ruledsl.native.codegen.shapes import Row, Search, Shapes
from ruledsl.native.codegen.storage import Storage
from ruledsl.native.codegen.writer import LEAST, Aside, Function, Value, bounded, constant

Scope = Mapping[int, Value]

_WORTH_A_BRANCH = 60
"""Lines of LLVM that take about as long to run as one branch that was guessed wrong."""
_WINDOW = 63
"""Values in one mask of members. The last bit takes all those that are outside it."""

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "<<": "shl", ">>": "ashr"}
_TESTS = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle"}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "//": 1, "|": 0, "<<": 0, ">>": 0}


class Expressions:
    """Writes expressions into one function. `failure` gives the label to go to for a fault."""

    def __init__(
        self, program: Program, storage: Storage, shapes: Shapes, failure: Callable[[int], str]
    ) -> None:
        self.program = program
        self.storage = storage
        self.shapes = shapes
        self.failure = failure
        self.f: Function = storage.f
        self.current_is_seat = False
        """Whether slot `CURRENT` is checked on entry and at each change, so that no use of it need be."""
        self._hoisted: list[str] | None = None
        self._masks: dict[tuple[int, int], str | None] = {}

    def check(self, flag: str, fault: int = INTERNAL) -> None:
        if flag != "true":
            self.f.unless(flag, self.failure(fault), rare=True)

    def confine(self, value: Value, low: int, high: int, fault: int = INTERNAL) -> Value:
        """Checks that a value is from `low` to `high`, and gives it those bounds."""
        if value.within(low, high):
            return value
        flag = self.f.between(value, low, high)
        self.check(flag, fault)
        if flag == "false":
            return constant(low)
        return bounded(value.text, max(low, value.low), min(high, value.high))

    @contextmanager
    def forgiving(self, label: str) -> Iterator[None]:
        """Meanwhile a failed check goes to `label`, and play goes on."""
        strict, self.failure = self.failure, lambda fault: label
        yield
        self.failure = strict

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
                return scope[expr.id] if expr.id in scope else self._broken()
            case Load(slot, 1, Const(0)) if slot == CURRENT and self.current_is_seat:
                return self.f.load(self.address(expr, scope), 0, self.program.players - 1)
            case Load():
                return self.f.load(self.address(expr, scope))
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
            case Fold():
                with self.group():
                    if self.shapes.written_out(expr.count, [expr.body]):
                        return self._written_out(expr, scope)
                    return self._looped(expr, scope)
        return self._broken()

    def lookup(self, entries: Sequence[int], index: Value) -> Value:
        if not entries:
            return self._broken()
        index = self.confine(index, 0, len(entries) - 1)
        reach = entries[index.low : index.high + 1]
        low, high = min(reach), max(reach)
        if low == high:
            return constant(low)
        step = reach[1] - reach[0]
        if step and tuple(reach) == tuple(range(reach[0], reach[0] + step * len(reach), step)):
            scaled = self.apply("*", index, constant(step))
            return self.apply("+", scaled, constant(reach[0] - step * index.low))
        return self.f.load(self.f.at(self.f.module.table(entries), index), low, high)

    def apply(self, op: str, left: Value, right: Value) -> Value:
        f = self.f
        if op in _TESTS:
            return f.number(self._test(op, left, right))
        if right.fixed and right.low == _NEUTRAL.get(op):
            return left
        if left.fixed and left.low == _NEUTRAL.get(op) and op in ("+", "*", "|"):
            return right
        if op in ("<<", ">>"):
            right = self.confine(right, 0, bounds.LONGEST_SHIFT)
        elif op in ("//", "%"):
            self.check(f.truth(right))
            # The one quotient that does not fit would trap.
            self.check(f.compare("ne", left, constant(LEAST)))
        low, high = bounds.result(op, (left.low, left.high), (right.low, right.high))
        if low == high:
            return constant(low)
        if op in ("//", "%"):
            text = self._divide(op, left, right)
        elif op in _PLAIN:
            exact = op in "+-*" and (low, high) != bounds.ANYTHING
            text = f.let(f"{_PLAIN[op]}{' nsw' if exact else ''} i64 {left}, {right}")
        else:
            text = f.let(f"call i64 @llvm.s{op}.i64(i64 {left}, i64 {right})")
        return bounded(text, low, high)

    def _broken(self) -> Value:
        self.check("false")
        return constant(0)

    def _test(self, op: str, left: Value, right: Value) -> str:
        f = self.f
        if left.found and right.fixed:
            if (op, right.low) in (("<", 0), ("<=", -1)) or ((op, right.low, left.low) == ("==", -1, -1)):
                return f.negate(left.found)
            if (op, right.low, left.low) == ("!=", -1, -1):
                return left.found
        if right.found and left.fixed and (op, left.low) in (("<=", 0), ("<", -1)):
            return right.found
        if left.nonzero and right.fixed and right.low == 0 and op in ("==", "!="):
            return left.nonzero if op == "!=" else f.negate(left.nonzero)
        return f.compare(_TESTS[op], left, right)

    def _divide(self, op: str, left: Value, right: Value) -> str:
        f = self.f
        if right.fixed and right.low > 0 and right.low.bit_count() == 1:
            shift = right.low.bit_length() - 1
            return f.let(f"ashr i64 {left}, {shift}" if op == "//" else f"and i64 {left}, {right.low - 1}")
        if left.low >= 0 and right.low >= 0:
            return f.let(f"{'udiv' if op == '//' else 'urem'} i64 {left}, {right}")
        # LLVM rounds towards 0, which is one too high when a remainder and the divisor differ in sign.
        rest = f.let(f"srem i64 {left}, {right}")
        differ = f.let(f"icmp slt i64 {f.let(f'xor i64 {rest}, {right}')}, 0")
        too_high = f.both(differ, f.let(f"icmp ne i64 {rest}, 0"))
        if op == "//":
            return f.let(f"sub i64 {f.let(f'sdiv i64 {left}, {right}')}, {f.number(too_high)}")
        return f.let(f"add i64 {rest}, {f.select(too_high, right, constant(0))}")

    def choose(self, flag: str, if_set: Callable[[], Value], if_clear: Callable[[], Value]) -> Value:
        """One of two values, each of which can fail only if it is the one chosen."""
        f = self.f
        if flag in ("true", "false"):
            return if_set() if flag == "true" else if_clear()
        (then, yes), (otherwise, no) = f.aside(if_set), f.aside(if_clear)
        if all(arm.straight and len(arm.lines) <= _WORTH_A_BRANCH for arm in (then, otherwise)):
            f.lines += then.lines + otherwise.lines
            return f.select(flag, yes, no)
        after = f.name()
        f.branch(flag, then.start, otherwise.start)
        for arm in (then, otherwise):
            f.place(arm)
            f.jump(after)
        f.label(after)
        return f.phi([(yes, then.end), (no, otherwise.end)])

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
            return self._first(bodies) if fold.op == "find" else self._only(bodies)
        result = constant(0 if fold.op == "sum" else NONE)
        for index in range(fold.count):
            result = self.apply("+" if fold.op == "sum" else "max", result, body(index))
        return result

    def _first(self, bodies: Sequence[tuple[Aside, Value]]) -> Value:
        f = self.f
        after = f.name()
        arrivals: list[tuple[Value, str]] = []
        result, found = constant(-1), "false"
        for index, (aside, value) in enumerate(bodies):
            if found == "true":
                break
            if aside.straight:
                f.lines += aside.lines
            else:
                # This body may fail, so it must not run once the search is over.
                arrivals.append((result, f.block))
                f.branch(found, after, aside.start)
                f.place(aside)
                result, found = constant(-1), "false"
            holds = f.truth(value)
            result = f.select(found, result, f.select(holds, constant(index), constant(-1)))
            found = f.either(found, holds)
        if not arrivals:
            return result if result.fixed else result._replace(found=found)
        arrivals.append((result, f.block))
        f.enter(after)
        return f.phi(arrivals)

    def _only(self, bodies: Sequence[tuple[Aside, Value]]) -> Value:
        f = self.f
        after = f.name()
        arrivals: list[tuple[Value, str]] = []
        result, once, twice = constant(-1), "false", "false"
        for index, (aside, value) in enumerate(bodies):
            if aside.straight:
                f.lines += aside.lines
            else:
                arrivals.append((constant(-2), f.block))
                f.branch(twice, after, aside.start)
                f.place(aside)
                twice = "false"
            holds = f.truth(value)
            twice = f.either(twice, f.both(once, holds))
            once = f.either(once, holds)
            result = f.select(holds, constant(index), result)
        result = f.select(twice, constant(-2), result)
        if not arrivals:
            return result
        arrivals.append((result, f.block))
        f.enter(after)
        return f.phi(arrivals)

    def _looped(self, fold: Fold, scope: Scope) -> Value:
        f = self.f
        start = {"find": -1, "only": -1, "sum": 0, "max": NONE}[fold.op]
        result, after = f.cell(start), f.name()
        reach = [-2 if fold.op == "only" else start, max(start, fold.count - 1)]

        def step(index: Value) -> None:
            value = self.value(fold.body, {**scope, fold.var: index})
            if fold.op == "sum":
                f.add(result, value)
                reach[:] = value.low * fold.count, value.high * fold.count
            elif fold.op == "max":
                f.set(result, self.apply("max", f.get(result), value))
                reach[:] = max(NONE, value.low), max(NONE, value.high)
            else:
                with f.when(f.truth(value)):
                    first = f.compare("slt", f.get(result), constant(0)) if fold.op == "only" else "true"
                    f.set(result, f.select(first, index, constant(-2)))
                    f.unless(first if fold.op == "only" else "false", after)

        f.loop(constant(fold.count), step)
        f.enter(after)
        return f.get(result, *reach)
