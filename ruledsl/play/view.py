"""All that one player is given: what they see, what they have heard, and what they may choose."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from attrs import field, frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.machine import views
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Style
from ruledsl.machine.program import MessageKind, Program
from ruledsl.play.naming import Option, name

Viewer = int | Literal["all", "onlooker"]
"""A player's number from 1; or someone who sees every secret; or someone who sees what all players see."""

Value = int | bool | str | None


class Source(NamedTuple):
    """What an event was worded from."""

    message: int
    values: tuple[int, ...]
    forced: bool
    """Whether it tells of a choice which the hearer knows to have had one option."""


@frozen
class Event:
    """A line of narration, and the line of the rules that it comes from."""

    text: str
    rule: str
    line: int
    file: str
    kind: MessageKind
    turn: int
    """0 during setup."""
    source: Source | None = field(default=None, eq=False, repr=False)

    def __str__(self) -> str:
        return self.text

    def as_json(self) -> dict[str, str | int]:
        return {"text": self.text, "rule": self.rule, "line": self.line}


@frozen
class Score:
    name: str
    values: tuple[int | None, ...]
    """Each player's, in seat order, or else just the table's. None where the viewer cannot tell."""
    personal: bool


@frozen
class Outcome:
    why: str
    """Why the game ended as it did, or "" if the rules give no hint."""
    scores: tuple[Score, ...]


@frozen
class View:
    viewer: Viewer
    turns: int
    current: int
    """The player whose turn it is."""
    deciding: int | None
    """The player who must choose now."""
    values: Mapping[str, Value]
    """By label, such as `player 1's height`. What the viewer may not see is left out."""
    piles: Mapping[str, views.PileView]
    events: tuple[Event, ...]
    decision: str
    """The name of the decision. This and the next three are empty unless it is the viewer's."""
    question: str
    options: tuple[Option, ...]
    barred: tuple[tuple[str, str], ...]
    """Options that are ruled out just now, each with the condition that does it."""
    raw: views.View = field(repr=False, eq=False)
    """The same state in the machine's numbers, for drawing."""
    so_far: tuple[str, ...] = ()
    """In a move of several steps, the options that the viewer has taken at the earlier ones."""
    outcome: Outcome | None = None
    """Once the game is over."""


def seat_of(program: Program, viewer: Viewer) -> int:
    """The viewer as the machine counts: seats from 0, `ALL_SEEING` or `ONLOOKER`."""
    if viewer in ("all", "onlooker"):
        return views.ALL_SEEING if viewer == "all" else views.ONLOOKER
    if not isinstance(viewer, int) or not 1 <= viewer <= program.players:
        raise RuledslError(f"there is no player {viewer!r}: they are numbered from 1 to {program.players}")
    return viewer - 1


def is_unseen_card(program: Program, view: View, value: int) -> bool:
    """Whether a value is a card that the viewer does not know to be in its pile."""
    for deck in program.decks:
        pile, kind = divmod(value - deck.first, len(deck.cards))
        if 0 <= pile < len(deck.piles):
            return deck.cards[kind] not in view.piles[deck.piles[pile].label].cards
    return False


def named_values(program: Program, raw: views.View) -> dict[str, Value]:
    return {
        label: _plain(program, value, variable.style)
        for variable in program.variables
        if not variable.internal
        for label in variable.labels
        if (value := raw.values[label]) is not None
    }


def _plain(program: Program, value: int, style: Style) -> Value:
    if value == NONE:
        return None
    if style.kind == "truth":
        return bool(value)
    return name(program, value, style) if value >= FIRST_SYMBOL or style.kind == "set" else value
