"""Finds a font for each character: among those given, then DejaVu Sans, then those installed."""

from __future__ import annotations

import importlib.util
import os
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import uharfbuzz as hb
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.project.files import read_bytes

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_OUTLINES = {"glyf", "CFF ", "CFF2"}
_UNUSUAL = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "condensed", "serif")


class Font:
    def __init__(self, blob: hb.Blob, embedded_as: str = "") -> None:
        self.face = hb.Face(blob)
        self.embedded_as = embedded_as
        """Its name in a PDF, if simple text is written in it as text. Other text is drawn as outlines."""

    @cached_property
    def shaper(self) -> hb.Font:
        return hb.Font(self.face)

    @cached_property
    def _has_outlines(self) -> bool:
        return not _OUTLINES.isdisjoint(self.face.table_tags)

    def draws(self, character: str) -> bool:
        """Some fonts map a character to a glyph in a form that cannot be printed here, or to a blank."""
        glyph = self.shaper.get_nominal_glyph(ord(character))
        if not glyph or self.embedded_as or self.face.has_color_png:
            return bool(glyph)
        extents = self.shaper.get_glyph_extents(glyph) if self._has_outlines else None
        return extents is not None and bool(extents.width or character.isspace())


@cache
def house_font(bold: bool) -> Font:
    """DejaVu Sans, which comes with matplotlib. That is found without the cost of importing it."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"
    pdfmetrics.registerFont(TTFont(name, str(path)))
    return Font(hb.Blob(path.read_bytes()), name)


def font_folders() -> list[Path]:
    """Where Linux, macOS and Windows keep fonts."""
    home = Path(os.path.expanduser("~"))
    folders = [home / ".fonts", home / ".local/share/fonts", home / "Library/Fonts"]
    folders += map(
        Path, ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts")
    )
    windows = (("WINDIR", "Fonts"), ("LOCALAPPDATA", "Microsoft/Windows/Fonts"))
    return folders + [Path(os.environ[root]) / rest for root, rest in windows if root in os.environ]


def _given(name: str) -> Font:
    font = Font(hb.Blob(read_bytes(Path(name), f"the font {name}", limits.FONT_BYTES)))
    if not font.face.glyph_count or "cmap" not in font.face.table_tags:
        raise RuledslError(f"{name} is not a font that can be used. Give a .ttf, .otf or .ttc file.")
    return font


def is_invisible(character: str) -> bool:
    """Joiners and variation selectors steer the shaping, and need no glyph."""
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


class Fonts:
    def __init__(self, given: Sequence[str] = ()) -> None:
        self._given = [_given(name) for name in given]
        self._found: dict[tuple[str, bool], Font | None] = {}
        self._in_use: list[Font] = []

    def of(self, cluster: str, bold: bool) -> Font | None:
        """One font for a letter with its marks. ASCII is always in DejaVu Sans."""
        if (cluster, bold) not in self._found:
            wanted = [each for each in cluster if not is_invisible(each)]
            fitting = (font for font in self._candidates(cluster, bold) if all(map(font.draws, wanted)))
            self._found[cluster, bold] = font = next(fitting, None)
            if font is not None and not font.embedded_as and font not in self._in_use:
                self._in_use.append(font)
        return self._found[cluster, bold]

    def _candidates(self, cluster: str, bold: bool) -> Iterator[Font]:
        yield from () if cluster.isascii() else self._given
        yield house_font(bold)
        yield house_font(False)
        yield from self._in_use
        yield from self._installed

    @cached_property
    def _installed(self) -> list[Font]:
        """Plain styles first. A font of last resort has only a box for each character."""
        paths = [
            Path(folder, name)
            for root in font_folders()
            for folder, _, names in os.walk(root)
            for name in names
            if name.lower().endswith(_SUFFIXES) and "lastresort" not in name.lower()
        ]
        paths.sort(key=lambda path: (sum(word in path.name.lower() for word in _UNUSUAL), path.name))
        readable = (
            path for path in paths if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size
        )
        return [Font(hb.Blob.from_file_path(str(path))) for path in readable]
