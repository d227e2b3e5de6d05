"""The report's charts, as SVG. Their words stay text, so that the browser draws any script."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ruledsl.diagnostics import counted, printable
from ruledsl.lab.measures import side_name
from ruledsl.lab.report.sizing import percentile
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.swings import STAGES
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Tally

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b0569b", "#b98600", "#3fa0d6", "#6b4c2a", "#222222")
"""Near to Okabe and Ito's, which people with any common colour blindness can tell apart."""
GREY = "#7a828c"
WIDTH = 9.6

_BARS = 30
_RANKED = 14
_PANELS = 24
_STYLE = {
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "ruledsl",
    "text.parse_math": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Applies the report's style, and overrides the user's own settings for matplotlib."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    return file.getvalue()


def label(text: str, most: int = 40) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def panels(titles: Sequence[str], height: float, width: float = WIDTH / 2) -> tuple[list[Figure], list[Axes]]:
    """Each is a figure of its own, so that a page can set as many in a row as the screen holds."""
    figures = [Figure((width, height + 0.2), layout="constrained") for _ in titles]
    made = [figure.add_subplot() for figure in figures]
    for axes, title in zip(made, titles, strict=True):
        axes.set_title(label(title, round(9.4 * width)))
    return figures, made


def _titles(studies: Sequence[Study], among: Sequence[Study]) -> list[str]:
    return [study.name * (len(among) > 1) for study in studies]


def _keys(study: Study) -> list[str]:
    if study.bots == "random":
        return [counted(len(study.traces), "game"), counted(study.random.games, "game")]
    return [f"{label(study.bots, 24)} bots", "random bots"]


def lengths(studies: Sequence[Study]) -> list[Figure]:
    tallies = [tally for each in studies for tally in (each.tally, each.random.tally) if tally.lengths]
    if not tallies:
        return []
    low, high = min(min(each.lengths) for each in tallies), max(percentile(each, 0.96) for each in tallies)
    width = math.ceil((high - low + 1) / _BARS)
    edges = (np.arange(low, high + width + 1, width) - 0.5).astype(np.float64)
    figures, made = panels(_titles(studies, studies), 2.3)
    for axes, study, colour in zip(made, studies, COLOURS, strict=False):
        axes.stairs(_shares(study.tally, edges), edges, fill=True, color=colour, alpha=0.85)
        axes.stairs(_shares(study.random.tally, edges), edges, color="#30363d", linewidth=1.2)
        keys = [Patch(color=colour), Line2D([], [], color="#30363d", linewidth=1.2)]
        beyond = (1 - _shares(each, edges).sum() for each in (study.tally, study.random.tally))
        names = [
            bots + f" ({share:.0%} of games ran past the chart)" * bool(share >= 0.005)
            for bots, share in zip(_keys(study), beyond, strict=True)
        ]
        axes.legend(keys, names, loc="upper right", fontsize=8.5)
        axes.set(xlabel=f"{study.program.unit}s", ylabel="share of games")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _percent(axes, "y")
    _same_height(made, 1.25)
    return figures


def results(studies: Sequence[Study]) -> list[Figure]:
    figures, made = panels(_titles(studies, studies), 1.5 + 0.3 * max(len(s.sides) for s in studies))
    for axes, study, colour in zip(made, studies, COLOURS, strict=False):
        solo = len(study.sides) == 1
        names = ["Won"] if solo else [f"{side_name(side).capitalize()} wins" for side in study.sides]
        for tally, offset, shade in ((study.tally, -0.16, colour), (study.random.tally, 0.16, GREY)):
            wins = [sum(n for winners, n in tally.outcomes.items() if winners & side) for side in study.sides]
            rates = [estimates.rate(hits, tally.games) for hits in (*wins, tally.draws, tally.unfinished)]
            _dots(axes, rates, [shade] * len(rates), offset, hollow=shade == GREY)
        _rows(axes, [*names, "Lost" if solo else "No winner", "Unfinished"])
        keys = [Line2D([], [], color=colour, marker="o"), Line2D([], [], color=GREY, marker="o", mfc="white")]
        axes.legend(keys, _keys(study), fontsize=8.5, loc="lower right")
        axes.set_xlim(-0.02, 1.02)
        _percent(axes, "x")
    return figures


def swings(studies: Sequence[Study]) -> list[Figure]:
    shown = [(s, s.swings, colour) for s, colour in zip(studies, COLOURS, strict=False) if s.swings]
    if not shown:
        return []
    figures, made = panels(_titles([study for study, _, _ in shown], studies), 2.2)
    for axes, (_, found, colour) in zip(made, shown, strict=True):
        values, errors = _spread(found.stages)
        middles = (np.arange(STAGES) + 0.5) / STAGES
        axes.bar(middles, values, 0.9 / STAGES, yerr=errors, color=colour, error_kw={"linewidth": 1})
        even = axes.axhline(1 / STAGES, color=GREY, linestyle="--", linewidth=1)
        axes.legend([even], ["if spread evenly"], loc="upper left", fontsize=8.5)
        axes.set(xlabel="part of the game gone", ylabel="share of the swings", xlim=(0, 1))
        _percent(axes, "xy")
    _same_height(made, 1.05)
    return figures


def leads(studies: Sequence[Study]) -> list[Figure]:
    shown = [
        (s, s.course, c) for s, c in zip(studies, COLOURS, strict=False) if s.course and any(s.course.held)
    ]
    if not shown:
        return []
    figures, made = panels(_titles([study for study, _, _ in shown], studies), 2.2)
    for axes, (study, course, colour) in zip(made, shown, strict=True):
        values, (below, above) = _spread(course.held)
        marks = np.arange(1, STAGES) / STAGES
        axes.fill_between(marks, values - below, values + above, color=colour, alpha=0.18, linewidth=0)
        axes.plot(marks, values, color=colour, marker="o", markersize=4, clip_on=False)
        even = axes.axhline(1 / max(2, len(study.sides)), color=GREY, linestyle="--", linewidth=1)
        axes.legend([even], ["if a lead meant nothing"], loc="lower right", fontsize=8.5)
        claim = "leader goes on to win" if len(study.sides) > 1 else "outlook comes true"
        axes.set(xlabel="part of the game gone", ylabel=claim, xlim=(0, 1), ylim=(0, 1))
        _percent(axes, "xy")
    return figures


def ranking(studies: Sequence[Study]) -> list[Figure]:
    shown = []
    for study, colour in zip(studies, COLOURS, strict=False):
        for noun in ("cards", "options"):
            found = [
                (c.key, c.shift)
                for c in study.choices
                if c.shift and (c.key.kind == "option") == (noun == "options")
            ]
            found.sort(key=lambda pair: -pair[1].value)
            cut = len(found) > _RANKED
            if found:
                title = f"{study.name}: " * (len(studies) > 1) + "best and worst " * cut + noun
                ends = [*found[: _RANKED // 2], *found[-_RANKED // 2 :]] if cut else found
                shown.append((title, ends, colour))
    if not shown:
        return []
    figures, made = panels([title for title, _, _ in shown], 0.9 + 0.2 * max(len(each[1]) for each in shown))
    for axes, (_, ends, colour) in zip(made, shown, strict=True):
        _dots(axes, [shift for _, shift in ends], [colour if shift.clear else GREY for _, shift in ends])
        _rows(axes, [f"{label(key.name, 16)} ({label(key.place, 22)})" for key, _ in ends])
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set_xlabel("shift, in points")
        axes.tick_params("y", labelsize=8.5)
        _percent(axes, "x", symbol="")
    return figures


def side_by_side(studies: Sequence[Study]) -> list[Figure]:
    if len(studies) < 2:
        return []
    measures: dict[tuple[str, str], list[Estimate | None]] = {}
    for place, study in enumerate(studies):
        for each in study.figures.values():
            measures.setdefault((each.label, each.scale), [None] * len(studies))[place] = each.estimate
    shown = [(key, row) for key, row in measures.items() if any(each and each.value for each in row)][
        :_PANELS
    ]
    if not shown:
        return []
    figures, made = panels([title for (title, _), _ in shown], 0.6 + 0.2 * len(studies), WIDTH / 3)
    for axes, ((_, scale), row) in zip(made, shown, strict=True):
        _dots(axes, row, COLOURS)
        _rows(axes, [label(each.name, 14) for each in studies])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        if scale != "number":
            _percent(axes, "x", symbol="%" * (scale == "share"))
    return figures


def _shares(tally: Tally, edges: estimates.Floats) -> estimates.Floats:
    games, _ = np.histogram(list(tally.lengths), edges, weights=list(tally.lengths.values()))
    shares: estimates.Floats = np.asarray(games, dtype=float) / tally.games
    return shares


def _spread(found: Sequence[Estimate | None]) -> tuple[estimates.Floats, estimates.Floats]:
    """The values, and how far their intervals reach below and above. What is unknown is not drawn."""
    rows = np.array([(each.value, each.low, each.high) if each else (np.nan,) * 3 for each in found])
    values, low, high = np.where(np.isfinite(rows), rows, np.nan).T
    return values, np.abs([values - low, high - values])


def _dots(
    axes: Axes,
    found: Sequence[Estimate | None],
    colours: Sequence[str],
    offset: float = 0,
    hollow: bool = False,
) -> None:
    values, (below, above) = _spread(found)
    rows, edges = np.arange(len(found)) + offset, list(colours[: len(found)])
    axes.hlines(rows, values - below, values + above, colors=edges, linewidth=1.6)
    axes.scatter(values, rows, 26, facecolors="white" if hollow else edges, edgecolors=edges, zorder=3)


def _rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _percent(axes: Axes, which: str, symbol: str = "%") -> None:
    for axis in (axes.xaxis if letter == "x" else axes.yaxis for letter in which):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 4) + 0.0:g}{symbol}"))


def _same_height(made: Sequence[Axes], room: float) -> None:
    top = room * max(axes.get_ylim()[1] for axes in made)
    for axes in made:
        axes.set_ylim(0, top)
