"""Fiefs beside pyminion. `python -m benchmarks.hobby_games agreement` compares 200 games."""

from collections import Counter

import pytest

import ruledsl

pytest.importorskip("pyminion")

from tests.games.fiefs_peer import KINGDOM, names, tables


def test_options_positions_and_winners_are_those_of_pyminion():
    played = Counter()
    for table in tables(range(8), players=3):
        assert table.play()
        played += table.played
    assert set(played) == set(names(KINGDOM)) - {"meadow"}


def test_the_strategies_fare_as_those_of_pyminion_do():
    result = ruledsl.simulate(ruledsl.load("fiefs"), 2000, bots=["money", "expert"], seed=1, jobs=1)
    # Shared wins count for both here, and add some 0.7% to each.
    assert result.win_rate == pytest.approx((0.079, 0.928), abs=0.02)
    assert result.length.mean == pytest.approx(33.6, abs=0.3)
