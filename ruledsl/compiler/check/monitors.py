"""Invariants, possibilities and metrics: lines that watch the game, and never change it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from attrs import evolve

from ruledsl.compiler.check import blocks, coercion, contents, core, expressions, names, predicates
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake, Mistakes
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.game import Monitor
from ruledsl.compiler.typed.types import TRUTH
from ruledsl.compiler.typed.values import Const, Local, Typed, Use
from ruledsl.compiler.variants.parts import term_text
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import Watching
from ruledsl.syntax import ast

_MOST_INVOLVED = 12
_DEFINES_DEEP = 3
_SHOWN = (ast.Word, ast.Earlier, ast.Get, ast.The, ast.TheOne, ast.TheFirst)
_SHOWN_TOO = (ast.Count, ast.Aggregate, ast.Happened, ast.Call)


def monitor(cx: Checker, node: ast.Monitor) -> Monitor:
    period = None if isinstance(node, ast.Always) else node.period
    when = "always" if period is None else period.text
    periods = [*(unit for unit in ("turn", "round") if unit in cx.outline.flows), "game"]
    periods += ["change"] if isinstance(node, ast.Invariant) else []
    if period is not None and when not in periods:
        message = f"nothing can be checked after each '{when}' here"
        raise cx.mistakes.unknown(period, message, periods, f"Use {listed(periods)}.")
    scope = Scope(monitoring=True, looks_back=period is not None)
    match node:
        case ast.Invariant():
            return Monitor(node, when, Watching.INVARIANTS, blocks.block(cx, scope, node.body))
        case ast.Always():
            return Monitor(node, when, Watching.INVARIANTS, (expectation(cx, scope, node),))
        case ast.Possibility():
            return Monitor(node, when, Watching.COUNTERS, value=expressions.truth(cx, scope, node.condition))
    found = expressions.value(cx, scope, node.value)
    amount = found if found.type == TRUTH else coercion.as_number(cx, found, node.value)
    return Monitor(node, when, Watching.METRICS, value=amount)


@check_statement.case(ast.Expect)
def expectation(cx: Checker, scope: Scope, node: ast.Expect | ast.Always) -> ast.Statement:
    if not scope.monitoring:
        raise Mistake(node, "'expect' belongs in an invariant or a scenario", "In a rule, use 'if'.")
    test = expressions.truth(cx, scope, node.condition)
    # Not every piece of a condition is a value by itself: `poor`, in `player is poor`, is not.
    mistakes, cx.mistakes = cx.mistakes, Mistakes()
    try:
        found = _parts_of(cx, scope, node.condition)
        parts = [*(part for part in found if _is_worth_showing(part[1])), *_sizes(cx, scope, found)]
        involved = tuple(islice(dict(parts).items(), _MOST_INVOLVED))
    finally:
        cx.mistakes = mistakes
    return s.Expect(test, involved, span=node.span)


def _is_worth_showing(value: Typed) -> bool:
    return value.type.sort not in ("pile", "game", "bundle") and not isinstance(value, Const)


def _sizes(cx: Checker, scope: Scope, parts: list[tuple[str, Typed]]) -> Iterator[tuple[str, Typed]]:
    """Of the piles, since a pile itself is no value that can be told."""
    for name, value in parts:
        if value.type.sort == "pile" and (cards := contents.members(cx, scope, value, value.node)):
            yield f"{name}'s size", core.size(cards, value.node)


def _parts_of(cx: Checker, scope: Scope, node: ast.Node) -> list[tuple[str, Typed]]:
    """The values that a condition compares, each with its name."""
    found: list[tuple[str, Typed]] = []
    with cx.mistakes.catching():
        if isinstance(node, ast.Get):
            found += _parts_of(cx, scope, node.holder)
        if isinstance(node, _SHOWN + _SHOWN_TOO):
            value = expressions.value(cx, scope, node)
            found += [(node.span.text, value), *_behind(cx, scope, value)]
        elif isinstance(node, ast.EachOf):
            for name, it in _each(cx, node.noun):
                value = names.follow(cx, scope, it, node.key)
                found += [(f"{name}'s {node.key.span.text}", value), *_behind(cx, scope, value, name)]
        elif isinstance(node, ast.Claim):
            if isinstance(node.test, ast.Is) and predicates.relation_of(node.test) == "on":
                found += _places(cx, scope, node.subject)
            found += _parts_of(cx, scope, node.subject) + _parts_of(cx, scope, node.test.operand)
            found += _behind_adjective(cx, scope, node)
        elif isinstance(node, ast.Both | ast.Either | ast.Brackets):
            found += (part for each in node.children() for part in _parts_of(cx, scope, each))
        elif isinstance(node, ast.Arith | ast.Divide):
            found += _parts_of(cx, scope, node.left) + _parts_of(cx, scope, node.right)
    return found


def _behind(cx: Checker, scope: Scope, value: Typed, holder: str = "") -> list[tuple[str, Typed]]:
    """If the value is a define's, the values that the define reads."""
    if not isinstance(value, Use):
        return []
    titled = (each for each in cx.world.defines.values() if term_text(each.term) == value.function.title)
    given = {
        local.name: (holder or argument.node.span.text, argument)
        for local, argument in zip(value.function.parameters, value.arguments, strict=True)
    }
    return [part for define in islice(titled, 1) for part in _within(cx, scope, define, given)]


