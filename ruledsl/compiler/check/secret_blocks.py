"""`secretly`: choices that are revealed together, and whole procedures that only their player follows."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import blocks, core, decisions, expressions, names, narration
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.symbols import Property
from ruledsl.syntax import ast


@check_statement.case(ast.SecretlyFor)
def _secretly_for(cx: Checker, scope: Scope, node: ast.SecretlyFor) -> ast.Statement:
    body = blocks.block(cx, scope.followed(), node.body)
    actor = expressions.value(cx, scope, node.actor)
    return s.InSecret(actor, narration.seats(cx, actor, node.actor), False, body=body, span=node.span)


@check_statement.case(ast.Secretly)
def _secretly(cx: Checker, scope: Scope, node: ast.Secretly) -> ast.Statement:
    written = node.loop
    if written.order is not None:
        raise Mistake(written.order, "secret choices are made at the same time, in no order", "Remove this.")
    kind = expressions.group(cx, scope, written.group, other=written.other).type
    if kind.sort != "thing":
        message = "secret choices are made for each player, team or piece"
        raise Mistake(written.group, message, "Name one of those.")
    inner, loop = blocks.looping(cx, scope, written)
    if loop is None:
        raise Echo
    if node.is_a_procedure and kind.of in ("player", "team"):
        actor, body = core.variable(loop.member, written.group), blocks.block(cx, inner, node.body)
        secret = s.InSecret(actor, narration.seats(cx, actor, written.group), True, body=body, span=node.span)
        return evolve(loop, body=(secret,))
    choices = []
    for line, path, found in _sealed_lines(cx, node, kind.of):
        with cx.mistakes.catching():
            cx.references.add(path.step.name, "property", found.node, found.type)
            if isinstance(path.holder, ast.Word):
                cx.references.add(path.holder, "name", loop.member.node, loop.member.type)
            to = names.read(cx, inner, found, core.variable(loop.member, path.holder), path)
            choices.append(decisions.choice(cx, inner, line, to))
    return s.Secretly(cx.world.things[kind.of], evolve(loop, body=tuple(choices)), span=node.span)


def _sealed_lines(cx: Checker, node: ast.Secretly, kind: str) -> list[tuple[ast.Choose, ast.Get, Property]]:
    lines: list[tuple[ast.Choose, ast.Get, Property]] = []
    for line in node.body:
        if isinstance(line, ast.Unread):
            raise Echo
        if not node.seals(line):
            message = f"for each {kind}, 'secretly' may hold only choices, each kept in a property of it"
            hint = (
                f"For other lines, write 'secretly for each player:', and in it 'for each {kind} of player:'."
            )
            raise Mistake(line, message, hint)
        assert isinstance(line, ast.Choose) and isinstance(line.target, ast.Get)
        path = line.target
        found = cx.world.properties.get((kind, path.step.name.text))
        if found is None or found.per is not None or any(found is taken for _, _, taken in lines):
            known = [each for holder, each in cx.world.properties if holder == kind]
            hint = f"Declare one for each choice, under 'each {kind} has:'."
            raise cx.mistakes.unknown(path.step.name, "this choice has no property of its own", known, hint)
        lines.append((line, path, found))
    return lines
