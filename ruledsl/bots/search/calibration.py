"""What random games show of a program: how long it lasts, who wins together, and what a standing is worth.

The games have a fixed seed, so a calibration depends on the rules alone.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from statistics import fmean, pstdev

from attrs import evolve, frozen

from ruledsl.machine.instructions import NONE, WINNERS
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Payoff, Program
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine, address_of, zeros

LONGEST_PLAYOUT = 1_000
"""In turns. Anything later depends too little on the move that was made to be worth playing."""

_GAMES = 200
_TURNS = 20_000
_SAMPLES = 1_500
"""Standings that a scale is fitted to, counting each seat's."""
_DEEPEST_FLOOR = 10_000
"""In units below the mean. Payoffs that are lower still count alike, as sums of squares would lose digits."""

_Sample = tuple[Sequence[int], int | None]
"""The standings at some turn, and the winners of that game if it was finished."""


@frozen
class PayoffScale:
    """A payoff is worth `(payoff - floor) / unit`, so that worths vary about as much as wins and losses."""

    floor: float
    unit: float
    mean: float

    @classmethod
    def of(cls, payoff: Payoff, sample: Sequence[int]) -> PayoffScale:
        mean = fmean(sample) if sample else min(max(0, payoff.low), payoff.high)
        unit = 2 * pstdev(sample or [0]) or 1.0
        return cls(max(payoff.low, mean - _DEEPEST_FLOOR * unit), unit, mean)

    def worth(self, payoff: float) -> float:
        return (payoff - self.floor) / self.unit

    def payoff(self, worth: float) -> float:
        return self.floor + worth * self.unit


@frozen
class Calibration:
    length: int | None
    """The median, in turns; or None if random games hardly ever finish."""
    fixed_length: bool
    """Whether nearly all games are of about that length, as when each turn spends a card."""
    rivals: tuple[tuple[float, ...], ...]
    """For each seat, how much each other counts as a rival: a whole team counts as one."""
    scoring_interval: float = 1.0
    """The mean number of turns from one change in the standings to the next."""
    scale: float = 1.0
    """The lead in standing that makes a win two and a half times as likely."""
    par: float = 0.0
    """Without rivals, the standing that gives an even chance."""
    payoff: PayoffScale | None = None

    @property
    def has_rivals(self) -> bool:
        return any(self.rivals[0])

    @property
    def fair_share(self) -> float:
        """The chance of winning of a seat about which nothing is known."""
        return 1 / max(2.0, 1 + sum(self.rivals[0]))

    def chances(self, scores: Sequence[int]) -> list[float]:
        """Each seat's chance of winning, judged by the standings alone."""
        result = []
        for own, rivals in zip(scores, self.rivals, strict=True):
            pairs = zip(scores, rivals, strict=True)
            against = sum(weight * odds((score - own) / self.scale) for score, weight in pairs if weight)
            result.append(1 / (1 + (against or odds((self.par - own) / self.scale))))
        return result


def odds(lead: float) -> float:
    """The odds that a lead gives. They grow slower than exp, so that big leads can still be told apart."""
    rise = 1 + abs(lead) + lead * lead / 2
    return rise if lead >= 0 else 1 / rise


def calibrate(program: Program) -> Calibration:
    lengths, endings, samples, payoffs, games = _play(program)
    always_tied = bool(samples) and all(len(set(scores)) == 1 for scores, _ in samples)
    cooperative = endings <= {0, program.everyone} and (program.everyone in endings or always_tied)
    teams = [program.everyone] if cooperative else program.teams
    sides = [next((t for t in teams if t >> seat & 1), 1 << seat) for seat in range(program.players)]
    rivals = tuple(tuple(0.0 if other == own else 1 / other.bit_count() for other in sides) for own in sides)
    result = Calibration(None, False, rivals)
    if 10 * len(lengths) >= games:
        short, usual, long = (sorted(lengths)[len(lengths) * tenths // 10] for tenths in (1, 5, 9))
        result = Calibration(usual, len(lengths) == games and 5 * (long - short) <= usual, rivals)
    if program.payoff is not None:
        result = evolve(result, payoff=PayoffScale.of(program.payoff, payoffs))
    if not samples:
        return result
    changes = sum(before[0] != after[0] for before, after in pairwise(samples))
    result = evolve(result, scoring_interval=len(samples) / max(1, changes))
    return _fit_scale(result, samples[:: 1 + len(samples) * program.players // _SAMPLES])


def _play(program: Program) -> tuple[list[int], set[int], list[_Sample], list[int], int]:
    engine = Engine(program)
    playout, standing = engine.function("playout"), engine.function("standing") if program.standing else None
    out, rng, scores = zeros("i", abi.OUT_SLOTS), zeros("Q", 1), zeros("q", program.players)
    lengths: list[int] = []
    endings: set[int] = set()
    samples: list[_Sample] = []
    payoffs: list[int] = []
    games = spent = 0
    while games < _GAMES and spent < _TURNS:
        state, status, turns, seen = array("i", program.initial), int(Status.TURN), 0, []
        while status == Status.TURN and turns < LONGEST_PLAYOUT:
            status = playout(address_of(state), address_of(rng), 1, address_of(out))
            turns += 1
            if standing is not None and status == Status.TURN:
                standing(address_of(state), address_of(scores))
                seen += [] if NONE in scores else [scores.tolist()]
        winners = state[WINNERS] if status == Status.OVER else None
        if winners is not None:
            lengths.append(turns)
            endings.add(winners)
            if program.payoff is not None:
                payoffs += state[program.payoff.slot : program.payoff.slot + program.players]
        samples += [(each, winners) for each in seen]
        games, spent = games + 1, spent + turns
    return lengths, endings, samples, payoffs, games


def _fit_scale(result: Calibration, samples: Sequence[_Sample]) -> Calibration:
    """Of a few scales around the spread of the standings, takes the one with the best Brier score."""
    mean = sum(sum(scores) for scores, _ in samples) / (len(samples) * len(result.rivals))
    gaps = [
        score - (sum(scores) / len(scores) if result.has_rivals else mean)
        for scores, _ in samples
        for score in scores
    ]
    spread = sqrt(sum(gap * gap for gap in gaps) / len(gaps)) or 1.0
    finished = [
        (scores, winners)
        for scores, winners in samples
        if winners or (winners == 0 and not result.has_rivals)
    ]
    if len({winners for _, winners in finished}) < 2:
        return evolve(result, scale=2 * spread, par=mean + (0 if result.has_rivals else spread))

    def brier_score(candidate: Calibration) -> float:
        misses = (
            chance - (winners >> seat & 1)
            for scores, winners in finished
            for seat, chance in enumerate(candidate.chances(scores))
        )
        return sum(miss * miss for miss in misses)

    pars = [mean] if result.has_rivals else [mean + spread * step for step in (-2, -1, 0, 1, 2, 4)]
    scales = [spread * factor for factor in (0.5, 0.7, 1, 1.4, 2, 2.8, 4)]
    return min((evolve(result, scale=scale, par=par) for scale in scales for par in pars), key=brier_score)
