"""Where each space of a board is drawn."""

from __future__ import annotations

from ruledsl.machine.program import Program


def positions(program: Program, *, columns: int = 10) -> dict[int, tuple[float, float]]:
    """Across and down, in spaces. A board that the rules do not lay out winds back and forth in rows."""
    board = program.board
    if board is None:
        return {}
    if len(board.positions) == board.count:
        return dict(board.positions)
    rows = (divmod(index, columns) for index in range(board.count))
    spots = ((columns - 1 - column if row % 2 else column, row) for row, column in rows)
    return dict(zip(board.spaces, spots, strict=True))
