"""The two-player pirate games against brute force. Their lengths are too close for sampling to tell apart."""

import pytest

import ruledsl
from ruledsl.solve import solve_random
from tests.games.pirates import Pirates

KNOWN = [
    ("", {}, 58.6146, 33.441),
    ("", {"safe_landing": True}, 58.9801, 33.678),
    ("variant_1", {}, 139.6688, 79.504),
    ("variant_2", {}, 60.8867, 34.916),
    ("variant_3", {}, 60.4559, 34.618),
    ("open_battle", {}, 73.5487, 45.573),
    ("variant_1 variant_2", {}, 142.0128, None),
    ("half_speed", {}, 60.1292, None),
]


def agreed_length(variants, parameters):
    """The mean and standard deviation, once the rule files and the enumerator are seen to give the same."""
    solved = solve_random(ruledsl.load("x_marks_the_spot", variants.split(), parameters=parameters))
    assert solved.win_rate == pytest.approx((0.5, 0.5), abs=1e-8)
    assert round(solved.never_ends, 6) == 0
    assert (solved.mean, solved.stdev) == pytest.approx(
        Pirates(variants.split(), **parameters).length(), rel=1e-7
    )
    return solved.mean, solved.stdev


@pytest.mark.parametrize(("variants", "parameters", "mean", "stdev"), KNOWN)
def test_the_known_lengths(variants, parameters, mean, stdev):
    found_mean, found_stdev = agreed_length(variants, parameters)
    assert round(found_mean, 4) == mean
    assert stdev is None or round(found_stdev, 3) == stdev


@pytest.mark.parametrize(
    ("variants", "parameters"),
    [
        ("variant_1", {"island": 4, "safe_landing": True}),
        ("variant_2", {"island": 7, "safe_landing": True}),
        ("variant_1 open_battle half_speed", {"island": 4}),
    ],
)
def test_other_routes_and_stacks(variants, parameters):
    agreed_length(variants, parameters)
