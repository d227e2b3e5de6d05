"""A line's mention of a spreadsheet."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Node, Number, Text, Word
from ruledsl.syntax.ast.deferred import tree_node


@tree_node
class Tab(Node):
    """`sheet "Creatures"`"""

    title: Text


@tree_node
class Column(Node):
    """`name from "Title"`"""

    name: Word
    heading: Text


@tree_node
class CopiesEach(Node):
    """`1 copy each`"""

    copies: Number


@tree_node
class Without(Node):
    """`without smithy`"""

    name: Word


@tree_node
class Sheet(Node):
    file: Text
    terms: tuple[Node, ...]
    """Those above, and the `Field` of each default."""

    VARIADIC = True

    @property
    def tab(self) -> str | None:
        return next((each.title.text for each in self.find(Tab)), None)
