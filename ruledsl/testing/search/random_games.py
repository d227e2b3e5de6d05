"""Many random games in native code, to find rare failures. The reference replays any that fail."""

from __future__ import annotations

import ctypes
import time
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import Watching
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Job, Scheduler
from ruledsl.testing.search.search_space import WATCHING, GameSpace, Node, has_native
from ruledsl.testing.search.walks import Wanted

if TYPE_CHECKING:
    from ruledsl.native.runtime.engine import Engine
    from ruledsl.native.runtime.jit import Effort
    from ruledsl.native.runtime.machine import Played

_TURNS_PER_GAME = 40
"""The budget in turns for each game that is asked for, so that fewer are played if they are long."""
_LARGEST_ROUND = 65_536
"""Games between checks of the budget. Rounds are sized in turns, not seconds, so that runs are repeatable."""
_GAMES_PER_REPLAY = 500
_STALLED = 4
"""Once some games have not ended, one that lasts this many times the longest that did is given up."""
_STALLED_GAMES = 3
_GAMES_TO_JUDGE_BY = 20
_TURNS_TO_JUDGE_BY = 2_000
_SECONDS_NOT_WORTH_SAVING = 0.2
_SECONDS_WORTH_SHARING = 2
"""Among the cores, which takes code without a meter."""
_TRIAL = 64
"""The share of the work, as one in so many, that goes on finding what a turn costs."""
_TURNS_IN_A_TRIAL = 1_000


@frozen
class _RandomPlay:
    """The scheduler's workload. Unlike a tally, its result counts the lines that a failed game reached."""

    engine: Engine
    seed: int
    max_turns: int

    @property
    def thread_safe(self) -> bool:
        return not self.engine.metered

    def prepare(self) -> None:
        self.engine.games([None] * self.engine.program.players)

    def play(self, games: range, token: CancelToken) -> Played:
        from ruledsl.native.runtime.machine import play_games

        seats = [None] * self.engine.program.players
        return play_games(self.engine, seats, self.seed, games, self.max_turns, token)


