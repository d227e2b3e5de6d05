"""What each name in the text refers to."""

from __future__ import annotations

from attrs import frozen

from ruledsl.compiler.typed.types import Type
from ruledsl.diagnostics import Span
from ruledsl.syntax import ast


@frozen
class Symbol:
    kind: str
    """In the designer's words: `property`, `pile`, `define`, `action`, `name` and so on."""
    name: str
    declared: Span | None
    """None for what every game has, such as `player`."""
    type: Type | None = None


class References:
    """A word within a define may mean something else at each use. The first meaning is kept."""

    def __init__(self) -> None:
        self.symbols: dict[ast.Token, Symbol] = {}

    def add(self, word: ast.Token, kind: str, declared: ast.Node | None, type_: Type | None = None) -> None:
        if word not in self.symbols:
            self.symbols[word] = Symbol(kind, word.text, None if declared is None else declared.span, type_)

    def at(self, file: str, line: int, column: int) -> Symbol | None:
        for word, symbol in self.symbols.items():
            span = word.span
            if (span.file, span.line) == (file, line) and span.column <= column < span.end:
                return symbol
        return None

    def uses(self, declared: Span) -> list[Span]:
        """Every place that refers to one declaration, in the order of the text."""
        spans = {word.span for word, symbol in self.symbols.items() if symbol.declared == declared}
        return sorted(spans, key=lambda span: (span.file, span.line, span.column))
