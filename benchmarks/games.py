"""Whether the games designed for the shelf are worth playing, as far as bots can tell. Nothing here is timed.

Between search bots every game must end, and no seat may be clearly favoured. More search must also beat
less, or else thinking hardly pays in that game.
"""

from __future__ import annotations

import sys

import ruledsl

SEARCH = "mcts:200"
SHALLOW = "mcts:20"
GAMES = 100
MAX_TURNS = 500
FAIR = 0.1
"""How far a seat's interval may lie from an even share of the wins."""

PIRATES = "x_marks_the_spot"
# The game, its variants, its players, and the metrics to show.
ROWS = [
    (PIRATES, "variant_3", 2, "thefts standoffs"),
    (PIRATES, "half_speed", 2, "thefts standoffs"),
    (PIRATES, "variant_3 routes", 2, "thefts standoffs rounds_in_current"),
    (PIRATES, "variant_3 treasures", 2, "thefts standoffs"),
    (PIRATES, "variant_3 cards", 2, "thefts standoffs"),
    ("salt_road", "", 2, "camps_built turns_on_salt tolls"),
    ("high_tide", "", 4, "tides_turned"),
]


def play(game: ruledsl.Game, bots: list[str], games: int) -> ruledsl.Simulation:
    """The two bots take alternate seats, which keeps partners together."""
    return ruledsl.simulate(game, games, bots=bots * (game.players // 2), seed=1, max_turns=MAX_TURNS)


def main() -> int:
    print(f"{GAMES} games between {SEARCH} bots, and {GAMES} against {SHALLOW}, half of them in each seat.")
    missed = False
    for name, variants, players, metrics in ROWS:
        game = ruledsl.load(name, variants.split(), players=players)
        even = play(game, [SEARCH, SEARCH], GAMES)
        first, second = play(game, [SEARCH, SHALLOW], GAMES // 2), play(game, [SHALLOW, SEARCH], GAMES // 2)
        skill = (first.win_rate[0] + second.win_rate[1]) / 2
        low, high = even.win_rate_ci[0]
        good = even.unfinished == 0 and low < 0.5 + FAIR and high > 0.5 - FAIR and skill > 0.5
        missed |= not good
        shown = ", ".join(f"{metric} {even.metrics[metric].mean:.1f}" for metric in metrics.split())
        print(
            f"{variants or name:20} length {even.length.mean:.0f}, unfinished {even.unfinished}, "
            f"seat 1 wins {even.win_rate[0]:.0%}, deeper search wins {skill:.0%}; {shown}"
            f"{'  MISSED' * (not good)}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
