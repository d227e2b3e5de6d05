"""Renders a grid that has corners and edges. Hexes are drawn as bricks, which touch just as they do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text

from ruledsl.drawing.scene import Board, Fact, Link, Space
from ruledsl.drawing.terminal.tokens import Tokens, colour, text

_WIDTHS = (12, 10, 8, 6)
"""Of a space, in characters. The widest that fits is used."""
_HEIGHT = 3
_WIDEST_LABEL = 7

_Spot = tuple[int, int]
"""A line, and a column."""


class Lattice:
    def __init__(self, board: Board, tokens: Tokens, face: Callable[[Space], Sequence[Text]]) -> None:
        """`face` gives the two lines that are written in a space."""
        self.board, self.tokens, self.face = board, tokens, face
        self.unlabelled: list[Space | Link] = [*board.corners, *board.edges]
        """The corners and edges of which the drawing does not tell everything."""

    def lines(self, width: int) -> list[Text]:
        """Empty if there is no room."""
        for size in _WIDTHS:
            written, unlabelled = self._written(size)
            lines = _set(written)
            if max(line.cell_len for line in lines) <= width:
                self.unlabelled = unlabelled
                return lines
        return []

    def _written(self, size: int) -> tuple[dict[_Spot, Text], list[Space | Link]]:
        board, layout = self.board, self.board.layout
        centres = layout.positions()
        rows = sorted({down for _, down in centres.values()})
        spots = {
            key: (_HEIGHT * sum(row < down for row in rows), round(across * size))
            for key, (across, down) in layout.corner_positions().items()
        }
        written: dict[_Spot, Text] = {}
        covered: set[_Spot] = set()
        for space in board.spaces:
            across, down = centres[space.key]
            top, middle = _HEIGHT * rows.index(down), round(across * size)
            for row, line in enumerate(self.face(space), top + 1):
                line.truncate(size - 1)
                written[row, middle - line.cell_len // 2] = line
                covered.update((row, middle + by) for by in range(-size // 2, size // 2 + 1))
        marks = {corner.key: self._corner(corner) for corner in board.corners}
        written |= {
            (row, at - (marks[key].cell_len - 1) // 2): marks[key] for key, (row, at) in spots.items()
        }
        unlabelled: list[Space | Link] = [each for each in board.corners if not self._is_told(each)]
        for edge in board.edges:
            start, end = sorted((edge.start, edge.end), key=spots.__getitem__)
            (top, left), (bottom, right), label = spots[start], spots[end], _label(edge)
            if top == bottom:
                first, last = left + marks[start].cell_len // 2 + 1, right - (marks[end].cell_len - 1) // 2
                written[top, first] = self._stroke(edge, last - first)
                beside = {
                    (row, (left + right) // 2): _start(label, left, right, row, covered)
                    for row in (top - 1, top + 1)
                }
            else:
                written |= {(row, left): self._stroke(edge, 0) for row in range(top + 1, bottom)}
                beside = {(top + 2, left - 1): left - 1 - label.cell_len, (top + 2, left + 1): left + 2}
            outside = [(row, at) for (row, column), at in beside.items() if (row, column) not in covered]
            if label and outside and label.cell_len <= _WIDEST_LABEL:
                written[outside[0]] = label
            elif label:
                unlabelled.append(edge)
        return written, unlabelled

    def _corner(self, corner: Space) -> Text:
        if pieces := self.tokens.at(corner.key):
            mark = pieces[0].copy()
            mark.truncate(3)
            return mark
        if corner.owner:
            symbol = next(filter(None, map(self._symbol, corner.facts)), "P")
            return text(f"{symbol[:1]}{corner.owner}", self.tokens.style(corner.owner))
        if corner.kinds or _shown(corner.facts):
            return text("*")
        return text("·" if self.tokens.fancy else "+", "dim")

    def _symbol(self, fact: Fact) -> str:
        return "" if fact.seat else self.tokens.symbol(fact.value_look)

    def _is_told(self, corner: Space) -> bool:
        pieces, facts = self.tokens.at(corner.key), _shown(corner.facts)
        if pieces:
            return len(pieces) == 1 and not (facts or corner.owner or corner.kinds)
        return not corner.kinds and len(facts) <= bool(corner.owner and any(map(self._symbol, facts)))

    def _stroke(self, edge: Link, length: int) -> Text:
        """So many characters across, or with 0, one character of an upright."""
        thin, thick = (("─", "│"), ("━", "┃")) if self.tokens.fancy else (("-", "|"), ("=", "#"))
        if edge.owner:
            seat = str(edge.owner)
            return text(seat.center(length, thick[0]) if length else seat[-1], self.tokens.style(edge.owner))
        marked = any(not fact.value for fact in edge.facts)
        across, upright = thick if marked else thin
        if edge.kinds and not marked:
            return text("~" * max(1, length), colour(edge.kinds[0].look))
        return text(across * length or upright, "bold" if marked else "dim")


def _shown(facts: Sequence[Fact]) -> list[Fact]:
    """All but the one that names the owner, and those of no interest."""
    owning = next((fact for fact in facts if fact.seat), None)
    return [fact for fact in facts if fact is not owning and not fact.minor]


def _label(edge: Link) -> Text:
    """A mark thickens the edge itself, and so needs no label unless something else could have done so."""
    facts = _shown(edge.facts)
    if len(facts) == 1 and not facts[0].value and not edge.owner and not edge.kinds:
        return Text()
    words = [text(fact.value or fact.name, colour(fact.value_look)) for fact in facts]
    return Text(" ").join(words or [text(kind.name, colour(kind.look)) for kind in edge.kinds])


def _start(label: Text, left: int, right: int, row: int, covered: set[_Spot]) -> int:
    """The column of a label between two corners. It keeps clear of a space beside it."""
    if (row, left) in covered:
        return left + 2
    return right - 1 - label.cell_len if (row, right) in covered else (left + right + 1 - label.cell_len) // 2


def _set(written: Mapping[_Spot, Text]) -> list[Text]:
    left = min(column for _, column in written)
    lines: dict[int, Text] = {}
    for (row, column), words in sorted(written.items(), key=lambda item: item[0]):
        line = lines.setdefault(row, Text())
        line.append(" " * (column - left - line.cell_len)).append(words)
    return list(lines.values())
