"""State that the engine keeps for the rules' sake, where a game needs it.

The names hold spaces or are built in, so they clash with none of the designer's.
"""

from __future__ import annotations

from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations.state import Values, add_property
from ruledsl.compiler.typed.symbols import Property
from ruledsl.compiler.typed.types import DIRECTION, TRUTH, Type, number
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.syntax import ast

_COUNTER = (number(0, BIGGEST_NUMBER), range(BIGGEST_NUMBER + 1))


def declare_internals(cx: Checker) -> None:
    world, outline = cx.world, cx.outline
    players = world.things["player"]
    needs: list[tuple[type[ast.Node], str, str, Type, Values, int]] = [
        (ast.Eliminate, "player", "elimination", number(0, 2), range(3), 0),
        (ast.ExtraTurn, "player", "extra turns", *_COUNTER, 0),
        (ast.MissTurn, "player", "turns to miss", *_COUNTER, 0),
        (ast.Reverse, "table", "reversed order", TRUTH, range(2), 0),
        (ast.NextTurn, "table", "next turn", players.type.or_none(), players.values, NONE),
    ]
    for kind, *what in needs:
        for line in outline.all(kind)[:1]:
            _keep(cx, line, *what)  # type: ignore[arg-type]
    for word in [each for each in outline.all(ast.Word) if each.text == "over"][:1]:
        _keep(cx, word, "table", "game over", TRUTH, range(2))
    procedures = [each for each in outline.all(ast.Secretly) if each.is_a_procedure]
    for secret in [*outline.all(ast.SecretlyFor), *procedures][:1]:
        _keep(cx, secret, "table", CONFIDANTS, number(0, world.everyone), range(world.everyone + 1))
    _declare_headings(cx)
    for line in outline.all(ast.Mark):
        unit = "" if line.lasting is None else line.lasting.unit.text.removesuffix("s")
        for mark in list(world.properties.values()) if unit in ("turn", "round") else ():
            if (
                mark.name == line.name.text
                and mark.type == TRUTH
                and mark.per is None
                and unit not in mark.timers
            ):
                mark.timers[unit] = _keep(cx, line, mark.holder, f"{unit}s left {mark.name}", *_COUNTER)
                mark.timers[unit].viewers = mark.viewers


def _keep(
    cx: Checker, at: ast.Node, holder: str, name: str, type_: Type, allowed: Values, start: int = 0
) -> Property:
    added = add_property(cx, holder, name, type_, allowed, [start], at)
    added.internal = True
    return added


def _declare_headings(cx: Checker) -> None:
    world, outline = cx.world, cx.outline
    steers = outline.all(ast.Turn) or "heading" in outline.words
    if not steers and all(move.direction is not None for move in outline.all(ast.Move)):
        return
    for (holder, name), place in list(world.properties.items()):
        board = world.boards.get(place.type.of) if name == "place" else None
        if board is not None and len(board.ways) > 1 and (holder, "heading") not in world.properties:
            run, indices = board.compass
            heading = _keep(
                cx, place.node, holder, "heading", DIRECTION, board.ways if indices else run, board.ways[0]
            )
            heading.viewers, heading.seen_by = place.viewers, place.seen_by
