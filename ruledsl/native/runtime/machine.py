"""Native code behind plain Python calls: one step of a game, or a run of whole games."""

from __future__ import annotations

import threading
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from ruledsl.cancellation import CancelToken
from ruledsl.machine.evaluate import State
from ruledsl.machine.generator import GAMMA, mix
from ruledsl.machine.instructions import Watching
from ruledsl.machine.interpreter import Interpreter, Output, Pause, Status
from ruledsl.native import abi
from ruledsl.native.codegen import playing
from ruledsl.native.codegen.playing import Ending
from ruledsl.native.runtime.engine import Engine, address_of, zeros
from ruledsl.native.runtime.jit import Effort, busy_seconds

_PLAIN = {status: Pause(status) for status in (Status.TURN, Status.OVER, Status.FAILED)}
_MOST = 2**63 - 1
_HARDLY_A_WAIT = 0.3
_LONG_WAIT = 2
_FEW_GAMES = 5_000
"""Quick code may well have played so many before even a short wait is over."""
_WRITING_SHARE = 0.05
"""Of the wait, what goes on writing the code, which must be done even to find it in the cache."""
_TRIAL_SECONDS = 0.01
_POLISHED_SHARE, _OPTIMISED_SHARE = 0.5, 0.25
"""How long play takes, beside that in quick code."""
_GUESS_AT_LEAST = 0.5
"""The share of a guess at the wait that the wait is sure to come to."""


class Stepper:
    """`Interpreter.advance` in native code, for one thread. A pause that FAILED has no words: see `fault`."""

    def __init__(self, engine: Engine) -> None:
        self.program = engine.program
        self.counts = zeros("q", len(self.program.counters))
        self._advance = engine.function("advance")
        self._out = zeros("i", abi.OUT_SLOTS)

    @property
    def fault(self) -> int:
        return self._out[abi.FAULT]

    def start(self) -> array[int]:
        return array("i", self.program.initial)

    def advance(self, state: array[int], choice: int = 0) -> Pause:
        if state.typecode != "i" or len(state) != len(self.program.initial):
            raise ValueError("this state is not one of this program's")
        out = self._out
        status = Status(self._advance(address_of(state), choice, address_of(out), address_of(self.counts)))
        if status in _PLAIN:
            return _PLAIN[status]
        count = out[abi.COUNT]
        values, weights = (out[first : first + count].tolist() for first in (abi.VALUES, abi.WEIGHTS))
        return Pause(status, out[abi.SEAT], values, weights)


class NativeInterpreter(Interpreter):
    """Stands in for a reference interpreter in one thread, without narration. That one words failures."""

    def __init__(self, reference: Interpreter, engine: Engine | None = None) -> None:
        self.__dict__.update(reference.__dict__)
        # Python takes longer over each step than even unoptimised code does.
        self._stepper = Stepper(engine or Engine(reference.program, reference.watching, quick=True))

    def advance(self, state: State, choice: int = 0, output: Output | None = None) -> Pause:
        after, counts = array("i", state), self._stepper.counts
        pause = self._stepper.advance(after, choice)
        reached = _sparse(counts) if self.watching & Watching.COUNTERS else {}
        for counter in reached:
            counts[counter] = 0
        if pause.status is Status.FAILED:
            return super().advance(state, choice, output)
        state[:] = after
        if output is not None:
            for counter, count in reached.items():
                output.counts[counter] = output.counts.get(counter, 0) + count
        return pause


class Played(NamedTuple):
    """What a run of games came to. Unless `ending` is DONE, `counts` has part of game `reached` in it too."""

    ending: Ending
    reached: int
    """The first game that was not played to its end."""
    outcomes: dict[int, int]
    unfinished: int
    lengths: dict[int, int]
    metrics: list[tuple[int, int]]
    """The sum and the sum of squares of each of `Program.tallied`."""
    counts: dict[int, int]


