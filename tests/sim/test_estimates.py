"""The intervals, against scipy and against exact values over many seeds."""

import numpy as np
import pytest
from scipy import stats

import ruledsl
from ruledsl.lab import wording
from ruledsl.lab.comparison import Blocks, differences
from ruledsl.lab.measures import measures, seat_advantage
from ruledsl.sim import estimates
from ruledsl.sim.batches import play_range
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import make_plan

# Of Quicksand, and of its variant `shorter`, under random play.
WINS, LENGTHS = (0.519656, 0.530340), (31.5605, 24.6713)


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def about_95(hits):
    """Within three and a half standard errors."""
    return abs(np.mean(hits) - 0.95) < 3.5 * (0.95 * 0.05 / len(hits)) ** 0.5


@pytest.fixture(scope="module")
def games():
    return ruledsl.load("quicksand"), ruledsl.load("quicksand", ["shorter"])


def test_rates_and_means_agree_with_scipy():
    for among, level in ((1, 0.95), (5, 0.99)):
        expected = stats.binomtest(7, 40).proportion_ci(level, "wilson")
        assert estimates.rate(7, 40, among).ci == pytest.approx(list(expected))
        values = [3, 9, 4, 4, 12, 7]
        expected = stats.ttest_1samp(values, 0).confidence_interval(level)
        assert estimates.mean(values, among).ci == pytest.approx(list(expected))


def test_a_difference_of_rates_is_newcombes():
    # His example (a), of 1998: 56 of 70 against 48 of 80.
    assert estimates.rate_difference((48, 80), (56, 70)).ci == pytest.approx([0.0524, 0.3339], abs=1e-4)


def test_intervals_cover_the_exact_figures_95_times_in_100(games):
    program = games[0].program
    tallies = [play_range(make_plan(games[0], seed=seed), range(300)) for seed in range(1500)]
    known = measures(program)
    assert about_95([covers(known["win_rate_1"].of(tally), WINS[0]) for tally in tallies])
    assert about_95([covers(known["length"].of(tally), LENGTHS[0]) for tally in tallies])
    edges = [estimates.advantages(tally.outcomes, tally.games, (1, 2))[0] for tally in tallies]
    assert about_95([covers(edge, WINS[0] - 0.5) for edge in edges])
    assert np.mean([covers(seat_advantage(program, tally), WINS[0] - 0.5) for tally in tallies]) > 0.935


def test_the_intervals_of_a_comparison_hold_together(games):
    truths = {
        "win_rate_1": WINS[1] - WINS[0],
        "win_rate_2": WINS[0] - WINS[1],
        "length": LENGTHS[1] - LENGTHS[0],
    }
    together, lengths = [], []
    for seed in range(150):
        plans = [make_plan(game, seed=seed) for game in games]
        rows = [[play_range(plan, range(n, n + 10)) for n in range(0, 200, 10)] for plan in plans]
        found = differences([Blocks("", game.program, row) for game, row in zip(games, rows, strict=True)])
        known = [each for each in found if each.measure.name in truths]
        together.append(all(covers(each.estimate, truths[each.measure.name]) for each in known))
        columns = [([tally.length.total for tally in row], [10] * 20) for row in rows]
        lengths.append(covers(estimates.paired_difference(*columns), truths["length"]))
    assert np.mean(together) >= 0.95
    assert about_95(lengths)


@pytest.mark.parametrize("likeness", [-0.9, 0, 0.9])
def test_a_paired_difference_covers_however_the_two_hang_together(likeness):
    draws = np.random.default_rng(1).multivariate_normal(
        [0, 30], [[1e4, 1e4 * likeness], [1e4 * likeness, 1e4]], (2000, 40)
    )
    ones = [1] * 40
    assert about_95(
        [covers(estimates.paired_difference((a, ones), (b, ones)), 30) for a, b in draws.swapaxes(1, 2)]
    )


def test_many_looks_at_one_game_count_as_one_game():
    """Each game has 50 turns that all say the same."""
    random = np.random.default_rng(2)
    found = [estimates.ratio(50 * random.normal(1, 1, 30), [50] * 30) for _ in range(2000)]
    assert about_95([covers(each, 1) for each in found])


def test_a_few_games_prove_nothing():
    assert not estimates.paired_difference(([0], [1]), ([1], [1])).clear
    assert estimates.paired_difference(([0] * 9, [1] * 9), ([0] * 9, [1] * 9)).high > 0.2
    assert not estimates.advantages({1: 3}, 3, (1, 2))[0].clear
    assert estimates.mean([]) is None
    assert estimates.mean([4]).ci is None


@pytest.mark.parametrize(
    ("estimate", "scale", "text"),
    [
        (Estimate(0.5196, 0.5098, 0.5294), "share", "52.0% (51.0% to 52.9%)"),
        (Estimate(-0.0001, -0.05, 0.05), "points", "0 points (-5 to +5)"),
        (Estimate(1234.5, 1200, 1269), "number", "1,234 (1,200 to 1,269)"),
        (Estimate(3.0), "number", "3.0 (too few games)"),
    ],
)
def test_figures_have_the_places_that_their_intervals_bear_out(estimate, scale, text):
    assert wording.figure(estimate, scale) == text


def test_the_mean_length_of_very_few_games_has_no_negative_bound():
    played = ruledsl.simulate(ruledsl.load("quicksand"), 2, seed=3)
    assert played.length.stdev > played.length.mean / 8 and played.length.ci[0] == 0
