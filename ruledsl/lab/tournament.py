"""Every bot against every other, with the seats rotated, and ratings from the results."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, Literal

import numpy as np
from attrs import evolve, frozen

from ruledsl.diagnostics import RuledslError, listed
from ruledsl.lab.comparison import play_blocks
from ruledsl.lab.measures import sides as sides_of
from ruledsl.lab.wording import Scale
from ruledsl.machine.program import Program, payoff_name
from ruledsl.play.session import Bot
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim import estimates
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate, Floats
from ruledsl.sim.tally import Sums, Tally

Basis = Literal["elo", "wins", "payoff"]
"""What a rating is: from shares of the wins among rivals, a win rate without any, or an average payoff."""

MOST_BOTS = 20
DOMINANT = 0.6
"""A bot dominates if it clearly takes more than this share against every other."""
_ELO = 400 / math.log(10)
_PILOT = 200
_RESAMPLES, _FITTING_STEPS = 400, 30
_PSEUDO_GAMES = 2
"""Each pair is taken to have shared so many more games, which keeps a clean sweep's rating finite."""


@frozen
class Pairing:
    a: str
    b: str
    games: int
    lead: Estimate
    """How far `a` is ahead: its share of the wins less a half, or the difference in win rate or payoff."""


@frozen
class Tournament:
    basis: Basis
    ratings: dict[str, Estimate]
    """Best first."""
    pairings: tuple[Pairing, ...]
    """Their intervals hold together."""
    unfinished: int

    @property
    def scale(self) -> Scale:
        return "share" if self.basis == "wins" else "change"

    def lead(self, a: str, b: str) -> Estimate:
        found = next(each for each in self.pairings if {each.a, each.b} == {a, b})
        lead = found.lead
        return lead if found.a == a else Estimate(-lead.value, -lead.high, -lead.low)

    def result(self, a: str, b: str) -> tuple[Estimate, Scale]:
        """The lead as people read it: among rivals, `a`'s share of the wins."""
        lead = self.lead(a, b)
        if self.basis == "elo":
            return Estimate(lead.value + 0.5, lead.low + 0.5, lead.high + 0.5), "share"
        return lead, "points" if self.basis == "wins" else "change"

    def beats(self, a: str, b: str) -> bool:
        return a != b and self.lead(a, b).low > 0

    def unbeaten(self, among: Sequence[str] | None = None) -> list[str]:
        names = [name for name in self.ratings if among is None or name in among]
        return [name for name in names if not any(self.beats(other, name) for other in names)]

    def dominant(self, among: Sequence[str] | None = None) -> str | None:
        names = list(self.ratings if among is None else among)
        margin = 0 if self.basis == "payoff" else DOMINANT - 0.5
        return next((a for a in names if all(self.lead(a, b).low > margin for b in names if b != a)), None)

    def sentence(self, among: Sequence[str] | None = None) -> str:
        names, unbeaten = list(self.ratings if among is None else among), self.unbeaten(among)
        rest = "every other" if len(names) > 2 else next(name for name in names if [name] != unbeaten[:1])
        if dominant := self.dominant(among):
            return f"{dominant} dominates: it beats {rest} by a wide margin."
        if not unbeaten:
            return "None is best: each is clearly beaten by another."
        if len(unbeaten) > 1:
            return f"{listed(unbeaten, 'and')} compete: these games do not separate them."
        if all(self.beats(unbeaten[0], other) for other in names if other != unbeaten[0]):
            return f"{unbeaten[0]} is the strongest: it clearly beats {rest}."
        return f"{unbeaten[0]} leads: it is the only one that no other clearly beats."

    def as_json(self) -> dict[str, Any]:
        return {
            "basis": self.basis,
            "summary": self.sentence(),
            "dominant": self.dominant(),
            "unfinished": self.unfinished,
            "ratings": [{"bot": name, "rating": it.value, "ci": it.ci} for name, it in self.ratings.items()],
            "pairs": [
                {"a": each.a, "b": each.b, "games": each.games, "clear": each.lead.clear}
                | {"result": (result := self.result(each.a, each.b)[0]).value, "ci": result.ci}
                for each in self.pairings
            ],
        }


