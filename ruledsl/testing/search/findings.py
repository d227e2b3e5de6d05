"""What a search has tried, reached and found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import frozen

from ruledsl.diagnostics import RulesError
from ruledsl.machine.generator import Generator
from ruledsl.machine.program import Counter
from ruledsl.project.game import Game
from ruledsl.syntax import ast
from ruledsl.testing import coverage
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.ranges import Ranges, Setting
from ruledsl.testing.scenarios import ScenarioResult
from ruledsl.testing.search.breadth import size_of
from ruledsl.testing.search.proof import Trap
from ruledsl.testing.search.search_space import GameSpace, Node, identity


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


class FirstFailureFound(Exception):
    pass


class Findings:
    def __init__(
        self,
        game: Game,
        seed: int,
        max_turns: int,
        hooks: Hooks,
        scenarios: Sequence[ScenarioResult] = (),
    ) -> None:
        self.ranges, self.seed, self.max_turns, self.hooks = Ranges(game), seed, max_turns, hooks
        self.scenarios = scenarios
        self.proved: dict[Setting, int] = {}
        """The settings whose states were all listed without a failure, and how many each has."""
        self.traps: dict[Setting, Trap] = {}
        self.counterexamples: dict[tuple[str, str], Counterexample] = {}
        self.mistakes: dict[Setting, RulesError] = {}
        """Parameter values within their ranges, with which the rules do not compile."""
        self.examples = self.games = self.random_games = self.unfinished = 0
        self.generator = Generator.stream(seed, 0, 0)
        self._spaces: dict[Setting, GameSpace] = {}
        self._first_only = False
        for players in self.ranges.players:
            self.space(Setting(players))
        self.size = size_of(self.ranges)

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

    def note(self, setting: Setting, nodes: Iterable[Node], *, remembered: bool = False) -> None:
        for node in nodes:
            if node.found is not None:
                counterexample, known = (
                    Counterexample(setting, node, remembered),
                    self.counterexamples.get(identity(node.found)),
                )
                if known is None or counterexample.rank < known.rank:
                    self.counterexamples[identity(node.found)] = counterexample
                if self._first_only:
                    raise FirstFailureFound

    def _settings_reaching(self, missing: Iterable[Counter]) -> list[Setting]:
        """The settings with which play might reach any of these, led by some that are unlike one another."""
        wanted = set(missing)
        every = (*self.ranges.spread(), *self._spaces)
        settings = dict.fromkeys(each for each in every if each in self._spaces and each not in self.proved)
        if any(each.kind == "space" for each in wanted):
            return list(settings)
        return [each for each in settings if wanted & coverage.live(self._spaces[each].program)]

    def _unusual(self, leaders: int, most: int) -> list[Setting]:
        """Settings that switch on lines which the first few do not have."""
        spaces = self._spaces
        leading = (spaces[each] for each in self.ranges.spread()[:leaders] if each in spaces)
        known = {line for space in leading for line in coverage.live(space.program)}
        chosen = []
        for setting, space in spaces.items():
            if setting.changes and not (lines := coverage.live(space.program)) <= known:
                known |= lines
                chosen.append(setting)
        return chosen[:most]
