"""Draws the fronts and backs of cards."""

from __future__ import annotations

import io
from collections.abc import Sequence

from reportlab.lib.colors import Color, white
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ruledsl.printing import prose
from ruledsl.printing.faces import Face
from ruledsl.printing.paper import GREY, PALE, Point, Press, colour, ink_on, paint, tint
from ruledsl.printing.rulebook.blocks import Paragraph

SIZE: Point = (63 * mm, 88 * mm)
SMALLEST_TYPE = 6
_WIDTH, _HEIGHT = SIZE
_EDGE = 3 * mm
"""Left white, so that a cut may stray."""
_INNER = _WIDTH - 2 * _EDGE
_TEXT_WIDTH = _INNER - 3 * mm
_BAND = 11 * mm
_LEAST_PICTURE = 24 * mm
_SIZES = (11, 10, 9, 8, 7.5, 7, 6.5, SMALLEST_TYPE)
_MOST_FACTS_APART = 6
_NEUTRAL = Color(0.86, 0.85, 0.82)


def front(press: Press, face: Face, canvas: Canvas) -> None:
    lettering, hue = press.lettering, colour(face.look.colour, _NEUTRAL)
    paint(canvas, None, PALE, 0.25)
    canvas.rect(0, 0, *SIZE)
    paint(canvas, hue, GREY, 0.6)
    canvas.roundRect(_EDGE, _EDGE, _INNER, _HEIGHT - 2 * _EDGE, 1.5 * mm)
    top = _HEIGHT - _EDGE - _BAND
    canvas.roundRect(_EDGE, top, _INNER, _BAND, 1.5 * mm, fill=1)
    corner, middle = 10 * mm if face.index else 0, top + _BAND / 2
    if face.index:
        paint(canvas, white)
        canvas.circle(_EDGE + 5.5 * mm, middle, 4.2 * mm, fill=1)
        lettering.centred(canvas, face.index, (_EDGE + 5.5 * mm, middle), (7 * mm, 7 * mm), 14, bold=True)
    centre, room = ((_WIDTH + corner) / 2, middle), (_TEXT_WIDTH - corner, _BAND - mm)
    if not lettering.centred(
        canvas, face.title, centre, room, 13, bold=True, ink=ink_on(hue), smallest=SMALLEST_TYPE
    ):
        press.warn(f"the name of the card '{face.title}' is too long for it, and is cut short")
    bottom = _EDGE + 1.5 * mm
    column = _text(press, face, top - bottom - 2 * mm - (_LEAST_PICTURE if face.picture or face.shape else 0))
    height = prose.height_of(column)
    prose.draw_column(canvas, column, _EDGE + 1.5 * mm, bottom + height)
    _art(press, face, canvas, hue, bottom + height + 1.5 * mm * bool(column), top - 1.5 * mm)


def _text(press: Press, face: Face, room: float) -> Sequence[prose.Strip]:
    """In the largest type that fits. Words that are only explained give way before the rest is cut."""
    in_a_line = [Paragraph("", "\u00a0· ".join(each.replace(" ", "\u00a0", 1) for each in face.facts))]
    apart = not (face.text or face.picture) and len(face.facts) <= _MOST_FACTS_APART
    facts = [Paragraph("", each) for each in face.facts] if apart or not face.facts else in_a_line
    needed = [each for each in face.text if not each.aside] or face.text
    for text in (face.text, needed):
        for size in _SIZES:
            column = prose.strips(press.lettering, facts, size if apart else min(size, 8.5), _TEXT_WIDTH)
            column += prose.strips(press.lettering, text, size, _TEXT_WIDTH)
            if prose.height_of(column) <= room:
                return column
    advice = "Shorten it" if face.design.has_words else "Give the card a shorter text of its own"
    press.warn(
        f"the text of the card '{face.title}' does not fit on it. {advice}. The rulebook has all of it"
    )
    ending = prose.strips(
        press.lettering, [Paragraph("", "… (see the rulebook)")], SMALLEST_TYPE, _TEXT_WIDTH
    )
    kept = column[: int(room / SMALLEST_TYPE)]
    while kept and prose.height_of([*kept, *ending]) > room:
        kept.pop()
    return [*kept, *ending]


def _art(press: Press, face: Face, canvas: Canvas, hue: Color, bottom: float, top: float) -> None:
    height, left = top - bottom, _EDGE + 1.5 * mm
    centre = _WIDTH / 2, (top + bottom) / 2
    if face.picture is not None:
        image = ImageReader(io.BytesIO(face.picture.jpeg))
        canvas.drawImage(image, left, bottom, _TEXT_WIDTH, height, preserveAspectRatio=True)
    elif face.shape:
        squares(canvas, face.shape, centre, (_TEXT_WIDTH, height), hue)
    elif height > 10 * mm:
        paint(canvas, tint(hue, 0.2))
        canvas.roundRect(left, bottom, _TEXT_WIDTH, height, mm, stroke=0, fill=1)
        symbol, is_bare = press.lettering.symbol(face.look.symbol), not (face.text or face.facts)
        shown = f"{face.title if not symbol else face.index}\n{symbol}" if is_bare else symbol
        room = _TEXT_WIDTH - 4 * mm, height
        press.lettering.centred(canvas, shown, centre, room, min(44, height * 0.55), ink=GREY)


def squares(canvas: Canvas, shape: str, centre: Point, room: Point, hue: Color) -> None:
    """A shape such as `X./XX`."""
    rows = shape.replace("/", " ").split()
    side = min(room[0] / len(rows[0]), room[1] / len(rows), 10 * mm)
    left, top = centre[0] - side * len(rows[0]) / 2, centre[1] + side * len(rows) / 2
    paint(canvas, hue)
    for down, row in enumerate(rows):
        for across in (index for index, square in enumerate(row) if square != "."):
            canvas.rect(left + across * side, top - (down + 1) * side, side, side, fill=1)


def back(press: Press, title: str, deck: str, hue: Color, size: Point, canvas: Canvas) -> None:
    """With a wide white edge, which hides a printer's drift between the two sides."""
    width, height = size
    edge = min(size) / 13
    paint(canvas, tint(hue, 0.25), hue, 2)
    canvas.roundRect(edge, edge, width - 2 * edge, height - 2 * edge, 3 * mm, fill=1)
    room = width - 3 * edge, height / 4
    press.lettering.centred(canvas, title, (width / 2, height * 0.57), room, width / 11, bold=True)
    press.lettering.centred(canvas, deck, (width / 2, height * 0.33), room, width / 16, ink=GREY)
