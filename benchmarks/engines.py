"""Whether optimised native code plays whole games of every bundled file as the reference does.

`python -m benchmarks.engines [GAME ...]` takes the games that are named, so a run can go on where it stopped.
"""

from __future__ import annotations

import sys
import traceback

import ruledsl
from tests.native.lockstep import scrambled_states_stay_inside
from tests.native.test_bundled import EVERYTHING, compare_in_full, fullest


def main(wanted: list[str]) -> int:
    if unknown := set(wanted) - {name for name, _ in EVERYTHING}:
        print(f"There is no bundled game called {min(unknown)}.", file=sys.stderr)
        return 2
    failed = False
    for name, variants in EVERYTHING:
        if name in wanted or not wanted:
            game = ruledsl.load(name, variants)
            try:
                compare_in_full(game, crowded := fullest(game))
                scrambled_states_stay_inside(crowded.program, 100, quick=True)
            except AssertionError:
                traceback.print_exc()
                print(f"{game.name}: MISSED", flush=True)
                failed = True
            else:
                print(f"{game.name}: the same", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
