"""Runs every benchmark in turn, or those that are named: `python -m benchmarks speed`."""

from __future__ import annotations

import pkgutil
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def areas() -> list[str]:
    """The modules that can be run. The others are their helpers."""
    names = (module.name for module in pkgutil.iter_modules([str(HERE)]) if not module.ispkg)
    runnable = (
        name for name in names if '__name__ == "__main__"' in (HERE / f"{name}.py").read_text("utf-8")
    )
    return sorted(name for name in runnable if not name.startswith("_"))


def main(wanted: list[str]) -> int:
    for name in set(wanted) - set(areas()):
        print(f"There is no benchmark called {name}. There are: {', '.join(areas())}.", file=sys.stderr)
        return 2
    failed = []
    for name in wanted or areas():
        print(f"\n=== {name} ===", flush=True)
        started = time.monotonic()
        # A process for each, so that none finds another's imports, memory or threads.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=HERE.parent).returncode:
            failed.append(name)
        print(f"({name} took {time.monotonic() - started:.0f} s)", flush=True)
    if failed:
        print(f"\nMissed a target, or could not run: {', '.join(failed)}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
