"""Numbers, arithmetic, `and` and `or`."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import bundles, coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.types import NO_VALUE, number
from ruledsl.compiler.typed.values import Const, Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.instructions import NONE, Operator
from ruledsl.syntax import ast

_SIGNS: dict[str, Operator] = {"+": "+", "-": "-", "*": "*"}


def arithmetic(operator: Operator, left: Typed, right: Typed, at: ast.Node) -> Typed:
    """`+`, `-` or `*`, checked for overflow unless the declared ranges rule it out."""
    ends = [
        OPERATORS[operator](a, b)
        for a in (left.type.low, left.type.high)
        for b in (right.type.low, right.type.high)
    ]
    may_overflow = max(map(abs, ends)) > BIGGEST_NUMBER
    return core.op(operator, left, right, number(min(ends), max(ends)), at=at, may_overflow=may_overflow)


def combined(sign: str, left: Typed, right: Typed, at: ast.Node) -> Typed:
    """`A less B` is the difference, or 0 where that would be below 0."""
    if sign != "less":
        return arithmetic(_SIGNS[sign], left, right, at)
    difference = arithmetic("-", left, right, at)
    return core.op("max", difference, 0, number(max(0, difference.type.low), max(0, difference.type.high)))


@check_value.case(ast.Number, ast.Negative)
def literal(cx: Checker, scope: Scope | None, node: ast.Number | ast.Negative) -> Const:
    digits, sign = (node.text, 1) if isinstance(node, ast.Number) else (node.number.text, -1)
    if len(digits.lstrip("+-0")) > 10 or abs(int(digits[-12:])) > BIGGEST_NUMBER:
        raise Mistake(node, "this number is too large", f"Numbers go up to {BIGGEST_NUMBER:,}.")
    return core.const(node, sign * int(digits[-12:]))


@check_value.case(ast.Constant)
def _constant(cx: Checker, scope: Scope, node: ast.Constant) -> Typed:
    word = node.word.text
    return core.const(node, NONE, NO_VALUE) if word == "none" else core.truth(node, word == "true")


@check_value.case(ast.Dice)
def _dice(cx: Checker, scope: Scope, node: ast.Dice) -> Typed:
    hint = f"Roll them on a line of their own first: roll {node.text} as face"
    raise Mistake(node, "dice can be thrown only by 'roll'", hint)


@check_value.case(ast.Quantity)
def _quantity(cx: Checker, scope: Scope, node: ast.Quantity) -> Typed:
    world, word = cx.world, node.name.text
    has_a_value = word in scope.names or word in world.constants or ("table", word) in world.properties
    if has_a_value or world.define(ast.ValueTerm, "", word):
        good = expressions.value(cx, scope, node.name)
        if (goods := bundles.goods_of(cx, good)) is not None and good.type.sort == "thing":
            return evolve(bundles.so_many(goods, good, literal(cx, scope, node.count)), node=node)
    entries = [name for name, each in world.constants.items() if each.type.sort == "thing"]
    hint = f"Write just {node.count.text}. Only goods are counted so, as in '2 wood'."
    raise cx.mistakes.unknown(node.name, f"'{word}' cannot follow a number here", entries, hint)


@check_value.case(ast.Brackets)
def _brackets(cx: Checker, scope: Scope, node: ast.Brackets) -> Typed:
    return expressions.value(cx, scope, node.inner)


@check_value.case(ast.Arith)
def _arith(cx: Checker, scope: Scope, node: ast.Arith) -> Typed:
    left, right = expressions.value(cx, scope, node.left), expressions.value(cx, scope, node.right)
    sign = node.operator.text
    if sign != "modulo" and (goods := bundles.goods_of(cx, left) or bundles.goods_of(cx, right)) is not None:
        left, right = (
            coercion.as_number(cx, side, written)
            if sign == "*" and coercion.is_numeric(cx, side.type)
            else bundles.as_bundle(cx, side, written, goods.name)
            for side, written in ((left, node.left), (right, node.right))
        )
        return bundles.ranged(goods, combined(sign, left, right, node))
    left, right = coercion.as_number(cx, left, node.left), coercion.as_number(cx, right, node.right)
    if sign != "modulo":
        return combined(sign, left, right, node)
    type_ = number(min(right.type.low + 1, 0), max(right.type.high - 1, 0))
    return core.op("%", left, _divisor(right, node.right), type_, at=node)


@check_value.case(ast.Extreme)
def _extreme(cx: Checker, scope: Scope, node: ast.Extreme) -> Typed:
    left, right = expressions.amount(cx, scope, node.left), expressions.amount(cx, scope, node.right)
    operator: Operator = "min" if node.which.text == "lower" else "max"
    pick = OPERATORS[operator]
    extent = number(pick(left.type.low, right.type.low), pick(left.type.high, right.type.high))
    return core.op(operator, left, right, extent, at=node)


@check_value.case(ast.Divide)
def _divide(cx: Checker, scope: Scope, node: ast.Divide) -> Typed:
    left, right = expressions.amount(cx, scope, node.left), expressions.amount(cx, scope, node.right)
    divisor, most = _divisor(right, node.right), max(abs(left.type.low), abs(left.type.high))
    type_ = number(0 if min(left.type.low, right.type.low) >= 0 else -most, most)
    if node.rounding.text == "down":
        return core.op("//", left, divisor, type_, at=node)
    return core.op("-", core.const(node, 0), core.op("//", core.negative(left), divisor), type_)


def _divisor(divisor: Typed, node: ast.Expr) -> Typed:
    if isinstance(node, ast.Number) and not node.text.strip("0"):
        raise Mistake(node, "this divides by zero", "Divide by another number.")
    wording = f"there is a division by zero: '{node.span.text}' is 0"
    return core.share(divisor, lambda it: core.guard(core.ne(it, 0), it, "arithmetic", wording))


@check_value.case(ast.Both, ast.Either)
def _logic(cx: Checker, scope: Scope, node: ast.Both | ast.Either) -> Typed:
    tests = []
    for part in node.parts:
        with cx.mistakes.catching():
            tests.append(expressions.truth(cx, scope, part))
    return core.logic(node, tests, every=isinstance(node, ast.Both))
