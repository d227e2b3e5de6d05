"""Puts a spreadsheet's rows together with the lines that change them, and a card's rows with one another."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import columns
from ruledsl.compiler.check.declarations.sheets import Row, read_sheet
from ruledsl.compiler.mistakes import Mistake
from ruledsl.syntax import ast

Entry = dict[str, ast.Datum]
"""By field, what is written for it. `name` is one of them."""


def rows_by_name(cx: Checker, sheet: ast.Sheet, noun: str) -> dict[str, list[Row]]:
    """In the order of each name's first row, less those that the rules do without."""
    found: dict[str, list[Row]] = {}
    for row in read_sheet(cx, sheet, ["name"], noun, ["copies"] * (noun == "card")):
        found.setdefault(row.cells["name"].text, []).append(row)
    for term in sheet.find(ast.Without):
        with cx.mistakes.catching():
            if found.pop(term.name.text, None) is None:
                message = f"no row of '{sheet.file.text}' is called '{term.name.text}'"
                raise cx.mistakes.unknown(term.name, message, found, "Remove this.")
    return found


def kinds_of_card(cx: Checker, sheet: ast.Sheet, named: dict[str, list[Row]]) -> list[tuple[Entry, int]]:
    """Rows of one name are copies of one card, unless their text or a column that is read differs."""
    read = (columns.fields_read(cx) | {"text"}) - {"copies"}
    counted = any("copies" in row.cells for rows in named.values() for row in rows)
    stated = next((each.copies for each in sheet.find(ast.CopiesEach)), None)
    kinds: dict[object, tuple[Entry, int]] = {}
    for name, rows in named.items():
        for row in rows:
            with cx.mistakes.catching(name):
                entry: Entry = {**row.cells}
                copies = entry.pop("copies", stated)
                if counted and copies is None:
                    hint = "Fill in its cell in the column of copies, with 0 to leave it out."
                    raise Mistake(entry["name"], "this card has no number of copies", hint)
                face = (
                    name,
                    frozenset((h, cell.text) for h, cell in row.cells.items() if h.casefold() in read),
                )
                first, before = kinds.get(face, (entry, 0))
                if counted and first is not entry:
                    message = f"line {first['name'].span.line} has this card too, so their copies are added"
                    cx.mistakes.warn(entry["name"], message, "Make one row of the two.")
                kinds[face] = first, before + _copies(copies)
    return list(kinds.values())


def _copies(cell: ast.Datum | None) -> int:
    if cell is None:
        return 1
    if not isinstance(cell, ast.Number) or not 0 <= int(cell.text[:13]) <= limits.CARDS:
        hint = f"Write a whole number from 0 to {limits.CARDS:,}."
        raise Mistake(cell, f"'{cell.span.text}' is not a number of copies", hint)
    return int(cell.text)


def distinctions(entries: Sequence[Entry]) -> list[str]:
    """What tells cards of one name apart: the values that differ if they are short, or else their order."""
    fields = dict.fromkeys(field for entry in entries for field in entry)
    for field in fields:
        values = [entry[field].span.text.lower() if field in entry else "" for entry in entries]
        if len(set(values)) == len(values) and all(each.isalnum() and len(each) < 12 for each in values):
            return values
    return [f"#{number}" for number in range(1, len(entries) + 1)]
