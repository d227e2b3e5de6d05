"""What `ruledsl test` finds, and how soon. Name the parts to run, or none for all.

hat      the best-known fault, from the shell (timed)
shelf    every bundled game and variant, from the shell (timed)
faults   the variants of tests/testing/faulty, on ten seeds
mutants  how many mutants of the founding games their own tests notice
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.hobby_games import HOBBY_GAMES
from ruledsl import load
from ruledsl.project import bundled_games
from ruledsl.testing import mutate, run_scenarios
from tests.testing.faults import FAULTS, games_to_find, path_of

SEEDS = range(1, 11)
HAT_SECONDS, HAT_TURNS = 10, 3
SHELF_SECONDS, HOBBY_SECONDS = 20, 30
FEWEST_FAULTS = 12
MUTANT_SHARE = 0.9
FOUNDING = ("quicksand", "x_marks_the_spot")

Line = tuple[str, bool]
"""A result, and whether it meets its target."""


def from_the_shell(*arguments: str, checkout: Path | None = None) -> tuple[dict[str, Any], float, float]:
    """With no machine code in the cache, as after an edit. Gives the JSON, and seconds of clock and CPU."""
    command = [sys.executable, "-m", "ruledsl"]
    with tempfile.TemporaryDirectory() as folder:
        cached = os.environ["XDG_CACHE_HOME"]
        os.mkdir(f"{folder}/ruledsl")
        for name in (name for name in os.listdir(f"{cached}/ruledsl") if name.startswith("grammar")):
            os.link(f"{cached}/ruledsl/{name}", f"{folder}/ruledsl/{name}")
        before, started = os.times(), time.perf_counter()
        done = subprocess.run(
            [*command, *arguments, "--json"],
            capture_output=True,
            env={**os.environ, "XDG_CACHE_HOME": folder},
            cwd=checkout,
        )
        seconds, after = time.perf_counter() - started, os.times()
    if not done.stdout:
        sys.exit(done.stderr.decode(errors="replace"))
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return json.loads(done.stdout), seconds, cpu


def timed_test(*arguments: str) -> tuple[dict[str, Any], float, str]:
    report, seconds, cpu = from_the_shell("test", *arguments)
    return report, seconds, f"{seconds:4.1f} s ({cpu:4.1f} s of CPU)"


def hat() -> Iterator[Line]:
    for seed in SEEDS[:3]:
        report, seconds, times = timed_test("quicksand", "--set", "lowest=0", "--seed", str(seed))
        turns = [each["turns"] for each in report["failures"] if each["name"] == "hat_stays_on"]
        met = bool(turns) and turns[0] <= HAT_TURNS and seconds < HAT_SECONDS
        yield f"seed {seed}: {times}, turns in the story: {turns[0] if turns else 'not found'}", met


def whole_shelf() -> Iterator[Line]:
    for game in bundled_games.games():
        for variant in (None, *bundled_games.variants(game)):
            stack = [game] if variant is None else [game, "--variant", variant]
            report, seconds, times = timed_test(*stack, "--seed", "1")
            if "coverage" not in report:
                yield f"{variant or game:22} could not start", False
                continue
            rules, unreached = report["coverage"]["rules"], report["coverage"]["unreached"]
            said = (
                f"{variant or game:22} {times}  {'passed' if report['ok'] else 'FAILED'}, "
                f"{report['games']:7,} games, rules {rules['reached']} of {rules['total']}"
            )
            missing = "".join(f"\n    never reached: {each['kind']} {each['name']}" for each in unreached)
            covered = all(each["kind"] == "space" for each in unreached)
            most = HOBBY_SECONDS if game in HOBBY_GAMES.split() else SHELF_SECONDS
            yield said + missing, report["ok"] and covered and seconds < most


def faults() -> Iterator[Line]:
    yield f"{len(FAULTS)} faulty variants", len(FAULTS) >= FEWEST_FAULTS
    for name, broken in FAULTS.items():
        game = load(path_of(name))
        scenarios = run_scenarios(game)
        efforts = [games_to_find(game, broken, seed, scenarios) for seed in SEEDS]
        found = sorted(games for games in efforts if games is not None)
        spread = f", within {found[-1]:,} games" if found else ""
        yield f"{name:22} {broken:24} {len(found)} of {len(SEEDS)} seeds{spread}", len(found) == len(SEEDS)


def mutants() -> Iterator[Line]:
    for name in FOUNDING:
        started = time.process_time()
        mutation = mutate(load(name), seed=1)
        total, score = len(mutation.verdicts), mutation.score or 0
        said = (
            f"{name}: {total - len(mutation.survivors)} of {total} noticed ({score:.1%}), "
            f"in {time.process_time() - started:.0f} s of CPU"
        )
        for verdict in mutation.survivors:
            mutant, matters = verdict.mutant, verdict.difference is not None and verdict.difference.differs
            effect = "changes play" if matters else "no difference found"
            said += f"\n    line {mutant.span.line}, {effect}: {mutant.after or f'without {mutant.before}'}"
        yield said, score >= MUTANT_SHARE


PARTS = {
    "hat": (hat, f"hat_stays_on fails within {HAT_TURNS} turns, in under {HAT_SECONDS} s"),
    "shelf": (
        whole_shelf,
        f"each passes, with every rule and branch reached, in under {SHELF_SECONDS} s, "
        f"or {HOBBY_SECONDS} s for a hobby game",
    ),
    "faults": (faults, "the search finds each on every seed, at default settings"),
    "mutants": (mutants, f"at least {MUTANT_SHARE:.0%} are noticed"),
}


@contextlib.contextmanager
def own_cache(*checkouts: Path | None) -> Iterator[None]:
    """It starts with the parser's tables alone, which a user builds only once."""
    command = [sys.executable, "-m", "ruledsl", "check", FOUNDING[0]]
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, XDG_CACHE_HOME=folder):
        for checkout in {None, *checkouts}:
            subprocess.run(command, stdout=subprocess.DEVNULL, cwd=checkout)
        os.makedirs(f"{folder}/ruledsl", exist_ok=True)
        yield


def main(wanted: list[str]) -> int:
    if set(wanted) - set(PARTS):
        print(__doc__, file=sys.stderr)
        return 2
    missed = False
    with own_cache():
        for name in wanted or PARTS:
            run, target = PARTS[name]
            print(f"\n{name}. Target: {target}.", flush=True)
            for said, met in run():
                first, newline, rest = said.partition("\n")
                print(f"  {first}{'' if met else '  MISSED'}{newline}{rest}", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
