"""Finds the shortest play in which a variant and its base behave differently."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler.merge import merge
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.play.game import Game
from ruledsl.play.records import Record
from ruledsl.play.view import Event
from ruledsl.testing.changes import Change, text_changes
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.pairs import Aspect, Contrast, PairWorld
from ruledsl.testing.ranges import Ranges
from ruledsl.testing.report import checked_seed
from ruledsl.testing.search import EXAMPLES
from ruledsl.testing.shrinking import shorten
from ruledsl.testing.walks import by_levels, novel, play_on, roam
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
    return evolve(found, changes=tuple(text_changes(merge(base.sources), merge(variant.sources))))


def compare(
    base: Game, variant: Game, examples: int, seed: int, max_turns: int, hooks: Hooks, shrinking: int
) -> Difference:
    result = Difference(variant.program.unit, seed, proved=True)
    pairs = list(_pairs(base, variant))
    for number, (one, other) in enumerate(pairs):
        hooks.tell(number, len(pairs), "Comparing")
        world, budget = PairWorld(one, other, max_turns, hooks), affordable(examples * _STEPS)
        steps = budget if not number else budget // max(2, len(pairs) - 1)
        every = by_levels(world, _differs, steps // 4)
        point, games = every.best, 0
        if point is None and not every.complete:
            point, games = _look_further(world, steps // 4, seed + number)
        result = evolve(
            result,
            tried=(*result.tried, Settings(other.players, dict(other.settings.parameters))),
            games=result.games + games,
            steps=result.steps + world.steps,
            exhausted=result.exhausted if number else every.turns,
            proved=result.proved and every.complete and point is None,
        )
        if point is not None:
            shortest = every.complete
            if not shortest:
                hooks.tell(0, 1, "Shortening the story")
                point, shortest = shorten(world, point, _differs, affordable(shrinking), seed)
            return _told(evolve(result, shortest=shortest), world, point)
    return result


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
        settings=result.tried[-1],
        turns=point.turns,
        events=variant.events(),
        base_events=base.events(),
        record=Record.of(variant),
        base_record=Record.of(base),
    )


def _pairs(base: Game, variant: Game) -> Iterator[tuple[Game, Game]]:
    """Both games with the same settings. A parameter that only one of them has is set in that one."""
    theirs, mine = Ranges(base), Ranges(variant)
    if not set(theirs.players) & set(mine.players):
        raise RuledslError("the two games have no number of players in common")
    corners = [each for each in mine.corners() if not each.changes]
    ordered = [each for each in dict.fromkeys(corners + mine.spread()) if each.players in theirs.players]
    found = 0
    for setting in ordered:
        changes = dict(setting.changes)
        twin = theirs.setting(setting.players, changes)
        both = {name: value for name, value in changes.items() if name in base.parameters}
        try:
            one, other = theirs.compiled(twin), mine.compiled(setting)
        except RuledslError:
            if not changes:
                raise
            continue
        if one is not None and other is not None and both.items() <= one.parameters.items():
            yield one, other
            found += 1
            if found == _SETTINGS:
                return
