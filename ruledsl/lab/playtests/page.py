"""The report on playtests as one page, which loads and runs nothing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

from ruledsl.diagnostics import counted
from ruledsl.lab import templates
from ruledsl.lab.playtests.findings import findings
from ruledsl.lab.playtests.study import Study
from ruledsl.lab.playtests.tables import tables

_MOST_BARS = 30


class Bar(NamedTuple):
    first: int
    last: int
    height: float
    """Of the bots' games of these lengths, as a share of the tallest bar."""
    playtests: int


def page(studies: Sequence[Study], skipped: Sequence[str], seed: int) -> str:
    environment = templates.environment()
    lab = resources.files("ruledsl.lab")
    return environment.from_string(lab.joinpath("playtests/page.html").read_text("utf-8")).render(
        style=lab.joinpath("report/page.css").read_text("utf-8"),
        sections=[(each, heading(each), findings(each), _bars(each), tables(each)) for each in studies],
        skipped=skipped,
        seed=seed,
    )


def heading(study: Study) -> str:
    """With dates, which tell the drafts of one game apart."""
    game, days = study.game, [each.playtest.started[:10] for each in study.playtests]
    given = (f"{name}={str(value).lower()}" for name, value in game.settings.parameters.items())
    setup = ", ".join([game.name, counted(game.players, "player"), *given])
    when = f"on {days[0]}" if days[0] == days[-1] else f"from {days[0]} to {days[-1]}"
    return f"{counted(len(days), 'playtest')} {when} ({setup})"


def _bars(study: Study) -> list[Bar]:
    theirs, own = study.bots[0].tally.lengths, study.lengths
    if not theirs or not own or len({*theirs, *own}) == 1:
        return []
    low, high = min(*theirs, *own), max(*theirs, *own)
    width = math.ceil((high - low + 1) / _MOST_BARS)
    games: Counter[int] = Counter()
    for turns, times in theirs.items():
        games[(turns - low) // width] += times
    people, tallest = Counter((turns - low) // width for turns in own), max(games.values())
    starts = enumerate(range(low, high + 1, width))
    return [Bar(first, first + width - 1, games[at] / tallest, people[at]) for at, first in starts]
