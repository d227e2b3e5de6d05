"""A whole course of training: its budget, its checkpoints, and whether it was still improving at the end."""

from __future__ import annotations

import contextlib
import functools
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruledsl import limits
from ruledsl.bots.learned.actors import Actor, Games, tables_of
from ruledsl.bots.learned.policy import Account, Policy, pack, parts_of, playing_network, unpack
from ruledsl.bots.learned.training import Settings, Trainer
from ruledsl.bots.learned.weights import Weights
from ruledsl.bots.quantiles import Z
from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.interpreter import Status
from ruledsl.native.runtime import cache
from ruledsl.native.runtime.engine import Engine
from ruledsl.project.game import Game
from ruledsl.scheduling.executors import threads

MOST_GAMES = 10**9
_FULL_WORK = 3_000_000_000
"""Steps, as the native code counts them. See docs/internals/learning.md for what they take."""
_FULL_ROWS, _LEAST_PART = 2000, 0.03
"""A game with fewer features than this gets less of the work, down to the least part."""
_ENOUGH_GAMES, _OVERTIME = 10_000, 2.5
"""Where the work buys fewer games than this, there is up to this many times as much."""
_SUBTLE = 4
"""A game of bluff, secret choices or pure skill takes this many times as long to learn as its size says."""
_PILOT_BATCHES = 4
_CHECKPOINT = "ruledsl training"
_CHECKPOINT_SECONDS = 10
_TRIAL_PART, _TRIAL_GAMES = 0.04, range(40, 20_000)
_TRIAL_LENGTH = 25
"""A game of the trial is cut off at this many times the length of brisk play."""
_SHELF = "bots"


class Progress(NamedTuple):
    games: int
    done: float
    """The part of the budget that is spent."""


