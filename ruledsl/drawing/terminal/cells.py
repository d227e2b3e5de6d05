"""Sets the cells of a board out in lines of characters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.text import Text


class Cell(NamedTuple):
    above: Sequence[Text]
    """What the space is. Every cell has as many of these lines, some of them empty."""
    pieces: Sequence[Text]


def lay_out(
    cells: Mapping[int, Cell],
    spots: Mapping[int, tuple[float, float]],
    size: int,
    *,
    road: bool,
    fancy: bool,
) -> list[Text]:
    """Each cell is `size` wide. Empty if any would overlap. A `road` joins each space to the next."""
    left = min(across for across, _ in spots.values())
    starts = {space: int((across - left) * size + 0.501) for space, (across, _) in spots.items()}
    downs = {space: round(down, 2) for space, (_, down) in spots.items()}
    order = sorted(cells, key=lambda space: (downs[space], starts[space]))
    rows = [list(row) for _, row in groupby(order, key=downs.__getitem__)]
    if any(starts[second] - starts[first] < size for row in rows for first, second in pairwise(row)):
        return []
    lines: list[Text] = []
    roads: list[int] = []
    for row in rows:
        above = (
            _line({s: cells[s].above[n] for s in row}, starts, size) for n in range(len(cells[row[0]].above))
        )
        lines += filter(None, above)
        roads.append(len(lines))
        for depth in range(max(1, *(len(cells[space].pieces) for space in row))):
            pieces = {s: cells[s].pieces[depth] if depth < len(cells[s].pieces) else Text() for s in row}
            lines.append(
                _road(pieces, starts, size, fancy) if road and not depth else _line(pieces, starts, size)
            )
    if road:
        return _with_bends(lines, rows, roads, starts, size, fancy)
    return lines if lines[-1] else lines[:-1]


def _line(texts: Mapping[int, Text], starts: Mapping[int, int], size: int) -> Text:
    line = Text()
    for space, text in texts.items():
        if text:
            line.append(" " * (starts[space] - line.cell_len)).append(_cut(text, size))
    return line


def _road(pieces: Mapping[int, Text], starts: Mapping[int, int], size: int, fancy: bool) -> Text:
    line = Text()
    for space, here in pieces.items():
        shown = _cut(here, size) or Text("┴" if fancy else "+", "dim")
        line.append(" " * (starts[space] - line.cell_len)).append(shown)
        line.append(("─" if fancy else "-") * (size - shown.cell_len), "dim")
    return line


def _with_bends(
    lines: list[Text],
    rows: list[list[int]],
    roads: list[int],
    starts: Mapping[int, int],
    size: int,
    fancy: bool,
) -> list[Text]:
    """Where the road goes on in the row below, a bend in the margin shows it."""
    right = max(starts.values()) + size
    margins = {side: [" "] * len(lines) for side in (0, -1)}
    for (upper, lower), (top, bottom) in zip(pairwise(rows), pairwise(roads), strict=True):
        for side, start, corners in ((0, 0, "╭│╰"), (-1, right - size, "╮│╯")):
            if abs(upper[side] - lower[side]) == 1 and starts[upper[side]] == starts[lower[side]] == start:
                first, upright, last = list(corners if fancy else "+|+")
                margins[side][top : bottom + 1] = [first, *[upright] * (bottom - top - 1), last]
    return [
        Text.assemble((before, "dim"), line, " " * (right - line.cell_len), (after, "dim"))
        for before, line, after in zip(margins[0], lines, margins[-1], strict=True)
    ]


def _cut(text: Text, size: int) -> Text:
    short = text.copy()
    short.truncate(size - 1)
    return short
