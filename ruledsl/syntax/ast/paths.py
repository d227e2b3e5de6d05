"""Distances, trails and regions, along a group of links or spaces, and maps of tiles."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.expressions import Group, Holds, Noun, Range, Ways
from ruledsl.syntax.ast.parts import Diagonals, Part
from ruledsl.syntax.ast.statements import Statement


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


@tree_node
class Map(Part):
    """`map country of tiles, showing terrain`"""

    deck: Word
    terrains: Word
    diagonals: Diagonals | None


@tree_node
class Fits(Holds):
    """`fits spot facing east`"""

    facing: Expr | None = None


@tree_node
class Lay(Statement):
    tile: Expr
    site: Expr
    facing: Expr | None = None
