"""What the compiler is handed: the texts of a game, and the settings to compile it for."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import Factory, frozen

from ruledsl.diagnostics import Span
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
    if file.header is not None and file.header.kind == "variant":
        bases = file.header.args[1].args
        found += [Reference(base.word, base.kind == "string", False, base.span) for base in bases]
    for node in (node for part in file.parts for node in part.walk()):
        if node.kind in ("deck", "list", "spaces_file", "links", "two_way_links"):
            sheets = (arg for arg in node.args if arg is not None and arg.kind == "string")
            found += [Reference(sheet.word, True, True, sheet.span) for sheet in sheets]
    return found
