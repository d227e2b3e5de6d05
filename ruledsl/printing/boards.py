"""Draws a board at its real size, and tiles it over pages. The geometry is that of `ruledsl.drawing`."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from reportlab.lib.colors import Color, black, white
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.drawing.layout import spacing
from ruledsl.drawing.scene import Board, Fact, Link, Look, Space
from ruledsl.printing.paper import (
    GREY,
    MARGIN,
    PALE,
    Drawing,
    Point,
    Press,
    colour,
    cut_marks,
    hexagon,
    ink_on,
    paint,
    polygon,
    seat_colour,
    stamp,
    tint,
)
from ruledsl.printing.rulebook.english import capital

_PITCH = {"track": 32 * mm, "loop": 32 * mm, "grid": 26 * mm, "hexgrid": 38 * mm, "network": 50 * mm}
"""From one space to the nearest, unless the pages allow more or nearly that."""
_PITCH_WITH_CORNERS = 60 * mm
_LEAST, _MOST = 0.8, 1.4
_SMALLEST_TEXT = 5
_TITLE = 10 * mm
_BORDER = MARGIN + 4 * mm


class Plan:
    """One board, in as few pages as leave its spaces large enough for the tokens."""

    def __init__(self, press: Press, board: Board, text_of: Callable[[int], str]) -> None:
        self.press, self.board, self.text_of = press, board, text_of
        self.members = Counter(kind for space in board.spaces for kind in space.kinds)
        self.names = {space.key: space.name for space in board.spaces}
        self.leaving: dict[int, list[Link]] = defaultdict(list)
        for link in board.links:
            self.leaving[link.start].append(link)
        spots = board.layout.positions()
        unit = 1.0 if "grid" in board.shape else spacing(spots)
        xs, ys = ([spot[axis] / unit for spot in spots.values()] for axis in (0, 1))
        rim = 0.8 if board.corners else 0.62
        extent = max(xs) - min(xs) + 2 * rim, max(ys) - min(ys) + 2 * rim
        self.pitch, self.turned, self.columns, self.rows = self._fit(extent)
        self.size: Point = extent[0] * self.pitch, extent[1] * self.pitch + _TITLE
        self.at = {
            key: ((x / unit - min(xs) + rim) * self.pitch, (max(ys) - y / unit + rim) * self.pitch)
            for key, (x, y) in {**spots, **board.layout.corner_positions()}.items()
        }
        # Squares that lie at a slant to one another must be smaller, or their corners would overlap.
        square = 0.8 if unit == 1 and all(each % 1 == 0 for each in (*xs, *ys)) else 0.66
        self.side = self.pitch * {"grid": 1, "hexgrid": 1, "network": 0.5}.get(board.shape, square)

    def _room(self, turned: bool) -> Point:
        width, height = (side - 2 * _BORDER for side in self.press.paper)
        return (height, width) if turned else (width, height)

    def _fit(self, extent: Point) -> tuple[float, bool, int, int]:
        wanted = _PITCH_WITH_CORNERS if self.board.corners else _PITCH[self.board.shape]
        plans = []
        for turned in (False, True):
            width, height = self._room(turned)
            columns = math.ceil(extent[0] * wanted * _LEAST / width)
            rows = math.ceil((extent[1] * wanted * _LEAST + _TITLE) / height)
            most = wanted * (1 if self.board.seat else _MOST)
            pitch = min(most, columns * width / extent[0], (rows * height - _TITLE) / extent[1])
            plans.append((pitch, turned, columns, rows))
        return min(plans, key=lambda plan: (plan[2] * plan[3], -plan[0]))

    def pages(self, name: str) -> list[Drawing]:
        if (count := self.rows * self.columns) > limits.PRINTED_PAGES:
            raise RuledslError(
                f"the board '{self.board.name}' would take {count:,} pages, and the limit is "
                f"{limits.PRINTED_PAGES}. Give its spaces positions that are more evenly spread."
            )
        whole = stamp(name, self.size, self.draw)
        return [
            partial(self._page, whole, row, column)
            for row in range(self.rows)
            for column in range(self.columns)
        ]

    def _page(self, whole: Drawing, row: int, column: int, canvas: Canvas) -> None:
        width, height = self.size[0] / self.columns, self.size[1] / self.rows
        canvas.saveState()
        canvas.translate(self.press.paper[0] / 2, self.press.paper[1] / 2)
        canvas.rotate(90 * self.turned)
        canvas.translate(-width / 2, -height / 2)
        cut_marks(canvas, (0, width), (0, height))
        if self.columns * self.rows > 1:
            where = f"row {row + 1} of {self.rows}, column {column + 1} of {self.columns}"
            self.press.lettering.write(canvas, where, 5 * mm, height + 1.5 * mm, 7, GREY)
        window = canvas.beginPath()
        window.rect(0, 0, width, height)
        canvas.clipPath(window, stroke=0)
        canvas.translate(-column * width, -(self.rows - 1 - row) * height)
        whole(canvas)
        canvas.restoreState()

    # --- The board itself ---------------------------------------------------------------------------

    def draw(self, canvas: Canvas) -> None:
        board, (width, height) = self.board, self.size
        ground = seat_colour(board.seat) if board.seat else colour(board.colour, PALE)
        paint(canvas, tint(ground, 0.2))
        canvas.rect(0, 0, width, height, stroke=0, fill=1)
        title = width / 2, height - _TITLE * 0.7
        self.press.lettering.centred(
            canvas, capital(board.title), title, (width - 4 * mm, _TITLE), 14, bold=True
        )
        for start, end in board.road:
            paint(canvas, None, GREY, self.pitch * 0.16)
            canvas.line(*self.at[start], *self.at[end])
        if board.shape == "network":
            self._roads(canvas)
        for space in board.spaces:
            self._ground(canvas, space)
        if board.shape != "network":
            for link in board.links:
                self._short_cut(canvas, link)
        for space in board.spaces:
            self._space(canvas, space)
        for edge in board.edges:
            self._edge(canvas, edge)
        for corner in board.corners:
            self._corner(canvas, corner)

    def _look(self, space: Space) -> Look:
        look = space.look
        kinds = sorted(space.kinds, key=lambda kind: (kind.everywhere, self.members[kind]))
        others = [kind.look for kind in kinds] + [link.look for link in space.starts]
        for other in (*others, *(fact.value_look for fact in space.facts)):
            look = look.over(other)
        return look.over(self.board.plain)

    def _ground(self, canvas: Canvas, space: Space) -> None:
        (x, y), side = self.at[space.key], self.side
        paint(canvas, tint(colour(self._look(space).colour, white), 0.7), GREY, 0.8)
        if self.board.shape == "hexgrid":
            polygon(canvas, hexagon((x, y), side))
        elif self.board.shape == "network":
            canvas.circle(x, y, side / 2, fill=1)
        else:
            canvas.roundRect(
                x - side / 2, y - side / 2, side, side, 0 if self.board.shape == "grid" else 2 * mm, fill=1
            )

    def _space(self, canvas: Canvas, space: Space) -> None:
        lettering, (x, y), look = self.press.lettering, self.at[space.key], self._look(space)
        side = self.side * {"hexgrid": 0.78, "network": 0.86}.get(self.board.shape, 0.94)
        ink = ink_on(tint(colour(look.colour, white), 0.7))
        leads = (each for each in self.leaving[space.key] if each.kind in space.starts)
        said = [kind.name for kind in space.kinds if not kind.everywhere]
        said += [*(f"{each.kind.name} to {self.names[each.end]}" for each in leads), *_facts(space.facts)]
        signs = dict.fromkeys(
            (look.symbol, *(kind.look.symbol for kind in space.kinds if not kind.everywhere))
        )
        symbol = "\u00a0".join(filter(None, map(lettering.symbol, signs)))
        name = capital(space.name) if self.board.shape == "network" else space.name
        own = self.text_of(space.key)
        text = " ".join([own, *(each.text for each in space.starts if each.text not in own)]).strip()
        if text and self._described(
            canvas, (x, y), side, f"{name} {symbol}".strip(), ", ".join(said), text, ink
        ):
            return
        if self.board.shape == "network" and not (said or symbol):
            whole = lettering.centred(
                canvas, capital(space.name), (x, y), (side, side * 0.7), 10, bold=True, ink=ink
            )
        else:
            top = x, y + side * 0.36
            whole = lettering.centred(canvas, name, top, (side * 0.8, side * 0.26), 10, bold=True, ink=ink)
            lettering.centred(canvas, symbol, (x, y + side * 0.05), (side, side * 0.36), side * 0.28, ink=ink)
            below, room = (y - side * 0.31, 0.34) if symbol else (y - side * 0.14, 0.66)
            whole &= lettering.centred(canvas, ", ".join(said), (x, below), (side, side * room), 8.5, ink=ink)
        if not whole:
            self.press.warn(f"the words of the space '{space.name}' of the {self.board.name} are cut short")

    def _described(
        self, canvas: Canvas, at: Point, side: float, name: str, kinds: str, text: str, ink: Color
    ) -> bool:
        """A space with its text, unless that would be too small to read. The player aid has it anyway."""
        lettering, width = self.press.lettering, side * (0.8 if self.board.shape == "network" else 1)
        rows = (
            (name, 0.39, (width * 0.8, side * 0.22), 10, True),
            (kinds, 0.18, (width, side * 0.22), 7.5, True),
            (text, -0.21, (width, side * 0.56), 7, False),
        )
        if not all(
            lettering.fitted(said, *room, size, _SMALLEST_TEXT, bold=bold)[2]
            for said, _, room, size, bold in rows
        ):
            return False
        for said, up, room, size, bold in rows:
            lettering.centred(canvas, said, (at[0], at[1] + side * up), room, size, bold=bold, ink=ink)
        return True

    def _short_cut(self, canvas: Canvas, link: Link) -> None:
        start, end = self.at[link.start], self.at[link.end]
        if start != end:
            hue = colour(link.kind.look.colour, GREY)
            start, end = _shortened(start, end, self.side * 0.42)
            canvas.saveState()
            paint(canvas, tint(hue, 0.45), tint(hue, 0.45), 1.3 * mm)
            canvas.line(*start, *_shortened(start, end, 2 * mm)[1])
            for tail, tip in ((start, end), (end, start))[: 1 + link.both_ways]:
                _arrowhead(canvas, tail, tip)
            canvas.restoreState()

    def _roads(self, canvas: Canvas) -> None:
        """Links with the same ends lie side by side."""
        parallel: dict[frozenset[int], list[Link]] = defaultdict(list)
        for link in self.board.links:
            parallel[frozenset((link.start, link.end))].append(link)
        labels = []
        for ends, links in parallel.items():
            (x1, y1), (x2, y2) = sorted((self.at[min(ends)], self.at[max(ends)]))
            length = math.dist((x1, y1), (x2, y2)) or 1
            for index, link in enumerate(links):
                shift = (index - (len(links) - 1) / 2) * 6 * mm / length
                moved = [
                    (x + (y1 - y2) * shift, y + (x2 - x1) * shift)
                    for x, y in (self.at[link.start], self.at[link.end])
                ]
                start, end = _shortened(moved[0], moved[1], self.side / 2)
                hue = _link_colour(link)
                for ink, width in ((GREY, 0.5 * mm), (hue, 0)):
                    paint(canvas, black, ink, (4.6 if link.facts else 1.5) * mm + width)
                    canvas.line(*moved[0], *moved[1])
                if not link.both_ways:
                    _arrowhead(canvas, start, end)
                said = _facts(link.facts) or [link.kind.name] * (len(self.board.link_kinds) > 1)
                said += ["one way"] * link.one_way
                labels.append(
                    (", ".join(said), start, end, ink_on(hue) if link.facts else black, bool(link.facts))
                )
        for text, start, end, ink, within in labels:
            self._along(canvas, text, start, end, 0 if within else 2.8 * mm, ink)

    def _along(self, canvas: Canvas, text: str, start: Point, end: Point, above: float, ink: Color) -> None:
        start, end = sorted((start, end))
        canvas.saveState()
        canvas.translate((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
        canvas.rotate(math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])))
        if not self.press.lettering.centred(
            canvas, text, (0, above), (max(math.dist(start, end) - mm, 5 * mm), 4.4 * mm), 7.5, ink=ink
        ):
            self.press.warn(f"the words '{text}' on a link of the {self.board.name} are cut short")
        canvas.restoreState()

    def _edge(self, canvas: Canvas, edge: Link) -> None:
        if said := [*(kind.name for kind in edge.kinds), *_facts(edge.facts)]:
            hue = colour(next((kind.look.colour for kind in edge.kinds), None), seat_colour(2))
            paint(canvas, None, hue, 4.6 * mm)
            canvas.line(*self.at[edge.start], *self.at[edge.end])
            ends = _shortened(self.at[edge.start], self.at[edge.end], 4 * mm)
            self._along(canvas, ", ".join(said), *ends, 0, ink_on(hue))

    def _corner(self, canvas: Canvas, corner: Space) -> None:
        said = ", ".join((*(kind.name for kind in corner.kinds), *_facts(corner.facts)))
        paint(canvas, colour(next((kind.look.colour for kind in corner.kinds), None), white))
        canvas.circle(*self.at[corner.key], (7 if said else 3) * mm, fill=1)
        if not self.press.lettering.centred(canvas, said, self.at[corner.key], (12 * mm, 10 * mm), 7):
            self.press.warn(f"the words of '{corner.name}' of the {self.board.name} are cut short")


def _facts(facts: Sequence[Fact]) -> list[str]:
    shown = (fact for fact in facts if fact.value not in ("none", "false"))
    return [fact.name if fact.value == "true" else f"{fact.name} {fact.value}" for fact in shown]


def _link_colour(link: Link) -> Color:
    named: Mapping[str, Fact] = {fact.name: fact for fact in link.facts}
    own = named["colour"].value if "colour" in named else None
    looks = (fact.value_look.colour for fact in link.facts)
    return colour(next(filter(None, looks), own), colour(link.kind.look.colour, PALE))


def _shortened(start: Point, end: Point, by: float) -> tuple[Point, Point]:
    share = min(0.45, by / (math.dist(start, end) or 1))
    dx, dy = (end[0] - start[0]) * share, (end[1] - start[1]) * share
    return (start[0] + dx, start[1] + dy), (end[0] - dx, end[1] - dy)


def _arrowhead(canvas: Canvas, tail: Point, tip: Point) -> None:
    angle = math.atan2(tip[1] - tail[1], tip[0] - tail[0])
    wings = [
        (tip[0] - 4 * mm * math.cos(angle + turn), tip[1] - 4 * mm * math.sin(angle + turn))
        for turn in (-0.5, 0.5)
    ]
    polygon(canvas, [tip, *wings], stroke=False)
