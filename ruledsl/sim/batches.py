"""Plays a range of a seed's games on one core. Game `i` is the same whoever plays it, and with what."""

from __future__ import annotations

from array import array
from collections import Counter
from typing import Literal, cast

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.bots import search_bot
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.bots.registry import SearchBot
from ruledsl.bots.strategies import PythonBot, RandomBot, StrategyBot
from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.instructions import WINNERS, Watching
from ruledsl.machine.interpreter import Status
from ruledsl.native.codegen.playing import Ending
from ruledsl.native.runtime.engine import Engine
from ruledsl.native.runtime.jit import Effort
from ruledsl.native.runtime.machine import NativeInterpreter, best_effort, play_games
from ruledsl.play.match import Match
from ruledsl.play.session import Bot, Session
from ruledsl.project.game import Game
from ruledsl.sim.tally import FailedGame, Sums, Tally

EngineName = Literal["native", "reference"]


@frozen
class Plan:
    """All that decides how a seed's games go. It pickles if its bots do. `make_plan` checks one."""

    game: Game
    bots: tuple[Bot, ...]
    """One for each seat."""
    seed: int
    engine: EngineName = "native"
    max_turns: int = limits.DEFAULT_MAX_TURNS
    invariants: bool = True
    counters: bool = False
    effort: Effort = Effort.FULL
    """What goes into compiling the whole-game loop."""
    bare: bool = False
    """Only results, lengths and payoffs are wanted. It plays on the bots' own code, and so compiles none."""

    @property
    def has_python_bot(self) -> bool:
        return any(isinstance(bot, PythonBot) for bot in self.bots)

    @property
    def searches(self) -> bool:
        return any(isinstance(bot, SearchBot | LearnedBot) and bot.simulations for bot in self.bots)

    @property
    def has_native_policies(self) -> bool:
        """Whether it plays in the learned bots' loop, where no bot can need Python."""
        kinds = {type(bot) for bot in self.bots}
        wanted = self.bare or LearnedBot in kinds
        return wanted and kinds <= {LearnedBot, RandomBot, StrategyBot} and not self.searches

    @property
    def watching(self) -> Watching:
        if self.bare and not self.has_python_bot:
            return Watching.NOTHING
        program = self.game.program
        wanted = {
            Watching.METRICS: bool(program.tallied),
            Watching.INVARIANTS: self.invariants,
            Watching.COUNTERS: self.counters,
            # A bot in Python is given what its player has heard.
            Watching.NARRATION: self.has_python_bot,
        }
        return Watching(sum(flag for flag, kept in wanted.items() if kept))

    @property
    def strategies(self) -> tuple[int | None, ...] | None:
        """Each seat's strategy, or None for random play; or just None, if some bot is neither."""
        if not all(isinstance(bot, RandomBot | StrategyBot) for bot in self.bots):
            return None
        return tuple(bot.index if isinstance(bot, StrategyBot) else None for bot in self.bots)


def prepare(plan: Plan, games: range, cores: int = 1) -> Plan:
    """Compiles now what `play_range` will need. The plan that it returns has the `effort` that pays best."""
    if plan.engine == "native" and plan.has_native_policies:
        _play_policies(plan, range(0), CancelToken())
    elif plan.engine == "native" and plan.strategies is not None:
        engine = Engine(plan.game.program, plan.watching)
        effort = best_effort(engine, plan.strategies, plan.seed, games, plan.max_turns, cores)
        plan = evolve(plan, effort=effort)
        engine.with_effort(effort).games(plan.strategies or ())
    elif plan.engine == "native":
        native_interpreter(plan)
    if plan.searches:
        search_bot.searcher(plan.game.program)
    return plan


def native_interpreter(plan: Plan) -> NativeInterpreter:
    engine = Engine(plan.game.program, plan.watching, quick=not plan.bare)
    return NativeInterpreter(plan.game.interpreter(plan.watching), engine)


def play_range(plan: Plan, games: range, token: CancelToken | None = None) -> Tally:
    """Plays games by their indices, up to the first that fails. Once cancelled, it covers fewer."""
    token = token or CancelToken()
    if plan.engine == "native" and plan.has_native_policies:
        return _play_policies(plan, games, token)
    if plan.engine == "reference" or plan.strategies is None:
        with search_bot.stopped_by(token):
            return _play_stepwise(plan, games, token)
    program = plan.game.program
    played = play_games(
        Engine(program, plan.watching).with_effort(plan.effort),
        plan.strategies,
        plan.seed,
        games,
        plan.max_turns,
        token,
    )
    failed = FailedGame(played.reached) if played.ending == Ending.FAILED else None
    if played.ending != Ending.DONE and plan.counters:
        # The counts have part of a game in them.
        before = range(games.start, played.reached if failed else games.start)
        return evolve(play_range(plan, before, token), failed=failed)
    finished = sum(played.outcomes.values())
    sums = zip(program.tallied, played.metrics, strict=True)
    metrics = {name: Sums(finished, total, squares) for name, (total, squares) in sums if finished}
    return Tally(played.outcomes, played.unfinished, played.lengths, metrics, played.counts, failed)


