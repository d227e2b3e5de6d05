"""`end` and `cancel`, and the proof that each has something around it to leave.

An exit may lie in a caller, and a routine has many callers. So a line that leaves its routine is only noted,
and what each routine may escape to is worked out once all are checked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ruledsl.compiler.check import core, expressions, narration
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Typed
from ruledsl.diagnostics import listed
from ruledsl.syntax import ast


@check_statement.case(ast.End)
def _end(cx: Checker, scope: Scope, node: ast.End) -> ast.Statement:
    name, outline = node.name.text, cx.outline
    if name == "game":
        return _end_game(cx, scope, node)
    if node.because is not None:
        raise Mistake(node.because, "only the end of the game takes a reason", "Use 'say' in the line above.")
    if node.result is not None:
        raise Mistake(
            node.result, "only the game is won, lost or drawn", "Keep a score in a property instead."
        )
    part = outline.phases.get(name) or outline.actions.get(name) or outline.named_rules.get(name)
    return _leave(cx, scope, node, name, part, exists=part is not None or name in ("turn", "round"))


@check_statement.case(ast.Cancel)
def _cancel(cx: Checker, scope: Scope, node: ast.Cancel) -> ast.Statement:
    name = node.name.text
    action = cx.outline.actions.get(name)
    return _leave(cx, scope, node, f"cancel {name}", action, exists=action is not None or name == "play")


def _leave(
    cx: Checker,
    scope: Scope,
    node: ast.End | ast.Cancel,
    exit_: str,
    part: ast.Part | ast.Phase | None,
    *,
    exists: bool,
) -> ast.Statement:
    assert scope.routine is not None
    if part is not None:
        cx.references.add(node.name, ast.rule_name(type(part)), part.name)
    if exit_ not in scope.exits:
        now = scope.situation
        known = scope.exits | {
            unit for unit, within in (("turn", now.in_turn), ("round", now.in_round)) if within
        }
        if not exists:
            raise _nothing_to_leave(cx, node, known)
        scope.routine.leaves.append((exit_, node, known))
        scope.routine.escapes.add(exit_)
    return s.Leave(exit_, span=node.span)


def _nothing_to_leave(cx: Checker, node: ast.End | ast.Cancel, exits: Iterable[str]) -> Exception:
    name = node.name.text
    if isinstance(node, ast.Cancel):
        hint = "'cancel ACTION' goes in a rule 'when ACTION starts', and 'cancel play' in 'when ... plays'."
        known = () if name in cx.outline.actions or name == "play" else (*cx.outline.actions, "play")
        return cx.mistakes.unknown(node.name, f"there is no '{name}' to cancel here", known, hint)
    ends = [*sorted(each for each in exits if " " not in each), "game"]
    return cx.mistakes.unknown(
        node.name, f"there is no {name} to end here", ends, f"Here you can end: {listed(ends)}."
    )


def _end_game(cx: Checker, scope: Scope, node: ast.End) -> ast.Statement:
    if node.result is None:
        raise Mistake(node, "say how the game ends", "Add ', won by ...', ', drawn' or ', lost'.")
    reason = narration.reason(cx, scope, node.because)
    if isinstance(node.result, ast.Won):
        return s.EndGame(_winners(cx, scope, node.result), False, reason, span=node.span)
    return s.EndGame(None, node.result.text == "lost", reason, span=node.span)


def _winners(cx: Checker, scope: Scope, won: ast.Won) -> Typed:
    who, ties = won.winner, won.ties
    if not isinstance(who, ast.The):
        if ties is not None:
            hint = "It goes after a value such as: the player with the highest score"
            raise Mistake(ties, "there can be no tie here", hint)
        return narration.audience(cx, scope, who)
    found = expressions.group(cx, scope, who.group)
    mask, alone = narration.mask_of(cx, found, who), core.at_most(core.size(found, who), 1)
    if ties is None:
        wording = f"'{who.span.text}' fits more than one. Add ', drawn if tied' or ', shared if tied'"
        return core.guard(alone, mask, "rule", wording)
    if ties.outcome.text == "none":
        hint = "Write 'drawn if tied' or 'shared if tied'."
        raise Mistake(ties, "a game that ends in a tie is drawn or shared", hint)
    return mask if ties.outcome.text == "shared" else core.choice(alone, mask, 0, NUMBER)


def trace_escapes(cx: Checker) -> None:
    """Completes `Routine.escapes`, and reports the lines whose exits some way of reaching them lacks."""
    every = list(cx.instances.routines.values())
    callers: dict[Routine, list[tuple[Routine, frozenset[str]]]] = defaultdict(list)
    for routine in every:
        for callee, open_ in dict.fromkeys(routine.callees):
            callers[callee].append((routine, open_))
    waiting = [(routine, exit_) for routine in every for exit_ in routine.escapes]
    while waiting:
        routine, exit_ = waiting.pop()
        if routine.kind == "flow" and not (exit_ == "round" and routine.situation.in_round):
            _blame(cx, routine, exit_)
            continue
        for caller, open_ in callers[routine]:
            is_link = caller.kind == "move" and exit_.startswith("move ")
            if not is_link and exit_ not in open_ and exit_ not in caller.escapes:
                caller.escapes.add(exit_)
                waiting.append((caller, exit_))


def _blame(cx: Checker, flow: Routine, exit_: str) -> None:
    seen, waiting = {flow}, [flow]
    while waiting:
        routine = waiting.pop()
        for wanted, node, known in routine.leaves:
            with cx.mistakes.catching():
                if wanted == exit_:
                    raise _nothing_to_leave(cx, node, known)
        fresh = {callee for callee, open_ in routine.callees if exit_ not in open_} - seen
        seen |= fresh
        waiting += fresh
