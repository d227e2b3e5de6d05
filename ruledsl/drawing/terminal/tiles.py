"""Renders a map of tiles in characters. Each tile is three lines high, and shows what is on its sides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from rich.cells import cell_len
from rich.text import Text

from ruledsl.drawing.scene import Site, Tile, TileMap
from ruledsl.drawing.terminal.tokens import Tokens, colour, text

Spot = tuple[int, int]
"""A line of a tile, and a character of that line."""

_SIDES: dict[int, tuple[tuple[Spot, Spot, Spot], ...]] = {
    4: (
        ((0, 0), (0, 2), (0, 4)), ((0, 4), (1, 4), (2, 4)),
        ((2, 4), (2, 2), (2, 0)), ((2, 0), (1, 0), (0, 0)),
    ),
    6: (
        ((0, 3), (0, 4), (0, 5)), ((1, 5), (1, 5), (1, 5)), ((2, 5), (2, 4), (2, 3)),
        ((2, 2), (2, 1), (2, 0)), ((1, 0), (1, 0), (1, 0)), ((0, 0), (0, 1), (0, 2)),
    ),
}  # fmt: skip
"""For a square and a hex: where the start, the middle and the end of each side are drawn."""
_HEIGHT = 3
_LINES = dict(zip(range(1, 16), "│─└││┌├─┘─┴┐┤┬┼", strict=True))
"""By the sides that a line reaches, with north as the lowest bit."""


class MapDrawing:
    def __init__(self, map_: TileMap, tokens: Tokens) -> None:
        self.map, self.tokens, self.sides = map_, tokens, _SIDES[map_.corners]
        self.size = 5 if map_.corners == 4 else 6
        self.marks: list[str] = []
        for terrain in map_.terrains:
            wanted = (tokens.symbol(terrain.look), *terrain.name, *terrain.name.upper(), "?")
            self.marks.append(
                next(
                    c for c in wanted if c.strip() and cell_len(c) == 1 and (c == "?" or c not in self.marks)
                )
            )
        self.lined: set[int] = set()
        """The terrains that have been drawn as lines."""
        self.numbers: dict[str, None] = {}
        """The fields for which a tile has been marked."""

    def lines(self, width: int) -> list[Text]:
        """A map that is too wide comes in strips, from west to east."""
        sites, step = self.map.sites, self.size if self.map.corners == 4 else self.size // 2
        left, columns = min(site.column for site in sites), max(1, (width - self.size) // step + 1)
        lines: list[Text] = []
        for start in range(left, max(site.column for site in sites) + 1, columns):
            strip = sorted((s for s in sites if 0 <= s.column - start < columns), key=lambda s: s.column)
            lines += [text("further east:", "dim")] * (start > left)
            for row in range(min(site.row for site in strip), max(site.row for site in strip) + 1):
                drawn = [Text() for _ in range(_HEIGHT)]
                for site in (site for site in strip if site.row == row):
                    for line, part in zip(drawn, self._site(site), strict=True):
                        line.append(" " * ((site.column - start) * step - line.cell_len)).append(part)
                lines += drawn
            while lines and not lines[-1].plain.strip():
                lines.pop()
        lines = list(dropwhile(lambda line: not line.plain.strip(), lines))
        return lines + list(self._samples(width))

    def legend(self) -> list[Text]:
        entries = []
        for index, terrain in enumerate(self.map.terrains):
            mark = ("─" if self.tokens.fancy else "-") if index in self.lined else self.marks[index]
            entries.append(Text(" ").join([text(mark, colour(terrain.look)), text(terrain.name, "dim")]))
        entries += [text("+ ") + text(", ".join(self.numbers), "dim")] if self.numbers else []
        for site in self.map.sites:
            # A seat's number on a tile stands for the first fact that names a seat.
            holders = [("", site.facts)] + [
                (
                    f"{patch.name} on ",
                    [f for f in patch.facts if f is not next((g for g in patch.facts if g.seat), None)],
                )
                for patch in (site.tile.patches if site.tile else ())
            ]
            for name, facts in holders:
                if shown := ", ".join(f"{f.name} {f.value}".strip() for f in facts if f.value != "0"):
                    entries.append(text(f"{name}site {site.number}: {shown}"))
        return entries

    def _site(self, site: Site) -> list[Text]:
        if site.tile is not None:
            return self._tile(site.tile)
        label = f"[{site.number}]" if site.named else str(site.number)
        choosing = any(each.offered for each in self.map.sites)
        shown = "" if choosing and not site.offered else label
        return [
            Text(),
            text(shown.center(self.size).rstrip(), "bold" if site.offered or site.named else "dim"),
            Text(),
        ]

    def _samples(self, width: int) -> Iterator[Text]:
        """Side by side, each above its caption."""
        blocks = []
        for sample in self.map.samples:
            fields = ", ".join(f"{name} {value}" for name, value in sample.tile.fields if value.isdecimal())
            words = [text(sample.caption), text(fields, "dim")]
            blocks.append([*self._tile(sample.tile, sample.patch), *words])
        size = max((line.cell_len + 2 for block in blocks for line in block), default=1)
        each = max(1, width // size)
        for first in range(0, len(blocks), each):
            yield Text()
            for parts in zip(*blocks[first : first + each], strict=True):
                if any(parts):
                    yield Text().join(Text() + part + " " * (size - part.cell_len) for part in parts)

    def _tile(self, tile: Tile, pointed: int | None = None) -> list[Text]:
        shown = self._patches(tile)
        cells = {spot: self._cell(tile, patch, spot) for spot, patch in shown.items()}
        taken: set[Spot] = set()
        for index, patch in enumerate(tile.patches):
            if patch.seat or index == pointed:
                spot = self._place(tile, index, shown, taken)
                taken.add(spot)
                seat = "123456789ABC"[patch.seat - 1] if patch.seat and index != pointed else "*"
                cells[spot] = text(seat, f"{self.tokens.style(patch.seat)} reverse")
        if numbers := [name for name, value in tile.fields if value.isdecimal()]:
            self.numbers.update(dict.fromkeys(numbers))
            areas = [index for index in shown.values() if not _is_line(tile, index)]
            spot = self._place(tile, max(areas, key=lambda index: tile.patches[index].terrain), shown, taken)
            cells[spot] = cells[spot] if spot in taken else text("+", "bold")
        return [Text().join(cells[line, at] for at in range(self.size)) for line in range(_HEIGHT)]

    def _patches(self, tile: Tile) -> dict[Spot, int]:
        """The patch that each character shows. Where two share one, the rarer terrain has it."""
        shown: dict[Spot, int] = {}
        for side, spots in zip(tile.sides, self.sides, strict=True):
            for spot, patch in zip(spots, (side[0], side[len(side) // 2], side[-1]), strict=True):
                shown[spot] = max(shown.get(spot, patch), patch, key=lambda p: tile.patches[p].terrain)
        for line, at in ((0, 1), (0, 3), (2, 1), (2, 3)) if self.map.corners == 4 else ():
            side = tile.sides[line]
            shown[line, at] = side[0 if (line == 0) == (at == 1) else -1]
        reach = [sum(index in side for side in tile.sides) for index in range(len(tile.patches))]

        def claim(index: int) -> tuple[bool, bool, int, int]:
            crosses = reach[index] > 1 or _is_line(tile, index)
            return (
                reach[index] == 0,
                crosses,
                tile.patches[index].terrain * (1 if crosses else -1),
                reach[index],
            )

        centre, last = max(range(len(reach)), key=claim), self.size - 1
        for at in range(1, last):
            outer = shown[1, 0 if at < self.size // 2 else last]
            shown[1, at] = outer if at in (1, last - 1) else centre
        return shown

    def _cell(self, tile: Tile, index: int, spot: Spot) -> Text:
        terrain = tile.patches[index].terrain
        mark = self.marks[terrain]
        if self.map.corners == 4 and _is_line(tile, index):
            self.lined.add(terrain)
            bits = sum(1 << n for n, side in enumerate(tile.sides) if index in side)
            mark = "│" if spot[0] != 1 else "─" if spot[1] != 2 else _LINES[bits] if bits & bits - 1 else "o"
            mark = mark if self.tokens.fancy else {"│": "|", "─": "-", "o": "o"}.get(mark, "+")
        return text(mark, colour(self.map.terrains[terrain].look))

    def _place(self, tile: Tile, index: int, shown: dict[Spot, int], taken: set[Spot]) -> Spot:
        """Where a mark on a patch goes: on one of its own characters, or else where it meets a side."""
        own = [spot for spot, patch in shown.items() if patch == index]
        for side, spots in zip(tile.sides, self.sides, strict=True):
            own += [] if own or index not in side else [spots[side.index(index) * 3 // len(side)]]
        free: Sequence[Spot] = [spot for spot in own or shown if spot not in taken] or own
        return min(free, key=lambda spot: abs(spot[0] - 1) + abs(spot[1] - 2))


def _is_line(tile: Tile, index: int) -> bool:
    """Whether a patch only ever meets a side between two others, as a road does."""
    met = [side for side in tile.sides if index in side]
    return bool(met) and all(index not in (side[0], side[-1]) for side in met)
