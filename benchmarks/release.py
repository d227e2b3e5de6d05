"""This checkout beside an earlier one: python -m benchmarks.release FOLDER

The sides take turns, and are timed by CPU time. OpenSpiel's side is the same for both, so each ratio to
OpenSpiel in `speed.py` has changed by the factor that is given here.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import shell
from benchmarks.speed import missed, report

HERE = Path(__file__).resolve().parents[1]
GAMES = {"pig": 50_000, "goofspiel": 100_000, "tic_tac_toe": 400_000}
"""So many games take about a twentieth of a second."""
COMMANDS = (("check", "pig"), ("run", "pig", "--seed", "1"))
ROUNDS = 15
STARTS = 5
LEAST = 0.9

_WORKER = """
import sys, time
from benchmarks.speed import engine
play = engine(sys.argv[1], invariants=False)
for line in sys.stdin:
    started = time.process_time()
    play(int(line))
    print(time.process_time() - started, flush=True)
"""


def _seconds(worker: subprocess.Popen[str], games: int) -> float:
    assert worker.stdin and worker.stdout
    print(games, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def simulation(earlier: Path) -> None:
    for name, games in GAMES.items():
        command, pipe = [sys.executable, "-c", _WORKER, name], subprocess.PIPE
        with ExitStack() as stack:
            workers = [
                stack.enter_context(subprocess.Popen(command, cwd=side, stdin=pipe, stdout=pipe, text=True))
                for side in (HERE, earlier)
            ]
            # The first round compiles.
            rounds = [[_seconds(worker, games) for worker in workers] for _ in range(ROUNDS + 1)][1:]
        ratio = statistics.median(then / now for now, then in rounds)
        report(f"{name}, without invariants", f"{ratio:.2f} times as fast", f"{LEAST}", ratio >= LEAST)


def start_up(earlier: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for command in COMMANDS:
            rounds = [
                [shell.ruledsl(*command, cache=cache, checkout=side).cpu for side in (HERE, earlier)]
                for _ in range(STARTS + 1)
            ][1:]
            now, then = map(statistics.median, zip(*rounds, strict=True))
            report(" ".join(command), f"{now:.2f} s of CPU, and was {then:.2f} s: {now / then:.2f}x")


def main(arguments: list[str]) -> int:
    if not arguments:
        print("Not measured: name the folder of an earlier checkout.")
        return 0
    earlier = Path(arguments[0]).resolve()
    if not (earlier / "ruledsl" / "__main__.py").is_file():
        print(f"{earlier} is no checkout of ruledsl.", file=sys.stderr)
        return 2
    simulation(earlier)
    start_up(earlier)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
