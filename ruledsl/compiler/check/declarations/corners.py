"""The corners and edges of a grid. The corners are a network of their own, and the edges are its links."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt

from attrs import frozen

from ruledsl.compiler.check import expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import data, links, personal
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Constant, Field, Things
from ruledsl.compiler.typed.types import CORNERS
from ruledsl.diagnostics import listed
from ruledsl.machine.layout import Link
from ruledsl.syntax import ast

_Point = tuple[int, int]


@frozen
class _Outline:
    """The shape of a space, on a lattice that is fine enough to hold its corners."""

    pitch: _Point
    """How many points lie between one cell and the next."""
    scale: tuple[float, float]
    corners: dict[str, _Point]
    sides: tuple[str, ...]
    """Each runs clockwise from the corner that has the same place in its list."""


_OUTLINES = {
    "grid": _Outline(
        (2, 2), (0.5, 0.5),
        {"northwest": (-1, -1), "northeast": (1, -1), "southeast": (1, 1), "southwest": (-1, 1)},
        ("north", "east", "south", "west"),
    ),
    "hexgrid": _Outline(
        (1, 3), (0.5, sqrt(3) / 6),
        {
            "north": (0, -2), "northeast": (1, -1), "southeast": (1, 1),
            "south": (0, 2), "southwest": (-1, 1), "northwest": (-1, -1),
        },
        ("northeast", "east", "southeast", "southwest", "west", "northwest"),
    ),
}  # fmt: skip


def is_marked(line: ast.Line) -> bool:
    """Whether a line below a board gives a kind or a field to corners or edges."""
    first = line.stretches[0].first if isinstance(line, ast.Marking | ast.SpaceField) else None
    return isinstance(first, ast.Get) and first.step.name.text.endswith(("_corner", "_edge"))


def declare(cx: Checker, grid: Board, cells: Sequence[_Point], at: ast.Node) -> None:
    """`cells` are those of one copy. Each corner and edge is named after the first space beside it."""
    world, outline = cx.world, _OUTLINES[grid.shape]
    if CORNERS in world.boards:
        raise Mistake(at, "only one board of a game can have corners and edges", "Remove this.")
    for word in ("corner", "edge"):
        world.claim(ast.Word(word, span=at.span))
    rings = [
        [(x * outline.pitch[0] + dx, y * outline.pitch[1] + dy) for dx, dy in outline.corners.values()]
        for x, y in cells
    ]
    rims = [[frozenset(pair) for pair in zip(ring, ring[1:] + ring[:1], strict=True)] for ring in rings]
    points: dict[_Point, str] = {}
    sides: dict[frozenset[_Point], str] = {}
    for space, ring, rim in zip(grid.spaces, rings, rims, strict=False):
        name = world.short_names.get(space) or world.name(space)
        for point, way in zip(ring, outline.corners, strict=True):
            points.setdefault(point, f"{name} {way} corner")
        for side, way in zip(rim, outline.sides, strict=True):
            sides.setdefault(side, f"{name} {way} edge")

    board = Board(grid.name, "network", grid.node, CORNERS, count=len(points), copies=grid.copies, grid=grid)
    board.first = personal.add_names(cx, board, list(points.values()), bare=grid.copies is None)
    corner = dict(zip(points, board.spaces, strict=True))
    board.positions = {it: (x * outline.scale[0], y * outline.scale[1]) for (x, y), it in corner.items()}
    ends = (sorted(corner[point] for point in side) for side in sides)
    board.links = [Link("edge", start, end, both_ways=True) for start, end in ends]
    board.neighbours = board.exits("edge")
    board.steps = [board.neighbours]
    edges = links.add_things(cx, board, "edge", list(sides.values()))
    edge = dict(zip(sides, edges.values, strict=False))
    personal.repeat(board)
    world.boards[CORNERS] = board

    copies = range(grid.count // grid.size)
    grid.rims = {
        "corner": [[corner[it] + n * len(corner) for it in ring] for n in copies for ring in rings],
        "edge": [[edge[it] + n * len(edge) for it in rim] for n in copies for rim in rims],
    }
    for noun, ways, type_ in (("corner", outline.corners, board.type), ("edge", outline.sides, edges.type)):
        for way, values in zip(ways, zip(*grid.rims[noun], strict=True), strict=True):
            grid.fields[f"{way}_{noun}"] = Field(type_, values)
    _mark(cx, grid, board, edges)


def _mark(cx: Checker, grid: Board, corners: Board, edges: Things) -> None:
    fields: dict[tuple[Board | Things, str], tuple[ast.Word, dict[int, Constant]]] = {}
    for line in filter(is_marked, grid.node.body):
        assert isinstance(line, ast.Marking | ast.SpaceField)
        name = line.name
        with cx.mistakes.catching(name.text):
            noun = "corner" if line.stretches[0].first.span.text.endswith("_corner") else "edge"
            holder = corners if noun == "corner" else edges
            found = sorted(each for stretch in line.stretches for each in _named(cx, grid, noun, stretch))
            given = (
                {} if isinstance(line, ast.Marking) else fields.setdefault((holder, name.text), (name, {}))[1]
            )
            if twice := [it for n, it in enumerate(found) if it in given or it in found[n + 1 : n + 2]]:
                raise Mistake(name, f"{cx.world.name(twice[0])} is listed twice", "Remove one.")
            if isinstance(line, ast.SpaceField):
                given.update(dict.fromkeys(found, data.datum(cx, line.value)))
                continue
            holder.kinds[cx.world.claim(name)] = tuple(found)
            if len(found) == 1:
                cx.world.constants[name.text] = Constant(found[0], holder.type)
    for (owner, word), (name, given) in fields.items():
        with cx.mistakes.catching(word):
            values = [given.get(owner.first + index) for index in range(owner.count)]
            owner.fields[word] = data.field(cx, values, name, name)


def _named(cx: Checker, grid: Board, noun: str, stretch: ast.Stretch) -> Sequence[int]:
    """The corner or edge that is written as `b2's north_corner`, on every copy."""
    node, known = stretch.first, [name for name in grid.fields if name.endswith(f"_{noun}")]
    if stretch.last is not None or not isinstance(node, ast.Get) or node.step.name.text not in known:
        hint = f"Name each after a space, as in a1's {known[0]}. A space has a {listed(known, 'and')}."
        raise Mistake(stretch, f"'{stretch.span.text}' is not one {noun}", hint)
    index = expressions.fixed_space(cx, node.holder, grid) - grid.first
    return grid.fields[node.step.name.text].values[index :: grid.size]
