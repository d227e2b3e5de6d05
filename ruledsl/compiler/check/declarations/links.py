"""Links as things, which have two ends, and can have fields and properties."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import data, personal
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Field, Rows, Things
from ruledsl.syntax import ast

Written = Mapping[str, ast.Datum]
"""By field, what is written for one link."""


def add_things(cx: Checker, board: Board, name: str, labels: Sequence[str]) -> Things:
    """Makes things of the links with this name, while the board has only its first copy."""
    things = personal.add_things(cx, board, name, "link", labels)
    own = [link for link in board.links if link.name == name]
    things.ends = tuple((link.start + by, link.end + by) for by in personal.shifts(board) for link in own)
    things.spaces = Rows.of(things.ends)
    type_ = personal.whole_type(board)
    for field, values in zip(("first_end", "second_end"), zip(*things.ends, strict=True), strict=True):
        things.fields[field] = Field(type_, values)
    return things


def declare(cx: Checker, board: Board, name: ast.Word, rows: Sequence[Written]) -> None:
    """`rows` has one entry for each of the board's links of this name."""
    if len(rows) * len(personal.shifts(board)) > limits.THINGS:
        message = f"at most {limits.THINGS:,} links of one name can have fields or properties"
        raise Mistake(name, message, "Use fewer.")
    things = add_things(cx, board, name.text, _labels(cx, board, name.text, rows))
    for field in dict.fromkeys(field for row in rows for field in row):
        at = next(row[field] for row in rows if field in row)
        with cx.mistakes.catching(field):
            if field in things.fields:
                raise Mistake(at, f"every {name.text} already has a '{field}'", "Choose another name.")
            given = [data.datum(cx, row[field]) if field in row else None for row in rows]
            things.fields[field] = personal.repeated(board, data.field(cx, given, at))


def _labels(cx: Checker, board: Board, name: str, rows: Sequence[Written]) -> list[str]:
    """Links that run side by side are told apart by a field in which they differ, or else by a number."""
    world = cx.world
    alike: dict[tuple[int, int], list[int]] = defaultdict(list)
    own = [link for link in board.links if link.name == name]
    for index, link in enumerate(own):
        alike[link.start, link.end].append(index)
    labels = [""] * len(own)
    for ends, indices in alike.items():
        label = " to ".join(world.short_names.get(end) or world.name(end) for end in ends)
        columns = (
            [rows[index][field].span.text if field in rows[index] else "" for index in indices]
            for field in rows[indices[0]]
        )
        distinct = (column for column in columns if all(column) and max(Counter(column).values()) == 1)
        marks = next(distinct, [str(place) for place in range(1, len(indices) + 1)])
        for index, mark in zip(indices, marks, strict=True):
            labels[index] = label if len(indices) == 1 else f"{label} {mark}"
    return labels
