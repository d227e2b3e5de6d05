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


def flow(cx: Checker, node: ast.Flow, caller: Scope | None = None) -> Routine:
    """`setup`, `round` or a kind of turn. Each starts with no names. A turn taken in setup is part of it."""
    name, caller = node.name.text, caller or Scope()
    setting_up = name == "setup" or caller.situation.setting_up
    in_round = not setting_up and "round" in cx.outline.flows
    situation = Situation(setting_up=setting_up, in_round=in_round, in_turn=name == "turn")
    subjects = [node.name] if node.kind is None else [node.name, node.kind]

    def check(scope: Scope, routine: Routine) -> None:
        cx.reached.add(node)
        if name == "setup":
            routine.body = blocks.block(cx, scope, node.body)
            return
        kind = "" if node.kind is None else node.kind.text
        scope = evolve(scope.opening(name), part=kind or name)
        starts = [line for each in subjects for line in events.announce(cx, scope, ast.Starts, each, {})]
        body = blocks.block(cx, scope, node.body)
        ends = [line for each in subjects[::-1] for line in events.announce(cx, scope, ast.Ends, each, {})]
        routine.body = (s.Period(name, tuple(starts), tuple(ends), kind, body=body, span=node.span),)

    return routines.routine(cx, evolve(caller, situation=situation), "flow", node, {}, check)


def turns_in_play(cx: Checker) -> list[ast.Flow]:
    """The kinds of turn that a game's length counts: all but those that are taken only in setup."""
    routines_ = [each for each in cx.instances.routines.values() if each.kind == "flow"]
    in_setup = {each.part for each in routines_ if each.situation.setting_up}
    in_play = {each.part for each in routines_ if not each.situation.setting_up}
    turns = (each for each in cx.outline.all(ast.Flow) if each.name.text == "turn")
    return [each for each in turns if each in in_play or (each.kind is None and each not in in_setup)]


@check_statement.case(ast.Phase)
def _phase(cx: Checker, scope: Scope, node: ast.Phase) -> ast.Statement:
    name = node.name.text
    starts = events.announce(cx, scope, ast.Starts, node.name, scope.names)
    inner = evolve(scope.opening(name).followed(cx.outline.listeners(ast.Ends, name)), part=name)
    body = blocks.block(cx, inner, node.body)
    ends = events.announce(cx, scope, ast.Ends, node.name, scope.names)
    return s.Phase(name, starts, ends, next(iter(scope.names), ""), body=body, span=node.span)


@check_statement.case(ast.TakeTurns, ast.TakeOneTurn)
def _take_turns(cx: Checker, scope: Scope, node: ast.TakeTurns) -> ast.Statement:
    kind, now = _kind_of_turn(cx, node), scope.situation
    if not (now.in_round or now.setting_up) or now.in_turn or now.chain is not None:
        message = "turns can be taken only in a round or in setup, outside any turn or move"
        raise Mistake(node, message, "Move this line there.")
    turn, leader = flow(cx, kind, scope), None
    if node.leader is not None:
        leader = coercion.seat_of(cx, expressions.player(cx, scope, node.leader), node.leader)
    until = None if node.until is None else blocks.condition(cx, scope, node.until)
    once, needs = isinstance(node, ast.TakeOneTurn), next(iter(scope.names), "")
    return s.TakeTurns(turn, leader, until, once, needs, node.backwards is not None, span=node.span)


def _kind_of_turn(cx: Checker, node: ast.TakeTurns) -> ast.Flow:
    kinds, plain = cx.outline.kinds_of_turn, cx.outline.flows.get("turn")
    if node.kind is not None:
        if (found := kinds.get(name := node.kind.text)) is None:
            hint = f"Declare it, as in: turn {name}:"
            raise cx.mistakes.unknown(node.kind, f"there is no kind of turn called '{name}'", kinds, hint)
        cx.references.add(node.kind, "turn", found.kind)
        return found
    if plain is None or plain.kind is not None:
        hint = f"Say which kind, as in: take one {next(iter(kinds))} turn each" if kinds else "Add one."
        raise cx.mistakes.unknown(ast.Word("turn", span=node.span), "this game has no 'turn:'", (), hint)
    return plain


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
