"""`roll` and `draw`."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from itertools import accumulate
from math import ceil

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import arithmetic, assignments, core, decisions, expressions, nouns
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.diagnostics import listed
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
    rolls: dict[ast.Node, Typed] = {}
    for die in dice:
        own = [_throw(cx, each) for each in _handfuls(die)]
        faces = (core.variable(throw.local) for throw in own)
        rolls[die] = reduce(lambda a, b: arithmetic.arithmetic("+", a, b, die), faces)
        throws += own
    total = expressions.value(cx, evolve(scope, rolls=rolls), written)
    result = assignments.result(cx, scope, node.target, to, total.type)
    return s.Roll(
        tuple(throws), None if written in rolls and len(throws) == 1 else total, result, span=node.span
    )


def _throw(cx: Checker, die: ast.Token) -> s.Throw:
    odds = outcomes(cx, die)
    return s.Throw(die, odds, Local("", nouns.face_type(cx, list(odds)), die))


def _size(dice: ast.Dice) -> tuple[int, int]:
    count, sides = (int(digits[:9]) for digits in dice.text.split("d"))
    if not (1 <= count <= limits.DICE and 1 <= sides <= limits.THINGS):
        hint = f"One throw is 1 to {limits.DICE} dice, of 1 to {limits.THINGS:,} sides. Add up several."
        raise Mistake(dice, f"{dice.text} cannot be thrown at once", hint)
    return count, sides


def _handfuls(die: ast.Token) -> list[ast.Token]:
    """The odds of one throw must fit in 31 bits, so more dice go in the fewest even handfuls that do."""
    if not isinstance(die, ast.Dice):
        return [die]
    count, sides = _size(die)
    parts = next(parts for parts in range(1, count + 1) if sides ** ceil(count / parts) < 2**31)
    if parts == 1:
        return [die]
    return [ast.Dice(f"{len(range(nth, count, parts))}d{sides}", span=die.span) for nth in range(parts)]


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
    if len(parts := _handfuls(die)) > 1:
        hint = f"Give each its own line, as in: when {parts[0].text} rolls ..."
        raise Mistake(die, f"{die.text} is thrown as {listed([each.text for each in parts], 'and')}", hint)
    (count, sides), ways = _size(die), [1]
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
