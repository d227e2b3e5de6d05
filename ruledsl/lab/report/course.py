"""How games go from start to end: the lead, comebacks, and when the result is settled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ruledsl.lab.measures import seats_of
from ruledsl.lab.report.swings import STAGES, Calibration, Swings
from ruledsl.lab.report.tracing import Trace
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate, Floats

FEWEST_GAMES = 10
FEWEST_TURNS = 4
"""The course is not measured if the median game is shorter than this."""
FOREGONE = 0.97
"""Nor is it if this share of the games have the same result."""
MARGIN = 0.1
"""Without a standing, a side takes the lead when its chance is this far ahead, which is beyond the noise."""
_NOBODY = -1


@frozen(eq=False)
class Story:
    """One finished game."""

    trace: Trace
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
    swings: Swings | None


def course(traces: Sequence[Trace], sides: Sequence[int]) -> Course | None:
    """With a single side, the lead is between winning and losing."""
    finished = [each for each in traces if each.winners is not None and each.turns]
    if len(finished) < FEWEST_GAMES or np.median([each.turns for each in finished]) < FEWEST_TURNS:
        return None
    if max(Counter(each.winners for each in finished).values()) >= FOREGONE * len(finished):
        return None
    calibration = Calibration(finished, sides)
    stories = tuple(_story(each, calibration) for each in finished)
    settled = estimates.mean([story.settled for story in stories if story.settled is not None])
    return Course(
        stories=stories,
        by_standing=finished[0].standings is not None and len(sides) > 1,
        lead_changes=estimates.count([story.lead_changes for story in stories]),
        comebacks=_rate([story.comeback for story in stories]),
        settled=settled and settled.within(0, 1),
        held=tuple(_rate([story.held[stage] for story in stories]) for stage in range(STAGES - 1)),
        swings=calibration.swings(),
    )


def _rate(answers: Sequence[bool | None]) -> Estimate | None:
    asked = len(answers) - answers.count(None)
    return estimates.rate(answers.count(True), asked) if asked else None


def _story(trace: Trace, calibration: Calibration) -> Story:
    turns, won = trace.turns, np.array([bool((trace.winners or 0) & side) for side in calibration.sides])
    if len(won) == 1:
        chances = calibration.chances(trace)
        leaders, won = _leaders(np.hstack([chances, 1 - chances]), MARGIN), np.hstack([won, ~won])
    elif trace.standings is not None:
        best = [trace.standings[:, seats_of(side)].max(axis=1) for side in calibration.sides]
        leaders = _leaders(np.stack(best, axis=1), 0)
    else:
        leaders = _leaders(calibration.chances(trace), MARGIN)
    led = leaders != _NOBODY
    right = led & won[leaders]
    marks = (turns * stage // STAGES for stage in range(1, STAGES))
    held = tuple(bool(right[turn]) if led[turn] and won.any() else None for turn in marks)
    # A winner who was behind as the last turn began took the lead in it.
    changes = int(np.count_nonzero(np.diff(leaders[led]))) + bool(won.any() and led[-1] and not right[-1])
    settled = (int(np.flatnonzero(~right).max(initial=-1)) + 1) / turns if won.any() else None
    return Story(trace, changes, held, settled)


def _leaders(scores: Floats, margin: float) -> NDArray[np.int_]:
    """A side leads from when it is ahead of all others until another is. So a tie changes nothing."""
    known = np.nan_to_num(scores, nan=-1e12)
    ordered = np.sort(known, axis=1)
    ahead = np.where(ordered[:, -1] - ordered[:, -2] > margin, known.argmax(axis=1), _NOBODY)
    latest = np.maximum.accumulate(np.where(ahead != _NOBODY, np.arange(len(ahead)), 0))
    leaders: NDArray[np.int_] = ahead[latest]
    return leaders
