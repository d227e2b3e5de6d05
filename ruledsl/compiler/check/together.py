"""`let P choose together:`, a move of several steps. Each step offers only what the later ones can finish."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import assignments, bundles, core, decisions, goods, selections
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Echo, Mistake, clause, each_once
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import TRUTH
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


@check_statement.case(ast.Together)
def _together(cx: Checker, scope: Scope, node: ast.Together) -> ast.Statement:
    lines = node.lines(ast.MoveStep)
    try:
        steps = _steps(cx, scope, node, lines)
    except (Mistake, Echo):  # The names are still given, so that later uses are not called unknown.
        scope.names.update({line.target.text: None for line in lines})
        scope.own.update(line.target.text for line in lines)
        raise
    possible: Typed = core.truth(node, True)
    for at in reversed(range(len(steps))):
        steps[at], possible = _looking_ahead(cx, steps[at], possible)
    passing = clause(node.terms, ast.OrNone) or clause(node.terms, ast.IfPossible)
    if passing is None:
        return s.Together(tuple(steps), possible, None, span=node.span)
    first = steps[0]
    if not isinstance(first, s.Choose) or first.none != "never":
        message = "it would be unclear whether 'none' at the first step passes the whole move"
        raise Mistake(passing, message, "Begin with a step that must choose one thing.")
    steps[0] = evolve(
        first,
        none="always" if isinstance(passing, ast.OrNone) else "fallback",
        decision=evolve(first.decision, type=first.decision.type.or_none()),
    )
    given = (each.result.local for each in steps if isinstance(each, s.Choose))
    afterwards = tuple(Local(each.name, each.type.or_none(), each.node, each.mutable) for each in given)
    scope.names.update({each.name: each for each in afterwards})
    return s.Together(tuple(steps), core.truth(node, True), afterwards, span=node.span)


def _steps(cx: Checker, scope: Scope, node: ast.Together, lines: Sequence[ast.MoveStep]) -> list[s.MoveStep]:
    if not lines or len(lines) < len(node.body):
        raise Echo
    each_once(node.terms)
    if (term := clause(node.terms, ast.SuchThat) or clause(node.terms, ast.Question)) is not None:
        raise Mistake(term, "this belongs to one step of the move", "Move it to the end of that step's line.")
    if len(lines) > limits.MOVE_STEPS:
        message = f"a move can have at most {limits.MOVE_STEPS} steps"
        raise Mistake(lines[limits.MOVE_STEPS], message, "Split it into two moves.")
    steps: list[s.MoveStep] = []
    for at, line in enumerate(lines):
        if not assignments.is_new_name(cx, name := line.target):
            hint = f"Give it another name, and after the block write: set {name.text} to ..."
            raise Mistake(name, "nothing can change until the last step of a move", hint)
        if any(each.target.text == name.text for each in lines[:at]):
            raise Mistake(name, f"two steps of this move are called '{name.text}'", "Rename one.")
        step: s.MoveStep
        if isinstance(line.among, ast.Selection):
            several = ast.ChooseSeveral(node.chooser, line.among, name, line.terms, span=line.span)
            step = selections.choose_several(cx, scope, several)
        elif isinstance(line.among, ast.Portion):
            step = goods.pick(cx, scope, _of_goods(node.chooser, line, line.among))
        else:
            one = ast.Choose(node.chooser, line.among, name, line.terms, span=line.span)
            step = decisions.choose(cx, scope, one)
        _refuse_use_of_selections(step, steps)
        steps.append(step)
    return steps


def _of_goods(chooser: ast.Expr, line: ast.MoveStep, portion: ast.Portion) -> ast.ChooseGoods:
    each_once(line.terms)
    for term in (each for each in line.terms if not isinstance(each, ast.Question)):
        raise Mistake(
            term, "a choice of goods takes only 'asking'", "Remove this. 'up to' lets them be none."
        )
    question = clause(line.terms, ast.Question)
    return ast.ChooseGoods(chooser, portion.how_many, portion.source, line.target, question, span=line.span)


def _refuse_use_of_selections(step: s.MoveStep, earlier: Sequence[s.MoveStep]) -> None:
    """To look past a selection would mean trying each of its subsets."""
    picked = {each.local for each in earlier if isinstance(each, s.ChooseSeveral)}
    picked |= {each.picked for each in earlier if isinstance(each, s.PickGoods)}
    source = step.source if isinstance(step, s.PickGoods) else step.group
    condition = step.test if isinstance(step, s.Choose) else step.count
    for used in t.walk(source, *([] if condition is None else [condition])):
        if isinstance(used, t.Variable) and used.local in picked:
            message = f"a later step cannot depend on '{used.local.name}', which is several things"
            raise Mistake(step, message, "Put this step first, or give it a 'let' line after the block.")


def _looking_ahead(cx: Checker, step: s.MoveStep, rest: Typed) -> tuple[s.MoveStep, Typed]:
    """Given whether the later steps can be made: the step without its dead ends, and the same from it on."""
    if isinstance(step, s.ChooseSeveral):
        return step, rest if step.enough is None or step.optional else core.and_(step.enough, rest)
    if isinstance(step, s.PickGoods):
        if step.may_stop or step.count is None:
            return step, rest
        return step, core.and_(core.at_most(step.count, bundles.size(cx, step.source, step)), rest)

    local = step.result.local

    def after(chosen: Typed) -> Typed:
        return rest if isinstance(rest, t.Const) else t.Let(TRUTH, step, local, chosen, rest)

    option, none = core.variable(step.option), core.const(step, NONE, local.type)
    if not (isinstance(rest, t.Const) and rest.value):
        test = after(option) if step.test is None else core.and_(step.test, after(option))
        bar = f"{step.bar} and" if step.bar else "so that"
        step = evolve(step, test=test, bar=f"{bar} the move can be finished")
        step = step if step.none == "never" else evolve(step, none_test=after(none))
    possible = decisions.has_option(step)
    return step, possible if step.none == "never" else core.or_(after(none), possible)