def _play_policies(plan: Plan, games: range, token: CancelToken) -> Tally:
    from ruledsl.bots.learned import playing
    from ruledsl.bots.learned.actors import Games

    program = plan.game.program
    seats = [
        playing.actor_for(bot.policy, program) if isinstance(bot, LearnedBot) else getattr(bot, "index", None)
        for bot in plan.bots
    ]
    table = Games(Engine(program, plan.watching), seats, list(program.tallied.values()))
    endings, finals = table.play(plan.seed, games, plan.max_turns, token)
    statuses = endings["status"]
    if len(endings) and statuses[-1] == Status.FAILED:
        # The counts have part of that game in them.
        before = games[: len(endings) - 1]
        return evolve(_play_policies(plan, before, token), failed=FailedGame(before.stop))
    over = statuses == Status.OVER
    columns = zip(program.tallied, finals[over].T.tolist(), strict=True)
    return Tally(
        dict(Counter(endings["winners"][over].tolist())),
        int((~over).sum()),
        dict(Counter(endings["turns"][over].tolist())),
        {name: Sums(len(it), sum(it), sum(each * each for each in it)) for name, it in columns if it},
        {index: count for index, count in enumerate(table.arrays["counters"].tolist()) if count},
    )


class Tallying:
    """The scheduler's workload for a plan whose games are only counted."""

    def __init__(self, plan: Plan, games: range, cores: int = 1) -> None:
        """`games` are all that will be played. With `cores`, they decide whether to optimise the code."""
        self.plan, self._games, self._cores = plan, games, cores
        # The author of a bot in Python may keep notes from game to game, without locks.
        self.thread_safe = not plan.has_python_bot
        self._prepared: Plan | None = None

    def prepare(self) -> None:
        # Other work runs on the caller's thread, where compiling would hold up Ctrl-C.
        if self._prepared is None and self.thread_safe:
            self._prepared = prepare(self.plan, self._games, self._cores)

    def play(self, games: range, token: CancelToken) -> Tally:
        return play_range(self._prepared or self.plan, games, token)


def replay_failure(plan: Plan, failed: FailedGame) -> Session:
    """The failed game, played again by the reference interpreter with its narration."""
    match = Match(plan.game, max_turns=plan.max_turns, watching=plan.watching | Watching.NARRATION)
    for value in failed.choices or ():
        match.apply_value(value)
    session = Session(match, plan.bots, plan.seed, failed.index)
    if session.play().failure is None:
        raise RuledslError(
            f"native code failed in game {failed.index + 1:,} of seed {plan.seed}, but the reference "
            "interpreter does not. This is a fault in ruledsl, not in the rules. Use --engine reference."
        )
    return session


class NativeMatch(Match):
    """A match whose rules run in native code."""

    def __init__(self, plan: Plan, interpreter: NativeInterpreter) -> None:
        self._native = interpreter
        super().__init__(plan.game, max_turns=plan.max_turns, watching=plan.watching, pause_at_turns=True)

    def _begin(self) -> None:
        self.interpreter = self._native
        super()._begin()
        # Making a list of a large state at every step would take longer than all the rest.
        self.state = cast("list[int]", array("i", self.state))


def _play_stepwise(plan: Plan, games: range, token: CancelToken) -> Tally:
    """One step at a time, for any bots and either engine."""
    game, watching = plan.game, plan.watching
    native = native_interpreter(plan) if plan.engine == "native" else None
    outcomes, lengths, counts = (Counter[int]() for _ in range(3))
    metrics: dict[str, Sums] = {}
    unfinished, failed = 0, None
    for index in games:
        # Pausing at turns lets even a game without choices be stopped.
        if native is None:
            match = Match(game, max_turns=plan.max_turns, watching=watching, pause_at_turns=True)
        else:
            match = NativeMatch(plan, native)
        session = Session(match, plan.bots, plan.seed, index)
        while not token.is_cancelled() and session.step():
            pass
        if match.failure is not None:
            choices = tuple(step.value for step in match.steps)
            failed = FailedGame(index, choices if plan.strategies is None else None)
        if failed or token.is_cancelled():
            break
        counts.update(match.output.counts)
        if match.status == "unfinished":
            unfinished += 1
            continue
        outcomes[match.state[WINNERS]] += 1
        lengths[match.turns] += 1
        for name, value in match.tallied.items():
            metrics[name] = metrics.get(name, Sums()) + Sums(1, value, value * value)
    return Tally(dict(outcomes), unfinished, dict(lengths), metrics, dict(counts), failed)
