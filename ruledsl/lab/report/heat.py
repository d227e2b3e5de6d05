"""The board, coloured by how often each space is visited."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from ruledsl.drawing.boards import empty_boards
from ruledsl.drawing.layout import spacing
from ruledsl.drawing.scene import Board
from ruledsl.lab.report.charts import GREY, WIDTH, label, panels
from ruledsl.lab.report.study import Study
from ruledsl.sim.estimates import Estimate

_TALLEST = 6.0
_READABLE = 19
"""In points: a smaller space has no words in it."""
_LABELLED, _ROOMY = 28, 38
_LARGEST = 64
_MOST_ARROWS = 200
_LOPSIDED = 6
"""If the busiest space has so many times the usual visits, colours go by the square root."""


def heat_map(studies: Sequence[Study]) -> list[Figure]:
    """All rule sets share one scale."""
    busiest = [(study, _busiest(study)) for study in studies if study.visits]
    shown = [study for study, board in busiest if board is not None]
    if not shown:
        return []
    boards = [board for _, board in busiest if board is not None]
    layouts = [_spots(board) for board in boards]
    sizes = [np.ptp(list(spots.values()), axis=0) + 1.2 for spots in layouts]
    across, down = np.max(sizes, axis=0)
    columns = 2 if len(shown) > 1 and 72 * WIDTH / 2 / across >= _ROOMY else 1
    inches = min((WIDTH - 0.5) / columns / across, _TALLEST / down, _LARGEST / 72)
    titles = [
        f"{study.name}: " * (len(studies) > 1)
        + f"{board.title}, " * (len(empty_boards(study.program)) > 1)
        + f"times {study.visits[0].verb}"
        for study, board in zip(shown, boards, strict=True)
    ]
    figures, made = panels(titles, down * inches + 0.9, max(WIDTH / 2, across * inches + 0.25))
    times = [each for pair in zip(shown, boards, strict=True) for each in _times(*pair) if each]
    most, power = max(times), 0.5 if max(times) > _LOPSIDED * np.median(times) else 1.0
    scale = ScalarMappable(PowerNorm(power, 0, most), colormaps["YlOrRd"])
    ticks = sorted({float(f"{most * share ** (1 / power):.1g}") for share in (0, 0.25, 0.5, 0.7)} | {most})
    for figure, axes, study, board, spots in zip(figures, made, shown, boards, layouts, strict=True):
        _links(axes, board, spots, 72 * inches)
        _spaces(axes, board, spots, study.visits[0].per_game, scale, 72 * inches)
        left, top = np.min(list(spots.values()), axis=0) - 0.6
        axes.set(xlim=(left, left + across), ylim=(top + down, top), aspect="equal")
        axes.set_axis_off()
        bar = figure.colorbar(scale, ax=axes, location="bottom", shrink=0.6, aspect=35, pad=0.02)
        bar.set_ticks(ticks, labels=[f"{tick:,.0f}" if tick >= 10 else f"{tick:.2g}" for tick in ticks])
        bar.set_label("times in one game")
    return figures


def _times(study: Study, board: Board) -> list[float]:
    visits = study.visits[0].per_game
    return [visits[space.key].value for space in board.spaces if space.key in visits]


def _busiest(study: Study) -> Board | None:
    """The board whose spaces are visited most, if any are."""
    board = max(empty_boards(study.program), key=lambda each: sum(_times(study, each)))
    return board if any(_times(study, board)) else None


def _spots(board: Board) -> dict[int, tuple[float, float]]:
    """The spaces' positions, scaled so that the nearest two are one unit apart."""
    spots = board.layout.positions()
    unit = spacing(spots)
    return {space: (across / unit, down / unit) for space, (across, down) in spots.items()}


def _links(axes: Axes, board: Board, spots: Mapping[int, tuple[float, float]], points: float) -> None:
    roads = [(link.start, link.end) for link in board.links if board.shape == "network" and not link.one_way]
    lines = [(spots[start], spots[end]) for start, end in (*board.road, *roads)]
    axes.add_collection(LineCollection(lines, colors="#b9c0c8", linewidths=points / 9, zorder=0))
    jumps = [link for link in board.links if board.shape != "network" or link.one_way]
    for link in jumps if len(jumps) <= _MOST_ARROWS else ():
        arrow = FancyArrowPatch(
            spots[link.start],
            spots[link.end],
            arrowstyle="<|-|>" if link.both_ways else "-|>",
            connectionstyle="arc3,rad=0.2",
            mutation_scale=10,
            shrinkA=0.36 * points,
            shrinkB=0.36 * points,
            color="#27496d",
            alpha=0.55,
            zorder=2,
        )
        axes.add_patch(arrow)


def _spaces(
    axes: Axes,
    board: Board,
    spots: Mapping[int, tuple[float, float]],
    visits: Mapping[int, Estimate],
    scale: ScalarMappable,
    points: float,
) -> None:
    shapes = {"hexgrid": (6, 0.56), "grid": (4, 0.68), "network": (24, 0.42)}
    corners, radius = shapes.get(board.shape, (4, 0.61))
    angles = (np.arange(corners) + 0.5) * 2 * math.pi / corners
    outline = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    times = np.array([visits[space].value for space in spots])
    colours = np.where(times[:, None] > 0, scale.to_rgba(times), 1.0)
    cells = [outline + spot for spot in spots.values()]
    axes.add_collection(PolyCollection(cells, facecolors=colours, edgecolors=GREY, linewidths=0.5, zorder=1))
    if points < _READABLE:
        return
    # A space is labelled with its rarest kind, unless even that covers over half of the board.
    names = {
        space.key: [kind.name for kind in space.kinds] + [link.name for link in space.starts]
        for space in board.spaces
    }
    sizes = Counter(name for each in names.values() for name in each)
    for space, count, colour in zip(board.spaces, times, colours, strict=True):
        across, down = spots[space.key]
        rarest = min(reversed(names[space.key]), key=sizes.__getitem__, default=None)
        ink = "white" if colour[:3] @ (0.3, 0.59, 0.11) < 0.5 else "#1c2128"
        figure = f"{count:.0f}" if count >= 10 or not count else f"{count:.{1 + int(count < 1)}f}"
        lines = [(-0.24, label(space.name, 8), 0.18, "normal"), (0.03, figure, 0.24, "bold")]
        if points >= _LABELLED and rarest and 2 * sizes[rarest] <= len(board.spaces):
            kind = label(rarest)
            lines.append((0.28, kind if len(kind) <= 9 else f"{kind[:8].strip()}…", 0.145, "normal"))
        for lower, text, size, weight in lines:
            size = min(11.0, max(5.5, size * points))
            # Its backing hides any arrow that would run through it.
            backing = {"facecolor": colour, "edgecolor": "none", "pad": 0.2}
            style: dict[str, Any] = {"size": size, "weight": weight, "color": ink, "bbox": backing}
            axes.text(across, down + lower, text, ha="center", va="center", **style)
