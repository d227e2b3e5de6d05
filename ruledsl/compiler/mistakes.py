"""Collects mistakes, so that one of them does not hide the rest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from attrs import evolve

from ruledsl import limits
from ruledsl.diagnostics import Diagnostic, Span, suggest
from ruledsl.syntax import habits
from ruledsl.syntax.lines import clean
from ruledsl.syntax.tree import Node

_GUESSING = re.compile(
    r"nothing is called|no things called|do not say (what|which)|is needed here|not say which card"
)
"""Mistakes whose own hints may miss what the designer was trying to say."""


class Mistake(Exception):
    """Gives up on one line."""

    def __init__(self, at: Node | Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        self.diagnostic = Diagnostic(at.span if isinstance(at, Node) else at, message, hint, related=related)


class Echo(Exception):
    """Gives up on a line because of a mistake elsewhere, which has been reported."""


class TooLarge(Exception):
    """Gives up on the whole game, which is past a limit."""

    def __init__(self, at: Span, message: str, hint: str) -> None:
        self.diagnostic = Diagnostic(at, message, hint)


class Mistakes:
    def __init__(self, found: Iterable[Diagnostic] = (), doubtful: Iterable[str] = ()) -> None:
        self._found = {(mistake.span, mistake.severity): mistake for mistake in found}
        self.doubtful = set(doubtful)
        """Names whose declarations had mistakes. Calling them unknown as well would only mislead."""

    @property
    def all(self) -> tuple[Diagnostic, ...]:
        files = list(dict.fromkeys(mistake.span.file for mistake in self._found.values()))
        ordered = sorted(
            self._found.values(), key=lambda m: (files.index(m.span.file), m.span.line, m.span.column)
        )
        return tuple(ordered[: limits.DIAGNOSTICS])

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(mistake for mistake in self.all if mistake.severity == "error")

    def add(self, mistake: Diagnostic) -> None:
        """An action is checked at each use, so only the first mistake at a place is kept."""
        span = mistake.span
        if mistake.severity == "error" and _GUESSING.search(mistake.message):
            mistake = evolve(
                mistake, hint=habits.hint(clean(span.source), span.column - 1, span.end - 1) or mistake.hint
            )
        self._found.setdefault((span, mistake.severity), mistake)

    def error(self, at: Node | Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        self.add(Mistake(at, message, hint, *related).diagnostic)

    def warn(self, at: Node, message: str, hint: str) -> None:
        self.add(Diagnostic(at.span, message, hint, "warning"))

    def unknown(self, name: Node, message: str, known: Iterable[str], hint: str) -> Exception:
        """What to raise for a name that means nothing here."""
        if name.word in self.doubtful:
            return Echo()
        return Mistake(name, message, suggest(name.word, known) or hint)

    @contextmanager
    def catching(self, *declared: str) -> Iterator[None]:
        """Notes a mistake in the block and goes on after it. `declared` names what the block declares."""
        try:
            yield
        except (Mistake, Echo) as error:
            if isinstance(error, Mistake):
                self.add(error.diagnostic)
            self.doubtful.update(declared)


def each_once(clauses: Iterable[Node]) -> dict[str, Node]:
    """The clauses of one line, by their kinds."""
    found: dict[str, Node] = {}
    for clause in clauses:
        if found.setdefault(clause.kind, clause) is not clause:
            raise Mistake(clause, "this is said twice", "Remove one.")
    return found
