"""Minimises a counterexample: first its setting, and then, through `shrinking`, its play."""

from __future__ import annotations

from ruledsl.testing.ranges import Setting
from ruledsl.testing.search.explorer import Search
from ruledsl.testing.search.findings import Counterexample
from ruledsl.testing.search.random_games import RandomSampler
from ruledsl.testing.search.search_space import GameSpace, Node, affordable, identity
from ruledsl.testing.search.shrinking import LONG_STORY, scaled_budget, shrink
from ruledsl.testing.search.walks import Wanted, breadth_first, explore, novelty_pruning

_SHRINK_STEPS = 120_000
_SHRINK_GAMES = 400_000
_FASTER_SETTINGS = 6
_MUCH_SHORTER = 0.75
"""A counterexample keeps a changed parameter that it does not need only if that shortens it this much."""


class Minimiser:
    """It goes on with a search's compiled settings and its random stream."""

    def __init__(self, search: Search) -> None:
        self.search = search

    def shrunk(self, counterexample: Counterexample, share: int = 1) -> Counterexample:
        """Shrinks to the simplest setting and then the fewest turns, with `1 / share` of the budget.

        If the result is long, and other parameters give a much shorter one, it returns that one.
        """
        same = identity(counterexample.node.found)

        def wanted(node: Node) -> bool:
            return node.found is not None and identity(node.found) == same

        steps = affordable(_SHRINK_STEPS) // share
        while (plainer := self._plainer(counterexample, wanted, steps // 40)) is not None:
            counterexample = plainer
        plain = self._shortest(counterexample, wanted, steps, share)
        if plain.node.turns > LONG_STORY and (
            faster := self._faster_setting(counterexample, wanted, steps // 40, share)
        ):
            faster = self._shortest(faster, wanted, steps, share)
            if faster.node.turns <= _MUCH_SHORTER * plain.node.turns:
                return faster
        return plain

    def _shortest(
        self, counterexample: Counterexample, wanted: Wanted, steps: int, share: int
    ) -> Counterexample:
        space = self._space(counterexample)
        sampler = RandomSampler(space, self.search.generator.next())

        def sooner(best: Node) -> Node:
            return sampler.sooner(best, wanted, scaled_budget(_SHRINK_GAMES, best) // share)

        node, proved = shrink(space, counterexample.node, wanted, steps, self.search.seed, sooner)
        return Counterexample(counterexample.setting, node, counterexample.remembered, proved)

    def _plainer(self, counterexample: Counterexample, wanted: Wanted, steps: int) -> Counterexample | None:
        moved = (
            self._moved(counterexample, each, wanted, steps)
            for each in self.search.ranges.plainer(counterexample.setting)
        )
        return next(filter(None, moved), None)

    def _moved(
        self, counterexample: Counterexample, setting: Setting, wanted: Wanted, steps: int
    ) -> Counterexample | None:
        """The same failure with another setting, if a short search finds it."""
        if (space := self.search.space(setting)) is None:
            return None
        history = self._space(counterexample).narrated(counterexample.node).history
        node: Node | None = space.follow([choice for choice in history if not choice.forced])
        if node is None or not wanted(node):
            node = breadth_first(space, wanted, steps // 2, None, novelty_pruning(space)).best
        node = node or next(filter(wanted, explore(space, self.search.seed, steps // 2)), None)
        return None if node is None else Counterexample(setting, node, counterexample.remembered)

    def _faster_setting(
        self, counterexample: Counterexample, wanted: Wanted, steps: int, share: int
    ) -> Counterexample | None:
        """Moves one parameter after another toward an end of its range, wherever the failure comes sooner."""

        def sampled(setting: Setting, best: Counterexample) -> Counterexample:
            if not best.node.turns or (space := self.search.space(setting)) is None:
                return best
            moved = self._moved(best, setting, wanted, steps)
            bound = min(best, moved or best, key=lambda each: each.node.turns)
            if not bound.node.turns:
                return bound
            sampler = RandomSampler(space, self.search.generator.next())
            node = sampler.sooner(bound.node, wanted, _SHRINK_GAMES // 10 // share)
            return bound if node is bound.node else Counterexample(setting, node, counterexample.remembered)

        trials = [
            (name, value) for name in self.search.ranges.free for value in self.search.ranges.extremes(name)
        ]
        # Lower ends first: a lower value is the likeliest to make a game short.
        trials.sort(key=lambda trial: trial[1] != self.search.ranges.values(trial[0])[0])
        best = sampled(counterexample.setting, counterexample) if trials else counterexample
        for name, value in trials[: max(1, _FASTER_SETTINGS // share)]:
            setting = self.search.ranges.setting(
                counterexample.setting.players, {**dict(best.setting.changes), name: value}
            )
            found = sampled(setting, best) if setting != best.setting else best
            if found.node.turns <= _MUCH_SHORTER * best.node.turns:
                best = found
        return None if best.setting == counterexample.setting else best

    def _space(self, counterexample: Counterexample) -> GameSpace:
        space = self.search.space(counterexample.setting)
        assert space is not None
        return space
