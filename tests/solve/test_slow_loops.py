"""Games with a loop that play leaves so seldom that plain floats lose the answer."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import ruledsl
from ruledsl.solve import elimination, linear, rational
from ruledsl.solve.best_play import Matchup
from ruledsl.solve.graph import Graph
from tests.solve import mazes, samples
from tests.solve.samples import game
from tests.solve.test_best import assert_proved, mix


def rare(need, text=samples.RARE):
    return game(text.replace("need is 12", f"need is {need}"))


def wait_for_sixes(need):
    """The first player's chance, and the mean and deviation of the length, from the generating function."""
    p, q = Fraction(1, 6), Fraction(5, 6)
    even_less_odd = (-p) ** need * (1 + p) / (2 - q * (-p) ** need)
    variance = (1 - (2 * need + 1) * q * p**need - p ** (2 * need + 1)) / (q * p**need) ** 2
    return (1 - even_less_odd) / 2, (1 - p**need) / (q * p**need), float(variance) ** 0.5


def assert_within_errors(solved, need):
    first, mean, stdev = wait_for_sixes(need)
    assert abs(Fraction(solved.win_rate[0]) - first) <= solved.errors.rates
    assert abs(Fraction(solved.mean) - mean) <= solved.errors.mean
    assert abs(solved.stdev - stdev) <= solved.errors.stdev


@pytest.fixture(autouse=True)
def short_distributions(monkeypatch):
    monkeypatch.setattr("ruledsl.solve.random_play.DISTRIBUTION_WORK", 10_000)


@pytest.mark.parametrize("need", [2, 12, 20, 100])
def test_random_play_keeps_its_digits(need):
    solved = ruledsl.solve_random(rare(need))
    assert_within_errors(solved, need)
    assert solved.errors.rates < 1e-12 and solved.errors.stdev < 1e-11 * solved.stdev


@pytest.mark.parametrize("direct", [0, 500])
def test_without_elimination_the_errors_are_owned_up_to_or_the_game_is_refused(monkeypatch, direct):
    monkeypatch.setattr(linear, "DIRECT_COMPONENT", direct)
    monkeypatch.setattr(elimination, "MOST_WORK", 0)
    monkeypatch.setattr(elimination, "DENSE_STATES", 0)
    solved = ruledsl.solve_random(rare(12))
    assert_within_errors(solved, 12)
    assert solved.errors.rates > 1e-8
    with pytest.raises(ruledsl.Unsolvable, match="cannot be worked out to three digits"):
        ruledsl.solve_random(rare(20))


def test_lengths_that_no_float_holds_are_refused():
    with pytest.raises(ruledsl.Unsolvable, match="can last so long"):
        ruledsl.solve_random(rare(450))


def test_a_slow_loop_within_a_turn():
    body = samples.RARE.partition("turn:\n")[2].replace("    ", "        ", 1).replace("\n    ", "\n        ")
    solved = ruledsl.solve_random(
        rare(25, samples.RARE.partition("turn:\n")[0] + f"turn:\n    repeat:\n{body}")
    )
    assert (solved.win_rate[0], solved.mean, solved.stdev) == pytest.approx((1, 1, 0), abs=1e-12)
    assert solved.lengths == pytest.approx({1: 1}, abs=1e-12)


def test_a_tiny_spread_of_lengths_is_not_lost():
    solved = ruledsl.solve_random(
        game("""
        game "Nearly fixed" for 1 player
        table has:
            left: a number from 0 to 101, starting at 100
        setup:
            roll 1d200 as first
            if first is 1:
                roll 1d200 as second
                if second is 1:
                    roll 1d500 as third
                    if third is 1:
                        raise left by 1
        turn:
            lower left by 1
            if left is 0:
                end game, won by player
        """)
    )
    assert solved.stdev == pytest.approx((5e-8 * (1 - 5e-8)) ** 0.5, rel=1e-6)


@pytest.mark.parametrize("dense", [0, 30])
def test_elimination_against_a_full_matrix(monkeypatch, dense):
    monkeypatch.setattr(elimination, "DENSE_STATES", dense)
    chance = np.random.default_rng(dense)
    steps, leaks, given = chance.random((60, 60)) * (chance.random((60, 60)) < 0.06), *chance.random((2, 60))
    totals = steps.sum(axis=1) + leaks
    steps /= totals[:, None]
    system = elimination.Elimination(sparse.csr_array(steps), leaks / totals, ruledsl.Effort())
    assert system.expected(given) == pytest.approx(np.linalg.solve(np.eye(60) - steps, given), rel=1e-11)
    assert system.visits(given) == pytest.approx(np.linalg.solve(np.eye(60) - steps.T, given), rel=1e-11)


@pytest.mark.parametrize("need", [6, 20])
def test_best_play_of_pure_chance(need):
    solved, first = ruledsl.solve_best(rare(need), ruledsl.Effort(budget=100)), wait_for_sixes(need)[0]
    assert_proved(solved, first, 1 - first)
    assert not solved.out_of_budget


def test_a_choice_that_pays_too_seldom_for_a_float_is_found_and_played():
    shot = game(samples.LONG_SHOT)
    assert_proved(ruledsl.solve_best(shot), 1)
    assert mix(ruledsl.Match(shot)) == [0, 1]


def test_fractions_that_outgrow_the_budget_leave_a_true_lower_bound(monkeypatch):
    monkeypatch.setattr(rational, "_SUM_STEPS", 5_000)
    solved = ruledsl.solve_best(rare(20), ruledsl.Effort(budget=4))
    assert solved.out_of_budget and max(solved.secures) < 1e-9 and solved.error_bound > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_fractions_against_sweeps(seed):
    effort = ruledsl.Effort(budget=20)
    graph = Graph(game(mazes.rules(mazes.maze(seed, ("first", "second", "roll")))), effort)
    matchup = Matchup(graph, effort)
    nodes = np.flatnonzero(np.diff(graph.firsts))
    for side in matchup.sides:
        swept = matchup.values(side).lower
        loop = rational.StrategyIteration(matchup.plan, nodes, side, swept, lambda steps: None)
        values, _ = loop.solve(np.zeros(graph.size, int))
        assert [float(values[node]) for node in nodes] == pytest.approx(swept[nodes], abs=1e-9)
