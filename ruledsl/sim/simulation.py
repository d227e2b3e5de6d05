"""Many games, and their statistics."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, get_args

from attrs import field, frozen

from ruledsl import limits
from ruledsl.bots.learned_bot import Train, train_on_first_use
from ruledsl.bots.registry import BotLike, seated, suspicion
from ruledsl.bots.strategies import PythonBot
from ruledsl.diagnostics import RuledslError, counted, whole
from ruledsl.machine.program import payoff_name
from ruledsl.native.runtime import jit
from ruledsl.play.records import Record
from ruledsl.play.seeds import SEEDS, new_seed
from ruledsl.play.session import Session
from ruledsl.project.game import Game, refuse_non_game
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Executor, Job, Scheduler
from ruledsl.sim.batches import EngineName, Plan, Tallying, replay_failure
from ruledsl.sim.intervals import Interval, Mean, wilson
from ruledsl.sim.tally import Sums, Tally

Progress = Callable[[int], None]
"""Called on the caller's thread with the number of games played."""

MOST_GAMES = 10**15
_GAMES_WORTH_A_PROCESS = 100
_PATIENCE_SECONDS = 3.0
"""Of play, before a run says that its games are not ending."""


@frozen
class Simulation:
    """Rates are shares of all games. Means cover finished games. Intervals are 95%."""

    plan: Plan = field(repr=False)
    tally: Tally = field(repr=False)
    seconds: float = field(eq=False)
    """Of play alone."""

    @property
    def seed(self) -> int:
        return self.plan.seed

    @property
    def engine(self) -> EngineName:
        return self.plan.engine

    @property
    def games(self) -> int:
        return self.tally.games

    @property
    def unfinished(self) -> int:
        return self.tally.unfinished

    @property
    def win_rate(self) -> tuple[float, ...]:
        """In seat order."""
        return tuple(self.tally.wins(seat) / max(1, self.games) for seat in range(self.plan.game.players))

    @property
    def win_rate_ci(self) -> tuple[Interval, ...]:
        return tuple(wilson(self.tally.wins(seat), self.games) for seat in range(self.plan.game.players))

    @property
    def draw_rate(self) -> float:
        return self.tally.draws / max(1, self.games)

    @property
    def draw_rate_ci(self) -> Interval:
        return wilson(self.tally.draws, self.games)

    @property
    def length(self) -> Mean:
        return Mean.of(self.tally.length, least=0.0)

    @property
    def lengths(self) -> dict[int, int]:
        """How many games had each length, shortest first."""
        return dict(sorted(self.tally.lengths.items()))

    @property
    def metrics(self) -> dict[str, Mean]:
        return {
            name: Mean.of(self.tally.metrics.get(name, Sums())) for name in self.plan.game.program.metrics
        }

    @property
    def payoffs(self) -> tuple[Mean, ...]:
        """In seat order. Empty if the rules give no payoff."""
        program = self.plan.game.program
        seats = range(program.players if program.payoff else 0)
        return tuple(Mean.of(self.tally.metrics.get(payoff_name(seat), Sums())) for seat in seats)

    def as_json(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "engine": self.engine,
            "bots": [bot.name for bot in self.plan.bots],
            "games": self.games,
            "unfinished": self.unfinished,
            "draw_rate": self.draw_rate,
            "draw_rate_ci": list(self.draw_rate_ci),
            "win_rate": list(self.win_rate),
            "win_rate_ci": [list(interval) for interval in self.win_rate_ci],
            "length": self.length.as_json(),
            "lengths": {str(length): games for length, games in self.lengths.items()},
            "metrics": {name: mean.as_json() for name, mean in self.metrics.items()},
            **({"payoffs": [mean.as_json() for mean in self.payoffs]} if self.payoffs else {}),
            "seconds": self.seconds,
        }

    def __repr__(self) -> str:
        rates = ", ".join(f"{rate:.1%}" for rate in self.win_rate)
        return f"<Simulation of {self.games:,} games of {self.plan.game.title!r}: wins {rates}>"


class GameFailed(RuledslError):
    """The rules failed in one of many games. `match` is that game, narrated, and `record` replays it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.match = session.match
        self.seed = session.seed
        self.number = session.index + 1
        """Which game it was, from 1."""
        self.record = Record.of_session(session)
        self._suspicion = suspicion(session.match, session.names)

    def __str__(self) -> str:
        where = f"The rules failed in game {self.number:,} of seed {self.seed}."
        return "\n".join(filter(None, [str(self.match.failure), self._suspicion, where]))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the figures of the games that had been played."""

    def __init__(self, so_far: Simulation) -> None:
        super().__init__(so_far)
        self.so_far = so_far


