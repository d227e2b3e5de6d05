"""Between an editor's text and the compiler's spans, which count in cleaned rows."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache

from attrs import frozen

from ruledsl.diagnostics import Span
from ruledsl.syntax.lines import INVISIBLE, ROW_END


@frozen(order=True)
class Edit:
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


class Text:
    """The compiler joins accents to their letters and drops invisible characters. An editor does neither."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.rows = ROW_END.split(text)
        self.starts = [0, *(end.end() for end in ROW_END.finditer(text))]
        self.row_end = "\r\n" if "\r\n" in text else "\n"

    def offset(self, line: int, column: int) -> int:
        """Both count from 1, as in a span."""
        if line > len(self.rows):
            return len(self.text)
        columns = _columns(self.rows[line - 1])
        return self.starts[line - 1] + columns[min(column, len(columns)) - 1]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.starts, offset)
        return line, max(1, bisect_right(_columns(self.rows[line - 1]), offset - self.starts[line - 1]))

    def range(self, span: Span) -> tuple[int, int]:
        """A span with no width at the start of a row stands for the row."""
        if span.end <= span.column == 1:
            return self.row(span.line)
        return self.offset(span.line, span.column), self.offset(span.line, max(span.column, span.end))

    def row(self, line: int) -> tuple[int, int]:
        """Without its line end."""
        index = min(line, len(self.rows)) - 1
        return self.starts[index], self.starts[index] + len(self.rows[index])


@lru_cache(maxsize=256)
def _columns(row: str) -> range | list[int]:
    """Where each of the compiler's characters begins in the row, and then where the row ends."""
    if unicodedata.is_normalized("NFC", row) and not any(each in row for each in INVISIBLE):
        return range(len(row) + 1)
    found: list[int] = []
    start = 0
    for end in range(1, len(row) + 1):
        cluster = unicodedata.normalize("NFC", row[start:end])
        if end == len(row) or not _joins(cluster, row[end]):
            found += [min(start + at, end - 1) for at, each in enumerate(cluster) if each not in INVISIBLE]
            start = end
    return [*found, len(row)]


def _joins(cluster: str, character: str) -> bool:
    apart = cluster + unicodedata.normalize("NFC", character)
    return bool(unicodedata.combining(character)) or unicodedata.normalize("NFC", apart) != apart
