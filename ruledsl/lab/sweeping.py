"""One game over many values of its parameters, and the search among them for values that meet goals."""

from __future__ import annotations

import csv
import io
import itertools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, get_args

from attrs import frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.lab.goals import SEAT_ADVANTAGE, Goal, Verdict
from ruledsl.lab.journal import Journal
from ruledsl.lab.measures import MANY_UNFINISHED, measures, seat_advantage
from ruledsl.scheduling.scheduler import Executor, Job, Scheduler
from ruledsl.sim.batches import Plan, Tallying
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import GameFailed, Simulation, conclude
from ruledsl.sim.tally import Tally

MOST_POINTS = 10_000
"""Combinations in one sweep. Each is compiled, which takes a good part of a second."""
CANDIDATES = 3
"""How many of the best rows are played again. Each one more widens the intervals of them all."""
_KEEP_SECONDS = 5.0

Point = Mapping[str, int | bool]


@frozen
class Row:
    """Holds no game, so that a long sweep can let go of each one's machine code."""

    point: Point
    simulation: Mapping[str, Any]
    """As `simulate --json` gives it."""
    figures: Mapping[str, Estimate | None]
    """By the name of the measure."""

    def as_json(self) -> dict[str, Any]:
        advantage = self.figures[SEAT_ADVANTAGE]
        return {"parameters": dict(self.point), **self.simulation, SEAT_ADVANTAGE: _json(advantage)}


@frozen
class Candidate:
    """One of the best rows, on fresh games: the best of many looks better than it is, by luck."""

    point: Point
    results: tuple[tuple[Goal, Estimate | None], ...]
    unfinished: float
    """The share of the fresh games that were cut off."""

    @property
    def doubtful(self) -> bool:
        return _doubtful([goal for goal, _ in self.results], self.unfinished)

    @property
    def unmeasured(self) -> list[Goal]:
        return [goal for goal, estimate in self.results if estimate is None]

    def verdict_on(self, goal: Goal, estimate: Estimate | None) -> Verdict:
        verdict = goal.verdict(estimate)
        return "unclear" if verdict == "met" and self.doubtful else verdict

    @property
    def verdict(self) -> Verdict:
        verdicts = {self.verdict_on(*result) for result in self.results}
        return "missed" if "missed" in verdicts else "unclear" if "unclear" in verdicts else "met"

    def as_json(self) -> dict[str, Any]:
        goals = [
            {"goal": goal.text, **_json(estimate), "verdict": self.verdict_on(goal, estimate)}
            for goal, estimate in self.results
        ]
        return {
            "parameters": dict(self.point),
            "verdict": self.verdict,
            "goals": goals,
            "unfinished_rate": self.unfinished,
        }


@frozen
class Failure:
    """A combination whose rules fail in a game, or cannot be compiled."""

    point: Point
    message: str
    error: RuledslError | None
    """None except in the first failure, since an error keeps its compiled game in memory."""


