"""Declares a board: its spaces, and how they are joined."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt
from typing import get_args

from ruledsl import limits
from ruledsl.compiler.check import expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import corners, data, personal
from ruledsl.compiler.check.declarations.features import Features
from ruledsl.compiler.check.declarations.sheets import read_sheet
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Constant, Field
from ruledsl.compiler.typed.types import DIRECTION, NUMBER, exactly, number
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Shape
from ruledsl.syntax import ast

Cell = tuple[int, int]

_FURTHEST = 1_000_000
"""How far from 0 the numbers of spaces can start."""

_SQUARE = {
    "north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0),
    "northeast": (1, -1), "southeast": (1, 1), "southwest": (-1, 1), "northwest": (-1, -1),
}  # fmt: skip
# Hexes are counted across in half spaces, so that a step is the same on every row.
_HEX = {
    "east": (2, 0), "southeast": (1, 1), "southwest": (-1, 1),
    "west": (-2, 0), "northwest": (-1, -1), "northeast": (1, -1),
}  # fmt: skip
_SHAPES: dict[str, Shape] = {shape: shape for shape in get_args(Shape)}


def declare_board(cx: Checker, node: ast.Board) -> None:
    shape = (
        "network"
        if isinstance(node, ast.Network)
        else "hexgrid"
        if isinstance(node, ast.Hexagon)
        else node.shape.text
    )
    world, several = cx.world, sum(isinstance(part, ast.Board) for part in cx.outline.rules.parts) > 1
    board = Board(world.claim(node.name), _SHAPES[shape], node, node.name.text if several else "")
    if node.per is not None:
        personal.give_copies(cx, board, node.per)
    cells: list[Cell] = []
    if isinstance(node, ast.Track):
        _number(cx, board, node.bounds)
        _name_directions(cx, board, node.going)
        _lay_track(board)
    elif isinstance(node, ast.Network):
        _name_directions(cx, board, node.going)
        if node.bounds is not None:
            _number(cx, board, node.bounds)
        else:
            _name_spaces(cx, board, node.body)
    else:
        cells = _lay_grid(cx, board, node)
    world.boards[board.key] = board
    cornered = node.corners if isinstance(node, ast.Grid | ast.Hexagon) else None
    Features(cx, board, cells).declare([it for it in node.body if not (cornered and corners.is_marked(it))])
    if board.shape == "network":
        _lay_network(board)
    personal.repeat(board)
    if cornered is not None:
        corners.declare(cx, board, cells, cornered)


def _number(cx: Checker, board: Board, bounds: ast.Range) -> None:
    low = expressions.fixed_number(cx, bounds.low, -_FURTHEST, _FURTHEST)
    board.numbers = numbers = range(low, expressions.fixed_number(cx, bounds.high, low=low) + 1)
    _refuse_huge(len(numbers), bounds)
    board.count = len(numbers)
    if board.copies is None and cx.world.numbered is None:
        board.first = low
        return
    board.first = personal.add_names(cx, board, [str(each) for each in numbers], bare=False)
    board.fields["number"] = Field(number(low, numbers[-1]), tuple(numbers))


def _refuse_huge(count: int, at: ast.Node) -> None:
    if count > limits.SPACES:
        raise Mistake(
            at, f"this board has {count:,} spaces: the limit is {limits.SPACES:,}", "Make it smaller."
        )


def _name_directions(cx: Checker, board: Board, going: ast.Going | None) -> None:
    names = () if going is None else (going.forward, going.back)
    shared = {name for other in cx.world.boards.values() for name in other.directions}
    _add_directions(
        cx, board, [name.text if name.text in shared else cx.world.claim(name) for name in names if name]
    )
    if going is not None and len(set(board.ways)) < len(board.ways):
        raise Mistake(going, "these two directions have the same name", "Rename one of them.")
    board.opposites = [1, 0] if len(board.directions) == 2 else [-1]


def _add_directions(cx: Checker, board: Board, names: list[str]) -> None:
    world = cx.world
    shared = {name for other in world.boards.values() for name in other.directions}
    for name in (name for name in names if name not in shared):
        world.constants[name] = Constant(world.add_symbols([name]), DIRECTION)
    board.directions, board.ways = names, tuple(world.constants[name].value for name in names)


def _lay_track(board: Board) -> None:
    for step in (1, -1)[: len(board.directions)]:
        ahead = (index + step for index in range(board.count))
        wrapped = (index % board.count if board.shape == "loop" else index for index in ahead)
        board.steps.append([[board.first + index] if 0 <= index < board.count else [] for index in wrapped])
    board.neighbours = _neighbours(board.steps)


def _name_spaces(cx: Checker, board: Board, lines: Sequence[ast.Line]) -> None:
    rows: list[ast.Token] = []
    for line in lines:
        if isinstance(line, ast.NamedSpaces):
            rows += line.names
        elif isinstance(line, ast.SpacesFile):
            rows += (row.cells["name"] for row in read_sheet(cx, line.sheet, ["name"], "space"))
    if not rows:
        hint = "Number them, as in 'network roads from 1 to 9:', or add a line such as 'spaces mill, ford'."
        raise Mistake(board.node, "this network has no spaces", hint)
    _refuse_huge(len(rows), board.node)
    _add_spaces(cx, board, [cx.world.claim(data.as_name(row)) for row in rows])


def _add_spaces(cx: Checker, board: Board, names: list[str]) -> None:
    """Of several grids, the first has the bare names."""
    taken = any(names[0] in other.names and other.copies is None for other in cx.world.boards.values())
    bare = board.copies is None and not taken
    board.first, board.count = personal.add_names(cx, board, names, bare=bare), len(names)
    board.names = dict(zip(names, board.spaces, strict=True))
    for name, space in board.names.items() if bare else ():
        cx.world.constants[name] = Constant(space, exactly(space, board.type))


def _lay_grid(cx: Checker, board: Board, node: ast.Grid | ast.Hexagon) -> list[Cell]:
    hexes = board.shape == "hexgrid"
    if isinstance(node, ast.Hexagon):
        radius = expressions.fixed_number(cx, node.radius, 0, 12)
        rows = [
            [abs(row - radius) + 2 * k for k in range(2 * radius + 1 - abs(row - radius))]
            for row in range(2 * radius + 1)
        ]
    else:
        width, height = (
            expressions.fixed_number(cx, node.width, 1, 26),
            expressions.fixed_number(cx, node.height, 1),
        )
        _refuse_huge(width * height, node)
        rows = [[2 * k + row % 2 if hexes else k for k in range(width)] for row in range(height)]
        if hexes and node.diagonals is not None:
            raise Mistake(node.diagonals, "hexes have no diagonals", "Remove this.")
    spots = [(across, row, column) for row, each in enumerate(rows) for column, across in enumerate(each)]
    _add_spaces(cx, board, [f"{chr(ord('a') + column)}{row + 1}" for _, row, column in spots])
    cells = [(across, row) for across, row, _ in spots]
    at = dict(zip(cells, board.spaces, strict=True))
    ways = _HEX if hexes else _SQUARE
    _add_directions(cx, board, list(ways))
    board.opposites = [list(ways.values()).index((-dx, -dy)) for dx, dy in ways.values()]
    for name, (dx, dy) in ways.items():
        ends = [at.get((across + dx, row + dy), NONE) for across, row in cells]
        board.steps.append([[] if end == NONE else [end] for end in ends])
        board.fields[name] = Field(board.type.or_none(), tuple(ends))
    touching = board.steps if hexes or (isinstance(node, ast.Grid) and node.diagonals) else board.steps[:4]
    board.neighbours = _neighbours(touching)
    board.fields["column"] = data.field(
        cx, [Constant(column + 1, exactly(column + 1, NUMBER)) for _, _, column in spots], node
    )
    board.fields["row"] = data.field(
        cx, [Constant(row + 1, exactly(row + 1, NUMBER)) for _, row, _ in spots], node
    )
    scale = (0.5, sqrt(3) / 2) if hexes else (1.0, 1.0)
    board.positions = {space: (across * scale[0], row * scale[1]) for (across, row), space in at.items()}
    return cells


def _lay_network(board: Board) -> None:
    """The first direction follows the links as written, and the second goes back along them."""
    for backwards in (False, True)[: max(1, len(board.directions))]:
        ways: list[set[int]] = [set() for _ in board.spaces]
        for link in board.links:
            if link.both_ways or link.one_way or not backwards:
                ways[link.start - board.first].add(link.end)
            if link.both_ways or (backwards and not link.one_way):
                ways[link.end - board.first].add(link.start)
        board.steps.append([sorted(ends) for ends in ways])
    board.neighbours = _neighbours(board.steps)


def _neighbours(steps: list[list[list[int]]]) -> list[list[int]]:
    """For each space, where one step in any of these directions can lead."""
    return [sorted({end for ends in ways for end in ends}) for ways in zip(*steps, strict=True)]
