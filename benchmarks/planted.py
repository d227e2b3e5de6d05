"""Whether the report finds cards that were broken on purpose, and the same problems on every seed.

`python -m benchmarks.planted [cards] [remedies] [seeds] [--game NAME] [-- OPTIONS OF REPORT]`. Each report is
kept in `--folder`, so a run that is cut short goes on where it stopped. Delete that to start afresh.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ruledsl
from ruledsl.lab.card_lines import CardLine, card_lines, variant_text
from ruledsl.project.files import write_atomically

STRONG, USELESS = 2, 1
"""In each game."""
RIGHT, FALSE_ALARMS, TOP, REMEDIES, SECONDS = 8, 1 / 20, 3, 2, 300
SEEDS = range(1, 6)
REPEATED = (("quicksand", "shorter"), ("fiefs",))


class Planting(NamedTuple):
    """The cards that may be picked for each fate, and what then becomes of their numbers."""

    to_raise: Callable[[CardLine], bool]
    raised: Callable[[str, int], int]
    to_spoil: Callable[[CardLine], bool]
    spoiled: Callable[[str, int], int]


def _among(names: str) -> Callable[[CardLine], bool]:
    return lambda line: line.name in names.split()


def _tier(tier: int) -> Callable[[CardLine], bool]:
    return lambda line: line.inherited.get("tier") == str(tier)


_CREATURES = _among("cinder_pup fox_cub flint_slinger reef_crab pearl_diver")
PLANTINGS = {
    "fiefs": Planting(
        _among("wool_fair levy commons ploughman"),
        lambda name, value: value + 4 * (name in ("coins", "draws")),
        _among("ploughman levy crone"),
        lambda name, value: 8 if name == "cost" else value,
    ),
    "gem_cutters": Planting(
        _tier(1),
        lambda name, value: value + 7 * (name == "prestige"),
        _tier(2),
        lambda name, value: 0 if name == "prestige" else value,
    ),
    "spell_duel": Planting(
        _CREATURES,
        lambda name, value: value + 6 * (name in ("power", "toughness")),
        _CREATURES,
        lambda name, value: 11 if name == "cost" else value,
    ),
}


def plant(game: str, seed: int) -> tuple[str, dict[str, str]]:
    """The text of a variant, and the right verdict on each card that it changes."""
    planting, generator = PLANTINGS[game], random.Random(f"{game} {seed}")
    lines = list(card_lines(ruledsl.load(game)).values())
    strong = generator.sample([each for each in lines if planting.to_raise(each)], STRONG)
    useless = generator.sample([it for it in lines if planting.to_spoil(it) and it not in strong], USELESS)
    changes, truth = "", {}
    for picked, change, verdict in ((strong, planting.raised, "strong"), (useless, planting.spoiled, "weak")):
        for line in picked:
            changed = line
            for number in line.numbers():
                if (value := change(number.name, number.value)) != number.value:
                    changed = changed.with_number(number._replace(value=value))
            changes, truth[line.name] = changes + changed.replacement(), verdict
    return variant_text("Planted", [game], changes), truth


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


class Reports:
    def __init__(self, folder: Path, options: Sequence[str]) -> None:
        self.folder, self.options = folder, options
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, *given: str) -> Any:
        arguments = [*given, *self.options]
        texts = [path.read_text("utf-8") for each in given if (path := self.folder / each).is_file()]
        kept = self.folder / f"{hashlib.sha256(repr((arguments, texts)).encode()).hexdigest()[:16]}.json"
        if not kept.exists():
            started, used = time.monotonic(), _children_cpu()
            command = [sys.executable, "-m", "ruledsl", "report", *arguments, "--json"]
            ran = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=True)
            times = {"seconds": time.monotonic() - started, "cpu": _children_cpu() - used}
            write_atomically(kept, json.dumps({**json.loads(ran.stdout), **times}))
        return json.loads(kept.read_text("utf-8"))

    def planted(self, game: str, seed: int) -> tuple[str, dict[str, str]]:
        text, truth = plant(game, seed)
        write_atomically(self.folder / (name := f"planted_{game}_{seed}.rules"), text)
        return name, truth


def cards(reports: Reports, games: Sequence[str], seed: int) -> bool:
    right = planted = alarms = others = 0
    on_top = quick = True
    for game in games:
        file, truth = reports.planted(game, seed)
        report = reports(file, "--seed", str(seed))
        table = report["rows"][0]["cards"]
        print(
            f"{game}: {report['rows'][0]['bots'][0]}, {report['seconds']:.0f} s, {report['cpu']:.0f} s of CPU"
        )
        quick &= report["seconds"] < SECONDS
        for place, card in enumerate(table, 1):
            name, verdict = card["name"], card["verdict"]
            if name in truth or verdict == "strong":
                print(f"  {name}: planted {truth.get(name, 'not')}, called {verdict}, in place {place}")
            planted, right = planted + (name in truth), right + (verdict == truth.get(name))
            others += name not in truth and card["offered"] > 0
            alarms += name not in truth and verdict == "strong"
            on_top &= truth.get(name) != "strong" or place <= TOP
    print(f"{right} of {planted} right, and {alarms} of the {others} others that came up called too strong")
    return right >= RIGHT and on_top and quick and alarms <= FALSE_ALARMS * others


def remedies(reports: Reports, games: Sequence[str], seed: int) -> bool:
    passed = 0
    for game in games:
        if passed >= REMEDIES:
            break
        for remedy in reports(reports.planted(game, seed)[0], "--seed", str(seed), "--remedies")["remedies"]:
            print(f"{game}: {remedy['headline']}")
            if remedy["works"] and remedy["subject"] != "seats":
                table = reports(remedy["file"], "--seed", str(seed))["rows"][0]["cards"]
                verdict = next(card["verdict"] for card in table if card["name"] == remedy["subject"])
                print(f"  The report then calls it {verdict}.")
                passed += verdict == "fair"
    return passed >= REMEDIES


def seeds(reports: Reports, games: Sequence[str], seed: int) -> bool:
    same = True
    for names in REPEATED:
        found = [reports(*names, "--seed", str(each))["findings"] for each in SEEDS]
        problems = [
            {(it["headline"], name) for it in each if it["tone"] == "problem" for name in it["evidence"]}
            for each in found
        ]
        for problem in sorted(set().union(*problems)):
            times = sum(problem in each for each in problems)
            print(f"{names[0]}, {problem[1]}: on {times} of {len(SEEDS)} seeds: {problem[0]}")
            same &= times == len(SEEDS)
    return same


def main(arguments: list[str]) -> int:
    parts = {each.__name__: each for each in (cards, remedies, seeds)}
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--game", action="append", choices=list(PLANTINGS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "ruledsl-planted")
    given = parser.parse_args(arguments[:split])
    if unknown := set(given.parts) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    reports = Reports(given.folder, arguments[split + 1 :])
    met = [parts[name](reports, given.game or list(PLANTINGS), given.seed) for name in given.parts or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
