"""Faults that the search was not tuned on: mutants of the hobby games in which `simulate` finds a failure.

    python -m benchmarks.seeded_faults [--keep 50] [--games NAME,...] [--journal FILE]

The games take turns to give their next mutant, in an order that a fixed seed decides. A mutant is kept if
ten CPU seconds of `simulate`, shared between random bots and each strategy, find a failure. Then `test`
searches it at its defaults. Only a failure in play counts as found: a scenario that fails does not.
Each verdict is added to the journal at once, and a later run goes on from there.
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, zip_longest
from typing import Any

from benchmarks.hobby_games import HOBBY_GAMES
from benchmarks.journal import Journal
from ruledsl import RuledslError, limits, load, simulate
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.project.game import Game
from ruledsl.sim.simulation import GameFailed
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.mutation.mutants import Mutant, mutants
from ruledsl.testing.search.explorer import EXAMPLES, Search

SEED, SEARCH_SEED = 1, 2
SECONDS = 10
KEPT, SHARE = 50, 48 / 50
FIRST_BATCH = 20


def shuffled(name: str) -> Iterator[Mutant]:
    every = mutants(load(name).sources)
    random.Random(f"{SEED} {name}").shuffle(every)
    yield from every


def simulate_fails(game: Game) -> str | None:
    """The bot with which it does. Batches double, as one endless run would spend all its time optimising."""
    bots = ["random", *game.program.strategies]
    for bot in bots:
        stop = time.process_time() + SECONDS / len(bots)

        def watch(*_: object, stop: float = stop) -> None:
            if time.process_time() > stop:
                raise Cancelled("time is up")

        try:
            for batch in count():
                simulate(game, FIRST_BATCH << batch, bots=bot, seed=SEED + batch, jobs=1, progress=watch)
                watch()
        except GameFailed:
            return bot
        except Cancelled:
            continue
    return None


def search_fails(mutant: Mutant) -> bool:
    """The search of `test`, stopped at its first find."""
    game = Game(mutant.sources)
    found: dict[Any, Any] = {}
    search = Search(
        game, SEARCH_SEED, limits.DEFAULT_MAX_TURNS, Hooks(token=CancelToken(lambda: bool(found)))
    )
    found = search.counterexamples
    with suppress(Cancelled):
        search.run(EXAMPLES)
    return bool(found)


def failing_bot(mutant: Mutant) -> str | None:
    try:
        game = Game(mutant.sources)
    except RuledslError:
        return None
    return simulate_fails(game)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=int, default=KEPT)
    parser.add_argument("--games", default=",".join(HOBBY_GAMES.split()))
    Journal.add_option(parser, "seeded-faults")
    given = parser.parse_args()
    journal, tried, kept = Journal(given.journal), 0, []
    for mutant in filter(None, chain.from_iterable(zip_longest(*map(shuffled, given.games.split(","))))):
        name = f"{mutant.span.file}:{mutant.span.line}: {mutant.after or f'without {mutant.before}'}"
        bot, tried = journal.result(f"simulate {name}", failing_bot, mutant), tried + 1
        if bot:
            kept.append(journal.result(f"test {name}", search_fails, mutant))
            print(f"{'found ' if kept[-1] else 'MISSED'} {name} (fails with {bot})", flush=True)
        if len(kept) >= given.keep:
            break
    found = sum(kept)
    print(f"test finds {found} of {len(kept)}, kept from {tried} mutants. Target: {SHARE:.0%} of {KEPT}.")
    return int(len(kept) < KEPT or found < SHARE * len(kept))


if __name__ == "__main__":
    sys.exit(main())