class RandomSampler:
    """Plays a seed's games in order.

    If `counting`, it adds what they reach to the space's counts. If not, its code is that of `simulate`.
    """

    def __init__(self, space: GameSpace, seed: int, *, counting: bool = False) -> None:
        self.space, self.seed, self.counting = space, seed, counting
        self._seats = [None] * space.game.players
        self.played = 0
        self.unfinished = 0
        self.max_turns = space.max_turns
        self._longest = 0
        self._stalled: list[tuple[range, int]] = []
        """Runs of games of which some were cut off, and at which turn."""
        self._effort: Effort | None = None
        """None while the code is quick and metered."""

    def failures_within(self, work: int) -> Iterator[Node]:
        """Plays as many games as take about this much work in quick code."""
        from ruledsl.native.codegen.playing import Ending

        engine, token = self._engine(metered=True), self.space.runner.hooks.token
        meter = ctypes.c_int64.from_address(engine.meter("games", self._seats))
        trial = _RandomPlay(engine, self.seed, min(self.max_turns, _TURNS_IN_A_TRIAL))
        meter.value, games, turns, ending, started = 0, range(1), 0, Ending.DONE, time.thread_time()
        while ending == Ending.DONE and meter.value <= work // _TRIAL:
            played = trial.play(games, token)
            token.check()
            turns, ending = turns + _turns(played, trial.max_turns), played.ending
            games = range(games.stop, 2 * games.stop)
        times = work / max(1, meter.value)
        if ending == Ending.DONE:
            self._consider_optimising((time.thread_time() - started) * times)
        return self.failures(budget := max(games.start, int(turns * times)), budget)

    def failures(self, games: int, turns: int | None = None) -> Iterator[Node]:
        """Plays this many more, or about so many turns. Without native code it plays none."""
        if not has_native():
            return
        turns = budget = games * _TURNS_PER_GAME if turns is None else turns
        end, size = self.played + games, 1
        with executors.threads() as executor:
            scheduler = Scheduler(executor)
            while self.played < end and turns > 0:
                numbers = range(self.played, min(end, self.played + size))
                spent, seconds, failed = self._play_round(scheduler, numbers, self._cut_off(budget))
                turns -= spent
                if not failed and spent > _TURNS_TO_JUDGE_BY and self._effort is None:
                    self._consider_optimising(
                        seconds * min(turns / spent, (end - self.played) / len(numbers))
                    )
                size = max(1, min(4 * size, _LARGEST_ROUND, turns * size // max(1, spent)))
                if failed:
                    before = self.space.steps
                    node = deque(self._again(self.played), maxlen=1)[0]
                    self.played += 1
                    turns -= _GAMES_PER_REPLAY * (self.space.steps - before + _TURNS_PER_GAME)
                    if node.found is not None:
                        yield node

    def _play_round(self, scheduler: Scheduler, games: range, cut_off: int) -> tuple[int, float, bool]:
        """Plays up to the first game that fails. Returns the turns and seconds spent, and whether one did."""
        from ruledsl.native.codegen.playing import Ending

        space, spent, seconds = self.space, 0, 0.0
        check = space.runner.hooks.token.check
        check()
        workload = _RandomPlay(self._engine(), self.seed, cut_off)
        # Here, so that two workers do not both compile it.
        workload.prepare()
        unfinished = self.unfinished
        for _, result, taken in scheduler.run([Job(None, workload, games)], check, len(games)):
            for counter, count in result.counts.items():
                space.counts[counter] = space.counts.get(counter, 0) + count
            space.ended |= bool(result.lengths)
            self._longest = max([self._longest, *result.lengths])
            self.played, self.unfinished = result.reached, self.unfinished + result.unfinished
            spent += _turns(result, cut_off)
            seconds += taken
            if result.ending == Ending.FAILED:
                return spent, seconds, True
        if self.unfinished > unfinished:
            self._stalled.append((games, cut_off))
        return spent, seconds, False

    def stalled_games(self) -> Iterator[tuple[list[int], int]]:
        """For a few of the games that were cut off: the answers, and the turns that they are good for."""
        engine = self._engine()
        for games, cut_off in self._stalled[:_STALLED_GAMES]:
            number = self._first_unfinished(_RandomPlay(engine, self.seed, cut_off), games)
            turns = min(cut_off, _TURNS_TO_JUDGE_BY)
            last = next(each for each in self._again(number) if each.turns > turns or not each.values)
            yield last.given(), turns

    def _first_unfinished(self, workload: _RandomPlay, games: range) -> int:
        while len(games) > 1:
            half = len(games) // 2
            among_first = workload.play(games[:half], self.space.runner.hooks.token).unfinished
            games = games[:half] if among_first else games[half:]
        return games.start

    def sooner(self, best: Node, wanted: Wanted, games: int) -> Node:
        """Cuts the games off ever earlier, so that each failure is shorter than the last."""
        self.max_turns = best.turns - 1
        for node in self.failures(games):
            if wanted(node) and node.length < best.length:
                best, self.max_turns = node, node.turns - 1
            if self.max_turns < 0:
                break
        return best

    def _cut_off(self, turns: int) -> int:
        if self.unfinished and self.played - self.unfinished >= _GAMES_TO_JUDGE_BY:
            # Some games stall for good, and a few hundred of those would use up the whole budget.
            return min(self.max_turns, _STALLED * max(self._longest, _TURNS_PER_GAME))
        # The budget is checked only between rounds, so no one game may exceed the whole of it.
        return min(self.max_turns, max(turns, limits.DEFAULT_MAX_TURNS))

    def _engine(self, *, metered: bool = False) -> Engine:
        from ruledsl.native.runtime.engine import Engine

        program = self.space.program
        plain = Watching.INVARIANTS | (Watching.METRICS if program.tallied else Watching.NOTHING)
        engine = Engine(program, WATCHING if self.counting else plain, metered=True)
        return engine if metered or self._effort is None else engine.with_effort(self._effort)

    def _consider_optimising(self, seconds_left: float) -> None:
        """All kinds of code play the same games, so the clock decides only how long a run takes."""
        from ruledsl.native.runtime.jit import Effort
        from ruledsl.native.runtime.machine import effort_for

        if seconds_left > _SECONDS_NOT_WORTH_SAVING:
            engine = self._engine().with_effort(Effort.FULL)
            # Half of the cores are counted, since an editor or other tests often want the rest.
            effort = effort_for(engine, self._seats, seconds_left / max(1, executors.cores() // 2))
            if effort != Effort.QUICK or seconds_left > _SECONDS_WORTH_SHARING:
                self._effort = max(effort, self._effort or effort)

    def _again(self, number: int) -> Iterator[Node]:
        space = self.space
        streams = [Generator.stream(self.seed, number, stream) for stream in range(space.game.players + 1)]
        node = space.start()
        while node.values:
            yield node
            seat = node.question[0]
            stream = streams[seat + 1]
            node = space.after(
                node, stream.weighted(node.weights) if seat < 0 else stream.below(len(node.values))
            )
        yield node


def _turns(played: Played, cut_off: int) -> int:
    """A game that ends in setup counts as one."""
    return (
        sum(max(1, length) * count for length, count in played.lengths.items()) + played.unfinished * cut_off
    )
