"""Islanders beside Catanatron. `python -m benchmarks.hobby_games islanders_agreement` compares 200 games."""

from collections import Counter

import pytest

pytest.importorskip("catanatron")

from catanatron.models.enums import ActionType

from tests.games.islanders_peer import tables


def test_moves_positions_and_winners_are_those_of_catanatron():
    made, departures = Counter(), Counter()
    for table in tables(range(4), players=4):
        assert table.play()
        made += table.made
        departures += table.departures
    assert set(made) == {kind.value for kind in ActionType} - {"DISCARD"}  # That is part of the roll.
    assert departures["the longest road awarded otherwise"]
