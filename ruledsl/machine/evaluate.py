"""The meaning of expressions. Each is turned into a closure once, and run many times."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import (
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

State = list[int]
Scratch = dict[int, int]
Evaluator = Callable[[State, Scratch], int]

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
    "&": operator.and_,
    "|": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": lambda left, right: 1 if left == right else 0,
    "!=": lambda left, right: 1 if left != right else 0,
    "<": lambda left, right: 1 if left < right else 0,
    "<=": lambda left, right: 1 if left <= right else 0,
}


class Tripped(Exception):
    """A check did not hold."""

    def __init__(self, fault: int) -> None:
        self.fault = fault


def evaluator(expr: Expr, tables: Sequence[Sequence[int]]) -> Evaluator:
    match expr:
        case Const(value):
            return lambda s, t: value
        case Var(var):
            return lambda s, t: t[var]
        case Load(slot, _, Const(offset)):
            fixed = slot + offset
            return lambda s, t: s[fixed]
        case Load(slot, _, Var(var)):
            return lambda s, t: s[slot + t[var]]
        case Load(slot, _, index):
            at = evaluator(index, tables)
            return lambda s, t: s[slot + at(s, t)]
        case Lookup(table, index):
            entries, at = tables[table], evaluator(index, tables)
            return lambda s, t: entries[at(s, t)]
        case Index():
            return _index(expr, evaluator(expr.value, tables))
        case Binary():
            return _binary(expr, evaluator(expr.left, tables), evaluator(expr.right, tables))
        case Cond():
            test, then = evaluator(expr.test, tables), evaluator(expr.then, tables)
            otherwise = evaluator(expr.otherwise, tables)
            return lambda s, t: then(s, t) if test(s, t) else otherwise(s, t)
        case Let():
            return _let(expr.var, evaluator(expr.value, tables), evaluator(expr.body, tables))
        case Fold():
            return _FOLDS[expr.op](expr.var, range(expr.count), evaluator(expr.body, tables))
        case Guard():
            return _guard(evaluator(expr.test, tables), evaluator(expr.value, tables), expr.fault)


def _index(expr: Index, value: Evaluator) -> Evaluator:
    low, count, fault = expr.low, expr.count, expr.fault

    def run(s: State, t: Scratch) -> int:
        offset = value(s, t) - low
        if 0 <= offset < count:
            return offset
        raise Tripped(fault)

    return run


def _binary(expr: Binary, left: Evaluator, right: Evaluator) -> Evaluator:
    apply, fault = OPERATORS[expr.op], expr.fault
    if fault is not None:

        def checked(s: State, t: Scratch) -> int:
            result = apply(left(s, t), right(s, t))
            if -BIGGEST_NUMBER <= result <= BIGGEST_NUMBER:
                return result
            raise Tripped(fault)

        return checked
    # The commonest shapes, spared a call or two.
    match expr:
        case Binary("==", _, Const(value)):
            return lambda s, t: 1 if left(s, t) == value else 0
        case Binary("==", _, _):
            return lambda s, t: 1 if left(s, t) == right(s, t) else 0
        case Binary("+", Var(var), Const(value)):
            return lambda s, t: t[var] + value
        case Binary(_, _, Const(value)):
            return lambda s, t: apply(left(s, t), value)
    return lambda s, t: apply(left(s, t), right(s, t))


def _let(var: int, value: Evaluator, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        t[var] = value(s, t)
        return body(s, t)

    return run


def _guard(test: Evaluator, value: Evaluator, fault: int) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        if test(s, t):
            return value(s, t)
        raise Tripped(fault)

    return run


def _find(var: int, indices: range, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        for t[var] in indices:
            if body(s, t):
                return t[var]
        return -1

    return run


def _only(var: int, indices: range, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        found = -1
        for t[var] in indices:
            if body(s, t):
                if found >= 0:
                    return -2
                found = t[var]
        return found

    return run


def _sum(var: int, indices: range, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        total = 0
        for t[var] in indices:
            total += body(s, t)
        return total

    return run


def _max(var: int, indices: range, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        best = NONE
        for t[var] in indices:
            best = max(best, body(s, t))
        return best

    return run


_FOLDS = {"find": _find, "only": _only, "sum": _sum, "max": _max}
