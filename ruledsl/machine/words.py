"""A game's words for players, as a program keeps them. `play/words.py` reads them out.

Their expressions have tables and functions of their own, so the instructions are the same without them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic, TypeVar

from attrs import Factory, frozen

from ruledsl.diagnostics import Span
from ruledsl.machine.instructions import Expr, Function, Style

_V = TypeVar("_V")

PLAYER_VAR, SUBJECT_VAR = 1, 2
"""The variables that hold the player who is meant, and the card, entry or space that a text is about."""


@frozen
class Blank:
    """A value between braces. A bundle has a term for each good."""

    terms: tuple[tuple[Expr, Style], ...]
    written: str


Template = tuple[str | _V, ...]


@frozen
class Caption(Generic[_V]):
    kind: str
    """What its subject is: `card`, `space`, `option`, `property` and so on."""
    template: Template[_V]


@frozen
class Measure(Generic[_V]):
    """A score. One that is not `personal` is the whole table's."""

    name: str
    value: _V
    personal: bool
    lowest_wins: bool = False


@frozen
class Ending(Generic[_V]):
    condition: str
    """What leads to it, as the rules have it."""
    winner: str
    """Who wins, as the rules have it."""
    ranking: tuple[Measure[_V], ...]
    """What the players are compared by, with the tie-breaks."""


@frozen
class Wordbook(Generic[_V]):
    """The checker's holds typed values, and the program's holds a `Blank` for each."""

    goal: Template[_V] = ()
    scores: tuple[Measure[_V], ...] = ()
    declares_scores: bool = False
    """If not, `scores` is taken from an ending that compares the players."""
    captions: Mapping[str, Caption[_V]] = Factory(dict)
    spaces: Mapping[int, str] = Factory(dict)
    """For a space that has a caption by its number, that caption's name."""
    cards: Mapping[str, tuple[Template[_V], ...]] = Factory(dict)
    """By deck, the whole text of each kind of card."""
    pictures: Mapping[tuple[str, str], str] = Factory(dict)
    """By deck and card, a path that starts where the names of the rule files do."""
    endings: Mapping[Span, Ending[_V]] = Factory(dict)
    """By their lines."""
    meanings: Mapping[str, str] = Factory(dict)
    """For each adjective that is defined, its condition as it is written."""
    causes: Mapping[str, str] = Factory(dict)
    """For a rule that waits for one card or one kind of space, that one's name."""
    tables: tuple[tuple[int, ...], ...] = ()
    functions: tuple[Function, ...] = ()
