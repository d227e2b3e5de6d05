"""A rules language and design sandbox for tabletop games.

The names here are the public API: see docs/python-api.md. Each is imported when it is first used, so that
the command line pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ruledsl.bots.registry import run
    from ruledsl.bots.trained_bot import TrainedBot, train
    from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
    from ruledsl.environment import aec_env
    from ruledsl.play.match import Match
    from ruledsl.play.naming import Option
    from ruledsl.play.records import Record
    from ruledsl.play.view import Event, View
    from ruledsl.project.game import Game, load
    from ruledsl.sim.simulation import GameFailed, Simulation, simulate
    from ruledsl.solve import Effort, PerfectBot, Unsolvable, find_stalls, solve_best, solve_random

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
    "TrainedBot",
    "Unsolvable",
    "View",
    "aec_env",
    "find_stalls",
    "load",
    "run",
    "simulate",
    "solve_best",
    "solve_random",
    "train",
]

_HOMES = {
    "Diagnostic": "diagnostics",
    "Effort": "solve",
    "Event": "play.view",
    "Game": "project.game",
    "GameFailed": "sim.simulation",
    "Match": "play.match",
    "Option": "play.naming",
    "PerfectBot": "solve",
    "Record": "play.records",
    "RuledslError": "diagnostics",
    "RulesError": "diagnostics",
    "Simulation": "sim.simulation",
    "TrainedBot": "bots.trained_bot",
    "Unsolvable": "solve",
    "View": "play.view",
    "aec_env": "environment",
    "find_stalls": "solve",
    "load": "project.game",
    "run": "bots.registry",
    "simulate": "sim.simulation",
    "solve_best": "solve",
    "solve_random": "solve",
    "train": "bots.trained_bot",
}

if not TYPE_CHECKING:
    # Hidden from type checkers, which would otherwise accept any name at all.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'ruledsl' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruledsl.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
