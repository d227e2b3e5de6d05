"""Measures, wraps and draws text in any script. No text is ever read as markup."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import uharfbuzz as hb
from reportlab.lib.colors import Color, black
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from ruledsl.diagnostics import RuledslError, printable
from ruledsl.printing import bidi
from ruledsl.printing.fonts import Font, Fonts, house_font, is_invisible

LEADING = 1.25
_NEEDS_NO_SHAPING = re.compile(
    r"[ -~\u00a0-\u02ff\u0370-\u0482\u048a-\u052f\u1e00-\u1fff\u2010-\u2027\u2190-\u27bf]*"
)
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_WORDS = re.compile(rf"[^ {_WIDE}]+ *|[「『（]?[{_WIDE}][、。，．！？：；）」』ー.,:;)]* *| +")
"""Chinese and Japanese break between any two characters, but not before a closing sign."""
_BLANKS = re.compile(r"[^\S\u00a0]+")
_MOST_NAMED = 40
_FILL_NON_ZERO = 1
"""ReportLab's number for the rule that fonts are filled by. Their contours may overlap."""


class Line(NamedTuple):
    text: str
    bold: int = 0
    """How many characters at its start are bold."""
    right_to_left: bool = False


class _Run(NamedTuple):
    text: str
    font: Font
    level: int
    script: str = ""
    """A run is shaped by the rules of one script, so two that share a font must not share a run."""


def clusters(text: str) -> list[str]:
    """Each character with the marks, selectors and joined characters that follow it."""
    found: list[str] = []
    for each in text:
        attached = (
            unicodedata.category(each)[0] == "M" or is_invisible(each) or "\U0001f3fb" <= each <= "\U0001f3ff"
        )
        if found and (attached or found[-1].endswith("\u200d")):
            found[-1] += each
        else:
            found.append(each)
    return found


def _clean(text: str) -> str:
    return printable(unicodedata.normalize("NFC", _BLANKS.sub(" ", text).strip()))


