"""Between counts of characters and the protocol's lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_right

from lsprotocol import types

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")


class Positions:
    """The protocol knows fewer line ends than the compiler, and counts columns in the units agreed on."""

    def __init__(self, text: str, encoding: str) -> None:
        self._lines = _LINE_END.split(text)
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
        self._codec, self._unit = _UNITS[encoding]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._units(self._lines[line][: offset - self._starts[line]]))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of a line or of the text means that end."""
        if position.line >= len(self._lines):
            return self._starts[-1] + len(self._lines[-1])
        line = self._lines[position.line]
        ends = range(1, len(line) + 1)
        within = bisect_right(ends, position.character, key=lambda end: self._units(line[:end]))
        return self._starts[position.line] + within

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
