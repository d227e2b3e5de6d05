"""Declares a map that grows: what is printed on each tile, and the sites and patches.

Every copy of a tile has its own patches, so all that is printed is fixed data. Sites are numbered as they
open, so the map has no edge, and needs only as many as its tiles can lie on or beside.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations.state import Values, add_property
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed.symbols import Constant, Deck, Field, Property, Things, TileMap
from ruledsl.compiler.typed.types import DIRECTION, Type, number
from ruledsl.diagnostics import listed
from ruledsl.machine import layout
from ruledsl.machine.instructions import NONE
from ruledsl.machine.tiles import CORNERS, HEX, MIDDLE, SQUARE, Face
from ruledsl.syntax import ast


def declare_map(cx: Checker, node: ast.Map) -> None:
    world = cx.world
    if world.map is not None:
        first = (world.map.node.span, "the first is here")
        raise Mistake(node, "a game can have only one map of tiles", "Remove one.", first)
    deck, terrains = _deck(cx, node), _terrains(cx, node)
    steps = HEX if (HEX.keys() - SQUARE.keys()) & deck.fields.keys() else SQUARE
    if steps is HEX and node.diagonals is not None:
        raise Mistake(node.diagonals, "hexes have no diagonals", "Remove this.")
    faces = tuple(_face(cx, deck, kind, terrains, list(steps)) for kind in range(deck.kinds))
    sizes = [len(face.patches) * copies for face, copies in zip(faces, deck.copies, strict=True)]
    if deck.total > limits.TILES or sum(sizes) > limits.THINGS:
        message = f"a map can have at most {limits.TILES:,} tiles, with {limits.THINGS:,} patches in all"
        raise Mistake(node, message, "Use fewer.")
    name = world.claim(node.name)
    for noun in ("site", "patch"):
        if noun in world.declared:
            message = f"'{noun}' already means something in a game with a map of tiles"
            raise Mistake(world.declared[noun], message, "Choose another name.")
        world.claim(ast.Word(noun, span=node.name.span))
    # A straight row of tiles has the most sites beside it.
    most = 3 * deck.total + len(steps) - 2
    sites = world.add_things("site", "site", [f"site {each + 1}" for each in range(most)])
    patches = _patches(cx, deck, faces, terrains)
    ways = tuple(_direction(cx, way) for way in steps)
    around = steps | CORNERS if node.diagonals else steps
    world.map = TileMap(
        name, node, deck, len(deck.piles), sites, patches, ways, around, faces,
        (0, *accumulate(sizes)),
    )  # fmt: skip
    deck.piles.append(layout.Pile(name, name, world.things["table"].first, world.everyone))
    deck.stacks.append(-1)
    _declare_state(cx, world.map)


def _deck(cx: Checker, node: ast.Map) -> Deck:
    decks, name = cx.world.decks, node.deck.text
    if name not in decks:
        if name in cx.mistakes.doubtful:
            raise Echo
        hint = "Declare the tiles as a deck, each with its north, east, south and west."
        raise cx.mistakes.unknown(node.deck, f"there is no deck called '{name}'", decks, hint)
    cx.references.add(node.deck, "deck", cx.world.declared[name])
    return decks[name]


def _terrains(cx: Checker, node: ast.Map) -> Things:
    lists = {name: things for name, things in cx.world.things.items() if things.role == "list"}
    if (name := node.terrains.text) not in lists:
        hint = f"Declare what tiles can show, as in: list {name}: field, road, town"
        raise cx.mistakes.unknown(node.terrains, f"there is no list called '{name}'", lists, hint)
    cx.references.add(node.terrains, "kind", cx.world.declared[name])
    return lists[name]


def _direction(cx: Checker, name: str) -> int:
    """Shared with any board that has it too."""
    world = cx.world
    if name not in world.constants and name not in world.declared:
        world.constants[name] = Constant(world.add_symbols([name]), DIRECTION)
    if name not in world.constants or world.constants[name].type.sort != "direction":
        message = f"'{name}' is a direction in a game with a map of tiles"
        raise Mistake(world.declared[name], message, "Choose another name.")
    return world.constants[name].value


def _face(cx: Checker, deck: Deck, kind: int, terrains: Things, sides: Sequence[str]) -> Face:
    world, card = cx.world, next(name for name, kinds in deck.named.items() if kind in kinds)
    line: ast.Node = world.declared.get(card, deck.node)
    known = {world.name(each): each for each in terrains.values}
    found: dict[str, int] = {}

    def patches_on(side: str) -> tuple[int, ...]:
        value = deck.fields[side].values[kind] if side in deck.fields else NONE
        if value == NONE and side != MIDDLE:
            hint = f"Give every tile its {listed(sides, 'and')}, as in: {side} {next(iter(known))}"
            raise Mistake(line, f"the tile {card} does not say what is on its {side} side", hint)
        named = [] if value == NONE else _read(cx, world.name(value), known, line, f"{card}'s {side}")
        for label, terrain in named:
            found.setdefault(label, terrain)
        return tuple(list(found).index(label) for label, _ in named)

    around = tuple(map(patches_on, sides))
    reaching = len(found)
    if any(patch < reaching for patch in patches_on(MIDDLE)):
        hint = (
            "Name under 'middle' only what reaches no side. Give two patches of one sort different numbers."
        )
        raise Mistake(line, f"a patch of {card} is both in its middle and on a side", hint)
    return Face(tuple(found), tuple(found.values()), around)


def _read(cx: Checker, text: str, known: dict[str, int], at: ast.Node, where: str) -> list[tuple[str, int]]:
    """`field 1, road, field 2`: each patch's name and terrain. A sheet may have made a single name of it."""
    words, found = re.findall(r"\d+|[^\W\d_]+", text.lower()), list[tuple[str, int]]()
    spellings = {tuple(re.findall(r"\d+|[^\W\d_]+", name.lower())): name for name in known}
    while words or not found:
        size = max((len(each) for each in spellings if tuple(words[: len(each)]) == each), default=0)
        if not size:
            word = ast.Word(words[0] if words else text, span=at.span)
            hint = f"A tile can show {listed(known)}. Add a number to tell two patches apart."
            raise cx.mistakes.unknown(
                word, f"{where} names '{word.text}', which tiles do not show", known, hint
            )
        name, words = spellings[tuple(words[:size])], words[size:]
        found.append((f"{name} {words.pop(0)}" if words and words[0].isdecimal() else name, known[name]))
    if len(found) > limits.SIDE_PATCHES:
        raise Mistake(at, f"{where} has more than {limits.SIDE_PATCHES} patches", "Use fewer.")
    return found