class Lettering:
    def __init__(self, fonts: Fonts) -> None:
        self.fonts = fonts
        self.lacking: dict[str, str] = {}
        """Each character that no font has, with a text that it is in."""
        self.left_out: dict[str, None] = {}
        """The symbols that no font has. They only decorate, so the prototype does without them."""
        self._widths: dict[tuple[str, int], float] = {}

    def symbol(self, symbol: str | None) -> str:
        if symbol and not all(self.fonts.of(each, False) for each in clusters(_clean(symbol))):
            self.left_out[symbol] = None
            return ""
        return symbol or ""

    def refuse_lacking(self) -> None:
        if self.lacking:
            named = [f"{each} (U+{ord(each):04X})" for each in self.lacking]
            more = f" and {len(named) - _MOST_NAMED} more" * (len(named) > _MOST_NAMED)
            raise RuledslError(
                f"no font here has these characters: {', '.join(named[:_MOST_NAMED])}{more}. "
                f"The first is in '{next(iter(self.lacking.values()))[:60]}'. Install a font that has "
                "them, such as a Noto font, or name its file: --font FILE (.ttf, .otf or .ttc)."
            )

    # --- Measuring ----------------------------------------------------------------------------------

    def width(self, line: Line, size: float) -> float:
        key = line.text, max(0, min(line.bold, len(line.text)))
        if key not in self._widths:
            self._widths[key] = sum(map(_advance, self._runs(line)))
        return self._widths[key] * size

    def wrap(self, text: str, size: float, width: float, lead: str = "") -> list[Line]:
        """`lead` goes first, in bold. A word is broken only if it is wider than a line."""
        lines: list[Line] = []
        for index, part in enumerate(text.split("\n")):
            bold = "" if index else _clean(lead)
            whole = f"{bold} {_clean(part)}".strip()
            backwards, start, end, used = bidi.is_right_to_left(whole), 0, 0, 0.0
            for word in self._pieces(whole, len(bold), size, width):
                if end > start and used + self.width(Line(word.rstrip(), len(bold) - end), size) > width:
                    lines.append(Line(whole[start:end].rstrip(), len(bold) - start, backwards))
                    start, used = end, 0.0
                used += self.width(Line(word, len(bold) - end), size)
                end += len(word)
            if end > start:
                lines.append(Line(whole[start:].rstrip(), len(bold) - start, backwards))
        return lines

    def _pieces(self, text: str, bold: int, size: float, width: float) -> Iterator[str]:
        for word in _WORDS.finditer(text):
            fits = self.width(Line(word[0].rstrip(), bold - word.start()), size) <= width
            yield from [word[0]] if fits else clusters(word[0])

    def fitted(
        self, text: str, width: float, height: float, largest: float, smallest: float, *, bold: bool = False
    ) -> tuple[list[Line], float, bool]:
        """The lines at the largest size that fits, that size, and whether all of the text is in them."""
        size, words = largest, _WORDS.findall(_clean(text))
        widest = max((self.width(Line(each.rstrip(), len(each) * bold), 1) for each in words), default=0)
        size = max(smallest, min(size, width / widest - 0.01)) if widest else size
        while True:
            lines = self.wrap("", size, width, text) if bold else self.wrap(text, size, width)
            room = max(1, int(height / (size * LEADING)))
            if len(lines) <= room and (size <= height or size <= smallest):
                return lines, size, True
            if size <= smallest:
                last = lines[room - 1]
                return [*lines[: room - 1], last._replace(text=f"{last.text[:-2]}…")], size, False
            size = max(smallest, size * 0.92)

    def _runs(self, line: Line) -> list[_Run]:
        """From left to right."""
        text = line.text
        if text.isascii() and not line.right_to_left:
            halves = ((text[: max(0, line.bold)], True), (text[max(0, line.bold) :], False))
            return [_Run(half, house_font(bold), 0) for half, bold in halves if half]
        levels, start, marked = bidi.levels(text, line.right_to_left), 0, []
        script = next(filter(None, map(_script, text)), "")
        for cluster in clusters(text):
            script = _script(cluster[0]) or script
            if (font := self.fonts.of(cluster, start < line.bold)) is not None:
                marked.append(_Run(cluster, font, levels[start], script))
            else:
                absent = [each for each in cluster if self.fonts.of(each, False) is None] or cluster
                self.lacking.update({each: text for each in absent if each not in self.lacking})
            start += len(cluster)
        grouped = groupby(marked, lambda run: (run.font, run.level, run.script))
        runs = [_Run("".join(each.text for each in alike), *key) for key, alike in grouped]
        return [runs[index] for index in bidi.visual_order([run.level for run in runs])]

    # --- Drawing ------------------------------------------------------------------------------------

    def draw(self, canvas: Canvas, line: Line, x: float, y: float, size: float, ink: Color = black) -> None:
        """From its left end, on a baseline."""
        canvas.setFillColor(ink)
        for run in self._runs(line):
            if _is_plain(run):
                canvas.setFont(run.font.embedded_as, size)
                canvas.drawString(x, y, run.text)
            else:
                _draw_shaped(canvas, run, x, y, size)
            x += _advance(run) * size

    def write(self, canvas: Canvas, text: str, x: float, y: float, size: float, ink: Color = black) -> None:
        self.draw(canvas, Line(_clean(text)), x, y, size, ink)

    def centred(
        self,
        canvas: Canvas,
        text: str,
        centre: tuple[float, float],
        room: tuple[float, float],
        largest: float,
        *,
        bold: bool = False,
        ink: Color = black,
        smallest: float = 4.5,
    ) -> bool:
        """As large as fits in a box. False if it had to be cut short."""
        lines, size, whole = self.fitted(text, *room, largest, min(smallest, largest), bold=bold)
        y = centre[1] + (len(lines) - 1) * size * LEADING / 2 - size * 0.35
        for index, line in enumerate(lines):
            self.draw(
                canvas, line, centre[0] - self.width(line, size) / 2, y - index * size * LEADING, size, ink
            )
        return whole


