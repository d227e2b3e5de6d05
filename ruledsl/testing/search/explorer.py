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
from ruledsl.syntax import ast
from ruledsl.testing import coverage
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.ranges import Below, Ranges, Setting
from ruledsl.testing.scenarios import ScenarioResult
from ruledsl.testing.search.breadth import more_settings
from ruledsl.testing.search.examples import run_examples
from ruledsl.testing.search.failure_database import SavedFailure
from ruledsl.testing.search.random_games import RandomSampler
from ruledsl.testing.search.search_space import GameSpace, Node, identity
from ruledsl.testing.search.walks import explore, playout

EXAMPLES = 200

# Budgets for each example that is asked for.
_PLAY_STEPS = 150
_SAMPLED_GAMES = 150
_EXPLORE_STEPS = 50
_BREADTH_STEPS = 150
_EXAMPLES_PER_SETTING = 16
_EXAMPLES_PER_SAMPLED_SETTING = 64

_OPENING = 16
"""Answers that Hypothesis gives before a seed takes over. It silently discards cases with thousands."""
_SEEDS = 2**20
_TARGETED_SETTINGS = 8
_TARGETED_EXPLORATIONS = 8
"""Exploring many settings may cost this many full explorations in all, and a quarter of one for each."""
_BRIEF_STEPS = 1_000
"""The most steps for a setting that is only sampled briefly."""


@frozen
class Counterexample:
    """A failure, with the simplest setting and the shortest play that are known to reach it."""

    setting: Setting
    node: Node
    remembered: bool = False
    proved: bool = False

    @property
    def rank(self) -> tuple[int, ...]:
        return *self.setting.rank, *self.node.length


class _FirstFailureFound(Exception):
    pass


