"""A file's parts, as a tree. It needs no game that checks, and leaves out only the lines it cannot read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledsl.compiler.variants.parts import key_of
from ruledsl.diagnostics import Span
from ruledsl.ide.study import part_named, unwrapped
from ruledsl.syntax import ast
from ruledsl.syntax.lines import Line, read_lines
from ruledsl.syntax.parser import parse


@frozen
class Heading:
    name: str
    kind: str
    change: str
    """In a variant: `add`, `replace`, `remove` or `set`."""
    span: Span
    """Of its name."""
    rows: range
    within: tuple[Heading, ...]


def outline(file: str, text: str) -> list[Heading]:
    last_rows = dict(_last_rows(read_lines(file, text)[0]))
    return list(_headings(parse(file, text)[0].parts, None, last_rows))


def _last_rows(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    for line in lines:
        within = dict(_last_rows(line.children))
        yield line.whole.line, max(within.values(), default=line.rows[-1][1].line)
        yield from within.items()


def _headings(
    lines: Sequence[ast.Line], parent: ast.Line | None, last_rows: dict[int, int]
) -> Iterator[Heading]:
    for written in lines:
        line = unwrapped(written)
        within = tuple(_headings(line.body, line, last_rows))
        if named := part_named(line, parent):
            kind, span = named[0].kind, named[1].span
            name = str(named[0]) if kind == "turn" else named[1].text if kind == "property" else named[0].name
        elif key := key_of(line, parent):
            kind, name, span = key.kind, str(key), line.span
        elif isinstance(line, ast.Has | ast.BoardHas | ast.DeckHas | ast.ListHas):
            kind, name, span = "has", line.span.text.removesuffix(":").removesuffix(" has"), line.span
        else:
            yield from within
            continue
        changes = line is not written or isinstance(line, ast.Remove | ast.Default | ast.Tweak)
        first = written.span.line
        rows = range(first, last_rows.get(first, first) + 1)
        yield Heading(name, kind, written.text.split()[0].lower() * changes, span, rows, within)
