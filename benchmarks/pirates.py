"""The figures and pictures of docs/pirate-study.md: `python -m benchmarks.lab pirates`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave
from numpy.typing import NDArray

import ruledsl
from benchmarks.learning import share
from ruledsl import solve
from ruledsl.bots import registry
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.lab.report import charts, league
from ruledsl.lab.report.gathering import gather
from ruledsl.lab.report.heat import heat_map
from ruledsl.lab.report.sizing import percentile
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.wording import figure
from ruledsl.machine.instructions import Watching
from ruledsl.play.match import Match
from ruledsl.play.session import Bot
from ruledsl.project.game import Game
from ruledsl.sim import estimates

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
SEED, CUT = 1, 500
SIMULATIONS, MATCH = 400, 96
ISLAND = 20
GROUPS = (
    (("base", 2), ("variant_1", 2), ("variant_2", 2), ("variant_3", 2)),
    (("base", 4), ("variant_3", 3), ("variant_3", 4), ("variant_3+two_ships", 2)),
    (("variant_2+routes", 2),),
)
STALLS = ("base", "variant_1", "variant_2", "variant_3")


class Round(NamedTuple):
    """As it begins."""

    bearer: int | None
    """The seat, from 0, whose ship has the treasure."""
    way_home: int


class Voyage(NamedTuple):
    trace: Trace
    rounds: list[Round]

    def first_within(self, spaces: int) -> int | None:
        near = (
            n for n, each in enumerate(self.rounds) if each.bearer is not None and each.way_home <= spaces
        )
        return next(near, None)


@cache
def load(name: str, players: int = 2) -> Game:
    return ruledsl.load("x_marks_the_spot", [v for v in name.split("+") if v != "base"], players=players)


@cache
def _learned(game: Game) -> LearnedBot:
    """As in a report, each rule set's bot trains on from that of the base game."""
    start = None if game is load("base", 2) else _learned(load("base", 2))
    return league.trained(game, None, start, None, lambda *_: None)


def learned(game: Game) -> LearnedBot:
    return LearnedBot(f"learned+{SIMULATIONS}", _learned(game).policy, SIMULATIONS)


def medium(game: Game) -> Bot:
    return registry.named(game, "medium")


def play(group: Sequence[tuple[str, int]], bot: Callable[[Game], Bot]) -> tuple[Study, ...]:
    named = [(name + f", {players} players" * (players > 2), load(name, players)) for name, players in group]
    return gather(
        named,
        SEED,
        games=200 if group is GROUPS[0] else 100,
        max_turns=CUT,
        seats=lambda game: [bot(game)] * game.players,
        trials=0,
    ).studies


def voyages(study: Study) -> list[Voyage]:
    """Of the finished games. The way home is right only on the single route."""
    program, found = study.program, []
    ships = next(kind for kind in program.kinds if kind.name == "ship")
    slots = {each.kind: each.slot for each in program.variables if each.name == "place"}
    for trace in (each for each in study.traces if each.winners):
        match, rounds = Match(study.plan.game, watching=Watching(0), pause_at_turns=True), []
        for value in trace.values:
            if match.status == "turn":
                ship = match.state[slots["treasure"]] - ships.first
                held = 0 <= ship < ships.count
                rounds.append(
                    Round(ships.owners[ship], match.state[slots["ship"] + ship])
                    if held
                    else Round(None, ISLAND)
                )
                match.next_turn()
            match.apply_value(value)
        found.append(Voyage(trace, rounds))
    return found


def first_wins(games: Sequence[Voyage], spaces: int) -> estimates.Estimate:
    """How often the first bearer to begin a round this near the port is the winner."""
    firsts = [(game, game.rounds[n]) for game in games if (n := game.first_within(spaces)) is not None]
    return estimates.rate(
        sum(game.trace.winners == 1 << (each.bearer or 0) for game, each in firsts), len(firsts)
    )


