"""Self-play: batches of games by the present policy, each followed by steps of proximal policy optimisation.

Every number that steers it is counted, never timed, and sums are taken in a fixed order. So what it learns
does not depend on the number of threads.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ruledsl import limits
from ruledsl.bots.learned.actors import Actor, Games, Room
from ruledsl.bots.learned.goals import must_mix
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.rewards import Rewards
from ruledsl.bots.learned.tables import Tables
from ruledsl.bots.learned.tutor import Tutor
from ruledsl.bots.learned.weights import Weights, address, rows_of_zeros, run
from ruledsl.cancellation import CancelToken
from ruledsl.machine.interpreter import Status
from ruledsl.native.runtime.engine import Engine
from ruledsl.scheduling.executors import ThreadExecutor

_READ = {"advantage": np.float32, "outcome": np.float32, "turns": np.int32, "seat": np.int32}
_SAMPLE = np.dtype(
    {
        "names": list(_READ),
        "formats": list(_READ.values()),
        "offsets": [getattr(r.Sample, name).offset for name in _READ],
        "itemsize": ctypes.sizeof(r.Sample),
    }
)
_BYTES = np.dtype((np.void, ctypes.sizeof(r.Sample)))
_SHARDS = 4
_FEWEST_GAMES, _MOST_GAMES = 8, 4096
_MAX_DECISIONS = 3000
_BLUFFING_DECISIONS = 15
"""With more than so many for each seat, no one secret weighs enough for the magnet to repay its cost."""
_STALLING = 2
"""A batch with a game that is cut off stalls, if it is this many times as long as the briskest."""
_TRAINER_NUMBERS = ("games", "work", "done", "decisions_per_game", "turns_per_game", "fewest_turns", "stalls")
_REWARD_NUMBERS = ("has_rivals", "payoff_mean", "payoff_spread", "measure", "sign", "lead_spread")


@frozen
class Settings:
    """One set serves every game. A pair goes from the start of training to its end."""

    batch: int = 2048
    """Decisions, about."""
    minibatch: int = 256
    epochs: int = 2
    rate: tuple[float, float] = (1.2e-3, 2e-5)
    entropy: tuple[float, float] = (0.2, 0.02)
    """Divided by the square root of a seat's decisions in a game."""
    barrier: float = 0.25
    """A log barrier, as a part of the entropy bonus. That alone never brings back a dropped option."""
    attraction: float = 0.5
    """Of the magnet, divided by those decisions. It damps the circling of bluff and counter-bluff."""
    magnet_lag: float = 0.16
    """As a part of the budget."""
    caution: float = 1.7
    """With the magnet, the rate is divided by 1 plus this many times the attraction."""
    doubt: float = 0.5
    """And this many times the attraction is added to the entropy bonus."""
    most_doubt: float = 0.05
    """Times the square root of a seat's decisions, it is the most that is added."""
    shaping: tuple[float, float] = (1.0, 0.2)
    tutoring: float = 0.5
    """The tutor's pull at first, and at most."""
    early_shaping: float = 1.5
    """Added to the shaping while games are too few for wins to teach much. It halves after `few_games`."""
    few_games: int = 3000
    keenness: float = 40.0
    """The score that the tutor gives a gain of one standard deviation of the final lead."""
    bootstrap: float = 0.8
    """Divided by the square root of a seat's decisions in a game, it is 1 less the λ of the returns."""
    bluffing_bootstrap: float = 1.2
    """With the magnet, that is at most this over those decisions. Values lag behind a policy that circles."""
    hurry: float = 0.15
    """How much less a win counts for coming a whole game later."""
    clip: float = 0.2
    value_weight: float = 1.0
    epsilon: float = 1e-2


class Batch(NamedTuple):
    endings: NDArray[Any]
    finals: NDArray[np.int64]
    samples: NDArray[Any]
    misses: NDArray[np.int64]
    leads: NDArray[np.float32]


