"""What can be told of an expression without running it: its size, its checks, and searches worth sharing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from attrs import frozen

from ruledsl.machine.instructions import (
    PC,
    Apply,
    Binary,
    Charge,
    Cond,
    Const,
    Count,
    Expr,
    Flood,
    Fold,
    Guard,
    Index,
    Let,
    Load,
    Say,
    Trail,
    Var,
    Watching,
    expressions,
    narrowing_operands,
    operands,
    successors,
)
from ruledsl.machine.program import Program
from ruledsl.machine.reach import reachable

_ALLOWANCES = (600, 150, 40)
_ROOM = 20_000
_LINES_A_STEP = 2
_NOWHERE = Const(-(2**40))
_ROW_SLOTS = range(6, 63)
"""Fewer are as quickly compared one by one, and more do not fit in a mask."""
_ROW_STEPS = 24
"""A row that falls through is written a second time, and so is each row within it."""
_SHARED_SAVING = 8
"""A shared search counts as this many times shorter: a guess, since the sharing may yet fall through."""
_APPLY_STEPS = 4
"""The call alone, since a function's body is written only once."""
_NARROWING_STEPS = 20
_GRAPH_STEPS = 40


@frozen
class Search:
    """Asks whether `member` is `sought` for some `var` below `count`. The members depend on the state alone.

    This is how rules ask whether a space holds a piece, and they mostly ask it of every space.
    """

    var: int
    count: int
    member: Expr
    sought: Expr


@frozen
class Row:
    """Asks whether a slot of a short array holds `sought`, which depends on the state alone.

    This is how rules ask whether a space is empty, or whose it is.
    """

    place: Load
    sought: Expr


def may_fail(expr: Expr) -> bool:
    """Whether it has a check of the rules' own. Any function is taken to have one."""
    if isinstance(expr, Index | Guard | Charge | Apply | Trail) or (
        isinstance(expr, Binary) and expr.fault is not None
    ):
        return True
    return True in [may_fail(operand) for operand in operands(expr)]


def may_charge(expr: Expr) -> bool:
    """Whether it adds to the meter of work. Any function is taken to."""
    return isinstance(expr, Charge | Apply | Trail) or True in [may_charge(each) for each in operands(expr)]


def free_variables(expr: Expr) -> set[int]:
    match expr:
        case Var():
            return {expr.id}
        case Let():
            return free_variables(expr.value) | (free_variables(expr.body) - {expr.var})
        case Fold():
            ends = [free_variables(end) for end in narrowing_operands(expr.within)]
            carried = () if expr.carried is None else (expr.carried,)
            return (free_variables(expr.body) - {expr.var}).union(*ends, carried)
        case Flood() | Trail():
            return set().union(*map(free_variables, operands(expr))) - {expr.graph.link, expr.graph.node}
    return set().union(*[free_variables(operand) for operand in operands(expr)])


def _sides(test: Expr, inner: set[int]) -> tuple[Expr, Expr] | None:
    """Reads a test as `member == sought`, where only the member mentions the `inner` variables."""
    match test:
        case Binary("==", left, right):
            for member, sought in ((left, right), (right, left)):
                outer = free_variables(sought)
                if outer and not outer & inner:
                    return member, sought
        case Let(var, value, body):
            if sides := _sides(body, inner | {var}):
                return Let(var, value, sides[0]), sides[1]
        case Cond(first, second, Const(0)):
            for condition, rest in ((first, second), (second, first)):
                if sides := _sides(rest, inner):
                    return Cond(condition, sides[0], _NOWHERE), sides[1]
    return None


def _overhead(expr: Expr) -> int:
    if isinstance(expr, Apply):
        return _APPLY_STEPS
    if isinstance(expr, Flood | Trail):
        return _GRAPH_STEPS
    return _NARROWING_STEPS if isinstance(expr, Fold) and expr.within else 0


def worked_out(program: Program, pcs: Iterable[int]) -> list[Expr]:
    """The expressions that native code has for some instructions, with the body of every function."""
    instructions = (program.code[pc] for pc in pcs)
    own = [expr for each in instructions if not isinstance(each, Say | Count) for expr in expressions(each)]
    return own + [function.body for function in program.functions]


def rough_lines(program: Program, watching: Watching) -> int:
    """About how much LLVM a large program's play comes to, at a tenth of the cost of writing it."""
    reached = reachable(program, [program.initial[PC]], partial(successors, watching=watching))
    return _LINES_A_STEP * sum(map(Shapes(0).size, worked_out(program, reached)))


def suited_to(work: Sequence[Expr]) -> Shapes:
    """The larger a game, the less of it is written out, or LLVM would take too long."""
    for allowance in _ALLOWANCES:
        shapes = Shapes(allowance)
        if sum(map(shapes.size, work)) <= _ROOM:
            return shapes
    return Shapes(0)


class Shapes:
    """`allowance` is the most steps that a group may come to when it is written out without a loop."""

    def __init__(self, allowance: int) -> None:
        self.allowance = allowance
        # Each expression is kept beside its answer, so that its id is never used again.
        self._steps: dict[int, tuple[Expr, int]] = {}
        self._searches: dict[int, tuple[Expr, Search | None]] = {}

    def steps(self, expr: Expr) -> int:
        """About the operations that it takes at worst."""
        if id(expr) not in self._steps:
            inner = sum([self.steps(operand) for operand in operands(expr)])
            inner *= expr.count if isinstance(expr, Fold) else 1
            inner *= expr.graph.nodes if isinstance(expr, Flood | Trail) else 1
            inner += _overhead(expr)
            self._steps[id(expr)] = expr, 1 + inner // (_SHARED_SAVING if self.search(expr) else 1)
        return self._steps[id(expr)][1]

    def size(self, expr: Expr) -> int:
        """About the operations that it takes to write."""
        inner = sum([self.size(operand) for operand in operands(expr)])
        if isinstance(expr, Fold) and expr.within is None and self.written_out(expr.count, [expr.body]):
            inner *= expr.count
        return 1 + _overhead(expr) + inner // (_SHARED_SAVING if self.search(expr) else 1)

    def written_out(self, count: int, work: Sequence[Expr]) -> bool:
        return count <= 1 or count * sum(map(self.steps, work)) <= self.allowance

    def row(self, expr: Binary) -> Row | None:
        if self.allowance and expr.op in ("==", "!="):
            for place, sought in ((expr.left, expr.right), (expr.right, expr.left)):
                if (
                    isinstance(place, Load)
                    and place.size in _ROW_SLOTS
                    and self.steps(expr) <= _ROW_STEPS
                    and free_variables(place)
                    and not free_variables(sought)
                ):
                    return Row(place, sought)
        return None

    def search(self, expr: Expr) -> Search | None:
        """For a comparison of a `find` with -1."""
        match expr:
            case Binary("==" | "!=", Fold("find", var, count, body, None), Const(-1)):
                if id(expr) not in self._searches:
                    sides = _sides(body, {var}) if self.written_out(count, [body]) else None
                    shared = sides and free_variables(sides[0]) <= {var}
                    self._searches[id(expr)] = expr, Search(var, count, *sides) if sides and shared else None
                return self._searches[id(expr)][1]
        return None
