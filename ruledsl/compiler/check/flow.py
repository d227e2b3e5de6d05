"""The course of a game: setup, rounds, turns, phases, and whose turn comes next."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import blocks, coercion, events, expressions, routines
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine, Situation
from ruledsl.compiler.typed.values import Typed
from ruledsl.syntax import ast


def flow(cx: Checker, name: str, caller: Scope | None = None) -> Routine:
    """`setup`, `round` or `turn`. Each starts with no names."""
    in_round = name == "round" or (name == "turn" and "round" in cx.outline.flows)
    situation = Situation(setting_up=name == "setup", in_round=in_round, in_turn=name == "turn")
    node = cx.outline.flows[name]

    def check(scope: Scope, routine: Routine) -> None:
        cx.reached.add(node)
        if name == "setup":
            routine.body = blocks.block(cx, scope, node.body)
            return
        scope = scope.opening(name)
        starts, body = (
            events.announce(cx, scope, ast.Starts, node.name, {}),
            blocks.block(cx, scope, node.body),
        )
        ends = events.announce(cx, scope, ast.Ends, node.name, {})
        routine.body = (s.Period(name, starts, ends, body=body, span=node.span),)

    return routines.routine(cx, evolve(caller or Scope(), situation=situation), "flow", node, {}, check)


@check_statement.case(ast.Phase)
def _phase(cx: Checker, scope: Scope, node: ast.Phase) -> ast.Statement:
    name = node.name.text
    cx.references.add(node.name, "phase", node.name)
    starts = events.announce(cx, scope, ast.Starts, node.name, scope.names)
    inner = evolve(scope.opening(name).followed(cx.outline.listeners(ast.Ends, name)), part=name)
    body = blocks.block(cx, inner, node.body)
    ends = events.announce(cx, scope, ast.Ends, node.name, scope.names)
    return s.Phase(name, starts, ends, next(iter(scope.names), ""), body=body, span=node.span)


@check_statement.case(ast.TakeTurns, ast.TakeOneTurn)
def _take_turns(cx: Checker, scope: Scope, node: ast.TakeTurns) -> ast.Statement:
    if "turn" not in cx.outline.flows:
        raise cx.mistakes.unknown(
            ast.Word("turn", span=node.span), "this game has no 'turn:'", (), "Add one."
        )
    now = scope.situation
    if not now.in_round or now.in_turn or now.chain is not None:
        message = "turns can be taken only in a round, outside any turn or move"
        raise Mistake(node, message, "Move this line there.")
    turn, leader = flow(cx, "turn", scope), None
    if node.leader is not None:
        leader = coercion.seat_of(cx, expressions.player(cx, scope, node.leader), node.leader)
    until = None if node.until is None else blocks.condition(cx, scope, node.until)
    once, needs = isinstance(node, ast.TakeOneTurn), next(iter(scope.names), "")
    return s.TakeTurns(turn, leader, until, once, needs, span=node.span)


def _needs_turns(cx: Checker, node: ast.Node) -> None:
    if "turn" not in cx.outline.flows and "turn" not in cx.mistakes.doubtful:
        hint = "Add a 'turn:', or use a mark to say who acts in a round."
        raise Mistake(node, "this game has no turns", hint)


@check_statement.case(ast.ExtraTurn, ast.NextTurn, ast.MissTurn)
def _change_turns(
    cx: Checker, scope: Scope, node: ast.ExtraTurn[ast.Expr] | ast.NextTurn[ast.Expr] | ast.MissTurn[ast.Expr]
) -> ast.Statement:
    _needs_turns(cx, node)
    kind: type[ast.ExtraTurn[Typed] | ast.NextTurn[Typed] | ast.MissTurn[Typed]] = type(node)  # type: ignore[assignment]
    return kind(expressions.player(cx, scope, node.player), span=node.span)


@check_statement.case(ast.Reverse)
def _reverse(cx: Checker, scope: Scope, node: ast.Reverse) -> ast.Statement:
    _needs_turns(cx, node)
    return node


@check_statement.case(ast.Eliminate)
def _eliminate(cx: Checker, scope: Scope, node: ast.Eliminate[ast.Expr]) -> ast.Statement:
    period = node.period.text
    if period != "game" and not (period == "round" and "round" in cx.outline.flows):
        hint = "Write 'from game', or 'from round' in a game that has rounds."
        raise Mistake(node.period, f"a player cannot be eliminated from '{period}'", hint)
    return ast.Eliminate(expressions.player(cx, scope, node.player), node.period, span=node.span)
