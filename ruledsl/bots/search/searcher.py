"""Runs searches: one `Searcher` for each program, and one set of buffers for each search under way."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ruledsl import limits
from ruledsl.bots.search import building
from ruledsl.bots.search.calibration import LONGEST_PLAYOUT, Survey, survey
from ruledsl.bots.search.information_set_keys import KeyTables
from ruledsl.bots.search.information_state import END, InformationState, Observer
from ruledsl.bots.search.records import DEEPEST, HABITS, MOST_NODES, Choice, Edge, Habit, Job, Node, Step
from ruledsl.cancellation import CancelToken
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine, address_of, zeros

_MOST_EDGES = 2**21
"""With the nodes, about 115 MB. A tree that is full stops growing, and the search goes on."""
_PLACES_KEPT = 2**17
"""The memory of a larger tree is given back after each search."""
_PLAYED_OUT = 100
"""Turns that any playout may take, unless the standing cuts it short."""
_GLANCE = 2
"""Rounds, or turns for each player, after which a long race is judged by the standing."""
_PATIENCE = 0.4
"""The part of a usual game's length after which an ending counts half."""
_MARGIN = 0.4
"""Less than a half, so that any win is worth more than any loss."""
_BROKEN = -0.02
"""What a failure of the rules is worth in advice: less than a loss, and less than dithering."""
_NEVER = zeros("i", 1)
_AS_IT_IS = array("q", [END])


class Finding(NamedTuple):
    """What a search makes of one option."""

    value: int
    worth: float
    """What the search seeks: 1 for a win at once, 0 for a loss at once."""
    hope: float
    """Between options that are proved to be worth the same, the higher leaves more room for mistakes."""
    win: float
    draw: float
    share: float
    """In a secret group, how often to play it. Otherwise 0."""
    fails: float
    """The part of its simulations in which the rules failed."""
    stalls: float
    """The part that came to no end, and that no standing judged."""
    turns: float
    """The mean number that a simulation began after the present one."""


