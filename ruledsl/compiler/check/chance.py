"""`roll` and `draw`."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import assignments, core, decisions, expressions, nouns
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.syntax import ast


@check_statement.case(ast.Roll)
def _roll(cx: Checker, scope: Scope, node: ast.Roll) -> ast.Statement:
    written, dice = node.dice, list(_dice_in(cx, node.dice))
    if not dice:
        if isinstance(written, ast.Word):
            hint = f"Write dice such as 1d6, or declare it: die {written.text}: 1, 2, 3"
            raise cx.mistakes.unknown(
                written, f"there is no die called '{written.text}'", cx.world.dice, hint
            )
        expressions.value(cx, scope, written)
        raise Mistake(written, "there is no die to roll here", "Name a die, or write dice such as 1d6.")
    to, throws = assignments.destination(cx, scope, node.target), []
    for die in dice:
        odds = outcomes(cx, die)
        throws.append(s.Throw(die, odds, Local("", nouns.face_type(cx, list(odds)), die)))
    rolls: dict[ast.Node, Typed] = {throw.die: core.variable(throw.local) for throw in throws}
    total = expressions.value(cx, evolve(scope, rolls=rolls), written)
    result = assignments.result(cx, scope, node.target, to, total.type)
    return s.Roll(tuple(throws), None if written in rolls else total, result, span=node.span)


def _dice_in(cx: Checker, written: ast.Expr) -> list[ast.Token]:
    """A die's name is a throw where it stands as a value: not after `'s` or `as`, nor as a noun."""
    labels = {node.name for node in written.walk() if isinstance(node, ast.Step | ast.Noun | ast.Call)}
    labels |= {node.label for node in written.find(ast.Argument)}
    return [
        token
        for token in written.find(ast.Token)
        if isinstance(token, ast.Dice)
        or (isinstance(token, ast.Word) and token.text in cx.world.dice and token not in labels)
    ]


def outcomes(cx: Checker, die: ast.Token) -> dict[int, int]:
    """Each face, or each total of several dice, and the number of ways to get it."""
    if not isinstance(die, ast.Dice):
        cx.references.add(die, "die", cx.world.declared[die.text])
        return Counter(cx.world.dice[die.text])
    count, sides = (int(digits[:9]) for digits in die.text.split("d"))
    if not (1 <= count <= limits.DICE and 1 <= sides <= limits.THINGS and sides**count < 2**31):
        hint = f"One throw is 1 to {limits.DICE} dice, with under 2 billion ways to fall. Add up several."
        raise Mistake(die, f"{die.text} cannot be thrown at once", hint)
    ways = [1]
    for _ in range(count):
        sums = [0, *accumulate(ways)]
        totals = range(1, len(ways) + sides)
        ways = [sums[min(total, len(ways))] - sums[max(0, total - sides)] for total in totals]
    return dict(enumerate(ways, count))


@check_statement.case(ast.Draw)
def _draw(cx: Checker, scope: Scope, node: ast.Draw) -> ast.Statement:
    """Picks at random, and moves nothing."""
    to, found = assignments.destination(cx, scope, node.target), expressions.one_of(cx, scope, node.among)
    decisions.refuse_too_many(min(found.count, found.most), node.among)
    name = ast.last_word(node.target if core.pile_of(found) is None else node.among.group.noun)
    result = assignments.result(cx, scope, node.target, to, found.type)
    return s.Draw(found, node.among, name, result, span=node.span)
