"""What never changes about each symbol and space: its name, its traits and its neighbours."""

from __future__ import annotations

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from attrs import Factory, define

from ruledsl.machine.instructions import FIRST_SYMBOL
from ruledsl.machine.layout import Board, Kind
from ruledsl.machine.program import Program

_LONG_TEXT = 60
_WHOLE = re.compile(r"-?\d{1,9}")
_REACH = 3
"""Along the lines of a square grid, and along a track."""
_NEAR, _NEAREST = 1.2, 14
"""On a grid of hexes or with corners, within this distance. No more than so many, there or on a network."""
_CROWDED = 8
"""Of a neighbour's properties, only so many are told."""


@lru_cache(maxsize=2**16)
def key(*parts: object) -> int:
    """A name as 64 bits. It outlasts edits to the rules, so a bot can learn on from an earlier one."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@define
class Thing:
    key: int
    owner: int = -1
    place: int = 0
    brief: list[tuple[int, float]] = Factory(list)
    traits: list[tuple[int, float]] = Factory(list)
    """Besides the brief ones."""
    near: list[tuple[object, int]] = Factory(list)
    """How each neighbour lies, and its value."""

    def describe(self, fields: Mapping[str, str]) -> None:
        for name, text in fields.items():
            if _WHOLE.fullmatch(text):
                self.brief += [(key(name), max(-1000, min(int(text), 1000)))] * (text != "0")
                self.traits.append((key(name, text), 1))
            elif len(text) <= _LONG_TEXT and text != "false" and name != "text":
                # A list of abilities, such as "guard, heals 2", is told word by word.
                words = [piece.split() for piece in text.split(",") if piece.strip()]
                listed = [(key(name, first), 1.0) for first, *_ in words]
                (self.traits if name == "name" else self.brief).extend(listed)
                self.traits += [(key(name, *each), 1) for each in words if len(each) > 1]


def things(program: Program) -> dict[int, Thing]:
    """By value: every symbol in order, and then the spaces of a numbered board."""
    found = {FIRST_SYMBOL + index: Thing(key(name)) for index, name in enumerate(program.symbols)}
    for each in program.kinds:
        _describe_kind(program, each, found)
    for board in program.boards:
        _describe_board(program, board, found)
    for deck in program.decks:
        for kind, fields in enumerate(deck.fields):
            card = Thing(key(deck.name, deck.card_name(kind)))
            card.describe({name: text for name, text in fields.items() if name not in deck.notes})
            for index, pile in enumerate(deck.piles):
                owner = found[pile.holder].owner if pile.holder in found else -1
                place = key(pile.name, found[pile.holder].key if pile.holder in found else 0)
                value = deck.first + index * len(deck.cards) + kind
                found[value] = Thing(card.key, owner, place, card.brief, card.traits)
    if (tiles := program.map) is not None:
        for kind, face in enumerate(tiles.faces):
            first, copies = tiles.firsts[kind], program.decks[tiles.deck].copies[kind]
            for offset, terrain in enumerate(face.terrains * copies):
                patch = found[tiles.patches[first + offset]]
                patch.key = key("patch", program.name(terrain))
                patch.brief.append((patch.key, 1))
    for value, lying, other in _neighbours(program):
        found[value].near.append((lying, other))
        found[value].traits += [(key(lying, name), size) for name, size in found[other].brief[:_CROWDED]]
    return found


def _describe_kind(program: Program, kind: Kind, found: dict[int, Thing]) -> None:
    owned: dict[int | None, int] = defaultdict(int)
    for index, (value, owner) in enumerate(zip(kind.values, kind.owners, strict=True)):
        thing = found[value]
        if kind.role == "team" and program.teams[index]:
            thing.key, thing.owner = (
                key(kind.name),
                (program.teams[index] & -program.teams[index]).bit_length() - 1,
            )
        elif kind.role == "site":
            thing.key = key(kind.name)
        elif owner is not None:
            thing.key, thing.owner = key(kind.name, owned[owner]), owner
            owned[owner] += 1
        thing.describe(kind.fields[index] if kind.fields else {})
    for name, values in kind.marked.items():
        for value in values:
            found[value].brief.append((key(name), 1))


def _describe_board(program: Program, board: Board, found: dict[int, Thing]) -> None:
    each = board.count // (1 if board.copies is None else program.players)
    for index, value in enumerate(board.spaces):
        thing = found.setdefault(value, Thing(key(board.name, value)))
        if board.copies is not None:
            thing.key, thing.owner = key(board.name, board.corners, index % each), index // each
        thing.describe({name: texts[value] for name, texts in board.fields.items() if value in texts})
    for name, values in board.kinds.items():
        for value in values:
            found[value].brief.append((key(name), 1))


def _neighbours(program: Program) -> Iterator[tuple[int, object, int]]:
    """A space or link, how another lies from it, and that other."""
    links = [kind for kind in program.kinds if kind.role == "link"]
    planes: dict[tuple[str, int], dict[int, tuple[str, float, float]]] = defaultdict(dict)
    for board in program.boards:
        each = board.count // (1 if board.copies is None else program.players)
        with_corners = any(other.corners and other.name == board.name for other in program.boards)
        joined = _link_values(board, links)
        if board.shape == "hexgrid" or with_corners:
            sort = "corner" if board.corners else "space"
            for value, (across, down) in board.positions.items():
                planes[board.name, (value - board.first) // each][value] = sort, across, down
            for value, (start, end) in joined.items():
                (x, y), (u, v) = board.positions[start], board.positions[end]
                planes[board.name, (start - board.first) // each][value] = "edge", (x + u) / 2, (y + v) / 2
        elif board.shape == "grid":
            yield from _along_lines(board, each)
        elif board.shape == "network":
            yield from _over_links(board, joined)
        else:
            steps = [step for step in range(-_REACH, _REACH + 1) if step]
            yield from (
                (at, step, at + step) for at in board.spaces for step in steps if at + step in board.spaces
            )
    for plane in planes.values():
        yield from _by_distance(plane)


def _link_values(board: Board, kinds: list[Kind]) -> dict[int, tuple[int, int]]:
    found: dict[int, tuple[int, int]] = {}
    for kind in kinds:
        ends = [(link.start, link.end) for link in board.links if link.name == kind.name]
        if len(ends) == kind.count:
            found.update(zip(kind.values, ends, strict=True))
    return found


def _along_lines(board: Board, each: int) -> Iterator[tuple[int, object, int]]:
    at = {((value - board.first) // each, *place): value for value, place in board.positions.items()}
    ways = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1) if across or down]
    offsets = [(across * far, down * far) for across, down in ways for far in range(1, _REACH + 1)]
    for (copy, x, y), value in at.items():
        for across, down in offsets:
            if (other := at.get((copy, x + across, y + down))) is not None:
                yield value, (across, down), other


def _over_links(board: Board, joined: Mapping[int, tuple[int, int]]) -> Iterator[tuple[int, object, int]]:
    near: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for link in board.links:
        near[link.start].append(("neighbour", link.end))
        near[link.end].append(("neighbour", link.start))
    for value, ends in joined.items():
        for end in ends:
            near[end].append(("link", value))
    for value, ends in joined.items():
        onward = [("onward", it) for end in ends for how, it in near[end] if how == "link" and it != value]
        near[value] = [*(("end", end) for end in ends), *onward]
    yield from ((value, how, other) for value, others in near.items() for how, other in others[:_NEAREST])


def _by_distance(plane: Mapping[int, tuple[str, float, float]]) -> Iterator[tuple[int, object, int]]:
    cells: dict[tuple[int, int], list[int]] = defaultdict(list)
    for value, (_, x, y) in plane.items():
        cells[int(x // _NEAR), int(y // _NEAR)].append(value)
    for (column, row), values in cells.items():
        around = [it for i in (-1, 0, 1) for j in (-1, 0, 1) for it in cells.get((column + i, row + j), ())]
        for value in values:
            apart = sorted((round(math.dist(plane[value][1:], plane[it][1:]), 1), it) for it in around)
            # Cut between two distances, so that all that lie alike are told alike.
            edge = apart[_NEAREST + 1][0] if len(apart) > _NEAREST + 1 else math.inf
            yield from ((value, (plane[it][0], far), it) for far, it in apart[1:] if far < min(edge, _NEAR))
