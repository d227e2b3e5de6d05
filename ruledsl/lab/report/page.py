"""The report as one page, which holds its charts and its records, and loads and runs nothing."""

from __future__ import annotations

import base64
import importlib.metadata
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import NamedTuple

from ruledsl.diagnostics import counted
from ruledsl.lab import templates
from ruledsl.lab.report import charts
from ruledsl.lab.report.changes import summaries
from ruledsl.lab.report.findings import HEADINGS, Finding
from ruledsl.lab.report.heat import heat_map
from ruledsl.lab.report.remedies import Remedy, none_needed
from ruledsl.lab.report.study import CIRCLING, Report, Study
from ruledsl.lab.report.tables import tables

_CHART_OF = {
    "variants": "variants",
    "length": "lengths",
    "loops": "lengths",
    "seats": "results",
    "results": "results",
    "swings": "swings",
    "lead": "leads",
    "worth": "ranking",
}


class Chart(NamedTuple):
    id: str
    title: str
    caption: str
    panels: list[bytes]
    """As SVG."""
    half: bool
    """Whether it leaves room for another chart beside it."""


def page(report: Report, found: Sequence[Finding], remedies: Sequence[Remedy] | None = None) -> str:
    environment = templates.environment()
    environment.filters.update(base64=_base64, counted=counted)
    drawn = list(_charts(report.studies))
    return environment.from_string(_text("page.html")).render(
        style=_text("page.css"),
        first=report.studies[0],
        studies=report.studies,
        tones=HEADINGS,
        colours=charts.COLOURS,
        summaries=summaries(report),
        remedies=remedies,
        none_needed=none_needed(report.studies[0]),
        findings=found,
        lines=list(
            dict.fromkeys(at for each in found for case in each.cases.values() for at in case.lines[:4])
        ),
        charts=drawn,
        chart_of={topic: name for topic, name in _CHART_OF.items() if name in [each.id for each in drawn]},
        tables=tables(report),
        circling=CIRCLING,
        version=importlib.metadata.version("ruledsl"),
    )


def _charts(studies: Sequence[Study]) -> Iterator[Chart]:
    good, random = studies[0].sample, studies[0].random_sample
    both = f"From {good}, and {random}."
    wanted = (
        ("lengths", "How long games last", charts.lengths, both),
        ("results", "Who wins", charts.results, f"{both} Lines are 95% intervals."),
        (
            "board",
            "Where the action is",
            heat_map,
            f"From {good}. The figure on a space is for one game, all players together. "
            "A piece does not land if it is put on a space, or if its move ends the game on the way.",
        ),
        (
            "swings",
            "When the swings come",
            charts.swings,
            "A swing is a change in the players' chances of winning. Each bar is a tenth of a game, with "
            f"its 95% interval. From {good}.",
        ),
        (
            "leads",
            "What a lead is worth",
            charts.leads,
            f"The sooner the line climbs, the sooner games are settled. From {good}, with 95% intervals.",
        ),
        (
            "ranking",
            "What options and cards are worth",
            charts.ranking,
            "The chance of winning with each, less the chance with the others that were possible at that "
            f"moment, as the bots' search judges it. Grey is not clearly different from 0. From {good}.",
        ),
        (
            "variants",
            "The variants side by side",
            charts.side_by_side,
            f"From {good} for each. Lines are 95% intervals. The tables say which differences are clear.",
        ),
    )
    for name, title, draw, caption in wanted:
        with charts.styled():
            figures = draw(studies)
            panels = [charts.svg(figure) for figure in figures]
        if panels:
            half = sum(figure.get_figwidth() for figure in figures) <= charts.WIDTH / 2
            yield Chart(name, title, caption, panels, half)


def _text(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _base64(content: str | bytes) -> str:
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    return base64.b64encode(data).decode()
