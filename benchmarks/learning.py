"""How well `learned` plays at its default budget. Name games to run only those.

Each game takes up to a few minutes. Trained bots are cached, so a run that is cut short soon catches up.
`--searched N` is the number of games in each match with search.
"""

from __future__ import annotations

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ruledsl
from benchmarks.speed import missed, report
from ruledsl.bots.learned import course, playing
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.bots.quantiles import Z
from ruledsl.bots.registry import BotLike
from ruledsl.bots.registry import named as bot_named
from ruledsl.machine.generator import Generator
from ruledsl.machine.program import payoff_name
from ruledsl.sim.intervals import Mean

GAMES, SOLVED_GAMES = 1000, 6000
SEARCH = 200


class Share(NamedTuple):
    """Of the games, with a draw or a shared win divided evenly. A game that is cut off counts as lost."""

    mean: float
    margin: float
    games: int

    def __str__(self) -> str:
        return f"{self.mean:.1%} ± {100 * self.margin:.1f} in {self.games:,} games"


def share(game: ruledsl.Game, bot: BotLike, rival: BotLike, games: int, **options: Any) -> Share:
    """The bot takes each seat, or each team's seats, for an equal part of the games."""
    seats = range(game.players)
    sides = game.program.teams or [1 << seat for seat in seats]
    total = squares = 0.0
    for side in sides:
        bots = [bot if side >> seat & 1 else rival for seat in seats]
        tally = ruledsl.simulate(
            game, games // len(sides), bots=bots, seed=side, invariants=False, **options
        ).tally
        for winners, count in tally.outcomes.items():
            won = [each for each in sides if each & winners] or sides
            part = (side in won) / len(won)
            total, squares = total + count * part, squares + count * part * part
    played = games // len(sides) * len(sides)
    mean = total / played
    return Share(mean, Z * math.sqrt(max(squares / played - mean * mean, 0) / played), played)


def without_standing(name: str, **settings: Any) -> ruledsl.Game:
    game = ruledsl.load(name, **settings)
    if not game.program.standing:
        return game
    with tempfile.TemporaryDirectory() as folder:
        variant = Path(folder, "unaided.rules")
        variant.write_text(f'variant "Unaided" of {name}\nremove standing\n', "utf-8")
        return ruledsl.load(variant, **settings)


class Trial:
    def __init__(self, name: str, searched: int, **settings: Any) -> None:
        self.name, self.searched = name, searched
        self.game, started = without_standing(name, **settings), time.process_time()
        policy = course.train(self.game)
        self.bot, self.searching = LearnedBot("learned", policy), LearnedBot("learned+", policy, SEARCH)
        trend = "still improving" if policy.account.improving else "level"
        report(
            f"{name}: training",
            f"{policy.account.games:,} games, {time.process_time() - started:.0f} CPU s, {trend}",
        )

    def against(self, bot: LearnedBot, rival: BotLike, games: int, least: float) -> None:
        sides = len(self.game.program.teams) or self.game.players
        found, target = share(self.game, bot, rival, games), least * 2 / sides
        who = f"learned+{bot.simulations}" if bot.simulations else "learned"
        what = f"{self.name}: {who} against {getattr(rival, 'name', rival)}"
        report(what, str(found), f"{target:.1%}", found.mean >= target)


def beat_strategy(strategy: str, trial: Trial) -> None:
    trial.against(trial.bot, strategy, GAMES, 0.45)
    if trial.searched:
        trial.against(trial.searching, strategy, trial.searched, 0.55)


def match_solver(trial: Trial) -> None:
    trial.against(trial.bot, ruledsl.PerfectBot(), SOLVED_GAMES, 0.48)


