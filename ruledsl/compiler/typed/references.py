"""What each name in the text refers to."""

from __future__ import annotations

from attrs import frozen

from ruledsl.compiler.typed.types import Type
from ruledsl.diagnostics import Span
from ruledsl.syntax import ast
from ruledsl.syntax.lines import fold_name


@frozen
class Symbol:
    kind: str
    """In the designer's words: `property`, `pile`, `define`, `action`, `name` and so on."""
    name: str
    declared: Span | None
    """None for what every game has, such as `player`, and for a spreadsheet's column."""
    type: Type | None = None


class References:
    """A word within a define may mean something else at each use. The first meaning is kept."""

    def __init__(self) -> None:
        self.symbols: dict[ast.Token, Symbol] = {}

    def add(self, word: ast.Token, kind: str, declared: ast.Node | None, type_: Type | None = None) -> None:
        """Only a word that is really written is noted, and only that same word can declare it.

        Some words both use and give a name, as in `for each cart`. A later use leads to what they lead to.
        """
        if word in self.symbols or not _spells(word, word.text):
            return
        where = None
        if isinstance(declared, ast.Token) and _spells(declared, word.text):
            where = self.symbols[declared].declared if declared in self.symbols else declared.span
        self.symbols[word] = Symbol(kind, word.text, where, type_)

    def add_plural(self, word: ast.Token, declared: ast.Token) -> None:
        self.symbols.setdefault(word, Symbol("plural", word.text, declared.span))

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


def _spells(word: ast.Token, name: str) -> bool:
    """Not so a word that the checker made up, such as the `player` that `another` stands for."""
    return (written := word.span.text) == name or fold_name(written) == name