def _behind_adjective(cx: Checker, scope: Scope, claim: ast.Claim) -> list[tuple[str, Typed]]:
    """For `the winner is short`, the values that `short` reads."""
    word, found = claim.test.operand, []
    if isinstance(word, ast.Word) and any(key.name == word.text for key in cx.world.defines):
        for name, it in _subjects(cx, scope, claim.subject):
            if (define := cx.world.define(ast.AdjectiveTerm, it.type.noun, word.text)) is not None:
                found += _within(cx, scope, define, {it.type.noun: (name, it)})
    return found


def _within(
    cx: Checker, scope: Scope, define: ast.Define, given: Mapping[str, tuple[str, Typed]]
) -> list[tuple[str, Typed]]:
    """The parts of a define, each named in the words of the line that uses it."""
    if len(scope.defines) >= _DEFINES_DEEP:
        return []
    bound = {word: Local(word, it.type, define.term, alias=it) for word, (_, it) in given.items()}
    inner = evolve(scope, names=dict(bound), defines=(*scope.defines, define))
    nodes: list[ast.Node] = [] if define.meaning is None else [define.meaning.value]
    for case in define.lines(ast.Case)[:_MOST_INVOLVED]:
        nodes += [case.value] if case.guard is None else [case.guard.condition, case.value]

    def as_used(word: re.Match[str]) -> str:
        return given[word[0]][0] if word[0] in given else word[0]

    parts = (part for node in nodes for part in _parts_of(cx, inner, node) if part[0] not in given)
    return [(re.sub(r"\w+", as_used, name), value) for name, value in islice(parts, _MOST_INVOLVED)]


def _subjects(cx: Checker, scope: Scope, subject: ast.Expr) -> list[tuple[str, Typed]]:
    if isinstance(subject, ast.Some):
        return list(_each(cx, subject.group.noun.name))
    return [(subject.span.text, expressions.value(cx, scope, subject))]


def _places(cx: Checker, scope: Scope, subject: ast.Expr) -> list[tuple[str, Typed]]:
    things = _subjects(cx, scope, subject)
    return [(f"{name}'s place", names.place_of(cx, scope, it, subject)) for name, it in things]


def _each(cx: Checker, kind: ast.Word) -> Iterator[tuple[str, Typed]]:
    if (things := cx.world.things.get(kind.text)) is not None:
        for value in things.values[:_MOST_INVOLVED]:
            yield cx.world.name(value), core.const(kind, value, things.type)
