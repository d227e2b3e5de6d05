"""Runs searches for Python: one `Searcher` for each program, and one set of buffers for each thread."""

from __future__ import annotations

import ctypes
import threading
import time
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.engine import Engine, address_of, zeros
from ruledsl.native.machine import Stop
from ruledsl.native.search import building
from ruledsl.native.search.knowledge import END, Blindfold, Knowledge
from ruledsl.native.search.records import DEEPEST, Choice, Edge, Job, Node, Step
from ruledsl.native.search.sight import Sight
from ruledsl.native.search.survey import LONGEST_PLAYOUT, Survey, survey

_SLICE_SECONDS = 0.05
"""How long the loop runs at a time. Python sees Ctrl-C only in between."""
_MOST_NODES = 2**20
_MOST_EDGES = 2**21
"""With the nodes, about 110 MB. A tree that is full stops growing, and the search goes on."""
_PLAYED_OUT = 100
"""Turns that any playout may take, unless the standing cuts it short."""
_MARGIN = 0.4
"""Less than a half, so that any win is worth more than any loss."""
_NEVER = zeros("i", 1)
_AS_IT_IS = array("q", [END])
TUNING = array("d", [1.0, 0.05, 0.3, 2, 0.4, 2, 1.0, 0, 0, 0])


class Finding(NamedTuple):
    """What a search makes of one option."""

    value: int
    worth: float
    """What the search seeks: 1 for a win at once, 0 for a loss at once."""
    win: float
    draw: float
    share: float
    """In a secret group, how often to play it. Otherwise 0."""


