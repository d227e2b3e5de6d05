"""The board and its pieces, in characters."""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

from rich.color import Color, ColorParseError
from rich.text import Text

from ruledsl.diagnostics import printable
from ruledsl.drawing.layout import positions
from ruledsl.drawing.terminal.cells import Cell, lay_out
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Board, Kind, Link, Variable
from ruledsl.machine.program import Program
from ruledsl.play.view import View

_SEAT_COLOURS = ("red", "cyan", "yellow", "green", "magenta", "blue")
_COMMON_COLOURS = {
    "brown": "orange4",
    "gold": "gold3",
    "gray": "grey50",
    "grey": "grey50",
    "orange": "dark_orange",
    "pink": "hot_pink",
    "teal": "dark_cyan",
}
_SEAT_MARKS = "XO#@%&$*+=?!"
_TOKENS_IN_A_CELL = 4
_WIDEST_CELL = 24
_NARROWEST_CUT_CELL = 9
_LINKS_LISTED = 10
_NETWORK_LINKS_LISTED = 40


def text(words: str, style: str = "") -> Text:
    return Text(printable(words).replace("\n", " "), style)


def colour(program: Program, *names: str) -> str:
    """The first of the names' colours that a terminal knows, or "". Black or white may be its background."""
    for name in names:
        wanted = program.looks.get(name, {}).get("colour", "").lower()
        if wanted not in ("black", "white"):
            with contextlib.suppress(ColorParseError):
                return Color.parse(_COMMON_COLOURS.get(wanted, wanted)).name
    return ""


def short_names(names: Iterable[str], least: int) -> dict[str, str]:
    """For each name, its shortest beginning that no other name has."""
    names = list(names)

    def short(name: str) -> str:
        sizes = range(least, len(name))
        unique = (
            name[:n] for n in sizes if sum(other[:n].lower() == name[:n].lower() for other in names) == 1
        )
        return next(unique, name)

    return {name: short(name) for name in names}


class Tokens:
    """What stands for each thing that can be on the board, and where it is."""

    def __init__(self, program: Program, view: View, *, fancy: bool) -> None:
        self.program, self.fancy = program, fancy
        self.places: dict[int, int] = {}
        for variable in (each for each in program.variables if each.name == "place" and each.kind != "space"):
            for holder, label in zip(variable.holders, variable.labels, strict=True):
                place = view.raw.values[label]
                self.places[holder] = NONE if place is None else place
        kinds = [kind for kind in program.kinds if kind.first in self.places]
        offered = {option.value for option in view.options}
        self.alike = {kind.name for kind in kinds if self._alike(kind, offered)}
        """Kinds of piece that need no telling apart, so each shows only whose it is."""
        self.marks: dict[int, Text] = {}
        for kind, letters in zip(kinds, short_names((kind.name for kind in kinds), 1).values(), strict=True):
            for index in range(kind.count):
                self.marks[kind.first + index] = self._mark(kind, index, letters.capitalize())
        self._held: dict[int, list[int]] = defaultdict(list)
        for thing, place in self.places.items():
            self._held[place].append(thing)
        self.claims = self._claim_spaces(view)
        """The property of spaces that says whose each is. It is drawn as if it were a piece."""

    def _claim_spaces(self, view: View) -> Variable | None:
        players = next(kind for kind in self.program.kinds if kind.role == "player")
        values = range(players.first, players.first + players.count)
        on_spaces = (each for each in self.program.variables if each.kind == "space" and each.values)
        claims = next((each for each in on_spaces if each.values[0] in values), None)
        if claims is None or players.first in self.marks:
            return None
        for seat, player in enumerate(values):
            self.marks[player] = text(
                f"P{seat + 1}" if self.places else _SEAT_MARKS[seat], self.style(players, seat)
            )
        for space, label in zip(claims.holders, claims.labels, strict=True):
            if (owner := view.raw.values[label]) is not None and owner != NONE:
                self._held[space].append(owner)
        return claims

    def at(self, place: int, depth: int = 0) -> list[Text]:
        """The things in a place, each with what it carries. Like things are counted."""
        found: dict[str, Text] = {}
        times: Counter[str] = Counter()
        for thing in self._held.get(place, ()):
            carried = self.at(thing, depth + 1) if depth < 2 else []
            token = Text("+").join([self.marks[thing], *carried])
            found[token.plain] = token
            times[token.plain] += 1
        return [token + (f"*{times[key]}" if times[key] > 1 else "") for key, token in found.items()]

    def symbol(self, name: str) -> str:
        """What the rules' looks draw for a name, if the terminal can show it; or ""."""
        symbol = self.program.looks.get(name, {}).get("symbol", "")
        return symbol if self.fancy or symbol.isascii() else ""

    def style(self, kind: Kind, index: int) -> str:
        seat = kind.owners[index]
        owner = [] if seat is None else [f"player {seat + 1}"]
        chosen = colour(self.program, self.program.name(kind.first + index), *owner, kind.name)
        return f"bold {chosen or ('' if seat is None else _SEAT_COLOURS[seat % len(_SEAT_COLOURS)])}".strip()

    def _alike(self, kind: Kind, offered: set[int]) -> bool:
        own = [each for each in self.program.variables if each.kind == kind.name and not each.internal]
        chosen = not offered.isdisjoint(range(kind.first, kind.first + kind.count))
        plain = len(own) == 1 and set(own[0].viewers) == {self.program.everyone}
        return kind.role == "piece" and plain and kind.count > len(set(kind.owners)) and not chosen

    def _mark(self, kind: Kind, index: int, letters: str) -> Text:
        seat, letters = kind.owners[index], self.symbol(kind.name) or letters
        if kind.name not in self.alike:
            mark = letters + str(index + 1) * (kind.count > 1)
        elif seat is None:
            mark = letters
        else:
            mark = _SEAT_MARKS[seat] if len(self.places) == kind.count else f"{letters}{seat + 1}"
        own = self.symbol(self.program.name(kind.first + index))
        return text(own or mark, self.style(kind, index))