@frozen
class Sweep:
    seed: int
    rows: tuple[Row, ...]
    goals: tuple[Goal, ...]
    candidates: tuple[Candidate, ...]
    """The best first."""
    failures: tuple[Failure, ...] = ()

    @property
    def best(self) -> Candidate | None:
        """None if no combination has a figure for every goal."""
        return next((each for each in self.candidates if not each.unmeasured), None)

    @property
    def measures(self) -> list[str]:
        """Those of any row, in the order of the one with most: the number of players may vary."""
        rows = sorted(self.rows, key=lambda row: -len(row.figures))
        return list(dict.fromkeys(name for row in rows for name in row.figures))

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"seed": self.seed, "rows": [row.as_json() for row in self.rows]}
        if self.goals:
            best = self.best
            document["target"] = {
                "goals": [goal.text for goal in self.goals],
                "verdict": best.verdict if best else "missed",
                "best": dict(best.point) if best else None,
                "candidates": [candidate.as_json() for candidate in self.candidates],
            }
        if self.failures:
            document["ok"] = False
            document["failed"] = [
                {"parameters": dict(each.point), "error": each.message} for each in self.failures
            ]
        return document

    def as_csv(self) -> str:
        text, names = io.StringIO(), self.measures
        writer = csv.writer(text)
        ends = [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
        own = ["games", "seed", "bots", *ends, *["target"] * bool(self.goals)]
        parameters = [f"parameters.{name}" if name in own else name for name in self.rows[0].point]
        writer.writerow(map(_cell, [*parameters, *own]))
        verdicts = {tuple(each.point.values()): each.verdict for each in self.candidates}
        for row in self.rows:
            cells = [
                *row.point.values(),
                row.simulation["games"],
                self.seed,
                " ".join(row.simulation["bots"]),
            ]
            for name in names:
                found = _json(row.figures.get(name))
                cells += [found["value"], *(found["ci"] or [None, None])]
            cells += [verdicts.get(tuple(row.point.values()))] * bool(self.goals)
            writer.writerow(map(_cell, cells))
        return text.getvalue()


def grid(axes: Mapping[str, Sequence[int | bool]]) -> list[Point]:
    """Every combination, with the last axis changing fastest."""
    size = math.prod(len(values) for values in axes.values())
    if size > MOST_POINTS:
        raise RuledslError(
            f"this sweep has {size:,} combinations of values, and the limit is {MOST_POINTS:,}. "
            "Take larger steps, as in NAME=10..100:10"
        )
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def described(point: Point) -> str:
    return ", ".join(f"{name}={str(value).lower()}" for name, value in point.items())


def sweep(
    points: Sequence[Point],
    plan_for: Callable[[Point], Plan],
    games: int,
    executor: Executor,
    *,
    goals: Sequence[Goal] = (),
    journal: Journal | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Each row is what `simulate` gives for its plan. What the journal has is not played again.

    A combination that fails has no row, and stops no other.
    """
    retried = min(CANDIDATES, len(points)) if goals else 0
    runner = _SweepRunner(executor, plan_for, journal or Journal(), progress, games * (len(points) + retried))
    played = {
        number: Row(points[number], simulation.as_json(), _figures(simulation))
        for number, simulation in runner.play(dict(enumerate(points)), range(games))
    }
    rows = [played[number] for number in sorted(played)]

    def rank(row: Row) -> tuple[bool, bool, float, float]:
        results = [(goal, row.figures.get(goal.measure)) for goal in goals]
        return _rank(results, row.simulation["unfinished"] / games)

    best = sorted(rows, key=rank)
    again = {number: row.point for number, row in enumerate(best[:retried], len(points))}
    candidates = {}
    for number, fresh in runner.play(again, range(games, 2 * games)):
        program, among = fresh.plan.game.program, retried * len(goals)
        results = tuple((goal, goal.of(program, fresh.tally, among)) for goal in goals)
        candidates[number] = Candidate(again[number], results, fresh.unfinished / games)
    ranked = sorted(
        (candidates[number] for number in sorted(candidates)),
        key=lambda each: (get_args(Verdict).index(each.verdict), _rank(each.results, each.unfinished)),
    )
    seed = rows[0].simulation["seed"] if rows else 0
    return Sweep(seed, tuple(rows), tuple(goals), tuple(ranked), runner.failures)


class _SweepRunner:
    def __init__(
        self,
        executor: Executor,
        plan_for: Callable[[Point], Plan],
        journal: Journal,
        progress: Callable[[int, int], None] | None,
        total: int,
    ) -> None:
        self.executor, self.plan_for, self.journal = executor, plan_for, journal
        self.progress, self.total = progress, total
        self.done = sum(tally.games for tally, _ in journal.kept.values())
        self._failed: dict[int, Failure] = {}

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(self._failed[number] for number in sorted(self._failed))

    def wake(self) -> None:
        if self.progress is not None:
            self.progress(self.done, self.total)

    def play(self, points: Mapping[int, Point], games: range) -> Iterator[tuple[int, Simulation]]:
        """Yields each finished row, starting with those that the journal already has in full."""
        left = {number: self.journal.kept.get(number, (Tally(), 0.0)) for number in points}
        for number in [number for number, (tally, _) in left.items() if tally.games == len(games)]:
            yield number, Simulation(self.plan_for(points[number]), *left.pop(number))
            self.wake()
        while left:
            yield from self._until_failure(points, games, left)

    def _fail(self, number: int, point: Point, error: RuledslError) -> None:
        first = number < min(self._failed, default=math.inf)
        self._failed[number] = Failure(point, str(error), error if first else None)

    def _until_failure(
        self, points: Mapping[int, Point], games: range, so_far: dict[int, tuple[Tally, float]]
    ) -> Iterator[tuple[int, Simulation]]:
        """Takes each row out of `so_far` once it is whole, or has failed."""

        def jobs() -> Iterator[Job[tuple[int, Plan], Tally]]:
            for number in list(so_far):
                try:
                    plan = self.plan_for(points[number])
                except RuledslError as error:
                    self._fail(number, points[number], error)
                    self.total -= len(games) - so_far.pop(number)[0].games
                else:
                    yield Job((number, plan), Tallying(plan, games), games[so_far[number][0].games :])

        kept_at = time.monotonic()
        unsaved: tuple[int, int] | None = None
        try:
            for (number, plan), tally, seconds in Scheduler(self.executor).run(jobs(), self.wake):
                before, spent = so_far[number]
                try:
                    simulation = conclude(plan, before + tally, spent + seconds)
                except GameFailed as failed:
                    self._fail(number, points[number], failed)
                    self.total -= len(games) - so_far.pop(number)[0].games
                    unsaved = None
                    return
                so_far[number], unsaved = (simulation.tally, simulation.seconds), (plan.seed, number)
                self.done += tally.games
                whole = simulation.games == len(games)
                if whole or time.monotonic() - kept_at > _KEEP_SECONDS:
                    self.journal.keep(plan.seed, number, *so_far[number])
                    kept_at, unsaved = time.monotonic(), None
                if whole:
                    del so_far[number]
                    yield number, simulation
        finally:
            if unsaved is not None:
                self.journal.keep(*unsaved, *so_far[unsaved[1]])


def _figures(simulation: Simulation) -> dict[str, Estimate | None]:
    program, tally = simulation.plan.game.program, simulation.tally
    found = {name: measure.of(tally) for name, measure in measures(program).items()}
    return {**found, SEAT_ADVANTAGE: seat_advantage(program, tally)}


def _doubtful(goals: Sequence[Goal], unfinished: float) -> bool:
    """Whether too many games were cut off to trust the figures. A goal for their share overrides this."""
    return unfinished > MANY_UNFINISHED and all(goal.measure != "unfinished_rate" for goal in goals)


def _rank(
    results: Sequence[tuple[Goal, Estimate | None]], unfinished: float
) -> tuple[bool, bool, float, float]:
    """By the goal that is furthest from being met, then by all of them.

    Of rows that are inside every goal, and of those that are not, the ones whose games finish come first.
    """
    distances = [goal.distance(estimate) for goal, estimate in results]
    worst = max(distances, default=0)
    doubtful = math.isinf(worst) or _doubtful([goal for goal, _ in results], unfinished)
    return worst > 1, doubtful, worst, sum(distances)


def _json(estimate: Estimate | None) -> dict[str, Any]:
    return {"value": estimate and estimate.value, "ci": estimate and estimate.ci}


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
