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


def references(name: str, text: str) -> list[Reference]:
    """What must be found and read, before this file can be compiled."""
    file, _ = parse(name, text)
    found = []
    if isinstance(file.header, ast.Variant):
        bases = file.header.bases
        found += [Reference(base.text, isinstance(base, ast.Text), False, base.span) for base in bases]
    for part in file.parts:
        found += [Reference(sheet.text, True, True, sheet.span) for sheet in sheets_of(part)]
    return found


def sheets_of(line: ast.Line) -> Iterator[ast.Text]:
    """The names of the spreadsheets that a line and its block read."""
    if isinstance(line, ast.Add | ast.Replace):
        line = line.part
    if isinstance(line, ast.Deck | ast.Decklist | ast.List | ast.SpacesFile | ast.Links):
        yield from (each for each in line.children() if isinstance(each, ast.Text))
    if isinstance(line, ast.Board | ast.BoardHas):
        for feature in line.body:
            yield from sheets_of(feature)
