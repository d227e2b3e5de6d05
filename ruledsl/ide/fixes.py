"""Quick fixes: edits that a mistake's hint suggests. One is offered only if it does mend that mistake."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledsl.diagnostics import Diagnostic
from ruledsl.ide.study import Study
from ruledsl.ide.text import Edit, Text, edited
from ruledsl.syntax.format import INDENT
from ruledsl.syntax.lines import clean
from ruledsl.syntax.parser import parse

_NEAR = re.compile(r"Did you mean '([^']+)'\?")
_QUOTED = re.compile(r"(?<!\w)'((?:[^']|'s\b)+?)'(?!\w)")
_EXAMPLE = re.compile(r"^Write(?:, for example)?: (.+)$")
_SIGNS = {
    "==": "is",
    "!=": "is not",
    "<=": "is at most",
    ">=": "is at least",
    "&&": "and",
    "||": "or",
    "=": "is",
    "<": "is below",
    ">": "is above",
    "%": "modulo",
    "&": "and",
    "|": "or",
}
_MOST_TRIED = 3
"""Of the edits that take a check of the whole game each."""


@frozen
class Fix:
    title: str
    edit: Edit


def fixes(study: Study, mistake: Diagnostic) -> list[Fix]:
    file = mistake.span.file
    if file not in study.rule_files:
        return []
    text = study.text(file)
    start, end = text.range(mistake.span)
    if near := _NEAR.search(mistake.hint):
        # A hint about a line may name a word that is only a part of it.
        quoted = text.text[start:end].startswith(('"', "“"))
        if quoted or len(near[1].split()) == len(mistake.span.text.split()):
            return [Fix(f"Change to '{near[1]}'", Edit(start + quoted, end - quoted, near[1]))]
    before = parse(file, text.text)[1]
    if mistake in before:
        tried = (*_indents(text, mistake), *_signs(text, mistake), *_hinted(text, mistake))
        return [
            fix for fix in tried if _mends(mistake, before, parse(file, edited(text.text, [fix.edit]))[1])
        ]
    errors = study.errors
    return [
        fix
        for fix in list(_hinted(text, mistake))[:_MOST_TRIED]
        if mistake in errors
        and _mends(mistake, errors, study.with_texts({file: edited(text.text, [fix.edit])}).errors)
    ]


def _mends(mistake: Diagnostic, before: Sequence[Diagnostic], after: Sequence[Diagnostic]) -> bool:
    place = (mistake.span.file, mistake.span.line)
    return len(after) < len(before) and all((each.span.file, each.span.line) != place for each in after)


def _indents(text: Text, mistake: Diagnostic) -> Iterator[Fix]:
    """To line up with each block that is open above, or to begin one."""
    number = mistake.span.line
    row, start = text.rows[number - 1], text.row(number)[0]
    own, widest = _margin(row), None
    for above in range(number - 1, 0, -1):
        code, margin = clean(text.rows[above - 1]), _margin(text.rows[above - 1])
        if not code or (widest is not None and len(margin) >= widest):
            continue
        if widest is None and code.endswith(":"):
            inner = margin + ("\t" if "\t" in margin + own else INDENT)
            yield Fix(f"Indent it below line {above}", Edit(start, start + len(own), inner))
        elif margin != own and not mistake.message.startswith("a line here"):
            yield Fix(f"Line it up with line {above}", Edit(start, start + len(own), margin))
        widest = len(margin)


def _margin(row: str) -> str:
    return row[: len(row) - len(row.lstrip())]


def _signs(text: Text, mistake: Diagnostic) -> Iterator[Fix]:
    span = mistake.span
    start, end = text.range(span)
    last = text.offset(span.line, len(clean(span.source)) + 1)
    yield Fix("Add ':'", Edit(last, last, ":"))
    if sign := next((each for each in _SIGNS if text.text.startswith(each, start)), None):
        stop = start + len(sign)
        words = (
            " " * (text.text[start - 1 : start] != " ")
            + _SIGNS[sign]
            + " " * (text.text[stop : stop + 1] != " ")
        )
        yield Fix(f"Change to '{_SIGNS[sign]}'", Edit(start, stop, words))
    elif span.text == "-":
        yield Fix("Change to '_'", Edit(start, end, "_"))
    elif span.text == '"':
        yield Fix("Close the quotation", Edit(last, last, '"'))
    elif len(span.text) == 1 and not span.text.isalnum():
        yield Fix(f"Remove {span.text!r}", Edit(start, end, ""))


def _hinted(text: Text, mistake: Diagnostic) -> Iterator[Fix]:
    """Words that the hint quotes, to add or to write in place of those that are marked."""
    hint, marked = mistake.hint, mistake.span.text
    start, end = text.range(mistake.span)
    if hint.startswith("Add '"):
        at = len(text.text[:start].rstrip(" "))
        for words in (each for each in _QUOTED.findall(hint) if "..." not in each and each[0].isalpha()):
            yield Fix(f"Add '{words}'", Edit(at, at, " " + words))
    elif hint.startswith("Write"):
        example = _EXAMPLE.match(hint)
        offered = [example[1]] if example else _QUOTED.findall(hint)
        # An example that lacks the designer's own words would mend the line by making it say something else.
        for words in (each for each in offered if "..." not in each and marked and marked in each):
            yield Fix(f"Change to '{words}'", Edit(start, end, words))
