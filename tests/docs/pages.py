"""The pages of the docs, and the parts of a page."""

import csv
import re
from pathlib import Path

import openpyxl

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def save_workbook(path, title, text):
    book = openpyxl.Workbook()
    sheet = book.create_sheet(title)
    for row in csv.reader(text.splitlines()):
        sheet.append(row)
    book.save(path)


def prose(page):
    """The page without its examples, in which `#` starts a comment and not a heading."""
    return FENCE.sub("", page.read_text("utf-8"))
