"""Plays one game as `simulate` would, and keeps what a tally cannot: how it went, turn by turn."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from ruledsl.bots import search_bot
from ruledsl.bots.learned import playing
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.cancellation import CancelToken
from ruledsl.lab.report import probes
from ruledsl.lab.report.probes import Key, Probe
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, WINNERS, Chance, Decide
from ruledsl.machine.interpreter import Status
from ruledsl.play.match import Match
from ruledsl.play.session import Session
from ruledsl.sim.batches import NativeMatch, Plan, native_interpreter, replay_failure
from ruledsl.sim.estimates import Floats
from ruledsl.sim.simulation import GameFailed
from ruledsl.sim.tally import FailedGame, Sums, Tally

PLAYOUTS = 200
"""For each of the two estimates of a position."""
JUDGED = 150
"""The most turns of one game whose chances are estimated. In a longer game they are evenly spaced."""
PROBES = 8
"""The most decisions of one game that are looked into, and the most draws of cards."""
_OWN_STREAM = 1_000
"""A random stream past those of the dice and the bots, so that tracing a game does not change it."""


class Use(NamedTuple):
    """How one option was used, in decisions where there was a choice."""

    offered: int = 0
    taken: int = 0
    by_luck: float = 0.0
    """How often random play would have taken it."""
    turn: int = 0
    """When it was first offered."""


@frozen(eq=False)
class Trace:
    index: int
    values: array[int]
    """Every decision and draw."""
    turns: int
    winners: int | None
    """A mask of seats, or None if the game was cut off."""
    metrics: dict[str, int]
    counts: dict[int, int]
    chances: Floats
    """By judged turn, estimate and seat. The two estimates are independent, so their noise averages out."""
    standings: Floats | None
    """By turn and seat, with NaN for one that cannot be worked out."""
    repeats: int
    """How many turns began at the position that began most."""
    loop: tuple[int, int]
    """The turns that had gone when that position came for the first time, and for the second."""
    chosen: Mapping[int, int]
    """How often each space was chosen."""
    uses: dict[Key, Use]
    probes: tuple[Probe, ...]
    decisions: int
    outlook: Floats | None = None
    """By judged turn and seat, the chances as a learned bot last saw them. NaN before its first decision."""

    @property
    def tally(self) -> Tally:
        if self.winners is None:
            return Tally(unfinished=1)
        metrics = {name: Sums(1, value, value * value) for name, value in self.metrics.items()}
        return Tally({self.winners: 1}, 0, {self.turns: 1}, metrics)


class _Reservoir:
    """A few moments of a game, each as likely as any other to be kept (reservoir sampling)."""

    def __init__(self, generator: Generator) -> None:
        self.generator, self.seen = generator, 0
        self.kept: dict[int, Match] = {}

    def offer(self, match: Match) -> None:
        self.seen += 1
        place = self.seen - 1 if self.seen <= PROBES else self.generator.below(self.seen)
        if place < PROBES:
            self.kept[place] = match.copy()

    def probed(
        self, ended: Match, probe: Callable[[Match, int, float, Generator], list[Probe]]
    ) -> Iterator[Probe]:
        """Each kept moment stands for its share of them all."""
        # In order, since a search that goes back in a game must recall all of it again.
        for each in sorted(self.kept.values(), key=lambda each: len(each.steps)):
            yield from probe(
                each, ended.steps[len(each.steps)].value, self.seen / len(self.kept), self.generator
            )


def judged_turns(turns: int) -> range:
    return range(0, turns, max(1, -(-turns // JUDGED)))


def trace(plan: Plan, index: int, token: CancelToken, *, detailed: bool = True, probed: bool = True) -> Trace:
    """Only a `detailed` trace has chances, or is `probed`. Raises `GameFailed` and `Cancelled`."""
    program = plan.game.program
    match = NativeMatch(plan, native_interpreter(plan))
    session, generator = (
        Session(match, plan.bots, plan.seed, index),
        Generator.stream(plan.seed, index, _OWN_STREAM),
    )
    starts: list[array[int]] = []
    seen: dict[bytes, list[int]] = defaultdict(list)
    # Choices from a position count once in a game, or those of a standoff would drown the rest.
    fresh = {0}
    decisions, draws = _Reservoir(generator), _Reservoir(generator)
    seer = plan.bots[0] if detailed and not program.payoff else None
    latest, outlooks = [math.nan] * program.players, []
    with search_bot.stopped_by(token):
        while not (match.ended or token.is_cancelled()):
            if match.pause.status is Status.TURN:
                starts.append(array("i", match.state))
                before = seen[starts[-1][: program.memory.start].tobytes()]
                fresh.update(() if before else [match.turns + 1])
                before.append(match.turns)
                outlooks.append(latest)
            elif detailed and probed and match.turns in fresh and len(match.pause.values) > 1:
                paused = program.code[match.state[PC]]
                if not isinstance(paused, Chance):
                    decisions.offer(match)
                elif paused.source is not None:
                    draws.offer(match)
            if (
                isinstance(seer, LearnedBot)
                and match.pause.status is Status.DECIDE
                and len(match.pause.values) > 1
            ):
                latest = playing.outlook(seer.policy, match)
            session.step()
        token.check()
        values = array("i", (step.value for step in match.steps))
        if match.failure is not None:
            raise GameFailed(replay_failure(plan, FailedGame(index, tuple(values))))
        found = (*decisions.probed(match, probes.options), *draws.probed(match, probes.cards))
        followed = starts if detailed and match.status == "over" else []
        chances = [
            [search_bot.chances(program, followed[turn], generator, PLAYOUTS) for _ in range(2)]
            for turn in judged_turns(len(followed))
        ]
    returns = max(seen.values(), key=len, default=[0])
    return Trace(
        index=index,
        values=values,
        turns=match.turns,
        winners=match.state[WINNERS] if match.status == "over" else None,
        metrics=match.tallied,
        counts=match.output.counts,
        chances=np.array(chances, dtype=float).reshape(-1, 2, program.players),
        standings=_standings(match, followed) if program.standing else None,
        repeats=len(returns),
        loop=(returns[0], returns[:2][-1]),
        chosen=_chosen(match),
        uses=_uses(match, fresh) if detailed else {},
        probes=found,
        decisions=sum(
            step.pause.status is Status.DECIDE and len(step.pause.values) > 1 for step in match.steps
        ),
        outlook=np.array(outlooks)[judged_turns(len(followed))] if isinstance(seer, LearnedBot) else None,
    )


@frozen
class Tracing:
    """The scheduler's workload for games that are traced. The plans are used in rotation, one to a game."""

    plans: Sequence[Plan]
    detailed: bool
    probed: bool = True
    thread_safe = True

    def prepare(self) -> None:
        """Each game compiles what it needs."""

    def play(self, games: range, token: CancelToken) -> list[Trace | GameFailed]:
        """A failure is returned, not raised, so that the games before it in its batch are not lost."""
        found: list[Trace | GameFailed] = []
        for index in games:
            try:
                plan = self.plans[index % len(self.plans)]
                found.append(trace(plan, index, token, detailed=self.detailed, probed=self.probed))
            except GameFailed as failed:
                return [*found, failed]
        return found


