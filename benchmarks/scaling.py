"""How `check` and a first `simulate` grow with a game: python -m benchmarks.scaling [duel] [cards] ...

Each part stands alone, so a run that was cut short goes on by naming the parts that are left.
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import large_games, shell
from benchmarks.shell import Cost
from benchmarks.speed import missed, report

KINDS = {
    "cards": (large_games.cards, 300),
    "rules": (large_games.rules, 300),
    "spaces": (large_games.spaces, 400),
    "pieces": (large_games.pieces, 400),
}
"""How to write each kind of game, and its smaller size."""
COMMANDS = {"check": (), "simulate": ("--seed", "1")}
RUNS = 3
"""For the duel. The growth is measured once, as the larger games take long."""
FACTOR = 10
MOST_GROWTH = 12
MOST_SECONDS = {"check": 1.5, "simulate": 4}
MOST_MEGABYTES = 300
"""These two are for the smaller game of cards, played to its end."""
SAME_LENGTH = ("--max-turns", "200")
"""A duel lasts as long as its deck. Ten times the turns, each with ten times the rules, is not one growth."""


def first_run(command: str, file: Path, cache: Path, *options: str) -> Cost:
    """As after an edit: the cache has the grammar's tables, and no machine code."""
    shutil.rmtree(cache / "ruledsl" / "native", ignore_errors=True)
    return shell.ruledsl(command, str(file), *COMMANDS[command], *options, cache=cache)


def written(kind: str, size: int, folder: Path) -> Path:
    file = folder / f"{kind}_{size}.rules"
    file.write_text(KINDS[kind][0](size), "utf-8")
    return file


def duel(folder: Path, cache: Path) -> None:
    size = KINDS["cards"][1]
    file = written("cards", size, folder)
    for command, seconds in MOST_SECONDS.items():
        cost = shell.median(first_run(command, file, cache) for _ in range(RUNS))
        met = cost.cpu < seconds and cost.megabytes < MOST_MEGABYTES
        report(f"{command}, a duel of {size} cards", str(cost), f"{seconds:g} s, {MOST_MEGABYTES} MB", met)


def growth(kind: str, folder: Path, cache: Path) -> None:
    base = KINDS[kind][1]
    files = [written(kind, size, folder) for size in (base, FACTOR * base)]
    for command in COMMANDS:
        options = SAME_LENGTH if (kind, command) == ("cards", "simulate") else ()
        small, large = (first_run(command, file, cache, *options) for file in files)
        report(f"{command}, {base:,} {kind}", str(small))
        report(f"{command}, {FACTOR * base:,} {kind}", str(large))
        time, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
        figure, met = f"{time:.1f}x the CPU time, {memory:.1f}x the memory", max(time, memory) <= MOST_GROWTH
        report(f"{command}, {FACTOR} times the {kind}", figure, f"{MOST_GROWTH}x", met)


def main(wanted: list[str]) -> int:
    if set(wanted) - {"duel", *KINDS}:
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        shell.ruledsl("check", "pig", cache=cache)
        for part in wanted or ("duel", *KINDS):
            if part == "duel":
                duel(Path(folder), cache)
            else:
                growth(part, Path(folder), cache)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
