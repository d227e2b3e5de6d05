"""Looks for play that breaks the rules, and for play that reaches what has not been reached."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice

from ruledsl.play.session import Bot
from ruledsl.project.game import Game
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.ranges import Below, Setting
from ruledsl.testing.scenarios import ScenarioResult
from ruledsl.testing.search import guides, work
from ruledsl.testing.search.breadth import SMALL, more_settings, most_settings
from ruledsl.testing.search.examples import run_examples
from ruledsl.testing.search.failure_database import SavedFailure
from ruledsl.testing.search.findings import Findings, FirstFailureFound
from ruledsl.testing.search.proof import Trap, first_trap, list_states
from ruledsl.testing.search.random_games import RandomSampler
from ruledsl.testing.search.search_space import Node, has_native
from ruledsl.testing.search.walker import Walker
from ruledsl.testing.search.walks import explore, playout

EXAMPLES = 200

# Budgets for each example that is asked for. Steps are those of Python, for settings without native code.
_PLAY_STEPS = 150
_EXPLORE_STEPS = 50
_BREADTH_STEPS = 150
_NATIVE_SIZE = 70
"""How much may be compiled to native code, besides the settings that are searched in depth."""
_EXAMPLES_PER_SETTING = 16
_EXAMPLES_PER_DEEP_SETTING = 64
_EXAMPLES_PER_UNPROVED_SETTING = 20
"""Native code is needed to prove a setting. Until one is proved, only so many get it."""
_EXAMPLES_PER_GUIDED_GAME = 20

# Each stage's work, as a share of `work.for_play`. Few searches have every stage.
_FOR_EXAMPLES = 0.1
_FOR_LISTING = 0.2
_FOR_BREADTH = 0.1
_FOR_RANDOM_GAMES = 0.3
_FOR_STEERED_GAMES = 0.3
_FOR_ROAMING = 0.25
_FOR_HUNTING = 0.2
_FOR_A_TRAP = 0.003

# Work is that of quick code, and the main setting's random games are played in code that is faster.
_FOR_OPTIMISED_GAMES = 10, 3.5, 1 / 23
_FOR_POLISHED_GAMES = 3.2, 1, 1 / 90
"""For small rules and for large: the most, the least, and how much is given up for each unit of size that
has been compiled per example, since compiling takes the time."""
_SMALL_SPEED = 3
"""Small rules are soon optimised, so their other random games are this many times as many."""

_COMPILING = 1_500_000
"""The work of compiling whole games, for each unit of size."""
_FAILURES_SAMPLED = 20
_CORNER_EXAMPLES = 20
"""With fewer examples, as many corners are still tried as with these."""
_OPENING = 16
"""Answers that Hypothesis gives before a seed takes over. It silently discards cases with thousands."""
_SEEDS = 2**20
_TARGETED_SETTINGS = 8
_BRIEF_STEPS = 1_000
"""The most steps for a setting that is only sampled briefly."""


class Search(Findings):
    """Call `run`, and then read `counterexamples`, `mistakes`, `unseen()` and `coverage()`."""

    def __init__(
        self,
        game: Game,
        seed: int,
        max_turns: int,
        hooks: Hooks,
        scenarios: Sequence[ScenarioResult] = (),
        bots: Sequence[Bot] = (),
    ) -> None:
        super().__init__(game, seed, max_turns, hooks, scenarios)
        self.bots = bots
        self._samplers: dict[Setting, RandomSampler] = {}
        self._walkers: dict[Setting, Walker] = {}
        self._work = self._listing = self._most_native = self._most_unproved = 0
        self._deep: list[Setting] = []

    def walker(self, setting: Setting) -> Walker | None:
        """If the setting has native code by now."""
        return self._walkers.get(setting)

    def varied(self, most: int) -> list[Setting]:
        """Tried settings that have between them each number of players, and each line that any has."""
        plain = [each for each in self._spaces if not each.changes]
        return list(dict.fromkeys([*plain, *self._unusual(2, most), *self._walkers]))[:most]

    def work_for(self, examples: int) -> int:
        return work.for_play(examples, self.size)

    def run(
        self, examples: int, remembered: Iterable[SavedFailure] = (), *, first_only: bool = False
    ) -> None:
        """With `first_only`, it stops at the first failure."""
        self._first_only = first_only
        self._work = work.for_play(examples, self.size)
        self._listing = self._share(_FOR_LISTING, 1 if self.size <= SMALL else 2)
        self._deep = self.ranges.spread()[: 1 + examples // _EXAMPLES_PER_DEEP_SETTING]
        self._most_native = max(examples, _CORNER_EXAMPLES) * _NATIVE_SIZE // self.size
        self._most_unproved = max(examples, EXAMPLES) // _EXAMPLES_PER_UNPROVED_SETTING
        with suppress(FirstFailureFound):
            self._replay_saved(remembered)
            # A designer who is mending a fault wants to hear at once that it is still there.
            if not self.counterexamples:
                self._play_examples(examples)
                self._follow_bots(examples)
                self._each("Listing positions", sorted(self._walkers, key=lambda each: each.rank), self._list)
                self._widen(examples)
                self._deepen(examples)

    def _replay_saved(self, remembered: Iterable[SavedFailure]) -> None:
        for each in remembered:
            setting = self.ranges.setting(each.players, each.parameters)
            if (space := self.space(setting)) is not None:
                self.games += 1
                self.note(setting, [space.follow(each.choices)], remembered=True)

    def _share(self, share: float, among: int = 1) -> int:
        return int(self._work * share) // max(1, among)

    def _walker(self, setting: Setting, *, needed: bool = False) -> Walker | None:
        """Native play, for the settings that are searched in depth and as many others as can be afforded."""
        needed |= setting in self._deep
        waiting = sum(each not in self._walkers for each in self._deep)
        most = self._most_native if self.proved else min(self._most_native, self._most_unproved)
        affordable = needed or len(self._walkers) + waiting < most
        if setting not in self._walkers and affordable and has_native() and (space := self.space(setting)):
            self._walkers[setting] = Walker(space, self.generator.next())
        if (walker := self._walkers.get(setting)) is not None:
            walker.skilled |= needed or self.size <= SMALL
        return walker

    def _walk(self, setting: Setting, failures: Iterable[Node]) -> None:
        walker = self._walkers[setting]
        before = walker.games
        try:
            self.note(setting, failures)
        finally:
            self.games += walker.games - before

    def _choose_settings(self, examples: int) -> list[Setting]:
        """Compiling costs as much as many games, so the examples share a limited number of settings."""
        needed = dict.fromkeys([*map(Setting, self.ranges.players), *self._deep])
        most = max(len(needed), most_settings(self.ranges, max(examples, _CORNER_EXAMPLES)))
        corners = self.ranges.corners()[: max(examples, len(needed))]
        chosen = [*needed, *(corners if len(corners) + len(self._deep) <= most else self.ranges.spread())]

        def choose(below: Below) -> float:
            chosen.append(self.ranges.choose(below))
            return 0

        if self.ranges.free and len(set(chosen)) < most:
            run_examples(choose, 1 + examples // _EXAMPLES_PER_SETTING, self.seed)
        return list(dict.fromkeys(chosen))[:most]

    def _play_examples(self, examples: int) -> None:
        self.hooks.tell(0, examples, "Playing")
        chosen, settings = self._choose_settings(examples), list[Setting]()
        plain = [setting for setting in chosen if not setting.changes]
        times: Tally[object] = Tally()
        left = examples * _PLAY_STEPS

        def finish(setting: Setting, node: Node, seed: int, steps: int) -> None:
            if (walker := self._walker(setting)) is None:
                self.games += 1
                self.note(setting, [playout(self._spaces[setting], node, seed, steps)])
            else:
                self._walk(
                    setting, walker.follow(node.given(), seed, self._share(_FOR_EXAMPLES, examples // 4))
                )

        def example(below: Below) -> float:
            nonlocal left
            among = settings if below(3) else plain
            among = [each for each in among if each in self._walkers] or among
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

    def _follow_bots(self, examples: int) -> None:
        """Bots play the game as it was loaded, which is the only setting that they are sure to know."""
        setting, games = self.ranges.plainest, 1 + examples // _EXAMPLES_PER_GUIDED_GAME
        if not self.bots or self.counterexamples:
            return
        self._deep = list(dict.fromkeys([*self._deep, setting]))
        space, walker = self._spaces[setting], self._walker(setting)
        for number in range(games):
            self.hooks.tell(number, games, "Following the bots")
            answers = guides.answers_of(self.bots, space, self.seed, number)
            if walker is None:
                self.games += 1
                self.note(setting, [space.along(answers)])
            else:
                self._walk(setting, walker.follow(answers, self.generator.next(), self._work))

    def _list(self, setting: Setting) -> None:
        """Each attempt may take half of what is left. A proof saves searching, so it is charged less."""
        if self._listing < self._share(_FOR_LISTING, 16):
            return
        found = list_states(self._spaces[setting], self._listing // 2)
        self._listing -= found.work if found.states is None else found.work // 5
        self.note(setting, found.failures)
        if found.states is not None:
            self.proved[setting] = found.states
        if found.trap is not None:
            self.traps[setting] = found.trap

    def _widen(self, examples: int, done: Callable[[], bool] = lambda: False) -> None:
        """A little play with each of many settings."""
        if self.counterexamples:
            return
        others = [each for each in self._spaces if each not in self._deep and each not in self.proved]
        more = more_settings(self.ranges, {*self._spaces, *self.mistakes}, examples, self.seed)
        among = max(1, len(others) + len(more))

        def briefly(setting: Setting) -> None:
            known = setting in self._walkers
            if (walker := self._walker(setting)) is None:
                self._play_in_python(setting, min(_BRIEF_STEPS, examples * _BREADTH_STEPS // among))
                return
            if self.proved and not known:
                self._list(setting)
            if setting not in self.proved:
                self._walk(setting, walker.play(self._share(_FOR_BREADTH, min(among, self._most_native))))

        self._each("Trying other settings", [*others, *more], briefly, done)

    def _play_in_python(self, setting: Setting, steps: int) -> None:
        if (space := self.space(setting)) is None:
            return
        stop = space.steps + steps
        while True:
            self.games += 1
            self.note(setting, [playout(space, space.start(), self.generator.next(), steps)])
            if space.steps >= stop or not space.start().values:
                return

    def _deepen(self, examples: int) -> None:
        plainest = self.ranges.plainest
        if self.counterexamples:
            # The rules are broken already. Only a plainer way to break them is still worth the wait.
            if any(each.setting != plainest for each in self.counterexamples.values()):
                self._sample(plainest, self._share(_FOR_RANDOM_GAMES, 1 if self.size <= SMALL else 4))
            return
        unproved = [each for each in (*self._deep, *self._spaces) if each not in self.proved]
        deep = list(dict.fromkeys(unproved))[: len(self._deep)]
        self._steer("Playing with a purpose", deep, _FOR_STEERED_GAMES, _FOR_ROAMING, examples)
        self._play_at_random(deep)
        unusual = [
            each for each in self._unusual(len(self._deep), len(self._deep) // 2) if each not in self.proved
        ]
        doing, share = "Playing rules that few settings have", self._share(_FOR_HUNTING, 2 * len(unusual))
        share *= _SMALL_SPEED if self.size <= SMALL else 1
        self._each(doing, unusual, lambda each: self._sample(each, share))
        self._steer(doing, unusual, _FOR_HUNTING / 4, _FOR_HUNTING / 4, examples)
        if not self._is_covered():
            targets = self._settings_reaching(self.coverage().unreached)
            doing = "Looking for what is unreached"
            self._steer(doing, self._few(targets), 0, _FOR_HUNTING, examples, self._is_covered)
        if self.unseen() and not self.counterexamples:
            self._seek_possibilities(max(examples, EXAMPLES))
        self._find_traps()

    def _few(self, settings: Sequence[Setting]) -> list[Setting]:
        """Those that have native code already, and as many of the others as are searched in depth."""
        fresh = [each for each in settings if each not in self._walkers]
        ready = [each for each in settings if each in self._walkers]
        return ready[:_TARGETED_SETTINGS] + fresh[: len(self._deep) if self.size <= SMALL or not ready else 0]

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

        doing, self._work = "Looking for possibilities", work.for_play(examples, self.size)
        # Small shares first, since most are soon found.
        for share in (0.01, 0.04, 0.15):
            self._steer(doing, self._few(candidates()), share, share, examples // 4, done)
        if not done() and self.examples < examples:
            self._most_native = examples * _NATIVE_SIZE // self.size
            self._listing = self._share(_FOR_LISTING)
            self._widen(examples, done)
        self._each(
            doing,
            candidates()[:1],
            lambda each: self._sample(each, self._work * (_SMALL_SPEED if self.size <= SMALL else 1)),
            done,
        )
        self._steer(doing, candidates()[: most_settings(self.ranges, examples)], 0.1, 0.3, examples, done)

    def _find_traps(self) -> None:
        """Whether the random games that were cut off were long, or could never have ended."""
        for setting, sampler in sorted(self._samplers.items(), key=lambda item: item[0].rank):
            if any(it.proved for it in self.traps.values()) or self.counterexamples or self._first_only:
                return
            for answers, turns in () if setting in self.proved else sampler.stalled_games():
                if trap := first_trap(sampler.space, answers, turns, self._share(_FOR_A_TRAP)):
                    self.traps[setting] = trap
                    return
                self.traps.setdefault(setting, Trap(answers, turns, turns, proved=False))

    def _is_covered(self) -> bool:
        return self._first_only or not self.coverage().unreached

    def _each(
        self,
        doing: str,
        settings: Sequence[Setting],
        method: Callable[[Setting], None],
        done: Callable[[], bool] = lambda: False,
    ) -> None:
        for number, setting in enumerate(settings):
            if done() or (self.counterexamples and setting != self.ranges.plainest):
                return
            self.hooks.tell(number, len(settings), doing)
            method(setting)

    def _play_at_random(self, deep: Sequence[Setting]) -> None:
        """Optimising takes long, so one setting gets most of the games: if it can be, that of `simulate`."""
        plainest, small = self.ranges.plainest, self.size <= SMALL
        main = plainest if plainest in deep or not deep else deep[0]
        others = [each for each in deep if each != main and small]
        most, least, rate = _FOR_OPTIMISED_GAMES if small else _FOR_POLISHED_GAMES
        compiled = self.size * len(self._spaces) / max(EXAMPLES, self.examples)
        share = max(least, most - rate * compiled)
        budgets = dict.fromkeys(others, self._share(_FOR_RANDOM_GAMES, len(others)))
        budgets[main] = self._share(share) if deep else self._share(_FOR_RANDOM_GAMES, 10)
        self._each("Playing at random", list(budgets), lambda each: self._sample(each, budgets[each]))

    def _sample(self, setting: Setting, budget: int) -> None:
        """Games with fair dice and random decisions."""
        if (walker := self._walker(setting, needed=True)) is None:
            return
        if self.size > SMALL and budget < _COMPILING * self.size:
            self._walk(setting, walker.play_fair(budget))
            return
        sampler = self._samplers.setdefault(setting, RandomSampler(walker.space, self.generator.next()))
        sampler.counting = bool(self.unseen()) or not self._is_covered()
        played, unfinished = sampler.played, sampler.unfinished
        self.note(setting, islice(sampler.failures_within(budget), _FAILURES_SAMPLED))
        self.games += sampler.played - played
        self.random_games += sampler.played - played
        self.unfinished += sampler.unfinished - unfinished

    def _steer(
        self,
        doing: str,
        settings: Sequence[Setting],
        playing: float,
        roaming: float,
        examples: int,
        done: Callable[[], bool] = lambda: False,
    ) -> None:
        """The settings divide these shares of the work between them."""

        def steer(setting: Setting) -> None:
            if (walker := self._walker(setting, needed=True)) is not None:
                self._walk(setting, walker.play(self._share(playing, len(settings))))
                if not done():
                    self._walk(setting, walker.roam(self._share(roaming, len(settings))))
            elif (space := self.space(setting)) is not None:
                steps = 2 * examples * _EXPLORE_STEPS // len(settings)
                self.note(setting, explore(space, self.generator.next(), steps))

        self._each(doing, settings, steer, done)
