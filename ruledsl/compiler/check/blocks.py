"""Blocks of statements, and those statements that only steer: `if`, `repeat` and `for each`."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl.compiler.check import assignments, coercion, core, expressions, names
from ruledsl.compiler.check.context import Checker, Scope, add_events, check_statement
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Body
from ruledsl.compiler.typed.values import Typed
from ruledsl.syntax import ast

_IN_INVARIANTS = (ast.If, ast.Otherwise, ast.For, ast.Note, ast.Expect)


def block(cx: Checker, scope: Scope, lines: Sequence[ast.Line]) -> Body:
    return statements(cx, scope.inner(), lines)


def statements(cx: Checker, scope: Scope, lines: Sequence[ast.Line]) -> Body:
    """Names that the lines give are left in `scope`."""
    checked, at = [], 0
    while at < len(lines):
        node, end = lines[at], _end_of_statement(lines, at)
        following = lines[end] if end < len(lines) else None
        cx.enter(node)
        try:
            with cx.mistakes.catching():
                checked.append(_statement(cx, scope.followed(following), node, lines[at + 1 : end]))
        finally:
            cx.depth -= 1
        if isinstance(node, ast.End | ast.Cancel) and isinstance(following, ast.Statement):
            cx.mistakes.warn(
                following, f"this line is never reached, after '{node.span.text}'", "Move it up."
            )
        at = end
    return tuple(checked)


def _end_of_statement(lines: Sequence[ast.Line], at: int) -> int:
    """Past the lines that belong to this one: its `otherwise` lines, or its `until`."""
    node, end = lines[at], at + 1
    if isinstance(node, ast.Repeat):
        return end + (end < len(lines) and isinstance(lines[end], ast.Until))
    belonging = {ast.If: (ast.Otherwise,), ast.Unread: (ast.Otherwise, ast.Until)}.get(type(node), ())
    while end < len(lines) and isinstance(line := lines[end], belonging):
        end += 1
        if isinstance(node, ast.If) and isinstance(line, ast.Otherwise) and line.condition is None:
            break
    return end


def _statement(cx: Checker, scope: Scope, node: ast.Line, belonging: Sequence[ast.Line]) -> ast.Statement:
    try:
        if isinstance(node, ast.Unread):
            raise Echo
        if scope.monitoring and not isinstance(node, _IN_INVARIANTS):
            hint = "Use 'expect', 'if', 'for each' and 'note'."
            raise Mistake(node, "an invariant only looks, and changes nothing", hint)
        checked = check_statement(cx, scope, node, *belonging)
        return add_events(cx, scope, checked) if type(checked) in add_events.cases else checked
    except (Mistake, Echo):
        # It still gives its name, so that later uses are not called unknown.
        name = node.target if isinstance(node, ast.NAMING) else None
        if isinstance(name, ast.Word) and assignments.is_new_name(cx, name):
            scope.names[name.text] = None
            scope.own.add(name.text)
        raise


def condition(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    """The condition of a block, which is still checked if this has a mistake."""
    with cx.mistakes.catching():
        return expressions.truth(cx, scope, node)
    return core.truth(node, True)


@check_statement.case(ast.If)
def _if(cx: Checker, scope: Scope, node: ast.If, *others: ast.Otherwise) -> ast.Statement:
    branches = []
    for line in (node, *others):
        assert isinstance(line, ast.If | ast.Otherwise)
        test = core.truth(line, True) if line.condition is None else condition(cx, scope, line.condition)
        branches.append(s.Branch(test, body=block(cx, scope, line.body), span=line.span))
    return s.If(tuple(branches), span=node.span)


@check_statement.case(ast.Otherwise, ast.Until)
def _stray(cx: Checker, scope: Scope, node: ast.Otherwise | ast.Until) -> ast.Statement:
    opener = "an 'if'" if isinstance(node, ast.Otherwise) else "a 'repeat'"
    hint = f"Put it straight after the block of {opener}, lined up with that word."
    raise Mistake(node, f"this '{ast.rule_name(type(node))}' does not follow {opener}", hint)


@check_statement.case(ast.Repeat)
def _repeat(cx: Checker, scope: Scope, node: ast.Repeat, until: ast.Until | None = None) -> ast.Statement:
    """With an `until`, which is sure to follow a whole pass, the body's names last beyond it."""
    times = going = None
    if isinstance(node.bound, ast.While):
        going = condition(cx, scope, node.bound.condition)
    elif node.bound is not None:
        with cx.mistakes.catching():
            times = expressions.amount(cx, scope, node.bound)
    inner = scope.inner().opening("repeat").followed()
    body = statements(cx, inner, node.body)
    finished = None if until is None else condition(cx, inner, until.condition)
    leaves_early = any(each.name.text == "repeat" for each in node.find(ast.End))
    outlasts = until is not None and node.bound is None and not leaves_early
    if outlasts:
        scope.names.update(inner.names)
        scope.own.update(inner.own)
    return s.Repeat(times, going, finished, outlasts, body=body, span=node.span)


@check_statement.case(ast.For)
def _for(cx: Checker, scope: Scope, node: ast.For) -> ast.Statement:
    inner, loop = looping(cx, scope, node)
    body = statements(cx, inner, node.body)
    if loop is None:
        raise Echo
    return evolve(loop, body=body)


def looping(cx: Checker, scope: Scope, node: ast.For) -> tuple[Scope, s.For | None]:
    """The scope of a `for each`'s block, and the loop without it: None if its first line has a mistake."""
    name, inner = node.alias or node.group.noun.name, scope.inner().followed()
    with cx.mistakes.catching():
        if node.alias is not None:
            assignments.refuse_taken(cx, inner, node.alias)
        found, order, leader = expressions.group(cx, scope, node.group, other=node.other), None, None
        if isinstance(node.order, ast.FromSeat) and node.order.leader is not None:
            if found.type.noun != "player" or found.count != cx.world.players:
                hint = "Order others by a property."
                raise Mistake(node.order, "only players can be taken round the table", hint)
            leader = coercion.seat_of(cx, expressions.player(cx, scope, node.order.leader), node.order.leader)
        elif isinstance(node.order, ast.Order):
            each = core.member_of(found)
            merit = names.merit(cx, scope, core.variable(each), node.order.way, node.order.key)
            order = s.Order(each, merit, node.order.seat_order is not None)
        member = inner.names[name.text] = assignments.new_local(cx, name.text, found.type, name)
        cx.references.add(name, "name", name, member.type)
        if member.mutable or found.type.sort == "card":
            inner.own.add(name.text)
        return inner, s.For(
            found, member, order, leader, isinstance(node.order, ast.Reversed), span=node.span
        )
    inner.names[name.text] = None
    return inner, None
