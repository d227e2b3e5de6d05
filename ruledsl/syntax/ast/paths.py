"""Distances, trails and regions, along a group of links or spaces."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.expressions import Group, Noun, Range, Ways


@tree_node
class DistanceAlong(Expr):
    ends: Range
    ways: Ways


@tree_node
class LongestTrail(Expr):
    measure: Word | None
    ways: Ways


@tree_node
class RegionOf(Expr):
    """`the region of square along every wood`"""

    keyword: Word
    space: Expr
    group: Group


@tree_node
class NounRegions(Noun):
    """`region of every wood`"""

    group: Group
