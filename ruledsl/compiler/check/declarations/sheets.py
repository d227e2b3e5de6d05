"""Reads cards, lists, spaces and links from a spreadsheet, as designers really keep one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from attrs import frozen

from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import columns, shapes
from ruledsl.compiler.mistakes import Mistake, each_once
from ruledsl.compiler.tables import Record, Table, identifier, name_of, read_table
from ruledsl.diagnostics import Diagnostic, Span
from ruledsl.syntax import ast

_WHOLE = re.compile(r"([+-]?\d{1,12})([.,]0{1,2})?", re.ASCII)
_NUMBER_LIKE = re.compile(r"[-+($€£]*\s*\d[\d\s.,'’/:eE+-]*[%)$€£]*|#[A-Z/0!?]+|Err:\d+")
_ERROR = re.compile(r"#(REF!|NAME\?|VALUE!|DIV/0!|N/A|NUM!|NULL!|ERROR!)|Err:\d+|=[A-Za-z$\[(].*")
_TOTALS = ("total", "totals", "sum", "subtotal", "grand_total")
_TRUTHS = {"yes": "true", "no": "false"}


class Title(ast.Text):
    """Words in a cell, which may prove to be the printed name of a row of some sheet."""


@frozen
class Row:
    span: Span
    cells: dict[str, ast.Token]
    """By heading, each cell that is not empty, as the token that the rules would have."""


def read_sheet(
    cx: Checker, sheet: ast.Sheet, keys: Sequence[str], noun: str, needed: Collection[str] = ()
) -> list[Row]:
    """The columns `keys` name a `noun`. Those that are `needed` mean something even if no rule reads them."""
    each_once([*sheet.find(ast.Tab), *sheet.find(ast.CopiesEach)])
    for term in sheet.terms if noun != "card" else ():
        if isinstance(term, ast.CopiesEach | ast.Field) or (
            isinstance(term, ast.Without) and noun == "space"
        ):
            raise Mistake(term, f"this has no use for a {noun}", "Remove it.")
    table = read_table(cx.sources, sheet, keys[0], noun)
    table = columns.with_copies(cx, sheet, table) if noun == "card" else table
    return _Reading(cx, table, keys, noun, {*keys, *needed} | columns.fields_read(cx)).rows()


class _Reading:
    def __init__(self, cx: Checker, table: Table, keys: Sequence[str], noun: str, read: set[str]) -> None:
        self.cx, self.table, self.keys, self.noun, self.read = cx, table, keys, noun, read
        self.spelled = {word.casefold(): word for word in reversed(cx.outline.words)}
        """A designer's rules may spell a heading or a name with capitals of their own."""
        self.headings = [heading for heading in dict.fromkeys(table.headings) if heading]

    def rows(self) -> list[Row]:
        table, key = self.table, self.keys[0]
        for heading in self.headings:
            if heading in self.read and table.headings.count(heading) > 1:
                raise Mistake(table.header.span, f"two columns are headed {heading}", "Rename or remove one.")
        records: list[Record] = []
        for record in table.records:
            with self.cx.mistakes.catching():
                if table.cell(record, key) or any(
                    table.cell(record, h) for h in self.headings if h in self.read
                ):
                    self._refuse_misshapen(record)
                    self._refuse_totals(record, records)
                    records.append(record)
                else:
                    self._warn(
                        record, f"this row has nothing in the column '{table.printed(key)}', and is skipped"
                    )
        if not records:
            raise Mistake(table.header.span, "no row below the header can be used", "Give each a name.")
        rows = [Row(record.span, {}) for record in records]
        for heading in sorted(self.headings, key=lambda heading: heading not in self.keys):
            filled = [
                (r, text)
                for r, each in zip(rows, records, strict=True)
                if (text := table.cell(each, heading))
            ]
            tokens = self._column(heading, [(_span(row.span, text), text) for row, text in filled])
            for (row, _), token in zip(filled, tokens, strict=True):
                row.cells[self.spelled.get(heading, heading)] = token
        order = [self.spelled.get(heading, heading) for heading in self.headings]
        return [Row(row.span, {h: row.cells[h] for h in order if h in row.cells}) for row in rows]

    # --- Rows that are not what they seem -------------------------------------------------------------

    def _warn(self, record: Record, message: str, hint: str = "Fill it in, or delete the row.") -> None:
        self.cx.mistakes.add(Diagnostic(record.span, message, hint, "warning"))

    def _refuse_misshapen(self, record: Record) -> None:
        table, cells, width = self.table, record.cells, len(self.table.headings)
        quote = "put quotes round a cell that holds the separator"
        if len(cells) > width:
            first = min(map(table.headings.index, self.headings))
            for column, cell in enumerate(cells):
                if cell and column > first and not "".join(table.headings[column : column + 1]):
                    hint = f"Give that column a heading, or {quote}."
                    raise Mistake(record.span, f"'{cell}' is in a column that has no heading", hint)
            if any(len(other.cells) == width for other in table.records[:20]):
                self._warn(record, "this row has more cells than the header", f"Remove some, or {quote}.")
        if not table.cell(record, self.keys[0]):
            message = f"this row has nothing in the column '{table.printed(self.keys[0])}'"
            raise Mistake(record.span, message, "Fill it in, or delete the row.")
        if sum(map(bool, cells)) == 1 < len(self.headings) and len(cells) < width:
            hint = "Delete it if it is a note. If it is data, give it a cell for each column."
            raise Mistake(record.span, "this row has fewer cells than the header", hint)
        if any(line.count(table.delimiter) == width - 1 > 0 for line in record.lines[1:]) and (
            record.lines[0].count(table.delimiter) == width - 1
        ):
            hint = "If those lines are rows, look for a stray quotation mark."
            self._warn(record, "a cell in quotes here takes in lines that look like rows", hint)

    def _refuse_totals(self, record: Record, above: Sequence[Record]) -> None:
        """Such a row is known by its name, by adding up a column, and by leaving blank what others fill."""
        table, name = self.table, name_of(self.table.cell(record, self.keys[0]), self.noun)
        named = not set(name.split("_")).isdisjoint(_TOTALS)
        if not named and (record is not table.records[-1] or self.noun == "space"):
            return
        sums: list[bool] = []
        blank = False
        for heading in (each for each in self.headings if each not in self.keys):
            own, others = table.cell(record, heading), [table.cell(each, heading) for each in above]
            numbers = [int(whole[1]) for each in others if (whole := _WHOLE.fullmatch(each))]
            if total := _WHOLE.fullmatch(own):
                sums.append(len(numbers) > 1 and int(total[1]) == sum(numbers) > max(numbers))
            blank |= not own and bool(others) and all(others)
        # Among many numbers, one may add up by chance.
        adds_up = any(sums) and (named or 3 * sum(sums) >= len(sums))
        hint = "Delete it, or give it another name."
        if name in _TOTALS or (named and adds_up and blank):
            raise Mistake(record.span, "this looks like a row of totals", hint)
        only_name = sum(map(bool, record.cells)) == 1
        if named + adds_up + blank > 1 or (only_name and blank and len(above) > 1):
            message = f"this may be a note or a row of totals, but it is read as a {self.noun}"
            self._warn(record, message, "Delete it if it is. If not, fill in its cells, or move it up.")

    # --- Cells ----------------------------------------------------------------------------------------

    def _column(self, heading: str, cells: Sequence[tuple[Span, str]]) -> Iterator[ast.Token]:
        """A column that no rule reads is kept as it is printed, whatever it holds."""
        truths = heading in self.read and columns.is_yes_or_no(self.cx, heading, [text for _, text in cells])
        numbers = heading != "text" and all(re.fullmatch(r"-?[0-9]{1,9}", text) for _, text in cells)
        for span, text in cells:
            token: ast.Token = ast.Text(text, span=span)
            with self.cx.mistakes.catching():
                if heading in self.keys:
                    token = self._name(span, text, numbered=heading != "name")
                elif heading == shapes.FIELD and self.cx.outline.all(ast.Shaped):
                    pass
                elif truths:
                    token = ast.Word(_TRUTHS[text.casefold()], span=span)
                elif heading in self.read or numbers:
                    token = self._value(span, heading, text)
                elif self._word(text) in self.spelled.values() and self._is_plain_word(text):
                    token = ast.Word(self._word(text), span=span)
            yield token

    def _is_plain_word(self, text: str) -> bool:
        """Whether it can only be a word, which a `look` may name, and so agrees in type with any text."""
        word = self._word(text)
        return word not in self.cx.world.constants and word not in ("true", "false", "none")

    def _word(self, text: str) -> str:
        name = identifier(text)
        return self.spelled.get(name.casefold(), name.lower())

    def _name(self, span: Span, text: str, *, numbered: bool) -> ast.Token:
        if numbered and (whole := _WHOLE.fullmatch(_plain(text))):
            return ast.Number(whole[1], span=span)
        if _ERROR.fullmatch(text):
            raise Mistake(span, f"'{text}' is a formula or its error, not a name", "Mend the cell.")
        name = self._word(name_of(text, self.noun))
        if text != name:
            self.cx.world.printed.setdefault(name, text)
        self.cx.world.rows_by_title.setdefault(text.casefold(), name)
        return ast.Word(name, span=span)

    def _value(self, span: Span, heading: str, text: str) -> ast.Token:
        plain, word = _plain(text), self._word(text)
        if whole := _WHOLE.fullmatch(plain):
            return ast.Number(whole[1], span=span)
        if _NUMBER_LIKE.fullmatch(plain) or plain.startswith("="):
            hint = "Write a whole number in plain digits, with no separators, units or formula."
            if plain.startswith("="):
                hint = "A formula needs its result: open the file in a spreadsheet program, and save it."
            message = f"'{text}' in the column '{self.table.printed(heading)}' is not a whole number"
            raise Mistake(span, message, hint)
        return ast.Word(word, span=span) if word.isidentifier() else Title(text, span=span)


def _plain(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return re.sub(r'^\'|^="(.*)"$', r"\1", plain)


@lru_cache(maxsize=4096)
def _span(row: Span, text: str) -> Span:
    whole = (
        re.search(rf'(?:^|(?<=[,;\t|" ])){re.escape(text)}(?=$|[,;\t|" ])', row.source)
        if len(text) < 4
        else None
    )
    column = (whole.start() if whole else row.source.find(text)) + 1
    return Span(row.file, row.line, column, column + len(text), row.source) if column else row
