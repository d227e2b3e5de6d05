"""What the rules make of a spreadsheet's columns: which they read, and which counts the copies."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import shapes
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.tables import Table
from ruledsl.diagnostics import Diagnostic
from ruledsl.machine.tiles import PATCH_FIELDS
from ruledsl.syntax import ast

_COPIES = ("qty", "quantity", "count")
_PERHAPS_COPIES = re.compile(
    r"(\w+_)?(qty|quantity|count|copy|copies|amount|in_deck)(_in_deck)?|(\w+_)of_cards"
)
_NOUNS = (ast.Noun, ast.NounIn, ast.NounOf, ast.NounRange)


def fields_read(cx: Checker) -> set[str]:
    """Every word that stands where a field can. A list's entries can stand for the columns of their names."""
    outline = cx.outline
    nodes = (node for kind in (ast.Step, ast.Field, *_NOUNS) for node in outline.all(kind))
    words = {node.name.text for node in nodes}  # type: ignore[attr-defined]
    asked = (test.operand for test in outline.all(ast.Is))
    words |= {each.text for each in asked if isinstance(each, ast.Word)}
    lists = (things for things in cx.world.things.values() if things.role == "list")
    words |= {cx.world.name(entry) for things in lists for entry in things.values}
    words -= {"text", "picture"} - {step.name.text for step in outline.all(ast.Step)}
    words |= PATCH_FIELDS if outline.all(ast.Map) else set()
    words |= {shapes.FIELD} if outline.all(ast.Shaped) else set()
    return {word.casefold() for word in words} | ({"abilities"} if outline.all(ast.Ability) else set())


def with_copies(cx: Checker, sheet: ast.Sheet, table: Table) -> Table:
    """A sheet that counts its cards under another heading must not silently give one of each."""
    stated = next(sheet.find(ast.CopiesEach), None)
    if stated is not None and "copies" in table.headings:
        raise Mistake(stated, "the spreadsheet has a column of copies too", "Remove this, or that column.")
    if stated is not None or "copies" in table.headings:
        return table
    read = {step.name.text.casefold() for step in cx.outline.all(ast.Step)}
    likely = [heading for heading in table.headings if _PERHAPS_COPIES.fullmatch(heading)]
    if len(likely) == 1 and likely[0] in _COPIES and likely[0] not in read:
        return evolve(table, headings=tuple("copies" if each in likely else each for each in table.headings))
    for heading in map(table.printed, likely[:1]):
        message = f"each row is one card, though there is a column '{heading}'"
        hint = f'After the file\'s name, write one of these: , copies from "{heading}"  , 1 copy each'
        cx.mistakes.add(Diagnostic(table.header.span, message, hint, "warning"))
    return table


def is_yes_or_no(cx: Checker, heading: str, cells: Sequence[str]) -> bool:
    """Whether a column is true or false. It is words if the rules use it, or `yes` or `no`, as words."""
    if not {cell.casefold() for cell in cells} <= {"yes", "no"}:
        return False
    outline, tests = cx.outline, list(_comparisons(cx))
    asked = {test.operand for _, test in tests} | {w for d in outline.all(ast.Determiner) for w in d.words}
    if any(word.text.casefold() in ("yes", "no") and word not in asked for word in outline.all(ast.Word)):
        return False
    if any(noun.name.text.casefold() == heading for kind in _NOUNS for noun in outline.all(kind)):
        return False
    own = {test.operand.span.text.casefold() for name, test in tests if name == heading}
    return own <= {"yes", "no", "true", "false"} and not cx.world.declared.keys() & {"yes", "no"}


def _comparisons(cx: Checker) -> Iterator[tuple[str, ast.Is]]:
    """Each `is`, with the last word before it."""
    for claim in cx.outline.all(ast.Claim):
        if isinstance(claim.test, ast.Is):
            yield ast.last_word(claim.subject).casefold(), claim.test
    for whose in cx.outline.all(ast.Whose):
        if isinstance(whose.test, ast.Is):
            yield ast.last_word(whose.key).casefold(), whose.test
