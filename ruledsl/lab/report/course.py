"""How games go from start to end: the lead, comebacks, when the result is settled, and the swings."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from ruledsl.lab import estimates
from ruledsl.lab.estimates import Estimate, Floats
from ruledsl.lab.measures import seats_of
from ruledsl.lab.report.tracing import PLAYOUTS, Trace, judged_turns

STAGES = 10
LATE = 2
"""The last so many stages are the ending."""
FEWEST_GAMES = 10
FEWEST_TURNS = 4
"""A game that is usually shorter has no course to speak of."""
FOREGONE = 0.97
"""Nor has one in which this share of games have the same result."""
MARGIN = 0.1
"""Without a standing, a side takes the lead when its chance is this far ahead: more than noise would do."""
_NOBODY = -1
_FITTED_TURNS = 50_000


@frozen(eq=False)
class Story:
    """One finished game."""

    trace: Trace
    chances: Floats
    """By judged turn and side, with the result last."""
    changes: Floats
    """From each judged turn to the next, the square of the change in the chances."""
    swings: Floats
    """Those, added up for each stage."""
    lead_changes: int
    held: tuple[bool | None, ...]
    """At the end of each stage but the last, whether the leader went on to win. None if nobody led or won."""
    settled: float | None
    """The part of the game that had gone when the winner took the lead for good."""

    @property
    def comeback(self) -> bool | None:
        halfway = self.held[STAGES // 2 - 1]
        return None if halfway is None else not halfway


@frozen(eq=False)
class Course:
    stories: tuple[Story, ...]
    by_standing: bool
    lead_changes: Estimate
    comebacks: Estimate | None
    settled: Estimate | None
    held: tuple[Estimate | None, ...]
    swings: tuple[Estimate | None, ...]
    """Each stage's share of them all."""
    early_swings: Estimate | None
    """The share of the first half."""
    late_swings: Estimate | None