def held_out(script: str, trial: Trial) -> None:
    trial.against(trial.bot, script, GAMES, 0.8)
    trial.against(trial.bot, "easy", GAMES // 5, 0.6)


def cooperate(strategy: str, trial: Trial) -> None:
    def wins(bot: BotLike) -> float:
        return ruledsl.simulate(trial.game, GAMES, bots=bot, seed=1, invariants=False).tally.wins(0) / GAMES

    ours, theirs = wins(trial.bot), wins(strategy)
    figure = f"{ours:.1%} beside {theirs:.1%}, in {GAMES:,} games"
    report(f"{trial.name}: learned beside {strategy}", figure, "within 2 points", ours >= theirs - 0.02)


def score(least: float, trial: Trial) -> None:
    tally = ruledsl.simulate(trial.game, 4 * GAMES, bots=trial.bot, seed=1, invariants=False).tally
    found = Mean.of(tally.metrics[payoff_name(0)])
    figure = f"{found.mean:.1f} ({found.ci[0]:.1f} to {found.ci[1]:.1f})"
    report(f"{trial.name}: learned's mean score", figure, f"over {least}", found.mean > least)


def exploitable(most: float, settings: dict[str, Any], trial: Trial) -> None:
    """Walks OpenSpiel's tree beside ours, to give it the policy's odds at each of its information states."""
    import pyspiel
    from open_spiel.python.algorithms.exploitability import exploitability
    from open_spiel.python.policy import TabularPolicy

    theirs, program = pyspiel.load_game(trial.name, settings), trial.game.program
    table = TabularPolicy(theirs)

    def named(state: Any, action: int, options: Sequence[str]) -> str:
        if state.is_chance_node():
            return ("jack", "queen", "king")[action]
        # Both games list a player's options from the meekest to the boldest.
        ordered = [each for each in ("fold", "check", "call", "bet") if each in options]
        return ordered[state.legal_actions().index(action)]

    def walk(match: ruledsl.Match, state: Any) -> None:
        options, pause = [each.name for each in match.options], match.pause
        if not state.is_chance_node():
            odds = playing.chances(trial.bot.policy, program, match.state, pause, match.steps)
            for action in state.legal_actions():
                chance = odds[options.index(named(state, action, options))]
                table.policy_for_key(state.information_state_string())[action] = chance
        for action in state.legal_actions():
            if not state.child(action).is_terminal():
                ahead = match.copy()
                ahead.apply(named(state, action, options))
                walk(ahead, state.child(action))

    walk(ruledsl.Match(trial.game), theirs.new_initial_state())
    found = exploitability(theirs, table)
    report(f"{trial.name}: exploitability", f"{found:.3f} chips a hand", f"under {most}", found < most)


def match_search(trial: Trial) -> None:
    """Gives `learned+N` as much CPU time for a move as `medium` takes, with its standing."""
    game = ruledsl.load(trial.name, players=trial.game.players)
    plain = bot_named(game, "medium")
    history = ruledsl.run(game, trial.bot, seed=1).steps

    def seconds(bot: Any) -> float:
        match, spent = ruledsl.Match(game), []
        for step in history:
            if step.pause.seat >= 0 and len(step.pause.values) > 1 and len(spent) < 40:
                started = time.process_time()
                bot.choose(match, Generator(1))
                spent.append(time.process_time() - started)
            match.apply_value(step.value)
        return sum(spent[1:])

    simulations = max(1, int(SEARCH * seconds(plain) / seconds(trial.searching)))
    found = share(game, LearnedBot("learned+", trial.bot.policy, simulations), plain, trial.searched)
    even = 1 / (len(game.program.teams) or game.players)
    what = f"{trial.name}: learned+{simulations} against medium"
    report(what, str(found), "no weaker", found.mean + found.margin >= even)


Check = Callable[[Trial], None]
TWO = {"players": 2}
TRIALS: dict[str, tuple[dict[str, Any], list[Check]]] = {
    "fiefs": (TWO, [partial(beat_strategy, "expert")]),
    "gem_cutters": (TWO, [partial(beat_strategy, "jeweller")]),
    "islanders": ({"players": 3}, [partial(beat_strategy, "builder")]),
    "tile_makers": (TWO, [partial(beat_strategy, "careful")]),
    "hedgerows": (TWO, [partial(beat_strategy, "steward")]),
    "railways": (TWO, [partial(beat_strategy, "planner")]),
    "spell_duel": (TWO, [partial(beat_strategy, "tactician")]),
    "contagion": (TWO, [partial(cooperate, "careful")]),
    "salt_road": (TWO, [partial(beat_strategy, "settler"), match_search]),
    "goofspiel": (TWO, [partial(beat_strategy, "match_the_prize"), match_search]),
    "pig": (TWO, [match_solver, match_search]),
    "ur": ({"parameters": {"pieces": 2}}, [match_solver]),
    "quicksand": (TWO, [match_solver, match_search]),
    "kuhn_poker": ({}, [partial(exploitable, 0.03, {})]),
    "leduc_poker": ({}, [partial(exploitable, 0.3, {"suit_isomorphism": True})]),
    "yahtzee": ({"players": 1}, [partial(score, 200)]),
    "connect_four": ({}, [partial(held_out, "careful"), match_search]),
    "x_marks_the_spot": (TWO, [partial(held_out, "straight"), match_search]),
    # These were kept out of the tuning.
    "sealed_note": (TWO, [partial(held_out, "keep_high"), match_search]),
    "high_tide": ({}, [partial(held_out, "strongest_card")]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME")
    parser.add_argument("--searched", type=int, default=200)
    given = parser.parse_args()
    if unknown := set(given.games) - set(TRIALS):
        parser.error(f"there is no trial of {', '.join(unknown)}. There are: {', '.join(TRIALS)}")
    for name in given.games or TRIALS:
        settings, checks = TRIALS[name]
        trial = Trial(name, given.searched, **settings)
        for check in checks:
            if given.searched or check is not match_search:
                check(trial)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
