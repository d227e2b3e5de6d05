"""What the search finds, what it reaches, and how short it makes the story."""

import pytest

from ruledsl import RuledslError, load
from ruledsl.machine.generator import Generator
from ruledsl.native.runtime import jit
from ruledsl.testing import Cancelled, run_tests
from ruledsl.testing.coverage import live
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.ranges import Ranges
from ruledsl.testing.search.breadth import more_settings
from ruledsl.testing.search.random_games import RandomSampler
from ruledsl.testing.search.search_space import GameSpace
from ruledsl.testing.search.walks import explore
from tests.testing.samples import ROPE_ON_A_LEDGE, game, told, variant


def run(rules, examples=10, **more):
    return run_tests(rules, examples=examples, **{"seed": 1, **more})


def names(counters):
    return [(each.kind, each.name) for each in counters]


def test_sound_rules_pass_with_every_player_count_and_both_ends_of_a_range():
    report = run(load("well.rules"))
    assert report.ok and {report.status(each) for each in report.properties} == {"passed"}
    tried = {(each.players, each.parameters.get("depth")) for each in report.settings}
    assert tried >= {(2, None), (3, None), (2, 4), (2, 8), (3, 4), (3, 8)}
    assert report.coverage.counts() == {"rule": (1, 1), "option": (2, 2), "branch": (2, 2)}


RACE = """\
game "Race" for 1 player
parameter goal is 30, from 2 to {top}
table has:
    far: a number from 0 to 2000, starting at 0
turn:
    roll 1d2 as pips
    raise far by pips
    if far is at least goal:
        end game, won by player
"""


def test_every_setting_is_tried_when_there_are_few():
    ranges = Ranges(variant("add parameter wet is false\n"))
    assert len(set(more_settings(ranges, (), 200, 1))) == ranges.count == 2 * 5 * 2


def test_every_value_is_tried_when_every_setting_is_too_many():
    ranges = Ranges(variant("".join(f"add parameter {name} is 0, from 0 to 20\n" for name in "xyz")))
    chosen = more_settings(ranges, (), 200, 1)
    assert len(chosen) < ranges.count
    values = {change for setting in chosen for change in setting.changes}
    assert values >= {(name, value) for name in "xyz" for value in range(1, 21)}


def test_a_wide_range_is_tried_near_the_numbers_in_the_rules():
    slip = "rule slip when turn starts, if goal - 1 is 700:\n    lower far by 1\n"
    [found] = run(game(RACE.format(top=1000) + slip)).failures
    assert found.settings.parameters == {"goal": 701}


def test_a_setting_with_a_rule_of_its_own_is_searched_in_depth():
    rare = """\
rule gamble when turn starts, if goal is 17:
    roll 1d100 as luck
    roll 1d100 as fate
    if luck is 37 and fate is 11:
        lower far by 100
"""
    [found] = run(game(RACE.format(top=20).replace("is 30", "is 10") + rare), examples=64).failures
    assert (found.name, found.settings.parameters) == ("gamble", {"goal": 17})


def test_a_rule_that_a_setting_rules_out_is_not_sought_there():
    rules = variant(
        'add rule odd, after escape, when turn ends, if depth is 7 and player\'s rung is 1:\n    say "Odd."\n'
    )
    for depth, expected in ((6, {"escape"}), (7, {"escape", "odd"})):
        lines = live(rules.changed(parameters={"depth": depth}).program)
        assert {each.name for each in lines if each.kind == "rule"} == expected


def test_a_possibility_is_sought_with_settings_that_few_examples_leave_out():
    claim = "possibility exact after a game: far is goal and goal * goal is 289\n"
    assert run(game(RACE.format(top=30) + claim), examples=1).ok


def test_a_long_story_takes_a_parameter_that_makes_it_much_shorter():
    claim = "invariant exact after each game:\n    expect far is goal\n"
    [found] = run(game(RACE.format(top=30) + claim), examples=2).failures
    assert (found.settings.parameters, found.turns) == ({"goal": 2}, 2)


def test_metrics_are_worked_out():
    metric = "add metric pace after each game: 6 / player 2's rung rounded down\n"
    [found] = run(variant(metric, players=2), examples=2).failures
    assert (found.property, found.name, found.turns) == ("values_stay_in_range", "pace", 3)


