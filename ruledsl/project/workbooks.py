"""Turns one sheet of an Excel or OpenDocument workbook into CSV text, with a line for each of its rows.

The compiler and records know only that text. A cell that shows an error, a date or a percentage, or holds a
formula with no saved result, keeps a form that the compiler will not take for a whole number.
"""

from __future__ import annotations

import csv
import io
import warnings
import zipfile
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from ruledsl import limits
from ruledsl.diagnostics import listed, suggest
from ruledsl.project.files import Unreadable

WORKBOOKS = (".xlsx", ".xlsm", ".ods")

_Cells = dict[tuple[int, int], str]
"""By row and column, from 0, each cell that is not empty."""
_Sheets = dict[str, tuple[bool, Callable[[], _Cells]]]
"""By title, whether a sheet is visible, and how to read it."""

_SAVE_AGAIN = "Save it again as .xlsx, .ods or CSV, with no password."


@lru_cache(maxsize=8)
def sheet_text(data: bytes, name: str, title: str | None) -> str:
    """Without a title, the workbook must have just one visible sheet with anything on it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern styles and extensions, which are not read.
            sheets = _open(data, name)
            cells = _only(sheets, name) if title is None else _titled(sheets, name, title)
    except (Unreadable, ImportError):
        raise
    except Exception:  # The readers raise many kinds of error for a damaged file.
        raise Unreadable(
            f"{name} is damaged, or is not the workbook that its name says", _SAVE_AGAIN
        ) from None
    height, width = (max((place[axis] + 1 for place in cells), default=0) for axis in (0, 1))
    _refuse_huge(height * width, name)
    text = io.StringIO()
    rows = ([" ".join(cells.get((r, c), "").split()) for c in range(width)] for r in range(height))
    csv.writer(text, lineterminator="\n").writerows(rows)
    if text.tell() > limits.FILE_BYTES:
        raise Unreadable(f"a sheet of {name} is too large: the limit is {limits.FILE_BYTES:,} characters")
    return text.getvalue()


def _open(data: bytes, name: str) -> _Sheets:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {part.filename: part.file_size for part in archive.infolist()}
    markup = sum(size for part, size in parts.items() if part.endswith((".xml", ".rels")))
    if markup > limits.WORKBOOK_MARKUP or sum(parts.values()) > 2 * limits.WORKBOOK_BYTES:
        raise Unreadable(f"{name} holds too much to read", "Copy the sheet into a workbook of its own.")
    return _open_document(data, name) if "content.xml" in parts else _excel(data, name)


def _only(sheets: _Sheets, name: str) -> _Cells:
    filled = {title: cells for title, (visible, read) in sheets.items() if visible and (cells := read())}
    if len(filled) > 1:
        hint = f'Say which, after the file\'s name: , sheet "{next(iter(filled))}"'
        raise Unreadable(f"{name} has several sheets: {listed(filled, 'and')}", hint)
    return next(iter(filled.values()), {})


def _titled(sheets: _Sheets, name: str, title: str) -> _Cells:
    alike = [each for each in sheets if each.casefold().split() == title.casefold().split()]
    if not alike:
        hint = suggest(title, sheets) or f"It has {listed(sheets, 'and')}."
        raise Unreadable(f"{name} has no sheet called '{title}'", hint)
    return sheets[title if title in sheets else alike[0]][1]()


def _refuse_huge(cells: int, name: str) -> None:
    if cells > limits.SHEET_CELLS:
        hint = "Delete the rows and columns beyond its data."
        raise Unreadable(f"a sheet of {name} spans more than {limits.SHEET_CELLS:,} cells", hint)


def _number(value: float) -> str:
    """To the 15 digits that spreadsheets show, so that a formula's 2.9999999999999996 is 3."""
    return f"{value:.15g}"


def _excel(data: bytes, name: str) -> _Sheets:
    from openpyxl import load_workbook

    def read(sheet: Any) -> _Cells:
        _refuse_huge(sheet.max_row * sheet.max_column, name)
        cells: _Cells = {}
        formulas = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[sheet.title]
        rows = formulas.iter_rows(1, sheet.max_row, 1, sheet.max_column, values_only=True)
        for row, written in zip(sheet.iter_rows(), rows, strict=False):
            for cell, formula in zip(row, written, strict=False):
                if text := _excel_cell(cell, formula):
                    cells[cell.row - 1, cell.column - 1] = text
        for merged in sheet.merged_cells.ranges:
            if text := cells.get((merged.min_row - 1, merged.min_col - 1), ""):
                cells |= {(row, merged.min_col - 1): text for row in range(merged.min_row, merged.max_row)}
        return cells

    book = load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    return {each.title: (each.sheet_state == "visible", partial(read, each)) for each in book.worksheets}


def _excel_cell(cell: Any, formula: object) -> str:
    value = cell.value
    if value is None:
        unsaved = formula is not None and cell.data_type == "n"
        return str(getattr(formula, "text", formula)) if unsaved else ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value * 100) + "%" if "%" in cell.number_format else _number(value)
    return str(value).removesuffix(" 00:00:00").strip()


def _open_document(data: bytes, name: str) -> _Sheets:
    from odfdo import Document

    def times(element: Any, attribute: str) -> int:
        return int(element.get_attribute_string(f"table:number-{attribute}") or 1)

    def read(table: Any) -> _Cells:
        """Repeats are counted, not expanded: a sheet's empty end is one row repeated a million times."""
        cells: _Cells = {}
        top = 0
        for row in table.get_elements(".//table:table-row"):
            left, down = 0, times(row, "rows-repeated")
            for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
                across = times(cell, "columns-repeated")
                if cell.tag == "table:table-cell" and (text := _open_document_cell(cell)):
                    bottom = top + down - 1 + times(cell, "rows-spanned")
                    _refuse_huge(bottom * (left + across), name)
                    cells |= {(r, c): text for r in range(top, bottom) for c in range(left, left + across)}
                left += across
            top += down
        return cells

    document = Document(io.BytesIO(data))
    return {
        table.name or "": (document.get_table_displayed(number), partial(read, table))
        for number, table in enumerate(document.body.tables)
    }


def _open_document_cell(cell: Any) -> str:
    attribute = cell.get_attribute_string
    kind, shown = attribute("office:value-type"), " ".join(p.inner_text for p in cell.get_elements("text:p"))
    failed = shown.startswith(("#", "Err:")) and attribute("table:formula")
    if kind in ("float", "currency") and not failed:
        return _number(float(attribute("office:value")))
    if kind == "percentage" and not failed:
        return _number(float(attribute("office:value")) * 100) + "%"
    if kind in ("boolean", "date", "time"):
        return str(attribute(f"office:{kind}-value")).removesuffix("T00:00:00")
    if kind is None and not shown and not cell.get_elements("text:p"):
        return "=" + formula.partition("=")[2] if (formula := attribute("table:formula")) else ""
    return str(shown.strip() or attribute("office:string-value") or "")
