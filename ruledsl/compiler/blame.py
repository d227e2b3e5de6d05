"""Traces errors that show at the uses of a name back to the one line that caused them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from attrs import evolve

from ruledsl.compiler.sources import Sources
from ruledsl.compiler.variants.merge import Rules
from ruledsl.diagnostics import Diagnostic, Span, counted, listed
from ruledsl.syntax.lines import BUILT_IN_WORDS, clean, keywords, split_rows
from ruledsl.syntax.slips import one_key_apart

Recheck = Callable[[Sources], Sequence[Diagnostic]]

_WORD = re.compile(r"[^\W\d]\w*")
_PIECE = re.compile(r"[^\W\d_]+")
_PROSE = re.compile(r'"[^"]*"')
_BRACED = re.compile(r"\{[^{}]*\}")
_MOST_RECHECKS, _MOST_SHOWN, _MOST_WORDS = 2, 3, 60


def traced(
    rules: Rules, sources: Sources, found: Sequence[Diagnostic], recheck: Recheck
) -> tuple[Diagnostic, ...]:
    """The same mistakes, with one in place of all that have one cause."""
    if not any(each.severity == "error" for each in found):
        return tuple(found)
    found = _with_losses(rules, found)
    found = _with_misspelling(rules, sources, found, recheck) if rules.whole else found
    return tuple(found)


def _with_losses(rules: Rules, found: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Where a variant takes away what its base uses, the line to change is the variant's."""
    rest = list(found)
    causes = []
    for loss in rules.losses:
        earlier = rules.bases[loss.at.file] - {loss.at.file}
        uses = [
            each
            for each in rest
            if each.severity == "error" and each.span.file in earlier and _named(each) & loss.names
        ]
        if uses:
            names = sorted(loss.names & {name for each in uses for name in _named(each)})
            message = f"this takes away {listed(names, 'and')}, which the rules still use"
            causes.append(
                Diagnostic(loss.at, message, loss.hint, related=_shown([each.span for each in uses]))
            )
            rest = [each for each in rest if each not in uses]
    return [*causes, *rest]


def _named(error: Diagnostic) -> set[str]:
    return {error.span.text, *re.findall(r"'(\w+)'", error.message)}


def _shown(uses: Sequence[Span]) -> tuple[tuple[Span, str], ...]:
    more = len(uses) - _MOST_SHOWN
    last = "used here" + f", and in {counted(more, 'more place')}" * (more > 0)
    return tuple(zip(uses, ["used here"] * (_MOST_SHOWN - 1) + [last], strict=False))


def _with_misspelling(
    rules: Rules, sources: Sources, found: Sequence[Diagnostic], recheck: Recheck
) -> Sequence[Diagnostic]:
    """A slip in the name that a line declares shows only where the name is used.

    The sign of one is a word that is written once, one key from a word that an error is about. It is blamed
    only if the rules are checked again with the other spelling, and that error is gone.
    """
    errors, words = [each for each in found if each.severity == "error"], _Words(rules, sources)
    faulty = {_line(each.span) for each in errors}
    for at, meant in islice(words.suspects(errors), _MOST_RECHECKS):
        rows = split_rows(sources.texts[at.file])
        rows[at.line - 1] = at.source[: at.column - 1] + meant + at.source[at.end - 1 :]
        again = recheck(evolve(sources, texts={**sources.texts, at.file: "\n".join(rows)}))
        left = {_line(each.span) for each in again if each.severity == "error"}
        if _line(errors[0].span) not in left and left < faulty:
            message = f"this is spelt '{at.text}' here, but '{meant}' where it is needed"
            cause = Diagnostic(at, message, f"Did you mean '{meant}'?", related=_shown(words.places(meant)))
            own = [each for each in errors if _line(each.span) == _line(at)]
            return [*(own or [cause]), *(each for each in errors if _line(each.span) in left - {_line(at)})]
    return found


def _line(span: Span) -> tuple[str, int]:
    return span.file, span.line


class _Words:
    """Those of the rule files' code."""

    def __init__(self, rules: Rules, sources: Sources) -> None:
        self.bases = rules.bases
        self.rows = {file: split_rows(sources.texts[file]) for file in rules.files}
        self.code = {file: [_code(row) for row in rows] for file, rows in self.rows.items()}
        self.times = Counter(word for rows in self.code.values() for word in _WORD.findall("\n".join(rows)))
        self.pieces = Counter(_PIECE.findall("\n".join(sources.texts.values()).lower()))

    def places(self, word: str) -> list[Span]:
        return [
            Span(file, number, match.start() + 1, match.end() + 1, self.rows[file][number - 1])
            for file, rows in self.code.items()
            for number, row in enumerate(rows, 1)
            if word in row
            for match in _WORD.finditer(row)
            if match[0] == word
        ]

    def suspects(self, errors: Sequence[Diagnostic]) -> Iterator[tuple[Span, str]]:
        """Words that are written once, each with the likelier word that it may stand for."""
        first, lone = errors[0], [word for word, times in self.times.items() if times == 1]
        about = (*(each.span.text for each in errors), first.message, first.hint, _code(first.span.source))
        # An error about a word that is itself written only once has no cause in some other word.
        about = about[:1] if first.span.text in lone else about
        words = dict.fromkeys(word for text in about for word in _WORD.findall(text))
        known = (word for word in words if self.times[word] or word in BUILT_IN_WORDS)
        for meant in islice(known, _MOST_WORDS):
            for word in lone:
                if one_key_apart(word, meant) and self._likelihood(word) < self._likelihood(meant):
                    (at,) = self.places(word)
                    # A variant's slip is never its base's fault.
                    is_base = first.span.file in self.bases and first.span.file not in self.bases[at.file]
                    if not is_base and any(_line(each.span) != _line(at) for each in errors):
                        yield at, meant

    def _likelihood(self, word: str) -> tuple[int, int]:
        """Comments, texts and other names also show how a word is spelt."""
        known = min((self.pieces[piece] for piece in _PIECE.findall(word.lower())), default=0)
        return self.times[word] + 2 * (word in keywords()), known


def _code(row: str) -> str:
    """A row with blanks for its comment and its quoted words, but for the values between braces."""

    def values(prose: re.Match[str]) -> str:
        kept = [" "] * len(prose[0])
        for value in _BRACED.finditer(prose[0]):
            kept[value.start() : value.end()] = value[0]
        return "".join(kept)

    return _PROSE.sub(values, clean(row))
