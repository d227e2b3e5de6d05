"""The figures that any tally gives, by name. `compare`, `sweep` and `report` share them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from attrs import frozen

from ruledsl.lab.wording import Scale
from ruledsl.machine.program import Program, payoff_name
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Sums, Tally

MANY_UNFINISHED = 0.05
"""Past this share, the games that finished no longer stand for the game."""


@frozen
class Quantity:
    name: str
    """For JSON, CSV and `--target`."""
    label: str
    is_rate: bool

    @property
    def scale(self) -> Scale:
        return "share" if self.is_rate else "number"

    @property
    def difference_scale(self) -> Scale:
        return "points" if self.is_rate else "change"


@frozen
class Measure(Quantity):
    sums: Callable[[Tally], Sums]

    def of(self, tally: Tally, among: int = 1) -> Estimate | None:
        """None if no game contributes, as for a length when none finished."""
        sums = self.sums(tally)
        count, total = sums.count, sums.total
        if not count:
            return None
        if self.is_rate:
            return estimates.rate(total, count, among)
        variance = (count * sums.squares - total**2) / (count * count * max(1, count - 1))
        return estimates.around(total / count, variance, count, among)


def measures(program: Program) -> dict[str, Measure]:
    no_winner = "Lost" if program.players == 1 else "No winner"
    found = [
        *(
            Measure(f"win_rate_{seat + 1}", f"Player {seat + 1} wins", True, partial(_wins, seat))
            for seat in range(program.players)
        ),
        *(
            Measure(f"payoff_{seat + 1}", payoff_name(seat), False, partial(_metric, payoff_name(seat)))
            for seat in range(program.players if program.payoff else 0)
        ),
        Measure("draw_rate", no_winner, True, lambda tally: _hits(tally.draws, tally)),
        Measure("unfinished_rate", "Unfinished", True, lambda tally: _hits(tally.unfinished, tally)),
        Measure("length", f"Length in {program.unit}s", False, lambda tally: tally.length),
        *(Measure(f"metrics.{name}", name, False, partial(_metric, name)) for name in program.metrics),
    ]
    return {measure.name: measure for measure in found}


def sides(program: Program) -> tuple[int, ...]:
    """The mask of the seats in each team, or of each seat by itself."""
    teams = tuple(team for team in program.teams if team)
    return teams + tuple(1 << seat for seat in range(program.players) if not sum(teams) >> seat & 1)


def seats_of(side: int) -> list[int]:
    return [seat for seat in range(side.bit_length()) if side >> seat & 1]


def side_name(side: int) -> str:
    seats = [str(seat + 1) for seat in seats_of(side)]
    return f"player {seats[0]}" if len(seats) == 1 else f"team {'+'.join(seats)}"


def won(tally: Tally) -> dict[int, int]:
    """The outcomes of the games that somebody won."""
    return {winners: games for winners, games in tally.outcomes.items() if winners and games}


def seat_edges(program: Program, tally: Tally, among: int = 1) -> list[Estimate]:
    """Each side's edge among the games that somebody won. There are none unless a side ever beat another."""
    outcomes, rivals = won(tally), sides(program)
    if len(rivals) == 1 or set(outcomes) <= {program.everyone}:
        return []
    return estimates.advantages(outcomes, sum(outcomes.values()), rivals, among)


def seat_advantage(program: Program, tally: Tally, among: int = 1) -> Estimate | None:
    """How far the side that is furthest from an equal share of the wins is from it, either way."""
    if not (edges := seat_edges(program, tally, among)):
        return None
    return Estimate(
        max(abs(edge.value) for edge in edges),
        max(max(0.0, edge.low, -edge.high) for edge in edges),
        max(max(edge.high, -edge.low) for edge in edges),
    )


def _hits(hits: int, tally: Tally) -> Sums:
    return Sums(tally.games, hits, hits)


def _wins(seat: int, tally: Tally) -> Sums:
    return _hits(tally.wins(seat), tally)


def _metric(name: str, tally: Tally) -> Sums:
    return tally.metrics.get(name, Sums())
