"""Intervals against scipy's, and the bars of the histogram."""

import random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from scipy import stats

from ruledsl.bots.quantiles import student
from ruledsl.cli.terminal.figures import bins
from ruledsl.sim.intervals import Mean, wilson
from ruledsl.sim.tally import Sums


def sums(sample):
    return Sums(len(sample), sum(sample), sum(each * each for each in sample))


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 50), (3, 50), (50, 50), (5196, 10_000)])
def test_wilson(hits, trials):
    assert wilson(hits, trials) == pytest.approx(
        tuple(stats.binomtest(hits, trials).proportion_ci(method="wilson"))
    )


def test_student():
    for freedom in [*range(1, 40), 1000, 10**15]:
        assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=5e-5)


@pytest.mark.parametrize("count", [2, 5, 200])
def test_the_interval_of_a_mean(count):
    sample = random.Random(count).choices(range(-50, 90), k=count)
    assert Mean.of(sums(sample)).ci == pytest.approx(
        tuple(stats.ttest_1samp(sample, 0).confidence_interval())
    )


def test_a_small_spread_among_large_values_is_not_lost():
    assert Mean.of(sums([10**9 - 1, 10**9, 10**9 + 1])).stdev == 1


def test_too_small_a_sample():
    assert (Mean.of(sums([])), Mean.of(sums([4]))) == (Mean(None, None, None), Mean(4, None, None))


@seed(1)
@settings(max_examples=40, database=None, deadline=None)
@given(st.dictionaries(st.integers(0, 30) | st.integers(0, 10**9), st.integers(1, 10**6), min_size=1))
def test_each_bar_holds_the_games_that_its_label_says(lengths):
    bars = bins(lengths)
    assert len(bars) <= 17
    assert sum(games for _, games in bars) == sum(lengths.values())
    for label, games in bars:
        ends = [int(end.replace(",", "")) for end in label.split(" to ")]
        assert games == sum(count for length, count in lengths.items() if ends[0] <= length <= ends[-1])
