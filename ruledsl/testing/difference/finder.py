"""Finds the shortest play in which a variant and its base behave differently."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.machine.program import Counter
from ruledsl.play.records import Record
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.testing.coverage import KINDS, entries, live
from ruledsl.testing.difference.changes import Change, text_changes
from ruledsl.testing.difference.lockstep import Aspect, Contrast, PairWorld
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.ranges import Ranges, Setting
from ruledsl.testing.report import checked_seed
from ruledsl.testing.search.breadth import more_settings
from ruledsl.testing.search.explorer import EXAMPLES
from ruledsl.testing.search.search_space import Point, affordable
from ruledsl.testing.search.shrinking import shorten
from ruledsl.testing.search.walks import Levels, by_levels, novel, play_on, roam

_STEPS = 750
"""For each example, with the plainest settings. All the others together get as much again."""
_SETTINGS = 8
"""About this many get a long look. The rest get a glance."""
_GLANCE_STEPS = 2_000
_HUNTED_SETTINGS = 4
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
    shortest: bool = False
    """Whether all play of fewer turns, with these settings, was tried."""
    tried: tuple[Settings, ...] = ()
    games: int = 0
    steps: int = 0
    exhausted: int = 0
    """The turns within which all play was tried, with the first of the settings."""
    proved: bool = False
    """Whether every position was tried, with each of the settings."""
    possible_settings: int = 1
    """How many could have been `tried`."""
    never_ran: tuple[Counter, ...] = ()
    """If no difference was found: the lines of the variant's own files that no play reached."""
    unmatched_dice: bool = False
    """Whether each game had a throw in the last turn that the other had not."""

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
            "unmatched_dice": self.unmatched_dice,
            "never_ran": entries(self.never_ran),
            "seed": self.seed,
            "searched": {
                "settings": len(self.tried),
                "possible_settings": self.possible_settings,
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
    found = compare(
        base, variant, examples, seed, max_turns, Hooks(progress, CancelToken(cancelled)), _SHRINK_STEPS
    )
    return evolve(found, changes=tuple(text_changes(base.sources, variant.sources)))


def compare(
    base: Game, variant: Game, examples: int, seed: int, max_turns: int, hooks: Hooks, shrinking: int
) -> Difference:
    pairs = _Pairs(base, variant)
    survey = _Survey(pairs, examples, seed, max_turns, hooks)
    found, looks = survey.differing(), survey.looks
    result = Difference(
        variant.program.unit,
        seed,
        tried=tuple(map(pairs.mine.settings, looks)),
        games=sum(look.games for look in looks.values()),
        steps=sum(look.world.steps for look in looks.values()),
        exhausted=next((look.every.turns for look in looks.values()), 0),
        proved=found is None
        and all(look.every.complete and not look.world.cut_off for look in looks.values()),
        possible_settings=pairs.count,
    )
    if found is None:
        return evolve(result, never_ran=survey.never_ran())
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


class _Survey:
    """A long look at a few settings, a glance at many, and a long look at those with lines yet to run."""

    def __init__(self, pairs: _Pairs, examples: int, seed: int, max_turns: int, hooks: Hooks) -> None:
        self.pairs, self.examples, self.seed = pairs, examples, seed
        self.max_turns, self.hooks = max_turns, hooks
        self.looks: dict[Setting, _Look] = {}
        self._leading = pairs.settings()
        self._budget = affordable(examples * _STEPS)
        self._share = self._budget // max(2, len(self._leading) - 1)
        self._studied: set[Setting] = set()

    def differing(self) -> Setting | None:
        """The plainest setting with which the games were seen to differ."""
        found = self._first("Comparing", self._leading, self._study) or self._widen() or self._hunt()
        while found and (plainer := next(filter(self._study, self.pairs.plainer(found)), None)):
            found = plainer
        return found

    def never_ran(self) -> tuple[Counter, ...]:
        worlds = [look.world for look in self.looks.values()]
        own = {each for world in worlds for each in world.games[1].program.counters if self._is_own(each)}
        missing = own.difference(*(world.ran() for world in worlds))
        return tuple(sorted(missing, key=lambda c: (c.site.span.file, c.site.span.line, c.kind, c.name)))

    def _is_own(self, counter: Counter) -> bool:
        is_line = counter.kind in KINDS and counter.kind != "space"
        return is_line and counter.site.span.file not in self.pairs.theirs.rules.files

    def _first(
        self, doing: str, settings: list[Setting], differs: Callable[[Setting], bool]
    ) -> Setting | None:
        for number, setting in enumerate(settings):
            self.hooks.tell(number, len(settings), doing)
            if differs(setting):
                return setting
        return None

    def _widen(self) -> Setting | None:
        more = more_settings(self.pairs.mine, set(self._leading), self.examples, self.seed)
        steps = self._budget // 2 // max(1, len(more))
        provable = all(look.every.complete for look in self.looks.values())

        def differs(setting: Setting) -> bool:
            if provable:
                return self._try(setting, _look, 4 * steps)
            return self._try(setting, _glance, min(steps, _GLANCE_STEPS))

        return self._first("Trying other settings", more, differs)

    def _hunt(self) -> Setting | None:
        """Where the variant has lines that have not run, or that no long look has had."""
        lines = {
            key: set(filter(self._is_own, live(look.world.games[1].program)))
            for key, look in self.looks.items()
        }
        known = {each for setting in self._studied & set(lines) for each in lines[setting]}
        known -= set(self.never_ran())
        hosts = [setting for setting in lines if setting not in self._studied and lines[setting] - known]
        hosts.sort(key=lambda setting: -setting.players)
        return self._first("Looking for what is unreached", hosts[:_HUNTED_SETTINGS], self._study)

    def _study(self, setting: Setting) -> bool:
        if setting not in self._studied:
            self._studied.add(setting)
            self._try(setting, _look, self._share if self.looks else self._budget)
        return setting in self.looks and self.looks[setting].point is not None

    def _try(self, setting: Setting, how: Callable[[PairWorld, int, int], _Look], steps: int) -> bool:
        old = self.looks.get(setting)
        if old is not None and (old.point is not None or old.every.complete):
            return old.point is not None
        if (games := self.pairs.compiled(setting)) is None:
            return False
        world = PairWorld(*games, self.max_turns, self.hooks) if old is None else old.world
        look = how(world, steps, self.seed + len(self.looks))
        self.looks[setting] = look if old is None else look._replace(games=old.games + look.games)
        return look.point is not None


def _glance(world: PairWorld, steps: int, seed: int) -> _Look:
    generator, games, point = Generator.stream(seed, 0, 0), 0, world.start()
    while not _differs(point) and world.start().values and (not games or world.steps < steps):
        games, point = games + 1, play_on(world, world.start(), generator.next(), steps)
    return _Look(world, Levels(None, False, 0), point if _differs(point) else None, games)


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
        unmatched_dice=point.found.unmatched,
        turns=point.turns,
        events=variant.events(),
        base_events=base.events(),
        record=Record.of(variant),
    )


class _Pairs:
    """Both games with the same settings. A parameter that only one of them has is set in that one."""

    def __init__(self, base: Game, variant: Game) -> None:
        self.theirs, self.mine = Ranges(base), Ranges(variant)
        self.players = [players for players in self.mine.players if players in self.theirs.players]
        if not self.players:
            raise RuledslError("the two games have no number of players in common")
        self.mine.players = self.players
        self._refused: set[Setting] = set()

    @property
    def count(self) -> int:
        """Of all settings, less those that either game has been found not to allow."""
        return self.mine.count_without(self._refused)

    def settings(self) -> list[Setting]:
        """Every number of players, and then a few settings that are far from the defaults."""
        plain = [Setting(players) for players in self.players]
        others = (each for each in self.mine.spread() if each.changes)
        return plain + list(others)[: max(_SETTINGS - len(plain), _SETTINGS // 2)]

    def plainer(self, setting: Setting) -> Iterator[Setting]:
        return self.mine.plainer(setting)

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
            one = other = None
        if one is None or other is None or not both.items() <= one.parameters.items():
            self._refused.add(setting)
            return None
        return one, other
