"""A rules language and design sandbox for tabletop games.

The names here are the public API: see docs/python-api.md. Each is imported when it is first used, so that
the command line pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
    from ruledsl.lab.solve import Effort, PerfectBot, Unsolvable, find_stalls, solve_best, solve_random
    from ruledsl.play.game import Game, load
    from ruledsl.play.match import Match
    from ruledsl.play.naming import Option
    from ruledsl.play.records import Record
    from ruledsl.play.simulation import GameFailed, Simulation, simulate
    from ruledsl.play.table import run
    from ruledsl.play.view import Event, View

__all__ = [
    "Diagnostic",
    "Effort",
    "Event",
    "Game",
    "GameFailed",
    "Match",
    "Option",
    "PerfectBot",
    "Record",
    "RuledslError",
    "RulesError",
    "Simulation",
    "Unsolvable",
    "View",
    "find_stalls",
    "load",
    "run",
    "simulate",
    "solve_best",
    "solve_random",
]

_HOMES = {
    "Diagnostic": "diagnostics",
    "Effort": "lab.solve",
    "Event": "play.view",
    "Game": "play.game",
    "GameFailed": "play.simulation",
    "Match": "play.match",
    "Option": "play.naming",
    "PerfectBot": "lab.solve",
    "Record": "play.records",
    "RuledslError": "diagnostics",
    "RulesError": "diagnostics",
    "Simulation": "play.simulation",
    "Unsolvable": "lab.solve",
    "View": "play.view",
    "find_stalls": "lab.solve",
    "load": "play.game",
    "run": "play.table",
    "simulate": "play.simulation",
    "solve_best": "lab.solve",
    "solve_random": "lab.solve",
}

if not TYPE_CHECKING:
    # Hidden from type checkers, which would otherwise accept any name at all.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'ruledsl' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruledsl.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
