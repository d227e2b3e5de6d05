"""The lines of strategies, checked at each decision that they speak of."""

from __future__ import annotations

from collections.abc import Collection

from ruledsl.compiler.check import core, expressions, predicates, relations, tallies
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def speaks_of(line: ast.Preference, decision: str, options: Collection[str]) -> bool:
    if isinstance(line, ast.PreferOption):
        return line.name.text in options
    return not options and line.name.text == decision


def preference(
    cx: Checker, scope: Scope, strategy: ast.Strategy, line: ast.Preference, type_: Type, chooser: Typed
) -> s.Preference:
    player, option = Local("player", chooser.type, strategy), Local(line.name.text, type_, line.name)
    inner, picked = scope.binding(player), core.variable(option)
    score: Typed = core.const(line, 0)
    if isinstance(line, ast.PreferOption):
        matches = core.eq(picked, cx.world.option(line.name.text))
    elif isinstance(line, ast.PreferValue):
        matches = _is_named(cx, inner, picked, line.value)
    else:
        inner = inner.binding(option)
        score = expressions.amount(cx, inner, line.score)
        matches = core.truth(line, True) if _values_none(score, {option}, set()) else core.ne(picked, NONE)
        score = score if line.way.text == "highest" else core.negative(score)
    applies = core.and_(matches, expressions.guard(cx, inner, line.guard, line))
    return s.Preference(line, strategy.name.text, player, option, applies, score)


def _is_named(cx: Checker, scope: Scope, picked: Typed, value: ast.Expr) -> Typed:
    """`prefer 1 as ...`, `prefer a province as ...`, or just `prefer province as ...`."""
    deck = cx.world.decks[picked.type.of] if picked.type.sort == "card" else None
    if deck and isinstance(value, ast.Word) and value.text in deck.named and value.text not in scope.names:
        is_declared = ("table", value.text) in cx.world.properties
        if not (is_declared or cx.world.define(ast.ValueTerm, "", value.text)):
            value = tallies.some("a", value)
    if not isinstance(value, ast.Some):
        return relations.same(cx, picked, expressions.beside(cx, scope, value, picked.type), value)
    expressions.one_of(cx, scope, value, deck)
    return core.and_(core.ne(picked, NONE), predicates.related(cx, scope, picked, "", value, value))


def _values_none(score: t.Checked, options: set[Local], followed: set[t.Function]) -> bool:
    """Whether a score asks if the option `is none`. Any other value for none would be an accident."""

    def is_option(value: Typed) -> bool:
        return isinstance(value, t.Variable) and value.local in options

    for piece in t.walk(score):
        if isinstance(piece, t.Let) and is_option(piece.value):
            options.add(piece.local)
        elif isinstance(piece, t.Operation) and is_option(piece.left) and piece.right.type.sort == "none":
            return True
        elif isinstance(piece, t.Use) and (function := piece.function) not in followed:
            pairs = zip(function.parameters, piece.arguments, strict=True)
            if given := {local for local, argument in pairs if is_option(argument)}:
                followed.add(function)
                if _values_none(function.body, given, followed):
                    return True
    return False
