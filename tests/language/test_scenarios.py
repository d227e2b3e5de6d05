"""Where a scenario starts, and when it expects."""

import pytest

from ruledsl.diagnostics import RulesError
from ruledsl.testing.scenarios import run_scenarios
from tests.language.kit import sources

GAME = """
game "Laps" for 2 players
table has:
    laps: a number from 0 to 99
    deals: a number from 0 to 99
round:
    raise deals by 1
    {opening}
    repeat 3 times:
        phase lap:
            take one turn each
            raise laps by 1
    end game, drawn
turn:
    roll 1d2 as face
scenario s for 2 players{start}:
    when 1d2 rolls {rolls}
    expect {expected}
"""


def result(start, rolls, expected, opening=""):
    text = GAME.format(start=start, rolls=", ".join("1" * rolls), expected=expected, opening=opening)
    return run_scenarios(sources(text))[0]


@pytest.mark.parametrize(
    ("start", "rolls", "expected"),
    [
        ("", 2, "laps is 0 and deals is 0"),
        ("", 6, "laps is 2 and game is not over"),
        (", from setup", 3, "laps is 1 and deals is 1"),
        (", from lap", 2, "laps is 1 and deals is 0"),
        (", from lap", 6, "laps is 3 and game is not over"),
    ],
)
def test_starts_and_ends(start, rolls, expected):
    assert result(start, rolls, expected).status == "passed"
    assert result(start, rolls, "laps is 50").status == "failed"


def test_a_name_that_a_scenario_skips_is_never_read_as_zero():
    opening = "note deals as before"
    assert result("", 2, "laps is 0", opening).status == "passed"
    assert "cannot go on without 'before'" in result("", 3, "laps is 1", opening).reason
    with pytest.raises(RulesError, match="depends on 'before'"):
        result(", from lap", 2, "laps is 1", opening)
    with pytest.raises(RulesError, match="Did you mean 'lap'"):
        result(", from lapp", 2, "laps is 1")
