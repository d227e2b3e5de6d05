"""Tests of rule files: scenarios, the search for failures, coverage, diff and mutation.

The names here are public: see docs/testing.md. Each is imported when it is first used, because pytest loads
the plugin in this package for every project on the machine.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ruledsl.cancellation import Cancelled
    from ruledsl.testing.difference.finder import diff
    from ruledsl.testing.mutation.runner import mutate
    from ruledsl.testing.report import run_tests
    from ruledsl.testing.scenarios import run_scenarios
    from ruledsl.testing.strategies import games, plays, states

__all__ = ["Cancelled", "diff", "games", "mutate", "plays", "run_scenarios", "run_tests", "states"]

_HOMES = {
    "Cancelled": "cancellation",
    "diff": "testing.difference.finder",
    "games": "testing.strategies",
    "mutate": "testing.mutation.runner",
    "plays": "testing.strategies",
    "run_scenarios": "testing.scenarios",
    "run_tests": "testing.report",
    "states": "testing.strategies",
}

if not TYPE_CHECKING:
    # Hidden from type checkers, which would otherwise accept any name at all.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'ruledsl.testing' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruledsl.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
