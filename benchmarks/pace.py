"""The CPU time of default `test` and `diff`, and their games beside those of `simulate` in the same time.

    python -m benchmarks.pace [GAME ...] [--simulate] [--diff] [--release FOLDER] [--journal FILE]

The games are the founding and the hobby games, unless some are named. Each command runs from the shell with
no machine code in the cache. `diff` is given a variant that only adds narration, so that it runs to its end.
`simulate` plays random games at the smallest table, until it has had as much CPU time, compiling included.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.hobby_games import HOBBY_GAMES
from benchmarks.journal import Journal
from benchmarks.testing import FOUNDING, HOBBY_SECONDS, from_the_shell, own_cache
from ruledsl import load

_SIMULATE = """
import os, sys, time, ruledsl
def watch(games):
    if time.process_time() > float(sys.argv[2]):
        print(games, flush=True)
        os._exit(0)
ruledsl.simulate(ruledsl.load(sys.argv[1]), 10**9, seed=1, progress=watch)
"""


def tested(game: str, checkout: Path | None = None) -> dict[str, Any]:
    report, _, cpu = from_the_shell("test", game, "--seed", "1", checkout=checkout)
    coverage = report["coverage"]
    return {
        "cpu": cpu,
        "games": report["games"],
        "ok": report["ok"],
        "settings": report["settings"]["tried"],
        "unreached": [f"{each['kind']} {each['name']}" for each in coverage["unreached"]],
        "leaks": [f"line {each['line']}" for each in report.get("leaks", ())],
    }


def compared(game: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        unit = load(game).program.unit
        text = f'variant "Talkative" of {game}\nadd rule greeting when {unit} starts:\n    say "Hello."\n'
        (path := Path(folder, "talkative.rules")).write_text(text, "utf-8")
        found, _, cpu = from_the_shell("diff", str(path), "--seed", "1")
    return {"cpu": cpu, "games": found["searched"]["games"]}


def simulated(game: str, seconds: float) -> int:
    with own_cache():
        return int(subprocess.check_output([sys.executable, "-c", _SIMULATE, game, str(seconds)]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", nargs="*", metavar="GAME", default=[*FOUNDING, *HOBBY_GAMES.split()])
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--diff", action="store_true")
    parser.add_argument(
        "--release", type=Path, metavar="FOLDER", help="a checkout to time on the founding games"
    )
    Journal.add_option(parser, "pace")
    given = parser.parse_args()
    journal, missed = Journal(given.journal), False

    def say(words: str, met: bool) -> None:
        nonlocal missed
        print(words + "  MISSED" * (not met), flush=True)
        missed |= not met

    with own_cache(given.release):
        for game in given.games:
            runs = {"test": (run := journal.result(f"test {game}", tested, game))}
            lines = [each for each in run["unreached"] if each.startswith(("rule ", "ability "))]
            say(
                f"test {game}: {run['cpu']:.1f} s of CPU, {run['games']:,} games, "
                f"{run['settings']} settings, never reached: {run['unreached']}, leaks: {run['leaks']}",
                run["ok"] and run["cpu"] < HOBBY_SECONDS and not lines,
            )
            if given.release and game in FOUNDING:
                old = journal.result(f"release {game}", tested, game, given.release)
                ratio = run["cpu"] / old["cpu"]
                say(
                    f"  {ratio:.2f} of the release's CPU, with {old['games']:,} games",
                    ratio <= 1,
                )
            if given.diff:
                runs["diff"] = journal.result(f"diff {game}", compared, game)
            for command, each in runs.items() if given.simulate else ():
                peer = journal.result(f"simulate beside {command} {game}", simulated, game, each["cpu"])
                say(
                    f"  {command} plays {each['games']:,} games in {each['cpu']:.1f} s, "
                    f"and simulate {peer:,}: {each['games'] / max(1, peer):.2f}",
                    each["games"] >= peer,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
