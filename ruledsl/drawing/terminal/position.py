"""Renders a scene in characters: the boards, then each holder's facts, then the cards."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ruledsl.drawing.scene import Fact, Look, Panel, Scene
from ruledsl.drawing.terminal.board import BoardDrawing
from ruledsl.drawing.terminal.cards import paragraph, pile_lines
from ruledsl.drawing.terminal.lines import GAP, hanging, wrapped
from ruledsl.drawing.terminal.tiles import MapDrawing
from ruledsl.drawing.terminal.tokens import Tokens, text

_MARGIN = "  "


class Room(Enum):
    """How much height there is, from the most to the least."""

    AMPLE = auto()
    SHORT = auto()
    """Each row of a board takes one line, cards have no text, and no line is blank."""
    TIGHT = auto()
    """The legend and the goal go too."""


def standing(scene: Scene, width: int, *, room: Room = Room.AMPLE) -> list[Text]:
    """The goal and the scores."""
    width -= len(_MARGIN)
    lines = paragraph(f"Goal: {scene.goal}", width) if scene.goal and room is not Room.TIGHT else []
    scores = []
    for score in scene.scores:
        values = ["?" if each is None else str(each) for each in score.values]
        if score.personal:
            values = [
                f"{'you' if seat == scene.viewer else f'P{seat}'} {it}" for seat, it in enumerate(values, 1)
            ]
        scores.append(Text(" ").join([text(f"{score.name.capitalize()}:", "bold"), text(", ".join(values))]))
    return [Text(_MARGIN) + line for line in (*lines, *wrapped(scores, width))]


def draw(scene: Scene, width: int, *, fancy: bool = True, room: Room = Room.AMPLE) -> list[Text]:
    """Lines for a terminal that is `width` wide. Without `fancy`, only users' own words go beyond ASCII."""
    width = max(20, width - len(_MARGIN))
    tokens = Tokens(scene, fancy=fancy)
    brief = room is not Room.AMPLE
    alike: dict[str, list[BoardDrawing]] = defaultdict(list)
    for board in scene.boards:
        alike[board.name].append(BoardDrawing(board, tokens, brief=brief))
    blocks = [
        _copies(copies, width, titled=len(scene.boards) > 1, keyed=room is not Room.TIGHT)
        for copies in alike.values()
    ]
    if scene.map is not None:
        tiles = MapDrawing(scene.map, tokens)
        blocks.append(tiles.lines(width) + wrapped(tiles.legend(), width, "  "))
    blocks.append(_Panels(scene, tokens, brief=brief).lines(width))
    piles = [
        pile for board in scene.boards for space in (*board.spaces, *board.corners) for pile in space.piles
    ]
    piles += [pile for panel in sorted(scene.panels, key=lambda p: p.role != "table") for pile in panel.piles]
    cards = [line for pile in piles if pile.size for line in pile_lines(pile, width, brief=brief)]
    blocks.append(wrapped(cards, width) if brief else cards)
    lines: list[Text] = []
    for block in filter(None, blocks):
        lines += [*[Text()] * (not brief), *(Text(_MARGIN) + line for line in block)]
    for line in lines:
        line.rstrip()
    return lines


