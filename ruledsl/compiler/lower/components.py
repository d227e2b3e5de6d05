"""What a program says about its components, for views, drawing and bots."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from ruledsl.compiler.layout.state import Layout
from ruledsl.compiler.typed.symbols import Board, Deck, Field, Property, Things, TileMap, World
from ruledsl.machine import layout, tiles
from ruledsl.machine.instructions import NONE, Load


def _slot(array: Load | None) -> int | None:
    return None if array is None else array.slot


def variable(world: World, slots: Layout, found: Property) -> layout.Variable:
    names = [found.name] if found.per is None else [world.name(entry) for entry in found.per.values]
    return layout.Variable(
        kind=found.holder.partition(" ")[0],
        name=found.name,
        slot=slots.arrays[found].slot,
        holders=tuple(holder for holder in found.holders for _ in names),
        labels=tuple(
            world.holder_label(found.holder, holder) + name for holder in found.holders for name in names
        ),
        style=found.type.style,
        values=found.values,
        optional=found.type.optional,
        viewers=slots.viewers[found],
        shown=_slot(slots.shown.get(found)),
        deck=list(world.decks).index(found.type.of) if found.type.sort == "card" else None,
        internal=found.internal,
        of_cards=None if found.cards is None else list(world.decks).index(found.cards.name),
    )


def _worded(world: World, field: Field, index: int) -> str:
    value = field.values[index]
    if field.type.sort == "truth":
        return ("false", "true")[value]
    return "" if value == NONE else world.name(value)


def _rows(world: World, fields: Mapping[str, Field], count: int) -> tuple[dict[str, str], ...]:
    return tuple(
        {name: text for name, field in fields.items() if (text := _worded(world, field, index))}
        for index in range(count)
    )


def kind(world: World, things: Things) -> layout.Kind:
    printed = {
        name: field for name, field in things.fields.items() if name not in ("first_end", "second_end")
    }
    listed = things.fields if things.role == "list" else printed if things.role == "link" else None
    fields = () if listed is None else _rows(world, listed, things.count)
    return layout.Kind(
        things.name, things.role, things.first, things.count, things.owners, fields, dict(things.kinds)
    )


def tile_map(world: World, found: TileMap) -> tiles.TileMap:
    sites, patches, deck = found.sites.values, found.patches.values, list(world.decks).index(found.deck.name)
    return tiles.TileMap(found.name, deck, found.pile, sites, patches, found.ways, found.faces, found.firsts)


def deck(world: World, slots: Layout, found: Deck) -> layout.Deck:
    own, piles = slots.decks[found], list(found.piles)
    for index, stack in enumerate(found.stacks):
        if stack >= 0 and own.order is not None and own.seen is not None:
            first = stack * found.total
            piles[index] = evolve(piles[index], order=own.order.slot + first, seen=own.seen.slot + first)
    return layout.Deck(
        name=found.name,
        first=found.first,
        cards=tuple(found.cards),
        copies=tuple(found.copies),
        fields=_rows(world, found.fields, found.kinds),
        piles=tuple(piles),
        counts=own.counts.slot,
        sizes=own.sizes.slot,
        total=found.total,
        present=_slot(own.present),
        fixed=_slot(own.fixed),
        known=_slot(own.known),
        mingled=_slot(own.mingled),
        notes=found.notes,
        tracked=own.tracked,
        reads_top=found.reads_top,
        brought_by=found.brought_by or (),
    )


def board(world: World, found: Board) -> layout.Board:
    built_in = {*found.directions, *found.kinds, *(("column", "row") if "grid" in found.shape else ())}
    built_in |= {link.name for link in found.links}
    built_in |= {"number"} if found.numbers and not found.numbered else set()
    fields = {
        name: {
            space: text for index, space in enumerate(found.spaces) if (text := _worded(world, field, index))
        }
        for name, field in found.fields.items()
        if name not in built_in and name.rpartition("_")[2] not in found.rims
    }
    return layout.Board(
        found.name, found.shape, found.first, found.count, tuple(found.directions),
        dict(found.kinds), tuple(found.links), dict(found.positions), fields,
        None if found.copies is None else found.copies.first, found.grid is not None,
    )  # fmt: skip
