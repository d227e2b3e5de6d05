"""The lines below a board: kinds of space, fields, links, lines and positions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ruledsl import limits
from ruledsl.compiler.check import expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import data, links, personal
from ruledsl.compiler.check.declarations.sheets import read_sheet
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Constant, Field, Rows
from ruledsl.compiler.typed.types import exactly, number
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Link
from ruledsl.syntax import ast

_LINE_WAYS = {"across": ["east"], "down": ["south"], "diagonally": ["southeast", "southwest"]}


class Features:
    """`cells` says, for a grid, how far across and down each space is."""

    def __init__(self, cx: Checker, board: Board, cells: Sequence[tuple[int, int]]) -> None:
        self.cx, self.board, self.cells = cx, board, cells
        self.fields: dict[str, tuple[ast.Word, dict[int, Constant]]] = {}
        self.written: dict[str, list[links.Written]] = {}
        """By name, the fields of each link."""
        self.linked: set[Link] = set()
        self.doubles: list[tuple[str, Mistake]] = []

    def declare(self, lines: Sequence[ast.Line]) -> None:
        # Kinds first, so that a link can start at a space that a kind names.
        for line in sorted(lines, key=lambda line: not isinstance(line, ast.Marking)):
            with self.cx.mistakes.catching(line.name.text if isinstance(line, ast.Feature) else ""):
                self._declare(line)
        self.finish()

    def _declare(self, line: ast.Line) -> None:
        match line:
            case ast.Marking():
                self._add_kind(self.cx.world.claim(line.name), self.stretches(line.stretches))
            case ast.SpaceField():
                for space in self.stretches(line.stretches):
                    self._set_field(line.name, space, line.value)
            case ast.DirectedLinks() | ast.TwoWayLinks():
                self.linking(line)
            case ast.ListedLines():
                self.listed_lines(line)
            case ast.Lines():
                self.lines(line)
            case ast.NamedSpaces() if self.board.shape != "network" or self.board.numbers:
                hint = f"To name one, write: {line.names[0].text} at ..."
                raise Mistake(line, "this board has its spaces already", hint)
            case ast.SpacesFile():
                self.spaces_file(line)
            case ast.Positioning():
                self.positioning(line)

    def space(self, node: ast.Expr) -> int:
        return expressions.fixed_space(self.cx, node, self.board)

    def stretches(self, stretches: Sequence[ast.Stretch]) -> list[int]:
        found: dict[int, None] = {}
        for stretch in stretches:
            with self.cx.mistakes.catching():
                spaces = self._stretch(stretch)
                if twice := [space for space in spaces if space in found]:
                    raise Mistake(
                        stretch, f"space {self.cx.world.name(twice[0])} is listed twice", "Remove one."
                    )
                found.update(dict.fromkeys(spaces))
        return list(found)

    def _stretch(self, node: ast.Stretch) -> list[int]:
        """The spaces from one to another: on a grid, the rectangle with those corners."""
        first = self.space(node.first)
        if node.last is None:
            return [first]
        last = self.space(node.last)
        if self.cells:
            corners = [self.cells[end - self.board.first] for end in (first, last)]
            (left, right), (top, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
            cells = zip(self.board.spaces, self.cells, strict=True)
            return [
                space for space, (across, down) in cells if left <= across <= right and top <= down <= bottom
            ]
        if last < first and not (isinstance(node.first, ast.Number) and isinstance(node.last, ast.Number)):
            return []  # Its ends depend on parameters, which may leave it empty.
        if last < first:
            raise Mistake(node, "this stretch runs backwards", "Write the lower end first.")
        return list(range(first, last + 1))

    def _add_kind(self, name: str, spaces: list[int]) -> None:
        """The name of a kind with one space is that space. If parameters leave it with none, it is none."""
        type_ = self.board.type
        self.board.kinds[name] = tuple(sorted(spaces))
        if len(spaces) == 1:
            self.board.names[name] = spaces[0]
        if len(spaces) <= 1 and self.board.copies is None:
            named = (
                Constant(spaces[0], exactly(spaces[0], type_)) if spaces else Constant(NONE, type_.or_none())
            )
            self.cx.world.constants[name] = named

    def _set_field(self, name: ast.Word, space: int, datum: ast.Datum) -> None:
        given = self.fields.setdefault(name.text, (name, {}))[1]
        if space in given or name.text in self.board.fields:
            raise Mistake(
                name, f"space {self.cx.world.name(space)} already has its {name.text}", "Remove one."
            )
        self.cx.references.add(name, "field", self.fields[name.text][0])
        own = self.board.names.get(datum.span.text) if datum.span.text not in self.board.kinds else None
        if own is not None and own in self.cx.world.short_names:
            given[space] = Constant(own, self.board.type)
        else:
            given[space] = data.datum(self.cx, datum)

    def linking(self, node: ast.DirectedLinks | ast.TwoWayLinks) -> None:
        name, both_ways = node.name.text, isinstance(node, ast.TwoWayLinks)
        one_way = isinstance(node, ast.DirectedLinks) and node.one_way is not None
        if name not in self.written:
            self.written[self.cx.world.claim(node.name)] = []
        self.cx.references.add(node.name, "link", self.cx.world.declared[name])
        shared = data.written_fields(node.fields or ())
        for start, end, own in self._ends(node.chains):
            with self.cx.mistakes.catching():
                link = Link(name, self.space(start), self.space(end), both_ways, one_way)
                if link.start == link.end:
                    raise Mistake(end, f"this {name} leads back to its own start", "Remove it.")
                if link in self.linked:
                    self.doubles.append((name, Mistake(end, f"this {name} is listed twice", "Remove it.")))
                self.linked.add(link)
                self.board.links.append(link)
                self.written[name].append({**shared, **own})

    def _ends(
        self, written: Sequence[Sequence[ast.Expr]] | ast.Sheet
    ) -> Iterator[tuple[ast.Expr, ast.Expr, links.Written]]:
        if not isinstance(written, ast.Sheet):
            yield from ((start, end, {}) for chain in written for start, end in pairwise(chain))
            return
        for row in read_sheet(self.cx, written, ["from", "to"], "space"):
            with self.cx.mistakes.catching():
                if "to" not in row.cells:
                    hint = "Give each link a row, with one space under 'from' and one under 'to'."
                    raise Mistake(row.span, "a link has two ends", hint)
                own = dict(row.cells)
                yield _space_in(own.pop("from")), _space_in(own.pop("to")), own

    def listed_lines(self, node: ast.ListedLines) -> None:
        lines = [tuple(map(self.space, line)) for line in node.spaces]
        times = Counter(lines)
        for line, written in zip(lines, node.spaces, strict=True):
            if len(set(line)) < len(line) or times[line] > 1:
                message = f"this {node.name.text}, or a space of it, is listed twice"
                raise Mistake(written[0], message, "Remove one.")
        self._add_lines(node.name, lines)

    def lines(self, node: ast.Lines) -> None:
        name, length = node.name, node.length
        if not self.cells:
            hint = f"List them, as in: {name.text} through 1 and 2 and 3, 4 and 5 and 6"
            raise Mistake(node, "only a grid has straight lines", hint)
        size = expressions.fixed_number(self.cx, length, 2, limits.SPACES)
        known = [way for way, names in _LINE_WAYS.items() if names[0] in self.board.directions]
        found = []
        for way in node.ways:
            if way.text not in known:
                raise self.cx.mistakes.unknown(
                    way, f"lines cannot go '{way.text}' here", known, f"Use {listed(known)}."
                )
            for steps in (
                self.board.steps[self.board.directions.index(each)] for each in _LINE_WAYS[way.text]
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

    def _add_lines(self, name: ast.Word, lines: list[tuple[int, ...]]) -> None:
        world, board = self.cx.world, self.board
        called = [[world.short_names.get(space) or world.name(space) for space in line] for line in lines]
        labels = [f"{line[0]} to {line[-1]}" for line in called]
        if len(set(labels)) < len(labels):
            labels = [" and ".join(line) for line in called]
        things = personal.add_things(self.cx, board, world.claim(name), "line", labels)
        things.spaces = Rows.of([[at + by for at in line] for by in personal.shifts(board) for line in lines])
        if board.copies is not None:
            things.fields["number"] = personal.repeated(
                board, Field(number(1, len(lines)), tuple(range(1, len(lines) + 1)))
            )

    def spaces_file(self, node: ast.SpacesFile) -> None:
        named = self.board.shape == "network" and not self.board.numbers
        key = "name" if named else "space"
        kinds: dict[str, tuple[ast.Word, list[int]]] = {}
        seen: set[int] = set()
        for row in read_sheet(self.cx, node.sheet, [key], "space", ["kind"]):
            with self.cx.mistakes.catching():
                space = self.space(_space_in(row.cells[key]))
                if space in seen:
                    raise Mistake(row.span, f"space {self.cx.world.name(space)} has two rows", "Remove one.")
                seen.add(space)
                for heading, cell in row.cells.items():
                    if heading == "kind":
                        kinds.setdefault(cell.text, (data.as_name(cell), []))[1].append(space)
                    elif heading != key:
                        self._set_field(ast.Word(heading, span=cell.span), space, cell)
        for name, spaces in kinds.values():
            self._add_kind(self.cx.world.claim(name), spaces)

    def positioning(self, node: ast.Positioning) -> None:
        for each in node.positions:
            space = self.space(each.space)
            across, down = (
                expressions.fixed_number(self.cx, at, -1000, 1000) for at in (each.across, each.down)
            )
            self.board.positions[space] = (float(across), float(down))

    def finish(self) -> None:
        board = self.board
        for name, (node, given) in self.fields.items():
            with self.cx.mistakes.catching(name):
                board.fields[name] = data.field(
                    self.cx, [given.get(space) for space in board.spaces], node, node
                )
        holders = {block.holder.text for block in self.cx.outline.all(ast.Has)}
        for name, rows in self.written.items():
            exits = board.exits(name)
            if rows and (name in holders or any(rows)):
                with self.cx.mistakes.catching(name):
                    links.declare(self.cx, board, self.cx.world.declared[name], rows)
            else:
                board.kinds[name] = tuple(at for at, ends in zip(board.spaces, exits, strict=True) if ends)
                for double in (mistake for of, mistake in self.doubles if of == name):
                    self.cx.mistakes.add(double.diagnostic)
            if all(len(ends) <= 1 for ends in exits):
                far_ends = tuple([*ends, NONE][0] for ends in exits)
                board.fields[name] = Field(board.type.or_none(), far_ends, self.cx.world.declared[name])


def _space_in(cell: ast.Token) -> ast.Token:
    return cell if isinstance(cell, ast.Number) else data.as_name(cell)
