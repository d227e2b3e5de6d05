"""What touches what: `end of LINK`, `LINK of SPACE`, `corner of SPACE`, `space of EDGE` and the like."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits
from ruledsl.compiler.check import core, geometry
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Rows, Things
from ruledsl.compiler.typed.types import CORNERS, Type
from ruledsl.compiler.typed.values import Group, Typed
from ruledsl.syntax import ast

_Lists = Sequence[Sequence[int]]


def group(cx: Checker, holder: Typed, name: ast.Word, at: ast.Node) -> Group | None:
    world = cx.world
    if holder.type.sort == "space" and (board := world.boards.get(holder.type.of)) is not None:
        found, holders = _of_space(cx, board, name.text), board.spaces
    elif (links := world.things.get(holder.type.noun)) is not None and links.role == "link":
        found, holders = _of_link(links, name), links.values
    else:
        return None
    if found is None:
        return None
    type_, rows = found
    return geometry.row_of(type_, Rows.of(rows), core.index(holder, holders, at), name)


def _of_space(cx: Checker, board: Board, word: str) -> tuple[Type, _Lists] | None:
    links = cx.world.things.get(word)
    if word in board.rims:
        return (links or cx.world.boards[CORNERS]).type, board.rims[word]
    if links is not None and links.role == "link" and links.board is board:
        return links.type, _inverse(links.values, links.ends, board.spaces)
    if word == "space" and (grid := board.grid) is not None:
        return grid.type, _inverse(grid.spaces, grid.rims["corner"], board.spaces)
    return None


def _of_link(links: Things, name: ast.Word) -> tuple[Type, _Lists] | None:
    board, word = links.board, name.text
    assert board is not None
    if word in ("end", board.type.noun):
        return board.type, links.ends
    if word == "space" and (grid := board.grid) is not None:
        return grid.type, _inverse(grid.spaces, grid.rims["edge"], links.values)
    if word != "neighbour":
        return None
    meeting = _inverse(links.values, links.ends, board.spaces)
    if max(map(len, meeting)) * links.count > limits.OPTIONS * 100:
        hint = f"Go by its ends: {links.name} of an end of it."
        raise Mistake(
            name, f"too many of these links meet for each {links.name} to list its neighbours", hint
        )
    return links.type, [
        sorted({other for end in ends for other in meeting[end - board.first]} - {link})
        for link, ends in zip(links.values, links.ends, strict=True)
    ]


def _inverse(holders: range, rows: _Lists, members: range) -> _Lists:
    """For each member, the holders whose rows have it."""
    found: list[list[int]] = [[] for _ in members]
    for holder, row in zip(holders, rows, strict=True):
        for member in row:
            found[member - members.start].append(holder)
    return found