def check_entrants(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MOST_BOTS:
        raise RuledslError(f"a tournament takes 2 to {MOST_BOTS} bots, and this has {len(names)}")
    if twice := [name for name in names if names.count(name) > 1]:
        raise RuledslError(f"the bot {twice[0]} is named twice")


def tournament(
    executor: Executor,
    plan: Plan,
    bots: Sequence[Bot],
    games: int | Callable[[Sequence[Bot]], int],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Tournament:
    """`games` is for each pair, or where there are no rivals for each bot. `plan` has random bots.

    Raises `GameFailed` if the rules fail.
    """
    names, program = [bot.name for bot in bots], plan.game.program
    check_entrants(names)
    count = games if callable(games) else lambda _: games
    # The rules never declare a game cooperative, so that is inferred from who wins.
    ((pilot, _),) = play_blocks(executor, [plan], _PILOT)
    if program.players == 1 or (pilot.tally.finished and _together(program, pilot.tally)):
        alone = [evolve(plan, bots=(bot,) * program.players) for bot in bots]
        played = _play(executor, [([each], count(each.bots[:1])) for each in alone], progress)
        tallies = [sum(blocks, Tally()) for (blocks,) in played]
        if all(_together(program, each) for each in tallies):
            return _side_by_side(program, names, tallies)
    pairs, seatings = list(combinations(bots, 2)), _seatings(program)
    rounds = [
        (
            [
                evolve(plan, bots=tuple(pair[not mask >> s & 1] for s in range(program.players)))
                for mask in seatings
            ],
            math.ceil(count(pair) / len(seatings)),
        )
        for pair in pairs
    ]
    return _rated(program, names, seatings, _play(executor, rounds, progress), plan.seed)


def _together(program: Program, tally: Tally) -> bool:
    """Whether all seats always fared alike."""
    payoffs = {tally.metrics.get(payoff_name(seat)) for seat in range(program.players)}
    return set(tally.outcomes) <= {0, program.everyone} and len(payoffs) == 1


def _seatings(program: Program) -> list[int]:
    """The first bot's seats. Each bot has each side alone, and the other has the rest."""
    sides = sides_of(program)
    return list(dict.fromkeys([*sides, *(program.everyone & ~side for side in sides)]))


def _play(
    executor: Executor, rounds: Sequence[tuple[list[Plan], int]], progress: Callable[[int, int], None]
) -> list[list[list[Tally]]]:
    """By round, seating and block. The seatings of a round get the same dice."""
    total, before, found = sum(len(plans) * games for plans, games in rounds), 0, []

    def tell(done: int, _: int) -> None:
        progress(before + done, total)

    for plans, games in rounds:
        found.append([blocks for _, blocks in play_blocks(executor, plans, games, tell)])
        before += len(plans) * games
    return found


def _side_by_side(program: Program, names: Sequence[str], tallies: Sequence[Tally]) -> Tournament:
    among = math.comb(len(names), 2)
    of = dict(zip(names, tallies, strict=True))

    def payoff(name: str) -> tuple[float, float, int]:
        sums = of[name].metrics.get(payoff_name(0), Sums())
        count = max(1, sums.count)
        return sums.total / count, (sums.squares - sums.total**2 / count) / count / max(1, count - 1), count

    def lead(a: str, b: str) -> Estimate:
        if program.payoff is None:
            return estimates.rate_difference(
                (of[b].wins(0), of[b].games), (of[a].wins(0), of[a].games), among
            )
        first, second = payoff(a), payoff(b)
        return estimates.around(first[0] - second[0], first[1] + second[1], min(first[2], second[2]), among)

    ratings = {
        name: estimates.around(*payoff(name)) if program.payoff else estimates.rate(it.wins(0), it.games)
        for name, it in of.items()
    }
    return Tournament(
        "payoff" if program.payoff else "wins",
        _best_first(ratings),
        tuple(Pairing(a, b, of[a].games + of[b].games, lead(a, b)) for a, b in combinations(names, 2)),
        sum(each.unfinished for each in tallies),
    )


def _lead(program: Program, tally: Tally, mask: int) -> float:
    """The total lead of the seats in `mask`. A game that nobody won is shared among all sides."""
    sides = sides_of(program)
    if program.payoff is not None:
        totals = np.array([tally.metrics.get(payoff_name(s), Sums()).total for s in range(program.players)])
        ours = np.array([mask >> seat & 1 for seat in range(program.players)], bool)
        return float(totals[ours].mean() - totals[~ours].mean())
    total = 0.0
    for winners, games in (*tally.outcomes.items(), (0, tally.unfinished)):
        won = [side for side in sides if side & winners] or sides
        total += games * (sum(bool(side & mask) for side in won) / len(won) - 0.5)
    return total


def _rated(
    program: Program,
    names: Sequence[str],
    seatings: Sequence[int],
    played: list[list[list[Tally]]],
    seed: int,
) -> Tournament:
    generator, pairings, resampled = np.random.default_rng(seed), [], []
    for (a, b), blocks in zip(combinations(names, 2), played, strict=True):
        leads = np.sum(
            [[_lead(program, it, m) for it in row] for m, row in zip(seatings, blocks, strict=True)], 0
        )
        counts = np.sum([[each.games for each in row] for row in blocks], 0)
        games, units, mean = int(counts.sum()), len(counts), float(leads.sum() / counts.sum())
        # Two pseudo-blocks, swept by each bot in turn, so that a few games prove nothing.
        sweep = len(seatings) * (1 if program.payoff else 0.5)
        squares = float(np.sum((leads - mean * counts) ** 2)) * units / max(1, units - 1)
        variance = (squares + 2 * sweep**2) / games**2
        lead = estimates.around(mean, variance, units, len(played))
        pairings.append(Pairing(a, b, games, lead if program.payoff else lead.within(-0.5, 0.5)))
        resampled.append([mean, *generator.normal(mean, math.sqrt(variance), _RESAMPLES)])
    fitted = _fit(len(names), np.array(resampled).T, np.array([it.games for it in pairings]), program)
    lows, highs = np.quantile(fitted[1:], [estimates.RISK / 2, 1 - estimates.RISK / 2], axis=0).tolist()
    ratings = {
        name: Estimate(value, min(low, value), max(high, value))
        for name, value, low, high in zip(names, fitted[0].tolist(), lows, highs, strict=True)
    }
    unfinished = sum(each.unfinished for blocks in played for row in blocks for each in row)
    return Tournament(
        "payoff" if program.payoff else "elo", _best_first(ratings), tuple(pairings), unfinished
    )


def _fit(bots: int, leads: Floats, games: Floats, program: Program) -> Floats:
    """Ratings that average 0, for each row of leads: Bradley and Terry's, or least squares for payoffs."""
    design = np.array([np.eye(bots)[a] - np.eye(bots)[b] for a, b in combinations(range(bots), 2)])
    if program.payoff is not None:
        return np.asarray(leads @ design / bots)
    weights = games + _PSEUDO_GAMES
    shares = 0.5 + np.clip(leads, -0.5, 0.5) * games / weights
    ratings = np.zeros((len(leads), bots))
    for _ in range(_FITTING_STEPS):
        expected = 1 / (1 + np.exp(-ratings @ design.T))
        curvature = np.einsum("rp,pi,pj->rij", weights * expected * (1 - expected), design, design) + 1 / bots
        slope = (weights * (shares - expected)) @ design
        ratings += np.clip(np.linalg.solve(curvature, slope[..., None])[..., 0], -1, 1)
    return np.asarray(_ELO * (ratings - ratings.mean(axis=1, keepdims=True)))


def _best_first(ratings: dict[str, Estimate]) -> dict[str, Estimate]:
    return dict(sorted(ratings.items(), key=lambda pair: -pair[1].value))
