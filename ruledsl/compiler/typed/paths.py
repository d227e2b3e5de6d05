"""Typed values and groups that follow links from space to space, and the laying of a tile."""

from __future__ import annotations

from attrs import field, frozen

from ruledsl.compiler.typed.statements import PutCard
from ruledsl.compiler.typed.values import ASIDE, Group, Local, Typed
from ruledsl.syntax.ast import Statement
from ruledsl.syntax.ast.deferred import tree_node


@frozen(eq=False)
class Graph:
    """A board's spaces, counted from 0, and the two ends of each link. The locals hold their indices."""

    spaces: range
    ends: tuple[int, ...]
    link: Local
    node: Local


@tree_node
class Steps(Typed):
    """The fewest links from `start` to a node that is a `goal`, or -1. See the machine's `Flood`."""

    graph: Graph = field(metadata=ASIDE)
    start: Typed
    open: Typed
    onward: Typed
    goal: Typed


@tree_node
class Trail(Typed):
    """See the machine's `Trail`."""

    graph: Graph = field(metadata=ASIDE)
    length: Typed
    onward: Typed


@tree_node
class Reached(Group):
    """If `present`, the spaces that can be reached from the node `start`. All of these may use `name`."""

    graph: Graph = field(metadata=ASIDE)
    name: Local
    value: Typed
    present: Typed
    start: Typed
    open: Typed


@tree_node
class Lay(Statement):
    """`turns` is the index among the map's sides of the way that the tile faces, or -1."""

    put: PutCard
    site: Typed
    turns: Typed