def test_what_is_fixed_stays_fixed():
    report = run(load("well.rules", players=3, parameters={"depth": 5}))
    assert [(each.players, each.parameters) for each in report.settings] == [(3, {"depth": 5})]


def test_a_story_is_the_shortest_with_the_plainest_settings():
    [found] = run(variant(ROPE_ON_A_LEDGE)).failures
    assert (found.name, found.turns, found.shortest) == ("ropes_never_return", 3, True)
    assert (found.settings.players, found.settings.parameters) == (2, {})
    assert "Player 1 chooses rope." in told(found.events)
    assert found.failure.site.span.source.strip().startswith("expect player's ropes")
    assert sorted(value for _, value in found.failure.values if value.isdecimal()) == ["1", "2"]


def test_a_story_keeps_the_settings_that_it_needs():
    rule = "add rule a_crowd when turn starts, if depth is 8 and the count of every player is 3:"
    [found] = run(variant(f"{rule}\n    raise player's ropes by 1\n")).failures
    assert (found.settings.players, found.settings.parameters, found.turns) == (3, {"depth": 8}, 1)


def test_the_end_of_a_long_game_is_reached_and_the_way_there_is_shortened():
    [found] = run(variant("add invariant no_rest: player 1 is not rested\n", "march")).failures
    # Fair dice take about 199 turns, and twos alone 149.
    assert found.turns == 149


@pytest.mark.parametrize(
    ("broken", "statement"),
    [
        ("values_stay_in_range", "raise player's ropes by 1"),
        ("values_stay_in_range", "set player's ropes to 1 / player's rung rounded down"),
        ("decisions_have_options", "let player choose another player whose rung is 9 as friend"),
        ("chains_end", "repeat:\n        roll 1d4 as again\n    until again is 5"),
        ("rules_can_be_followed", "note the player with the highest rung as leader"),
    ],
)
def test_built_in_properties(broken, statement):
    report = run(variant(f"add rule slip when turn starts:\n    {statement}\n", players=2), examples=1)
    [found] = (each for each in report.failures if each.kind == "built-in")
    assert (found.property, found.name, found.turns) == (broken, "slip", 1)
    assert [each.name for each in report.properties if report.status(each) == "failed"] == [broken]


def test_a_loop_is_one_failure_whichever_of_its_rules_meets_the_limit():
    loop = "".join(
        f"add rule from_{here}, after rest, when player lands on {here}:\n    move player to {there}\n"
        for here, there in ((1, 2), (2, 1))
    )
    assert [each.property for each in run(variant(loop, "march")).failures] == ["chains_end"]


def test_different_faults_are_told_apart_shortest_first():
    report = run(variant(ROPE_ON_A_LEDGE + "add invariant low: every player's rung is below 4\n"))
    assert (report.failures[0].name, report.failures[0].turns) == ("low", 1)
    both = run(variant(ROPE_ON_A_LEDGE + "add invariant roped: every player's ropes is above 0\n"), 60)
    assert {each.name for each in both.failures} == {"roped", "ropes_never_return"}


def test_a_range_with_a_value_that_does_not_compile():
    changes = "add table has:\n    buckets: a number from 5 to depth, starting at 5\n"
    [found] = run(variant(changes)).failures
    assert found.property == "every_setting_compiles" and "depth=4" in found.failure.message


def test_a_possibility_fails_unless_play_from_setup_shows_it():
    changes = """\
add table has:
    flooded: a mark
add possibility a_flood: flooded
add scenario given_a_flood for 2 players:
    given table is flooded
    when player 1 chooses rope
    expect flooded
"""
    [found] = run(variant(changes, players=2, parameters={"depth": 4})).failures
    assert (found.kind, found.name, found.record) == ("possibility", "a_flood", None)
    assert "every position was tried" in found.failure.message


def test_an_unseen_possibility_is_undecided_while_another_failure_stands():
    report = run(variant(ROPE_ON_A_LEDGE + "add possibility flying: a player's rung is 9\n"))
    assert report.undecided == ("flying",) and [each.name for each in report.failures] == [
        "ropes_never_return"
    ]


