"""How fast games are played: beside OpenSpiel, plain C and the reference, on two cores, and from the shell.

Each ratio is the median over rounds in which the two sides take turns, so a busy machine slows both alike.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ruledsl
from benchmarks import shell
from ruledsl.scheduling.executors import cores
from ruledsl.sim.batches import EngineName, play_range
from ruledsl.sim.simulation import make_plan

ROUNDS = 7
ROUND_SECONDS = 0.2
SEED = 1

Player = Callable[[int], object]
"""Plays so many games."""

missed: list[str] = []


def report(what: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{what:<54} {figure:<44} {verdict}".rstrip(), flush=True)
    if not met:
        missed.append(what)


def rates(
    *players: Player, clock: Callable[[], float] = time.process_time, seconds: float = ROUND_SECONDS
) -> list[list[float]]:
    """For each player, its games a second in each round."""

    def rate(player: Player, games: int) -> float:
        started = clock()
        player(games)
        return games / max(clock() - started, 1e-6)

    def sized(player: Player) -> int:
        player(1)
        games = 10
        while (found := rate(player, games)) * seconds > 5 * games:
            games *= 4
        return max(1, int(found * seconds))

    sizes = [sized(player) for player in players]
    rounds = [
        [rate(player, size) for player, size in zip(players, sizes, strict=True)] for _ in range(ROUNDS)
    ]
    return [list(column) for column in zip(*rounds, strict=True)]


def compare(what: str, ours: list[float], theirs: list[float], least: float | None = None) -> None:
    ratio = statistics.median(mine / other for mine, other in zip(ours, theirs, strict=True))
    speeds = f"{statistics.median(ours):,.0f} to {statistics.median(theirs):,.0f} games/s"
    figure = f"{ratio:.{2 if ratio < 3 else 1}f}x ({speeds})"
    report(what, figure, "" if least is None else f"{least:g}x", least is None or ratio >= least)


def engine(name: str, *, invariants: bool, which: EngineName = "native") -> Player:
    """The work of one `simulate` worker, tally and all."""
    plan = make_plan(ruledsl.load(name, players=2), seed=SEED, engine=which, invariants=invariants)

    def play(games: int) -> int:
        tally = play_range(plan, range(games))
        assert tally.finished == games and plan.engine == which
        return tally.wins(0)

    return play


def open_spiel(name: str) -> Player:
    """One simulation with N rollouts is N random games in C++, with no Python between them."""
    import pyspiel

    if name == "goofspiel":
        game = pyspiel.convert_to_turn_based(pyspiel.load_game("goofspiel", {"num_cards": 13}))
    else:
        game = pyspiel.load_game(name)
    state = game.new_initial_state()
    if state.is_chance_node():
        state.apply_action(state.legal_actions()[0])

    def play(games: int) -> None:
        evaluator = pyspiel.RandomRolloutEvaluator(games, SEED)
        pyspiel.MCTSBot(game, evaluator, 2.0, 1, 100, False, SEED, False).mcts_search(state)

    return play


def beside_open_spiel() -> None:
    for name, least in (("pig", 6), ("goofspiel", 4), ("tic_tac_toe", 3)):
        theirs, off, on = rates(
            open_spiel(name), engine(name, invariants=False), engine(name, invariants=True)
        )
        compare(f"{name} / OpenSpiel, without invariants", off, theirs, least)
        compare(f"{name} / OpenSpiel, with invariants", on, theirs)


def beside_c() -> None:
    compiler = shutil.which(os.environ.get("CC", "cc"))
    if compiler is None:
        report("pig / plain C", "not measured: there is no C compiler")
        return
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "pig.so"), Path(__file__).with_name("pig.c")
        subprocess.run(
            [compiler, "-O3", "-march=native", "-shared", "-fPIC", "-o", library, source], check=True
        )
        pig = ctypes.CDLL(str(library)).pig
    pig.argtypes, pig.restype = (ctypes.c_uint64, ctypes.c_int64), ctypes.c_int64
    native = engine("pig", invariants=False)
    assert pig(SEED, 50_000) == native(50_000), "the two do not play the same games"
    compare("pig / plain C, without invariants", *rates(native, lambda games: pig(SEED, games)), least=0.5)


def beside_reference() -> None:
    for name in ("quicksand", "x_marks_the_spot"):
        both = engine(name, invariants=True), engine(name, invariants=True, which="reference")
        compare(f"{name} / the reference, with invariants", *rates(*both), least=100)


def on_two_cores() -> None:
    if cores() < 2:
        report("two cores / one", "not measured: there is one core")
        return
    game = ruledsl.load("quicksand")

    def with_jobs(jobs: int) -> Player:
        return lambda games: ruledsl.simulate(game, games, seed=SEED, jobs=jobs)

    both = rates(with_jobs(2), with_jobs(1), clock=time.perf_counter, seconds=0.7)
    compare("quicksand on two cores / one", *both, least=1.7)


def simulated(games: int, cache: str) -> tuple[float, float]:
    """The seconds, and the megabytes at the peak, of a whole `ruledsl simulate`."""
    cost = shell.ruledsl("simulate", "quicksand", "--games", str(games), cache=cache)
    return cost.clock, cost.megabytes


def from_the_shell() -> None:
    with tempfile.TemporaryDirectory() as cache:
        seconds, peak = simulated(100_000, cache)
        report("100,000 games of quicksand from the shell, first run", f"{seconds:.2f} s, {peak:.0f} MB")
        runs = [simulated(100_000, cache) for _ in range(5)]
        seconds, peak = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
        figure = f"{seconds:.2f} s, {peak:.0f} MB"
        report("the same with a warm cache", figure, "2 s, 250 MB", seconds < 2 and peak < 250)
        seconds, longer = simulated(5_000_000, cache)
        report("5,000,000 games", f"{seconds:.2f} s, {longer:.0f} MB", "no growth", longer < peak * 1.05)


def main() -> int:
    for part in (beside_open_spiel, beside_c, beside_reference, on_two_cores, from_the_shell):
        part()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
