"""What a sweep has played so far, on disk, so that it can go on after being stopped in any way.

Each line is one JSON object, and is only ever appended. A line that was cut short is passed over.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruledsl.project.files import reason
from ruledsl.sim.tally import Sums, Tally

VERSION = 1


class Journal:
    """Without a path it keeps nothing. Trouble with the file is told to `notify`, and stops no sweep."""

    def __init__(
        self, path: Path | None = None, notify: Callable[[str], None] = lambda message: None
    ) -> None:
        self.path, self._notify = path, notify
        self.seed: int | None = None
        """The seed of the interrupted sweep, if there was one."""
        self.kept: dict[int, tuple[Tally, float]] = {}
        """For each row, the tally of its first so many games, and their seconds."""
        with suppress(OSError):
            for line in path.read_bytes().splitlines() if path and path.is_file() else ():
                with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    self._read(json.loads(line))

    def keep(self, seed: int, row: int, tally: Tally, seconds: float) -> None:
        if self.path is None:
            return
        entry = {
            "version": VERSION,
            "seed": seed,
            "row": row,
            "seconds": seconds,
            "outcomes": tally.outcomes,
            "unfinished": tally.unfinished,
            "lengths": tally.lengths,
            "metrics": {name: [s.count, s.total, s.squares] for name, s in tally.metrics.items()},
        }
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                # The line break comes first, to close a line that a crash left open.
                file.write(b"\n" + json.dumps(entry).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            self._notify(f"this sweep cannot be resumed, as {self.path} cannot be written: {reason(error)}")
            self.path = None

    def discard(self) -> None:
        if self.path is not None:
            with suppress(OSError):
                self.path.unlink()

    def _read(self, entry: dict[str, Any]) -> None:
        if entry["version"] != VERSION or self.seed not in (None, entry["seed"]):
            return
        outcomes, lengths = (
            {int(key): int(games) for key, games in entry[name].items()} for name in ("outcomes", "lengths")
        )
        metrics = {name: Sums(*map(int, sums)) for name, sums in entry["metrics"].items()}
        tally = Tally(outcomes, int(entry["unfinished"]), lengths, metrics)
        self.kept[int(entry["row"])] = tally, float(entry["seconds"])
        self.seed = int(entry["seed"])
