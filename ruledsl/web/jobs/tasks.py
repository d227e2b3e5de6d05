"""Long work as values that can be sent to another process, and what comes back from there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from attrs import Factory, frozen

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.play.match import Choice
from ruledsl.web.errors import Json

Files = Mapping[str, str]
"""The page's id for each name in a game's sources."""


@frozen
class Progress:
    doing: str
    share: float | None = None


@frozen
class Story:
    """Play that can be opened on the board."""

    sources: Sources
    settings: Settings
    moves: tuple[Choice, ...]
    position: int
    """How many of the moves are made before it is shown."""
    caption: str
    scenario: str | None = None
    """The scenario whose position it starts from, in place of setup."""


@frozen
class Outcome:
    result: Json | None = None
    stories: tuple[Story, ...] = ()
    error: str | None = None
    bots: Mapping[str, bytes] = Factory(dict)
    """Learned bots by name, each pickled."""


Tell = Callable[[Progress], None]


class Task(Protocol):
    @property
    def title(self) -> str: ...

    def run(self, tell: Tell) -> Outcome: ...