def _copies(copies: Sequence[BoardDrawing], width: int, *, titled: bool, keyed: bool) -> list[Text]:
    """A board, or the players' copies of one side by side, with one legend."""
    blocks = []
    for copy in copies:
        title = text(copy.board.title, copy.tokens.style(copy.board.seat))
        blocks.append([*[title] * titled, *copy.lines(width), *wrapped(copy.details(), width)])
    for line in (line for block in blocks for line in block):
        line.rstrip()
    size = max(line.cell_len for block in blocks for line in block) + len(GAP)
    abreast, lines = max(1, (width + len(GAP)) // size), list[Text]()
    for first in range(0, len(blocks), abreast):
        for parts in zip_longest(*blocks[first : first + abreast], fillvalue=Text()):
            lines.append(Text().join(Text() + part + " " * (size - part.cell_len) for part in parts))
    legend = {entry.plain: entry for copy in copies for entry in copy.legend() if keyed}
    return lines + wrapped(list(legend.values()), width, "  ")


class _Row(NamedTuple):
    heading: Text
    facts: dict[str, Text]
    """By name, so that the same fact of several holders lines up in a column."""


class _Panels:
    def __init__(self, scene: Scene, tokens: Tokens, *, brief: bool) -> None:
        self.scene, self.tokens, self.brief = scene, tokens, brief

    def lines(self, width: int) -> list[Text]:
        panels, lines = self.scene.panels, list[Text]()
        players = [panel for panel in panels if panel.role == "player"]
        if any(panel.facts or panel.key in self.tokens.marks for panel in players):
            lines += self._rows([self._row(p.key, p.name, p.seat, p.look, p.facts) for p in players], width)
        lines += wrapped(
            [self._fact(f) for panel in panels if panel.role == "table" for f in panel.facts], width
        )
        teams = [
            self._row(p.key, f"{p.name}: players {', '.join(map(str, p.members))}", None, p.look, p.facts)
            for p in panels
            if p.role == "team"
        ]
        things: dict[str, list[_Row]] = defaultdict(list)
        supplies: dict[str, list[Text]] = defaultdict(list)
        for panel in panels:
            for thing in panel.things:
                row = self._row(thing.key, _owned(thing.name, panel), panel.seat, thing.look, thing.facts)
                things[thing.kind].append(row)
            for supply in panel.supplies:
                words = _owned(supply.kind, panel) + self._you(panel.seat)
                words += f", {supply.spare} spare" * (supply.spare > 0)
                supplies[supply.kind].append(Text(" ").join([self.tokens.marks[supply.sample], text(words)]))
        lines += [line for rows in (teams, *things.values()) for line in self._rows(rows, width)]
        return lines + [line for items in supplies.values() for line in wrapped(items, width)]

    def _rows(self, rows: Sequence[_Row], width: int) -> list[Text]:
        lines = _aligned(rows, width)
        return wrapped(lines, width) if self.brief and len(lines) == len(rows) else lines

    def _row(self, key: int, name: str, seat: int | None, look: Look, facts: Sequence[Fact]) -> _Row:
        mark, piece = self.tokens.marks.get(key), self.tokens.pieces.get(key)
        heading = text(name + self._you(seat), str(mark.style) if mark else self.tokens.style(seat, look))
        cells = {fact.name: self._fact(fact) for fact in facts}
        stack = None if self.brief else piece and piece.stack
        if stack and stack.name in cells and 0 < stack.value <= stack.most:
            cells[stack.name].append(" " + ("▮" if self.tokens.fancy else "#") * stack.value)
        if piece and piece.seat and piece.heading:
            cells.setdefault("heading", text(piece.heading, "dim"))
        return _Row(Text(" ").join([mark, heading]) if mark else heading, cells)

    def _you(self, seat: int | None) -> str:
        return " (you)" * (seat == self.scene.viewer)

    def _fact(self, fact: Fact) -> Text:
        if not fact.value:
            return text(fact.name)
        return Text(" ").join([text(fact.name, "dim"), text(fact.value, "dim" * fact.secret)])


def _owned(name: str, panel: Panel) -> str:
    return f"{name} of {panel.name}" if panel.seat else name


def _aligned(rows: Sequence[_Row], width: int) -> list[Text]:
    """In columns if they fit, and otherwise with each row wrapped."""
    if not rows:
        return []
    names = dict.fromkeys(name for row in sorted(rows, key=lambda row: -len(row.facts)) for name in row.facts)
    grid = Table.grid(padding=(0, len(GAP)))
    for row in rows:
        grid.add_row(row.heading, *(row.facts.get(name) for name in names))
    # Rendered without a limit on width, because rich would otherwise break facts to make the columns fit.
    rendered = Console(width=sys.maxsize).render_lines(grid, pad=False)
    lines = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in rendered]
    if all(line.cell_len <= width for line in lines):
        return lines
    return [line for row in rows for line in hanging(row.heading, list(row.facts.values()), width)]