class _Recorder(Games):
    """Plays a range of games in which one policy has every seat, and keeps their decisions."""

    def __init__(self, tables: Tables, weights: Weights) -> None:
        program = tables.program
        self._actor, self._size = Actor(tables, weights.network()), 2**12
        payoffs = range(program.payoff.slot, program.payoff.slot + program.players) if program.payoff else ()
        super().__init__(Engine(program), [self._actor] * program.players, payoffs)
        self.record.recorder, self.record.max_decisions = ctypes.addressof(self._actor.record), _MAX_DECISIONS
        self.record.final_width += program.players * len(tables.gauges)

    def batch(
        self,
        network: r.Network,
        rewards: r.Rewards,
        seed: int,
        games: range,
        token: CancelToken,
    ) -> Batch:
        record, actor, reserve = self.record, self._actor.record, self.reserve
        actor.network, record.rewards = network, rewards
        gauges = actor.tables.gauge_count
        actor.sink.misses = reserve("misses", np.int64, r.MISSES * len(games))
        while True:
            size = self._size
            record.sample_count, record.sample_room, actor.sink.miss_count = 0, size, 0
            record.feature_room, record.end_room = 1024 * size, 64 * size
            record.samples = reserve("samples", _BYTES, size)
            record.values = reserve("values", np.float32, size * (1 + record.players))
            actor.sample.features = reserve("features", np.int64, record.feature_room)
            actor.sample.ends = reserve("ends", np.int32, record.end_room)
            actor.sample.gains = reserve("gains", np.float32, record.end_room)
            record.leads = reserve("leads", np.float32, (size + 1) * gauges)
            endings, finals = self.play(seed, games, limits.DEFAULT_MAX_TURNS, token)
            if len(endings) == len(games) or token.is_cancelled():
                count, misses = record.sample_count, self.arrays["misses"][: actor.sink.miss_count]
                leads = self.arrays["leads"][: count * gauges].reshape(count, gauges)
                return Batch(endings, finals, self.arrays["samples"][:count], misses, leads)
            self._size *= 2


