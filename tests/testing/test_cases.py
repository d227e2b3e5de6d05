"""One seed of each case of cases.py that no other test has, with a small search."""

import pytest

from tests.testing import cases

SMALL = {
    "hat_by_states": "",
    "best_of_three": "--players 2",
    "hides_value": "--players 2 --set home_stretch=8",
    "forgot_almost_home": "--players 2 --set home_stretch=8",
    "teams": "--set home_stretch=8",
    "longer_route": "--players 2 --set island=30 --set safe_landing=false",
}


@pytest.mark.parametrize("name", SMALL)
def test_the_result_is_right(name):
    cases.write_files()
    assert cases.CHECKS[name](name, 1, "--examples", "2", *SMALL[name].split())
