"""The cases of cases.py that are about the bundled games. The others have tests of their own.

Whole commands take too long here, so each test goes straight to the part that decides.
"""

import pytest

from ruledsl import load
from ruledsl.testing import run_scenarios
from ruledsl.testing.difference.lockstep import Lockstep
from ruledsl.testing.difference.random_pairs import sample
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.search.search_space import GameSpace
from ruledsl.testing.search.walks import playout
from tests.testing import cases


@pytest.fixture(autouse=True)
def files(folder):
    cases.write_files()


def statuses(name):
    return {each.name: each.status for each in run_scenarios(load(f"{name}.rules"))}


def test_a_forgotten_guard_fails_its_scenario():
    failed = [name for name, status in statuses("forgot_almost_home").items() if status == "failed"]
    assert any("almost_home" in name for name in failed)


@pytest.mark.parametrize("name", ["teams", "longer_route"])
def test_scenarios_go_on_guarding_a_sound_variant(name):
    found = list(statuses(name).values())
    assert "failed" not in found and 2 * found.count("passed") > len(found)


def test_a_failure_shows_the_height_that_a_define_read():
    space = GameSpace(load("hides_value.rules"), 10_000, Hooks())
    ends = (playout(space, space.start(), seed, 2_000).found for seed in range(20))
    assert any("height" in label for label, _ in next(filter(None, ends)).values)


def test_a_longer_match_leads_with_the_game_that_is_won():
    space = Lockstep(load("x_marks_the_spot"), load("best_of_three.rules"), 10_000, Hooks())
    first = sample(space, 10**8, 1).found.found.contrasts[0]
    assert first.base.startswith("won") and first.variant == "not over"


def test_states_do_not_hide_a_sunken_hat():
    assert cases.CHECKS["hat_by_states"]("", 1)
