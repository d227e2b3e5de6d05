"""The statistics of many games, as text for the terminal."""

from __future__ import annotations

import itertools
import math
import sys
from collections import Counter
from collections.abc import Mapping

from ruledsl.cli.terminal import output
from ruledsl.diagnostics import counted
from ruledsl.machine.instructions import Const, Say
from ruledsl.machine.program import DRAWN, LOST, Program, payoff_name
from ruledsl.sim.intervals import Interval, Mean, wilson
from ruledsl.sim.simulation import Simulation

_BARS = 16
_BAR_WIDTH = 40
_TAIL = 0.005
"""The longest games share the last bar, so that a few of them cannot squeeze the rest into the first."""


def show(simulation: Simulation) -> None:
    plan, games = simulation.plan, simulation.games
    unit = plan.game.program.unit
    rates = [
        _rate(f"{_seat(plan.game.program, seat)} wins", simulation.tally.wins(seat), games)
        for seat in range(len(plan.bots))
    ]
    rates.append(_rate(_winnerless(simulation), simulation.tally.draws, games))
    if simulation.unfinished:
        rates.append(_rate("Unfinished", simulation.unfinished, games))
    payoffs = {payoff_name(seat): mean for seat, mean in enumerate(simulation.payoffs)}
    means = {**payoffs, f"Length in {unit}s": simulation.length, **simulation.metrics}
    rows = [("", "share", "95% interval", "games"), *rates]
    if simulation.lengths:
        rows += [("", "", "", ""), ("", "mean", "95% interval", "standard deviation")]
        rows += [_mean(name, mean) for name, mean in means.items()]
    output.say()
    output.table(rows, headings=[number for number, row in enumerate(rows) if not row[0]])
    if simulation.lengths:
        output.say()
        output.say(f"Finished games, by length in {unit}s", bold=True)
        histogram(simulation.lengths)
    if simulation.unfinished:
        unfinished_footnote(plan.max_turns, unit)


def unfinished_footnote(max_turns: int, unit: str) -> None:
    cut = counted(max_turns, unit)
    output.say(f"\nUnfinished games were cut off after {cut} (--max-turns). They count in no mean.")


def _seat(program: Program, seat: int) -> str:
    teams = [
        program.name(kind.first + index)
        for kind in program.kinds
        if kind.role == "team"
        for index, seats in enumerate(program.teams)
        if seats >> seat & 1
    ]
    return f"Player {seat + 1}" + f" ({', '.join(teams)})" * bool(teams)


def _winnerless(simulation: Simulation) -> str:
    """A state does not say whether it was lost or drawn, but the words of the rules' endings do."""
    program = simulation.plan.game.program
    # An ending that is `won by` somebody has words for a draw too, whose audience depends on the winners.
    told = (each for each in program.code if isinstance(each, Say) and isinstance(each.audience, Const))
    messages = (program.messages[each.message] for each in told)
    endings = {message.parts[0] for message in messages if message.kind == "end"}
    together = set(simulation.tally.outcomes) <= {0, program.everyone}
    if not together or LOST not in endings:
        return "No winner"
    return "Lost or drawn" if DRAWN in endings else "Lost"


def bins(lengths: Mapping[int, int]) -> list[tuple[str, int]]:
    """A label and a number of games for each bar. Bars are 1, 2, 5, 10, 20 ... lengths wide."""
    ordered, total = sorted(lengths), sum(lengths.values())
    running = itertools.accumulate(lengths[length] for length in ordered)
    usual = next(n for n, games in zip(ordered, running, strict=True) if games >= total * (1 - _TAIL))
    top = ordered[-1] if ordered[-1] - ordered[0] < _BARS else usual
    widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    width = next(width for width in widths if top // width - ordered[0] // width < _BARS)
    last = top // width + 1
    games: Counter[int] = Counter()
    for length in ordered:
        games[min(length // width, last)] += lengths[length]

    def label(bar: int) -> str:
        low, high = max(bar * width, ordered[0]), (bar + 1) * width - 1
        high = ordered[-1] if bar == last else min(high, ordered[-1])
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    return [(label(bar), games[bar]) for bar in range(min(games), max(games) + 1)]


def histogram(lengths: Mapping[int, int]) -> None:
    bars, total = bins(lengths), sum(lengths.values())
    tallest, indent = max(games for _, games in bars), max(len(label) for label, _ in bars)
    block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    for label, games in bars:
        share = "<0.1%" if 0 < games / total < 0.0005 else f"{games / total:.1%}"
        output.say(f"  {label:>{indent}}  {share:>6}  {block * round(_BAR_WIDTH * games / tallest)}".rstrip())


def _rate(name: str, hits: int, games: int) -> tuple[str, ...]:
    low, high = wilson(hits, games)
    places = _places((100 * low, 100 * high), 1)
    return name, f"{hits / games:.{places}%}", f"{low:.{places}%} to {high:.{places}%}", f"{hits:,}"


def _mean(name: str, mean: Mean) -> tuple[str, ...]:
    if mean.ci is None:
        return name, f"{mean.mean:,.0f}", "-", "-"
    places, (low, high) = _places(mean.ci, 1), mean.ci
    shown = f"{low:,.{places}f} to {high:,.{places}f}"
    return name, f"{mean.mean:,.{places}f}", shown, f"{mean.stdev:,.{places}f}"


def _places(interval: Interval, least: int) -> int:
    """Enough decimal places to tell the two ends apart."""
    width = interval[1] - interval[0]
    return least if width <= 0 else max(least, min(4, math.ceil(-math.log10(width / 4))))
