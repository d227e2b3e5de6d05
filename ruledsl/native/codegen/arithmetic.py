"""Operators, checks and tables as LLVM. Each value has bounds, which settle most checks before LLVM."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ruledsl.native.abi import INTERNAL
from ruledsl.native.codegen import bounds
from ruledsl.native.codegen.writer import LEAST, Function, Value, bounded, constant

_WORTH_A_BRANCH = 60
"""Lines of LLVM that take about as long to run as one branch that was guessed wrong."""

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "<<": "shl", ">>": "ashr"}
_TESTS = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle"}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "//": 1, "|": 0, "<<": 0, ">>": 0}


class Arithmetic:
    """Writes into one function. `failure` gives the label to go to for a fault."""

    def __init__(self, function: Function, failure: Callable[[int], str]) -> None:
        self.f = function
        self.failure = failure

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

    def lookup(self, entries: Sequence[int], index: Value) -> Value:
        if not entries:
            return self.broken()
        index = self.confine(index, 0, len(entries) - 1)
        if index.fixed:
            return constant(entries[index.low])
        low, high, step = self.f.module.survey(entries, index.low, index.high)
        if low == high:
            return constant(low)
        if step:
            scaled = self.apply("*", index, constant(step))
            return self.apply("+", scaled, constant(entries[index.low] - step * index.low))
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

    def broken(self) -> Value:
        """Fails, where a program breaks a promise of the compiler's."""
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
        if right.low > 0:
            # Flipping the bits of a negative number, before and after, rounds it down.
            sign = f.let(f"ashr i64 {left}, 63")
            plain = f.let(f"udiv i64 {f.let(f'xor i64 {left}, {sign}')}, {right}")
            quotient = f.let(f"xor i64 {plain}, {sign}")
            return (
                quotient if op == "//" else f.let(f"sub i64 {left}, {f.let(f'mul i64 {quotient}, {right}')}")
            )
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
