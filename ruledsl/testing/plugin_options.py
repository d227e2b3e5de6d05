"""What the pytest plugin shares with the tests that it collects."""

from __future__ import annotations

import pytest

NOT_APPLYING = "does not apply: "


def number(config: pytest.Config, name: str) -> int | None:
    given = config.getoption(f"ruledsl_{name}") or config.getini(f"ruledsl_{name}")
    if not given:
        return None
    least = int(name == "examples")
    if not (given.isascii() and given.isdecimal() and len(given) < 20 and int(given) >= least):
        raise pytest.UsageError(f"ruledsl_{name} is a whole number from {least} up, and '{given}' is not")
    return int(given)
