"""Figures from publications and from separate models of the rules.

docs/internals/known-figures.md credits the former.

Each is text, and must come out to the digits that it has. The tests skip the `heavy` ones, which
benchmarks/solving.py checks.
"""

from typing import NamedTuple

import ruledsl

PIRATES = "x_marks_the_spot"


class Known(NamedTuple):
    policy: str
    rules: str
    """The game, then variants and settings."""
    figures: dict[str, str]
    heavy: bool = False

    def __str__(self):
        return f"{self.rules} ({self.policy})"

    @property
    def arguments(self):
        game, *others = self.rules.split()
        flags = [word for each in others for word in ("--set" if "=" in each else "--variant", each)]
        return ["solve", game, *flags, "--policy", self.policy, "--json"]

    def wrong(self, answer):
        """The figures that `solve --json` gives otherwise."""
        found = {}
        for path, wanted in self.figures.items():
            figure = answer
            for key in path.split("."):
                figure = figure[int(key) if key.isdigit() else key]
            found[path] = f"{figure:.{len(wanted.partition('.')[2])}f}"
        return {path: text for path, text in found.items() if text != self.figures[path]}


def load(rules, players=None):
    game, *others = rules.split()
    settings = dict(each.split("=") for each in others if "=" in each)
    parameters = {name: value == "true" or int(value) for name, value in settings.items()}
    return ruledsl.load(
        game, [each for each in others if "=" not in each], parameters=parameters, players=players
    )


def _race(rules, first, mean, stdev=None, heavy=False):
    figures = {"win_rate.0": first, "length.mean": mean, "never_ends": "0.000000"}
    return Known("random", rules, figures | ({"length.stdev": stdev} if stdev else {}), heavy)


KNOWN = [
    _race("quicksand", "0.519656", "31.5605", "8.149", heavy=True),
    _race("quicksand shorter", "0.530340", "24.6713", "6.001", heavy=True),
    _race(PIRATES, "0.500000", "58.6146", "33.441"),
    _race(f"{PIRATES} safe_landing=true", "0.500000", "58.9801", "33.678"),
    _race(f"{PIRATES} variant_1", "0.500000", "139.6688", "79.504"),
    _race(f"{PIRATES} variant_2", "0.500000", "60.8867", "34.916"),
    _race(f"{PIRATES} variant_3", "0.500000", "60.4559", "34.618"),
    _race(f"{PIRATES} open_battle", "0.500000", "73.5487", "45.573"),
    _race(f"{PIRATES} variant_1 variant_2", "0.500000", "142.0128"),
    _race(f"{PIRATES} half_speed", "0.500000", "60.1292"),
    Known("random", "chutes_and_ladders", {"length.mean": "39.225122"}),
    Known("best", "pig", {"secures.0": "0.530593", "error_bound": "0.000000"}, heavy=True),
    Known("random", "pig goal=20", {"win_rate.0": "0.530815"}),
    Known("random", "craps", {"win_rate.0": "0.492929", "draw_rate": "0.507071", "length.mean": "3.375758"}),
    Known("best", "shut_the_box", {"secures.0": "0.097614", "error_bound": "0.000000"}),
    Known("random", "shut_the_box", {"win_rate.0": "0.023724"}),
    Known(
        "random", "tic_tac_toe", {"win_rate.0": "0.584921", "win_rate.1": "0.288095", "draw_rate": "0.126984"}
    ),
    Known(
        "best", "tic_tac_toe", {"secures.0": "0.000000", "secures.1": "0.000000", "error_bound": "0.000000"}
    ),
    Known("random", "kuhn_poker", {"win_rate.0": "0.5625", "metrics.seat_1_gain.mean": "0.125"}),
    Known("random", "goofspiel cards=4", {"draw_rate": "0.194444"}),
    Known("random", "goose", {"win_rate.0": "0.393625", "win_rate.1": "0.379985", "never_ends": "0.226390"}),
    Known("best", "goose", {"secures.0": "0.393625", "secures.1": "0.379985", "error_bound": "0.000000"}),
    Known("best", "ur pieces=2", {"secures.0": "0.518573", "error_bound": "0.000000"}, heavy=True),
    Known("best", "ur pieces=3", {"secures.0": "0.516201", "error_bound": "0.000000"}, heavy=True),
    Known("random", "ur pieces=2", {"win_rate.0": "0.524257"}, heavy=True),
    Known("best", "first_orchard", {"secures.0": "0.768497", "error_bound": "0.000000"}),
    Known("random", "first_orchard", {"win_rate.0": "0.738222"}),
    Known("best", "quicksand", {"stall_count": "0", "error_bound": "0.000000"}, heavy=True),
]