def train(
    game: Game,
    games: int | None = None,
    *,
    seed: int = 0,
    start: Policy | None = None,
    most_work: float | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Policy:
    """Plays so many games, or as many as a fixed amount of work allows. `progress` may raise, to stop.

    `most_work` is a share of that amount, at which it stops even if there are `games` left.
    The result is cached, and so is a run that is cut short, which the same call then takes up.
    """
    if games is not None and not (isinstance(games, int) and 1 <= games <= MOST_GAMES):
        raise RuledslError(f"training takes from 1 to {MOST_GAMES:,} games, not {games!r}")
    name = _name(game, games, seed, start)
    name = cache.key(name, repr(most_work)) if most_work else name
    if (policy := _cached(name)) is None:
        policy = _Course(game, games, seed, start, name + "-partial", most_work).run(jobs, progress)
        cache.write(name, policy.to_bytes(), _SHELF)
        cache.remove(name + "-partial", _SHELF)
    return policy


def already_trained(game: Game) -> Policy | None:
    """The bot `learned`, if it is in the cache."""
    return _cached(_name(game, None, 0, None))


def _cached(name: str) -> Policy | None:
    data = cache.read(name, _SHELF)
    return None if data is None else Policy.from_bytes(data)


def _name(game: Game, games: int | None, seed: int, start: Policy | None) -> str:
    sources, chosen = game.sources, (game.players, sorted(game.parameters.items()))
    texts = [sources.texts[name] for name in sources.stack], sorted(map(repr, sources.texts.values()))
    return cache.key(_own_source(), repr((texts, chosen, games, seed, start and start.digest())))


@functools.cache
def _own_source() -> str:
    """Any change to the compiler or the learner may change what is learned."""
    root = Path(limits.__file__).parent
    paths = sorted(path for each in ("bots", "compiler", "machine") for path in (root / each).rglob("*.py"))
    return cache.key(np.__version__, *(path.read_text("utf-8") for path in paths))


class _Course:
    def __init__(
        self,
        game: Game,
        games: int | None,
        seed: int,
        start: Policy | None,
        checkpoint: str,
        most_work: float | None,
    ) -> None:
        self.game, self.games, self.checkpoint = game, games, checkpoint
        self.most_work = most_work or math.inf
        weights = start.weights if start else Weights.fresh(np.random.default_rng(seed % 2**64))
        # A bot that has learned already plays better than the tutor.
        settings = Settings() if start is None else Settings(tutoring=0, early_shaping=0)
        self.trainer = Trainer(tables_of(game.program), weights, seed % 2**64, settings)
        if start is not None:
            self.trainer.rewards.resume_from(
                start.account.has_rivals, start.account.payoff_mean, start.account.payoff_spread
            )
        self.batches, self.work_budget, self.halfway = 0, _FULL_WORK, weights
        self.past_halfway = False

    @property
    def done(self) -> float:
        trainer = self.trainer
        worked = trainer.work / self.work_budget
        worked = min(worked, max(trainer.games / _ENOUGH_GAMES, worked / _OVERTIME))
        return min(1, max(trainer.games / self.games if self.games else worked, worked / self.most_work))

    def run(self, jobs: int | None, progress: Callable[[Progress], None]) -> Policy:
        trainer, saved = self.trainer, time.monotonic()
        self._restore()

        def wake() -> None:
            progress(Progress(trainer.games, self.done))

        with threads(jobs) as executor:
            while self.done < 1:
                wake()
                trainer.learn(executor, self.done, (self.games or MOST_GAMES) - trainer.games, wake)
                self.batches += 1
                if self.batches == _PILOT_BATCHES:
                    subtle = trainer.attraction or self.game.program.groups or trainer.tables.record.tactical
                    part = (trainer.weights.count / _FULL_ROWS) ** 1.5 * (_SUBTLE if subtle else 1)
                    self.work_budget = int(_FULL_WORK * min(1, max(_LEAST_PART, part)))
                if not self.past_halfway and 0.5 <= self.done < 1:
                    self.halfway, self.past_halfway = trainer.result(), True
                if time.monotonic() > saved + _CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
            wake()
            ((gains, statuses),) = executor.all([self._gains], wake)
        program, rewards = self.game.program, trainer.rewards
        noise = Z * float(gains.std()) / len(gains) ** 0.5
        facts = rewards.has_rivals, rewards.payoff_mean, rewards.payoff_spread, float(gains.mean()), noise
        failed = float(np.mean(statuses == Status.FAILED))
        cut_off = float(np.mean((statuses != Status.FAILED) & (statuses != Status.OVER)))
        account = Account(
            program.title,
            program.players,
            parts_of(program),
            trainer.games,
            *facts,
            failed,
            cut_off,
            bool(trainer.attraction),
        )
        return Policy(trainer.result(), account)

    def _gains(self, token: CancelToken) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """On the same fresh deals, what a seat gains from the last policy over the halfway one.

        Also gives the status in which each game with the last policy stopped.
        """
        statuses: list[int] = []
        trainer, program = self.trainer, self.game.program
        policies = trainer.result(), self.halfway
        new, old = (
            Actor(trainer.tables, playing_network(it, program, bluffs=bool(trainer.attraction)))
            for it in policies
        )
        count = (
            min(max(_TRIAL_GAMES.start, int(_TRIAL_PART * trainer.games / 2)), _TRIAL_GAMES.stop)
            // program.players
            + 1
        )

        longest = min(limits.DEFAULT_MAX_TURNS, round(_TRIAL_LENGTH * max(20, trainer.fewest_turns)))

        def results(seat: int, seats: list[Actor]) -> NDArray[np.float64]:
            games = Games(Engine(program), seats, [program.payoff.slot + seat] if program.payoff else [])
            found, first = np.zeros(count), MOST_GAMES + seat * count
            at = 0
            while at < count and not token.is_cancelled():
                endings, finals = games.play(trainer.seed, range(first + at, first + count), longest, token)
                worth = finals[:, 0] if program.payoff else endings["winners"] >> seat & 1
                found[at : at + len(endings)] = np.where(endings["status"] == Status.OVER, worth, 0)
                at += len(endings)
                if seats[seat] is new:
                    statuses.extend(endings["status"].tolist())
            return found

        seats, alone = range(program.players), trainer.rewards.has_rivals or program.payoff is not None
        tried = ([new if each == seat or not alone else old for each in seats] for seat in seats)
        gains = [results(s, it) - results(s, [old] * len(seats)) for s, it in enumerate(tried)]
        return np.concatenate(gains), np.array(statuses, np.int64)

    def _save(self) -> None:
        numbers, arrays = self.trainer.snapshot()
        own = {"course": [self.batches, self.work_budget, self.past_halfway], "trainer": numbers}
        halfway = {f"halfway_{name}": each for name, each in self.halfway.arrays().items()}
        cache.write(self.checkpoint, pack(_CHECKPOINT, own, {**arrays, **halfway}), _SHELF)

    def _restore(self) -> None:
        with contextlib.suppress(RuledslError):
            header, arrays = unpack(_CHECKPOINT, cache.read(self.checkpoint, _SHELF) or b"", "")
            self.batches, self.work_budget, self.past_halfway = header["course"]
            self.trainer.restore(header["trainer"], arrays)
            self.halfway = Weights.from_arrays(
                {name: arrays[f"halfway_{name}"] for name in self.halfway.arrays()}
            )
