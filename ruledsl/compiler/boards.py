"""Declares the board: its spaces, how they are joined, and what is marked on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt
from typing import get_args

from ruledsl import limits
from ruledsl.compiler import data, values
from ruledsl.compiler.context import Context
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.parts import board_name
from ruledsl.compiler.sheets import read_sheet
from ruledsl.compiler.types import DIRECTION, NUMBER, Value, constant
from ruledsl.compiler.world import Board, Field
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Link, Shape
from ruledsl.syntax.tree import Node

Cell = tuple[int, int]

_SQUARE = {
    "north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0),
    "northeast": (1, -1), "southeast": (1, 1), "southwest": (-1, 1), "northwest": (-1, -1),
}  # fmt: skip
# Hexes are counted across in half spaces, so that a step is the same on every row.
_HEX = {
    "east": (2, 0), "southeast": (1, 1), "southwest": (-1, 1),
    "west": (-2, 0), "northwest": (-1, -1), "northeast": (1, -1),
}  # fmt: skip
_SHAPES: dict[str, Shape] = {**{shape: shape for shape in get_args(Shape)}, "hexagon": "hexgrid"}
_LINE_WAYS = {"across": ["east"], "down": ["south"], "diagonally": ["southeast", "southwest"]}


def declare_board(cx: Context, node: Node) -> None:
    shape = _SHAPES[node.word if node.kind in ("track", "grid") else node.kind]
    board = Board(cx.world.claim(board_name(node)), shape, node)
    features = [feature for feature in node.body if feature.kind != "unread"]
    cells: list[Cell] = []
    if node.kind == "track":
        _number(cx, board, node.args[2])
        _name_directions(cx, board, node.args[3].args)
        _lay_track(board)
    elif node.kind == "network":
        _name_directions(cx, board, node.args[2].args if node.args[2] else ())
        if node.args[1] is not None:
            _number(cx, board, node.args[1])
        else:
            _name_spaces(cx, board, features)
    else:
        cells = _lay_grid(cx, board, node)
    cx.world.board = board
    marks = _Marks(cx, board, cells)
    # Kinds first, so that a link can start at a space that a kind names.
    for feature in sorted(features, key=lambda feature: feature.kind != "marking"):
        with (
            cx.mistakes.catching(feature.word if feature.args[0].kind == "word" else ""),
            cx.visiting(feature),
        ):
            getattr(marks, feature.kind)(feature)
    marks.finish()


def _number(cx: Context, board: Board, bounds: Node) -> None:
    board.first = values.fixed_number(cx, bounds.args[0], -limits.SPACES * 1000, limits.SPACES * 1000)
    board.count = values.fixed_number(cx, bounds.args[1], low=board.first) - board.first + 1
    _refuse_huge(board.count, bounds)


def _refuse_huge(count: int, at: Node) -> None:
    if count > limits.SPACES:
        raise Mistake(
            at, f"this board has {count:,} spaces: the limit is {limits.SPACES:,}", "Make it smaller."
        )


def _name_directions(cx: Context, board: Board, names: Sequence[Node | None]) -> None:
    _add_directions(cx, board, [cx.world.claim(name) for name in names if name is not None])
    board.opposites = [1, 0] if len(board.directions) == 2 else [-1]


def _add_directions(cx: Context, board: Board, names: list[str]) -> None:
    board.directions, board.first_direction = names, cx.world.add_symbols(names)
    for index, name in enumerate(names):
        cx.world.constants[name] = constant(board.first_direction + index, DIRECTION)


def _lay_track(board: Board) -> None:
    for step in (1, -1)[: len(board.directions)]:
        ahead = (index + step for index in range(board.count))
        wrapped = (index % board.count if board.shape == "loop" else index for index in ahead)
        board.steps.append([[board.first + index] if 0 <= index < board.count else [] for index in wrapped])
    board.neighbours = _neighbours(board.steps)


def _name_spaces(cx: Context, board: Board, features: list[Node]) -> None:
    rows: list[dict[str, Node]] = []
    for feature in features:
        if feature.kind == "named_spaces":
            rows += ({"name": name} for name in feature.args[0].args)
        elif feature.kind == "spaces_file":
            rows += (row.cells for row in read_sheet(cx, feature.args[0], "name"))
    if not rows:
        hint = "Number them, as in 'network roads from 1 to 9:', or add a line such as 'spaces mill, ford'."
        raise Mistake(board.node, "this network has no spaces", hint)
    _refuse_huge(len(rows), board.node)
    _add_spaces(cx, board, [cx.world.claim(data.as_name(row["name"])) for row in rows])


def _add_spaces(cx: Context, board: Board, names: list[str]) -> None:
    board.first, board.count = cx.world.add_symbols(names), len(names)
    for space, name in zip(board.spaces, names, strict=True):
        cx.world.constants[name] = constant(space, board.type)


def _lay_grid(cx: Context, board: Board, node: Node) -> list[Cell]:
    hexes = board.shape == "hexgrid"
    if node.kind == "hexagon":
        radius = values.fixed_number(cx, node.args[1], 0, 12)
        rows = [
            [abs(row - radius) + 2 * k for k in range(2 * radius + 1 - abs(row - radius))]
            for row in range(2 * radius + 1)
        ]
    else:
        width, height = values.fixed_number(cx, node.args[2], 1, 26), values.fixed_number(cx, node.args[3], 1)
        _refuse_huge(width * height, node)
        rows = [[2 * k + row % 2 if hexes else k for k in range(width)] for row in range(height)]
        if hexes and node.args[4] is not None:
            raise Mistake(node.args[4], "hexes have no diagonals", "Remove this.")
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
    touching = board.steps if hexes or node.args[4] is not None else board.steps[:4]
    board.neighbours = _neighbours(touching)
    board.fields["column"] = data.field(cx, [constant(column + 1, NUMBER) for _, _, column in spots], node)
    board.fields["row"] = data.field(cx, [constant(row + 1, NUMBER) for _, row, _ in spots], node)
    scale = (0.5, sqrt(3) / 2) if hexes else (1.0, 1.0)
    board.positions = {space: (across * scale[0], row * scale[1]) for (across, row), space in at.items()}
    return cells


class _Marks:
    """The lines below a board. Each method takes the kind of line that it is named after."""

    def __init__(self, cx: Context, board: Board, cells: list[Cell]) -> None:
        self.cx, self.board, self.cells = cx, board, cells
        self.fields: dict[str, tuple[Node, dict[int, Value]]] = {}
        self.link_names: list[str] = []

    def space(self, node: Node) -> int:
        if node.kind == "word":
            node = Node("name", (node,), node.span)
        return values.fixed(self.cx, node, self.board.type)[0]

    def stretches(self, items: Node) -> list[int]:
        found: list[int] = []
        for stretch in items.args:
            with self.cx.mistakes.catching():
                spaces = self._stretch(stretch)
                if twice := set(spaces) & set(found):
                    raise Mistake(
                        stretch, f"space {self.cx.world.name(min(twice))} is listed twice", "Remove one."
                    )
                found += spaces
        return found

    def _stretch(self, node: Node) -> list[int]:
        """The spaces from one to another: on a grid, the rectangle with those corners."""
        first, last = (self.space(end) for end in (node.args[0], node.args[1] or node.args[0]))
        if self.cells:
            corners = [self.cells[end - self.board.first] for end in (first, last)]
            (left, right), (top, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
            cells = zip(self.board.spaces, self.cells, strict=True)
            return [
                space for space, (across, down) in cells if left <= across <= right and top <= down <= bottom
            ]
        if last < first and not (node.args[0].kind == node.args[1].kind == "number"):
            return []  # Its ends depend on parameters, which may leave it empty.
        if last < first:
            raise Mistake(node, "this stretch runs backwards", "Write the lower end first.")
        return list(range(first, last + 1))

    def marking(self, node: Node) -> None:
        name, spaces = self.cx.world.claim(node.args[0]), self.stretches(node.args[1])
        self._add_kind(name, spaces)

    def _add_kind(self, name: str, spaces: list[int]) -> None:
        self.board.kinds[name] = tuple(sorted(spaces))
        if len(spaces) == 1:
            self.cx.world.constants[name] = constant(spaces[0], self.board.type)
        elif not spaces:
            self.cx.mistakes.doubtful.add(name)

    def space_field(self, node: Node) -> None:
        for space in self.stretches(node.args[2]):
            self._set_field(node.args[0], space, node.args[1])

    def _set_field(self, name: Node, space: int, datum: Node) -> None:
        given = self.fields.setdefault(name.word, (name, {}))[1]
        if space in given or name.word in self.board.fields:
            raise Mistake(
                name, f"space {self.cx.world.name(space)} already has its {name.word}", "Remove one."
            )
        given[space] = data.datum(self.cx, datum)

    def links(self, node: Node) -> None:
        both_ways = node.kind == "two_way_links"
        one_way = not both_ways and node.args[2] is not None
        if node.word not in self.link_names:
            self.link_names.append(self.cx.world.claim(node.args[0]))
        for start, end in self._ends(node.args[1]):
            with self.cx.mistakes.catching():
                link = Link(node.word, self.space(start), self.space(end), both_ways, one_way)
                if link in self.board.links or link.start == link.end:
                    problem = "is listed twice" if link.start != link.end else "leads back to its own start"
                    raise Mistake(end, f"this {node.word} {problem}", "Remove it.")
                self.board.links.append(link)

    two_way_links = links

    def _ends(self, written: Node) -> Iterator[tuple[Node, Node]]:
        if written.kind != "string":
            yield from (pair for chain in written.args for pair in pairwise(chain.args))
            return
        for row in read_sheet(self.cx, written, "from"):
            with self.cx.mistakes.catching():
                if set(row.cells) != {"from", "to"}:
                    hint = "Give each link a row, with one space under 'from' and one under 'to'."
                    raise Mistake(row.span, "a link has two ends, and nothing else", hint)
                start, end = (_space_in(row.cells[column]) for column in ("from", "to"))
                yield start, end

    def listed_lines(self, node: Node) -> None:
        lines = [tuple(map(self.space, line.args)) for line in node.args[1].args]
        for line, written in zip(lines, node.args[1].args, strict=True):
            if len(set(line)) < len(line) or lines.count(line) > 1:
                raise Mistake(written, f"this {node.word}, or a space of it, is listed twice", "Remove one.")
        self._add_lines(node.args[0], lines)

    def lines(self, node: Node) -> None:
        name, length, ways = node.args
        if not self.cells:
            hint = f"List them, as in: {name.word} through 1 and 2 and 3, 4 and 5 and 6"
            raise Mistake(node, "only a grid has straight lines", hint)
        size = values.fixed_number(self.cx, length, 2, limits.SPACES)
        known = [way for way, names in _LINE_WAYS.items() if names[0] in self.board.directions]
        found = []
        for way in ways.args:
            if way.word not in known:
                raise self.cx.mistakes.unknown(
                    way, f"lines cannot go '{way.word}' here", known, f"Use {listed(known)}."
                )
            for steps in (
                self.board.steps[self.board.directions.index(each)] for each in _LINE_WAYS[way.word]
            ):
                for start in self.board.spaces:
                    line = [start]
                    while len(line) < size and (ahead := steps[line[-1] - self.board.first]):
                        line += ahead
                    found += [tuple(line)] if len(line) == size else []
        found = list(dict.fromkeys(found))
        if not found:
            raise Mistake(length, f"no line of {size} fits on this board", "Make the lines shorter.")
        self._add_lines(name, found)

    def _add_lines(self, name: Node, lines: list[tuple[int, ...]]) -> None:
        world = self.cx.world
        labels = [f"{world.name(line[0])} to {world.name(line[-1])}" for line in lines]
        if len(set(labels)) < len(labels):
            labels = [" and ".join(map(world.name, line)) for line in lines]
        world.add_things(world.claim(name), "line", labels).spaces = tuple(lines)

    def named_spaces(self, node: Node) -> None:
        if self.board.shape != "network" or self.board.numbered:
            raise Mistake(
                node, "this board has its spaces already", f"To name one, write: {node.word} at ..."
            )

    def spaces_file(self, node: Node) -> None:
        named = self.board.shape == "network" and not self.board.numbered
        key = "name" if named else "space"
        kinds: dict[str, tuple[Node, list[int]]] = {}
        seen: set[int] = set()
        for row in read_sheet(self.cx, node.args[0], key):
            with self.cx.mistakes.catching():
                space = self.space(_space_in(row.cells[key]))
                if space in seen:
                    raise Mistake(row.span, f"space {self.cx.world.name(space)} has two rows", "Remove one.")
                seen.add(space)
                for heading, cell in row.cells.items():
                    if heading == "kind":
                        kinds.setdefault(cell.word, (data.as_name(cell), []))[1].append(space)
                    elif heading != key:
                        self._set_field(Node("word", (heading,), cell.span), space, cell)
        for name, spaces in kinds.values():
            self._add_kind(self.cx.world.claim(name), spaces)

    def positioning(self, node: Node) -> None:
        for space, across, down in (position.args for position in node.args[0].args):
            spot = (values.fixed_number(self.cx, each, -1000, 1000) for each in (across, down))
            self.board.positions[self.space(space)] = (float(next(spot)), float(next(spot)))

    def finish(self) -> None:
        board = self.board
        for name, (node, given) in self.fields.items():
            with self.cx.mistakes.catching(name):
                board.fields[name] = data.field(self.cx, [given.get(space) for space in board.spaces], node)
        for name in self.link_names:
            exits = board.exits(name)
            board.kinds[name] = tuple(space for space, ends in zip(board.spaces, exits, strict=True) if ends)
            if all(len(ends) <= 1 for ends in exits):
                board.fields[name] = Field(board.type.or_none(), tuple([*ends, NONE][0] for ends in exits))
        if board.shape == "network":
            _lay_network(board)


def _space_in(cell: Node) -> Node:
    return cell if cell.kind == "number" else data.as_name(cell)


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
