"""A variant's changes to a piece of one line, which keep the rest of it."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Line, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.parts import Datum, Stretch


@tree_node
class Tweak(Line):
    name: Word


@tree_node
class RemoveAt(Tweak):
    """`remove pit at 5`, or `remove tunnel from 6 to 13`."""

    stretches: tuple[Stretch, ...]


@tree_node
class RemoveBetween(Tweak):
    """`remove road between mill and ford`"""

    pairs: tuple[tuple[Expr, ...], ...]


@tree_node
class MoveFeature(Tweak):
    """`move pit from 5 to 4`"""

    old: Expr
    new: Expr


@tree_node
class SetField(Tweak):
    """`set smithy's cost to 5`"""

    field: Word
    value: Datum
