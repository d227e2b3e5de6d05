"""`let P choose up to 3 of every ...`: several things, picked one at a time and kept as a group."""

from __future__ import annotations

from ruledsl import limits
from ruledsl.compiler.check import assignments, core, decisions, defines, expressions
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake, clause, each_once
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Local
from ruledsl.syntax import ast


@check_statement.case(ast.ChooseSeveral)
def choose_several(cx: Checker, scope: Scope, node: ast.ChooseSeveral) -> s.ChooseSeveral:
    name, written = _name(cx, scope, node.target), node.among
    exactly = type(written.how_many) is ast.HowMany
    _refuse_terms(node, exactly=exactly)
    chooser = expressions.player(cx, scope, node.chooser)
    found = expressions.group(cx, scope, written.group, other=written.other)
    count, room = None, min(found.most, limits.CHOSEN)
    if written.how_many.count is not None:
        count = expressions.amount(cx, scope, written.how_many.count)
        room = min(room, count.type.high)
        if count.type.low > limits.CHOSEN or count.type.high < 0:
            message = f"from 0 to {limits.CHOSEN} things can be chosen at once"
            raise Mistake(written.how_many, message, "Give a number in that range.")
    decisions.refuse_too_many(min(found.count, found.most) + (not exactly), node.chooser)
    type_ = Type("selection", low=0, high=max(room, 1), element=found.type)
    local = Local(name.text, type_, name)
    option = found.type if exactly else found.type.or_none()
    # The question and the strategies may speak of what has been picked so far.
    asked = decisions.decision(
        cx, scope.binding(local), name.text, option, chooser, clause(node.terms, ast.Question), named=name
    )
    cx.references.add(name, "name", name, type_)
    scope.names[name.text] = local
    scope.own.add(name.text)
    enough = None
    if exactly and count is not None:
        enough = core.at_most(count, core.size(found, written))
    optional = clause(node.terms, ast.IfPossible) is not None
    return s.ChooseSeveral(asked, found, written, count, enough, optional, local, span=node.span)


def _name(cx: Checker, scope: Scope, target: ast.Expr) -> ast.Word:
    if not isinstance(target, ast.Word) or not assignments.is_new_name(cx, target):
        message = f"'{target.span.text}' cannot hold several things"
        raise Mistake(target, message, "Give them a name, as in 'as chosen', and then mark or move each.")
    if target.text in defines.NOUNS or target.text in cx.world.things:
        raise Mistake(
            target, f"'{target.text}' would mean just one", "Choose another name, such as 'chosen'."
        )
    assignments.refuse_taken(cx, scope, target)
    return target


def _refuse_terms(node: ast.ChooseSeveral, *, exactly: bool) -> None:
    each_once(node.terms)
    if (term := clause(node.terms, ast.SuchThat)) is not None:
        hint = (
            "For a condition on each, write 'every ... that is ...'. For one on them all, use "
            "'several of', or a step for each under 'choose together:'."
        )
        raise Mistake(term, "things that are picked one at a time take no 'so that'", hint)
    if (because := clause(node.terms, ast.Because)) is not None:
        raise Mistake(because, "things that are picked one at a time take no 'because'", "Use 'asking'.")
    if (or_none := clause(node.terms, ast.OrNone)) is not None:
        raise Mistake(or_none, "several things are never 'none'", "Write 'up to', which lets them be none.")
    if not exactly and (possible := clause(node.terms, ast.IfPossible)) is not None:
        raise Mistake(possible, "this is always possible, since none need be chosen", "Remove this.")
