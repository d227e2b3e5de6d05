"""How much code an expression makes, and so which groups are worth writing out without a loop."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.machine.code import Binary, Cond, Expr, Fold, Guard, Index, Let, Load, Lookup


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Binary():
            return expr.left, expr.right
        case Load() | Lookup():
            return (expr.index,)
        case Cond():
            return expr.test, expr.then, expr.otherwise
        case Index():
            return (expr.value,)
        case Let():
            return expr.value, expr.body
        case Guard():
            return expr.test, expr.value
        case Fold():
            return (expr.body,)
    return ()


def may_fail(expr: Expr) -> bool:
    """Whether it has a check of the rules' own."""
    if isinstance(expr, Index | Guard) or (isinstance(expr, Binary) and expr.fault is not None):
        return True
    return any(map(may_fail, operands(expr)))


class Costs:
    """`allowance` is the most steps that a group may come to when it is written out."""

    def __init__(self, allowance: int) -> None:
        self.allowance = allowance
        # Each expression is kept beside its figure, so that its id is never used again.
        self._steps: dict[int, tuple[Expr, int]] = {}

    def steps(self, expr: Expr) -> int:
        """The operations that it takes at worst."""
        if id(expr) not in self._steps:
            inner = sum([self.steps(operand) for operand in operands(expr)])
            self._steps[id(expr)] = expr, 1 + inner * (expr.count if isinstance(expr, Fold) else 1)
        return self._steps[id(expr)][1]

    def written_out(self, count: int, work: Sequence[Expr]) -> bool:
        return count <= 1 or count * sum(map(self.steps, work)) <= self.allowance
