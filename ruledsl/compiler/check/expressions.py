"""The ways in which the rest of the checker asks for a value or a group."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from ruledsl.compiler.check import coercion, core
from ruledsl.compiler.check.context import Checker, Scope, check_group, check_value
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.statements import Situation
from ruledsl.compiler.typed.symbols import Board, Constant, Deck
from ruledsl.compiler.typed.types import NUMBER, PLAYER, TRUTH, Type
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.syntax import ast


def value(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    if node in scope.rolls:
        return scope.rolls[node]
    cx.enter(node)
    try:
        return check_value(cx, scope, node)
    finally:
        cx.depth -= 1


def truth(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    return of_type(cx, scope, node, TRUTH)


def amount(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    return coercion.as_number(cx, value(cx, scope, node), node)


def player(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    return of_type(cx, scope, node, PLAYER)


def space(cx: Checker, scope: Scope, node: ast.Expr, board: Board | None = None) -> Typed:
    found = value(cx, scope, node) if board is None else beside(cx, scope, node, board.type)
    return coercion.as_space(cx, found, node, board)


def pile(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    found = value(cx, scope, node)
    if found.type.sort != "pile":
        raise coercion.wrong_type(node, found.type, Type("pile"))
    return found


def of_type(cx: Checker, scope: Scope, node: ast.Expr, wanted: Type) -> Typed:
    return coercion.fit(cx, beside(cx, scope, node, wanted), wanted, node)


def beside(cx: Checker, scope: Scope, node: ast.Expr, other: Type) -> Typed:
    """A value that is to be matched with another.

    Beside a word, a name is a word if it can be. Beside a space, a name or a number is on the same board.
    """
    if other.sort == "space" and other.of and (board := cx.world.boards[other.of]).copies is None:
        if isinstance(node, ast.Number) and board.numbers is not None and not board.numbered:
            return core.const(node, coercion.numbered_space(board, int(node.text[:9]), node), board.type)
        if isinstance(node, ast.Word) and board.names.get(node.text) in cx.world.short_names:
            cx.references.add(node, "kind", cx.world.declared.get(node.text))
            return core.const(node, board.names[node.text], board.type)
    if (
        other.sort in ("word", "face")
        and isinstance(node, ast.Word)
        and node.text in cx.world.words
        and node.text not in scope.names
    ):
        cx.references.add(node, "word", cx.world.declaration(node.text))
        return core.declared(node, cx.world.word(node.text))
    return value(cx, scope, node)


def guard(cx: Checker, scope: Scope, node: ast.Guard | None, at: ast.Node) -> Typed:
    """The condition of `, if ...` or `, unless ...` on the line `at`."""
    if node is None:
        return core.truth(at, True)
    test = truth(cx, scope, node.condition)
    return test if node.keyword.text == "if" else core.not_(test)


def before_play() -> Scope:
    return Scope(situation=Situation(setting_up=True), fixed={})


def fixed(
    cx: Checker, node: ast.Expr, wanted: Type | None = None, given: Mapping[str, Constant] | None = None
) -> Constant:
    """A value that is settled before play. It may use the names that are `given`."""
    scope = before_play()
    for name, each in (given or {}).items():
        scope.names[name] = Local(name, each.type, node, alias=core.declared(node, each))
    found = value(cx, scope, node) if wanted is None else of_type(cx, scope, node, wanted)
    if not isinstance(found, Const):
        hint = "Use plain numbers, parameters and defines made of them, within a billion either side of 0."
        raise Mistake(node, f"'{node.span.text}' must be known before play begins", hint)
    return Constant(found.value, found.type)


def fixed_number(
    cx: Checker,
    node: ast.Expr,
    low: int = -BIGGEST_NUMBER,
    high: int = BIGGEST_NUMBER,
    *,
    given: Mapping[str, Constant] | None = None,
) -> int:
    found = fixed(cx, node, NUMBER, given).value
    if not low <= found <= high:
        message = f"{found:,} is too {'small' if found < low else 'large'} here"
        raise Mistake(node, message, f"The limit is from {low:,} to {high:,}.")
    return found


def fixed_space(cx: Checker, node: ast.Expr, board: Board, *, optional: bool = False) -> int:
    """A space as a declaration names it. On a board for each player, it is player 1's."""
    if isinstance(node, ast.Word) and board.names.get(node.text) in cx.world.short_names:
        return board.names[node.text]
    if board.numbers is not None and not board.numbered and (found := fixed(cx, node)).type.sort == "number":
        return coercion.numbered_space(board, found.value, node)
    return fixed(cx, node, evolve(board.type, optional=optional)).value


def in_the_past(scope: Scope, node: ast.Node) -> Scope:
    needs_period(scope, node, "earlier")
    return evolve(scope, past=True)


def needs_period(scope: Scope, node: ast.Node, word: str) -> None:
    if not scope.looks_back:
        hint = (
            "Use it in a scenario, or where a line says 'after each turn' or the like. Rules can use a mark."
        )
        raise Mistake(node, f"'{word}' has no span of play to look back over here", hint)


def group(
    cx: Checker, scope: Scope, node: ast.Group, *, other: ast.Node | None = None, deck: Deck | None = None
) -> Group:
    """`other` is the word that leaves out whichever one the noun now names. `deck` says what `card` means."""
    cx.enter(node)
    try:
        return check_group(cx, scope, node, other, deck)
    finally:
        cx.depth -= 1


def bare(cx: Checker, scope: Scope, noun: ast.Word, other: ast.Node | None = None) -> Group:
    """The group that one word names."""
    return group(cx, scope, ast.Group(ast.Noun(noun, span=noun.span), span=noun.span), other=other)


def quantifier(determiner: ast.Determiner) -> tuple[str, ast.Node | None]:
    """`a`, `every` or `no`, and the word for `other` if there is one."""
    first, last = determiner.words[0].text, determiner.words[-1].text
    return first if first in ("every", "no") else "a", determiner if last.endswith("other") else None


def some(cx: Checker, scope: Scope, node: ast.Some, deck: Deck | None = None) -> tuple[str, Group]:
    word, other = quantifier(node.determiner)
    return word, group(cx, scope, node.group, other=other, deck=deck)


def one_of(cx: Checker, scope: Scope, node: ast.Some, deck: Deck | None = None) -> Group:
    """The group after `choose` or `draw`."""
    word, found = some(cx, scope, node, deck)
    if word != "a":
        hint = "Write 'a', 'an' or 'another'."
        raise Mistake(node.determiner, f"'{word}' cannot be used for picking one", hint)
    return found
