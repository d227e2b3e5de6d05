"""Decks as sheets of card images, for virtual tabletops."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator, Sequence

import pypdfium2
from attrs import frozen

from ruledsl.printing.paper import Drawing, Point, finished, new_canvas

LONGEST_SIDE = 4096
"""Of a texture in Tabletop Simulator, in pixels."""
COLUMNS, ROWS = 10, 7
"""Its largest grid. The last cell is shown in place of a hidden card, so it holds the back."""
_FEWEST = 2
_WIDEST_CARD = 744
"""300 dots to the inch."""


@frozen
class Sheet:
    png: bytes
    columns: int
    rows: int
    cards: int
    card_pixels: tuple[int, int]


def sheets(fronts: Sequence[Drawing], back: Drawing, size: Point) -> Iterator[Sheet]:
    each = COLUMNS * ROWS - 1
    for start in range(0, len(fronts), each):
        batch = fronts[start : start + each]
        columns, rows = _shape(len(batch) + 1, size)
        cells = [*enumerate(batch), (columns * rows - 1, back)]
        pixels = _pixels(columns, rows, size)
        yield Sheet(_png(cells, columns, rows, size, pixels), columns, rows, len(batch), pixels)


def single(drawing: Drawing, size: Point) -> bytes:
    return _png([(0, drawing)], 1, 1, size, _pixels(1, 1, size))


def _pixels(columns: int, rows: int, size: Point) -> tuple[int, int]:
    width = min(_WIDEST_CARD, LONGEST_SIDE // columns, int(LONGEST_SIDE // rows * size[0] / size[1]))
    return width, round(width * size[1] / size[0])


def _shape(cells: int, size: Point) -> tuple[int, int]:
    """The grid with the sharpest cards, and then with the fewest empty cells."""
    shapes = ((columns, max(_FEWEST, math.ceil(cells / columns))) for columns in range(_FEWEST, COLUMNS + 1))
    fitting = (shape for shape in shapes if shape[1] <= ROWS)
    return min(fitting, key=lambda shape: (-_pixels(shape[0], shape[1], size)[0], shape[0] * shape[1]))


def _png(
    cells: Sequence[tuple[int, Drawing]], columns: int, rows: int, size: Point, pixels: tuple[int, int]
) -> bytes:
    """By way of a page with a point for each pixel, so that the images are the printed cards."""
    canvas = new_canvas((columns * pixels[0], rows * pixels[1]))
    for index, drawing in cells:
        row, column = divmod(index, columns)
        canvas.saveState()
        canvas.translate(column * pixels[0], (rows - 1 - row) * pixels[1])
        canvas.scale(pixels[0] / size[0], pixels[1] / size[1])
        drawing(canvas)
        canvas.restoreState()
    document, saved = pypdfium2.PdfDocument(finished(canvas)), io.BytesIO()
    try:
        document[0].render(scale=1).to_pil().convert("RGB").save(saved, "PNG", compress_level=3)
    finally:
        document.close()
    return saved.getvalue()
