"""The hobby games: Fiefs beside pyminion, Islanders beside Catanatron, and how soon each game answers.

`python -m benchmarks.hobby_games [speed] [islanders_speed] [waits] [agreement] [islanders_agreement]`
runs the parts that are named, or all.
"""

from __future__ import annotations

import logging
import random
import statistics
import sys
import tempfile
from collections import Counter

import ruledsl
from benchmarks import shell
from benchmarks.speed import SEED, missed, rates, report
from ruledsl.project import bundled_games
from ruledsl.sim.batches import play_range
from ruledsl.sim.simulation import make_plan
from ruledsl.sim.tally import Tally

HOBBY_GAMES = "fiefs gem_cutters islanders tile_makers hedgerows railways contagion spell_duel"
LEAST_RATIO, ISLANDERS_LEAST_RATIO = 150, 100
CHECK_SECONDS, SIMULATE_SECONDS = 1, 4
COMPARED_GAMES, LEAST_COMPARED = 200, 0.9


class Worker:
    """The work of one `simulate` worker, tally and all."""

    def __init__(self, game: ruledsl.Game, bots: list[str], *, invariants: bool) -> None:
        self.plan = make_plan(game, bots=bots, seed=SEED, invariants=invariants)
        self.tally = Tally()

    def __call__(self, games: int) -> None:
        self.tally = play_range(self.plan, range(games))
        assert self.tally.finished == games and self.plan.engine == "native"

    @property
    def length(self) -> float:
        return sum(turns * games for turns, games in self.tally.lengths.items()) / self.tally.finished


class Pyminion:
    """The same kingdom and strategies in the same seats, with its logging off."""

    def __init__(self) -> None:
        from pyminion.bots.examples import BigMoney, BigMoneyUltimate
        from pyminion.expansions import base
        from pyminion.game import Game

        logging.disable(logging.INFO)
        random.seed(SEED)
        kingdom = "cellar moat village workshop smithy militia throne_room market mine witch"
        cards = [getattr(base, name) for name in kingdom.split()]
        bots = [BigMoney(), BigMoneyUltimate()]
        self.game = Game(bots, [base.base_set], cards, random_order=False, log_stdout=False)
        self.games = self.turns = 0

    def __call__(self, games: int) -> None:
        for _ in range(games):
            self.game.play()
            self.games += 1
            self.turns += sum(player.turns for player in self.game.players)

    @property
    def length(self) -> float:
        return self.turns / self.games


class Catanatron:
    """Four of its `RandomPlayer`s, on a new map for each game. It gives a game up at 1,000 turns."""

    def __init__(self) -> None:
        self.games = self.turns = 0

    def __call__(self, games: int) -> None:
        from catanatron import Color, Game, RandomPlayer

        for _ in range(games):
            self.games += 1
            game = Game([RandomPlayer(color) for color in Color], SEED + self.games)
            game.play()
            self.turns += game.state.num_turns

    @property
    def length(self) -> float:
        return self.turns / self.games


def race(title: str, peer: Pyminion | Catanatron, game: ruledsl.Game, bots: list[str], least: int) -> Worker:
    """Reports turns a second beside a peer. Returns the worker that has invariants off."""
    off, on = (Worker(game, bots, invariants=kept) for kept in (False, True))
    sides = peer, off, on
    rounds = rates(*sides)
    theirs, *ours = ([rate * side.length for rate in each] for side, each in zip(sides, rounds, strict=True))
    for what, turns in zip(("without", "with"), ours, strict=True):
        ratio = statistics.median(mine / other for mine, other in zip(turns, theirs, strict=True))
        speeds = f"{statistics.median(turns):,.0f} to {statistics.median(theirs):,.0f} turns/s"
        label = f"{title}, {what} invariants"
        report(label, f"{ratio:.0f}x ({speeds})", f"{least}x", ratio >= least)
    return off


def islanders_speed() -> None:
    game, peer = ruledsl.load("islanders", players=4), Catanatron()
    off = race("islanders / Catanatron", peer, game, ["random"] * 4, ISLANDERS_LEAST_RATIO)
    report("turns in a game", f"{off.length:.0f}, and in Catanatron {peer.length:.0f}")


def speed() -> None:
    peer = Pyminion()
    off = race("fiefs / pyminion", peer, ruledsl.load("fiefs"), ["money", "expert"], LEAST_RATIO)
    off(off.tally.finished * 10)
    first, second = (off.tally.outcomes.get(seat, 0) / off.tally.finished for seat in (1, 2))
    report(f"money and expert win alone, of {off.tally.finished:,} games", f"{first:.1%} and {second:.1%}")
    report("turns in a game", f"{off.length:.1f}, and in pyminion {peer.length:.1f}")


def waits() -> None:
    """The cache has the grammar's tables, as it does after any command, but no code for the game."""
    with tempfile.TemporaryDirectory() as folder:
        shell.ruledsl("check", "pig", cache=folder)
        for name in (name for name in HOBBY_GAMES.split() if name in bundled_games.games()):
            check = shell.ruledsl("check", name, cache=folder)
            report(f"check {name}", str(check), f"{CHECK_SECONDS} s of CPU", check.cpu < CHECK_SECONDS)
            cost = shell.ruledsl("simulate", name, "--seed", str(SEED), cache=folder)
            report(
                f"first simulate {name}",
                str(cost),
                f"{SIMULATE_SECONDS} s of CPU",
                cost.cpu < SIMULATE_SECONDS,
            )


def agreement() -> None:
    """A difference between the two stops the run."""
    from tests.games.fiefs_peer import tables

    found = Counter[str]()
    for players in (2, 3, 4):
        for table in tables(range(players - 2, COMPARED_GAMES, 3), players):
            found.update(ended=int(table.play()), positions=table.positions)
    figure = f"{found['ended']} of {COMPARED_GAMES} games, {found['positions']:,} positions"
    enough = found["ended"] >= LEAST_COMPARED * COMPARED_GAMES
    report("fiefs agrees with pyminion to the end", figure, f"{LEAST_COMPARED:.0%}", enough)


def islanders_agreement() -> None:
    from tests.games.islanders_peer import tables

    found, departures = Counter[str](), Counter[str]()
    for players in (3, 4):
        for table in tables(range(players - 3, COMPARED_GAMES, 2), players):
            found.update(ended=int(table.play()), positions=table.positions)
            departures += table.departures
    figure = f"{found['ended']} of {COMPARED_GAMES} games, {found['positions']:,} positions"
    enough = found["ended"] >= LEAST_COMPARED * COMPARED_GAMES
    report("islanders agrees with Catanatron to the end", figure, f"{LEAST_COMPARED:.0%}", enough)
    for departure, times in sorted(departures.items()):
        report(f"  {departure}", f"{times} times")


def main(wanted: list[str]) -> int:
    parts = {part.__name__: part for part in (speed, islanders_speed, waits, agreement, islanders_agreement)}
    if unknown := set(wanted) - set(parts):
        print(f"There is no part called {min(unknown)}. There are: {', '.join(parts)}.", file=sys.stderr)
        return 2
    for name in wanted or parts:
        parts[name]()
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
