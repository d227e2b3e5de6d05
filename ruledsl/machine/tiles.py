"""What a program says about a map of tiles, for drawing."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

SQUARE = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
HEX = {
    "northeast": (1, -1), "east": (2, 0), "southeast": (1, 1),
    "southwest": (-1, 1), "west": (-2, 0), "northwest": (-1, -1),
}  # fmt: skip
"""A tile's sides, clockwise, and the step across and down that each leads to. Hexes are two columns wide."""
CORNERS = {"northeast": (1, -1), "southeast": (1, 1), "southwest": (-1, 1), "northwest": (-1, -1)}
MIDDLE = "middle"
PATCH_FIELDS = frozenset((*SQUARE, *HEX, MIDDLE))


def printed_beside(fields: Mapping[str, str]) -> dict[str, str]:
    """A tile's fields, but for its name and those that its picture shows."""
    return {name: value for name, value in fields.items() if name != "name" and name not in PATCH_FIELDS}


@frozen
class Face:
    """What is printed on one kind of tile. A patch is known by its index in `patches`."""

    patches: tuple[str, ...]
    """As the rules write them: `field 2`."""
    terrains: tuple[int, ...]
    """For each patch, the value of its entry in the list of terrains."""
    sides: tuple[tuple[int, ...], ...]
    """For each side, the patches that reach it, clockwise. A patch that reaches none lies in the middle."""


@frozen
class TileMap:
    """Its state is in variables, which the compiler's `TileMap` lists."""

    name: str
    deck: int
    pile: int
    """The deck's pile that holds the tiles that are laid."""
    sites: range
    patches: range
    ways: tuple[int, ...]
    """The values of the directions, in the order of the sides."""
    faces: tuple[Face, ...]
    """For each kind of card."""
    firsts: tuple[int, ...]
    """For each kind of card, the index of the first patch of its first copy. The other copies' follow."""
