"""Many random games of both sets of rules, in native code.

It only points out games that seem to go differently. `Lockstep` plays each of those again, and is the judge.
"""

from __future__ import annotations

import time
from array import array
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial
from itertools import compress, islice
from operator import ne
from typing import NamedTuple

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import FIRST_SYMBOL, PC, WINNERS, Chance, Decide
from ruledsl.native import abi
from ruledsl.native.loops import tracing
from ruledsl.native.loops.frame import Buffer, compiled
from ruledsl.native.runtime.engine import address_of, zeros
from ruledsl.native.runtime.jit import Effort
from ruledsl.native.runtime.machine import effort_for
from ruledsl.scheduling import executors
from ruledsl.testing.difference.lockstep import Lockstep
from ruledsl.testing.search.search_space import Node, Runner, has_native

_FALSE_ALARMS = 10
"""After so many it gives up. A renamed die, or options in another order, sets one off in every game."""
_STEP = 60
"""The work of the loop itself."""
_TRIAL = 32
"""The share of the work, as one in so many, that is metered."""
_BATCH = 1_000_000_000
"""Work between checks for Ctrl-C."""
_SECONDS_NOT_WORTH_SAVING = 1

_Answers = defaultdict[tuple[int, int], deque[int]]
"""Those of one game, by turn and instruction."""


class Sample(NamedTuple):
    found: Node | None
    games: int
    sound: bool
    """False if native code could not compare the games."""


class _Tracer:
    def __init__(
        self,
        runner: Runner,
        shared: Sequence[int],
        questions: dict[str, int],
        symbols: dict[str, int],
        max_turns: int,
    ) -> None:
        self.runner, program, engine = runner, runner.program, runner.go_native()
        self._engine, self._run = engine, compiled(tracing.write, tracing.Order)
        self._counts, self._trail = zeros("q", len(program.counters)), Buffer(tracing.TRAIL)
        names = (questions[each.name] if isinstance(each, Decide | Chance) else 0 for each in program.code)
        self._arrays = {
            "out": zeros("i", abi.OUT_SLOTS),
            "initial": array("i", program.initial),
            "state": array("i", program.initial),
            "names": array("i", names),
            "asked": zeros("i", len(questions)),
            "symbols": array("i", (symbols[each] for each in program.symbols)),
            "shared": array("i", (WINNERS, *shared)),
        }
        self.order = tracing.Order(
            advance=engine.address("advance"),
            meter=engine.meter("advance"),
            counters=address_of(self._counts),
            slots=len(program.initial),
            questions=len(questions),
            symbol_count=len(program.symbols),
            width=1 + len(shared),
            trail=self._trail.address,
            cost=_STEP,
            max_turns=min(max_turns, limits.DEFAULT_MAX_TURNS),
            **{name: address_of(each) for name, each in self._arrays.items()},
        )

    @property
    def spent(self) -> int:
        return int(-self.order.work)

    def digests(self, seeds: range, _: CancelToken | None = None) -> array[int]:
        found = zeros("q", len(seeds))
        self.order.seed, self.order.games, self.order.digests = seeds.start, len(seeds), address_of(found)
        self._run(self.order)
        return found

    def hasten(self, seconds: float) -> None:
        """For play that would take so long as it is. The clock decides only how long a run takes."""
        if seconds > _SECONDS_NOT_WORTH_SAVING:
            effort = effort_for(self._engine.with_effort(Effort.FULL), (), seconds, "advance")
            if effort != Effort.QUICK:
                self.order.advance = self._engine.with_effort(effort).address("advance")

    def answers(self, seed: int) -> _Answers:
        self.digests(range(seed, seed + 1))
        trail = self._trail.items[: self.order.length].tolist()
        answers: _Answers = defaultdict(deque)
        for turn, pc, value in zip(trail[::3], trail[1::3], trail[2::3], strict=True):
            answers[turn, pc].append(value)
        return answers

    def report(self) -> None:
        counts = self.runner.output.counts
        for at, count in enumerate(self._counts):
            if count:
                counts[at] = counts.get(at, 0) + count


def sample(space: Lockstep, work: int, seed: int) -> Sample:
    """Plays as many games as take about this much work in quick code. Without native code it plays none."""
    if not has_native():
        return Sample(None, 0, False)
    programs = [game.program for game in space.games]
    asked = (each.name for program in programs for each in program.code if isinstance(each, Decide | Chance))
    questions = {name: number for number, name in enumerate(dict.fromkeys(asked))}
    words = dict.fromkeys(each for program in programs for each in program.symbols)
    symbols = {name: number for number, name in enumerate(words, FIRST_SYMBOL)}
    pairs = space.compared_slots()
    base, variant = (
        _Tracer(runner, [pair[side] for pair in pairs], questions, symbols, space.max_turns)
        for side, runner in enumerate(space.runners)
    )
    first, games, alarms, found = Generator.stream(seed, 4, 0).next() >> 2, 0, 0, None
    most, size, started = None, 1, time.process_time()
    with executors.threads() as executor:
        while found is None and alarms < _FALSE_ALARMS and (most is None or games < most):
            seeds = range(first + games, first + games + (size if most is None else min(size, most - games)))
            tasks = [partial(each.digests, seeds) for each in (base, variant)]
            one, other = executor.all(tasks, base.runner.hooks.token.check)
            base.runner.hooks.token.check()
            games += len(seeds)
            for number in islice(compress(seeds, map(ne, one, other)), _FALSE_ALARMS - alarms):
                if (found := _judged(space, base.answers(number), variant.answers(number))) is not None:
                    games = number - first + 1
                    break
                alarms += 1
            # Optimised code has no meter, so the first games say how many the work is good for.
            if most is None and (spent := base.spent + variant.spent) < work // _TRIAL:
                size *= 2
            elif most is None and found is None:
                most, size = games * work // spent, max(1, games * _BATCH // spent)
                for each in (base, variant):
                    each.hasten((time.process_time() - started) * (work / spent - 1) / 2)
    variant.report()
    return Sample(found, games, alarms < _FALSE_ALARMS)


def _judged(space: Lockstep, *answers: _Answers) -> Node | None:
    node = space.start()
    last = max((turn for each in answers for turn, _ in each), default=0)
    while node.values and node.turns <= last:
        number = int(node.inner.base.asked is None)
        side = node.inner[number]
        waiting = answers[number][node.turns, side.state[PC]]
        value = waiting.popleft() if waiting else None
        node = space.after(node, side.pause.values.index(value) if value in side.pause.values else 0)
    return node if node.found is not None else None
