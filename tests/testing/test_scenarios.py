"""How scenarios are played, and which of them a variant inherits."""

import pytest

from ruledsl import load
from ruledsl.testing import run_scenarios
from tests.testing.samples import variant


def own(*lines, header="for 2 players"):
    text = f"add scenario mine {header}:\n" + "".join(f"    {line}\n" for line in lines)
    return run_scenarios(variant(text))[-1]


def inherited(changes):
    return run_scenarios(variant(changes))[0]


def test_a_missed_expect_gives_the_story_the_line_and_the_values():
    result = own("when player 1 chooses rope", "expect player 1's rung is 2")
    assert (result.status, result.turns, result.failure.site.span.line) == ("failed", 1, 5)
    assert result.failure.values == (("player 1's rung", "1"),)
    assert [move.option for move in result.moves] == ["rope"]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["when player 1 chooses climb"], "after the last 'when', chance must settle 1d4 (1, 2, 3 or 4)"),
        (["when player 2 chooses rope"], "before this line, player 1 must choose climb or rope"),
        (
            ["given player 1's rung is 5", "when player 1 chooses rope", "when player 2 chooses rope"],
            "this answer is never used: the game is over before it",
        ),
    ],
)
def test_a_gap_fails_a_scenario_in_its_own_file(lines, reason):
    result = own(*lines, "expect player 1's ropes is at least 0")
    assert (result.status, result.reason) == ("failed", reason)


@pytest.mark.parametrize("forced", [[], ["when player 1 chooses climb"]])
def test_a_forced_decision_may_be_written_or_left_out(forced):
    result = own("given player 1's ropes is 0", *forced, "when 1d4 rolls 3", "expect player 1's rung is 3")
    assert result.status == "passed"


def test_scenarios_have_default_parameters_unless_they_state_their_own():
    text = """\
add scenario by_default for 2 players:
    expect depth is 6
add scenario stated for 3 players:
    set depth to 4
    expect depth is 4 and the count of every player is 3
"""
    results = run_scenarios(variant(text, parameters={"depth": 8}, players=2))
    assert [each.status for each in results] == ["passed"] * 3


def test_an_inherited_scenario_that_plays_through_must_hold():
    result = inherited("add rule tired, before escape, when turn ends:\n    set player's rung to 0\n")
    assert (result.name, result.status) == ("a_slip", "failed")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ("add rule wind when turn starts:\n    roll 1d6 as gust\n", "chance must settle 1d6"),
        ("remove option climb\n", "'climb'"),
        ("add invariant not_three: every player's rung is not 3\n", "the given position is impossible"),
    ],
)
def test_an_inherited_scenario_may_cease_to_apply(changes, reason):
    result = inherited(changes)
    assert result.status == "skipped" and reason in result.reason


def test_a_scenario_can_be_removed_by_name():
    assert len(run_scenarios(load("well.rules"))) == 1
    assert run_scenarios(variant("remove scenario a_slip\n")) == []