class BoardDrawing:
    def __init__(self, program: Program, board: Board, view: View, tokens: Tokens, *, fancy: bool) -> None:
        self.program, self.board, self.view, self.tokens = program, board, view, tokens
        self.dot, self.arrow = ("·", "→") if fancy else (".", ">")
        links = {link.name for link in board.links}
        self.kinds = {
            name: spaces
            for name, spaces in board.kinds.items()
            if name not in links and 0 < len(spaces) < board.count
        }
        self.fancy, self.is_road = fancy, board.shape in ("track", "loop") and bool(tokens.places)
        self.plain_grid = board.shape == "grid"
        self.marks = short_names(self.kinds, 1 if self.plain_grid else 3)
        self.marks = {name: tokens.symbol(name) or mark for name, mark in self.marks.items()}
        built_in = {*board.directions, *links, "row", "column"}
        self.fields = {name: values for name, values in board.fields.items() if name not in built_in}
        self.notes = {space: " ".join(notes) for space, notes in self._notes().items()}

    def lines(self, width: int) -> list[Text]:
        if self.plain_grid:
            drawn = self._grid()
            if max(line.cell_len for line in drawn) <= width:
                return drawn
        cells = {space: self._cell(space) for space in self.board.spaces}
        widest = max(line.cell_len for cell in cells.values() for line in (*cell.above, *cell.pieces))
        size = min(max(widest, 3), _WIDEST_CELL) + (1 if self.is_road else 2)
        columns = max(1, (width - 2 * self.is_road) // size)
        if self.board.shape != "network":
            spots = positions(self.program, columns=columns)
            # The shape of a grid matters more than the ends of its longest words.
            for narrower in range(size, min(size, _NARROWEST_CUT_CELL) - 1, -1):
                drawn = lay_out(cells, spots, narrower, road=self.is_road, fancy=self.fancy)
                if drawn and max(line.cell_len for line in drawn) <= width:
                    return drawn
        # A network, or a board too wide for the terminal, is listed in the order of its spaces.
        in_order = {space: (index % columns, index // columns) for index, space in enumerate(cells)}
        return lay_out(cells, in_order, size, road=self.is_road, fancy=self.fancy)

    def legend(self) -> list[Text]:
        entries = [
            Text(" ").join([text(mark, colour(self.program, name)), text(name, "dim")])
            for name, mark in self.marks.items()
            if mark != name
        ]
        changing = [each for each in self.program.variables if each.kind == "space" and not each.internal]
        bare = [
            each.name
            for each in changing
            if len(changing) == 1 and each is not self.tokens.claims and any(each.viewers)
        ]
        if written := [*self.fields, *bare]:
            entries.append(text(f"(spaces show: {', '.join(written)})", "dim"))
        names = dict.fromkeys(link.name for link in self.board.links)
        network = self.board.shape == "network"
        if (
            len(self.board.links) <= (_NETWORK_LINKS_LISTED if network else _LINKS_LISTED)
            and len(names) > network
        ):
            for name in names:
                pairs = [text(self._link(link), "dim") for link in self.board.links if link.name == name]
                entries += [text(name + " ", "dim") + pairs[0], *pairs[1:]]
        return entries

    def _link(self, link: Link) -> str:
        sign = "-" if link.both_ways else self.arrow
        return self.program.name(link.start) + sign + self.program.name(link.end)

    def _kinds(self, space: int) -> Text:
        here = (name for name, spaces in self.kinds.items() if space in spaces)
        return Text(",").join(text(self.marks[name], colour(self.program, name)) for name in here)

    def _printed(self, space: int) -> str:
        """What the rules have written on a space."""
        return " ".join(
            values[space] for values in self.fields.values() if values.get(space, "none") != "none"
        )

    def _notes(self) -> dict[int, list[str]]:
        """What play has left on each space."""
        notes: dict[int, list[str]] = {space: [] for space in self.board.spaces}
        variables = [each for each in self.program.variables if each.kind == "space" and not each.internal]
        for variable in (each for each in variables if each is not self.tokens.claims):
            alone = len(variables) == 1 and variable.size == self.board.count
            for space, label in zip(variable.holders, variable.labels, strict=True):
                name, value = label.rpartition("'s ")[2], self.view.values.get(label)
                if isinstance(value, str) and value.startswith("player "):
                    notes[space].append(f"{name} P{value.removeprefix('player ')}")
                elif value:
                    notes[space].append(name if value is True else str(value) if alone else f"{name} {value}")
        return notes

    def _pieces(self, space: int) -> Text:
        tokens = self.tokens.at(space)
        if len(tokens) > _TOKENS_IN_A_CELL:
            tokens = [*tokens[: _TOKENS_IN_A_CELL - 1], text(f"+{len(tokens) - _TOKENS_IN_A_CELL + 1}")]
        return Text(" ").join(tokens)

    def _cell(self, space: int) -> Cell:
        ends = [link.end for link in self.board.links if link.start == space]
        ends += [link.start for link in self.board.links if link.end == space and link.both_ways]
        exits = text(self.arrow + ",".join(map(self.program.name, dict.fromkeys(ends))) if ends else "")
        name, kinds = text(self.program.name(space), "dim"), self._kinds(space)
        title = Text(" ").join(part for part in (name, kinds) if part)
        above = [title, exits] if self.board.shape == "network" else [title + exits]
        above += [text(self._printed(space)), text(self.notes[space])]
        # On a track, a crowded space gets more lines, so that it does not widen all the others.
        tokens = self.tokens.at(space)
        if self.is_road and len(tokens) <= 2 * _TOKENS_IN_A_CELL:
            return Cell(above, [Text(" ").join(tokens[at : at + 2]) for at in range(0, len(tokens), 2)])
        return Cell(above, [self._pieces(space) or text(self.dot * bool(self.tokens.marks), "dim")])

    def _grid(self) -> list[Text]:
        """One line for each row, with the letters of the columns above."""
        cells = {}
        for space in self.board.spaces:
            parts = (
                self._pieces(space) or self._kinds(space),
                text(self._printed(space)),
                text(self.notes[space]),
            )
            cells[space] = Text(" ").join(filter(None, parts)) or text(self.dot, "dim")
        size = max(cell.cell_len for cell in cells.values()) + 2
        rows = [list(row) for _, row in groupby(cells, key=lambda space: self.board.positions[space][1])]
        margin = len(str(len(rows))) + 2
        letters = (text(self.program.name(space).rstrip("0123456789"), "dim") for space in rows[0])
        lines = [Text(" " * margin) + _side_by_side(letters, size)]
        for number, row in enumerate(rows, 1):
            lines.append(
                Text()
                + text(str(number).ljust(margin), "dim")
                + _side_by_side(map(cells.__getitem__, row), size)
            )
        return lines


def _side_by_side(cells: Iterable[Text], size: int) -> Text:
    return Text().join(Text() + cell + " " * (size - cell.cell_len) for cell in cells)
