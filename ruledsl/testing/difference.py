"""Finds the shortest play in which a variant and its base behave differently."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.play.game import Game
from ruledsl.play.records import Record
from ruledsl.play.view import Event
from ruledsl.testing.changes import Change, text_changes
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.pairs import Aspect, Contrast, PairWorld
from ruledsl.testing.ranges import Ranges, Setting
from ruledsl.testing.report import checked_seed
from ruledsl.testing.search import EXAMPLES
from ruledsl.testing.shrinking import shorten
from ruledsl.testing.walks import Levels, by_levels, novel, play_on, roam
from ruledsl.testing.worlds import Point, affordable

_STEPS = 750
"""For each example, with the plainest settings. All the others together get as much again."""
_SETTINGS = 8
_SHRINK_STEPS = 150_000


@frozen
class Difference:
    unit: str
    seed: int
    changes: tuple[Change, ...] = ()
    """In the text."""
    aspect: Aspect | None = None
    """How play differs, if it does."""
    contrasts: tuple[Contrast, ...] = ()
    settings: Settings | None = None
    turns: int | None = None
    events: tuple[Event, ...] = ()
    """The story with the variant."""
    base_events: tuple[Event, ...] = ()
    record: Record | None = None
    base_record: Record | None = None
    shortest: bool = False
    """Whether all play of fewer turns, with these settings, was tried."""
    tried: tuple[Settings, ...] = ()
    games: int = 0
    steps: int = 0
    exhausted: int = 0
    """The turns within which all play was tried, with the first of the settings."""
    proved: bool = False
    """Whether every position was tried, with each of the settings."""

    @property
    def differs(self) -> bool:
        return self.aspect is not None

    def forked(self) -> tuple[tuple[Event, ...], tuple[Event, ...], tuple[Event, ...]]:
        """The story as far as it is common, then the rest of the base's, and the rest of the variant's.

        It forks only in the last turn. Words that differ before that are no difference in play.
        """
        last = [
            tuple(e for e in events if e.turn == self.turns) for events in (self.base_events, self.events)
        ]
        alike = enumerate(zip(*last, strict=False))
        skip = next((at for at, (one, other) in alike if one.text != other.text), min(map(len, last)))
        return self.events[: len(self.events) - len(last[1]) + skip], last[0][skip:], last[1][skip:]

    def as_json(self) -> dict[str, object]:
        return {
            "differs": self.differs,
            "turns": self.turns,
            "events": [event.as_json() for event in self.events],
            "base_events": [event.as_json() for event in self.base_events],
            "aspect": self.aspect,
            "contrasts": [{"what": c.what, "base": c.base, "variant": c.variant} for c in self.contrasts],
            "players": self.settings and self.settings.players,
            "parameters": self.settings and dict(self.settings.parameters),
            "shortest": self.shortest,
            "changes": [change.as_json() for change in self.changes],
            "seed": self.seed,
            "searched": {
                "settings": len(self.tried),
                "games": self.games,
                "steps": self.steps,
                "exhausted_turns": self.exhausted,
                "every_position": self.proved,
            },
        }


def diff(
    base: Game,
    variant: Game,
    *,
    examples: int = EXAMPLES,
    seed: int | None = None,
    max_turns: int = limits.DEFAULT_MAX_TURNS,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Difference:
    """Tries the defaults first, and then other player counts and parameters that neither was loaded with.

    Raises `Cancelled` soon after `cancelled()` is true.
    """
    seed = checked_seed(seed, examples, max_turns)
    found = compare(base, variant, examples, seed, max_turns, Hooks(progress, cancelled), _SHRINK_STEPS)
    return evolve(found, changes=tuple(text_changes(base.sources, variant.sources)))


def compare(
    base: Game, variant: Game, examples: int, seed: int, max_turns: int, hooks: Hooks, shrinking: int
) -> Difference:
    pairs, budget = _Pairs(base, variant), affordable(examples * _STEPS)
    settings = pairs.settings()
    share = budget // max(2, len(settings) - 1)
    looks: dict[Setting, _Look] = {}

    def differs_with(setting: Setting) -> bool:
        if setting not in looks and (games := pairs.compiled(setting)) is not None:
            hooks.tell(min(len(looks), len(settings)), len(settings), "Comparing")
            world = PairWorld(*games, max_turns, hooks)
            looks[setting] = _look(world, share if looks else budget, seed + len(looks))
        return setting in looks and looks[setting].point is not None

    found = next(filter(differs_with, settings), None)
    while found and (plainer := next(filter(differs_with, pairs.plainer(found)), None)):
        found = plainer
    result = Difference(
        variant.program.unit,
        seed,
        tried=tuple(map(pairs.mine.settings, looks)),
        games=sum(look.games for look in looks.values()),
        steps=sum(look.world.steps for look in looks.values()),
        exhausted=next((look.every.turns for look in looks.values()), 0),
        proved=found is None
        and all(look.every.complete and not look.world.cut_off for look in looks.values()),
    )
    if found is None:
        return result
    world, every, point, _ = looks[found]
    assert point is not None
    shortest = every.complete
    if not shortest:
        hooks.tell(0, 1, "Shortening the story")
        point, shortest = shorten(world, point, _differs, affordable(shrinking), seed)
    return _told(evolve(result, shortest=shortest, settings=pairs.mine.settings(found)), world, point)


class _Look(NamedTuple):
    world: PairWorld
    every: Levels
    point: Point | None
    games: int


def _look(world: PairWorld, steps: int, seed: int) -> _Look:
    every = by_levels(world, _differs, steps // 4)
    if every.best is not None or every.complete:
        return _Look(world, every, every.best, 0)
    return _Look(world, every, *_look_further(world, steps // 4, seed))


def _differs(point: Point) -> bool:
    return point.found is not None


def _look_further(world: PairWorld, steps: int, seed: int) -> tuple[Point | None, int]:
    generator, stop, games = Generator.stream(seed, 0, 0), world.steps + steps * 3 // 2, 0
    while world.steps < stop:
        games += 1
        if _differs(point := play_on(world, world.start(), generator.next(), steps // 4)):
            return point, games
    found = by_levels(world, _differs, steps * 3 // 4, None, novel(world)).best
    return found or next(roam(world, seed, steps * 3 // 4), None), games


def _told(result: Difference, world: PairWorld, point: Point) -> Difference:
    base, variant = world.narrated(point)
    return evolve(
        result,
        aspect=point.found.aspect,
        contrasts=point.found.contrasts,
        turns=point.turns,
        events=variant.events(),
        base_events=base.events(),
        record=Record.of(variant),
        base_record=Record.of(base),
    )


class _Pairs:
    """Both games with the same settings. A parameter that only one of them has is set in that one."""

    def __init__(self, base: Game, variant: Game) -> None:
        self.theirs, self.mine = Ranges(base), Ranges(variant)
        self.players = [players for players in self.mine.players if players in self.theirs.players]
        if not self.players:
            raise RuledslError("the two games have no number of players in common")

    def settings(self) -> list[Setting]:
        """Every number of players, and then a few settings that are far from the defaults."""
        plain = [Setting(players) for players in self.players]
        others = (each for each in self.mine.spread() if each.changes and each.players in self.players)
        return plain + list(others)[: max(_SETTINGS - len(plain), _SETTINGS // 2)]

    def plainer(self, setting: Setting) -> Iterator[Setting]:
        return (each for each in self.mine.plainer(setting) if each.players in self.players)

    def compiled(self, setting: Setting) -> tuple[Game, Game] | None:
        """None if either game does not allow the setting."""
        changes = dict(setting.changes)
        both = {name: value for name, value in changes.items() if name in self.theirs.game.parameters}
        try:
            one = self.theirs.compiled(self.theirs.setting(setting.players, changes))
            other = self.mine.compiled(setting)
        except RuledslError:
            if not changes:
                raise
            return None
        if one is None or other is None or not both.items() <= one.parameters.items():
            return None
        return one, other
