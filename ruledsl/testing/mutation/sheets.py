"""Where the numbers are that the rules read from a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ruledsl.compiler.tables import heading_of
from ruledsl.diagnostics import Span
from ruledsl.syntax.lines import split_rows

ABILITIES = "abilities"
_ALWAYS_READ = {"copies", "count", "qty", "quantity", ABILITIES}
NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,9}(?![\w.])")


def numbers(file: str, text: str, words: Collection[str]) -> Iterator[Span]:
    """Those in columns whose headings are among `words`, and those that cards give to their abilities."""
    rows = split_rows(text)
    delimiter = max(",;\t|", key=lambda sign: sum(sign in row for row in rows))
    cell = re.compile(rf'( *"(?:[^"]|"")*" *|[^{delimiter}\n]*)([{delimiter}\n]|$)')
    headings: list[str] = []
    record: list[re.Match[str]] = []
    text, read = "\n".join(rows), {*words, *_ALWAYS_READ}
    for found in cell.finditer(text):
        record.append(found)
        if found[2] == delimiter:
            continue
        for heading, each in zip(headings, record, strict=False):
            if heading == ABILITIES or (heading in read and NUMBER.fullmatch(each[1].strip(' "'))):
                for number in NUMBER.finditer(each[1]):
                    at = each.start() + number.start()
                    line, column = text.count("\n", 0, at), at - text.rfind("\n", 0, at)
                    yield Span(file, line + 1, column, column + len(number[0]), rows[line])
        if not headings and sum(bool(each[1].strip()) for each in record) > 1:
            headings = [heading_of(each[1].strip(' "')) for each in record]
        record = []
