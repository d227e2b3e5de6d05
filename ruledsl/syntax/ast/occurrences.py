"""What a rule can wait for that no line announces: a card that moves, or a value that changes."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Node
from ruledsl.syntax.ast.deferred import tree_node


class Occurrence(Node):
    pass


@tree_node
class Crossing(Occurrence):
    card: Expr
    pile: Expr
    other: Expr | None
    """The pile that it comes from, or leaves for."""


class Arrives(Crossing):
    """`a creature enters field`"""


class Leaves(Crossing):
    pass


@tree_node
class Draws(Occurrence):
    player: Expr
    card: Expr


@tree_node
class Changes(Occurrence):
    value: Expr