class Searcher:
    """Threads can share it. Making one compiles the game, and plays some random games of it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.loop = building.loop()
        self.survey = survey(program)
        self.horizon, self.margin = _outlook(program, self.survey)
        self.racing = bool(program.standing) and not self.margin
        """Whether simulations stop short, for the standing to judge."""
        self.visible = KeyTables.of(program)
        self.observer = Observer(program)
        self.engine = Engine(program)
        self.rivals = array("d", (weight for row in self.survey.rivals for weight in row))
        self._idle = [_Bench(self)]

    def search(
        self,
        knowledge: InformationState,
        values: Sequence[int],
        *,
        budget: int,
        seed: int,
        turns_left: int,
        halving: bool = True,
        decoy: InformationState | None = None,
        stop: CancelToken | None = None,
    ) -> list[Finding]:
        """The options still in the running after `budget` simulations. Only `halving` drops any.

        With a `decoy` it is advice for a person: rivals do not know the seat's secrets, and nobody would
        have the rules fail. Once `stop` is set, the findings mean nothing.
        """
        options = array("i", values)
        with self._bench() as bench:
            job = bench.job
            other = decoy or knowledge
            same = other.state == knowledge.state and len(other.recipe) == len(knowledge.recipe)
            job.decoys = decoy is not None and (bool(knowledge.earlier) or not same)
            job.decoy_known, job.decoy_recipe = address_of(other.state), address_of(other.recipe)
            job.wary, job.broken = (0, job.neutral) if decoy is None else (1, _BROKEN)
            bench.make_room(budget << job.decoys, len(options), max(len(knowledge.recipe), len(other.recipe)))
            job.known, job.recipe = address_of(knowledge.state), address_of(knowledge.recipe)
            job.earlier, job.earlier_count = address_of(knowledge.earlier), len(knowledge.earlier)
            job.seat, job.log = knowledge.seat, knowledge.log
            job.values, job.count, job.halving = address_of(options), len(options), halving
            self._run(job, budget, seed, turns_left, stop)
            return bench.findings()

    def chances(
        self, state: Sequence[int], *, budget: int, seed: int, stop: CancelToken | None = None
    ) -> list[float]:
        """How often each seat wins from a pause, in playouts that know every secret and use no tree."""
        known = array("i", state)
        if len(known) != len(self.program.initial):
            raise ValueError("this state is not one of this program's")
        with self._bench() as bench:
            job = bench.job
            job.known, job.recipe = address_of(known), address_of(_AS_IT_IS)
            job.seat, job.log, job.values, job.count = 0, 0, address_of(_NEVER), 0
            job.decoys, job.wary, job.broken = 0, 0, job.neutral
            self._run(job, budget, seed, LONGEST_PLAYOUT, stop)
            return [total / budget for total in bench.totals]

    @contextmanager
    def _bench(self) -> Iterator[_Bench]:
        try:
            bench = self._idle.pop()
        except IndexError:
            bench = _Bench(self)
        yield bench
        if bench.job.places <= _PLACES_KEPT:
            self._idle.append(bench)

    def _run(self, job: Job, budget: int, seed: int, turns_left: int, stop: CancelToken | None) -> None:
        job.seed, job.budget, job.horizon = seed, budget, max(0, min(self.horizon, turns_left))
        job.stop = address_of(_NEVER) if stop is None else stop.address
        self.loop(ctypes.addressof(job))


def _outlook(program: Program, found: Survey) -> tuple[int, float]:
    """The turns that a simulation may begin, and how much the final standing counts beside the result."""
    length, glance = found.length, _GLANCE * (program.players if program.unit == "turn" else 1)
    # Where points are scored only now and then, a shorter look would see none.
    glance = min(max(glance, int(2 * found.pace)), _PLAYED_OUT)
    # A game of set length is no race: what a player has left to spend counts, and standings omit it.
    near = length is not None and length <= (_PLAYED_OUT if found.steady else 3 * glance)
    if program.standing and not near:
        return glance, 0.0
    return min(LONGEST_PLAYOUT, max(_PLAYED_OUT, 4 * (length or 0))), _MARGIN if program.standing else 0.0


class _Bench:
    """A job and its buffers. What one search leaves in them has no effect on the next."""

    def __init__(self, searcher: Searcher) -> None:
        program, found, visible = searcher.program, searcher.survey, searcher.visible
        job = self.job = Job(
            slots=len(program.initial), first_local=program.memory.stop, players=program.players
        )
        for name in ("advance", "options", "playout", *["standing"] * bool(program.standing)):
            setattr(job, name, searcher.engine.address(name))
        job.neutral, job.drawn = found.fair_share, found.fair_share * found.has_rivals
        job.patience = _PATIENCE * max(10, found.length or _PLAYED_OUT)
        job.scale, job.par = found.scale, found.par
        job.racing = searcher.racing
        stacked = any(pile.order is not None for deck in program.decks for pile in deck.piles)
        job.margin, job.provable = searcher.margin, not (searcher.margin or program.has_secrets or stacked)
        self.totals = array("d", [0.0] * program.players)
        self._buffers: dict[str, array[int] | array[float]] = {
            "visible": visible.visible,
            "decisions": visible.decisions,
            "salts": visible.salts,
            "rivals": searcher.rivals,
            "state": zeros("i", len(program.initial)),
            "out": zeros("i", abi.OUT_SLOTS),
            "luck": zeros("Q", 1),
            "scores": zeros("q", program.players),
            "worth": zeros("d", program.players),
            "wins": zeros("d", program.players),
            "sums": zeros("d", program.players),
            "squares": zeros("d", program.players),
            "totals": self.totals,
        }
        for name, buffer in self._buffers.items():
            setattr(job, name, buffer.buffer_info()[0])
        self._arrays: dict[str, ctypes.Array[Any]] = {}
        self._reserve("steps", Step, DEEPEST)
        self._reserve("choices", Choice, 1)
        self._reserve("habits", Habit, HABITS)
        self._reserve("trail", ctypes.c_int32, 2 * DEEPEST)
        self._reserve("pool", ctypes.c_int32, max((len(deck.cards) for deck in program.decks), default=1))
        self._reserve("order", ctypes.c_int32, limits.OPTIONS)

    def make_room(self, budget: int, options: int, recipe: int) -> None:
        """The room that a search may use depends on its budget alone, so that its result does too."""
        job = self.job
        job.places = min(2 * MOST_NODES, 8 << budget.bit_length())
        job.edge_room = min(_MOST_EDGES, 64 * budget + 2 * abi.OUT_SLOTS)
        self._reserve("directory", ctypes.c_int64, job.places)
        self._reserve("nodes", Node, job.places // 2)
        self._reserve("edges", Edge, job.edge_room)
        self._reserve("choices", Choice, options)
        self._reserve("pool", ctypes.c_int32, recipe)

    def _reserve(self, name: str, kind: type, count: int) -> None:
        if len(self._arrays.get(name, ())) < count:
            made = self._arrays[name] = (kind * count)()  # type: ignore[operator]
            setattr(self.job, name, ctypes.addressof(made))

    def findings(self) -> list[Finding]:
        choices = [self._arrays["choices"][index] for index in self._arrays["order"][: self.job.living]]
        shares = sum(choice.shares for choice in choices) or 1.0
        return [
            Finding(c.value, c.worth, c.hope, c.wins, c.draws, c.shares / shares, c.fails, c.stalls, c.turns)
            for c in choices
        ]
