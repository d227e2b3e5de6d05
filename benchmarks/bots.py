"""How fast search is, beside OpenSpiel's, and how well bots play. Name `speed` or `strength` to run just one.

Only `speed` is timed. `strength` has fixed seeds, so it gives the same figures on any machine.
"""

from __future__ import annotations

import statistics
import sys
from typing import NamedTuple

from attrs import evolve

import ruledsl
from benchmarks.hobby_games import HOBBY_GAMES
from benchmarks.speed import SEED, Player, missed, rates, report
from ruledsl.bots.registry import LEVELS
from ruledsl.bots.search.searcher import Searcher
from ruledsl.machine.instructions import Decide
from ruledsl.machine.program import Program, payoff_name
from ruledsl.project import bundled_games
from ruledsl.sim.intervals import Mean, wilson
from ruledsl.sim.tally import Sums

GAMES = 200
LEAST_RATIO = 5


def open_spiel(budget: int) -> Player:
    import pyspiel

    game = pyspiel.load_game("pig")
    bot = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, SEED), 2.0, budget, 1000, False, SEED, False
    )

    def search(times: int) -> None:
        for _ in range(times):
            assert bot.mcts_search(game.new_initial_state()).explore_count == budget

    return search


def ours(match: ruledsl.Match, program: Program, budget: int) -> Player:
    """All that a bot does for a decision. No ending is near enough to prove, so the whole budget goes."""
    searcher = Searcher(program)

    def search(times: int) -> None:
        for seed in range(times):
            private = searcher.observer.information_state(match.state, 0)
            searcher.search(private, match.pause.values, budget=budget, seed=seed, turns_left=match.max_turns)

    return search


def speed() -> None:
    match = ruledsl.Match(ruledsl.load("pig"))
    # OpenSpiel plays every simulation to the end. Ours do the same work only without Pig's standing, so the
    # target is on that ratio.
    gated = evolve(match.program, standing=())
    programs = {", to the end": gated, ", cut short by its standing": match.program}
    for budget in (LEVELS["medium"], LEVELS["hard"]):
        players = (ours(match, program, budget) for program in programs.values())
        theirs, *found = rates(open_spiel(budget), *players)
        for name, mine in zip(programs, found, strict=True):
            ratio = statistics.median(one / other for one, other in zip(mine, theirs, strict=True))
            speeds = " to ".join(f"{budget * statistics.median(each):,.0f}" for each in (mine, theirs))
            what, figure = f"pig / MCTSBot, {budget:,} simulations{name}", f"{ratio:.1f}x ({speeds} a second)"
            if programs[name] is gated:
                report(what, figure, f"{LEAST_RATIO}x", ratio >= LEAST_RATIO)
            else:
                report(what, figure)


class Score(NamedTuple):
    won: int
    lost: int
    games: int

    def __str__(self) -> str:
        low, high = wilson(self.won, self.games)
        return f"won {self.won / self.games:.1%} ({low:.0%} to {high:.0%}), lost {self.lost} of {self.games}"


def duel(game: ruledsl.Game, bot: str, rival: str, games: int = GAMES) -> Score:
    """The bot takes each seat, or each team's seats, for an equal part of the games."""
    seats = range(game.players)
    sides = game.program.teams or [1 << seat for seat in seats]
    won = lost = played = 0
    for side in sides:
        bots = [bot if side >> seat & 1 else rival for seat in seats]
        tally = ruledsl.simulate(game, games // len(sides), bots=bots, seed=side, invariants=False).tally
        wins = tally.wins(side.bit_length() - 1)
        won, lost, played = won + wins, lost + tally.finished - tally.draws - wins, played + tally.games
    return Score(won, lost, played)


def mean_payoff(game: ruledsl.Game, bot: str, rival: str, games: int = 5 * GAMES) -> Mean:
    """The bot takes each seat for an equal part of the games."""
    seats, sums = range(game.players), Sums()
    for seat in seats:
        bots = [bot if each == seat else rival for each in seats]
        played = ruledsl.simulate(game, games // len(seats), bots=bots, seed=seat + 1, invariants=False)
        sums += played.tally.metrics[payoff_name(seat)]
    return Mean.of(sums)


def strength() -> None:
    for name in (name for name in bundled_games.games() if name not in HOBBY_GAMES.split()):
        game = ruledsl.load(name)
        if game.players == 1 or not any(isinstance(each, Decide) for each in game.program.code):
            continue
        if game.program.payoff is not None:
            gain = mean_payoff(game, "medium", "random")
            low, high = gain.ci
            figure = f"a mean payoff of {gain.mean:.2f} ({low:.2f} to {high:.2f})"
            report(f"{name}: medium against random", figure, "clearly over 0", low > 0)
            continue
        score = duel(game, "medium", "random")
        target, met = {
            "tic_tac_toe": ("no loss", score.lost == 0),
            "x_marks_the_spot": ("90%", score.won >= 0.9 * score.games),
        }.get(name, ("clearly over 50%", True))
        report(
            f"{name}: medium against random", str(score), target, met and wilson(score.won, GAMES)[0] > 0.5
        )
    for name, bot, rival in (
        ("pig", "easy", "hold_at_20"),
        ("pig", "medium", "hold_at_20"),
        ("quicksand", "medium", "always_roll"),
        ("x_marks_the_spot", "medium", "straight"),
        ("goofspiel", "medium", "match_the_prize"),
    ):
        report(f"{name}: {bot} against {rival}", str(duel(ruledsl.load(name), bot, rival)))
    score = duel(ruledsl.load("pig"), "hard", "hold_at_20", 2 * GAMES)
    report("pig: hard against hold_at_20", str(score), "45%", score.won >= 0.45 * score.games)


def main(wanted: list[str]) -> int:
    parts = {"speed": speed, "strength": strength}
    if set(wanted) - set(parts):
        print(__doc__, file=sys.stderr)
        return 2
    for name in wanted or parts:
        parts[name]()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
