"""What the compiler is handed: the texts of a game, and the settings to compile it for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import Factory, frozen

from ruledsl.diagnostics import Span
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse


@frozen
class Sources:
    """Everything that a game is made from. A record keeps one, and needs no file to replay."""

    texts: Mapping[str, str]
    """Rule files and spreadsheets, by the name that messages show."""
    stack: tuple[str, ...]
    """The game or variant that was asked for, then each further variant."""
    links: Mapping[str, Mapping[str, str]] = Factory(dict)
    """For each rule file, which of the texts each of its references means."""

    def text_of(self, sheet: ast.Sheet) -> str | None:
        """The name of a spreadsheet's text, if it was found."""
        name = self.links.get(sheet.span.file, {}).get(with_tab(sheet.file.text, sheet.tab))
        return name if name in self.texts else None


def with_tab(file: str, tab: str | None) -> str:
    """Each sheet of a workbook is a text of its own: `cards.xlsx[Creatures]`."""
    return file if tab is None else f"{file}[{tab}]"


@frozen
class Settings:
    players: int | None = None
    """By default, the fewest that the rules allow."""
    parameters: Mapping[str, int | bool] = Factory(dict)


@frozen
class Reference:
    """One file's mention of another: a base after `of`, or a spreadsheet after `from`."""

    text: str
    quoted: bool
    spreadsheet: bool
    span: Span
    tab: str | None = None


def references(name: str, text: str) -> list[Reference]:
    """What must be found and read, before this file can be compiled."""
    file, _ = parse(name, text)
    found = []
    if isinstance(file.header, ast.Variant):
        bases = file.header.bases
        found += [Reference(base.text, isinstance(base, ast.Text), False, base.span) for base in bases]
    for part in file.parts:
        found += [Reference(each.file.text, True, True, each.file.span, each.tab) for each in sheets_of(part)]
    return found


def sheets_of(line: ast.Line) -> Iterator[ast.Sheet]:
    """The spreadsheets that a line and its block read."""
    if isinstance(line, ast.Add | ast.Replace):
        line = line.part
    if isinstance(line, ast.Deck | ast.Decklist | ast.List | ast.SpacesFile | ast.Links):
        yield from (each for each in line.children() if isinstance(each, ast.Sheet))
    if isinstance(line, ast.Board | ast.BoardHas):
        for feature in line.body:
            yield from sheets_of(feature)
