"""Blocks of statements, and those statements that only steer: `if`, `repeat`, and leaving by an exit."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import names
from ruledsl.compiler.lower.context import Exit, Lowering, Scope, lower_statement
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import number
from ruledsl.compiler.typed.values import walk
from ruledsl.syntax import ast

_NAMING = (s.Bind, s.Deal, s.Roll, s.Draw, s.Choose, s.Together, s.ChooseSeveral, s.PickGoods, s.Repeat)
"""Statements whose locals may outlast them."""


def block(cx: Lowering, scope: Scope, lines: Sequence[ast.Line]) -> None:
    with cx.e.scope():
        statements(cx, evolve(scope, shown=list(scope.shown)), lines)


def statements(cx: Lowering, scope: Scope, lines: Sequence[ast.Line]) -> None:
    """The locals of the names that the lines give are left in use."""
    e, later = cx.e, [frozenset[str]()]
    for line in reversed(lines[1:]):
        later.append(later[-1] | line.subjects if isinstance(line, s.Say) else later[-1])
    for line in lines:
        said, depth = later.pop(), e.top
        with e.at(line.span):
            lower_statement(cx, scope if said == scope.said else evolve(scope, said=said), line)
            if not isinstance(line, _NAMING):
                e.release(depth)


@lower_statement.case(s.Block)
def _block(cx: Lowering, scope: Scope, node: s.Block) -> None:
    statements(cx, scope, node.body)


@lower_statement.case(s.Cancellable)
def _cancellable(cx: Lowering, scope: Scope, node: s.Cancellable) -> None:
    cancelled = cx.e.label()
    statements(cx, scope.exiting(node.exit, Exit(cancelled)), node.first)
    statements(cx, scope, node.body)
    cx.e.place(cancelled)


@lower_statement.case(s.Leave)
def _leave(cx: Lowering, scope: Scope, node: s.Leave) -> None:
    leave(cx, scope, node.exit)


def leave(cx: Lowering, scope: Scope, name: str) -> None:
    exit_ = scope.exits[name]
    for flag, value in exit_.flags:
        cx.e.store(flag, value)
    cx.e.goto(exit_.label)


@lower_statement.case(s.Fail)
def _fail(cx: Lowering, scope: Scope, node: s.Fail) -> None:
    cx.e.require(x.FALSE, "rule", node.message)


@lower_statement.case(s.If)
def _if(cx: Lowering, scope: Scope, node: s.If) -> None:
    e, after = cx.e, cx.e.label()
    with names.steered(cx) as secrets:
        for branch in node.branches:
            with e.at(branch.span):
                secrets += cx.secrecy.secrets(scope.env.names, branch.test)
                if secrets and any(
                    isinstance(each, s.Leave) and each.exit == "repeat" for each in walk(branch)
                ):
                    cx.taints.exits += secrets
                with e.when(cx.expr(scope.env, branch.test), None if branch is node.branches[-1] else after):
                    if scope.monitor is None:
                        e.count("branch", branch.span.text.rstrip(":"))
                    block(cx, scope, branch.body)
        e.place(after)


@lower_statement.case(s.Repeat)
def _repeat(cx: Lowering, scope: Scope, node: s.Repeat) -> None:
    e, env, course = cx.e, scope.env, cx.course
    with names.steered(cx) as secrets:
        depth, done, left, outer_passes = e.top, e.label(), None, course.passes
        if node.times is not None:
            secrets += cx.secrecy.secrets(env.names, node.times)
            left = e.keep(times := cx.expr(env, node.times))
            course.passes = [*outer_passes, (left, x.add(times, -1))]
            names.mark_hidden(cx, left, number(0, max(0, node.times.type.high - 1)), secrets)
        again = e.label()
        e.place(again)
        how = "for ever" if node.times is None else "too many times"
        with e.charged(limits.LOOP_WORK, f"this 'repeat' goes round {how}, with no decision or draw"):
            if left is not None:
                e.goto_if(x.op("<=", left, 0), done)
                e.increase(left, -1)
            if node.going is not None:
                e.goto_if(x.not_(cx.expr(env, node.going)), done)
            statements(cx, evolve(scope.exiting("repeat", Exit(done)), shown=list(scope.shown)), node.body)
            secrets += cx.secrecy.secrets(env.names, node.going, node.until)
            e.goto_if(x.TRUE if node.until is None else x.not_(cx.expr(env, node.until)), again)
        course.passes = outer_passes
        if not node.outlasts:
            e.release(depth)
            e.place(done)
