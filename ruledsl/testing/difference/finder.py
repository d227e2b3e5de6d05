"""Finds the shortest play in which a variant and its base behave differently."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.machine.program import Counter
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.secrets import secrets_of
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.testing.changes import Change, text_changes
from ruledsl.testing.coverage import KINDS, entries, live
from ruledsl.testing.difference.knowledge import Fact
from ruledsl.testing.difference.lockstep import Aspect, Contrast, Lockstep
from ruledsl.testing.difference.random_pairs import sample
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.leaks import sayings
from ruledsl.testing.piles import pile_words
from ruledsl.testing.ranges import Ranges, Setting
from ruledsl.testing.report import checked_seed
from ruledsl.testing.search.breadth import SMALL, more_settings, size_of
from ruledsl.testing.search.explorer import EXAMPLES
from ruledsl.testing.search.search_space import Node, affordable
from ruledsl.testing.search.shrinking import shrink
from ruledsl.testing.search.walks import BreadthFirst, breadth_first, explore, novelty_pruning, playout

_STEPS = 750
"""For each example, with the plainest settings. All the others together get as much again."""
_WORK_PER_STEP = 80_000
"""A setting that is searched in depth gets this much native play for each of its steps."""
_OPTIMISED, _POLISHED = 10, 4
"""The first setting gets so many times that, for small rules and for large, which makes optimising pay."""
_BESIDE_NATIVE = 4
"""Where native code compares the games, Python takes one in so many of its steps."""
_SETTINGS = 8
"""About this many settings are searched in depth. The rest are only sampled."""
_BRIEF_STEPS = 2_000
_TARGETED_SETTINGS = 4
_SHRINK_STEPS = 150_000


@frozen
class Difference:
    unit: str
    seed: int
    changes: tuple[Change, ...] = ()
    """The differences in the text of the rules."""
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
    known: tuple[Fact, ...] = ()
    """For `knowledge`, the first of the contrasts in brief."""
    viewer: int | None = None
    views: tuple[Contrast, ...] = ()
    """For `knowledge`: what that player is given in each game as they choose, with what differs first."""
    not_compared: tuple[str, ...] = ()
    """What else may differ."""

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
            "viewer": self.viewer,
            "views": [{"what": c.what, "base": c.base, "variant": c.variant} for c in self.views],
            "not_compared": list(self.not_compared),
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
        base,
        variant,
        examples,
        seed,
        max_turns,
        Hooks(progress, CancelToken(cancelled)),
        _SHRINK_STEPS,
        optimising=True,
    )
    changes, allowed = tuple(text_changes(base.sources, variant.sources)), _allowed(base, variant)
    found = evolve(found, changes=changes, not_compared=tuple(_not_compared(base, variant, changes)))
    aspect: Aspect | None = found.aspect or ("settings" if allowed else None)
    return evolve(found, aspect=aspect, contrasts=found.contrasts + allowed)


def _allowed(base: Game, variant: Game) -> tuple[Contrast, ...]:
    """The numbers of players and the ranges of parameters, where they differ and were left free."""
    one, other = Ranges(base), Ranges(variant)
    found = []
    if base.settings.players is None and variant.settings.players is None:
        found.append(Contrast("the number of players", one.rules.player_range, other.rules.player_range))
    for name in (name for name in one.free if name in other.free):
        ends = (f"{each.free[name].low} to {each.free[name].high}" for each in (one, other))
        found.append(Contrast(f"the range of {name}", *ends))
    return tuple(each for each in found if each.base != each.variant)


def _not_compared(base: Game, variant: Game, changes: tuple[Change, ...]) -> Iterator[str]:
    programs = base.program, variant.program
    labels = [{label for v in each.variables if not v.internal for label in v.labels} for each in programs]
    piles = [{pile.label for deck in each.decks for pile in deck.piles} for each in programs]
    if labels[0] != labels[1] or piles[0] != piles[1]:
        yield "what only one of the games keeps track of"
    if any(secrets_of(each).ever for each in programs):
        old = sayings.sayings(base)
        new = [each for each in sayings.sayings(variant) if each not in old]
        instance = f", as where {sayings.worded(new)}" if new else ""
        yield f"what players learn from narration alone{instance}"
    if any(change.part.startswith("payoff") for change in changes):
        yield "the payoff"


def compare(
    base: Game,
    variant: Game,
    examples: int,
    seed: int,
    max_turns: int,
    hooks: Hooks,
    shrinking: int,
    *,
    optimising: bool = False,
) -> Difference:
    shared = _SharedSettings(base, variant)
    speed = 1 if not optimising else _OPTIMISED if size_of(shared.mine) <= SMALL else _POLISHED
    search = _SettingSearch(shared, examples, seed, max_turns, hooks, speed)
    found, attempts = search.differing(), search.attempts
    result = Difference(
        variant.program.unit,
        seed,
        tried=tuple(map(shared.mine.settings, attempts)),
        games=sum(attempt.games for attempt in attempts.values()),
        steps=sum(attempt.space.steps for attempt in attempts.values()),
        exhausted=next((attempt.every.turns for attempt in attempts.values()), 0),
        proved=found is None
        and all(attempt.every.complete and not attempt.space.cut_off for attempt in attempts.values()),
        possible_settings=shared.count,
    )
    if found is None:
        return evolve(result, never_ran=search.never_ran())
    space, every, node, _ = attempts[found]
    assert node is not None
    shortest = every.complete
    if not shortest:
        hooks.tell(0, 1, "Shortening the story")
        node, shortest = shrink(space, node, _differs, affordable(shrinking), seed)
    return _told(evolve(result, shortest=shortest, settings=shared.mine.settings(found)), space, node)


class _Attempt(NamedTuple):
    space: Lockstep
    every: BreadthFirst
    node: Node | None
    games: int


class _SettingSearch:
    """Searches a few settings in depth, samples many, then searches those with lines that have not run."""

    def __init__(
        self, shared: _SharedSettings, examples: int, seed: int, max_turns: int, hooks: Hooks, speed: int
    ) -> None:
        """The first setting gets `speed` times the native play."""
        self._speed = speed
        self.shared, self.examples, self.seed = shared, examples, seed
        self.max_turns, self.hooks = max_turns, hooks
        self.attempts: dict[Setting, _Attempt] = {}
        self._leading = shared.settings()
        self._budget = affordable(examples * _STEPS)
        self._share = self._budget // max(2, len(self._leading) - 1)
        self._searched: set[Setting] = set()

    def differing(self) -> Setting | None:
        """The plainest setting with which the games were seen to differ."""
        found = (
            self._first("Comparing", self._leading, self._search) or self._widen() or self._target_unreached()
        )
        while found and (plainer := next(filter(self._search, self.shared.plainer(found)), None)):
            found = plainer
        return found

    def never_ran(self) -> tuple[Counter, ...]:
        spaces = [attempt.space for attempt in self.attempts.values()]
        own = {each for space in spaces for each in space.games[1].program.counters if self._is_own(each)}
        missing = own.difference(*(space.ran() for space in spaces))
        return tuple(sorted(missing, key=lambda c: (c.site.span.file, c.site.span.line, c.kind, c.name)))

    def _is_own(self, counter: Counter) -> bool:
        is_line = counter.kind in KINDS and counter.kind != "space"
        return is_line and counter.site.span.file not in self.shared.theirs.rules.files

    def _first(
        self, doing: str, settings: list[Setting], differs: Callable[[Setting], bool]
    ) -> Setting | None:
        for number, setting in enumerate(settings):
            self.hooks.tell(number, len(settings), doing)
            if differs(setting):
                return setting
        return None

    def _is_provable(self) -> bool:
        return all(attempt.every.complete for attempt in self.attempts.values())

    def _widen(self) -> Setting | None:
        more = more_settings(self.shared.mine, set(self._leading), self.examples, self.seed)
        steps = self._budget // 2 // max(1, len(more))
        provable = self._is_provable()

        def differs(setting: Setting) -> bool:
            if provable:
                return self._try(setting, _search_in_depth, 4 * steps)
            return self._try(setting, _sample_briefly, min(steps, _BRIEF_STEPS))

        return self._first("Trying other settings", more, differs)

    def _target_unreached(self) -> Setting | None:
        """Searches the settings in which the variant has lines that no search in depth has run."""
        lines = {
            key: set(filter(self._is_own, live(attempt.space.games[1].program)))
            for key, attempt in self.attempts.items()
        }
        known = {each for setting in self._searched & set(lines) for each in lines[setting]}
        known -= set(self.never_ran())
        candidates = [
            setting for setting in lines if setting not in self._searched and lines[setting] - known
        ]
        candidates.sort(key=lambda setting: -setting.players)
        return self._first("Looking for what is unreached", candidates[:_TARGETED_SETTINGS], self._search)

    def _search(self, setting: Setting) -> bool:
        if setting not in self._searched:
            self._searched.add(setting)
            steps = self._share if self.attempts else self._budget
            work = steps * _WORK_PER_STEP * (1 if self.attempts else self._speed)
            listing = steps // 4 // (1 if self._is_provable() else _BESIDE_NATIVE)
            self._try(setting, partial(_search_and_sample, listing=listing, work=work), steps)
        return setting in self.attempts and self.attempts[setting].node is not None

    def _try(self, setting: Setting, how: Callable[[Lockstep, int, int], _Attempt], steps: int) -> bool:
        old = self.attempts.get(setting)
        if old is not None and (old.node is not None or old.every.complete):
            return old.node is not None
        if (games := self.shared.compiled(setting)) is None:
            return False
        space = Lockstep(*games, self.max_turns, self.hooks) if old is None else old.space
        attempt = how(space, steps, self.seed + len(self.attempts))
        self.attempts[setting] = attempt if old is None else attempt._replace(games=old.games + attempt.games)
        return attempt.node is not None


def _sample_briefly(space: Lockstep, steps: int, seed: int) -> _Attempt:
    generator, games, node = Generator.stream(seed, 0, 0), 0, space.start()
    while not _differs(node) and space.start().values and (not games or space.steps < steps):
        games, node = games + 1, playout(space, space.start(), generator.next(), steps)
    return _Attempt(space, BreadthFirst(None, False, 0), node if _differs(node) else None, games)


def _search_in_depth(space: Lockstep, steps: int, seed: int) -> _Attempt:
    every = breadth_first(space, _differs, steps // 4)
    if every.best is not None or every.complete:
        return _Attempt(space, every, every.best, 0)
    return _Attempt(space, every, *_search_heuristically(space, steps // 4, seed))


def _search_and_sample(space: Lockstep, steps: int, seed: int, *, listing: int, work: int) -> _Attempt:
    """Only Python sees what players know. It gets all its steps if native code cannot compare the games."""
    every = breadth_first(space, _differs, listing)
    if every.best is not None or every.complete:
        return _Attempt(space, every, every.best, 0)
    node, games = _search_heuristically(space, steps // 4 // _BESIDE_NATIVE, seed)
    if node is None:
        node, more, sound = sample(space, work, seed)
        games += more
        if node is None and not sound:
            node, more = _search_heuristically(space, steps // 4, seed + 1)
            games += more
    return _Attempt(space, every, node, games)


def _differs(node: Node) -> bool:
    return node.found is not None


def _search_heuristically(space: Lockstep, steps: int, seed: int) -> tuple[Node | None, int]:
    generator, stop, games = Generator.stream(seed, 0, 0), space.steps + steps * 3 // 2, 0
    while space.steps < stop:
        games += 1
        if _differs(node := playout(space, space.start(), generator.next(), steps // 4)):
            return node, games
    found = breadth_first(space, _differs, steps * 3 // 4, None, novelty_pruning(space)).best
    return found or next(explore(space, seed, steps * 3 // 4), None), games


def _told(result: Difference, space: Lockstep, node: Node) -> Difference:
    base, variant = space.narrated(node)
    if node.found.known:
        result = evolve(
            result,
            known=node.found.known,
            viewer=variant.player,
            views=_views(node.found.known, base, variant),
        )
    return evolve(
        result,
        aspect=node.found.aspect,
        contrasts=node.found.contrasts,
        unmatched_dice=node.found.unmatched,
        turns=node.turns,
        events=variant.events(),
        base_events=base.events(),
        record=Record.of(variant),
    )


def _views(known: tuple[Fact, ...], base: Match, variant: Match) -> tuple[Contrast, ...]:
    sides = []
    for view in (each.view(variant.player or "onlooker") for each in (base, variant)):
        values = {
            label: str(value) if type(value) in (int, str) else str(value).lower()
            for label, value in view.values.items()
        }
        sides.append(values | {label: pile_words(pile) for label, pile in view.piles.items()})
    rows = {what: (one, other) for what, one, other in known}
    for label in (label for label in sides[0] if label in sides[1]):
        rows.setdefault(label, (sides[0][label], sides[1][label]))
    return tuple(Contrast(what, *both) for what, both in rows.items())


class _SharedSettings:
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