class Trainer:
    def __init__(self, tables: Tables, weights: Weights, seed: int, settings: Settings | None = None) -> None:
        self.tables, self.seed, self.settings = tables, seed, settings or Settings()
        self.weights = weights.copy(r.MOST_ROWS)
        self.rewards = Rewards(tables.program, list(tables.gauges))
        self.tutor = Tutor(len(tables.gauges), self.settings.tutoring)
        self.games = self.work = 0
        self.done = -1.0
        self._mixes = must_mix(tables.program)
        self.decisions_per_game, self.turns_per_game = float(self.settings.batch), 1.0
        self.fewest_turns, self.stalls = float(limits.DEFAULT_MAX_TURNS), False
        """The shortest mean length of any batch, and whether play has since learned to stall."""
        self.memory = {
            "momenta": rows_of_zeros(r.MOST_ROWS),
            "squares": rows_of_zeros(r.MOST_ROWS),
            "magnet": rows_of_zeros(r.MOST_ROWS),
            "ages": np.zeros((r.MOST_ROWS, 2), np.float32),
            "uses": np.zeros(r.MOST_ROWS, np.float32),
            "sums": np.zeros(r.MOST_ROWS, np.float32),
        }
        self._recorders: list[_Recorder] = []
        self.rooms = [Room() for _ in range(2 * _SHARDS)]
        self.shards = (r.Shard * _SHARDS)(*map(self._shard, self.rooms[:_SHARDS], self.rooms[_SHARDS:]))

    def _shard(self, room: Room, magnet_room: Room) -> r.Shard:
        room.arrays["gradient"] = rows_of_zeros(r.MOST_ROWS)
        return r.Shard(
            forward=room.forward_pass(),
            magnet_pass=magnet_room.forward_pass(),
            heads=1 + self.tables.program.players,
            gradient=address(room.arrays["gradient"]),
            marked=room.reserve("marked", np.int32, r.MOST_ROWS),
            touched=room.reserve("touched", np.int32, r.MOST_ROWS),
            clip=self.settings.clip,
            keenness=self.settings.keenness,
            value_weight=self.settings.value_weight,
        )

    def snapshot(self) -> tuple[list[float], dict[str, NDArray[Any]]]:
        """Between two batches, all that `restore` needs for training to go on just as it would have."""
        numbers = [getattr(self, name) for name in _TRAINER_NUMBERS]
        numbers += (getattr(self.rewards, name) for name in _REWARD_NUMBERS)
        memory = {name: each[: self.weights.count] for name, each in self.memory.items()}
        return [*numbers, self.tutor.pull], {
            **self.weights.arrays(),
            **memory,
            "moments": self.rewards.moments,
            "fit": self.tutor.moments,
        }

    def restore(self, numbers: Sequence[float], arrays: Mapping[str, NDArray[Any]]) -> None:
        *numbers, self.tutor.pull = numbers
        owners = [self] * len(_TRAINER_NUMBERS) + [self.rewards] * len(_REWARD_NUMBERS)
        for owner, name, value in zip(owners, _TRAINER_NUMBERS + _REWARD_NUMBERS, numbers, strict=True):
            setattr(owner, name, value)
        self.weights, self.rewards.moments = Weights.from_arrays(arrays, r.MOST_ROWS), arrays["moments"]
        self.tutor.moments = arrays["fit"]
        for name, each in self.memory.items():
            each[: self.weights.count] = arrays[name]

    def learn(
        self, executor: ThreadExecutor, done: float, most_games: int, wake: Callable[[], None]
    ) -> Batch:
        """One batch. `done` is the part of the budget that is spent, and `wake` may raise to stop."""
        settings, generator = self.settings, np.random.default_rng([self.seed, self.games])

        def now(pair: tuple[float, float], part: float = done) -> float:
            return pair[0] + (pair[1] - pair[0]) * part

        wanted = min(
            max(_FEWEST_GAMES, round(settings.batch / self.decisions_per_game)), _MOST_GAMES, most_games
        )
        shaping = now(settings.shaping) + settings.early_shaping / (1 + self.games / settings.few_games)
        usual = self.fewest_turns if self.stalls else self.turns_per_game
        rewards = self.rewards.record(shaping, settings.hurry / usual, self._trace)
        rewards.impatient = self.stalls
        worths = self.tutor.worths()
        rewards.first_worths, rewards.last_worths = map(address, worths)
        rewards.turns = self.turns_per_game
        batch = self._play(executor, rewards, range(self.games, self.games + wanted), wake)
        self.games, self.work = self.games + wanted, self.work + int(batch.endings["work"].sum())
        self.decisions_per_game = max(1.0, len(batch.samples) / wanted)
        self.turns_per_game = max(1.0, float(batch.endings["turns"].mean()))
        self._watch_for_stalls(batch)
        if len(batch.samples):
            tutored = bool(worths.any())
            self._rescale(batch.samples)
            # The magnet is the result, and lags. So with one, the bonus must fall sooner.
            self._restrain(
                done, now(settings.entropy, 1 - (1 - done) ** 3 if self.attraction else done), tutored
            )
            rate = now(settings.rate) / (1 + settings.caution * self.attraction)
            self._improve(executor, batch.samples, generator, rate)
            if rewards.measure >= 0:
                samples, lengths = batch.samples.view(_SAMPLE), batch.endings["decisions"]
                self.tutor.update(batch.leads, samples, lengths, rewards.turns)
        self.rewards.update(batch.endings, batch.finals)
        keys, counts = np.unique(batch.misses, return_counts=True)
        self.weights.add(keys[counts > 1], generator)
        return batch

    def _watch_for_stalls(self, batch: Batch) -> None:
        """Rivals may learn a standoff that neither gains by leaving: the cut-off is too far to deter it."""
        self.fewest_turns = min(self.fewest_turns, self.turns_per_game)
        cut_off = bool((batch.endings["status"] == Status.TURN).any())
        self.stalls |= cut_off and self.turns_per_game > _STALLING * self.fewest_turns

    def _play(
        self, executor: ThreadExecutor, rewards: r.Rewards, games: range, wake: Callable[[], None]
    ) -> Batch:
        parts = min(len(games), 1 if executor.workers() == 1 else 3 * executor.workers())
        self._recorders += (_Recorder(self.tables, self.weights) for _ in range(parts - len(self._recorders)))
        cuts = [games[len(games) * part // parts : len(games) * (part + 1) // parts] for part in range(parts)]
        network, recorders = self.weights.network(), zip(self._recorders, cuts, strict=False)
        played = executor.all(
            [partial(it.batch, network, rewards, self.seed, cut) for it, cut in recorders], wake
        )
        return Batch(*(np.concatenate(each) for each in zip(*played, strict=True)))

    def _rescale(self, samples: NDArray[Any]) -> None:
        """Keeps the root mean square of each feature's values near 1."""
        some, count = np.ascontiguousarray(samples[::4]), self.weights.count
        uses, sums = self.memory["uses"], self.memory["sums"]
        run(
            r.MEASURE,
            r.Census(stop=len(some), samples=address(some), uses=address(uses), squares=address(sums)),
        )
        met = np.flatnonzero(uses[:count])
        self.weights.scales[met] = np.minimum(1, np.sqrt(uses[met] / np.maximum(sums[met], 1e-6)))
        fading = np.where(uses[:count] > 1000, np.float32(0.99), np.float32(1))
        uses[:count] *= fading
        sums[:count] *= fading

    @property
    def attraction(self) -> float:
        """It is 0 except in a short game with secrets."""
        bluffing = self._mixes and self._decisions <= _BLUFFING_DECISIONS
        return self.settings.attraction / self._decisions if bluffing else 0.0

    @property
    def _trace(self) -> float:
        most = self.settings.bluffing_bootstrap / self._decisions if self.attraction else 1.0
        usual: float = self.settings.bootstrap / self._decisions**0.5
        return 1 - min(most, usual)

    @property
    def _decisions(self) -> float:
        return max(1.0, self.decisions_per_game / self.tables.program.players)

    def result(self) -> Weights:
        """Where the policy circles round an equilibrium, its average is nearer to that than it is."""
        arrays = self.weights.arrays()
        if self.attraction:
            arrays["rows"] = self.memory["magnet"][: self.weights.count]
        return Weights.from_arrays(arrays)

    def _restrain(self, done: float, entropy: float, tutored: bool) -> None:
        settings, count = self.settings, self.weights.count
        magnet, rows = self.memory["magnet"][:count], self.weights.rows[:count]
        if self._mixes:
            magnet += np.float32(min(1, (done - self.done) / settings.magnet_lag)) * (rows - magnet)
        self.done = done
        doubt = min(settings.most_doubt * self._decisions**0.5, settings.doubt * self.attraction)
        for shard in self.shards:
            shard.network = shard.magnet = self.weights.network()
            shard.magnet.weights, shard.attraction = address(magnet), self.attraction
            shard.tutoring, shard.vindication, shard.departure = self.tutor.pull * tutored, 0, 0
            shard.entropy = entropy / self._decisions**0.5 + doubt
            shard.barrier = settings.barrier * shard.entropy

    def _improve(
        self,
        executor: ThreadExecutor,
        samples: NDArray[Any],
        generator: np.random.Generator,
        rate: float,
    ) -> None:
        settings, memory, advantages = self.settings, self.memory, samples.view(_SAMPLE)["advantage"]
        advantages[:] = (advantages - advantages.mean()) / (advantages.std() + 1e-4)
        optimiser = r.Optimiser(
            shards=ctypes.addressof(self.shards),
            shard_count=_SHARDS,
            weights=address(self.weights.rows),
            rate=rate,
            epsilon=settings.epsilon,
            **{name: address(memory[name]) for name in ("momenta", "squares", "ages")},
        )
        for epoch in range(1 if self.attraction else settings.epochs):
            shuffled = samples[generator.permutation(len(samples))]
            for minibatch in np.array_split(shuffled, max(1, len(samples) // settings.minibatch)):
                self._take_gradients(executor, minibatch)
                run(r.STEP, optimiser)
            if epoch == 0 and self.shards[0].tutoring:
                vindication = sum(each.vindication for each in self.shards)
                self.tutor.heed(vindication, sum(each.departure for each in self.shards), len(samples))

    def _take_gradients(self, executor: ThreadExecutor, minibatch: NDArray[Any]) -> None:
        for shard, part in zip(self.shards, np.array_split(minibatch, _SHARDS), strict=True):
            shard.samples, shard.count = address(part), len(part)
        threads = min(_SHARDS, executor.workers())
        shares = [self.shards[thread::threads] for thread in range(threads)]
        others = [executor.start(partial(_gradients, share)) for share in shares[1:]]
        try:
            _gradients(shares[0])
        finally:
            wait(others)


def _gradients(shards: Sequence[r.Shard], token: CancelToken | None = None) -> None:
    for shard in shards:
        run(r.GRADIENT, shard)
