"""The groups that a board gives: its spaces, those of one player's copy, and what lies around a place."""

from __future__ import annotations

from ruledsl.compiler.check import adjoining, coercion, contents, core, geometry
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Board
from ruledsl.compiler.typed.types import CORNERS, DIRECTION, NUMBER, Type
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.syntax import ast


def plain(cx: Checker, name: ast.Word) -> Group | None:
    """`space`, `direction`, or a kind of space."""
    world, word = cx.world, name.text
    if word == "direction" and world.boards:
        ways = dict.fromkeys(way for board in world.boards.values() for way in board.ways)
        return core.listing(name, DIRECTION, _as_run(tuple(ways)))
    if word == "corner" and CORNERS in world.boards:
        return of_board(cx, world.boards[CORNERS], name)
    if (edges := world.things.get("edge")) is not None and word in edges.kinds:
        return core.listing(name, edges.type, edges.kinds[word])
    board = coercion.board_of(cx, name) if word in ("space", "direction") else world.board_with(word)
    return None if board is None else of_board(cx, board, name)


def of_board(cx: Checker, board: Board, name: ast.Word) -> Group | None:
    """`space of BOARD`, and the like. Of a board for each player, that is on every copy."""
    if name.text == "direction":
        return core.listing(name, DIRECTION, _as_run(board.ways))
    found = _members(cx, board, name)
    return None if found is None else core.listing(name, *found)


def of_copy(cx: Checker, holder: Typed, name: ast.Word) -> Group | None:
    """`space of player's BOARD`, and the like."""
    copies = cx.world.things.get(holder.type.noun)
    if copies is None or copies.role != "board" or copies.board is None:
        return None
    if (found := _members(cx, copies.board, name)) is None:
        return None
    type_, members = found
    each, seat = len(members) // copies.count, core.index(holder, copies.values, holder.node)
    if isinstance(seat, Const) or not members:
        return core.listing(
            name, type_, members[seat.value * each :][:each] if isinstance(seat, Const) else ()
        )
    index = Local("", NUMBER, name)
    cell = core.cell(seat, each, core.variable(index))
    if isinstance(members, tuple):
        return t.Row(type_, name, each, each, index, core.table(members, cell, type_), core.truth(name, True))
    like = core.where(
        core.listing(name, type_, members),
        lambda it: core.eq(core.op("//", core.op("-", it, members[0]), each), seat),
    )
    item = core.op("+", cell, members[0], type_)
    return t.Row(type_, name, each, each, index, item, core.truth(name, True), like=like)


def _members(cx: Checker, board: Board, name: ast.Word) -> tuple[Type, tuple[int, ...] | range] | None:
    word, things = name.text, cx.world.things.get(name.text)
    if word == board.type.noun:
        return board.type, board.spaces
    if things is not None and things.board is board:
        cx.references.add(name, "kind", cx.world.declared.get(word))
        return things.type, things.values
    if word in board.kinds:
        cx.references.add(name, "kind", cx.world.declared.get(word))
        return board.type, board.kinds[word]
    if board.grid is not None and word in (edges := cx.world.things["edge"]).kinds:
        return edges.type, edges.kinds[word]
    return _members(cx, cx.world.boards[CORNERS], name) if board.rims else None


def _as_run(values: tuple[int, ...]) -> tuple[int, ...] | range:
    run = range(values[0], values[-1] + 1) if values else range(0)
    return run if tuple(run) == values else values


def around(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, at: ast.Node) -> Group | None:
    """`neighbour of SPACE`, `space of LINE`, and what touches a link or a corner."""
    if (found := adjoining.group(cx, holder, name, at)) is not None:
        return found
    if name.text == "neighbour":
        space = coercion.as_space(cx, holder, at)
        board = cx.world.boards[space.type.of]
        return geometry.row_of(board.type, board.neighbour_rows, coercion.space_index(cx, space, at), name)
    if name.text == "space" and holder.type.sort == "thing":
        return contents.members(cx, scope, holder, at)
    return None
