"""Lowers values: numbers, arithmetic, and the way in to names, groups and claims."""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledsl.compiler import cards, claims, defines, fitting, groups, names
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import NO_VALUE, PLAYER, TRUTH, Type, Value, constant, number
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.instructions import NONE, Const, Expr, Operator
from ruledsl.syntax.tree import Node


def value(cx: Context, scope: Scope, node: Node) -> Value:
    with cx.visiting(node):
        if node in scope.rolls:
            return scope.rolls[node]
        return _LOWERINGS[node.kind](cx, scope, node)


def truth(cx: Context, scope: Scope, node: Node) -> Expr:
    return of_type(cx, scope, node, TRUTH).expr


def amount(cx: Context, scope: Scope, node: Node) -> Value:
    return fitting.as_number(cx, value(cx, scope, node), node)


def player(cx: Context, scope: Scope, node: Node) -> Value:
    return of_type(cx, scope, node, PLAYER)


def pile(cx: Context, scope: Scope, node: Node) -> Value:
    found = value(cx, scope, node)
    if found.type.sort != "pile":
        raise fitting.wrong_type(node, found, Type("pile"))
    return found


def of_type(cx: Context, scope: Scope, node: Node, wanted: Type) -> Value:
    return fitting.fit(cx, beside(cx, scope, node, wanted), wanted, node)


def beside(cx: Context, scope: Scope, node: Node, other: Type) -> Value:
    """A value that is to be matched with another. Beside a word, a name is a word if it can be."""
    is_word = node.kind == "name" and node.word in cx.world.words and node.word not in scope.names
    if is_word and other.sort in ("word", "face"):
        return cx.world.word(node.word)
    return value(cx, scope, node)


def guard(cx: Context, scope: Scope, node: Node | None) -> Expr:
    """The condition of `, if ...` or `, unless ...`."""
    if node is None:
        return x.TRUE
    test = truth(cx, scope, node.args[1])
    return test if node.word == "if" else x.not_(test)


def fixed(cx: Context, node: Node, wanted: Type | None = None) -> tuple[int, Type]:
    """A value that is settled before play."""
    scope = Scope(setting_up=True)
    found = value(cx, scope, node) if wanted is None else of_type(cx, scope, node, wanted)
    if not isinstance(found.expr, Const):
        hint = "Use plain numbers, parameters and defines made of them, within a billion either side of 0."
        raise Mistake(node, f"'{node.span.text}' must be known before play begins", hint)
    return found.expr.value, found.type


def fixed_number(cx: Context, node: Node, low: int = -BIGGEST_NUMBER, high: int = BIGGEST_NUMBER) -> int:
    found, _ = fixed(cx, node, Type("number"))
    if not low <= found <= high:
        message = f"{found:,} is too {'small' if found < low else 'large'} here"
        raise Mistake(node, message, f"The limit is from {low:,} to {high:,}.")
    return found


def arithmetic(cx: Context, operator: Operator, left: Value, right: Value) -> Value:
    """`+`, `-` or `*`, checked for overflow unless the declared ranges rule it out."""
    ends = [
        OPERATORS[operator](a, b)
        for a in (left.type.low, left.type.high)
        for b in (right.type.low, right.type.high)
    ]
    fault = None
    if max(map(abs, ends)) > BIGGEST_NUMBER:
        fault = cx.e.fault(
            "arithmetic", f"a number overflows: the limit is {BIGGEST_NUMBER:,} either side of 0"
        )
    result = x.op(operator, left.expr, right.expr, fault)
    return Value(result, number(min(ends), max(ends)), stable=isinstance(result, Const))


def _number(cx: Context, scope: Scope, node: Node) -> Value:
    digits = node.args[-1].word
    if len(digits.lstrip("0")) > 10 or abs(int(digits[-12:])) > BIGGEST_NUMBER:
        raise Mistake(node, "this number is too large", f"Numbers go up to {BIGGEST_NUMBER:,}.")
    return constant(int(digits[-12:]) * (-1 if node.kind == "negative" else 1), Type("number"))


