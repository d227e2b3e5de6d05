"""Renders a scene's board in characters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from rich.text import Text

from ruledsl.drawing.scene import Board, Fact, Link, Space
from ruledsl.drawing.terminal.cells import Cell, lay_out
from ruledsl.drawing.terminal.lattice import Lattice
from ruledsl.drawing.terminal.tokens import Tokens, colour, short_names, text

_TOKENS_IN_A_CELL = 4
_WIDEST_CELL = 24
_WIDEST_STRIP_CELL = 16
_NARROWEST_CUT_CELL = 9
_LINKS_LISTED = 10
_NETWORK_LINKS_LISTED = 40


class BoardDrawing:
    def __init__(self, board: Board, tokens: Tokens, *, brief: bool = False) -> None:
        self.brief = brief
        self.board, self.tokens, self.fancy = board, tokens, tokens.fancy
        self.dot, self.arrow = ("·", "→") if self.fancy else (".", ">")
        self.is_road = bool(board.road and board.stood_on)
        self.names = {space.key: space.name for space in board.spaces}
        used = {kind for space in board.spaces for kind in space.kinds}
        kinds = [kind for kind in board.kinds if kind in used and not kind.everywhere]
        short = short_names((kind.name for kind in kinds), 1 if board.shape == "grid" else 3)
        self.marks = {kind: tokens.symbol(kind.look) or short[kind.name].strip() for kind in kinds}
        self.exits: dict[int, list[int]] = defaultdict(list)
        self.plain_links = [link for link in board.links if link.key is None]
        self.lattice = Lattice(board, tokens, self._face)
        for link in self.plain_links:
            self.exits[link.start].append(link.end)
        for link in (link for link in self.plain_links if link.both_ways):
            self.exits[link.end].append(link.start)
        facts = [fact for space in board.spaces for fact in space.facts if not self._is_token(fact, space)]
        changing = dict.fromkeys(fact.name for fact in facts if fact.changes)
        self.unnamed = list(dict.fromkeys(fact.name for fact in facts if not fact.changes))
        """The facts whose values are written without their names, which the legend gives."""
        if len(changing) == 1 or board.corners:
            self.unnamed += dict.fromkeys(f.name for f in facts if f.changes and f.value and not f.seat)

    def lines(self, width: int) -> list[Text]:
        if self.board.corners and (drawn := self.lattice.lines(width)):
            return drawn
        if self.board.shape == "grid":
            drawn = self._grid()
            if max(line.cell_len for line in drawn) <= width:
                return drawn
        cells = {space.key: self._cell(space) for space in self.board.spaces}
        widest = max(line.cell_len for cell in cells.values() for line in (*cell.above, *cell.pieces))
        if (
            self.is_road
        ):  # Room for two pieces is kept, so that the board's shape does not change as they move.
            widest = max(widest, Text(" ").join([*self.tokens.marks.values()][-2:]).cell_len)
        size = min(max(widest, 3), _WIDEST_CELL) + (1 if self.is_road else 2)
        columns = max(1, (width - 2 * self.is_road) // size)
        if self.board.shape != "network":
            spots = self.board.layout.positions(columns=columns)
            if self.brief and (drawn := self._strip(spots, width)):
                return drawn
            # Cells are narrowed, and long words cut, before the board's shape is given up.
            for narrower in range(size, min(size, _NARROWEST_CUT_CELL) - 1, -1):
                drawn = lay_out(cells, spots, narrower, road=self.is_road, fancy=self.fancy)
                if drawn and max(line.cell_len for line in drawn) <= width:
                    return drawn
        # A network, or a board too wide for the terminal, is listed in the order of its spaces.
        in_order = {space: (index % columns, index // columns) for index, space in enumerate(cells)}
        return lay_out(cells, in_order, size, road=self.is_road, fancy=self.fancy)

    def _strip(self, spots: Mapping[int, tuple[float, float]], width: int) -> list[Text]:
        """One line for each row, with the pieces in brackets. Empty if a piece or a fact would be lost."""
        across = [x for x, _ in spots.values()]
        size = min(_WIDEST_STRIP_CELL, int((width - 2) / (max(across) - min(across) + 1)))
        cells = {}
        for space in self.board.spaces:
            here, facts = self.tokens.at(space.key, short=True), self._facts(space, changing=True)
            gap = "" if all(each.cell_len == 1 for each in here) else " "
            live = Text(" " * bool(facts)) + facts
            live += Text.assemble("[", Text(gap).join(here), "]", style="bold") if here else Text()
            ends = ",".join(self.names[end] for end in dict.fromkeys(self.exits[space.key]))
            name, kinds = text(space.name, "dim"), self._kinds(space)
            kinds = Text(" " * kinds.plain[:1].isalnum()) + kinds
            faces = (name + kinds + text(ends and self.arrow + ends), name + kinds, name)[: 3 if live else 1]
            face = next((Text() + each + live for each in faces if (each + live).cell_len < size), None)
            if face is None:
                return []
            cells[space.key] = Cell([], [face])
        return lay_out(cells, spots, size, road=self.is_road, fancy=self.fancy)

    def legend(self) -> list[Text]:
        board = self.board
        entries = [
            Text(" ").join([text(mark, colour(kind.look)), text(kind.name, "dim")])
            for kind, mark in self.marks.items()
            if mark != kind.name
        ]
        shown = (fact for space in board.spaces for fact in space.facts if self._symbol(fact))
        entries += {
            fact.value: Text(" ").join(
                [text(self._symbol(fact), colour(fact.value_look)), text(fact.value, "dim")]
            )
            for fact in shown
        }.values()
        if self.unnamed:
            entries.append(text(f"(spaces show: {', '.join(self.unnamed)})", "dim"))
        network = board.shape == "network"
        few = len(self.plain_links) <= (_NETWORK_LINKS_LISTED if network else _LINKS_LISTED)
        # A network's cells already list its links, so the legend only has to tell several kinds apart.
        if few and len(board.link_kinds) > (1 if network else 0):
            for kind in board.link_kinds:
                pairs = [text(self._link(link), "dim") for link in self.plain_links if link.kind == kind]
                entries += [text(kind.name + " ", "dim") + pairs[0], *pairs[1:]] if pairs else []
        return entries

    def details(self) -> list[Text]:
        """The links that are things, and the corners and edges of which `lines` had more to say."""
        entries = [self._detail(self._link(link), link) for link in self.board.links if link.key is not None]
        for each in self.lattice.unlabelled:
            pieces = self.tokens.at(each.key) if each.key is not None else []
            if each.kinds or pieces or any(not fact.minor for fact in each.facts):
                entries.append(Text(" ").join([self._detail(f"{each.name}:", each), *pieces]))
        return entries

    def _detail(self, name: str, thing: Space | Link) -> Text:
        facts = [fact for fact in thing.facts if not fact.minor]
        owning = next((fact for fact in facts if fact.seat), None)
        words = [text(kind.name) for kind in thing.kinds] + [
            text(self._brief(fact) if fact.changes else fact.value, colour(fact.value_look))
            for fact in facts
            if fact is not owning
        ]
        style = self.tokens.style(thing.owner) if thing.owner else "dim"
        return Text(" ").join([text(name, style), *words, *[text(f"P{thing.owner}", style)] * bool(owning)])

    def _face(self, space: Space) -> list[Text]:
        above = (text(space.name, "dim"), self._kinds(space), self._pieces(space))
        below = (self._facts(space, changing=False), self._facts(space, changing=True))
        lines = [Text(" ").join(filter(None, parts)) for parts in (above, below)]
        lines[1].stylize(colour(*(fact.value_look for fact in space.facts)))
        return lines

    def _link(self, link: Link) -> str:
        return self.names[link.start] + ("-" if link.both_ways else self.arrow) + self.names[link.end]

    def _kinds(self, space: Space) -> Text:
        marks = [text(self.marks[kind], colour(kind.look)) for kind in space.kinds if kind in self.marks]
        return Text("," * any(mark.plain.isascii() or mark.plain.isalnum() for mark in marks)).join(marks)

    def _is_token(self, fact: Fact, space: Space) -> bool:
        """Whether this is the fact that names the space's owner, and is drawn as their token."""
        return self.tokens.shows_owners and fact is next((each for each in space.facts if each.seat), None)

    def _facts(self, space: Space, *, changing: bool) -> Text:
        shown = (
            f for f in space.facts if f.changes == changing and not f.minor and not self._is_token(f, space)
        )
        return text(" ".join(self._symbol(fact) or self._brief(fact) for fact in shown))

    def _symbol(self, fact: Fact) -> str:
        """On a grid of squares, a value with a symbol is drawn as that, so that the cells stay narrow."""
        plain = self.board.shape == "grid" and not self.board.corners and not (fact.seat or fact.minor)
        return self.tokens.symbol(fact.value_look) if plain and fact.name in self.unnamed else ""

    def _brief(self, fact: Fact) -> str:
        if fact.seat and fact.value == f"player {fact.seat}":
            return f"{fact.name} P{fact.seat}"
        return fact.value if fact.value and fact.name in self.unnamed else f"{fact.name} {fact.value}".strip()

    def _pieces(self, space: Space) -> Text:
        tokens = self.tokens.at(space.key)
        if len(tokens) > _TOKENS_IN_A_CELL:
            tokens = [*tokens[: _TOKENS_IN_A_CELL - 1], text(f"+{len(tokens) - _TOKENS_IN_A_CELL + 1}")]
        return Text(" ").join(tokens)

    def _cell(self, space: Space) -> Cell:
        ends = [self.names[end] for end in dict.fromkeys(self.exits[space.key])]
        exits = text(self.arrow + ",".join(ends) if ends else "")
        title = Text(" ").join(part for part in (text(space.name, "dim"), self._kinds(space)) if part)
        above = [title, exits] if self.board.shape == "network" else [title + exits]
        above += [self._facts(space, changing=False), self._facts(space, changing=True)]
        # On a track, a crowded space gets more lines, so that it does not widen all the others.
        tokens = self.tokens.at(space.key)
        if self.is_road and len(tokens) <= 2 * _TOKENS_IN_A_CELL:
            return Cell(above, [Text(" ").join(tokens[at : at + 2]) for at in range(0, len(tokens), 2)])
        return Cell(above, [self._pieces(space) or text(self.dot * bool(self.tokens.marks), "dim")])

    def _grid(self) -> list[Text]:
        """One line for each row, with the letters of the columns above."""
        cells, spots = {}, self.board.layout.positions()
        for space in self.board.spaces:
            parts = (
                self._pieces(space) or self._kinds(space),
                self._facts(space, changing=False),
                self._facts(space, changing=True),
            )
            cells[space.key] = Text(" ").join(filter(None, parts)) or text(self.dot, "dim")
        size = max(cell.cell_len for cell in cells.values()) + 2
        rows = [list(row) for _, row in groupby(cells, key=lambda space: spots[space][1])]
        margin = len(str(len(rows))) + 2
        letters = (text(self.names[space].rstrip("0123456789"), "dim") for space in rows[0])
        lines = [Text(" " * margin) + _side_by_side(letters, size)]
        for number, row in enumerate(rows, 1):
            label = text(str(number).ljust(margin), "dim")
            lines.append(Text() + label + _side_by_side(map(cells.__getitem__, row), size))
        return lines


def _side_by_side(cells: Iterable[Text], size: int) -> Text:
    return Text().join(Text() + cell + " " * (size - cell.cell_len) for cell in cells)
