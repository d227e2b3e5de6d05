"""Builds a scene: the one place that decides which facts are shown and which pieces are alike.

It reads the position only through a view, so a scene holds nothing that the viewer may not know.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from attrs import evolve

from ruledsl.drawing.boards import empty_boards
from ruledsl.drawing.cards import build_pile
from ruledsl.drawing.looks import field_fact, look, printed, spoken, worded_fact
from ruledsl.drawing.scene import (
    Board,
    Fact,
    Link,
    Panel,
    Piece,
    Pile,
    Scene,
    Space,
    Stack,
    Supply,
    Thing,
)
from ruledsl.drawing.tiles import build_map
from ruledsl.machine import layout as rules
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Style
from ruledsl.machine.program import PLAIN, Program
from ruledsl.play.view import View
from ruledsl.play.words import Words

_STATUS = {"elimination": "out", "turns to miss": "misses a turn", "extra turns": "has an extra turn"}
"""The engine's internal variables that players want to know about, with the words for each."""
_TALLEST_STACK = 12
_ENTRIES_DRAWN = 40
"""Of a longer list, only the entries that hold something or can be chosen are shown."""


def build_scene(program: Program, view: View) -> Scene:
    builder = _Builder(program, view)
    boards = tuple(map(builder.in_play, empty_boards(program)))
    panels, tiles = builder.panels(), build_map(program, view, builder.facts)
    if not (boards or tiles) and not any(
        each.facts or each.things or each.supplies or each.piles for each in panels
    ):
        # A value of none is left out as clutter, but a blank picture would look like a fault.
        panels = tuple(evolve(each, facts=builder.unset_facts(each.key)) for each in panels)
    return Scene(
        view.viewer, boards, builder.pieces(), panels, tiles, builder.words.goal, builder.words.scores
    )


def key_of(program: Program, value: int, style: Style) -> int | None:
    """The key of what a value stands for. A plain number stands for nothing, even on a numbered board."""
    is_space = style.kind == "space" and program.board_of(value) is not None
    return value if is_space or (value >= FIRST_SYMBOL and style.kind != "set") else None


def _placed_kinds(program: Program) -> set[str]:
    return {each.kind for each in program.variables if each.name == "place" and each.kind != "space"}


class _Slot(NamedTuple):
    """One holder's value of a variable."""

    variable: rules.Variable
    label: str
    value: int | None
    """None if the viewer may not see it."""
    seen_by_none: bool


