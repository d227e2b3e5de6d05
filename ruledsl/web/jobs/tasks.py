"""Long work as values that can be sent to another process, and what comes back from there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from attrs import Factory, frozen

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.play.match import Choice
from ruledsl.play.records import Record
from ruledsl.project.game import Game
from ruledsl.web.errors import Json


@frozen
class RuleSet:
    """The rules as they stood when a job began."""

    name: str
    sources: Sources
    settings: Settings
    files: Mapping[str, str]
    """The page's id for each name in the sources."""
    variants: tuple[str, ...]
    """The ids of those that are ticked."""

    def game(self) -> Game:
        return Game(self.sources, self.settings)


@frozen
class Story:
    """Play that can be opened on the board."""

    rules: RuleSet
    settings: Settings
    moves: tuple[Choice, ...]
    position: int
    """How many of the moves are made before it is shown."""
    caption: str
    scenario: str | None = None
    """The scenario whose position it starts from, in place of setup."""
    failing: Record | None = None
    """The game, if the rules fail in it. It can then be written as a scenario."""


@frozen
class Mend:
    """A remedy that worked, as a variant to put on top of `rules`."""

    rules: RuleSet
    subject: str
    headline: str
    changes: str


@frozen
class Outcome:
    result: Json | None = None
    stories: tuple[Story, ...] = ()
    error: str | None = None
    bots: Mapping[str, bytes] = Factory(dict)
    """Learned bots by name, each pickled."""
    texts: Mapping[str, str] = Factory(dict)
    """The texts whose lines the result points to, by the page's ids."""
    mends: tuple[Mend, ...] = ()
    page: str | None = None
    """A whole report, in HTML."""


@frozen
class Progress:
    doing: str
    share: float | None = None
    so_far: Outcome | None = None
    """What is worth having even if the rest is cancelled."""


Tell = Callable[[Progress], None]


def meter(tell: Tell) -> Callable[[int, int | None, str], None]:
    return lambda done, total, doing: tell(Progress(doing, done / total if total else None))


class Task(Protocol):
    @property
    def title(self) -> str: ...

    def run(self, tell: Tell) -> Outcome: ...
