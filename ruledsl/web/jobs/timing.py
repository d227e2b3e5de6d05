"""How long a report is likely to take. docs/internals/sandbox.md says where the figures come from."""

from __future__ import annotations

from typing import NamedTuple

from ruledsl.diagnostics import counted
from ruledsl.scheduling.executors import worker_count
from ruledsl.web.jobs.reporting import Sizes


class _Cost(NamedTuple):
    """In seconds of one core, for a small game or for a large one."""

    start: float
    """Loading, compiling and drawing, which more cores do not speed up."""
    league: float
    play: float
    training: float
    trials: float
    game: float
    """One followed game of good play, where their number is given."""
    training_game: float
    trial: float


_SMALL = _Cost(start=15, league=5, play=15, training=20, trials=5, game=0.015, training_game=1e-4, trial=3e-4)
_LARGE = _Cost(
    start=30, league=30, play=35, training=370, trials=80, game=2.5, training_game=0.06, trial=0.04
)
_ONWARD = 0.25
"""The part of the first training that a variant or a remedy gets, and of the trials that screen a remedy."""
_TRIES, _CHECKS = (2, 14), (1, 3)


def estimate(sizes: Sizes, rule_sets: int) -> str:
    cores, report, remedy = worker_count(None), [], []
    for cost, tries, checks in zip((_SMALL, _LARGE), _TRIES, _CHECKS, strict=True):
        play = cost.play if sizes.games is None else sizes.games * cost.game
        training = cost.training if sizes.training is None else sizes.training * cost.training_game
        trials = cost.trials if sizes.trials is None else sizes.trials * cost.trial
        shared = rule_sets * (cost.league + play + trials) + training * (1 + _ONWARD * (rule_sets - 1))
        report.append(cost.start + shared / cores)
        remedy.append(cost.start + (tries * _ONWARD * (training + trials) + checks * trials) / cores)
    words = (
        f"About {duration(report[0])} for a small game, and up to {duration(report[1])} for a large one, "
        f"on {counted(cores, 'core')}. A computer's first report takes a minute more."
    )
    more = f" Remedies add from {duration(remedy[0])} to {duration(remedy[1])} for each problem."
    return words + more * sizes.remedies


def duration(seconds: float) -> str:
    if seconds < 55:
        return counted(max(5, 5 * round(seconds / 5)), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 7000 else counted(round(seconds / 3600), "hour")
    )
