"""Tests of rule files: scenarios, the search for failures, coverage, diff and mutation.

The names here are public: see docs/testing.md. Each is imported when it is first used, because pytest loads
the plugin in this package for every project on the machine.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ruledsl.testing.difference.finder import diff
    from ruledsl.testing.hooks import Cancelled
    from ruledsl.testing.mutation.runner import mutate
    from ruledsl.testing.report import run_tests
    from ruledsl.testing.scenarios import run_scenarios
    from ruledsl.testing.strategies import games, plays, states

__all__ = ["Cancelled", "diff", "games", "mutate", "plays", "run_scenarios", "run_tests", "states"]

_HOMES = {
    "Cancelled": "hooks",
    "diff": "difference.finder",
    "games": "strategies",
    "mutate": "mutation.runner",
    "plays": "strategies",
    "run_scenarios": "scenarios",
    "run_tests": "report",
    "states": "strategies",
}

if not TYPE_CHECKING:
    # Hidden from type checkers, which would otherwise accept any name at all.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'ruledsl.testing' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruledsl.testing.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
