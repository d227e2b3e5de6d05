"""Collects mistakes, so that one of them does not hide the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from attrs import evolve

from ruledsl import limits
from ruledsl.diagnostics import Diagnostic, Span, suggest
from ruledsl.syntax import ast, habits
from ruledsl.syntax.lines import clean

_N = TypeVar("_N", bound=ast.Node)

_GUESSING = re.compile(
    r"nothing is called|no things called|do not say (what|which)|is needed here|not say which card"
    r"|cannot follow a number"
)
"""Mistakes whose own hints may miss what the designer was trying to say."""


class Mistake(Exception):
    """Gives up on one line."""

    def __init__(self, at: ast.Node | Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        self.diagnostic = Diagnostic(
            at.span if isinstance(at, ast.Node) else at, message, hint, related=related
        )


class Echo(Exception):
    """Gives up on a line because of a mistake elsewhere, which has been reported."""


class TooLarge(Exception):
    """Gives up on the whole game, which is past a limit."""

    def __init__(self, at: Span, message: str, hint: str) -> None:
        self.diagnostic = Diagnostic(at, message, hint)


def state_too_large(at: Span) -> TooLarge:
    message = f"the game's state is too large: the limit is {limits.STATE_SLOTS:,} numbers"
    return TooLarge(at, message, "Use fewer pieces, properties, piles or kinds of card.")


class Mistakes:
    def __init__(self, found: Iterable[Diagnostic] = (), doubtful: Iterable[str] = ()) -> None:
        self._found = {(mistake.span, mistake.severity): mistake for mistake in found}
        self.doubtful = set(doubtful)
        """Names whose declarations had mistakes. Calling them unknown as well would only mislead."""
        self.setbacks = 0
        """How often a line has been given up, counting repeats and echoes."""
        self.listener: Callable[[Diagnostic], None] | None = None
        """Hears each error as it is found."""

    @property
    def all(self) -> tuple[Diagnostic, ...]:
        """In the order of the text. Past the limit, warnings make way for errors."""
        files = list(dict.fromkeys(mistake.span.file for mistake in self._found.values()))

        def place(mistake: Diagnostic) -> tuple[int, int, int]:
            return files.index(mistake.span.file), mistake.span.line, mistake.span.column

        gravest = sorted(self._found.values(), key=lambda each: (each.severity != "error", place(each)))
        return tuple(sorted(gravest[: limits.DIAGNOSTICS], key=place))

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(mistake for mistake in self.all if mistake.severity == "error")

    def add(self, mistake: Diagnostic) -> None:
        """A part may be checked for several uses, so only the first mistake at a place is kept."""
        span = mistake.span
        self.setbacks += mistake.severity == "error"
        if mistake.severity == "error" and _GUESSING.search(mistake.message):
            mistake = evolve(
                mistake, hint=habits.hint(clean(span.source), span.column - 1, span.end - 1) or mistake.hint
            )
        is_new = self._found.setdefault((span, mistake.severity), mistake) is mistake
        if is_new and self.listener is not None and mistake.severity == "error":
            self.listener(mistake)

    def error(self, at: ast.Node | Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        self.add(Mistake(at, message, hint, *related).diagnostic)

    def warn(self, at: ast.Node, message: str, hint: str) -> None:
        self.add(Diagnostic(at.span, message, hint, "warning"))

    def unknown(self, name: ast.Token, message: str, known: Iterable[str], hint: str) -> Exception:
        """What to raise for a name that means nothing here."""
        if name.text in self.doubtful:
            return Echo()
        return Mistake(name, message, suggest(name.text, known) or hint)

    @contextmanager
    def catching(self, *declared: str) -> Iterator[None]:
        """Notes a mistake in the block and goes on after it. `declared` names what the block declares."""
        try:
            yield
        except (Mistake, Echo) as error:
            if isinstance(error, Mistake):
                self.add(error.diagnostic)
            self.setbacks += 1
            self.doubtful.update(declared)


def each_once(clauses: Iterable[ast.Node]) -> None:
    """Refuses a line that has two clauses of one kind."""
    seen: set[type] = set()
    for clause in clauses:
        if type(clause) in seen:
            raise Mistake(clause, "this is said twice", "Remove one.")
        seen.add(type(clause))


def clause(clauses: Iterable[ast.Node], kind: type[_N]) -> _N | None:
    return next((each for each in clauses if isinstance(each, kind)), None)
