"""Time and peak memory of `solve`, and every known figure, the ones that are too heavy for the tests too.

python -m benchmarks.solving [timed] [figures]
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from typing import Any, NamedTuple

from tests.solve.known import KNOWN, PIRATES, Known

TARGET_SECONDS = 60
TARGET_BYTES = 2 * 10**9

TIMED = [
    Known("random", "quicksand", {}),
    Known("best", "quicksand", {}),
    Known("best", "pig", {}),
    Known("best", "ur pieces=3", {}),
    Known("best", f"{PIRATES} variant_2", {}),
    Known("best", f"{PIRATES} variant_3", {}),
]
TOO_LARGE = Known("random", "goofspiel", {})


class Run(NamedTuple):
    code: int
    answer: Any
    clock: float
    cpu: float
    peak: int


def run(case: Known) -> Run:
    """In a process of its own, from start to exit."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "ruledsl", *case.arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        answer = json.load(process.stdout)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(process.returncode, answer, time.perf_counter() - started, used.ru_utime + used.ru_stime, peak)


def timed() -> bool:
    # So that numba's cache is warm.
    for policy in ("random", "best"):
        run(Known(policy, f"{PIRATES} variant_2", {}))
    print(f"One run each. Target: under {TARGET_SECONDS} s on the clock and {TARGET_BYTES / 1e9:g} GB.")
    print(f"{'':40} {'states':>10} {'clock':>8} {'CPU':>8} {'peak':>8}")
    met = True
    for case in [*TIMED, TOO_LARGE]:
        done = run(case)
        states = f"{done.answer['states']:,}" if done.code == 0 else "refused"
        ended_well = "too large" in done.answer.get("error", "") if case is TOO_LARGE else done.code == 0
        good = ended_well and done.clock < TARGET_SECONDS and done.peak < TARGET_BYTES
        costs = f"{done.clock:6.1f} s {done.cpu:6.1f} s {done.peak / 1e9:5.2f} GB"
        print(f"{case!s:40} {states:>10} {costs}{'  MISSED' * (not good)}", flush=True)
        met &= good
    return met


def figures() -> bool:
    right = 0
    for known in KNOWN:
        done = run(known)
        wrong = known.wrong(done.answer) if done.code == 0 else done.answer
        print(f"{known!s:50} {f'WRONG: {wrong}' if wrong else 'agrees'}", flush=True)
        right += not wrong
    print(f"{right} of {len(KNOWN)} agree to every digit.")
    return right == len(KNOWN)


def main(wanted: list[str]) -> int:
    parts = {"timed": timed, "figures": figures}
    if not set(wanted) <= set(parts):
        print(__doc__, file=sys.stderr)
        return 2
    results = [parts[name]() for name in wanted or parts]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
