"""Where each space of a board is drawn."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from itertools import pairwise

from attrs import frozen

from ruledsl.drawing.networks import Spot, arrange
from ruledsl.machine.layout import Board

_ASPECT = 1.6
"""How much wider than high a board is made, where the rules leave that open."""
_SHORT_TRACK = 9
_SHORT_LOOP = 8
_ANTICLOCKWISE = re.compile(r"(anti|counter)_?clockwise|widdershins", re.IGNORECASE)


@frozen
class Layout:
    """The geometry of one board. Positions are worked out on request, as a network's take some time."""

    _board: Board
    _columns: int
    """How many columns the board's look asks for, or 0."""
    _corners: Board | None = None

    def positions(self, *, columns: int | None = None) -> dict[int, Spot]:
        """The centre of each space, across and down, in spaces. Positions that the rules give are kept.

        A track winds back and forth in rows, and one with links climbs, so that short cuts lead up. A loop
        goes round a ring, clockwise unless its first direction says otherwise.
        With `columns`, which is for text, both wind down in rows of at most so many.
        """
        board, wanted = self._board, self._columns
        if len(board.positions) == board.count:
            return {space: board.positions[space] for space in board.spaces}
        if board.shape == "network":
            return arrange(board.spaces, [(link.start, link.end) for link in board.links], board.positions)
        if columns is not None:
            return _rows(board, min(wanted or columns, columns))
        spots = _ring(board, wanted) if board.shape == "loop" else _track(board, wanted)
        if board.shape == "loop" and board.directions and _ANTICLOCKWISE.fullmatch(board.directions[0]):
            right = max(across for across, _ in spots.values())
            spots = {space: (right - across, down) for space, (across, down) in spots.items()}
        moved = {**spots, **board.positions}
        # Positions given for only some spaces are ignored if they would cover other spaces.
        return moved if len(set(moved.values())) == board.count else spots

    def corner_positions(self) -> Mapping[int, Spot]:
        """Of a grid that has corners, in the same terms as its spaces."""
        return {} if self._corners is None else self._corners.positions

    def road(self) -> list[tuple[int, int]]:
        """The pairs of spaces that follow one another on a track or loop. Links are not among them."""
        board = self._board
        if board.shape not in ("track", "loop"):
            return []
        closing = [board.first] if board.shape == "loop" and board.count > 2 else []
        return list(pairwise([*board.spaces, *closing]))


def spacing(spots: Mapping[int, Spot]) -> float:
    """The distance between the two nearest spaces, which is the most room that one can take."""
    ordered, least = sorted(set(spots.values())), math.inf
    for index, spot in enumerate(ordered):
        for other in ordered[index + 1 :]:
            if other[0] - spot[0] >= least:
                break
            least = min(least, math.dist(spot, other))
    return 1.0 if least == math.inf else least


def _track(board: Board, columns: int) -> dict[int, Spot]:
    columns = columns or _columns(board.count)
    spots = _rows(board, columns)
    if board.count % columns == 1 and board.count > 2 * columns and board.first == 0:
        # Space 0 stands beside the first row, so that each row ends on a round number.
        rest = list(spots.values())[:-1]
        spots = dict(zip(board.spaces, [(-1.0, 0.0), *rest], strict=True))
    bottom = max(down for _, down in spots.values())
    return (
        {space: (across, bottom - down) for space, (across, down) in spots.items()} if board.links else spots
    )


def _columns(count: int) -> int:
    """Near the ideal shape, with as full a last row as can be had."""
    if count <= _SHORT_TRACK:
        return count
    ideal = math.sqrt(count * _ASPECT)
    near = range(max(2, round(ideal) - 2), round(ideal) + 3)
    return min(near, key=lambda n: min(-count % n, (1 - count) % n + 1) + abs(n - ideal))


def _rows(board: Board, columns: int) -> dict[int, Spot]:
    rows = (divmod(index, columns) for index in range(board.count))
    spots = ((columns - 1 - column if row % 2 else column, row) for row, column in rows)
    return dict(zip(board.spaces, spots, strict=True))


def _ring(board: Board, columns: int) -> dict[int, Spot]:
    if board.count < _SHORT_LOOP:
        radius = 0.72 / math.sin(math.pi / max(board.count, 2))
        angles = (2 * math.pi * index / board.count for index in range(board.count))
        circle = [(radius * (1 + math.sin(angle)), radius * (1 - math.cos(angle))) for angle in angles]
        return dict(zip(board.spaces, circle, strict=True))
    sides = (board.count + 1) // 2
    across = min(max(columns - 1, 1), sides - 1) if columns else round(sides * _ASPECT / (1 + _ASPECT))
    down = sides - across
    ring: list[Spot] = [(step, 0) for step in range(across)]
    ring += [(across, step) for step in range(down)]
    ring += [(across - step, down) for step in range(across)]
    ring += [(0, down - step) for step in range(down)]
    return dict(zip(board.spaces, ring, strict=False))  # An odd number leaves a gap before the first space.