def simulate(
    game: Game,
    games: int,
    *,
    bots: BotLike | Sequence[BotLike] = "random",
    seed: int | None = None,
    jobs: int | None = None,
    engine: EngineName = "native",
    max_turns: int = limits.DEFAULT_MAX_TURNS,
    invariants: bool = True,
    progress: Progress | None = None,
) -> Simulation:
    """Has bots play many games, on every core. The figures depend on neither `jobs` nor `engine`.

    `progress` is called now and then with the number of games played. If the rules fail, it raises
    `GameFailed` for the first game in which they do.
    """
    _workers(games, jobs)
    train = partial(train_on_first_use, jobs=jobs)
    plan = make_plan(
        game, bots=bots, seed=seed, engine=engine, max_turns=max_turns, invariants=invariants, train=train
    )
    return carry_out(plan, games, jobs=jobs, progress=progress)


def make_plan(
    game: Game,
    *,
    bots: BotLike | Sequence[BotLike] = "random",
    seed: int | None = None,
    engine: EngineName = "native",
    max_turns: int = limits.DEFAULT_MAX_TURNS,
    invariants: bool = True,
    counters: bool = False,
    notify: Callable[[str], None] | None = None,
    train: Train = train_on_first_use,
) -> Plan:
    """Checks the arguments. Without native code it tells `notify`, or else warns, and falls back."""
    refuse_non_game(game)
    if engine not in get_args(EngineName):
        raise RuledslError(f"the engine is 'native' or 'reference', and {engine!r} is neither")
    seed = new_seed() if seed is None else whole("seed", seed, 0, SEEDS[-1])
    whole("max_turns", max_turns, 0, limits.BIGGEST_NUMBER)
    seats = seated(game, bots, train)
    if any(isinstance(bot, PythonBot) for bot in seats):
        # Only the reference narrates, and a view has the narration in it.
        engine = "reference"
    if engine == "native":
        try:
            jit.require()
        except jit.NativeUnavailable as error:
            engine = "reference"
            message = f"{error}. Using the reference interpreter, which gives the same results more slowly."
            if notify is None:
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            else:
                notify(message)
    return Plan(game, seats, seed, engine, max_turns, invariants, counters)


def carry_out(
    plan: Plan,
    games: int,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
) -> Simulation:
    """Plays a plan's first games. Raises `GameFailed`, and `Interrupted` on Ctrl-C.

    Without an `executor` it plays on `jobs` of this machine's cores.
    `notify` is told, once, if the run is slow and its games are not ending.
    """
    workers = _workers(games, jobs)
    workload = Tallying(plan, range(games), 1 if executor else min(workers, executors.cores()))
    # The tally always covers the first so many games, so that it is still a fair sample after Ctrl-C.
    tally, seconds = Tally(), 0.0

    def wake() -> None:
        nonlocal notify
        slow = time.perf_counter() - started >= _PATIENCE_SECONDS and tally.games < games
        if notify and slow and (why := _why_slow(plan, tally)):
            notify(why)
            notify = None
        if progress is not None:
            progress(tally.games)

    try:
        with nullcontext(executor) if executor else _local_executor(workload, games, workers) as chosen:
            scheduler = Scheduler(chosen)
            scheduler.prepare(workload)
            started = time.perf_counter()
            for part in scheduler.run([Job(None, workload, range(games))], wake, games):
                tally, seconds = tally + part.result, time.perf_counter() - started
                if tally.failed is not None:
                    break
    except KeyboardInterrupt:
        raise Interrupted(Simulation(plan, tally, seconds)) from None
    return conclude(plan, tally, seconds)


def _workers(games: int, jobs: int | None) -> int:
    """Checks both numbers."""
    whole("games", games, 1, MOST_GAMES)
    return executors.worker_count(None if jobs is None else whole("jobs", jobs, 1, limits.BIGGEST_NUMBER))


def _local_executor(workload: Tallying, games: int, workers: int) -> AbstractContextManager[Executor]:
    plan, workers = workload.plan, min(workers, games)
    if plan.engine == "native" or plan.strategies is None:
        return executors.threads(workers)
    # Every step is Python, so threads would only queue for the interpreter's lock.
    if workers > 1 and games >= _GAMES_WORTH_A_PROCESS and executors.can_fork():
        return executors.processes(workload, workers)
    return executors.threads(1)


def _why_slow(plan: Plan, tally: Tally) -> str | None:
    limit = counted(plan.max_turns, plan.game.program.unit)
    if not tally.games:
        return (
            f"the first game has not ended yet. The bots may be slow, or it may never end. "
            f"It is cut off after {limit}, or sooner with a lower --max-turns."
        )
    if tally.unfinished > tally.finished:
        return (
            f"games are not ending: {tally.unfinished:,} of the first {tally.games:,} ran to the limit of "
            f"{limit}. A lower --max-turns cuts them off sooner."
        )
    return None


def conclude(plan: Plan, tally: Tally, seconds: float) -> Simulation:
    """The statistics of a tally, wherever its games were played. Raises `GameFailed`."""
    if tally.failed is not None:
        raise GameFailed(replay_failure(plan, tally.failed))
    return Simulation(plan, tally, seconds)