def _constant(cx: Context, scope: Scope, node: Node) -> Value:
    return constant(NONE, NO_VALUE) if node.word == "none" else constant(int(node.word == "true"), TRUTH)


def _dice(cx: Context, scope: Scope, node: Node) -> Value:
    hint = f"Roll them on a line of their own first: roll {node.word} as face"
    raise Mistake(node, "dice can be thrown only by 'roll'", hint)


def _arith(cx: Context, scope: Scope, node: Node) -> Value:
    left, right = amount(cx, scope, node.args[0]), amount(cx, scope, node.args[2])
    if node.args[1].word != "modulo":
        return arithmetic(cx, node.args[1].word, left, right)
    remainder = x.op("%", left.expr, _divisor(cx, right, node.args[2]))
    return Value(remainder, number(min(right.type.low + 1, 0), max(right.type.high - 1, 0)))


def _extreme(cx: Context, scope: Scope, node: Node) -> Value:
    left, right = (amount(cx, scope, each) for each in node.args[1:])
    operator: Operator = "min" if node.word == "lower" else "max"
    pick = OPERATORS[operator]
    extent = number(pick(left.type.low, right.type.low), pick(left.type.high, right.type.high))
    return Value(x.op(operator, left.expr, right.expr), extent)


def _divide(cx: Context, scope: Scope, node: Node) -> Value:
    left, right = amount(cx, scope, node.args[0]), amount(cx, scope, node.args[1])
    divisor = _divisor(cx, right, node.args[1])
    if node.args[2].word == "down":
        quotient = x.op("//", left.expr, divisor)
    else:
        quotient = x.op("-", 0, x.op("//", x.op("-", 0, left.expr), divisor))
    most = max(abs(left.type.low), abs(left.type.high))
    return Value(quotient, number(0 if min(left.type.low, right.type.low) >= 0 else -most, most))


def _divisor(cx: Context, divisor: Value, node: Node) -> Expr:
    if node.kind == "number" and divisor.expr == x.FALSE:
        raise Mistake(node, "this divides by zero", "Divide by another number.")
    wording = f"there is a division by zero: '{node.span.text}' is 0"
    return cx.e.share(divisor.expr, lambda it: cx.e.guard(x.ne(it, 0), it, "arithmetic", wording))


def _earlier(cx: Context, scope: Scope, node: Node) -> Value:
    return names.lookup(cx, in_the_past(scope, node), node.args[1])


def in_the_past(scope: Scope, node: Node) -> Scope:
    needs_period(scope, node, "earlier")
    return evolve(scope, past=True)


def needs_period(scope: Scope, node: Node, word: str) -> None:
    if scope.watcher is None or scope.watcher.when == "always":
        hint = (
            "Use it in a scenario, or where a line says 'after each turn' or the like. Rules can use a mark."
        )
        raise Mistake(node, f"'{word}' has no span of play to look back over here", hint)


def _some(cx: Context, scope: Scope, node: Node) -> Value:
    hint = "Write 'the ...' for the only one, or use 'for each', 'let ... choose' or 'draw' to get one."
    raise Mistake(node, f"'{node.span.text}' may be any of several, but one value is needed here", hint)


def _the(cx: Context, scope: Scope, node: Node) -> Value:
    noun = node.args[0].args[0]
    if noun.kind == "noun_range" and noun.word == "distance":
        return names.distance(cx, scope, *noun.args[1].args)
    if is_top(cx, node):
        return cards.top(cx, scope, noun.args[1])
    return groups.only(cx, groups.group(cx, scope, node.args[0]), node)


def is_top(cx: Context, node: Node) -> bool:
    """Whether this is `the top of STACK`."""
    while node.kind == "brackets":
        node = node.args[0]
    if node.kind != "the" or any(node.args[0].args[1:]):
        return False
    noun = node.args[0].args[0]
    defined = any(term == "t_relation" and name == "top" for term, _, name in cx.world.defines)
    return bool(noun.kind == "noun_of" and noun.word == "top" and not defined)


