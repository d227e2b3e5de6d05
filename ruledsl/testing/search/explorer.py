"""Looks for play that breaks the rules, and for play that reaches what has not been reached."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from attrs import frozen

from ruledsl.diagnostics import RulesError
from ruledsl.machine.generator import Generator
from ruledsl.machine.program import Counter
from ruledsl.project.game import Game
from ruledsl.testing import coverage
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.ranges import Below, Ranges, Setting
from ruledsl.testing.scenarios import ScenarioResult
from ruledsl.testing.search.breadth import more_settings
from ruledsl.testing.search.examples import run_examples
from ruledsl.testing.search.failure_database import Remembered
from ruledsl.testing.search.random_games import Sweep
from ruledsl.testing.search.search_space import GameWorld, Point, affordable, identity
from ruledsl.testing.search.shrinking import LONG_STORY, effort, shorten
from ruledsl.testing.search.walks import Wanted, by_levels, novel, play_on, roam

EXAMPLES = 200

# The effort for each example that is asked for.
_PLAY_STEPS = 150
_SWEPT_GAMES = 150
_ROAM_STEPS = 50
_BREADTH_STEPS = 150
_EXAMPLES_PER_SETTING = 16
_EXAMPLES_PER_SWEEP = 64

_OPENING = 16
"""Answers that Hypothesis gives before a seed takes over. It drops a case of a few thousand in silence."""
_SEEDS = 2**20
_HUNTED_SETTINGS = 8
_HUNT_ROAMS = 8
"""A hunt across many settings costs this many long looks, and gives each at most a quarter of one."""
_GLANCE_STEPS = 1_000
"""The most that one of many settings gets."""
_SHRINK_STEPS = 120_000
_SHRINK_GAMES = 400_000
_BRISKER_SETTINGS = 6
_MUCH_SHORTER = 0.75
"""A story is worth a parameter that it does not need if that cuts it to this share of its turns."""


@frozen
class Lead:
    """A failure, and the plainest way to it that is known."""

    setting: Setting
    point: Point
    remembered: bool = False
    proved: bool = False

    @property
    def rank(self) -> tuple[int, ...]:
        return *self.setting.rank, *self.point.length


class _Enough(Exception):
    pass


class Search:
    """Call `run`, and then read `leads`, `mistakes`, `unseen()` and `coverage()`."""

    def __init__(
        self, game: Game, seed: int, max_turns: int, hooks: Hooks, scenarios: Sequence[ScenarioResult] = ()
    ) -> None:
        self.ranges, self.seed, self.max_turns, self.hooks = Ranges(game), seed, max_turns, hooks
        self.scenarios = scenarios
        self.leads: dict[tuple[str, str], Lead] = {}
        self.mistakes: dict[Setting, RulesError] = {}
        """Parameter values within their ranges, with which the rules do not compile."""
        self.examples = self.games = self.random_games = self.unfinished = 0
        self._generator = Generator.stream(seed, 0, 0)
        self._worlds: dict[Setting, GameWorld] = {}
        self._sweeps: dict[Setting, Sweep] = {}
        self._first_only = False
        for players in self.ranges.players:
            self.world(Setting(players))

    def world(self, setting: Setting) -> GameWorld | None:
        if setting not in self._worlds and setting not in self.mistakes:
            self.hooks.token.check()
            try:
                game = self.ranges.compiled(setting)
            except RulesError as error:
                if not setting.changes:
                    raise
                self.mistakes[setting] = error
            else:
                if game is not None:
                    self._worlds[setting] = GameWorld(game, self.max_turns, self.hooks)
        return self._worlds.get(setting)

    @property
    def settings(self) -> list[Setting]:
        return list(self._worlds)

    def run(self, examples: int, remembered: Iterable[Remembered] = (), *, first_only: bool = False) -> None:
        """With `first_only`, it stops at the first failure."""
        self._first_only = first_only
        with suppress(_Enough):
            self._recall(remembered)
            # A designer who is mending a fault wants to hear at once that it is still there.
            if not self.leads:
                self._play_examples(examples)
                self._widen(examples)
                self._dig(examples)

    # --- What has been reached ----------------------------------------------------------------------

    def reached(self) -> set[Counter]:
        return {world.program.counters[index] for world in self._worlds.values() for index in world.counts}

    def ended(self) -> bool:
        return any(world.ended for world in self._worlds.values())

    def coverage(self) -> coverage.Coverage:
        plain = [world.program for setting, world in self._worlds.items() if not setting.changes]
        others = [world.program for setting, world in self._worlds.items() if setting.changes]
        return coverage.measure(plain, others, self.reached(), self.scenarios)

    def unseen(self) -> list[str]:
        """The possibilities that no play has shown. A scenario counts only if nothing in it is given."""
        parts = self.ranges.rules.parts
        whole = {
            part.word
            for part in parts
            if part.kind == "scenario" and part.args[2] and all(line.kind != "given" for line in part.body)
        }
        staged = (each for result in self.scenarios if result.name in whole for each in result.reached)
        seen = {each.name for each in (*self.reached(), *staged) if each.kind == "possibility"}
        return [part.word for part in parts if part.kind == "possibility" and part.word not in seen]

    # --- Searching ----------------------------------------------------------------------------------

    def _note(self, setting: Setting, points: Iterable[Point], *, remembered: bool = False) -> None:
        for point in points:
            if point.found is not None:
                lead, known = Lead(setting, point, remembered), self.leads.get(identity(point.found))
                if known is None or lead.rank < known.rank:
                    self.leads[identity(point.found)] = lead
                if self._first_only:
                    raise _Enough

    def _recall(self, remembered: Iterable[Remembered]) -> None:
        for each in remembered:
            setting = self.ranges.setting(each.players, each.parameters)
            if (world := self.world(setting)) is not None:
                self.games += 1
                self._note(setting, [world.follow(each.choices)], remembered=True)

    def _choose_settings(self, examples: int) -> list[Setting]:
        """Compiling costs as much as many games, so the examples share a limited number of settings."""
        chosen = self.ranges.corners()[: max(examples, len(self.ranges.players))]

        def choose(below: Below) -> float:
            chosen.append(self.ranges.choose(below))
            return 0

        if self.ranges.free:
            run_examples(choose, 1 + examples // _EXAMPLES_PER_SETTING, self.seed)
        return list(dict.fromkeys(chosen))

    def _play_examples(self, examples: int) -> None:
        self.hooks.tell(0, examples, "Playing")
        chosen, settings = self._choose_settings(examples), list[Setting]()
        plain = [setting for setting in chosen if not setting.changes]
        times: Tally[object] = Tally()
        left = examples * _PLAY_STEPS

        def finish(setting: Setting, point: Point, seed: int, steps: int) -> None:
            self.games += 1
            self._note(setting, [play_on(self._worlds[setting], point, seed, steps)])

        def example(below: Below) -> float:
            nonlocal left
            among = settings if below(3) else plain
            setting = among[below(len(among))]
            world = self._worlds[setting]
            before, counts, point = world.steps, dict(world.counts), world.start()
            while point.values and point.depth < _OPENING:
                point = world.after(point, below(len(point.values)))
            share = 3 * max(0, left) // max(3, examples - self.examples)
            finish(setting, point, self.seed ^ below(_SEEDS), share)
            left -= world.steps - before
            self.examples += 1
            self.hooks.tell(self.examples, examples, "Playing")
            hit = [
                world.program.counters[at] for at, count in world.counts.items() if count != counts.get(at)
            ]
            times.update(hit)
            return sum(1 / times[counter] for counter in hit)

        steps = min(examples, EXAMPLES) * _PLAY_STEPS // (4 * len(chosen))
        for setting in chosen:
            if (world := self.world(setting)) is not None:
                settings.append(setting)
                finish(setting, world.start(), self._generator.next(), steps)
        run_examples(example, examples, self.seed)

    def _widen(self, examples: int) -> None:
        """A little play with each of many settings."""
        if self.leads:
            return
        more = more_settings(self.ranges, {*self._worlds, *self.mistakes}, examples, self.seed)
        steps = min(_GLANCE_STEPS, examples * _BREADTH_STEPS // max(1, len(more)))
        self._each("Trying other settings", more, steps, self._glance)

    def _glance(self, setting: Setting, steps: int) -> None:
        if (world := self.world(setting)) is None:
            return
        stop = world.steps + steps
        while True:
            self.games += 1
            self._note(setting, [play_on(world, world.start(), self._generator.next(), steps)])
            if world.steps >= stop or not world.start().values:
                return

    def _dig(self, examples: int) -> None:
        spread, plainest = self.ranges.spread(), self.ranges.plainest
        count = 1 + examples // _EXAMPLES_PER_SWEEP
        if self.leads:
            # The rules are broken already. Only a plainer way to break them is still worth the wait.
            if any(lead.setting != plainest for lead in self.leads.values()) and not self._first_only:
                self._sweep(plainest, examples)
            return
        self._each("Playing at random", spread[:count], examples, self._sweep)
        self._each("Looking in corners", spread[: min(2, count)], examples, self._roam)
        for look in (self._sweep, self._roam):
            self._each("Playing rules that few settings have", self._unusual(count), examples, look)
        if not self._is_covered():
            doing, missing = "Looking for what is unreached", self.coverage().unreached
            self._hunt(doing, self._hosts(missing), examples, self._is_covered)
            hunted = self._hosts(self.coverage().unreached)[: min(_HUNTED_SETTINGS, 2 * count)]
            self._each(doing, hunted, examples, self._roam, self._is_covered)
        if self.unseen() and not self.leads:
            self._seek_possibilities(max(examples, EXAMPLES))

    def _seek_possibilities(self, examples: int) -> None:
        """A claim fails for want of play, so however few examples were asked for, it gets a full search."""

        def done() -> bool:
            return not self.unseen()

        def hosts() -> list[Setting]:
            unseen = self.unseen()
            counters = (each for world in self._worlds.values() for each in world.program.counters)
            return self._hosts(
                [each for each in counters if each.kind == "possibility" and each.name in unseen]
            )

        doing = "Looking for possibilities"
        self._each(doing, hosts()[:1], 2 * examples, self._sweep, done)
        if not done() and self.examples < examples:
            more = more_settings(self.ranges, {*self._worlds, *self.mistakes}, examples, self.seed)
            self._each(
                doing, more, examples * _BREADTH_STEPS // max(_BREADTH_STEPS, len(more)), self._glance, done
            )
        self._hunt(doing, hosts(), examples, done)
        self._each(doing, hosts()[1:_HUNTED_SETTINGS], 2 * examples, self._sweep, done)
        self._each(doing, hosts()[:_HUNTED_SETTINGS], 2 * examples, self._roam, done)

    def _hosts(self, missing: Iterable[Counter]) -> list[Setting]:
        """The settings with which play might reach any of these, led by some that are unlike one another."""
        wanted = set(missing)
        settings = dict.fromkeys(
            each for each in (*self.ranges.spread(), *self._worlds) if each in self._worlds
        )
        if any(each.kind == "space" for each in wanted):
            return list(settings)
        return [each for each in settings if wanted & coverage.live(self._worlds[each].program)]

    def _unusual(self, most: int) -> list[Setting]:
        """Settings that switch on lines which the first few do not have."""
        worlds = self._worlds
        leading = (worlds[each] for each in self.ranges.spread()[:most] if each in worlds)
        known = {line for world in leading for line in coverage.live(world.program)}
        chosen = []
        for setting, world in worlds.items():
            if setting.changes and not (lines := coverage.live(world.program)) <= known:
                known |= lines
                chosen.append(setting)
        return chosen[: most // 2]

    def _hunt(self, doing: str, settings: Sequence[Setting], examples: int, done: Callable[[], bool]) -> None:
        """Roams a little with each of the settings that are too many for a long look."""
        if len(settings) > _HUNTED_SETTINGS:
            share = min(examples // 4, examples * _HUNT_ROAMS // len(settings))
            self._each(doing, settings, max(1, share), self._roam, done)

    def _is_covered(self) -> bool:
        return self._first_only or not self.coverage().unreached

    def _each(
        self,
        doing: str,
        settings: Sequence[Setting],
        examples: int,
        look: Callable[[Setting, int], None],
        done: Callable[[], bool] = lambda: False,
    ) -> None:
        for number, setting in enumerate(settings):
            if done() or (self.leads and setting != self.ranges.plainest):
                return
            self.hooks.tell(number, len(settings), doing)
            look(setting, examples)

    def _sweep(self, setting: Setting, examples: int) -> None:
        if (world := self.world(setting)) is not None:
            sweep = self._sweeps.setdefault(setting, Sweep(world, self._generator.next()))
            played, unfinished = sweep.played, sweep.unfinished
            self._note(setting, sweep.failures(examples * _SWEPT_GAMES))
            self.games += sweep.played - played
            self.random_games += sweep.played - played
            self.unfinished += sweep.unfinished - unfinished

    def _roam(self, setting: Setting, examples: int) -> None:
        if (world := self.world(setting)) is not None:
            self._note(setting, roam(world, self._generator.next(), examples * _ROAM_STEPS))

    # --- Shrinking ----------------------------------------------------------------------------------

    def shortened(self, lead: Lead, share: int = 1) -> Lead:
        """With the plainest setting and then the fewest turns found, for `1 / share` of the effort.

        If that story is long, and other parameters give a much shorter one, it is that one.
        """
        same = identity(lead.point.found)

        def wanted(point: Point) -> bool:
            return point.found is not None and identity(point.found) == same

        steps = affordable(_SHRINK_STEPS) // share
        while (plainer := self._plainer(lead, wanted, steps // 40)) is not None:
            lead = plainer
        plain = self._shortest(lead, wanted, steps, share)
        if plain.point.turns > LONG_STORY and (brisk := self._brisker(lead, wanted, steps // 40, share)):
            brisk = self._shortest(brisk, wanted, steps, share)
            if brisk.point.turns <= _MUCH_SHORTER * plain.point.turns:
                return brisk
        return plain

    def _shortest(self, lead: Lead, wanted: Wanted, steps: int, share: int) -> Lead:
        world = self._worlds[lead.setting]
        sweep = Sweep(world, self._generator.next())

        def sooner(best: Point) -> Point:
            return sweep.sooner(best, wanted, effort(_SHRINK_GAMES, best) // share)

        point, proved = shorten(world, lead.point, wanted, steps, self.seed, sooner)
        return Lead(lead.setting, point, lead.remembered, proved)

    def _plainer(self, lead: Lead, wanted: Wanted, steps: int) -> Lead | None:
        moved = (self._moved(lead, each, wanted, steps) for each in self.ranges.plainer(lead.setting))
        return next(filter(None, moved), None)

    def _moved(self, lead: Lead, setting: Setting, wanted: Wanted, steps: int) -> Lead | None:
        """The same failure with another setting, if a short look finds it."""
        if (world := self.world(setting)) is None:
            return None
        history = self._worlds[lead.setting].narrated(lead.point).history
        point: Point | None = world.follow([choice for choice in history if not choice.forced])
        if point is None or not wanted(point):
            point = by_levels(world, wanted, steps // 2, None, novel(world)).best
        point = point or next(filter(wanted, roam(world, self.seed, steps // 2)), None)
        return None if point is None else Lead(setting, point, lead.remembered)

    def _brisker(self, lead: Lead, wanted: Wanted, steps: int, share: int) -> Lead | None:
        """Moves one parameter after another toward an end of its range, wherever the failure comes sooner."""

        def sampled(setting: Setting, best: Lead) -> Lead:
            if not best.point.turns or (world := self.world(setting)) is None:
                return best
            moved = self._moved(best, setting, wanted, steps)
            bound = min(best, moved or best, key=lambda each: each.point.turns)
            if not bound.point.turns:
                return bound
            sweep = Sweep(world, self._generator.next())
            point = sweep.sooner(bound.point, wanted, _SHRINK_GAMES // 10 // share)
            return bound if point is bound.point else Lead(setting, point, lead.remembered)

        trials = [(name, value) for name in self.ranges.free for value in self.ranges.extremes(name)]
        # Less of something is the likeliest to make a game short.
        trials.sort(key=lambda trial: trial[1] != self.ranges.values(trial[0])[0])
        best = sampled(lead.setting, lead) if trials else lead
        for name, value in trials[: max(1, _BRISKER_SETTINGS // share)]:
            setting = self.ranges.setting(lead.setting.players, {**dict(best.setting.changes), name: value})
            found = sampled(setting, best) if setting != best.setting else best
            if found.point.turns <= _MUCH_SHORTER * best.point.turns:
                best = found
        return None if best.setting == lead.setting else best
