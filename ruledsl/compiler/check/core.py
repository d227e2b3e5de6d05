"""Builds typed values and groups, working out at once whatever is constant."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Literal

from attrs import evolve

from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Constant, Things
from ruledsl.compiler.typed.types import NUMBER, TRUTH, Type, exactly, number
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.instructions import NONE, Operator
from ruledsl.machine.program import FaultKind
from ruledsl.syntax import ast


def const(node: ast.Node, value: int, type_: Type = NUMBER) -> Const:
    return Const(exactly(value, type_), node, value)


def declared(node: ast.Node, constant: Constant) -> Const:
    return const(node, constant.value, constant.type)


def truth(node: ast.Node, holds: bool) -> Const:
    return Const(TRUTH, node, int(holds))


def variable(local: Local, node: ast.Node | None = None) -> Typed:
    local.used = True
    if local.alias is not None:
        return evolve(local.alias, node=node or local.node)
    return t.Variable(local.type, node or local.node, local)


def retyped(value: Typed, type_: Type) -> Typed:
    return value if type_ == value.type else evolve(value, type=type_)


def _operand(value: Typed | int, beside: Typed) -> Typed:
    return Const(NUMBER, beside.node, value) if isinstance(value, int) else value


def op(
    operator: Operator,
    left: Typed,
    right: Typed | int,
    type_: Type = NUMBER,
    *,
    at: ast.Node | None = None,
    may_overflow: bool = False,
    lazy: bool = False,
) -> Typed:
    right, node = _operand(right, left), at or left.node
    if isinstance(left, Const) and isinstance(right, Const):
        result = OPERATORS[operator](left.value, right.value)
        if not may_overflow or abs(result) <= BIGGEST_NUMBER:
            return Const(type_, node, result)
    return t.Operation(type_, node, operator, left, right, may_overflow, lazy)


def eq(left: Typed, right: Typed | int) -> Typed:
    return op("==", left, right, TRUTH)


def ne(left: Typed, right: Typed | int) -> Typed:
    return op("!=", left, right, TRUTH)


def at_most(left: Typed, right: Typed | int) -> Typed:
    return op("<=", left, right, TRUTH)


def negative(value: Typed) -> Typed:
    return op("-", _operand(0, value), value)


def bit(mask: Typed, place: Typed) -> Typed:
    return op("&", op(">>", mask, place), 1, TRUTH)


def cell(row: Typed, width: int, column: Typed) -> Typed:
    """The index of an entry in a table that is laid out row by row."""
    return op("+", op("*", row, width), column)


def nth(things: Things, index: Typed, *, lazy: bool = False) -> Typed:
    """The thing at an index that is known to be in range."""
    return op("+", index, things.first, things.type, lazy=lazy)


def choice(test: Typed, then: Typed | int, otherwise: Typed | int, type_: Type) -> Typed:
    then, otherwise = _operand(then, test), _operand(otherwise, test)
    if isinstance(test, Const) and isinstance(chosen := then if test.value else otherwise, Const):
        return retyped(chosen, type_)
    return t.Choice(type_, test.node, test, then, otherwise)


def not_(test: Typed) -> Typed:
    return truth(test.node, not test.value) if isinstance(test, Const) else t.Not(TRUTH, test.node, test)


def logic(node: ast.Node, tests: Sequence[Typed], *, every: bool) -> Typed:
    kept = [test for test in tests if not (isinstance(test, Const) and bool(test.value) == every)]
    if not kept:
        return truth(node, every)
    if len(kept) == 1 or isinstance(kept[0], Const):
        return kept[0]
    return t.Logic(TRUTH, node, every, tuple(kept))


def and_(*tests: Typed) -> Typed:
    return logic(tests[0].node, tests, every=True)


def or_(*tests: Typed) -> Typed:
    return logic(tests[0].node, tests, every=False)


def between(value: Typed, low: int, high: int) -> Typed:
    """`value` is worked out twice, so it should be shared."""
    return and_(at_most(_operand(low, value), value), at_most(value, high))


def share(value: Typed, use: Callable[[Typed], Typed]) -> Typed:
    """Lets `use` mention a value several times, while it is worked out once."""
    if isinstance(value, Const | t.Variable):
        return use(value)
    local = Local("", value.type, value.node)
    body = use(variable(local))
    return t.Let(body.type, body.node, local, value, body)


def guard(test: Typed, value: Typed, kind: FaultKind, *wording: str | Typed) -> Typed:
    if isinstance(test, Const) and test.value:
        return value
    return t.Guard(value.type, value.node, test, value, kind, wording)


def within_limits(total: Typed, low: int, high: int) -> Typed:
    """A total that may be anywhere from `low` to `high`, checked for overflow unless that rules it out."""
    if max(-low, high) <= BIGGEST_NUMBER:
        return total
    wording = f"a total overflows: the limit is {BIGGEST_NUMBER:,} either side of 0"
    return share(
        total, lambda it: guard(between(it, -BIGGEST_NUMBER, BIGGEST_NUMBER), it, "arithmetic", wording)
    )


def index(value: Typed, among: range, node: ast.Node) -> Typed:
    """Where a thing or a space stands among its kind. In play, none has no such place."""
    if isinstance(value, Const) and value.value in among:
        return Const(NUMBER, node, value.value - among.start)
    return t.Index(NUMBER, node, value, among)


def table(entries: tuple[int, ...], at: Typed, type_: Type, *, lazy: bool = False) -> Typed:
    if isinstance(at, Const):
        return Const(type_, at.node, entries[at.value])
    return t.Table(type_, at.node, entries, at, lazy)


# --- Groups -------------------------------------------------------------------------------------------


def listing(node: ast.Node, type_: Type, members: tuple[int, ...] | range) -> Group:
    return t.Listing(type_, node, len(members), len(members), members)


def everything(node: ast.Node, things: Things) -> Group:
    return listing(node, things.type, things.values)


def member_of(group: Group, name: str = "") -> Local:
    return Local(name, group.type, group.node)


def where(base: Group, test: Callable[[Typed], Typed], *, bar: str = "") -> Group:
    member = member_of(base)
    return t.Filtered(
        base.type, base.node, base.count, base.most, base, member, test(variable(member)), bar=bar
    )


def contains(group: Group, value: Typed) -> Typed:
    if isinstance(group, t.Listing) and isinstance(value, Const):
        return truth(value.node, value.value in group.members)
    return t.Member(TRUTH, value.node, group, value)


def size(group: Group, node: ast.Node) -> Typed:
    if isinstance(group, t.Joined):  # Piles' sizes are public, and take no counting.
        sizes = (size(part, node) for part in group.parts)
        return reduce(lambda a, b: op("+", a, b, number(0, group.most)), sizes)
    plain = group
    while isinstance(plain, t.Defined) and isinstance(plain.function.body, Group):
        plain = plain.function.body
    type_ = number(0, group.most)
    return Const(type_, node, plain.count) if isinstance(plain, t.Listing) else t.Size(type_, node, group)


def fold(
    how: Literal["any", "sum", "max"], group: Group, body: Callable[[Typed], Typed], type_: Type
) -> Typed:
    member = member_of(group)
    return t.Fold(type_, group.node, how, group, member, body(variable(member)))


def quantify(word: str, group: Group, test: Callable[[Typed], Typed]) -> Typed:
    """Whether the test holds for `a` member, for `every` one, or for `no` one."""
    witnessed = fold("any", group, (lambda it: not_(test(it))) if word == "every" else test, TRUTH)
    return witnessed if word == "a" else not_(witnessed)


def pick(how: Literal["first", "only", "alone"], group: Group, node: ast.Node) -> Typed:
    return t.Pick(group.type.or_none(), node, how, group)


def first(group: Group, node: ast.Node, wording: str = "") -> Typed:
    """`put a marker ...`: any will do, so it is the first. With none, play fails."""
    wording = wording or f"nothing is '{node.span.text}'"
    picked = share(pick("first", group, node), lambda it: guard(ne(it, NONE), it, "rule", wording))
    return retyped(picked, group.type)


def candidates(group: Group) -> tuple[int, ...] | range | None:
    """What a group is drawn from, if that is known before play."""
    source = t.origin(group)
    return source.members if isinstance(source, t.Listing | t.Row) else None


def pile_of(group: Group) -> Typed | None:
    """The one pile that a group's cards are in. Within a define, it is in that define's terms."""
    source = t.origin(group)
    return source.pile if isinstance(source, t.Cards) else None
