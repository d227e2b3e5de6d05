"""Gives a rule file the usual indentation and spacing. Nothing but white space is changed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ruledsl.diagnostics import RuledslError, RulesError
from ruledsl.syntax import ast
from ruledsl.syntax.format import INDENT
from ruledsl.syntax.lines import INVISIBLE, LOOKALIKES, PIECES, ROW_END, Line, read_lines
from ruledsl.syntax.parser import parse

_MARGIN = re.compile(rf"[\s{INVISIBLE}]*")
_TOKEN = re.compile(r"(\s*)([,:()+*/-]|[^\s,:()+*/-]+|$)")
_OPERATORS = ("+", "*", "/")


def tidy(name: str, text: str) -> str:
    """Raises `RulesError` if a line cannot be read. Every row keeps its own line end."""
    file, mistakes = parse(name, text)
    if mistakes:
        raise RulesError(mistakes)
    tidied = "".join(_rows(text, dict(_depths(read_lines(name, text)[0]))))
    if tidied == text:
        return text
    again, mistakes = parse(name, tidied)
    if mistakes or _shape(again) != _shape(file):
        raise RuledslError(f"{name} would be read differently with the usual spacing, so it is left as it is")
    return tidied


def _shape(file: ast.File) -> list[tuple[type, object]]:
    """All that a file says, and nothing of where it says it."""
    return [
        (type(node), node.text if isinstance(node, ast.Token) else len(list(node.children())))
        for line in filter(None, (file.header, *file.parts))
        for node in line.walk()
    ]


def _depths(lines: Sequence[Line], depth: int = 0) -> Iterator[tuple[int, int]]:
    """For the number of each row of code, how many steps it is indented."""
    for line in lines:
        for index, (_, row) in enumerate(line.rows):
            # A row that goes on is set in further than a block that follows it.
            yield row.line, depth + (0 if index == 0 else 2 if line.children else 1)
        yield from _depths(line.children, depth + 1)


def _rows(text: str, depths: dict[int, int]) -> Iterator[str]:
    rows, ends = ROW_END.split(text), ROW_END.findall(text)
    ends.append(ends[-1] if ends else "\n")
    above: list[tuple[int, int]] = []
    """The width of the margin and the depth of each block that is open."""
    waiting: list[tuple[int, str, str]] = []
    for number, (row, end) in enumerate(zip(rows, ends, strict=True), 1):
        margin = _margin(row)
        width, rest = len(margin.expandtabs(len(INDENT))), row[len(margin) :].rstrip()
        if number not in depths:
            if rest or (waiting[-1][1] if waiting else above):
                waiting.append((width, rest, end))
            continue
        depth = depths[number]
        yield from _comments(waiting, above, width, depth)
        yield INDENT * depth + _spaced(rest) + end
        above, waiting = [*(block for block in above if block[1] < depth), (width, depth)], []
    yield from _comments(waiting if not waiting or waiting[-1][1] else waiting[:-1], above, 0, 0)


def _margin(row: str) -> str:
    match = _MARGIN.match(row)
    return match[0] if match else ""


def _comments(
    rows: Sequence[tuple[int, str, str]], above: Sequence[tuple[int, int]], width: int, depth: int
) -> Iterator[str]:
    """A comment lines up with the code below it, unless it lines up with a deeper block that it closes."""
    for own, comment, end in rows:
        closes = [steps for margin, steps in above if width < margin <= own and steps > depth]
        yield (INDENT * max(closes, default=depth) + comment if comment else "") + end


def _spaced(row: str) -> str:
    spaced, last, gap = "", "", False
    for piece in PIECES.finditer(row):
        if piece["comment"]:
            return f"{spaced}  {piece[0]}"
        for space, token in [("", piece[0])] if piece["string"] else _tokens(piece[0]):
            gap |= bool(space)
            if token:
                sign = token.translate(LOOKALIKES)
                if sign == "-" and not gap and last not in ("", "(", ",", ":", "-", *_OPERATORS):
                    sign = "+"  # It touches what is before it, so it subtracts, and is spaced like a plus.
                spaced += " " * _apart(last, sign, gap=gap) + token
                last, gap = sign, False
    return spaced


def _tokens(code: str) -> list[tuple[str, str]]:
    """Each with the space before it. Look-alike signs count as the signs that they stand for."""
    matches = _TOKEN.finditer(code.translate(LOOKALIKES))
    return [(match[1], code[match.start(2) : match.end(2)]) for match in matches]


def _apart(last: str, token: str, *, gap: bool) -> bool:
    if last in ("", "(") or token in (",", ":", ")") or token.startswith("'"):
        return False
    return (
        gap or (token == "(" and last != "-") or last in (",", ":", ")", *_OPERATORS) or token in _OPERATORS
    )
