"""Each side's chance of winning as a game goes on, and when it changes most."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from scipy.optimize import minimize
from scipy.special import expit, logit

from ruledsl.lab.measures import seats_of
from ruledsl.lab.report.tracing import PLAYOUTS, Trace, judged_turns
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate, Floats

STAGES = 10
LATE = 2
"""The last so many stages are the ending."""

GROUPS = 20
_DOUBT = 0.02
"""An outlook counts as no surer than this."""
_MOST_GAMES = 5_000
"""More would take much memory, and hardly narrow the intervals."""


@frozen(eq=False)
class Swings:
    """A swing is the square of a change in the chances, since only squares add up alike over long and short
    turns. Each figure is a share of all the swings."""

    stages: tuple[Estimate, ...]
    early: Estimate
    """The first half."""
    late: Estimate
    example: Trace
    """A game whose ending has about that share."""
    turn: int
    """Of its biggest swing, from 1."""


class Calibration:
    """Calibrates the playouts' chances of winning against the games' results, by logistic regression.

    Playouts are random, and a lead is worth a different amount between real bots. A learned bot's outlook
    counts too, as it sees advantages that random play wastes. With five weights the model cannot overfit.
    """

    def __init__(self, finished: Sequence[Trace], sides: Sequence[int]) -> None:
        self.games, self.sides = finished[:_MOST_GAMES], sides
        features = [self._features(each) for each in self.games]
        self._won = np.array(
            [[bool((each.winners or 0) & side) for side in sides] for each in self.games], float
        )
        # As many moments of each game, or one long standoff would outweigh all the others.
        moments = (np.arange(STAGES) + 0.5) / STAGES
        self._fitted = np.array([each[(moments * len(each)).astype(int)] for each in features])
        self._all, sizes = np.concatenate(features), [len(each) for each in features]
        self._game, self._lasts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - 1
        self._parts = np.concatenate([_parts(each.turns) for each in self.games])
        self._weights = self._fit(np.ones(len(self.games), bool))

    def chances(self, trace: Trace) -> Floats:
        """By turn and side."""
        judged: Floats = expit(self._features(trace) @ self._weights).mean(axis=1)
        return judged[np.arange(trace.turns) // judged_turns(trace.turns).step]

    def swings(self) -> Swings | None:
        """The intervals come from leaving out groups of games and fitting again (the jackknife)."""
        squares, groups = self._squares(self._weights), min(GROUPS, len(self.games))
        if squares.sum() <= 0:
            return None
        others = []
        for group in range(groups):
            kept = np.arange(len(self.games)) % groups != group
            others.append(self._shares(self._squares(self._fit(kept)) * kept[self._game]))
        variances = np.var(others, axis=0) * (groups - 1)
        *stages, early, late = (
            estimates.around(float(share), float(variance), groups).within(0, 1)
            for share, variance in zip(self._shares(squares), variances, strict=True)
        )
        squares = self._squares(self._weights, plain=True)
        whole, ending = (
            np.bincount(self._game, squares * w) for w in (1, self._parts[:, -LATE:].sum(axis=1))
        )
        usual = int(np.abs(ending / np.maximum(whole, 1e-9) - late.value).argmin())
        turn = judged_turns(self.games[usual].turns)[int(squares[self._game == usual].argmax())]
        return Swings(tuple(stages), early, late, self.games[usual], turn + 1)

    def _features(self, trace: Trace) -> Floats:
        """The regression's features. All rise with the chance, so weights of 0 or more keep its order."""
        chances = np.stack([trace.chances[..., seats_of(side)].mean(axis=-1) for side in self.sides], axis=-1)
        odds = logit((chances * PLAYOUTS + 0.5) / (PLAYOUTS + 1)) - self._even
        seen = np.zeros_like(odds)
        if trace.outlook is not None:
            hopes = np.stack([trace.outlook[:, seats_of(side)].mean(axis=-1) for side in self.sides], axis=-1)
            seen += np.nan_to_num(logit(hopes.clip(_DOUBT, 1 - _DOUBT)) - self._even)[:, None, :]
        return np.stack([np.ones_like(odds), odds, np.tanh(odds), odds * odds * odds / 10, seen], axis=-1)

    @property
    def _even(self) -> float:
        return float(logit(1 / max(2, len(self.sides))))

    def _fit(self, kept: np.ndarray) -> Floats:
        features = self._fitted[kept]
        wins = np.broadcast_to(self._won[kept, None, None, :], features.shape[:-1]).ravel()
        features = features.reshape(-1, 5)
        # A ridge penalty toward the uncalibrated chances, which weakens as games are added.
        prior, penalty = np.array([self._even, 1.0, 0.0, 0.0, 0.0]), 0.5 / kept.sum()

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds, away = features @ weights, weights - prior
            log_loss = float(np.mean(np.logaddexp(0, odds) - wins * odds) + penalty * away @ away / 2)
            return log_loss, (expit(odds) - wins) @ features / len(wins) + penalty * away

        best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(None, None), *[(0, None)] * 4])
        return np.round(np.asarray(best.x, dtype=float), 4)

    def _squares(self, weights: Floats, *, plain: bool = False) -> Floats:
        """The squared change in the chances, for each judged turn of each game."""
        before = expit(self._all @ weights)
        after = np.roll(before, -1, axis=0)
        after[self._lasts] = self._won[:, None, :]
        if not plain and self.games[0].outlook is not None:
            # An outlook's noise is in both estimates. The fall in the squared error has the same mean as the
            # square of the change, and that noise cancels in it.
            won = self._won[self._game, None, :]
            falls: Floats = ((won - before).prod(axis=1) - (won - after).prod(axis=1)).mean(axis=1)
            return falls
        # The product of two estimates of a change is its square, without the noise that a square would add.
        squares: Floats = (after - before).prod(axis=1).mean(axis=1)
        return squares

    def _shares(self, squares: Floats) -> Floats:
        stages = squares @ self._parts / max(squares.sum(), 1e-9)
        return np.array([*stages, stages[: STAGES // 2].sum(), stages[-LATE:].sum()])


def _parts(turns: int) -> Floats:
    """How much of the play from each judged turn to the next lies in each stage."""
    marks = np.array([*judged_turns(turns), turns])[:, None]
    gone = np.clip((np.linspace(0, turns, STAGES + 1) - marks[:-1]) / np.diff(marks, axis=0), 0, 1)
    parts: Floats = np.diff(gone, axis=1)
    return parts
