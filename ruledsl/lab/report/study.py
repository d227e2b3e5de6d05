"""All that a report knows of one rule set, and its figures by name."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, get_args

from attrs import frozen

from ruledsl.diagnostics import counted, listed
from ruledsl.lab.balance.items import Kind
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.comparison import Difference
from ruledsl.lab.goals import SEAT_ADVANTAGE
from ruledsl.lab.measures import measures, seat_advantage
from ruledsl.lab.report.choices import Choice, Firing, Visits
from ruledsl.lab.report.contests import Contest
from ruledsl.lab.report.course import Course
from ruledsl.lab.report.league import League
from ruledsl.lab.report.proofs import Proof
from ruledsl.lab.report.swings import Swings
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.wording import Scale
from ruledsl.machine.program import Program
from ruledsl.sim import estimates
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import Simulation
from ruledsl.sim.tally import Tally

CIRCLING = 5
"""A game goes in circles if one position begins so many of its turns."""


class Figure(NamedTuple):
    label: str
    estimate: Estimate | None
    scale: Scale


@frozen(eq=False, slots=False)
class Study:
    name: str
    plan: Plan
    """The plan for good play."""
    traces: tuple[Trace, ...]
    random: Simulation
    random_traces: tuple[Trace, ...]
    """The first few of those games, cut off where good play is."""
    sides: tuple[int, ...]
    """A mask of seats for each side. There is only one if all win or lose together."""
    course: Course | None
    choices: tuple[Choice, ...]
    firings: tuple[Firing, ...]
    visits: tuple[Visits, ...]
    contests: tuple[Contest, ...]
    proof: Proof
    more_games: Tally | None = None
    """Of good play, where the bots are quick. It begins with the traced games."""
    league: League | None = None
    plays_badly: bool = False
    """Whether the report chose its own bots, and found none that beats random play."""
    balance: tuple[Judged, ...] = ()
    trial_bot: str = ""
    """Who played the games that `balance` comes from."""

    @property
    def program(self) -> Program:
        return self.plan.game.program

    @property
    def bots(self) -> str:
        names = [bot.name for bot in self.plan.bots]
        return listed(names[:1] if len(set(names)) == 1 else names, "and")

    @property
    def sample(self) -> str:
        return f"{counted(len(self.traces), 'game')} of {self.bots} bots"

    @property
    def random_sample(self) -> str:
        return f"{counted(self.random.games, 'game')} of random bots"

    @property
    def stakes(self) -> tuple[str, Scale]:
        """What the effects of cards and options are on."""
        return ("payoff", "change") if self.program.payoff else ("chance of winning", "points")

    @property
    def swings(self) -> Swings | None:
        return self.course.swings if self.course else None

    @cached_property
    def tally(self) -> Tally:
        return sum((trace.tally for trace in self.traces), Tally())

    @property
    def seat_tally(self) -> Tally:
        """The largest sample of good play."""
        return self.more_games or self.tally

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """The figures of good play, by name."""
        found = self._plain(self.tally, self.traces)
        metrics = {name: found.pop(name) for name in list(found) if name.startswith("metrics.")}
        return {**found, **dict(self._deeper()), **metrics}

    @cached_property
    def random_figures(self) -> dict[str, Figure]:
        return self._plain(self.random.tally, self.random_traces)

    def as_json(self) -> dict[str, Any]:
        name = self.program.name
        return {
            "name": self.name,
            "bots": [bot.name for bot in self.plan.bots],
            "games": len(self.traces),
            "measures": {key: _json(each.estimate) for key, each in self.figures.items()},
            "random": {
                "games": self.random.games,
                "measures": {key: _json(each.estimate) for key, each in self.random_figures.items()},
            },
            "plays_well": self.league and any(map(self.league.plays_well, self.league.bots)),
            "tournament": self.league and self.league.as_json(),
            "effects_on": "payoff" if self.program.payoff else "wins",
            **{
                f"{kind}s": [each.as_json() for each in self.balance if each.measured.item.kind == kind]
                for kind in get_args(Kind)
            },
            "stall_count": self.proof.stalls and self.proof.stalls.count,
            "swings": self.swings and [_json(each) for each in self.swings.stages],
            "rules": [
                {"name": each.name, "kind": each.kind, "per_game": _json(each.per_game)}
                for each in self.firings
            ],
            "spaces": {
                way.verb.split()[0]: {name(space): _json(each) for space, each in way.per_game.items()}
                for way in self.visits
            },
            "choices": [
                {
                    **each.key._asdict(),
                    "taken": _json(each.taken),
                    "habit": each.habit,
                    "shift": _json(each.shift),
                }
                for each in self.choices
            ],
        }

    def _plain(self, tally: Tally, traces: Sequence[Trace]) -> dict[str, Figure]:
        found = {}
        for name, measure in measures(self.program).items():
            if name == "draw_rate" and len(self.sides) > 1:
                found[SEAT_ADVANTAGE] = Figure("Seat advantage", seat_advantage(self.program, tally), "share")
            if name == "length":
                found["circling_rate"] = Figure("Goes in circles", estimates.rate(*circling(traces)), "share")
            estimate = measure.of(tally)
            # A few long games can make an interval so wide that it reaches where no game went.
            if estimate and estimate.bounded and all(measure.sums(each.tally).total >= 0 for each in traces):
                estimate = estimate.within(min(0, estimate.value), math.inf)
            label = "Lost" if name == "draw_rate" and len(self.sides) == 1 else measure.label
            found[name] = Figure(label, estimate, measure.scale)
        return found

    def _deeper(self) -> Iterator[tuple[str, Figure]]:
        if course := self.course:
            yield "lead_changes", Figure("Lead changes", course.lead_changes, "number")
            yield "comebacks", Figure("Halfway leader loses", course.comebacks, "share")
            yield "settled", Figure("Settled after", course.settled, "share")
        if swings := self.swings:
            yield "early_swings", Figure("Swings in the first half", swings.early, "share")
            yield "late_swings", Figure("Swings in the last fifth", swings.late, "share")
        for contest in self.contests:
            yield f"skill.{contest.weak}", Figure(f"Edge over {contest.weak} bots", contest.edge, "points")


@frozen(eq=False)
class Report:
    studies: tuple[Study, ...]
    differences: tuple[Difference, ...]
    """How each rule set differs from the first, in good play."""
    random_differences: tuple[Difference, ...]


def circling(traces: Sequence[Trace]) -> tuple[int, int]:
    """How many games went in circles, and of how many."""
    return sum(trace.repeats >= CIRCLING for trace in traces), len(traces)


def _json(estimate: Estimate | None) -> dict[str, Any] | None:
    return None if estimate is None else {"value": estimate.value, "ci": estimate.ci}
