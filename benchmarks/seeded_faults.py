"""Faults that the search was not tuned on: mutants of the hobby games in which `simulate` finds a failure.

    python -m benchmarks.seeded_faults [--keep 50] [--games NAME,...] [--journal FILE]

The games take turns to give their next mutant, in an order that a fixed seed decides. A mutant is kept if
ten CPU seconds of `simulate`, shared between random bots and each strategy, find a failure. Then `test`
searches it at its defaults. Only a failure in play counts as found: a scenario that fails does not.
Each verdict is added to the journal at once, and a later run goes on from there.
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import platformdirs

from benchmarks.hobby_games import HOBBY_GAMES
from ruledsl import RuledslError, limits, load, simulate
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.project.game import Game
from ruledsl.sim.simulation import GameFailed
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.mutation.mutants import Mutant, mutants
from ruledsl.testing.search.explorer import EXAMPLES, Search

VERSION = 1
SEED = 1
SECONDS = 10
KEPT, SHARE = 50, 48 / 50
ENDLESS = 10**9


def shuffled(name: str) -> Iterator[Mutant]:
    every = mutants(load(name).sources)
    random.Random(f"{SEED} {name}").shuffle(every)
    yield from every


def simulate_fails(game: Game) -> str | None:
    """The bot with which it does."""
    bots = ["random", *game.program.strategies]
    for bot in bots:
        stop = time.process_time() + SECONDS / len(bots)

        def watch(*_: object, stop: float = stop) -> None:
            if time.process_time() > stop:
                raise Cancelled("time is up")

        try:
            simulate(game, ENDLESS, bots=bot, seed=SEED, jobs=1, progress=watch)
        except GameFailed:
            return bot
        except Cancelled:
            continue
    return None


def search_fails(game: Game) -> bool:
    """The search of `test`, stopped at its first find."""
    found: dict[Any, Any] = {}
    search = Search(game, SEED + 1, limits.DEFAULT_MAX_TURNS, Hooks(token=CancelToken(lambda: bool(found))))
    found = search.counterexamples
    with suppress(Cancelled):
        search.run(EXAMPLES)
    return bool(found)


def verdict(mutant: Mutant) -> dict[str, object]:
    try:
        game = Game(mutant.sources)
    except RuledslError:
        return {"compiles": False, "bot": None}
    bot = simulate_fails(game)
    return {"compiles": True, "bot": bot, "found": bot and search_fails(game)}


def read(journal: Path) -> dict[str, dict[str, Any]]:
    """A line that was cut short, or is of another version, is tried again."""
    entries = {}
    for line in journal.read_text("utf-8").splitlines() if journal.exists() else ():
        with suppress(ValueError):
            if (entry := json.loads(line))["version"] == VERSION:
                entries[entry["mutant"]] = entry
    return entries


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=int, default=KEPT)
    parser.add_argument("--games", default=",".join(HOBBY_GAMES.split()))
    default = platformdirs.user_cache_path("ruledsl") / "seeded-faults.jsonl"
    parser.add_argument("--journal", type=Path, default=default, help="delete it to start afresh")
    given = parser.parse_args()
    given.journal.parent.mkdir(parents=True, exist_ok=True)
    known, tried, kept = read(given.journal), 0, []
    for mutant in filter(None, chain.from_iterable(zip_longest(*map(shuffled, given.games.split(","))))):
        name = f"{mutant.span.file}:{mutant.span.line}: {mutant.after or f'without {mutant.before}'}"
        if name not in known:
            known[name] = {"version": VERSION, "mutant": name, **verdict(mutant)}
            with given.journal.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(known[name]))
        entry, tried = known[name], tried + 1
        if entry["bot"]:
            kept.append(entry)
            print(
                f"{'found ' if entry['found'] else 'MISSED'} {name} (fails with {entry['bot']})", flush=True
            )
        if len(kept) >= given.keep:
            break
    found = sum(entry["found"] for entry in kept)
    print(f"test finds {found} of {len(kept)}, kept from {tried} mutants. Target: {SHARE:.0%} of {KEPT}.")
    return int(len(kept) < KEPT or found < SHARE * len(kept))


if __name__ == "__main__":
    sys.exit(main())
