"""The slips of faulty/, on one seed. benchmarks/testing.py tries ten, and the slow ones too."""

import pytest

from ruledsl import load
from tests.testing.faults import FAULTS, games_to_find, path_of

SLOW = {"drifting_in_a_clash", "four_in_a_pit"}


@pytest.mark.parametrize("name", [name for name in FAULTS if name not in SLOW])
def test_the_search_finds_it_at_default_settings(name):
    assert games_to_find(load(path_of(name)), FAULTS[name], seed=1) is not None


def test_sinking_without_a_floor_loses_the_hat_at_once(cli):
    ran = cli("test quicksand --set lowest=0 --examples 10 --seed 1 --json")
    [failure] = ran.json["failures"]
    assert (ran.code, failure["name"], failure["turns"], failure["players"]) == (1, "hat_stays_on", 1, 2)
    assert "0" in failure["values"].values()
