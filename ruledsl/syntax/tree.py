"""The syntax tree. Its shapes are those of grammar.lark, which is their one definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import frozen

from ruledsl.diagnostics import Span

INDENT = "    "


@frozen(eq=False)
class Node:
    """A piece of syntax. `kind` is its rule or alias in the grammar.

    `args` are nodes, with None for what was left out. A `word` or `string` holds its text instead.
    A node that is a whole line also has that line's `text`, and the indented lines below it as its `body`.
    """

    kind: str
    args: tuple[Any, ...]
    span: Span
    body: tuple[Node, ...] = ()
    text: str = ""

    @property
    def word(self) -> str:
        """The text of a word or string, or of the first one within this node."""
        first = self.args[0]
        return first if isinstance(first, str) else str(first.word)

    def walk(self) -> Iterator[Node]:
        """This node and every node within it, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.body)
            waiting += (arg for arg in reversed(node.args) if isinstance(arg, Node))


@frozen
class File:
    """`header` is None when the first line could not be read."""

    name: str
    header: Node | None
    parts: tuple[Node, ...]
    unread_words: frozenset[str]
    """The words of lines that had mistakes. One of them may be a name that such a line declares."""


def unparse(lines: Iterable[Node], depth: int = 0) -> str:
    """Lines and their bodies as text that parses to the same tree."""
    margin = INDENT * depth
    return "".join(
        margin + line.text.replace("\n", "\n" + margin + 2 * INDENT) + "\n" + unparse(line.body, depth + 1)
        for line in lines
    )
