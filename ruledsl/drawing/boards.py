"""The boards as the rules print them, without anything that changes in play."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from attrs import evolve

from ruledsl.drawing.layout import Layout
from ruledsl.drawing.looks import field_fact, look, printed, spoken
from ruledsl.drawing.scene import Board, Link, LinkKind, Space, SpaceKind
from ruledsl.machine import layout as rules
from ruledsl.machine.program import Program
from ruledsl.play.words import Words

_Value = TypeVar("_Value")
_Kinds = Mapping[SpaceKind, set[int]]


@lru_cache(maxsize=8)
def empty_boards(program: Program) -> tuple[Board, ...]:
    """Those that all players share, and then each seat's own."""
    shared = (board for board in program.boards if not board.corners)
    boards = (each for board in shared for each in _copies(program, board))
    return tuple(sorted(boards, key=lambda board: board.seat or 0))


def _copies(program: Program, whole: rules.Board) -> Iterator[Board]:
    corners = next((each for each in program.boards if each.corners and each.name == whole.name), None)
    if whole.copies is None:
        yield _board(program, whole, corners, None)
        return
    for seat in range(program.players):
        own = corners and _copy(corners, seat, program.players)
        yield _board(program, _copy(whole, seat, program.players), own, seat + 1)


def _copy(board: rules.Board, index: int, copies: int) -> rules.Board:
    size = board.count // copies
    spaces = board.spaces[index * size :][:size]

    def own(values: Mapping[int, _Value]) -> dict[int, _Value]:
        return {space: value for space, value in values.items() if space in spaces}

    return evolve(
        board,
        first=spaces.start,
        count=size,
        kinds={name: tuple(at for at in kind if at in spaces) for name, kind in board.kinds.items()},
        links=tuple(link for link in board.links if link.start in spaces),
        positions=own(board.positions),
        fields={name: own(values) for name, values in board.fields.items()},
    )


def _board(program: Program, board: rules.Board, corners: rules.Board | None, seat: int | None) -> Board:
    layout = Layout(board, int(program.looks.get(board.name, {}).get("columns", 0)), corners)
    links = {each.name: _link_kind(program, each.name) for each in board.links}
    kinds = _kinds(
        program, {name: kind for name, kind in board.kinds.items() if name not in links}, board.count
    )
    places = (each for each in program.variables if each.name == "place" and each.kind != "space")
    stood_on = any(board.first in each.values for each in places)
    players = next(kind for kind in program.kinds if kind.role == "player")
    drawn = Board(
        name=spoken(board.name),
        seat=seat,
        shape=board.shape,
        layout=layout,
        colour=look(program, board.name).colour,
        plain=look(program, "space"),
        kinds=tuple(kinds),
        link_kinds=tuple(links.values()),
        spaces=_spaces(program, board, kinds, links),
        links=_links(program, board, seat, {}),
        road=tuple(layout.road()) if stood_on or board.shape == "loop" else (),
        stood_on=stood_on,
        claimable=any(
            each.kind == "space" and board.first in each.holders and each.values[0] in players.values
            for each in program.variables
            if each.values
        ),
    )
    if corners is None:
        return drawn
    edges = next(kind for kind in program.kinds if kind.name == "edge")
    of_corners, of_edges = _kinds(program, corners.kinds, 0), _kinds(program, edges.marked, 0)
    return evolve(
        drawn,
        kinds=(*kinds, *of_corners, *of_edges),
        corners=_spaces(program, corners, of_corners, {}),
        edges=_links(program, corners, seat, of_edges),
    )


def _link_kind(program: Program, name: str) -> LinkKind:
    return LinkKind(spoken(name), look(program, name), Words(program).text(name))


def _kinds(program: Program, kinds: Mapping[str, Sequence[int]], everywhere: int) -> _Kinds:
    return {
        SpaceKind(
            spoken(name), look(program, name), len(members) == everywhere, Words(program).text(name)
        ): set(members)
        for name, members in kinds.items()
        if members
    }


def _name(program: Program, value: int) -> str:
    """What it is called on its own board."""
    return program.short_names.get(value) or program.name(value)


def _spaces(
    program: Program, board: rules.Board, kinds: _Kinds, links: Mapping[str, LinkKind]
) -> tuple[Space, ...]:
    # A network's links are its roads. On other boards a link also marks the space where it starts.
    starts = {
        (each.name, each.start) for each in board.links if board.shape != "network" and not each.both_ways
    }
    # These fields only repeat what the drawing shows.
    geometry = {*board.directions, *links, "row", "column"}
    fields = {name: values for name, values in board.fields.items() if name not in geometry}
    return tuple(
        Space(
            space,
            printed(program, _name(program, space)),
            look(program, _name(program, space)),
            tuple(kind for kind, members in kinds.items() if space in members),
            tuple(kind for name, kind in links.items() if (name, space) in starts),
            tuple(field_fact(program, name, each[space]) for name, each in fields.items() if space in each),
        )
        for space in board.spaces
    )


def _links(program: Program, board: rules.Board, seat: int | None, kinds: _Kinds) -> tuple[Link, ...]:
    things = {kind.name: kind for kind in program.kinds if kind.role == "link"}
    indices = {
        name: (index for index, owner in enumerate(kind.owners) if seat is None or owner == seat - 1)
        for name, kind in things.items()
    }
    found = []
    for each in board.links:
        kind = _link_kind(program, each.name)
        link = Link(kind, each.start, each.end, each.both_ways, each.one_way)
        if each.name in things:
            index = next(indices[each.name])
            key, fields = things[each.name].first + index, things[each.name].fields[index]
            link = evolve(
                link,
                key=key,
                name=printed(program, _name(program, key)),
                kinds=tuple(marked for marked, members in kinds.items() if key in members),
                facts=tuple(field_fact(program, *field) for field in fields.items()),
            )
        found.append(link)
    return tuple(found)