def _patches(cx: Checker, deck: Deck, faces: Sequence[Face], terrains: Things) -> Things:
    each = [
        (f"{label} of {card} {copy + 1}", terrain)
        for card, face, copies in zip(deck.cards, faces, deck.copies, strict=True)
        for copy in range(copies)
        for label, terrain in zip(face.patches, face.terrains, strict=True)
    ]
    patches = cx.world.add_things("patch", "patch", [name for name, _ in each])
    patches.fields[terrains.name] = Field(terrains.type, tuple(terrain for _, terrain in each))
    return patches


def _declare_state(cx: Checker, map_: TileMap) -> None:
    """`TileMap` says what each holds."""
    deck, sites, count, reach = map_.deck, map_.sites, map_.patches.count, 2 * map_.deck.total

    def keep(holder: str, name: str, type_: Type, values: Values, *starting: int) -> Property:
        added = add_property(cx, holder, name, type_, values, starting, map_.node.name)
        added.internal, added.changed_by = " " in name, "lay"
        return added

    def keep_number(holder: str, name: str, low: int, high: int, *starting: int) -> None:
        keep(holder, name, number(low, high), range(low, high + 1), *starting)

    keep("site", "tile", deck.type.or_none(), (), NONE)
    keep("site", "facing", DIRECTION.or_none(), tuple(sorted(map_.ways)), NONE)
    keep_number("site", "column", -reach, reach, 0)
    keep_number("site", "row", -reach, reach, 0)
    keep_number("site", "first patch", 0, count - 1, 0)
    beside = keep("site", "sites beside", sites.type.or_none(), sites.values, NONE)
    steps = len(map_.steps)
    beside.per = Things("a step", "list", cx.world.add_symbols(map_.steps), steps, (None,) * steps)
    keep_number("table", "sites opened", 1, sites.count, 1)
    keep("patch", "site", sites.type.or_none(), sites.values, NONE)
    keep_number("patch", "region head", 0, count - 1, *range(count))
    keep_number("patch", "next in region", 0, count - 1, *range(count))
    ends = [
        sum(side.count(patch) for side in face.sides)
        for face, copies in zip(map_.faces, deck.copies, strict=True)
        for patch in [*range(len(face.patches))] * copies
    ]
    keep_number("patch", "open ends", 0, sum(ends), *ends)


def refuse_other_sets(cx: Checker, node: ast.Map) -> None:
    """Once the piles are known. The patches are those of one plain set of tiles."""
    if (map_ := cx.world.map) is None or map_.node is not node:
        return
    deck = map_.deck
    if deck.individual:
        hint = "Give them to the map instead, under 'each site has:' or 'each patch has:'."
        raise Mistake(node, f"the cards of {deck.name} are tiles, and cannot have properties", hint)
    if len(deck.full) > 1 or deck.starts:
        message = f"the map has room for one set of {deck.name}, but several piles start full or from a list"
        raise Mistake(node, message, "Start with one full pile, and deal from it.")