def course(traces: Sequence[Trace], sides: Sequence[int]) -> Course | None:
    """With a single side, the lead is between winning and losing."""
    finished = [each for each in traces if each.winners is not None and each.turns]
    results = [each.winners for each in finished]
    if len(finished) < FEWEST_GAMES or np.median([each.turns for each in finished]) < FEWEST_TURNS:
        return None
    if max(map(results.count, set(results))) >= FOREGONE * len(results):
        return None
    raw = [_by_side(each.chances, sides, np.mean) for each in finished]
    won = [np.array([bool((winners or 0) & side) for side in sides], dtype=float) for winners in results]
    weights = _fit(raw, won)
    stories = tuple(
        _story(each, expit(_features(chances) @ weights), result, sides)
        for each, chances, result in zip(finished, raw, won, strict=True)
    )
    swings = np.array([story.swings for story in stories])
    whole = swings.sum(axis=1)

    def part(totals: Floats) -> Estimate | None:
        found = estimates.ratio(totals, whole) if whole.sum() > 0 else None
        return found and found.within(0, 1)

    settled = estimates.mean([story.settled for story in stories if story.settled is not None])
    return Course(
        stories=stories,
        by_standing=finished[0].standings is not None and len(sides) > 1,
        lead_changes=estimates.count([story.lead_changes for story in stories]),
        comebacks=_rate([story.comeback for story in stories]),
        settled=settled and settled.within(0, 1),
        held=tuple(_rate([story.held[stage] for story in stories]) for stage in range(STAGES - 1)),
        swings=tuple(part(swings[:, stage]) for stage in range(STAGES)),
        early_swings=part(swings[:, : STAGES // 2].sum(axis=1)),
        late_swings=part(swings[:, -LATE:].sum(axis=1)),
    )


def _rate(answers: Sequence[bool | None]) -> Estimate | None:
    asked = len(answers) - answers.count(None)
    return estimates.rate(answers.count(True), asked) if asked else None


def _by_side(figures: Floats, sides: Sequence[int], join: Callable[..., Floats]) -> Floats:
    return np.stack([join(figures[..., seats_of(side)], axis=-1) for side in sides], axis=-1)


def _features(chances: Floats) -> Floats:
    """A constant, and curves that all rise with the chance, so that any mix of them keeps its order."""
    even = 1 / max(2, chances.shape[-1])
    odds = logit((chances * PLAYOUTS + 0.5) / (PLAYOUTS + 1)) - logit(even)
    return np.stack([np.ones_like(odds), odds, np.tanh(odds), odds**3 / 10], axis=-1)


def _fit(raw: Sequence[Floats], won: Sequence[Floats]) -> Floats:
    """Playouts are random, and a lead is worth something else between these bots. So the estimates are bent
    to fit the games' real results, by logistic regression. Four weights are too few to learn those by heart.
    """
    chances = np.concatenate(raw)
    results = np.concatenate([np.broadcast_to(w, each.shape) for each, w in zip(raw, won, strict=True)])
    every = 1 + len(chances) // _FITTED_TURNS
    features, wins = _features(chances[::every]).reshape(-1, 4), results[::every].ravel()
    unbent = np.array([logit(1 / max(2, chances.shape[-1])), 1.0, 0.0, 0.0])
    pull = 0.5 / len(raw)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, away = features @ weights, weights - unbent
        surprise = float(np.mean(np.logaddexp(0, odds) - wins * odds) + pull * away @ away / 2)
        return surprise, (expit(odds) - wins) @ features / len(wins) + pull * away

    best = minimize(loss, unbent, jac=True, method="L-BFGS-B", bounds=[(None, None), *[(0, None)] * 3])
    return np.round(np.asarray(best.x, dtype=float), 4)


def _story(trace: Trace, chances: Floats, won: Floats, sides: Sequence[int]) -> Story:
    turns, judged = trace.turns, judged_turns(trace.turns)
    both = np.concatenate([chances, np.broadcast_to(won, (1, 2, len(won)))])
    moves = np.diff(both, axis=0)
    # The product of two estimates of a change is its square, without the noise that a square would add.
    squares = (moves[:, 0] * moves[:, 1]).mean(axis=1)
    so_far = np.concatenate([[0], np.cumsum(squares)])
    swings = np.diff(np.interp(np.linspace(0, turns, STAGES + 1), [*judged, turns], so_far))
    mean = both.mean(axis=1)
    every_turn = mean[np.arange(turns) // judged.step]
    if len(sides) == 1:
        leaders, won = _leaders(np.hstack([every_turn, 1 - every_turn]), MARGIN), np.hstack([won, 1 - won])
    elif trace.standings is not None:
        leaders = _leaders(_by_side(trace.standings, sides, np.max), 0)
    else:
        leaders = _leaders(every_turn, MARGIN)
    led = leaders != _NOBODY
    right = led & (won[leaders] > 0)
    marks = (turns * stage // STAGES for stage in range(1, STAGES))
    held = tuple(bool(right[turn]) if led[turn] and won.any() else None for turn in marks)
    # A winner who was behind as the last turn began took the lead in it.
    changes = int(np.count_nonzero(np.diff(leaders[led]))) + bool(won.any() and led[-1] and not right[-1])
    settled = (int(np.flatnonzero(~right).max(initial=-1)) + 1) / turns if won.any() else None
    return Story(trace, mean, squares, swings, changes, held, settled)


def _leaders(scores: Floats, margin: float) -> NDArray[np.int_]:
    """A side leads from when it is ahead of all others until another is. So a tie changes nothing."""
    known = np.nan_to_num(scores, nan=-1e12)
    ordered = np.sort(known, axis=1)
    ahead = np.where(ordered[:, -1] - ordered[:, -2] > margin, known.argmax(axis=1), _NOBODY)
    latest = np.maximum.accumulate(np.where(ahead != _NOBODY, np.arange(len(ahead)), 0))
    leaders: NDArray[np.int_] = ahead[latest]
    return leaders
