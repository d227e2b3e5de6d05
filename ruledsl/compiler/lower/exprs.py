"""Builds the machine's expressions, working out at once whatever is constant."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.instructions import (
    BITS_PER_SLOT,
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
    Function,
    Load,
    Operator,
    Trail,
    Var,
    operands,
)

FALSE = Const(0)
TRUE = Const(1)
NOTHING = Const(NONE)
_NEUTRAL = {"+": 0, "-": 0, "|": 0, "<<": 0, ">>": 0, "*": 1, "//": 1}
"""The operand on the right that leaves the other as it is."""
_ONE_STEP = {Const, Var, Charge}


def wrap(value: Expr | int) -> Expr:
    return Const(value) if isinstance(value, int) else value


def op(operator: Operator, left: Expr | int, right: Expr | int, fault: int | None = None) -> Expr:
    left, right = wrap(left), wrap(right)
    if isinstance(right, Const):
        if isinstance(left, Const):
            result = OPERATORS[operator](left.value, right.value)
            if fault is None or abs(result) <= BIGGEST_NUMBER:
                return Const(result)
        if right.value == _NEUTRAL.get(operator):
            return left
    if operator in ("+", "|") and left == FALSE:
        return right
    return Binary(operator, left, right, fault)


def add(left: Expr | int, right: Expr | int) -> Expr:
    return op("+", left, right)


def cell(row: Expr | int, width: int, column: Expr | int) -> Expr:
    """The index of an entry in a table that is laid out row by row."""
    return add(op("*", row, width), column)


def eq(left: Expr | int, right: Expr | int) -> Expr:
    return op("==", left, right)


def ne(left: Expr | int, right: Expr | int) -> Expr:
    return op("!=", left, right)


def bit(mask: Expr | int, number: Expr | int) -> Expr:
    return op("&", op(">>", mask, number), 1)


def cond(test: Expr, then: Expr | int, otherwise: Expr | int) -> Expr:
    if isinstance(test, Const):
        return wrap(then if test.value else otherwise)
    return Cond(test, wrap(then), wrap(otherwise))


def not_(test: Expr) -> Expr:
    match test:
        case Binary("==", left, right):
            return Binary("!=", left, right)
        case Binary("!=", left, right):
            return Binary("==", left, right)
    return eq(test, 0)


def and_(*tests: Expr) -> Expr:
    """The last, if all before it hold, or else 0."""
    kept = [test for test in tests if test != TRUE]
    if len(kept) <= 1:
        return kept[0] if kept else TRUE
    half = len(kept) // 2  # Balanced, so that a long list does not nest deeply.
    return cond(and_(*kept[:half]), and_(*kept[half:]), 0)


def or_(*tests: Expr) -> Expr:
    kept = [test for test in tests if test != FALSE]
    if len(kept) <= 1:
        return kept[0] if kept else FALSE
    half = len(kept) // 2
    return cond(or_(*kept[:half]), 1, or_(*kept[half:]))


def total(terms: Iterable[Expr]) -> Expr:
    result: Expr = FALSE
    for term in terms:
        result = add(result, term)
    return result


def between(value: Expr, low: int, high: int) -> Expr:
    """`value` is worked out twice, so it should be cheap."""
    return and_(op("<=", low, value), op("<=", value, high))


def member(first: int, index: Expr | int) -> Expr:
    """The thing at an index that is known to be in range. `offset` sees through this."""
    return add(index, first)


def offset(value: Expr, first: int, count: int) -> Expr | None:
    """The index of a thing among its kind, where that needs no check."""
    match value:
        case Const(constant) if 0 <= constant - first < count:
            return Const(constant - first)
        case Binary("+", index, Const(constant), None) if constant == first >= FIRST_SYMBOL:
            return index
    return None


def at_index(array: Load, index: Expr | int) -> Load:
    return Load(array.slot, array.size, wrap(index))


def is_cheap(expr: Expr) -> bool:
    """Whether working it out twice costs no more than keeping it."""
    match expr:
        case Const() | Var() | Load(_, _, Const() | Var()):
            return True
        case Binary("+", Const() | Var() | Load(_, _, Const()), Const(), None):
            return True
    return False


def reads_state(expr: Expr) -> bool:
    return isinstance(expr, Load | Apply) or any(map(reads_state, operands(expr)))


def cost(expr: Expr, known: dict[int, tuple[Expr, int]], functions: Sequence[Function]) -> int:
    """The steps that it takes at worst, leaving out whatever charges for itself as it runs.

    `known` remembers them, since expressions share their parts.
    """
    if type(expr) in _ONE_STEP:
        return 1
    if id(expr) not in known:
        steps = 1
        for operand in operands(expr):
            steps += 1 if type(operand) in _ONE_STEP else cost(operand, known, functions)
        if isinstance(expr, Fold):
            charged = isinstance(expr.body, Charge)
            steps += (
                expr.count // BITS_PER_SLOT
                if charged
                else (expr.count - 1) * cost(expr.body, known, functions)
            )
        elif isinstance(expr, (Flood, Trail)):
            # A board has a few links for each node. Where that comes to much, each pass charges for itself.
            steps += expr.graph.nodes // (1 if isinstance(expr, Trail) else BITS_PER_SLOT)
            repeated = [each for each in operands(expr) if not isinstance(each, Charge | Const)]
            steps += expr.graph.nodes * sum(cost(each, known, functions) for each in repeated)
        elif isinstance(expr, Apply):
            steps += cost(functions[expr.function].body, known, functions)
        known[id(expr)] = (expr, steps)
    return known[id(expr)][1]
