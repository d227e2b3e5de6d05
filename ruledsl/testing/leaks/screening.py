"""Finds the twins that are worth judging. Native code plays many, but has no narration to judge by."""

from __future__ import annotations

import random
from array import array
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ruledsl.machine.evaluate import State
from ruledsl.machine.instructions import PC
from ruledsl.native import abi
from ruledsl.native.loops import forking, walking
from ruledsl.native.loops.frame import Buffer, compiled
from ruledsl.native.runtime.engine import address_of, zeros
from ruledsl.testing.leaks.sight import Sight, place_of
from ruledsl.testing.search import work as costs
from ruledsl.testing.search.search_space import GameSpace, Node
from ruledsl.testing.search.walker import Walker
from ruledsl.testing.search.walks import playout

_FORKS = 48
"""About so many in each game."""
_ANSWERS_BEFORE_A_LINE = 32
_FOR_A_SUSPECT = 6_000
"""The work of Python."""
_PYTHON_STEPS = 100
_PYTHON_FORKS = 8


class Suspect(NamedTuple):
    kind: Hashable
    """Suspects of one kind part in the same way, at the same lines."""
    parts: bool
    """Whether the twins are known to be asked different things."""
    answers: Sequence[int]
    fork: int
    skip: int
    turns: int


class Screen:
    """Without native code, twins are picked by lot."""

    def __init__(self, space: GameSpace, sight: Sight, seed: int) -> None:
        self.space, self.sight = space, sight
        self.pairs = 0
        self.failures: list[Node] = []
        """Twins in which the rules failed."""
        self._random = random.Random(seed)

    def suspects(self, work: int) -> Iterator[Suspect]:
        answers = playout(self.space, self.space.start(), self._random.getrandbits(62), _PYTHON_STEPS).given()
        for fork in self._random.sample(range(len(answers)), min(len(answers), _PYTHON_FORKS)):
            node = self.space.along(answers[:fork])
            kind = place_of(self.space.program.sites[node.inner.state[PC]])
            self.pairs += 1
            yield Suspect(kind, False, answers, fork, self._random.randrange(1, len(node.values)), node.turns)

    def position(self, suspect: Suspect) -> tuple[State, int]:
        """The state at the fork, and its turn."""
        node = self.space.along(suspect.answers[: suspect.fork])
        return node.inner.state, node.turns


class NativeScreen(Screen):
    def __init__(self, walker: Walker, sight: Sight, seed: int) -> None:
        super().__init__(walker.space, sight, seed)
        program, engine = walker.space.program, walker.space.runner.go_native()
        self._walker, self._run = walker, compiled(forking.write, forking.Order)
        viewers = array("i", sight.viewers)
        for slot in sight.secret_slots:
            viewers[slot] |= forking.SECRET
        self._arrays = {
            **{name: array("i", program.initial) for name in ("initial", "state", "one", "other")},
            **{name: zeros("i", abi.OUT_SLOTS) for name in ("out", "twin_out")},
            "counters": zeros("q", len(program.counters)),
            "viewers": viewers,
            "concealed": array("i", sight.concealed),
        }
        self._found = Buffer(forking.MOST_SUSPECTS * len(forking.Found._fields))
        self._twin = Buffer(walking.TRAIL + 1)
        self._order = forking.Order(
            advance=engine.address("advance"),
            meter=engine.meter("advance"),
            slots=len(program.initial),
            seed=self._random.getrandbits(62),
            everyone=program.everyone,
            confidants=-1 if sight.confidants is None else sight.confidants,
            suspects=self._found.address,
            twin_trail=self._twin.address,
            cost=costs.of_scan(program) // 2,
            **{name: address_of(each) for name, each in self._arrays.items()},
        )

    def suspects(self, work: int) -> Iterator[Suspect]:
        """A game that goes by a line which was once new is forked near that line."""
        walker = self._walker
        trails = walker.trails(work // 4, self.failures)
        while work > 0 and not self.failures:
            spent, (answers, lead) = walker.spent, next(trails)
            first, work = max(0, lead - _ANSWERS_BEFORE_A_LINE), work - (walker.spent - spent)
            odds = 1 + forking.ODDS * _FORKS // max(1, len(answers) - first)
            if self._follow(answers, first=first, until=-1, odds=odds, work=work) == forking.FAILING:
                self.failures.append(self.space.along(self._twin.items[: self._order.twin_length].tolist()))
            self.pairs = self._order.pairs
            work = self._order.work - costs.CALL - self._order.found * _FOR_A_SUSPECT
            yield from self._collected(answers)

    def position(self, suspect: Suspect) -> tuple[State, int]:
        self._follow(suspect.answers, first=0, until=suspect.fork, odds=0, work=0)
        return self._arrays["state"].tolist(), self._order.turns

    def _follow(self, answers: Sequence[int], *, first: int, until: int, odds: int, work: int) -> int:
        order, trail = self._order, array("i", answers)
        order.trail, order.length = address_of(trail), len(trail)
        order.first, order.until, order.odds, order.work = first, until, odds, work
        return self._run(order)

    def _collected(self, answers: Sequence[int]) -> Iterator[Suspect]:
        sites, width = self.space.program.sites, len(forking.Found._fields)
        numbers = self._found.items[: self._order.found * width].tolist()
        for start in range(0, len(numbers), width):
            found = forking.Found(*numbers[start : start + width])
            parts = found.one != forking.UNSEEN
            lines = frozenset(place_of(sites[at]) for at in (found.one, found.other)) if parts else None
            kind = place_of(sites[found.forked_at]), lines
            yield Suspect(kind, parts, answers, found.fork, found.skip, found.turns)