def play_games(
    engine: Engine, seats: Sequence[int | None], seed: int, games: range, max_turns: int, token: CancelToken
) -> Played:
    """Plays games by their indices, up to the first that fails. `seats` are as for `Engine.games`."""
    program, function = engine.program, engine.games(seats)
    order = zeros("Q", playing.ORDER_SLOTS)
    order[playing.RUN] = mix((seed + GAMMA) % 2**64)
    order[playing.NEXT], order[playing.END] = games.start, min(games.stop, _MOST)
    order[playing.MAX_TURNS] = max(0, min(max_turns, _MOST))
    sizes = 1 << program.players, playing.SHORT_LENGTHS, playing.LONG_GAMES, 4 * len(program.tallied)
    outcomes, short, long_games, sums = (zeros("q", size) for size in sizes)
    counts, scratch = zeros("q", len(program.counters)), zeros("i", len(program.initial))
    buffers = [address_of(each) for each in (order, outcomes, short, long_games, sums, counts)]
    lengths: Counter[int] = Counter()
    while True:
        ending = Ending(function(*buffers, token.address, address_of(scratch)))
        lengths.update(long_games[: order[playing.LONG]])
        order[playing.LONG] = 0
        if ending != Ending.DONE or order[playing.NEXT] >= order[playing.END]:
            break
    wide = [(sums[at + 1] << 64) + sums[at] % 2**64 for at in range(0, len(sums) - 1, 2)]
    metrics = list(zip(wide[::2], wide[1::2], strict=True)) if engine.watching & Watching.METRICS else []
    unfinished, every_length = order[playing.UNFINISHED], {**_sparse(short), **lengths}
    return Played(
        ending, order[playing.NEXT], _sparse(outcomes), unfinished, every_length, metrics, _sparse(counts)
    )


def best_effort(
    engine: Engine, seats: Sequence[int | None], seed: int, games: range, max_turns: int, cores: int = 1
) -> Effort:
    """That with which compiling and playing take least time together, going by a moment's quick play."""
    guess = engine.guess_at_wait()
    if len(games) > _FEW_GAMES and guess < _LONG_WAIT and engine.seconds_to_optimise(seats) < _HARDLY_A_WAIT:
        return Effort.FULL
    quick, seconds = Engine(engine.program, engine.watching, quick=True), _TRIAL_SECONDS
    quick.games(seats)
    while True:  # Until a game has been played to its end, there is nothing to go by.
        token = CancelToken()
        alarm = threading.Timer(seconds, token.cancel)
        alarm.start()
        started = busy_seconds()
        trial = play_games(quick, seats, seed, games, max_turns, token)
        alarm.cancel()
        alarm.join()
        spent, played = busy_seconds() - started, trial.reached - games.start
        if played or trial.ending != Ending.STOPPED or seconds > guess * _WRITING_SHARE:
            break
        seconds *= 4
    forecast = spent * len(games) / max(played, 1e-9)
    # Play is shared among the cores, and compiling is not.
    return effort_for(engine, seats, forecast / cores) if trial.ending == Ending.STOPPED else Effort.QUICK


def effort_for(engine: Engine, seats: Sequence[int | None], forecast: float, name: str = "games") -> Effort:
    """The same, for play that would take so many seconds in quick code."""
    guess = engine.guess_at_wait()
    if forecast < guess * _WRITING_SHARE:
        return Effort.QUICK
    totals = {Effort.QUICK: forecast}
    totals[Effort.POLISHED] = engine.seconds_to_polish(seats, name) + forecast * _POLISHED_SHARE
    # Writing the code to optimise takes time too, so it is not done where that is unlikely to win.
    if min(totals.values()) > guess * _GUESS_AT_LEAST + forecast * _OPTIMISED_SHARE:
        totals[Effort.FULL] = engine.seconds_to_optimise(seats, name) + forecast * _OPTIMISED_SHARE
    return min(totals, key=totals.__getitem__)


def _sparse(counts: array[int]) -> dict[int, int]:
    return dict(compress(enumerate(counts), counts))
