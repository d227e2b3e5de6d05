"""Draws the tiles of a map, from the patches along their sides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from reportlab.lib.colors import Color, white
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl.drawing.looks import look, printed
from ruledsl.machine.tiles import TileMap
from ruledsl.printing.faces import Face
from ruledsl.printing.paper import (
    GREY,
    Point,
    Press,
    colour,
    hexagon,
    ink_on,
    paint,
    polygon,
    seat_colour,
    tint,
)
from ruledsl.printing.rulebook.vocabulary import Vocabulary

_WIDTH = 45 * mm
_DARK = Color(0.15, 0.15, 0.15)


class _Stretch(NamedTuple):
    patch: int
    start: Point
    end: Point


def size_of(tiles: TileMap) -> Point:
    return _WIDTH, _WIDTH if len(tiles.ways) == 4 else _WIDTH * 2 / math.sqrt(3)


def _between(start: Point, end: Point, share: float = 0.5) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _line_terrains(tiles: TileMap) -> set[int]:
    """Those that only ever lie between two others, as a road does."""
    sides = [[face.terrains[patch] for patch in side] for face in tiles.faces for side in face.sides]
    return {each for side in sides for each in side[1:-1]} - {
        each for side in sides for each in (side[0], side[-1])
    }


def front(press: Press, words: Vocabulary, tiles: TileMap, face: Face, canvas: Canvas) -> None:
    program = words.program
    tile, (width, height) = tiles.faces[face.design.kind], size_of(tiles)
    centre = width / 2, height / 2
    corners = (
        [(0, height), (width, height), (width, 0), (0, 0)] if len(tiles.ways) == 4 else hexagon(centre, width)
    )
    every = sorted({terrain for each in tiles.faces for terrain in each.terrains})
    names = [program.name(terrain) for terrain in tile.terrains]
    hues = [
        colour(look(program, name).colour, tint(seat_colour(every.index(terrain) + 1), 0.45))
        for name, terrain in zip(names, tile.terrains, strict=True)
    ]
    lines, areas, roads = _line_terrains(tiles), list[_Stretch](), list[tuple[int, Point]]()
    for side, start, end in zip(tile.sides, corners, [*corners[1:], corners[0]], strict=True):
        wide = [patch for patch in side if tile.terrains[patch] not in lines]
        cuts = [_between(start, end, index / len(wide)) for index in range(len(wide) + 1)]
        areas += map(_Stretch, wide, cuts, cuts[1:])
        for index, patch in enumerate(side):
            if tile.terrains[patch] in lines:
                roads.append((patch, cuts[sum(tile.terrains[each] not in lines for each in side[:index])]))
    _areas(canvas, areas, {at for _, at in roads}, hues, centre)
    _roads(canvas, roads, hues, centre)

    def label(text: str, at: Point, ink: Color) -> None:
        press.lettering.centred(canvas, text, at, (13 * mm, 7 * mm), 6, ink=ink)

    for patch, name in enumerate(names):
        own = [each for each in areas if each.patch == patch]
        if own:
            widest = max(own, key=lambda each: round(math.dist(each.start, each.end)))
            label(
                printed(program, name),
                _between(_between(widest.start, widest.end), centre, 0.36),
                ink_on(hues[patch]),
            )
        elif all(patch != road for road, _ in roads):
            paint(canvas, hues[patch], _DARK)
            canvas.circle(*centre, 7.5 * mm, fill=1)
            label(printed(program, name), centre, ink_on(hues[patch]))
    paint(canvas, None, GREY)
    polygon(canvas, corners, fill=False)
    read = {words.say(name) for name in words.read}
    fields = (
        (name, each) for name, each in face.design.card.fields if name in read and each not in ("0", "false")
    )
    numbers = [name if each == "true" else f"{name} {each}" for name, each in fields]
    # Off the middle of the side, where a road may leave.
    caption, room = ", ".join((face.title, *numbers)), (15 * mm, 5 * mm)
    at = (width * 0.24, 3.5 * mm) if len(tiles.ways) == 4 else (width / 2, 8 * mm)
    paint(canvas, white)
    canvas.roundRect(at[0] - room[0] / 2, at[1] - room[1] / 2, *room, mm, stroke=0, fill=1)
    if not press.lettering.centred(canvas, caption, at, room, 6, smallest=3.5):
        press.warn(f"the name and fields of the tile '{face.title}' are too long for it, and are cut short")


def _areas(
    canvas: Canvas, areas: Sequence[_Stretch], roads: set[Point], hues: Sequence[Color], centre: Point
) -> None:
    """A wedge for each stretch, with a line between different patches."""
    for each in areas:
        paint(canvas, hues[each.patch], hues[each.patch], 0.2)
        polygon(canvas, [each.start, each.end, centre])
    paint(canvas, None, _DARK, 0.8)
    borders = [index for index, each in enumerate(areas) if areas[index - 1].patch != each.patch]
    for index in borders:
        canvas.line(*areas[index].start, *centre)
    starts = [index for index, each in enumerate(areas) if each.start in roads] or borders[:1]
    for start, stop in zip(starts, [*starts[1:], *(each + len(areas) for each in starts[:1])], strict=True):
        _join(canvas, [*areas, *areas][start:stop], hues, centre)


def _join(canvas: Canvas, arc: Sequence[_Stretch], hues: Sequence[Color], centre: Point) -> None:
    """Between two roads, a patch that reaches the rim in places apart gets the middle."""
    runs = [patch for patch, _ in groupby(each.patch for each in arc)]
    if (joined := next((patch for patch in runs if runs.count(patch) > 1), None)) is None:
        return
    inner = [[_between(end, centre, 0.55) for end in (each.start, each.end)] for each in arc]
    paint(canvas, hues[joined], hues[joined], 1)
    polygon(canvas, [centre, *(point for ends in inner for point in ends)])
    paint(canvas, None, _DARK, 0.8)
    for each, (start, end) in zip(arc, inner, strict=True):
        if each.patch != joined:
            canvas.line(*start, *end)


def _roads(canvas: Canvas, roads: Sequence[tuple[int, Point]], hues: Sequence[Color], centre: Point) -> None:
    canvas.setLineJoin(1)
    patches = dict.fromkeys(patch for patch, _ in roads)
    for edged in (True, False):
        for patch in patches:
            path = canvas.beginPath()
            for index, end in enumerate(end for each, end in roads if each == patch):
                if index == 0:
                    path.moveTo(*end)
                else:
                    path.lineTo(*end)
                path.lineTo(*centre)
            paint(canvas, None, _DARK if edged else hues[patch], 3.6 * mm if edged else 3 * mm)
            canvas.drawPath(path)
    if len(patches) > 1 and all(sum(each == patch for each, _ in roads) == 1 for patch in patches):
        paint(canvas, _DARK, _DARK)
        canvas.circle(*centre, 3 * mm, fill=1)
