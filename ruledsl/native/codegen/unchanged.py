"""A run of games passes over an invariant that has held, until something that it reads is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ruledsl import limits
from ruledsl.machine import instructions as code
from ruledsl.machine.instructions import Expr, Watching, expressions, operands, successors
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.writer import Value, constant

_WORTH_PASSING_OVER = 200
"""Steps. Noting each write would cost a shorter invariant more than it saves."""
_PASSES = 8
"""A guess at how often a loop goes round."""
_MOST_CHECKS = 62
"""One for each bit of a mask."""


class Check(NamedTuple):
    """The code of a `Watch`, whose one effect is to fail or not."""

    steps: int
    start: int
    last: int
    """The last instruction that can be reached."""
    end: int
    reads: int
    """A bit for each slot."""


def _bits(slot: int, size: int) -> int:
    return (1 << size) - 1 << slot if slot >= 0 and size > 0 else 0


class _Reader:
    """Finds which slots an expression reads, and about how many steps it takes, functions and all."""

    def __init__(self, e: Expressions) -> None:
        self.program, self.shapes = e.program, e.shapes
        self._functions: dict[int, tuple[int, int]] = {}

    def of(self, expr: Expr) -> tuple[int, int]:
        reads, steps = self._within(expr)
        return reads, steps + self.shapes.steps(expr)

    def _within(self, expr: Expr) -> tuple[int, int]:
        reads = steps = 0
        match expr:
            case code.Load(slot, size):
                reads = _bits(slot, size)
            case code.Fold(count=count, within=code.Narrowing(bits=int(slot))):
                reads = self._bit_set(slot, count)
            case code.Fold(count=count, within=code.Narrowing(chain=int(slot))):
                reads = _bits(slot, count)
            case code.Apply(number):
                if number not in self._functions:
                    self._functions[number] = 0, 0
                    self._functions[number] = self.of(self.program.functions[number].body)
                reads, steps = self._functions[number]
        for more, longer in map(self._within, operands(expr)):
            reads, steps = reads | more, steps + longer
        return reads, steps

    def _bit_set(self, slot: int, count: int) -> int:
        """Its size is not given. One among the locals starts at bit 0, and any other is a deck's."""
        program = self.program
        for deck in program.decks:
            if deck.present == slot:
                return _bits(slot, -(-len(deck.piles) * len(deck.cards) // code.BITS_PER_SLOT))
        if slot >= program.first_local:
            return _bits(slot, -(-count // code.BITS_PER_SLOT))
        return _bits(slot, len(program.initial) - slot)


def _check_at(start: int, end: int, reached: set[int], reader: _Reader, watching: Watching) -> Check | None:
    program, last = reader.program, start
    reads = writes = steps = 0
    passes = 1
    for pc in filter(reached.__contains__, range(start + 1, end)):
        last = pc
        match each := program.code[pc]:
            case code.Store(code.Load(slot, size)) | code.Clear(slot, size):
                writes |= _bits(slot, size)
            case code.Count() if not watching & Watching.COUNTERS:
                continue
            case code.Branch() | code.Jump() | code.Switch() | code.Require() | code.Tick():
                pass
            case _:
                return None
        onward = successors(each, pc)
        if not all(start < to <= end for to in onward):
            return None
        passes = _PASSES if min(onward) <= pc else passes
        for more, longer in map(reader.of, expressions(each)):
            reads, steps = reads | more, steps + longer
    # A `Watch` leaves the locals as it found them, which is cleared. So those that it writes tell it nothing.
    reads &= ~writes
    lasting = _bits(0, program.first_local)
    if writes & lasting or reads & (~lasting | _bits(program.stack.start, len(program.stack))):
        return None
    return Check(steps * passes, start, last, end, reads)


class Unchanged:
    """Writes into one function, which must call `written` for every slot that it writes but the locals."""

    def __init__(self, e: Expressions, pcs: Sequence[int], watching: Watching) -> None:
        self.e, self.f = e, e.f
        reader, program, reached = _Reader(e), e.program, set(pcs)
        found = (
            _check_at(pc, each.end, reached, reader, watching)
            for pc in pcs
            if isinstance(each := program.code[pc], code.Watch)
            and each.purposes == Watching.INVARIANTS
            and watching & Watching.INVARIANTS
            and pc + 1 < each.end < len(program.code)
        )
        worthy = (check for check in found if check and check.steps >= _WORTH_PASSING_OVER)
        self.checks = {check.start: check for check in sorted(worthy, reverse=True)[:_MOST_CHECKS]}
        self._bit = {start: 1 << number for number, start in enumerate(self.checks)}
        self._held = self.f.reserve("i64") if self.checks else ""
        self._work = {start: self.f.reserve("i64") for start in self.checks}
        """What each charged to the meter. It is charged again, so that the engines stop alike."""

    def forget(self) -> None:
        """At the start of a game."""
        if self.checks:
            self.f.set(self._held, 0)

    def written(self, slot: int, size: int) -> None:
        slots = _bits(slot, size) if self.checks else 0
        if stale := sum(self._bit[start] for start, check in self.checks.items() if check.reads & slots):
            self.f.set(self._held, self.f.let(f"and i64 {self.f.get(self._held)}, {~stale}"))

    def enter(self, start: int, at: Callable[[int], str]) -> None:
        """Jumps past a check that still holds, and otherwise runs on into it."""
        f, meter, work = self.f, self.e.meter, self._work[start]
        held = f.get(self._held)
        with f.when(f.truth(Value(f.let(f"and i64 {held}, {self._bit[start]}")))):
            self.e.check(f.compare("sle", f.add(meter, f.get(work)), constant(limits.WORK)))
            f.jump(at(self.checks[start].end))
            f.label(f.name())
        f.set(work, f.get(meter))

    def leave(self, start: int) -> None:
        """Where a check has held."""
        f, work = self.f, self._work[start]
        f.set(work, f.let(f"sub i64 {f.get(self.e.meter)}, {f.get(work)}"))
        f.set(self._held, f.let(f"or i64 {f.get(self._held)}, {self._bit[start]}"))
