"""Whether each case of tests/testing/cases.py gives the right result, on ten seeds and at default settings.

    python -m benchmarks.cases [NAME ...] [--seeds 10] [--journal FILE]

Each result is added to the journal at once, and a later run goes on from there.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
import tempfile
import time

from benchmarks.journal import Journal
from tests.testing import cases

SEEDS = 10


def tried(name: str, seed: int) -> dict[str, object]:
    started = time.process_time()
    return {"right": cases.CHECKS[name](name, seed), "cpu": time.process_time() - started}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(cases.CHECKS))
    parser.add_argument("--seeds", type=int, default=SEEDS)
    Journal.add_option(parser, "cases")
    given = parser.parse_args()
    if unknown := set(given.names) - set(cases.CHECKS):
        parser.error(f"there is no case called {min(unknown)}")
    journal, seeds, missed = Journal(given.journal), range(1, given.seeds + 1), False
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        cases.write_files()
        for name in given.names or cases.CHECKS:
            results = {seed: journal.result(f"{name} {seed}", tried, name, seed) for seed in seeds}
            wrong = [seed for seed, each in results.items() if not each["right"]]
            slowest = max(each["cpu"] for each in results.values())
            right = len(seeds) - len(wrong)
            said = f"{name:20} right on {right} of {len(seeds)} seeds, in up to {slowest:.0f} s of CPU"
            print(said + f"  MISSED on {wrong}" * bool(wrong), flush=True)
            missed |= bool(wrong)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
