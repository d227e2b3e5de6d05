"""Seeds, apart from the tables that use them, so that a command that plays nothing need not import those."""

from __future__ import annotations

import os

SEEDS = range(2**64)


def new_seed() -> int:
    """Short enough to type again."""
    return int.from_bytes(os.urandom(8)) % 1_000_000_000