STREAK = """\
game "Streak" for 1 player
table has:
    run: a number from 0 to 20, starting at 0
turn:
    roll 1d6 as face
    if face is run modulo 6 + 1:
        raise run by 1
    otherwise:
        end game, lost
invariant short: run is below 14
"""


def test_steering_reaches_what_fair_play_never_would():
    # Fourteen given throws in a row: once in 78 billion games, and a loaded die is no help.
    [found] = run(game(STREAK), examples=60).failures
    assert (found.name, found.turns) == ("short", 14)


def test_exploration_stops_when_its_steps_are_spent():
    space = GameSpace(load("march.rules"), 10_000, Hooks())
    assert list(explore(space, 1, 500)) == [] and 500 <= space.steps < 600


def test_a_failure_in_native_play_is_played_again_alike():
    space = GameSpace(variant(ROPE_ON_A_LEDGE), 10_000, Hooks())
    node = next((sampler := RandomSampler(space, 5)).failures(1_000))
    chance = Generator.stream(5, sampler.played - 1, 0)
    throws = [answer.value for answer in node.answers() if answer.question[0] < 0]
    assert throws and throws == [1 + chance.weighted([1] * 4) for _ in throws]
    assert space.narrated(node).failure.name == "ropes_never_return"


def test_it_works_without_native_code(monkeypatch):
    def refuse():
        raise jit.NativeUnavailable("not here")

    monkeypatch.setattr(jit, "require", refuse)
    assert run(load("well.rules")).random_games == 0
    assert [each.turns for each in run(variant(ROPE_ON_A_LEDGE), 40).failures] == [3]


def test_coverage_lists_what_nothing_reached_by_line():
    changes = """\
add table has:
    night: a mark
add rule owl when turn starts, if night:
    if player is rested:
        say "Hoo."
add rule leap, after rest, when player lands on a space from 1 to 2:
    put player on 4
add scenario at_night for 1 player:
    given table is night
    when 1d2 rolls 1
    expect player 1 is on 4
"""
    coverage = run(variant(changes, "march")).coverage
    assert names(coverage.unreached) == [("space", "3"), ("branch", "if player is rested")]
    assert names(coverage.scenarios_only) == [("rule", "owl")]
    assert (coverage.unreached[1].site.span.file, coverage.unreached[1].site.span.line) == (
        "variant.rules",
        6,
    )


def test_a_game_that_never_ends_is_cut_off():
    report = run(variant("remove rule escape\n"), max_turns=2**30, examples=1)
    assert report.ok and report.unfinished == report.random_games > 0


def test_games_that_stall_do_not_use_up_the_search():
    pit = """\
game "Pit" for 1 player
table has:
    stuck: a mark
turn:
    roll 1d2 as luck
    if luck is 1:
        mark table as stuck
    if stuck is false:
        end game, won by player
"""
    sampler = RandomSampler(GameSpace(game(pit), 10_000, Hooks()), 1)
    assert list(sampler.failures(30_000)) == []
    # At 10,000 turns for each that stalls, the turns would run out after about 240 games.
    assert sampler.played > 2_000 and 0.4 < sampler.unfinished / sampler.played < 0.6


def test_a_seed_decides_the_whole_run():
    rules = variant(ROPE_ON_A_LEDGE)
    assert run(rules, seed=7).as_json() == run(rules, seed=7).as_json()


def test_a_short_story_is_the_same_whatever_the_seed():
    rules = variant(ROPE_ON_A_LEDGE)
    assert len({run(rules, seed=seed).failures[0].events for seed in range(3)}) == 1


def test_progress_is_told_and_the_search_can_be_stopped():
    stages = []
    with pytest.raises(Cancelled):
        run(load("well.rules"), progress=lambda *told: stages.append(told), cancelled=lambda: len(stages) > 3)
    assert stages == [(done, 10, "Playing") for done in range(4)]


@pytest.mark.parametrize("bad", [{"examples": 0}, {"max_turns": 0}, {"seed": -1}, {"seed": "1"}])
def test_bad_arguments(bad):
    with pytest.raises(RuledslError, match="whole number"):
        run_tests(load("well.rules"), **bad)
