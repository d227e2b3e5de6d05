"""Rule sets side by side, with intervals on their differences."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from attrs import frozen

from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.lab import wording
from ruledsl.lab.measures import Measure, Quantity, measures
from ruledsl.machine.program import Program
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Executor, Job, Scheduler
from ruledsl.sim import estimates
from ruledsl.sim.batches import Plan, Tallying
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import Simulation, conclude
from ruledsl.sim.tally import Tally

MOST_ROWS = 20
"""Every pair is compared, and past this nobody could read them. A sweep takes more."""
BLOCKS = 200
"""Games are tallied in this many blocks, which pair up between rule sets whatever the number of games."""
NO_DIFFERENCE = "no clear difference"


@frozen
class Difference:
    """The difference in one measure between two rule sets: `b` less `a`."""

    a: str
    b: str
    measure: Quantity
    estimate: Estimate

    @property
    def verdict(self) -> str:
        if not self.estimate.clear:
            return NO_DIFFERENCE
        return "higher" if self.estimate.value > 0 else "lower"

    @property
    def text(self) -> str:
        return wording.figure(self.estimate, self.measure.difference_scale)

    def as_json(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "measure": self.measure.name,
            "label": self.measure.label,
            "difference": self.estimate.value,
            "ci": self.estimate.ci,
            "clear": self.estimate.clear,
            "verdict": self.verdict,
            "text": self.text,
        }


@frozen
class Comparison:
    rows: tuple[tuple[str, Simulation], ...]
    differences: tuple[Difference, ...]
    """Their intervals all hold at once, 95% of the time."""

    def figures(self) -> dict[str, list[tuple[Estimate | None, wording.Scale]] | None]:
        """By a measure's label, its figure for each row; or None for a share that is 0 in them all."""
        columns = [
            {m.label: (m.of(row.tally), m.scale) for m in measures(row.plan.game.program).values()}
            for _, row in self.rows
        ]
        found = {}
        for label in dict.fromkeys(label for column in columns for label in column):
            cells = [column.get(label, (None, "number")) for column in columns]
            never = all(scale == "share" and estimate and not estimate.value for estimate, scale in cells)
            found[label] = None if never else cells
        return found

    def as_json(self) -> dict[str, Any]:
        return {
            "seed": self.rows[0][1].seed,
            "rows": [{"name": name, **simulation.as_json()} for name, simulation in self.rows],
            "comparisons": len(self.differences),
            "differences": [difference.as_json() for difference in self.differences],
        }


class Blocks(NamedTuple):
    """One rule set's tallies. Those at the same index in two rule sets come from the same seeds."""

    name: str
    program: Program
    tallies: Sequence[Tally]


def compare(
    rows: Sequence[tuple[str, Plan]],
    games: int,
    *,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
    token: CancelToken | None = None,
) -> Comparison:
    """Plays so many games of each plan. Each row is what `simulate` gives for its plan.

    `progress` is told the games played and the games in all. Raises `GameFailed` if the rules fail, and
    `Cancelled` soon after `token` is cancelled.
    """
    if not 2 <= len(rows) <= MOST_ROWS:
        raise RuledslError(f"a comparison takes 2 to {MOST_ROWS} rule sets, and this has {len(rows)}")
    if games < 1:
        raise RuledslError(f"a comparison needs at least one game of each rule set, and not {games}")
    with executors.threads() if executor is None else nullcontext(executor) as chosen:
        played = play_blocks(chosen, [plan for _, plan in rows], games, progress, token)
    named = list(zip(rows, played, strict=True))
    return Comparison(
        tuple((name, simulation) for (name, _), (simulation, _) in named),
        differences([Blocks(name, plan.game.program, tallies) for (name, plan), (_, tallies) in named]),
    )


def play_blocks(
    executor: Executor,
    plans: Sequence[Plan],
    games: int,
    progress: Callable[[int, int], None] | None = None,
    token: CancelToken | None = None,
) -> list[tuple[Simulation, list[Tally]]]:
    """For each plan, its statistics and a tally for each block of games."""
    count = min(games, BLOCKS)
    blocks = [range(*ends) for ends in pairwise(games * block // count for block in range(count + 1))]
    tallies = [[Tally()] * count for _ in plans]
    seconds, done = [0.0] * len(plans), 0

    def wake() -> None:
        if token is not None:
            token.check()
        if progress is not None:
            progress(done, games * len(plans))

    workloads = [Tallying(plan, range(games)) for plan in plans]
    jobs = (
        Job((row, n), workload, block)
        for row, workload in enumerate(workloads)
        for n, block in enumerate(blocks)
    )
    for (row, block), tally, taken in Scheduler(executor).run(jobs, wake, games * len(plans)):
        if tally.failed is not None:
            conclude(plans[row], tally, 0)
        tallies[row][block] += tally
        seconds[row] += taken
        done += tally.games
    return [
        (Simulation(plan, sum(each, Tally()), taken), each)
        for plan, each, taken in zip(plans, tallies, seconds, strict=True)
    ]


def differences(
    rows: Sequence[Blocks], *, from_first: bool = False, beside: int = 0
) -> tuple[Difference, ...]:
    """Between every two rule sets, or the first and each other, in every measure that both have.

    `beside` is how many other differences are read together with these.
    """
    pairs = [(rows[0], row) for row in rows[1:]] if from_first else combinations(rows, 2)
    wanted = [(a, b, measure) for a, b in pairs for measure in _shared(a, b)]
    found = []
    for a, b, measure in wanted:
        estimate = estimates.paired_difference(
            _columns(measure, a), _columns(measure, b), len(wanted) + beside
        )
        assert estimate is not None
        found.append(
            Difference(a.name, b.name, measure, estimate.within(-1, 1) if measure.is_rate else estimate)
        )
    return tuple(found)


def _shared(a: Blocks, b: Blocks) -> Iterator[Measure]:
    theirs = measures(b.program)
    for name, measure in measures(a.program).items():
        # The labels differ where one counts turns and the other rounds.
        alike = name in theirs and theirs[name].label == measure.label
        if alike and all(any(measure.sums(tally).count for tally in row.tallies) for row in (a, b)):
            yield measure


def _columns(measure: Measure, row: Blocks) -> tuple[list[int], list[int]]:
    sums = [measure.sums(tally) for tally in row.tallies]
    return [each.total for each in sums], [each.count for each in sums]
