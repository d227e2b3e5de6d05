"""The report's time, and how often the intervals cover exact figures.

`python -m benchmarks.lab [time] [coverage] [pirates]`. Without a name it runs the first two.
"""

from __future__ import annotations

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator

import ruledsl
from benchmarks import pirates
from ruledsl.cancellation import CancelToken
from ruledsl.lab.measures import measures
from ruledsl.lab.report import choices
from ruledsl.lab.report.course import course
from ruledsl.lab.report.tracing import trace
from ruledsl.scheduling.executors import cores
from ruledsl.sim import estimates
from ruledsl.sim.batches import play_range
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import make_plan
from ruledsl.sim.tally import Tally
from tests.lab.samples import sample, tug_exactly

REPORT = ["report", "x_marks_the_spot", "variant_1", "variant_2", "variant_3", "--seed", "1"]
TARGET_SECONDS = 120
SEEDS, GAMES = 2_000, 200
FOLLOWED_SEEDS, FOLLOWED_GAMES = 400, 100
WIDEST = 0.99
"""An interval that covers more often than this is too wide to be called 95%."""

EXACT = {
    "quicksand": {"win_rate_1": 0.519656, "length": 31.5605},
    "tic_tac_toe": {"draw_rate": 8 / 63},
    "goose": {"unfinished_rate": 0.226390},
    "kuhn_poker": {"metrics.seat_1_gain": 0.125},
    "x_marks_the_spot": {"length": 58.6146},
}
SHORTER = 24.6713

Trial = tuple[str, Estimate | None, float]
"""What was estimated, the estimate, and the truth."""


def timing() -> int:
    with tempfile.TemporaryDirectory() as folder:
        empty = dict.fromkeys(("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR"), folder)
        command = [
            sys.executable,
            "-m",
            "ruledsl",
            *REPORT,
            "--jobs",
            "2",
            "--json",
            "--out",
            f"{folder}/r.html",
        ]
        started = time.perf_counter()
        done = subprocess.run(command, env=os.environ | empty, stdout=subprocess.PIPE, check=True)
        wall, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    first = json.loads(done.stdout)["rows"][0]
    print(f"ruledsl {' '.join(REPORT)}, with empty caches, on {min(2, cores())} cores")
    print(f"{first['games']} games of {first['bots'][0]} bots for each rule set")
    print(
        f"{wall:.0f} s on the clock, {used.ru_utime + used.ru_stime:.0f} s of CPU. Target {TARGET_SECONDS} s."
    )
    return int(wall >= TARGET_SECONDS)


def tallied() -> Iterator[Trial]:
    for name, truths in EXACT.items():
        game = ruledsl.load(name)
        known = measures(game.program)
        for seed in range(SEEDS):
            tally = play_range(make_plan(game, seed=seed, max_turns=1_000, invariants=False), range(GAMES))
            yield from ((f"{name}: {key}", known[key].of(tally), truth) for key, truth in truths.items())


def compared() -> Iterator[Trial]:
    games, truths = (ruledsl.load("quicksand"), ruledsl.load("quicksand", ["shorter"])), EXACT["quicksand"]
    blocks = [range(first, first + GAMES // 10) for first in range(0, GAMES, GAMES // 10)]
    for seed in range(SEEDS):
        plans = [make_plan(game, seed=seed, invariants=False) for game in games]
        rows = [[play_range(plan, block) for block in blocks] for plan in plans]
        columns = [([each.length.total for each in row], [each.finished for each in row]) for row in rows]
        yield (
            "quicksand: shorter's length, less the game's",
            estimates.paired_difference(*columns),
            SHORTER - truths["length"],
        )
        edge = estimates.advantage(sum(rows[0], Tally()).outcomes, GAMES, 1, (1, 2))
        yield "quicksand: seat 1's advantage", edge, truths["win_rate_1"] - 0.5


def followed() -> Iterator[Trial]:
    """Nine tosses of a coin, whose 512 outcomes can be counted."""
    game, truths, stop = sample("tug"), tug_exactly(), CancelToken()
    for seed in range(FOLLOWED_SEEDS):
        plan = make_plan(game, seed=seed, counters=True)
        traces = [trace(plan, index, stop) for index in range(FOLLOWED_GAMES)]
        found = course(traces, (1, 2))
        assert found is not None and found.swings is not None
        figures = (found.lead_changes, found.comebacks, found.settled, found.swings.early, found.swings.late)
        for (name, truth), estimate in zip(truths.items(), figures, strict=True):
            yield f"coins: {name}", estimate, truth
        fired = {each.name: each.per_game for each in choices.firings(game.program, traces, traces[0].tally)}
        yield "coins: how often a rule fires", fired["heads"], 4.5


def coverage() -> int:
    print(
        f"How often a 95% interval covers the exact figure, from {GAMES} games ({FOLLOWED_GAMES} for coins)"
    )
    missed = False
    for trials in (tallied, compared, followed):
        tried, covered = Counter[str](), Counter[str]()
        for name, estimate, truth in trials():
            tried[name] += 1
            covered[name] += estimate is not None and estimate.low <= truth <= estimate.high
        for name, seeds in tried.items():
            share = covered[name] / seeds
            good = 0.95 - 3 * math.sqrt(0.95 * 0.05 / seeds) <= share <= WIDEST
            missed |= not good
            print(f"{name:48} {share:6.1%} of {seeds:,} seeds{'' if good else '  MISSED'}", flush=True)
    return int(missed)


def main(wanted: list[str]) -> int:
    parts: dict[str, Callable[[], int]] = {"time": timing, "coverage": coverage, "pirates": pirates.main}
    if set(wanted) - set(parts):
        print(f"The parts are {', '.join(parts)}.", file=sys.stderr)
        return 2
    return max([parts[name]() for name in wanted or ("time", "coverage")])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
