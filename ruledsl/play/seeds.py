"""Seeds. They have their own module so that commands which play no game need not import the session."""

from __future__ import annotations

import os

from ruledsl.diagnostics import RuledslError

SEEDS = range(2**64)


def check_seed(seed: int) -> None:
    if not isinstance(seed, int) or seed not in SEEDS:
        raise RuledslError(f"a seed is a whole number from 0 to {SEEDS[-1]}, and {seed!r} is not")


def new_seed() -> int:
    """Short enough to type again."""
    return int.from_bytes(os.urandom(8)) % 1_000_000_000
