"""How long `check` and `run` take from the shell, with a warm cache, on every bundled game."""

from __future__ import annotations

import resource
import statistics
import subprocess
import sys
import time

from ruledsl.project import bundled_games

TARGET_SECONDS = 0.5
RUNS = 5


def timed(arguments: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time, which other work on the machine disturbs less."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(games: list[str]) -> int:
    commands = {"(Python, click, lark and attrs alone)": ["-c", "import attrs, click, lark"]}
    for game in games or bundled_games.games():
        commands[f"check {game}"] = ["-m", "ruledsl", "check", game]
        commands[f"run {game}"] = ["-m", "ruledsl", "run", game, "--seed", "1"]
    # Interleaved, and the first round only warms the caches.
    rounds = [{name: timed(arguments) for name, arguments in commands.items()} for _ in range(RUNS + 1)][1:]
    print(f"Median of {RUNS} runs. Target: under {TARGET_SECONDS} s on the clock.")
    print(f"{'':40} {'clock':>7} {'CPU':>7}")
    missed = False
    for name in commands:
        wall, cpu = (statistics.median(each[name][column] for each in rounds) for column in (0, 1))
        missed |= wall >= TARGET_SECONDS
        print(f"{name:40} {wall:5.2f} s {cpu:5.2f} s{'  MISSED' * (wall >= TARGET_SECONDS)}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