class Searcher:
    """Threads can share it. Making one compiles the game, and plays some random games of it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.loop = building.loop()
        self.survey = survey(program)
        self.horizon, self.margin = _outlook(program, self.survey)
        self.sight = Sight.of(program)
        self.blindfold = Blindfold(program)
        self.engine = Engine(program)
        self.engine.address("advance")
        self.rivals = array("d", (weight for row in self.survey.rivals for weight in row))
        self._threads = threading.local()
        self._slice = 1

    def search(
        self,
        knowledge: Knowledge,
        values: Sequence[int],
        *,
        budget: int,
        seed: int,
        turns_left: int,
        halving: bool = True,
        stop: Stop | None = None,
    ) -> list[Finding]:
        """The options still in the running after `budget` simulations. Only `halving` drops any.

        Once `stop` is set, the findings mean nothing.
        """
        bench = self._bench()
        job, options = bench.job, array("i", values)
        bench.make_room(budget, len(options), len(knowledge.recipe))
        job.known, job.recipe = address_of(knowledge.state), address_of(knowledge.recipe)
        job.earlier, job.earlier_count = address_of(knowledge.earlier), len(knowledge.earlier)
        job.seat, job.log = knowledge.seat, knowledge.log
        job.values, job.count, job.halving = address_of(options), len(options), halving
        self._run(job, budget, seed, turns_left, stop)
        return bench.findings()

    def chances(
        self, state: Sequence[int], *, budget: int, seed: int, stop: Stop | None = None
    ) -> list[float]:
        """How often each seat wins from a pause, in playouts that know every secret and use no tree."""
        bench, known = self._bench(), array("i", state)
        if len(known) != len(self.program.initial):
            raise ValueError("this state is not one of this program's")
        job = bench.job
        job.known, job.recipe = address_of(known), address_of(_AS_IT_IS)
        job.seat = job.log = job.count = 0
        self._run(job, budget, seed, LONGEST_PLAYOUT, stop)
        return [total / budget for total in bench.totals]

    def _bench(self) -> _Bench:
        bench: _Bench | None = getattr(self._threads, "bench", None)
        if bench is None:
            bench = self._threads.bench = _Bench(self)
        return bench

    def _run(self, job: Job, budget: int, seed: int, turns_left: int, stop: Stop | None) -> None:
        job.seed, job.budget, job.horizon = seed, budget, max(0, min(self.horizon, turns_left))
        job.stop = address_of(_NEVER) if stop is None else stop.address
        job.done = done = 0
        while done < budget:
            job.until, started = min(budget, done + self._slice), time.perf_counter()
            before, done = done, self.loop(ctypes.addressof(job))
            if done < job.until:
                break
            pace = (done - before) / max(time.perf_counter() - started, 1e-6)
            self._slice = max(1, min(int(pace * _SLICE_SECONDS), 4 * self._slice, 2**20))


def _outlook(program: Program, found: Survey) -> tuple[int, float]:
    """The turns that a simulation may begin, and how much the final standing counts beside the result."""
    length, glance = found.length, int(TUNING[5]) * (program.players if program.unit == "turn" else 1)
    # A game of set length is no race: what a player has left to spend counts, and standings omit it.
    near = length is not None and length <= (_PLAYED_OUT if found.steady else 3 * glance)
    if program.standing and not near:
        return glance, 0.0
    return min(LONGEST_PLAYOUT, max(_PLAYED_OUT, 4 * (length or 0))), _MARGIN if program.standing else 0.0


class _Bench:
    """A job and its buffers. What one search leaves in them has no effect on the next."""

    def __init__(self, searcher: Searcher) -> None:
        program, found, sight = searcher.program, searcher.survey, searcher.sight
        job = self.job = Job(
            slots=len(program.initial), first_local=program.memory.stop, players=program.players
        )
        for name in ("advance", "options", "playout", *["standing"] * bool(program.standing)):
            setattr(job, name, searcher.engine.address(name))
        job.neutral, job.drawn = found.fair_share, found.fair_share * found.has_rivals
        job.patience, job.scale, job.par = (
            TUNING[4] * max(10, found.length or 100),
            found.scale * TUNING[6],
            found.par,
        )
        job.margin, job.provable = searcher.margin, not (searcher.margin or program.has_secrets)
        self.totals = array("d", [0.0] * program.players)
        self._buffers: dict[str, array[int] | array[float]] = {
            "sight": sight.sight,
            "veils": sight.veils,
            "salts": sight.salts,
            "rivals": searcher.rivals,
            "state": zeros("i", len(program.initial)),
            "out": zeros("i", abi.OUT_SLOTS),
            "luck": zeros("Q", 1),
            "scores": zeros("q", program.players),
            "worth": zeros("d", program.players),
            "wins": zeros("d", program.players),
            "totals": self.totals,
            "tuning": TUNING,
        }
        for name, buffer in self._buffers.items():
            setattr(job, name, buffer.buffer_info()[0])
        self._arrays: dict[str, ctypes.Array[ctypes.Structure]] = {}
        self._reserve("steps", Step, DEEPEST)
        self._reserve("choices", Choice, 1)

    def make_room(self, budget: int, options: int, recipe: int) -> None:
        """The room that a search may use depends on its budget alone, so that its result does too."""
        job = self.job
        job.node_room = min(_MOST_NODES, 4 << budget.bit_length())
        job.edge_room = min(_MOST_EDGES, 32 * budget + 2 * abi.OUT_SLOTS)
        self._reserve("nodes", Node, job.node_room)
        self._reserve("edges", Edge, job.edge_room)
        self._reserve("choices", Choice, options)
        self._reserve("pool", ctypes.c_int32, recipe)

    def _reserve(self, name: str, kind: type, count: int) -> None:
        if len(self._arrays.get(name, ())) < count:
            made = self._arrays[name] = (kind * count)()  # type: ignore[operator]
            setattr(self.job, name, ctypes.addressof(made))

    def findings(self) -> list[Finding]:
        choices = self._arrays["choices"][: self.job.living]
        weight, shares = choices[0].weight or 1.0, sum(choice.shares for choice in choices) or 1.0
        return [
            Finding(
                each.value, each.worth / weight, each.wins / weight, each.draws / weight, each.shares / shares
            )
            for each in choices
        ]
