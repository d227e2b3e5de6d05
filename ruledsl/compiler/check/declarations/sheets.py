"""Reads cards, lists and spaces from a CSV file, as spreadsheets really save one."""

from __future__ import annotations

import csv
import re
import unicodedata

from attrs import frozen

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.diagnostics import Span, listed
from ruledsl.syntax import ast
from ruledsl.syntax.lines import fold_name, split_rows

_WHOLE = re.compile(r"([+-]?\d{1,12})([.,]0{1,2})?", re.ASCII)
_NUMBER_LIKE = re.compile(r"[-+($€£]*\s*\d[\d\s.,'’/:eE+-]*[%)$€£]*|#[A-Z/0!?]+")
_PUNCTUATION = re.compile(r"['’.,!?:()]")
"""What the titles of real cards hold, and their names can do without."""


@frozen
class Row:
    span: Span
    cells: dict[str, ast.Token]
    """By heading, each cell that is not empty, as the token that the rules would have."""


def read_sheet(cx: Checker, file: ast.Text, key: str) -> list[Row]:
    """The rows below the header, which is the first row that has the heading `key`."""
    name = cx.sources.links.get(file.span.file, {}).get(file.text, "")
    if name not in cx.sources.texts:
        raise Mistake(
            file, f"the spreadsheet '{file.text}' was not found", "Save it as CSV beside the rules."
        )
    lines = split_rows(cx.sources.texts[name])
    rows, headings = _find_header(name, lines, key)
    if not rows:
        raise Mistake(Span(name, 1, source=lines[0]), "there are no rows below the header", "Add some.")
    if len(rows) > limits.THINGS:
        raise Mistake(file, f"'{file.text}' has more than {limits.THINGS:,} rows", "Use fewer.")
    # A designer's rules may spell a heading with capitals of their own.
    spelled = {word.casefold(): word for word in reversed(cx.outline.words)}
    found = []
    for span, cells in rows:
        if [_identifier(cell).casefold() for cell in cells[: len(headings)]] == headings:
            continue
        with cx.mistakes.catching():
            found.append(_row(span, cells, headings, key, spelled))
    return found


def _find_header(name: str, lines: list[str], key: str) -> tuple[list[tuple[Span, list[str]]], list[str]]:
    candidates = []
    for delimiter in ",;\t|":
        rows = _rows(name, lines, delimiter)
        for at, (span, cells) in enumerate(rows):
            headings = [_identifier(cell).casefold() for cell in cells]
            if key in headings:
                candidates.append((sum(map(bool, headings)), span, rows[at + 1 :], headings))
                if sum(map(bool, headings)) > 1:
                    break
    if not candidates:
        hint = f"Put a header row above the data, with '{key}' over the names. Save it as CSV."
        raise Mistake(Span(name, 1, source=lines[0]), f"no row has a column headed '{key}'", hint)
    _, span, below, headings = max(candidates, key=lambda candidate: candidate[0])
    twice = sorted({heading for heading in headings if heading and headings.count(heading) > 1})
    if twice:
        raise Mistake(span, f"two columns are headed {listed(twice, 'and')}", "Rename or remove one.")
    return below, headings


def _rows(name: str, lines: list[str], delimiter: str) -> list[tuple[Span, list[str]]]:
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    rows, line = [], 1
    try:
        for cells in reader:
            cleaned = [" ".join(cell.split()) for cell in cells]
            if any(cleaned):
                rows.append((Span(name, line, 1, len(lines[line - 1]) + 1, lines[line - 1]), cleaned))
            line = reader.line_num + 1
    except csv.Error:
        hint = "Look for a quotation mark that is never closed, and save it again as CSV."
        raise Mistake(Span(name, line, source=lines[line - 1]), "this row cannot be read", hint) from None
    return rows


def _row(span: Span, cells: list[str], headings: list[str], key: str, spelled: dict[str, str]) -> Row:
    nodes = {}
    for column, cell in enumerate(cells):
        heading = headings[column] if column < len(headings) else ""
        if cell and heading:
            nodes[spelled.get(heading, heading)] = _cell(span, heading, cell, spelled, naming=heading == key)
        elif cell and any(headings[:column]):
            hint = "Give that column a heading, or put quotes round a cell that holds the separator."
            raise Mistake(span, f"'{cell}' is in a column that has no heading", hint)
    if key not in nodes:
        raise Mistake(span, f"this row has nothing in the column '{key}'", "Fill it in, or delete the row.")
    if len(nodes) == 1 < sum(map(bool, headings)) and len(cells) < len(headings):
        hint = "Delete it if it is a note. If it is data, give it a cell for each column."
        raise Mistake(span, "this row has fewer cells than the header", hint)
    if nodes[key].text.casefold() in ("total", "totals", "sum", "subtotal", "grand_total"):
        raise Mistake(span, "this looks like a row of totals", "Delete it, or give it another name.")
    return Row(span, nodes)


def _cell(row: Span, heading: str, text: str, spelled: dict[str, str], *, naming: bool) -> ast.Token:
    column = row.source.find(text) + 1
    span = Span(row.file, row.line, column, column + len(text), row.source) if column else row
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    plain = re.sub(r'^\'|^="(.*)"$', r"\1", plain)
    if whole := _WHOLE.fullmatch(plain):
        return ast.Number(whole[1], span=span)
    if _NUMBER_LIKE.fullmatch(plain) or plain.startswith("="):
        hint = "Write a whole number in plain digits, with no separators, units or formula."
        raise Mistake(span, f"'{text}' in the column '{heading}' is not a whole number", hint)
    name = _identifier(_PUNCTUATION.sub("", text) if naming else text)
    if not name.isidentifier():
        return ast.Text(text, span=span)
    return ast.Word(spelled.get(name.casefold(), name.lower()), span=span)


def _identifier(text: str) -> str:
    return fold_name(re.sub(r"[\s-]+", "_", text.strip(" *:")))
