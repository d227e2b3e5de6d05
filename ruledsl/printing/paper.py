"""Pages, cut marks and colours. Lengths are in points, from the bottom left."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Sequence

from attrs import Factory, define, frozen
from reportlab.lib import colors, pagesizes
from reportlab.lib.colors import Color
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl.printing.fonts import house_font
from ruledsl.printing.lettering import Lettering

Point = tuple[float, float]
Drawing = Callable[[Canvas], None]

PAPERS: dict[str, Point] = {"a4": pagesizes.A4, "letter": pagesizes.LETTER}
MARGIN = 7 * mm
"""What home printers may leave blank."""
GREY = Color(0.4, 0.4, 0.4)
PALE = Color(0.75, 0.75, 0.75)
_SEATS = (
    "#c2410c", "#1d64b5", "#7b3fa0", "#1a7a4a", "#a16207", "#be185d",
    "#0e7490", "#4b5563", "#7c2d12", "#4338ca", "#4d7c0f", "#111827",
)  # fmt: skip
"""As in the sandbox."""
_NAMED = colors.getAllNamedColors()


@define
class Press:
    """What all parts of one prototype share."""

    paper: Point
    lettering: Lettering
    warnings: dict[str, None] = Factory(dict)

    def warn(self, message: str) -> None:
        self.warnings[message] = None


@frozen
class Section:
    title: str
    pages: Sequence[Drawing]
    advice: str = ""
    """How to print and prepare them."""


def new_canvas(size: Point) -> Canvas:
    """`invariant` leaves out the time, so that the same rules give the same file."""
    font = house_font(False).embedded_as
    return Canvas(io.BytesIO(), size, invariant=True, initialFontName=font)  # type: ignore[arg-type]


def finished(canvas: Canvas) -> bytes:
    return bytes(canvas.getpdfdata())  # type: ignore[no-untyped-call]


def colour(name: str | None, otherwise: Color) -> Color:
    """Not ReportLab's own parser, which would evaluate expressions."""
    if name and name.startswith("#"):
        return colors.HexColor(name if len(name) == 7 else "#" + "".join(2 * each for each in name[1:]))
    return _NAMED.get((name or "").lower(), otherwise)


def seat_colour(seat: int) -> Color:
    return colors.HexColor(_SEATS[(seat - 1) % len(_SEATS)])


def tint(paint: Color, strength: float) -> Color:
    return Color(*(1 - (1 - part) * strength for part in paint.rgb()))


def ink_on(paint: Color) -> Color:
    return colors.black if 0.3 * paint.red + 0.59 * paint.green + 0.11 * paint.blue > 0.5 else colors.white


def paint(canvas: Canvas, fill: Color | None, stroke: Color = GREY, width: float = 0.5) -> None:
    if fill is not None:
        canvas.setFillColor(fill)
    canvas.setStrokeColor(stroke)
    canvas.setLineWidth(width)


def polygon(canvas: Canvas, points: Sequence[Point], *, stroke: bool = True, fill: bool = True) -> None:
    path = canvas.beginPath()
    path.moveTo(*points[0])
    for point in points[1:]:
        path.lineTo(*point)
    path.close()
    canvas.drawPath(path, stroke=stroke, fill=fill)


def hexagon(centre: Point, width: float) -> list[Point]:
    """Clockwise from its top corner."""
    radius, angles = width / math.sqrt(3), (math.pi / 3 * index for index in range(6))
    return [(centre[0] + radius * math.sin(angle), centre[1] + radius * math.cos(angle)) for angle in angles]


def cut_marks(canvas: Canvas, xs: Sequence[float], ys: Sequence[float]) -> None:
    """Short lines in the margin, in line with each cut. Both lists rise."""
    near, far = 0.8 * mm, 4 * mm
    paint(canvas, None, colors.black, 0.4)
    for x in xs:
        canvas.lines([(x, ys[0] - near, x, ys[0] - far), (x, ys[-1] + near, x, ys[-1] + far)])
    for y in ys:
        canvas.lines([(xs[0] - near, y, xs[0] - far, y), (xs[-1] + near, y, xs[-1] + far, y)])


@frozen
class Grid:
    """As many things of one size as fit on a page, edge to edge and centred, so that backs line up."""

    paper: Point
    size: Point

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows."""
        across, down = (
            int((side - 2 * MARGIN) // each) for side, each in zip(self.paper, self.size, strict=True)
        )
        return across, down

    def batches(self, things: Sequence[Drawing]) -> list[Sequence[Drawing]]:
        each = self.shape[0] * self.shape[1]
        return [things[start : start + each] for start in range(0, len(things), each)]

    def page(self, things: Sequence[Drawing], *, mirrored: bool = False) -> Drawing:
        """Each draws itself from the origin. `mirrored` is for the other side of the leaf."""
        (columns, rows), (width, height) = self.shape, self.size
        left, top = (self.paper[0] - columns * width) / 2, (self.paper[1] + rows * height) / 2
        used = math.ceil(len(things) / columns)

        def draw(canvas: Canvas) -> None:
            for index, thing in enumerate(things):
                row, column = divmod(index, columns)
                canvas.saveState()
                canvas.translate(
                    left + (columns - 1 - column if mirrored else column) * width, top - (row + 1) * height
                )
                thing(canvas)
                canvas.restoreState()
            if not mirrored:
                xs = [left + column * width for column in range(columns + 1)]
                cut_marks(canvas, xs, [top - row * height for row in range(used, -1, -1)])

        return draw


def stamp(name: str, size: Point, drawing: Drawing) -> Drawing:
    """The same drawing, kept once in a file however often it is used."""

    def draw(canvas: Canvas) -> None:
        if not canvas.hasForm(name):
            canvas.beginForm(name, 0, 0, *size)
            drawing(canvas)
            canvas.endForm()
        canvas.doForm(name)

    return draw