def rows(study: Study) -> dict[str, str]:
    games = voyages(study)

    def ratio(top: Callable[[Voyage], int], bottom: Callable[[Voyage], int]) -> str:
        return figure(
            estimates.share([top(each) for each in games], [bottom(each) for each in games]), "share"
        )

    def metric(*names: str) -> Callable[[Voyage], int]:
        return lambda game: sum(game.trace.metrics[name] for name in names)

    def carried(game: Voyage) -> int:
        return sum(each.bearer is not None for each in game.rounds)

    found = {each.label: figure(each.estimate, each.scale) for each in study.figures.values()}
    found["Rounds: a tenth, half, nine tenths"] = ", ".join(
        str(percentile(study.tally, s)) for s in (0.1, 0.5, 0.9)
    )
    if isinstance(bot := study.plan.bots[0], LearnedBot):
        found["Against medium"] = str(share(study.plan.game, bot, "medium", MATCH, max_turns=CUT))
    found["Random length"] = figure(study.random_figures["length"].estimate, "number")
    found["Rounds in a standoff"] = ratio(metric("standoffs"), lambda game: game.trace.turns)
    found["Rounds at sea with a meeting"] = ratio(metric("meetings"), carried)
    found["Games without a theft"] = figure(
        estimates.rate(sum(not metric("thefts")(g) for g in games), len(games)), "share"
    )
    found["Thefts in the home half"] = ratio(metric("home_half_thefts"), metric("thefts"))
    found["Near port: wins before a theft"] = ratio(
        metric("near_port_wins"), metric("near_port_wins", "near_port_thefts")
    )
    if "routes" not in study.name:
        for spaces in (ISLAND, ISLAND // 2, 5):
            found[f"First bearer within {spaces} wins"] = figure(first_wins(games, spaces), "share")
    return found


def table(columns: dict[str, dict[str, str]]) -> None:
    print(f"\n| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for label in dict.fromkeys(label for column in columns.values() for label in column):
        print(
            f"| {label} | {' | '.join(column.get(label, '-') for column in columns.values())} |", flush=True
        )


def stalls(name: str) -> dict[str, str]:
    found = solve.find_stalls(load(name))
    return {"Stalls": f"{found.count:,} of {found.positions:,}", "From the opening": str(bool(found.opening))}


def pictures(studies: Sequence[Study]) -> None:
    IMAGES.mkdir(exist_ok=True)
    with charts.styled():
        way_home, made = charts.panels([study.name for study in studies], 2.2)
        spaces = np.arange(ISLAND - 1, 2, -1)
        for axes, study, colour in zip(made, studies, charts.COLOURS, strict=False):
            games = voyages(study)
            value, low, high = (
                100 * np.array([(e.value, e.low, e.high) for e in (first_wins(games, n) for n in spaces)]).T
            )
            axes.fill_between(spaces, low, high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(spaces, value, color=colour, marker="o", markersize=3, clip_on=False)
            axes.axhline(50, color=charts.GREY, linestyle="--", linewidth=1)
            axes.set(xlim=(ISLAND, 2), ylim=(0, 100), xticks=[20, 15, 10, 5], xlabel="spaces from the port")
            axes.set_ylabel("first bearer there wins, %")
        drawn = {
            "way-home": way_home,
            "swings": charts.swings(studies),
            "lengths": charts.lengths(studies),
            "board": heat_map(studies),
        }
        for name, panels in drawn.items():
            imsave(IMAGES / f"pirates-{name}.png", _in_pairs(panels))


def _in_pairs(panels: Sequence[Figure]) -> NDArray[np.uint8]:
    """The pixels of panels that are all of one size."""
    drawn = [FigureCanvasAgg(each) for each in panels]
    for canvas in drawn:
        canvas.draw()  # type: ignore[no-untyped-call]
    pixels = [np.asarray(canvas.buffer_rgba()) for canvas in drawn]  # type: ignore[no-untyped-call]
    return np.vstack([np.hstack(pixels[at : at + 2]) for at in range(0, len(pixels), 2)])


def main() -> int:
    table({name: stalls(name) for each in STALLS for name in (each, f"{each}+routes")})
    for group in GROUPS:
        studies = play(group, medium)
        table({study.name: rows(study) for study in studies})
        if group is GROUPS[0]:
            pictures(studies)
    table({study.name: rows(study) for study in play(GROUPS[0], learned)})
    return 0
