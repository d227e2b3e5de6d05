"""Sets headings, paragraphs and tables in columns, over as many pages as they need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from attrs import frozen
from reportlab.lib.colors import Color, black
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl.printing.lettering import LEADING, Lettering, Line
from ruledsl.printing.paper import GREY, PALE, Drawing, Press, paint
from ruledsl.printing.rulebook.blocks import Block, Heading, Paragraph, Row

_MARGIN = 17 * mm
_GUTTER = 7 * mm
_HEADINGS = (2.0, 1.3, 1.1)
_DEEPEST = 6
_ASIDE = Color(0.2, 0.25, 0.4)
_AID_SIZES = (11, 10, 9, 8, 7)


@frozen
class Strip:
    """A line of type, or a row of a table. It draws itself down from the origin."""

    height: float
    draw: Drawing
    gap: float = 0
    """Above it, unless it is at the top."""
    keeps_next: bool = False


def strips(lettering: Lettering, blocks: Sequence[Block], size: float, width: float) -> list[Strip]:
    found: list[Strip] = []
    for block in blocks:
        if isinstance(block, Row):
            found.append(_row(lettering, block, size, width))
        elif isinstance(block, Heading):
            large = size * _HEADINGS[block.rank]
            for index, line in enumerate(lettering.wrap("", large, width, block.text)):
                draw = partial(_line, lettering, line, "", 0, large, width, black)
                found.append(Strip(large * LEADING, draw, 0 if index else large * 0.9, keeps_next=True))
        else:
            found += _paragraph(lettering, block, size, width)
    return found


def _paragraph(lettering: Lettering, block: Paragraph, size: float, width: float) -> Iterator[Strip]:
    indent, ink = min(block.depth, _DEEPEST) * size * 1.6, _ASIDE if block.aside else black
    size *= 0.88 if block.aside else 1
    lines = lettering.wrap(block.text, size, width - indent, block.lead)
    opens = block.text.endswith(":") or not block.text
    for index, line in enumerate(lines):
        draw = partial(_line, lettering, line, "" if index else block.marker, indent, size, width, ink)
        gap = 0 if index else size * (0.2 if block.depth else 0.55)
        yield Strip(size * LEADING, draw, gap, keeps_next=opens or index == 0 < len(lines) - 1)


def _line(
    lettering: Lettering,
    line: Line,
    marker: str,
    indent: float,
    size: float,
    width: float,
    ink: Color,
    canvas: Canvas,
) -> None:
    if marker:
        lettering.write(
            canvas, marker, indent - lettering.width(Line(marker), size) - size * 0.4, -size, size, GREY
        )
    x = width - lettering.width(line, size) if line.right_to_left else indent
    lettering.draw(canvas, line, x, -size, size, ink)


def _row(lettering: Lettering, row: Row, size: float, width: float) -> Strip:
    first = width * 0.3
    name = (
        lettering.wrap("", size, first - 6, row.name)
        if row.is_header
        else lettering.wrap(row.name, size, first - 6)
    )
    height = max(len(name) * size * LEADING + 6, 7 * mm if row.is_header else 13 * mm)
    each = (width - first) / len(row.cells)

    def draw(canvas: Canvas) -> None:
        for index, line in enumerate(name):
            lettering.draw(canvas, line, 0, -2 - size - index * size * LEADING, size)
        for index, cell in enumerate(row.cells):
            paint(canvas, None, PALE)
            canvas.rect(first + index * each, -height, each, height)
            centre = first + (index + 0.5) * each, -height / 2 if row.is_header else -size
            lettering.centred(
                canvas, cell, centre, (each - 4, size * 1.6), size, bold=row.is_header, ink=GREY
            )

    return Strip(height, draw, size * row.is_header, row.is_header)


def height_of(column: Sequence[Strip]) -> float:
    return sum(each.height + each.gap for each in column) - (column[0].gap if column else 0)


def draw_column(canvas: Canvas, column: Sequence[Strip], x: float, top: float) -> None:
    for index, strip in enumerate(column):
        top -= strip.gap if index else 0
        canvas.saveState()
        canvas.translate(x, top)
        strip.draw(canvas)
        canvas.restoreState()
        top -= strip.height


def _columns(all_strips: Sequence[Strip], height: float) -> list[list[Strip]]:
    columns: list[list[Strip]] = [[]]
    used = 0.0
    for strip in all_strips:
        if used + strip.gap + strip.height > height:
            full, kept = columns[-1], len(columns[-1])
            while kept > max(1, len(full) - 8) and full[kept - 1].keeps_next:
                kept -= 1
            columns[-1:] = full[:kept], full[kept:]
            used = height_of(columns[-1])
        used += strip.height + (strip.gap if columns[-1] else 0)
        columns[-1].append(strip)
    return columns


def pages(press: Press, blocks: Sequence[Block], size: float = 10, across: int = 1) -> list[Drawing]:
    width = (press.paper[0] - 2 * _MARGIN - (across - 1) * _GUTTER) / across
    columns = _columns(strips(press.lettering, blocks, size, width), press.paper[1] - 2 * _MARGIN)

    def draw(first: int, canvas: Canvas) -> None:
        for index, column in enumerate(columns[first : first + across]):
            draw_column(canvas, column, _MARGIN + index * (width + _GUTTER), press.paper[1] - _MARGIN)

    return [partial(draw, first) for first in range(0, len(columns), across)]


def one_page(press: Press, blocks: Sequence[Block]) -> list[Drawing]:
    """In two columns, in the largest type that needs one page. If none does, it gets more pages."""
    for size in _AID_SIZES:
        if len(drawn := pages(press, blocks, size, 2)) == 1:
            break
    return drawn