def replayed(plan: Plan, traced: Trace, turns: int | None = None) -> Match:
    """The game again with its narration, to its end or for so many turns."""
    match = Match(plan.game, max_turns=plan.max_turns if turns is None else turns)
    for value in traced.values:
        if match.ended:
            break
        match.apply_value(value)
    return match


def _standings(match: Match, starts: list[array[int]]) -> Floats:
    standing, value = match.program.standing, match.interpreter.value
    rows = [[value(each, state) for each in standing] for state in map(list, starts)]
    scores = np.array(rows, dtype=float).reshape(len(starts), len(standing))
    return np.where(scores == NONE, np.nan, scores)


def _chosen(match: Match) -> Counter[int]:
    board_of, code = match.program.board_of, match.program.code
    return Counter(
        step.value
        for step in match.steps
        if board_of(step.value) and isinstance(asked := code[step.pc], Decide)
        if asked.style.kind == "space" or (step.value >= FIRST_SYMBOL and asked.style.kind == "plain")
    )


def _uses(match: Match, fresh: set[int]) -> dict[Key, Use]:
    alike = defaultdict(list)
    for step in match.steps:
        if step.pause.status is Status.DECIDE and len(step.pause.values) > 1 and step.turns in fresh:
            alike[step.pc, step.pause.seat, tuple(step.pause.values), step.value].append(step.turns)
    uses: dict[Key, Use] = {}
    for (pc, seat, values, chosen), turns in alike.items():
        keys, times = [probes.option_key(match.program, pc, value, seat) for value in values], len(turns)
        for key, copies in Counter(keys).items():
            offered, taken, by_luck, first = uses.get(key, Use(turn=turns[0]))
            took = key == keys[values.index(chosen)]
            uses[key] = Use(
                offered + times, taken + times * took, by_luck + times * copies / len(keys), first
            )
    return uses
