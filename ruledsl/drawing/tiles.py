"""The map of tiles in a scene, and the tiles that are drawn beside it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from ruledsl.drawing.looks import look, spoken
from ruledsl.drawing.scene import Fact, Patch, Sample, Site, Terrain, Tile, TileMap
from ruledsl.machine import tiles as rules
from ruledsl.machine.instructions import NONE
from ruledsl.machine.program import Program
from ruledsl.play.view import View

_SAMPLED_PILE = 5
"""The tiles of a larger pile are only listed."""
_KEPT = ("tile", "facing", "column", "row", "site")
"""These properties only repeat what the drawing shows."""


def build_map(program: Program, view: View, facts: Callable[[int], tuple[Fact, ...]]) -> TileMap | None:
    return None if program.map is None else _MapBuilder(program, program.map, view, facts).build()


class _MapBuilder:
    def __init__(
        self, program: Program, map_: rules.TileMap, view: View, facts: Callable[[int], tuple[Fact, ...]]
    ) -> None:
        self.program, self.map, self.view, self.deck = program, map_, view, program.decks[map_.deck]
        self.all_facts, self.offered = facts, {option.value for option in view.options}
        rims = Counter(face.terrains[patch] for face in map_.faces for side in face.sides for patch in side)
        self.terrains = sorted(
            {each for face in map_.faces for each in face.terrains}, key=lambda t: -rims[t]
        )

    def build(self) -> TileMap:
        program, values = self.program, self.view.raw.values
        on_the_table = (each for each in program.variables if each.kind == "table" and not each.internal)
        named = {values[label] for each in on_the_table for label in each.labels}
        sites = tuple(self._site(key, named) for key in self.map.sites[: values["sites opened"]])
        return TileMap(
            name=spoken(self.map.name),
            colour=look(program, self.map.name).colour,
            corners=len(self.map.ways),
            terrains=tuple(
                Terrain(spoken(name), look(program, name)) for name in map(program.name, self.terrains)
            ),
            sites=sites,
            samples=(*self._in_hand(), *self._on_offer(sites)),
        )

    def _facts(self, key: int, kept: tuple[str, ...]) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.all_facts(key) if fact.name not in kept)

    def _site(self, key: int, named: set[int | None]) -> Site:
        name, tile = self.program.name(key), None

        def value(of: str) -> int:
            return self.view.raw.values[f"{name}'s {of}"] or 0

        if value("tile") != NONE:
            kind = (value("tile") - self.deck.first) % len(self.deck.cards)
            first = self.map.patches[value("first patch")]
            tile = self._tile(kind, self.map.ways.index(value("facing")), first)
        number, facts = key - self.map.sites.start + 1, self._facts(key, _KEPT[:-1])
        return Site(
            key, number, value("column"), value("row"), tile, facts, key in self.offered, key in named
        )

    def _tile(self, kind: int, turns: int, first: int | None = None) -> Tile:
        """`first` is the key of its first patch, if it is laid."""
        face, patches = self.map.faces[kind], []
        for index, (name, terrain) in enumerate(zip(face.patches, face.terrains, strict=True)):
            key = None if first is None else first + index
            facts = () if key is None else self._facts(key, _KEPT[-1:])
            seat = next((fact.seat for fact in facts if fact.seat), None)
            patches.append(Patch(key, spoken(name), self.terrains.index(terrain), facts, seat))
        sides = face.sides[-turns:] + face.sides[:-turns]
        shown = rules.printed_beside(self.deck.fields[kind]).items()
        fields = tuple((spoken(name), spoken(value)) for name, value in shown if value not in ("0", "false"))
        return Tile(spoken(self.deck.cards[kind]), tuple(patches), sides, fields)

    def _in_hand(self) -> Iterator[Sample]:
        """The tiles that the viewer sees in small piles: as printed, or facing each way that is on offer."""
        ways = [way for way in self.map.ways if way in self.offered]
        for index, pile in enumerate(self.deck.piles):
            seen = self.view.piles[pile.label]
            for card in dict.fromkeys(
                seen.cards if index != self.map.pile and seen.size <= _SAMPLED_PILE else ()
            ):
                kind = self.deck.cards.index(card)
                key = self.deck.first + index * len(self.deck.cards) + kind
                for way in ways:
                    yield Sample(
                        way,
                        f"{spoken(card)}, {self.program.name(way)}",
                        self._tile(kind, self.map.ways.index(way)),
                    )
                if not ways:
                    yield Sample(key, spoken(card), self._tile(kind, 0))

    def _on_offer(self, sites: tuple[Site, ...]) -> Iterator[Sample]:
        """A patch's name does not say where it lies, so each that can be chosen is pointed out."""
        for tile in (site.tile for site in sites if site.tile is not None):
            for index, patch in enumerate(tile.patches):
                if patch.key is not None and patch.key in self.offered:
                    yield Sample(patch.key, patch.name, tile, index)
