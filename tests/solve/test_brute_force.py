"""The solver against a few lines of brute force, on random games with chance, loops and secret choices."""

from functools import cache

import numpy as np
import pytest

import ruledsl
from ruledsl.solve import value_iteration
from ruledsl.solve.best_play import Matchup
from ruledsl.solve.strategy import Strategy
from ruledsl.solve.values import scratch_for
from tests.solve import mazes
from tests.solve.samples import game

EFFORT = ruledsl.Effort(budget=2)
seeds = pytest.mark.parametrize("seed", [*range(12), 106, 182])


@cache
def made(seed):
    spots = mazes.maze(seed) if seed % 4 else mazes.maze(seed, ("first", "second", "roll"))
    return spots, game(mazes.rules(spots))


def spots_of(graph, nodes):
    (slot,) = (each.slot for each in graph.program.variables if each.name == "spot")
    return graph.states(nodes)[:, slot].tolist()


@seeds
def test_random_play(seed):
    spots, maze = made(seed)
    solved, ended = ruledsl.solve_random(maze), mazes.at_random(spots)
    first, second, drawn, shared = ended.sum(axis=0)
    assert solved.win_rate == pytest.approx((first + shared, second + shared), abs=1e-10)
    assert (solved.draw_rate, solved.never_ends) == pytest.approx((drawn, 1 - ended.sum()), abs=1e-10)
    shares, lengths = ended.sum(axis=1) / ended.sum(), np.arange(1, len(ended) + 1)
    assert solved.mean == pytest.approx(shares @ lengths)
    assert solved.stdev == pytest.approx((shares @ (lengths - solved.mean) ** 2) ** 0.5)
    assert [solved.lengths.get(length, 0) for length in range(1, 20)] == pytest.approx(shares[:19], abs=2e-9)


@seeds
def test_stalls(seed):
    spots, maze = made(seed)
    found, wanted = ruledsl.find_stalls(maze), [mazes.stalls(spots, seat) for seat in (0, 1)]
    assert (found.positions, found.count) == (len(mazes.reachable(spots)), len(wanted[0] | wanted[1]))
    assert found.by_seat == tuple(map(len, wanted))
    assert bool(found.stories) == bool(found.count)
    assert all(loop.values["spot"] in wanted[loop.seat - 1] for loop in found.stories)


def test_the_mazes_have_stalls_for_either_seat_and_for_neither():
    found = {tuple(bool(mazes.stalls(made(seed)[0], seat)) for seat in (0, 1)) for seed in range(12)}
    assert found >= {(False, False), (True, False), (False, True)}


@seeds
def test_the_bot_secures_the_figure_and_nothing_can_secure_more(seed):
    spots, maze = made(seed)
    solved, strategy = ruledsl.solve_best(maze, EFFORT), Strategy(maze, EFFORT)
    graph = strategy.graph
    for seat in (0, 1):
        decisions = np.flatnonzero(graph.seats == seat)
        states = graph.states(decisions).tolist()
        mixes = {}
        for spot, state in zip(spots_of(graph, decisions), states, strict=True):
            # Player 2 is asked once for each secret choice of player 1's, and must not be swayed by it.
            assert mixes.setdefault(spot, strategy.weights(state)) == strategy.weights(state)
        assert mazes.guaranteed(spots, seat, mixes)[0] >= solved.secures[seat] - 1e-9

        matchup, values = Matchup(graph, EFFORT), mazes.payoffs(seat)
        found = matchup.values(seat)
        reached = spots_of(graph, graph.positions)
        values[reached] = found.lower[graph.positions]
        assert values[0] == pytest.approx(solved.secures[seat], abs=1e-12)
        gains = (mazes.step(spots, seat, values) - values)[reached]
        assert gains == pytest.approx(0, abs=1e-8 if found.converged else 1e-5)
    if not solved.out_of_budget:
        assert solved.error_bound < 1e-9


@pytest.mark.parametrize("levels", [2, 3, 10, 10**9])
def test_tables_of_secret_choices_against_linear_programming(levels):
    """Few levels make many ties, which is where the simplex method goes wrong."""
    chance = np.random.default_rng(levels)
    for _ in range(40):
        rows, columns = chance.integers(1, 14, 2).tolist()
        table = chance.integers(0, levels, (rows, columns)) / (levels - 1)
        cells, room = np.arange(table.size, dtype=np.int32), scratch_for(rows, columns)
        lower, upper = (
            value_iteration.matrix_game_bound(table.ravel(), cells, rows, columns, columns, 1, side, room)
            for side in (False, True)
        )
        assert 0 <= upper - lower < 1e-11
        assert lower == pytest.approx(mazes.table_value(table), abs=1e-8)
