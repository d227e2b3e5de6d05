"""Finds the header and the rows in a spreadsheet's text, and gives what is printed there a name."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.typed.symbols import BUILT_IN, RESERVED
from ruledsl.diagnostics import Span, listed, suggest
from ruledsl.syntax import ast
from ruledsl.syntax.lines import fold_name, split_rows

_NAME_HEADINGS = ("card_name", "title", "card_title", "card")
"""What stands for `name` in a sheet without that heading, the likeliest first."""
_PUNCTUATION = re.compile(r"['’.,!?:()]")
"""What the titles of real cards hold, and their names can do without."""
_SIGNS = {"&": " and ", "+": " plus ", "%": " percent "}
_END = "\ue000"
"""A line put after the last, which only a quotation that is never closed takes in."""


@frozen
class Record:
    span: Span
    cells: tuple[str, ...]
    lines: tuple[str, ...]
    """More than one if a cell in quotes holds a line break."""
    closed: bool = True


@frozen
class Table:
    header: Record
    headings: tuple[str, ...]
    """For each column, what the rules call it. Empty if it has no heading."""
    records: tuple[Record, ...]
    delimiter: str

    def cell(self, record: Record, heading: str) -> str:
        column = self.headings.index(heading)
        return record.cells[column] if column < len(record.cells) else ""

    def printed(self, heading: str) -> str:
        return self.cell(self.header, heading)


def read_table(sources: Sources, sheet: ast.Sheet, key: str, noun: str) -> Table:
    """The rows below the header, which is the first row that has a heading for the column `key`.

    The names of rows may also be headed with what each row is: `Site`, for the list `site`.
    """
    name, file = sources.text_of(sheet), sheet.file
    if name is None:
        raise Mistake(file, f"the spreadsheet '{file.text}' was not found", "Save it beside the rules.")
    columns = {each.name.text.casefold(): each for each in sheet.find(ast.Column)}
    wanted = [heading_of(columns[key].heading.text)] if key in columns else [key]
    wanted += (*_NAME_HEADINGS, noun.casefold()) if key == "name" and key not in columns else ()
    found = next(((w, table) for w in wanted if (table := _find(name, sources.texts[name], w))), None)
    if found is None:
        raise _headless(name, sources.texts[name], columns.get(key), key)
    table = _renamed(found[1], {found[0]: key}, columns)
    _refuse_stray_quotes(table)
    again = found[1].headings
    records = [r for r in table.records if tuple(map(heading_of, r.cells[: len(again)])) != again]
    if not records:
        raise Mistake(table.header.span, "there are no rows below the header", "Add some.")
    if len(records) > limits.CARDS:
        raise Mistake(file, f"'{file.text}' has more than {limits.CARDS:,} rows", "Use fewer.")
    return evolve(table, records=tuple(records))


@lru_cache(maxsize=4096)
def heading_of(text: str) -> str:
    """`Cost (gold)` is `cost_gold`. A heading with no letter or digit, such as `#`, stays as it is."""
    plain = identifier(text).casefold()
    return plain if plain.isidentifier() else _words(plain) or plain


@lru_cache(maxsize=4096)
def identifier(text: str) -> str:
    return fold_name(re.sub(r"[\s-]+", "_", text.strip(" *:")))


@lru_cache(maxsize=4096)
def name_of(printed: str, noun: str) -> str:
    """What the rules call a row. `noun` goes before what could not start a name, as in `card_2_of_cups`."""
    name = identifier(_PUNCTUATION.sub("", printed)).lower()
    if not name.isidentifier():
        spelled = "".join(_SIGNS.get(sign, sign) for sign in _PUNCTUATION.sub("", printed))
        name = _words(spelled).lower() or _words(" ".join(unicodedata.name(c, "") for c in printed)).lower()
    return name if name.isidentifier() and name not in RESERVED | BUILT_IN else f"{noun}_{name}"


def row_noun(part: ast.Deck | ast.List) -> str:
    return "card" if isinstance(part, ast.Deck) else part.name.text


def _words(text: str) -> str:
    return "_".join("".join(c if f"a{c}".isidentifier() else " " for c in text).split())


def _renamed(table: Table, names: dict[str, str], columns: dict[str, ast.Column]) -> Table:
    """A column that already has a name which the rules give to another is left out."""
    for name, column in columns.items():
        heading = heading_of(column.heading.text)
        if heading not in table.headings:
            there = [cell for cell in table.header.cells if cell]
            hint = suggest(column.heading.text, there) or f"The headings are {listed(there, 'and')}."
            raise Mistake(column.heading, f"no column is headed '{column.heading.text}'", hint)
        if names.setdefault(heading, name) != name:
            raise Mistake(column, f"this column is already read as '{names[heading]}'", "Remove one.")
    headings = (names.get(each, "" if each in names.values() else each) for each in table.headings)
    return evolve(table, headings=tuple(headings))


def _headless(name: str, text: str, column: ast.Column | None, key: str) -> Mistake:
    lines = split_rows(text)
    starts = (record for sign in ",;\t|" for record in list(_records(name, lines, sign))[:10])
    widest = max(starts, key=lambda record: sum(map(bool, record.cells)), default=None)
    if widest is None:
        return Mistake(Span(name, 1), "this spreadsheet is empty", "Give it a header, and rows below that.")
    there = [cell for cell in widest.cells if cell]
    if column is not None:
        hint = suggest(column.heading.text, there) or f"The headings are {listed(there, 'and')}."
        return Mistake(column.heading, f"no column is headed '{column.heading.text}'", hint)
    hint = f'Add a header row, or say which column it is, after the file\'s name: , {key} from "{there[0]}"'
    return Mistake(widest.span, f"no row has a column headed '{key}'", hint)


@lru_cache(maxsize=32)
def _find(name: str, text: str, key: str) -> Table | None:
    lines, candidates = split_rows(text), []
    for delimiter in ",;\t|":
        records = tuple(_records(name, lines, delimiter))
        for at, record in enumerate(records[: limits.ROWS_ABOVE_HEADER + 1]):
            if key in (headings := tuple(map(heading_of, record.cells))):
                candidates.append(Table(record, headings, records[at + 1 :], delimiter))
                if sum(map(bool, headings)) > 1:
                    break
    return max(candidates, key=lambda table: sum(map(bool, table.headings)), default=None)


def _records(name: str, lines: Sequence[str], delimiter: str) -> Iterator[Record]:
    ended = (line + "\n" for line in (*lines, _END))
    reader, start = csv.reader(ended, delimiter=delimiter, skipinitialspace=delimiter != "\t"), 0
    while start < len(lines):
        span = Span(name, start + 1, 1, len(lines[start]) + 1, lines[start])
        try:
            cells = tuple(" ".join(cell.split()) for cell in next(reader))
        except csv.Error:
            yield Record(span, (), (), closed=False)
            return
        if any(cells):
            yield Record(span, cells, tuple(lines[start : reader.line_num]), reader.line_num <= len(lines))
        start = reader.line_num


def _refuse_stray_quotes(table: Table) -> None:
    """A stray quotation mark takes the rows below into its cell, as far as the next one or the end."""
    sign = re.escape(table.delimiter)
    cell = rf' *"(?:[^"]|"")*" *|(?! *")[^{sign}]*'
    sound = re.compile(rf"(?:{cell})(?:{sign}(?:{cell}))*")
    for record in (table.header, *table.records):
        if not record.closed or (len(record.lines) > 1 and not sound.fullmatch("\n".join(record.lines))):
            hint = 'Close it, or remove it. Within quotes, a quotation mark is written twice: "6"" nail"'
            raise Mistake(record.span, "a quotation mark in this row is never closed", hint)
