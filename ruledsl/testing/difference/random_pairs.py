"""Many random games of both sets of rules, in native code.

It only points out games that seem to go differently. `Lockstep` plays each of those again, and is the judge.
"""

from __future__ import annotations

from array import array
from collections import defaultdict, deque
from collections.abc import Sequence

from ruledsl import limits
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import FIRST_SYMBOL, PC, WINNERS, Chance, Decide
from ruledsl.native import abi
from ruledsl.native.loops import tracing
from ruledsl.native.loops.frame import Buffer, compiled
from ruledsl.native.runtime.engine import address_of, zeros
from ruledsl.testing.difference.lockstep import Lockstep
from ruledsl.testing.search.search_space import Node, Runner, has_native

_FALSE_ALARMS = 10
"""After so many it gives up. A renamed die, or options in another order, sets one off in every game."""
_STEP, _GAME = 60, 15_000
"""The work of the loop itself for a step, and of Python for a game."""
_GAMES_BETWEEN_CHECKS = 16


class _Tracer:
    def __init__(
        self, runner: Runner, shared: Sequence[int], questions: dict[str, int], symbols: dict[str, int]
    ) -> None:
        self.runner, program, engine = runner, runner.program, runner.go_native()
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
            **{name: address_of(each) for name, each in self._arrays.items()},
        )

    def answers(self) -> defaultdict[tuple[int, int], deque[int]]:
        """Those of the last game, by turn and instruction."""
        trail = self._trail.items[: self.order.length].tolist()
        answers: defaultdict[tuple[int, int], deque[int]] = defaultdict(deque)
        for turn, pc, value in zip(trail[::3], trail[1::3], trail[2::3], strict=True):
            answers[turn, pc].append(value)
        return answers

    def report(self) -> None:
        counts = self.runner.output.counts
        for at, count in enumerate(self._counts):
            if count:
                counts[at] = counts.get(at, 0) + count


def sample(space: Lockstep, work: int, seed: int) -> tuple[Node | None, int]:
    """A divergence if one is found, and how many games were played. Without native code it plays none."""
    if not has_native():
        return None, 0
    programs = [game.program for game in space.games]
    asked = (each.name for program in programs for each in program.code if isinstance(each, Decide | Chance))
    questions = {name: number for number, name in enumerate(dict.fromkeys(asked))}
    words = dict.fromkeys(each for program in programs for each in program.symbols)
    symbols = {name: number for number, name in enumerate(words, FIRST_SYMBOL)}
    pairs = space.compared_slots()
    base, variant = (
        _Tracer(runner, [pair[side] for pair in pairs], questions, symbols)
        for side, runner in enumerate(space.runners)
    )
    one, other, run = base.order, variant.order, compiled(tracing.write, tracing.Order)
    one.max_turns = other.max_turns = min(space.max_turns, limits.DEFAULT_MAX_TURNS)
    first, games, alarms, found = Generator.stream(seed, 4, 0).next() >> 2, 0, 0, None
    while found is None and alarms < _FALSE_ALARMS and work + one.work + other.work > games * _GAME:
        if not games % _GAMES_BETWEEN_CHECKS:
            base.runner.hooks.token.check()
        games += 1
        one.seed = other.seed = first + games
        if run(one) != run(other):
            found, alarms = _judged(space, base, variant), alarms + 1
    variant.report()
    return found, games


def _judged(space: Lockstep, base: _Tracer, variant: _Tracer) -> Node | None:
    node, answers = space.start(), (base.answers(), variant.answers())
    last = max((turn for each in answers for turn, _ in each), default=0)
    while node.values and node.turns <= last:
        number = int(node.inner.base.asked is None)
        side = node.inner[number]
        waiting = answers[number][node.turns, side.state[PC]]
        value = waiting.popleft() if waiting else None
        node = space.after(node, side.pause.values.index(value) if value in side.pause.values else 0)
    return node if node.found is not None else None
