"""What all nodes share, and the tokens at the leaves of the tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, TypeVar

from attrs import field, fields

from ruledsl.diagnostics import Span
from ruledsl.syntax.ast.deferred import tree_node

_N = TypeVar("_N", bound="Node")


@tree_node
class Node:
    span: Span = field(kw_only=True)

    VARIADIC: ClassVar[bool] = False
    """Whether the last field takes all the children that are left, as a tuple."""

    def children(self) -> Iterator[Node]:
        """The nodes directly within this one, in the order of the text."""
        for name in operand_names(type(self)):
            yield from _nodes_in(getattr(self, name))

    @cached_property
    def _children_reversed(self) -> tuple[Node, ...]:
        """Kept, since the passes walk the same parts many times."""
        return tuple(self.children())[::-1]

    def walk(self) -> Iterator[Node]:
        """This node and every node within it, in the order of the text."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if not isinstance(node, Token):
                waiting += node._children_reversed

    def find(self, kind: type[_N]) -> Iterator[_N]:
        return (node for node in self.walk() if isinstance(node, kind))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.span.text!r} at {self.span}>"


@tree_node
class Line(Node):
    """A whole line, with the block that is indented below it."""

    body: tuple[Line, ...] = field(default=(), kw_only=True)
    text: str = field(default="", kw_only=True)
    """The line as it was written, with its continuations and the comments at their ends."""
    comments: tuple[str, ...] = field(default=(), kw_only=True)
    """The comment lines above it, with "" for each blank line."""

    def children(self) -> Iterator[Node]:
        yield from Node.children(self)
        yield from self.body

    def lines(self, kind: type[_N]) -> list[_N]:
        """The lines of its block that are of one kind. That leaves out any that could not be read."""
        return [line for line in self.body if isinstance(line, kind)]


@tree_node
class Unread(Line):
    """A line with a syntax error, which has been reported."""


class Expr(Node):
    """A value or a condition."""


@tree_node
class Token(Expr):
    text: str


class Word(Token):
    """A name, or a keyword that the grammar keeps."""


class Number(Token):
    pass


class Dice(Token):
    """Such as `2d6`."""


class Text(Token):
    """Words in double quotes, which `text` leaves out."""


_OPERANDS: dict[type, tuple[str, ...]] = {}


def operand_names(kind: type[Node]) -> tuple[str, ...]:
    """The fields that the grammar fills."""
    if kind not in _OPERANDS:
        _OPERANDS[kind] = tuple(each.name for each in fields(kind) if not each.kw_only)
    return _OPERANDS[kind]


def rule_name(kind: type[Node]) -> str:
    """The grammar's name for a class of node: `take_turns` for `TakeTurns`."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()


def last_word(node: Node) -> str:
    """`load`, of `cart's load`: what a decision or a draw is named after."""
    return [token.text for token in node.find(Token)][-1]


def _nodes_in(operand: object) -> Iterator[Node]:
    if isinstance(operand, Node):
        yield operand
    elif isinstance(operand, tuple):
        for each in operand:
            yield from _nodes_in(each)
