"""A hint for a person: many searches pooled, with no more precision than they agree on.

One search settles on one of several equally good plans by accident, and cannot tell how noisy it is.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from ruledsl.bots import search_bot
from ruledsl.bots.quantiles import student
from ruledsl.bots.search_bot import Advice
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy

_FEWEST_SEARCHES, _MOST_SEARCHES = 3, 64
_GUIDED_COST = 10
"""About how many plain simulations take as long as one with a policy."""
_SELECTION_ALLOWANCE = 1.5
"""Widens a 95% interval to allow for selection: options are compared after they have been ranked."""
SLIGHT = 0.005
"""A chance that shows as 0%."""


@frozen
class Hint:
    advice: tuple[Advice, ...]
    """Best first."""
    tied: int
    """So many of the first options cannot be told apart."""
    noise: float
    """Half the width of the widest 95% interval among those options' chances of winning."""
    by_length: bool
    """Whether the game's length separates options that their chances do not."""


def advise(
    match: Match, seed: int, *, seconds: float = 1.0, simulations: int = 10_000, policy: Policy | None = None
) -> Hint:
    """It starts no more searches after `seconds`, once it has enough to estimate their noise."""
    simulations = simulations if policy is None else max(1, simulations // _GUIDED_COST)
    generator, deadline = Generator(seed), 0.0
    runs: dict[int, list[Advice]] = {}
    for done in range(1, _MOST_SEARCHES + 1):
        for each in search_bot.hint(
            match, simulations=simulations, seed=generator.next(), advisory=True, policy=policy
        ):
            runs.setdefault(each.option.value, []).append(each)
        # The time counts from the end of the first search, which may have had to compile.
        deadline = deadline or time.monotonic() + seconds
        if done >= _FEWEST_SEARCHES and time.monotonic() >= deadline:
            break
    ranked = sorted(runs.values(), key=_rank_key, reverse=True)
    advice = [_mean(run) for run in ranked]
    if advice[0].share is None:
        tied = _tied([[each.worth for each in run] for run in ranked])
    else:
        advice, tied = _equalised(advice, [[each.share or 0.0 for each in run] for run in ranked])
    noise = max(_margin([each.win for each in run]) for run in ranked[:tied])
    truncated = search_bot.searcher(match.program).truncated or policy is not None
    by_length = not (truncated or match.program.payoff) and _length_separates(advice)
    return Hint(tuple(advice), tied, noise, by_length)


def _rank_key(run: Sequence[Advice]) -> tuple[float, float]:
    # Rounded, so that options of the same proved worth keep the order that the search gave them.
    return fmean(each.share or 0.0 for each in run), round(fmean(each.worth for each in run), 9)


def _mean(run: Sequence[Advice]) -> Advice:
    names = ["win", "draw", "worth", "fails", "stalls", "turns"]
    names += [name for name in ("share", "payoff") if getattr(run[0], name) is not None]
    means: dict[str, Any] = {name: fmean(getattr(each, name) for each in run) for name in names}
    return evolve(run[0], **means)


def _margin(sample: Sequence[float]) -> float:
    return student(len(sample) - 1) * stdev(sample) / sqrt(len(sample))


def _tied(samples: Sequence[Sequence[float]]) -> int:
    """How many of the first samples are within noise of the very first, by paired differences."""
    for index, sample in enumerate(samples):
        gaps = [best - other for best, other in zip(samples[0], sample, strict=True)]
        if fmean(gaps) > _SELECTION_ALLOWANCE * _margin(gaps) + 1e-9:
            return index
    return len(samples)


def _equalised(advice: Sequence[Advice], shares: Sequence[Sequence[float]]) -> tuple[list[Advice], int]:
    """Shares that differ only by noise are made equal. Also gives how many have the greatest."""
    played, sizes = sum(any(each) for each in shares), []
    equalised: list[Advice] = []
    while (start := len(equalised)) < played:
        sizes.append(_tied(shares[start:played]))
        group = advice[start : start + sizes[-1]]
        share = fmean(each.share or 0.0 for each in group)
        equalised += [evolve(each, share=share) for each in sorted(group, key=lambda each: -each.worth)]
    return [*equalised, *advice[played:]], sizes[0]


def _length_separates(advice: Sequence[Advice]) -> bool:
    if any(each.fails + each.stalls >= SLIGHT for each in advice[:2]):
        return False
    alike = [each.turns for each in advice if abs(each.win - advice[0].win) < SLIGHT]
    sure = min(advice[0].win, 1 - advice[0].win) < SLIGHT
    return sure and max(alike) - min(alike) >= 0.1
