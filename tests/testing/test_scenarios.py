"""How scenarios are played, and which of them a variant inherits."""

import pytest

from ruledsl import load
from ruledsl.testing import run_scenarios
from tests.testing.samples import WELL, game, variant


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
        ('replace option climb:\n    roll 1d6 as pips\n    say "{pips}"\n', "never used"),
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


WIND = """\
add rule wind when turn starts:
    roll 1d6 as gust
    if gust is below {calm}:
        lower player's rung by 1, not below 0
"""
NO_ROPE = """
scenario no_rope_left for 2 players:
    given player 1's ropes is 0
    when 1d4 rolls 3
    expect player 1's rung is 3

scenario turns_go_round for 2 players:
    when player 1 chooses rope
    when player 2 chooses climb
    when 1d4 rolls 3
    when player 1 chooses rope
    expect player 1's rung is 2 and player 2's rung is 3

scenario both_at_the_bottom for 2 players:
    expect the count of every player is 2

scenario the_top for 2 players:
    given player 1's rung is 4
    when player 1 chooses climb
    when 1d4 rolls 2
    expect the winner is player 1
"""


def guards(changes, seats=""):
    game(WELL + NO_ROPE, "guarded")
    return {each.name: each for each in run_scenarios(variant(changes, of=f"guarded{seats}"))}


def test_a_new_die_may_fall_any_way_that_bears_the_scenario_out():
    result = inherited(WIND.format(calm=6))
    assert result.status == "passed" and [move.option for move in result.moves] == ["6", "climb", "1"]
    result = inherited(WIND.format(calm=7))
    assert result.status == "failed" and "however the new decisions and dice go" in result.reason


def test_a_new_throw_of_an_old_die_need_not_take_the_answer():
    assert inherited(WIND.format(calm=4).replace("1d6", "1d4")).status == "passed"


def test_an_answer_is_not_put_off_until_it_happens_to_fit():
    slip = (
        "replace option climb:\n    roll 1d4 as pips\n    raise player's rung by pips - 1, not above depth\n"
    )
    assert guards(slip)["no_rope_left"].status == "failed"


@pytest.mark.parametrize("more", ["", WIND.format(calm=2)])
@pytest.mark.parametrize("seats", ["", " for 4 players"])
def test_a_choice_where_there_was_none_fails_and_names_the_line(more, seats):
    result = guards(f"replace option rope:\n    raise player's rung by 1\n{more}", seats)["no_rope_left"]
    assert result.status == "failed" and "no choice but climb, and now they may choose rope" in result.reason
    assert (result.failure.cause.span.file, result.failure.cause.span.line) == ("variant.rules", 3)
    assert str(result.failure).endswith("remove scenario no_rope_left")


def test_removing_a_scenario_is_no_cure_for_an_invariant_that_it_breaks():
    failure = inherited("add invariant high after each turn:\n    expect player's rung is above 2\n").failure
    assert failure.name == "high" and "If the change is meant" not in failure.advice
    assert "Only if its position can no longer arise" in failure.advice


def test_a_missed_expect_gives_the_size_of_each_pile():
    cards = "add deck pack:\n    gem: 2 copies\nadd each player has:\n    bag: a pile of pack, seen by all\n"
    lines = "    given player 2's bag holds a gem\n    expect every player's bag is empty\n"
    result = run_scenarios(variant(f"{cards}add scenario mine for 2 players:\n{lines}"))[-1]
    assert result.failure.values == (("player 1's bag's size", "0"), ("player 2's bag's size", "1"))


def test_at_another_table_a_scenario_guards_what_the_old_rules_bear_out_there():
    results = guards("", " for 4 players")
    assert [name for name, each in results.items() if each.status != "passed"] == ["both_at_the_bottom"]
    assert results["both_at_the_bottom"].reason == "it is for 2 players, not 4"
    slip = (
        "replace option rope, if player's ropes is above 0:\n    raise player's rung by 2, not above depth\n"
    )
    assert guards(slip, " for 4 players")["turns_go_round"].status == "failed"


def test_a_default_that_moves_within_its_range_is_only_a_setting():
    result = guards("set depth to 8\n")["the_top"]
    assert (result.status, result.adapted) == ("passed", ("with depth=6",))
    assert guards("set depth to 8\nremove rule escape\n")["the_top"].status == "failed"


@pytest.mark.parametrize("claim", ["player 1 is safe", "every player is safe", "player 1's reach is 9"])
def test_a_failure_shows_the_values_behind_a_define(claim):
    defines = """\
add define player's reach: player's rung + player's ropes
add define player is safe: player's reach is at least depth
"""
    result = run_scenarios(variant(f"{defines}add scenario mine for 2 players:\n    expect {claim}\n"))[-1]
    shown = {("player 1's reach", "2"), ("player 1's rung", "0"), ("player 1's ropes", "2")}
    assert shown <= set(result.failure.values)


def test_a_slip_on_top_of_a_variant_with_a_new_die_fails():
    variant(WIND.format(calm=2), name="windy")
    slip = "add rule tired, before escape, when turn ends:\n    set player's rung to 0\n"
    assert run_scenarios(variant(slip, of="windy"))[0].status == "failed"
