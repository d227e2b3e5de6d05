"""Runs a command from the shell, and measures all of it: start-up, compiling and any workers."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# A small process in between, since a child's peak starts from the size of its parent.
_MEASURE = (
    "import resource, subprocess, sys, time; started = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print([time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss])"
)


class Cost(NamedTuple):
    clock: float
    cpu: float
    """Seconds of processor time, which other work on the machine disturbs less."""
    megabytes: float

    def __str__(self) -> str:
        return f"{self.clock:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:.0f} MB"


def median(runs: Iterable[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*runs, strict=True)))


def ruledsl(*arguments: str, cache: Path | str, checkout: Path | None = None) -> Cost:
    """`cache` takes the place of the user's own caches. A `checkout` is run in place of this one."""
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": str(Path(cache, "numba"))}
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "ruledsl", *arguments]
    clock, cpu, peak = json.loads(subprocess.check_output(command, env=env, cwd=checkout))
    return Cost(clock, cpu, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