@cache
def _script(character: str) -> str:
    """Empty for what all scripts share, such as spaces and digits."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    return buffer.script or ""


def _is_plain(run: _Run) -> bool:
    return bool(run.font.embedded_as) and run.level % 2 == 0 and bool(_NEEDS_NO_SHAPING.fullmatch(run.text))


def _shaped(run: _Run) -> list[tuple[int, Any]]:
    """Each glyph with its position, from left to right."""
    buffer = hb.Buffer()
    buffer.add_str(run.text)
    buffer.guess_segment_properties()
    buffer.direction = "rtl" if run.level % 2 else "ltr"
    hb.shape(run.font.shaper, buffer)
    return [(info.codepoint, at) for info, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)]


def _advance(run: _Run) -> float:
    """At size 1."""
    if _is_plain(run):
        return stringWidth(run.text, run.font.embedded_as, 1)
    return float(sum(at.x_advance for _, at in _shaped(run)) / run.font.face.upem)


def _draw_shaped(canvas: Canvas, run: _Run, x: float, y: float, size: float) -> None:
    """As outlines, which any kind of font can give. The characters go with them, for search and copying."""
    shaper, scale, pen = run.font.shaper, size / run.font.face.upem, _Pen(canvas)
    canvas.addLiteral(f"/Span <</ActualText <feff{run.text.encode('utf-16-be').hex()}>>> BDC")
    canvas.saveState()
    unseen = canvas.beginText(x, y)
    unseen.setFont(house_font(False).embedded_as, size)
    unseen.setTextRenderMode(3)
    unseen.setHorizScale(max(1, 100 * _advance(run) / stringWidth("x", house_font(False).embedded_as, 1)))
    unseen.textOut("x")
    canvas.drawText(unseen)
    canvas.restoreState()
    canvas.addLiteral("EMC")
    canvas.saveState()
    canvas.transform(scale, 0, 0, scale, x, y)
    across = 0
    for glyph, at in _shaped(run):
        pen.origin = across + at.x_offset, at.y_offset
        picture = shaper.get_glyph_color_png(glyph) if run.font.face.has_color_png else None
        if picture and (box := shaper.get_glyph_extents(glyph)) is not None:
            corner = pen.origin[0] + box.x_bearing, pen.origin[1] + box.y_bearing + box.height
            canvas.drawImage(
                ImageReader(io.BytesIO(picture.data)), *corner, box.width, -box.height, mask="auto"
            )
        else:
            shaper.draw_glyph_with_pen(glyph, pen)
        across += at.x_advance
    if pen.last is not None:
        canvas.drawPath(pen.path, stroke=0, fill=1, fillMode=_FILL_NON_ZERO)
    canvas.restoreState()


_Point = tuple[float, float]


class _Pen:
    """Receives a glyph's outline from HarfBuzz, which sets the names of the methods."""

    def __init__(self, canvas: Canvas) -> None:
        self.path = canvas.beginPath()
        self.origin: _Point = (0, 0)
        self.last: _Point | None = None

    def _placed(self, *points: _Point) -> list[float]:
        self.last = points[-1]
        return [part + shift for point in points for part, shift in zip(point, self.origin, strict=True)]

    def moveTo(self, point: _Point) -> None:
        self.path.moveTo(*self._placed(point))

    def lineTo(self, point: _Point) -> None:
        self.path.lineTo(*self._placed(point))

    def curveTo(self, *points: _Point) -> None:
        self.path.curveTo(*self._placed(*points))

    def qCurveTo(self, control: _Point, end: _Point) -> None:
        ends = (self.last or control, end)
        self.curveTo(*(((x + 2 * control[0]) / 3, (y + 2 * control[1]) / 3) for x, y in ends), end)

    def closePath(self) -> None:
        self.path.close()