class _Builder:
    def __init__(self, program: Program, view: View) -> None:
        self.program, self.view, self.words = program, view, Words(program, view)
        self.offered = {option.value for option in view.options}
        self.seats = {
            kind.first + index: seat + 1
            for kind in program.kinds
            for index, seat in enumerate(kind.owners)
            if seat is not None
        }
        self.slots: dict[int, list[_Slot]] = defaultdict(list)
        self.space_slots: dict[int, list[_Slot]] = defaultdict(list)
        """Apart from `slots`, because a numbered space can have the same value as another holder."""
        for each in program.variables:
            by_holder = self.space_slots if each.kind in ("space", "corner") else self.slots
            for holder, label, viewers in zip(each.holders, each.labels, each.viewers, strict=True):
                by_holder[holder].append(_Slot(each, label, view.raw.values[label], not viewers))
        self.piles: dict[int, list[tuple[rules.Deck, int]]] = defaultdict(list)
        for deck in program.decks:
            for index, pile in enumerate(deck.piles):
                self.piles[pile.holder].append((deck, index))
        if (tiles := program.map) is not None:  # The map shows its own pile.
            deck = program.decks[tiles.deck]
            self.piles[deck.piles[tiles.pile].holder].remove((deck, tiles.pile))
        placed = _placed_kinds(program)
        self.placed = [kind for kind in program.kinds if kind.name in placed]
        self.alike = {kind.name for kind in self.placed if self._are_alike(kind)}

    # --- Boards -------------------------------------------------------------------------------------

    def in_play(self, board: Board) -> Board:
        return evolve(
            board,
            spaces=tuple(map(self._space, board.spaces)),
            links=tuple(map(self._link, board.links)),
            corners=tuple(map(self._space, board.corners)),
            edges=tuple(map(self._link, board.edges)),
        )

    def _link(self, link: Link) -> Link:
        if link.key is None:
            return link
        facts = [evolve(fact, minor=fact.value == "0") for fact in self.facts(link.key)]
        return evolve(link, facts=(*facts, *link.facts), owner=next((f.seat for f in facts if f.seat), None))

    def _space(self, space: Space) -> Space:
        slots = sorted(self.space_slots[space.key], key=lambda slot: slot.seen_by_none)
        piles = self._piles(space.key)
        facts = [fact for slot in slots if (fact := self._slot_fact(slot))]
        names = (deck.piles[index].name for deck, index in self.piles[space.key])
        facts += [
            worded_fact(self.program, name, str(pile.size)) for name, pile in zip(names, piles, strict=True)
        ]
        facts = [evolve(fact, minor=True) if fact.value == "0" else fact for fact in facts]
        owner = next((fact.seat for fact in facts if fact.seat), None)
        return evolve(
            space, facts=(*facts, *space.facts), piles=piles, owner=owner, text=self.words.space(space.key)
        )

    # --- Pieces -------------------------------------------------------------------------------------

    def pieces(self) -> tuple[Piece, ...]:
        return tuple(self._piece(kind, index) for kind in self.placed for index in range(kind.count))

    def _are_alike(self, kind: rules.Kind) -> bool:
        """Pieces with nothing but a public place, several to an owner, are alike unless one is on offer."""
        own = self._properties(kind)
        plain = kind.role == "piece" and len(own) == 1 and set(own[0].viewers) == {self.program.everyone}
        return plain and kind.count > len(set(kind.owners)) and self.offered.isdisjoint(kind.values)

    def _piece(self, kind: rules.Kind, index: int) -> Piece:
        program, key = self.program, kind.first + index
        known = {slot.variable.name: slot for slot in self.slots[key] if slot.value not in (None, NONE)}
        place = known["place"].value if "place" in known else None
        seat, alike, stack, heading = self.seats.get(key), kind.name in self.alike, None, None
        if (slot := known.get(program.looks.get(kind.name, {}).get("stack", ""))) and slot.value is not None:
            stack = Stack(
                spoken(slot.variable.name), slot.value, min(_TALLEST_STACK, slot.variable.values[-1])
            )
        if (slot := known.get("heading")) and slot.value is not None:
            heading = program.name(slot.value)
        return Piece(
            key=key,
            name=spoken(program.name(key)),
            kind=spoken(kind.name),
            seat=seat,
            place=place,
            number=index + 1 if kind.count > 1 and not alike else None,
            alike=alike,
            has_siblings=seat is not None and kind.owners.count(seat - 1) > 1,
            look=look(program, program.name(key)),
            kind_look=look(program, kind.name),
            stack=stack,
            heading=heading,
            facing=self._facing(place, heading) if seat and heading else None,
        )

    def _facing(self, place: int | None, heading: str) -> int | None:
        board = None if place is None else self.program.board_of(place)
        if board is None or board.shape != "track" or place is None:
            return None
        return place + (1 if heading == board.directions[0] else -1)

    # --- Panels -------------------------------------------------------------------------------------

    def panels(self) -> tuple[Panel, ...]:
        return tuple(
            self._panel(kind, index)
            for role in ("player", "team", "table")
            for kind in self.program.kinds
            if kind.role == role
            for index in range(kind.count)
        )

    def _panel(self, kind: rules.Kind, index: int) -> Panel:
        """A player's panel also lists what they own, and the table's lists what nobody owns."""
        program, key = self.program, kind.first + index
        seat, team = self.seats.get(key), program.teams[index] if kind.role == "team" else 0
        things, supplies, piles = list[Thing](), list[Supply](), list(self._piles(key))
        for held in (each for each in program.kinds if each.role in ("piece", "list") and not team):
            own = [thing for thing in held.values if self.seats.get(thing) == seat]
            piles += [pile for thing in own for pile in self._piles(thing, full_name=True)]
            if held.name not in self.alike:
                things += self._things(held, own)
            elif own:
                supplies.append(self._supply(held, own))
        for links in (each for each in program.kinds if each.role == "link" and not team):
            own = [link for link in links.values if self.seats.get(link) == seat]
            piles += [pile for link in own for pile in self._piles(link, full_name=True)]
        name = "table" if kind.role == "table" else program.name(key)
        return Panel(
            key=key,
            name=spoken(name),
            role=kind.role,
            seat=seat,
            members=tuple(each + 1 for each in range(program.players) if team >> each & 1),
            look=look(program, name, kind.name),
            facts=self.facts(key),
            things=tuple(things),
            supplies=tuple(supplies),
            piles=tuple(piles),
        )

    def _supply(self, kind: rules.Kind, pieces: list[int]) -> Supply:
        places = (
            slot.value for piece in pieces for slot in self.slots[piece] if slot.variable.name == "place"
        )
        spare = sum(place == NONE for place in places)
        return Supply(spoken(kind.name), pieces[0], spare, look(self.program, kind.name).symbol)

    def _things(self, kind: rules.Kind, keys: list[int]) -> list[Thing]:
        # A short list is shown whole if its entries have a property that some player sees.
        visible = any(any(each.viewers) for each in self._properties(kind))
        whole = kind.role == "list" and kind.count <= _ENTRIES_DRAWN and visible
        # An option without fields is not listed, because that would only repeat its button.
        offered = self.offered if any(kind.fields) else set()
        things = []
        for key in keys:
            name, facts = self.program.name(key), self.facts(key)
            if facts or whole or key in offered:
                fields = kind.fields[key - kind.first] if kind.fields else {}
                facts += tuple(field_fact(self.program, *field) for field in fields.items())
                things.append(
                    Thing(
                        key,
                        printed(self.program, name),
                        kind.name,
                        look(self.program, name, kind.name),
                        facts,
                        self.words.text(name),
                    )
                )
        return things

    # --- Facts and piles ----------------------------------------------------------------------------

    def _properties(self, kind: rules.Kind) -> list[rules.Variable]:
        return [each for each in self.program.variables if each.kind == kind.name and not each.internal]

    def facts(self, holder: int) -> tuple[Fact, ...]:
        return tuple(fact for slot in self.slots[holder] if (fact := self._slot_fact(slot)))

    def unset_facts(self, holder: int) -> tuple[Fact, ...]:
        """The properties that the viewer can see to be none."""
        unset = (slot for slot in self.slots[holder] if slot.value == NONE and not slot.variable.internal)
        return tuple(worded_fact(self.program, slot.label.rpartition("'s ")[2], "none") for slot in unset)

    def _slot_fact(self, slot: _Slot) -> Fact | None:
        """None for what is not shown: a mark that is off, a value of none, or a value that nobody sees."""
        program, variable, value = self.program, slot.variable, slot.value
        name = slot.label.rpartition("'s ")[2]
        if variable.internal:
            return (
                worded_fact(program, _STATUS[variable.name], "")
                if value and variable.name in _STATUS
                else None
            )
        if value is None:
            return None if slot.seen_by_none else evolve(worded_fact(program, name, "?"), secret=True)
        if variable.style.kind == "truth":
            return worded_fact(program, name, "") if value else None
        if value == NONE:
            return (
                worded_fact(program, "off the board", "")
                if variable.name == "place" and program.boards
                else None
            )
        is_set = variable.style.kind == "set"
        words = program.name(value, variable.style if is_set else PLAIN)
        fact = worded_fact(program, "on" if variable.name == "place" else name, words)
        return fact if is_set else evolve(fact, seat=self.seats.get(value))

    def _piles(self, holder: int, *, full_name: bool = False) -> tuple[Pile, ...]:
        return tuple(
            build_pile(self.program, self.view, deck, index, full_name=full_name)
            for deck, index in self.piles[holder]
        )
