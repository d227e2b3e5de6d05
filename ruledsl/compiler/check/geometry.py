"""What follows from the way that a board's spaces are joined: steps, rays, neighbours and distances."""

from __future__ import annotations

from collections import deque
from functools import lru_cache

from ruledsl import limits
from ruledsl.compiler.check import coercion, core
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Board, Rows
from ruledsl.compiler.typed.types import NUMBER, TRUTH, Type, number
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def straight(board: Board) -> list[str]:
    """The directions in which each space has at most one next. A network may fork."""
    return [] if board.shape == "network" else board.directions


def turned(cx: Checker, board: Board, way: Typed, at: ast.Node) -> Typed:
    """The index of a direction among the board's."""
    refuse_foreign(cx, board, way)
    run, indices = board.compass
    index = core.index(way, run, at)
    return (
        index
        if indices is None
        else core.index(core.table(indices, index, NUMBER), range(len(board.ways)), at)
    )


def refuse_foreign(cx: Checker, board: Board, way: Typed) -> None:
    if isinstance(way, Const) and way.value != NONE and way.value not in board.ways:
        hint = f"There, things go {listed(board.directions)}." if board.directions else "Leave it out."
        raise Mistake(way.node, f"'{cx.world.name(way.value)}' is not a direction on {board.name}", hint)


def _cell(cx: Checker, board: Board, space: Typed, way: Typed, at: ast.Node) -> Typed:
    """An index into a table that has a row of spaces for each direction."""
    here = coercion.space_index(cx, space, at, board)
    return core.cell(turned(cx, board, way, at), board.count, here)


def step(cx: Checker, board: Board, space: Typed, way: Typed, at: ast.Node) -> Typed:
    """`square's north`."""
    type_ = board.type if board.shape == "loop" else board.type.or_none()
    return core.table(board.next_spaces, _cell(cx, board, space, way, at), type_)


def ray(cx: Checker, board: Board, start: Typed, way: Typed, at: ast.Node) -> Group:
    """The spaces from the next one to the edge, or once round a loop, nearest first."""
    cell, (row, firsts, lengths, width) = _cell(cx, board, start, way, start.node), _rays(board)
    first, length = core.table(firsts, cell, NUMBER), core.table(lengths, cell, NUMBER)
    index = Local("", NUMBER, at)
    item = core.table(row, core.op("+", first, core.variable(index)), board.type)
    members = row[first.value : first.value + width] if isinstance(first, Const) else None
    present = core.op("<", core.variable(index), length, TRUTH)
    return t.Row(board.type, at, width, width, index, item, present, members=members)


@lru_cache(maxsize=2)
def _rays(board: Board) -> tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...], int]:
    """Every whole line, end to end; for each direction and space, its ray's start and length; the longest."""
    row: list[int] = []
    firsts, lengths = ([0] * (len(board.steps) * board.count) for _ in range(2))
    circular = board.shape == "loop"
    for turned, steps in enumerate(board.steps):
        reached = {end for ends in steps for end in ends}
        for start in (
            board.spaces[:: board.size]
            if circular
            else [space for space in board.spaces if space not in reached]
        ):
            line = [start]
            while len(line) < board.size and (ahead := steps[line[-1] - board.first]):
                line += ahead
            for passed, space in enumerate(line, 1):
                cell = turned * board.count + space - board.first
                firsts[cell], lengths[cell] = len(row) + passed, len(line) - (1 if circular else passed)
            row += line * (1 + circular)
    width = max(1, *lengths)
    return (*row, *[NONE] * width), tuple(firsts), tuple(lengths), width


def row_of(type_: Type, rows: Rows, row: Typed, at: ast.Node) -> Group:
    """One row of a table of spaces or links."""
    index = Local("", NUMBER, at)
    item = core.table(rows.cells, core.cell(row, rows.width, core.variable(index)), type_)
    present = core.ne(item, NONE) if rows.padded else core.truth(at, True)
    members = rows.cells[row.value * rows.width :][: rows.width] if isinstance(row, Const) else None
    return t.Row(type_, at, rows.width, rows.width, index, item, present, members=members)


def distance(cx: Checker, start: Typed, end: Typed) -> Typed:
    """The fewest steps from neighbour to neighbour, or none if there is no way."""
    board = coercion.board_of(cx, start.node, start.type)
    here, there = (coercion.space_index(cx, space, space.node, board) for space in (start, end))
    type_ = number(0, board.count)
    if board.shape == "track" and board.copies is None:
        return core.share(
            core.op("-", here, there), lambda gap: core.op("max", gap, core.negative(gap), type_)
        )
    if board.count > limits.DISTANCE_SPACES:
        message = f"distances are worked out only on boards of up to {limits.DISTANCE_SPACES:,} spaces"
        raise Mistake(start.node, message, "Use the spaces' columns and rows, or a smaller board.")
    table, connected = _distances(board)
    return core.table(table, core.cell(here, board.count, there), type_ if connected else type_.or_none())


@lru_cache(maxsize=2)
def _distances(board: Board) -> tuple[tuple[int, ...], bool]:
    """For each pair of spaces, and whether every pair has one."""
    table: list[int] = []
    for origin in range(board.count):
        steps, waiting = {origin: 0}, deque([origin])
        while waiting:
            at = waiting.popleft()
            for near in (space - board.first for space in board.neighbours[at]):
                if near not in steps:
                    steps[near] = steps[at] + 1
                    waiting.append(near)
        table += (steps.get(index, NONE) for index in range(board.count))
    return tuple(table), NONE not in table