def _the_first(cx: Context, scope: Scope, node: Node) -> Value:
    found = groups.group(cx, scope, node.args[0])
    if found.type.sort == "card":
        hint = "Write 'the top of' a stack, or 'the card ... with the lowest' of some field."
        raise Mistake(node, "cards lie in no order that would make one the first", hint)
    return groups.pick(cx, found, groups.fold(cx, "find", found))


def _the_one(cx: Context, scope: Scope, node: Node) -> Value:
    noun, key = node.args
    return names.follow(cx, scope, groups.only(cx, groups.bare(cx, scope, noun), noun), key)


def _count(cx: Context, scope: Scope, node: Node) -> Value:
    found = groups.group(cx, scope, node.args[1], other=node.args[0])
    return Value(groups.size(cx, found), number(0, found.most))


def _aggregate(cx: Context, scope: Scope, node: Node) -> Value:
    how, key, other, group = node.args
    found = groups.group(cx, scope, group, other=other)
    types = []

    def term(index: Expr) -> Expr:
        each = fitting.as_number(cx, names.follow(cx, scope, found.item(index), key), key)
        types.append(each.type)
        if how.word == "total":
            return cx.e.share(
                found.copies(index), lambda copies: x.cond(copies, x.op("*", copies, each.expr), 0)
            )
        return x.cond(
            found.copies(index), each.expr if how.word == "highest" else x.op("-", 0, each.expr), NONE
        )

    folded = cx.e.fold("sum" if how.word == "total" else "max", found.count, term)
    low, high = types[0].low, types[0].high
    if how.word == "total":
        extent = Type("number", low=min(low, 0) * found.most, high=max(high, 0) * found.most)
        return _checked_total(cx, folded, extent)
    if how.word == "lowest":
        folded = cx.e.share(folded, lambda best: x.cond(x.eq(best, NONE), NONE, x.op("-", 0, best)))
    return Value(folded, number(low, high).or_none())


def _checked_total(cx: Context, total: Expr, extent: Type) -> Value:
    if max(-extent.low, extent.high) > BIGGEST_NUMBER:
        wording = f"a total overflows: the limit is {BIGGEST_NUMBER:,} either side of 0"
        within = (-BIGGEST_NUMBER, BIGGEST_NUMBER)
        total = cx.e.share(total, lambda it: cx.e.guard(x.between(it, *within), it, "arithmetic", wording))
    return Value(total, number(extent.low, extent.high))


def _logic(cx: Context, scope: Scope, node: Node) -> Value:
    tests = []
    for part in node.args:
        with cx.mistakes.catching():
            tests.append(truth(cx, scope, part))
    return Value((x.and_ if node.kind == "both" else x.or_)(*tests), TRUTH)


_LOWERINGS: dict[str, Callable[[Context, Scope, Node], Value]] = {
    "number": _number,
    "negative": _number,
    "constant": _constant,
    "dice": _dice,
    "arith": _arith,
    "divide": _divide,
    "extreme": _extreme,
    "earlier": _earlier,
    "some": _some,
    "the": _the,
    "the_one": _the_one,
    "the_first": _the_first,
    "count": _count,
    "aggregate": _aggregate,
    "both": _logic,
    "either": _logic,
    "brackets": lambda cx, scope, node: value(cx, scope, node.args[0]),
    "name": lambda cx, scope, node: names.lookup(cx, scope, node.args[0]),
    "numbered": lambda cx, scope, node: names.numbered(cx, node),
    "get": lambda cx, scope, node: names.step(cx, scope, value(cx, scope, node.args[0]), node.args[1], node),
    "call": lambda cx, scope, node: defines.call(cx, scope, node),
    "claim": lambda cx, scope, node: Value(claims.claim(cx, scope, node), TRUTH),
    "happened": lambda cx, scope, node: Value(claims.happened(cx, scope, node), TRUTH),
    "each_of": _some,
}
