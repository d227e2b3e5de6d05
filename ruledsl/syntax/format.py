"""From a tree back to text."""

from __future__ import annotations

from collections.abc import Iterable

from ruledsl.syntax import ast

INDENT = "    "


def unparse(lines: Iterable[ast.Line], depth: int = 0, *, comments: bool = False) -> str:
    """Lines and their blocks as text that parses to the same tree.

    A comment at the end of a line is always kept. `comments` keeps those that have lines of their own too.
    """
    margin, rows = INDENT * depth, []
    for line in lines:
        rows += [(margin + row).rstrip() + "\n" for row in line.comments if comments]
        rows.append(margin + line.text.replace("\n", "\n" + margin + 2 * INDENT) + "\n")
        opener = line.part if isinstance(line, ast.Add | ast.Replace) else line
        rows.append(unparse(opener.body, depth + 1, comments=comments))
    return "".join(rows)


def unparse_file(file: ast.File) -> str:
    """A whole file that has no mistakes, with all its comments."""
    lines = file.parts if file.header is None else (file.header, *file.parts)
    return unparse(lines, comments=True) + "".join(row + "\n" for row in file.comments)