class Search:
    """Call `run`, and then read `counterexamples`, `mistakes`, `unseen()` and `coverage()`."""

    def __init__(
        self, game: Game, seed: int, max_turns: int, hooks: Hooks, scenarios: Sequence[ScenarioResult] = ()
    ) -> None:
        self.ranges, self.seed, self.max_turns, self.hooks = Ranges(game), seed, max_turns, hooks
        self.scenarios = scenarios
        self.counterexamples: dict[tuple[str, str], Counterexample] = {}
        self.mistakes: dict[Setting, RulesError] = {}
        """Parameter values within their ranges, with which the rules do not compile."""
        self.examples = self.games = self.random_games = self.unfinished = 0
        self.generator = Generator.stream(seed, 0, 0)
        self._spaces: dict[Setting, GameSpace] = {}
        self._samplers: dict[Setting, RandomSampler] = {}
        self._first_only = False
        for players in self.ranges.players:
            self.space(Setting(players))

    def space(self, setting: Setting) -> GameSpace | None:
        if setting not in self._spaces and setting not in self.mistakes:
            self.hooks.token.check()
            try:
                game = self.ranges.compiled(setting)
            except RulesError as error:
                if not setting.changes:
                    raise
                self.mistakes[setting] = error
            else:
                if game is not None:
                    self._spaces[setting] = GameSpace(game, self.max_turns, self.hooks)
        return self._spaces.get(setting)

    @property
    def settings(self) -> list[Setting]:
        return list(self._spaces)

    def run(
        self, examples: int, remembered: Iterable[SavedFailure] = (), *, first_only: bool = False
    ) -> None:
        """With `first_only`, it stops at the first failure."""
        self._first_only = first_only
        with suppress(_FirstFailureFound):
            self._replay_saved(remembered)
            # A designer who is mending a fault wants to hear at once that it is still there.
            if not self.counterexamples:
                self._play_examples(examples)
                self._widen(examples)
                self._deepen(examples)

    # --- What has been reached ----------------------------------------------------------------------

    def reached(self) -> set[Counter]:
        return {space.program.counters[index] for space in self._spaces.values() for index in space.counts}

    def ended(self) -> bool:
        return any(space.ended for space in self._spaces.values())

    def coverage(self) -> coverage.Coverage:
        plain = [space.program for setting, space in self._spaces.items() if not setting.changes]
        others = [space.program for setting, space in self._spaces.items() if setting.changes]
        return coverage.measure(plain, others, self.reached(), self.scenarios)

    def unseen(self) -> list[str]:
        """The possibilities that no play has shown. A scenario counts only if nothing in it is given."""
        parts = self.ranges.rules.parts
        whole = {
            part.name.text
            for part in parts
            if isinstance(part, ast.Scenario) and part.start and not part.lines(ast.Given)
        }
        staged = (each for result in self.scenarios if result.name in whole for each in result.reached)
        seen = {each.name for each in (*self.reached(), *staged) if each.kind == "possibility"}
        return [
            part.name.text
            for part in parts
            if isinstance(part, ast.Possibility) and part.name.text not in seen
        ]

    # --- Searching ----------------------------------------------------------------------------------

    def _note(self, setting: Setting, nodes: Iterable[Node], *, remembered: bool = False) -> None:
        for node in nodes:
            if node.found is not None:
                counterexample, known = (
                    Counterexample(setting, node, remembered),
                    self.counterexamples.get(identity(node.found)),
                )
                if known is None or counterexample.rank < known.rank:
                    self.counterexamples[identity(node.found)] = counterexample
                if self._first_only:
                    raise _FirstFailureFound

    def _replay_saved(self, remembered: Iterable[SavedFailure]) -> None:
        for each in remembered:
            setting = self.ranges.setting(each.players, each.parameters)
            if (space := self.space(setting)) is not None:
                self.games += 1
                self._note(setting, [space.follow(each.choices)], remembered=True)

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

        def finish(setting: Setting, node: Node, seed: int, steps: int) -> None:
            self.games += 1
            self._note(setting, [playout(self._spaces[setting], node, seed, steps)])

        def example(below: Below) -> float:
            nonlocal left
            among = settings if below(3) else plain
            setting = among[below(len(among))]
            space = self._spaces[setting]
            before, counts, node = space.steps, dict(space.counts), space.start()
            while node.values and node.depth < _OPENING:
                node = space.after(node, below(len(node.values)))
            share = 3 * max(0, left) // max(3, examples - self.examples)
            finish(setting, node, self.seed ^ below(_SEEDS), share)
            left -= space.steps - before
            self.examples += 1
            self.hooks.tell(self.examples, examples, "Playing")
            hit = [
                space.program.counters[at] for at, count in space.counts.items() if count != counts.get(at)
            ]
            times.update(hit)
            return sum(1 / times[counter] for counter in hit)

        steps = min(examples, EXAMPLES) * _PLAY_STEPS // (4 * len(chosen))
        for setting in chosen:
            if (space := self.space(setting)) is not None:
                settings.append(setting)
                finish(setting, space.start(), self.generator.next(), steps)
        run_examples(example, examples, self.seed)

    def _widen(self, examples: int) -> None:
        """A little play with each of many settings."""
        if self.counterexamples:
            return
        more = more_settings(self.ranges, {*self._spaces, *self.mistakes}, examples, self.seed)
        steps = min(_BRIEF_STEPS, examples * _BREADTH_STEPS // max(1, len(more)))
        self._each("Trying other settings", more, steps, self._sample_briefly)

    def _sample_briefly(self, setting: Setting, steps: int) -> None:
        if (space := self.space(setting)) is None:
            return
        stop = space.steps + steps
        while True:
            self.games += 1
            self._note(setting, [playout(space, space.start(), self.generator.next(), steps)])
            if space.steps >= stop or not space.start().values:
                return

    def _deepen(self, examples: int) -> None:
        spread, plainest = self.ranges.spread(), self.ranges.plainest
        count = 1 + examples // _EXAMPLES_PER_SAMPLED_SETTING
        if self.counterexamples:
            # The rules are broken already. Only a plainer way to break them is still worth the wait.
            if (
                any(counterexample.setting != plainest for counterexample in self.counterexamples.values())
                and not self._first_only
            ):
                self._sample(plainest, examples)
            return
        self._each("Playing at random", spread[:count], examples, self._sample)
        self._each("Looking in corners", spread[: min(2, count)], examples, self._explore)
        for method in (self._sample, self._explore):
            self._each("Playing rules that few settings have", self._unusual(count), examples, method)
        if not self._is_covered():
            doing, missing = "Looking for what is unreached", self.coverage().unreached
            self._target_unreached(doing, self._settings_reaching(missing), examples, self._is_covered)
            targeted = self._settings_reaching(self.coverage().unreached)[
                : min(_TARGETED_SETTINGS, 2 * count)
            ]
            self._each(doing, targeted, examples, self._explore, self._is_covered)
        if self.unseen() and not self.counterexamples:
            self._seek_possibilities(max(examples, EXAMPLES))

    def _seek_possibilities(self, examples: int) -> None:
        """An unseen possibility is a failure, so it gets a full search however few the examples are."""

        def done() -> bool:
            return not self.unseen()

        def candidates() -> list[Setting]:
            unseen = self.unseen()
            counters = (each for space in self._spaces.values() for each in space.program.counters)
            return self._settings_reaching(
                [each for each in counters if each.kind == "possibility" and each.name in unseen]
            )

        doing = "Looking for possibilities"
        self._each(doing, candidates()[:1], 2 * examples, self._sample, done)
        if not done() and self.examples < examples:
            more = more_settings(self.ranges, {*self._spaces, *self.mistakes}, examples, self.seed)
            self._each(
                doing,
                more,
                examples * _BREADTH_STEPS // max(_BREADTH_STEPS, len(more)),
                self._sample_briefly,
                done,
            )
        self._target_unreached(doing, candidates(), examples, done)
        self._each(doing, candidates()[1:_TARGETED_SETTINGS], 2 * examples, self._sample, done)
        self._each(doing, candidates()[:_TARGETED_SETTINGS], 2 * examples, self._explore, done)

    def _settings_reaching(self, missing: Iterable[Counter]) -> list[Setting]:
        """The settings with which play might reach any of these, led by some that are unlike one another."""
        wanted = set(missing)
        settings = dict.fromkeys(
            each for each in (*self.ranges.spread(), *self._spaces) if each in self._spaces
        )
        if any(each.kind == "space" for each in wanted):
            return list(settings)
        return [each for each in settings if wanted & coverage.live(self._spaces[each].program)]

    def _unusual(self, most: int) -> list[Setting]:
        """Settings that switch on lines which the first few do not have."""
        spaces = self._spaces
        leading = (spaces[each] for each in self.ranges.spread()[:most] if each in spaces)
        known = {line for space in leading for line in coverage.live(space.program)}
        chosen = []
        for setting, space in spaces.items():
            if setting.changes and not (lines := coverage.live(space.program)) <= known:
                known |= lines
                chosen.append(setting)
        return chosen[: most // 2]

    def _target_unreached(
        self, doing: str, settings: Sequence[Setting], examples: int, done: Callable[[], bool]
    ) -> None:
        """If there are too many settings to explore each in full, explores each for a share of the budget."""
        if len(settings) > _TARGETED_SETTINGS:
            share = min(examples // 4, examples * _TARGETED_EXPLORATIONS // len(settings))
            self._each(doing, settings, max(1, share), self._explore, done)

    def _is_covered(self) -> bool:
        return self._first_only or not self.coverage().unreached

    def _each(
        self,
        doing: str,
        settings: Sequence[Setting],
        examples: int,
        method: Callable[[Setting, int], None],
        done: Callable[[], bool] = lambda: False,
    ) -> None:
        for number, setting in enumerate(settings):
            if done() or (self.counterexamples and setting != self.ranges.plainest):
                return
            self.hooks.tell(number, len(settings), doing)
            method(setting, examples)

    def _sample(self, setting: Setting, examples: int) -> None:
        if (space := self.space(setting)) is not None:
            sampler = self._samplers.setdefault(setting, RandomSampler(space, self.generator.next()))
            played, unfinished = sampler.played, sampler.unfinished
            self._note(setting, sampler.failures(examples * _SAMPLED_GAMES))
            self.games += sampler.played - played
            self.random_games += sampler.played - played
            self.unfinished += sampler.unfinished - unfinished

    def _explore(self, setting: Setting, examples: int) -> None:
        if (space := self.space(setting)) is not None:
            self._note(setting, explore(space, self.generator.next(), examples * _EXPLORE_STEPS))
