"""The figures of random play that docs/internals/known-figures.md lists, within sampling error.

The two-player pirate games are in test_pirates_exactly.py.
"""

from math import sqrt

import pytest

import ruledsl

ERRORS = 4
"""Standard errors that a figure may be off by."""


def play(name, games, *variants, players=None, max_turns=10_000, **parameters):
    game = ruledsl.load(name, variants, parameters=parameters, players=players)
    return ruledsl.simulate(game, games, seed=1, jobs=1, max_turns=max_turns, invariants=False)


def share(known, result):
    return pytest.approx(known, abs=ERRORS * sqrt(known * (1 - known) / result.games))


def assert_wins(result, *rates):
    assert result.win_rate == tuple(share(rate, result) for rate in rates)


def assert_length(result, mean, known_error=0.0):
    error = sqrt(result.length.stdev**2 / result.games + known_error**2)
    assert result.unfinished == 0
    assert result.length.mean == pytest.approx(mean, abs=ERRORS * error)


def assert_spread(result, stdev):
    fourth = sum(games * (length - result.length.mean) ** 4 for length, games in result.lengths.items())
    error = sqrt((fourth / result.games - stdev**4) / result.games) / (2 * stdev)
    assert result.length.stdev == pytest.approx(stdev, abs=ERRORS * error)


@pytest.mark.parametrize(
    ("variants", "first", "mean", "stdev"),
    [([], 0.519656, 31.5605, 8.149), (["shorter"], 0.530340, 24.6713, 6.001)],
)
def test_quicksand(variants, first, mean, stdev):
    result = play("quicksand", 150_000, *variants)
    assert_wins(result, first, 1 - first)
    assert_length(result, mean)
    assert_spread(result, stdev)


def test_quicksand_for_four():
    result = play("quicksand", 100_000, players=4)
    assert_wins(result, 0.2756, 0.2582, 0.2413, 0.2249)
    assert_length(result, 54.290, 0.006)


@pytest.mark.parametrize(
    ("variants", "players", "mean"),
    [([], 4, 72.70), (["variant_3"], 4, 77.29), (["variant_3", "two_ships"], 2, 75.52)],
)
def test_four_pirate_ships(variants, players, mean):
    result = play("x_marks_the_spot", 40_000, *variants, players=players)
    assert_wins(result, *[1 / players] * players)
    assert_length(result, mean, 0.05)


def test_chutes_and_ladders():
    assert_length(play("chutes_and_ladders", 300_000), 39.225122)


def test_pig():
    assert_wins(play("pig", 300_000, goal=20), 0.530815, 1 - 0.530815)


def test_craps():
    result = play("craps", 2_000_000)
    assert_wins(result, 244 / 495)
    assert result.draw_rate == share(251 / 495, result)
    assert_length(result, 3.375758)


def test_shut_the_box():
    assert_wins(play("shut_the_box", 50_000), 0.023724)


def test_tic_tac_toe():
    result = play("tic_tac_toe", 300_000)
    assert_wins(result, 737 / 1260, 121 / 420)
    assert result.draw_rate == share(8 / 63, result)


def test_kuhn_poker():
    result = play("kuhn_poker", 1_000_000)
    assert_wins(result, 0.5625, 0.4375)
    gain = result.metrics["seat_1_gain"]
    assert gain.mean == pytest.approx(0.125, abs=ERRORS * gain.stdev / sqrt(result.games))


def test_goofspiel():
    result = play("goofspiel", 300_000, cards=4)
    assert_wins(result, 29 / 72, 29 / 72)
    assert result.draw_rate == share(7 / 36, result)


def test_goose():
    result = play("goose", 200_000, max_turns=600)
    assert_wins(result, 0.393625, 0.379985)
    assert result.unfinished / result.games == share(0.226390, result)
    assert result.draw_rate == 0


def test_ur():
    assert_wins(play("ur", 100_000, pieces=2), 0.524257, 1 - 0.524257)


@pytest.mark.parametrize("players", [1, 3])
def test_first_orchard(players):
    result = play("first_orchard", 200_000, players=players)
    assert_wins(result, *[0.738222] * players)
    assert result.draw_rate == share(1 - 0.738222, result)
