"""Mistakes as data, each with its place in a file, and the one way in which they are worded."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Iterable
from typing import Literal

from attrs import frozen

_SNIPPET_WIDTH = 160


@frozen
class Span:
    """A stretch of one line. Lines and columns count from 1, and `end` is one past the last column."""

    file: str
    line: int
    column: int = 1
    end: int = 1
    source: str = ""
    """The whole line, for showing."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    @property
    def text(self) -> str:
        return self.source[self.column - 1 : self.end - 1]


@frozen
class Diagnostic:
    """What is wrong, where, and what to do. `related` points at other places, in any file."""

    span: Span
    message: str
    hint: str = ""
    severity: Literal["error", "warning"] = "error"
    related: tuple[tuple[Span, str], ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.span}: {self.severity}: {self.message}", *snippet(self.span)]
        for span, note in self.related:
            lines += [f"{span}: {note}", *snippet(span)]
        if self.hint:
            lines.append(f"  {self.hint}")
        return "\n".join(printable(line) for line in lines)


class RuledslError(Exception):
    """A user's mistake. Its text is fit to show as it is."""


class RulesError(RuledslError):
    """A rule file that cannot be played. `diagnostics` holds every mistake that was found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def snippet(span: Span) -> list[str]:
    """The source line with carets under the span. A long line is cut down to the part around it."""
    if not span.source:
        return []
    skip = max(0, span.column - 1 - _SNIPPET_WIDTH // 2) if len(span.source) > _SNIPPET_WIDTH else 0
    shown = span.source[skip : skip + _SNIPPET_WIDTH].replace("\t", " ")
    start = span.column - 1 - skip
    carets = "^" * max(1, _width(shown[start : span.end - 1 - skip]))
    gutter = str(span.line)
    return [f"  {gutter} | {shown}", f"  {' ' * len(gutter)} | {' ' * _width(shown[:start])}{carets}"]


def printable(text: str) -> str:
    """The text without the control characters that would let it steer a terminal."""
    if text.isprintable():
        return text
    return "".join("\ufffd" if _steers(character) else character for character in text)


def suggest(word: str, known: Iterable[str], *, cutoff: float = 0.65) -> str:
    """A sentence that offers the nearest known word, or "" when none is near."""
    by_folded = {name.casefold(): name for name in sorted(known) if name != word}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return f"Did you mean '{by_folded[near[0]]}'?" if near else ""


def listed(words: Iterable[str], last: str = "or") -> str:
    """`a, b or c`."""
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def article(noun: str) -> str:
    """`a card`, `an owl`."""
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def counted(number: int, noun: str) -> str:
    """`1 turn`, `1,200 turns`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _steers(character: str) -> bool:
    reorders = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return reorders or (character != "\n" and unicodedata.category(character) in ("Cc", "Cs"))


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )


def whole(name: str, value: int, low: int, high: int) -> int:
    """Checks an argument from Python."""
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise RuledslError(f"{name} is a whole number from {low:,} to {high:,}, and {value!r} is not")
    return value
