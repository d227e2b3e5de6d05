"""Seeds. They have their own module so that commands which play no game need not import the session."""

from __future__ import annotations

import os

SEEDS = range(2**64)


def new_seed() -> int:
    """Short enough to type again."""
    return int.from_bytes(os.urandom(8)) % 1_000_000_000
