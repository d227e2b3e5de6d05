"""Proof, faults that lie deep, and games that get stuck."""

import re

import pytest

from ruledsl import load
from ruledsl.testing import run_tests
from ruledsl.testing.difference.lockstep import Lockstep
from ruledsl.testing.difference.random_pairs import sample
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.search.proof import list_states
from ruledsl.testing.search.search_space import GameSpace
from ruledsl.testing.search.walker import Walker
from tests.testing.deep import BIG_METRIC, EXACT_COUNT, LONG, LONG_DEEP, lock
from tests.testing.samples import game, variant

PLENTY = 10**9


def listing(text):
    return list_states(GameSpace(game(text), 10_000, Hooks()), PLENTY)


def test_a_small_game_is_proved_and_a_large_one_only_searched(cli):
    small = cli("test well.rules --players 2 --set depth=4 --examples 10 --seed 1 --json").json
    assert small["proved"] and [each["method"] for each in small["by_setting"]] == ["proved"]
    game(lock(31, scored=True))
    large = cli("test game.rules --examples 2 --seed 1 --json").json
    assert large["ok"] and not large["proved"]
    assert [(each["method"], each["states"]) for each in large["by_setting"]] == [("searched", None)]
    assert "Searched, not proved: 1 of 1 setting\n" in cli("test game.rules --examples 2 --seed 1").out


def test_settings_that_were_never_tried_are_not_proved():
    report = run_tests(variant("add parameter idle is 0, from 0 to 900\n", players=2), examples=4, seed=1)
    assert report.ok and any(report.states) and not report.proved


@pytest.mark.parametrize("depth", [9, 24])
def test_a_lock_is_opened_by_listing(depth):
    [found] = run_tests(game(lock(depth)), examples=5, seed=1).failures
    assert (found.name, found.turns) == ("shut", depth)


@pytest.mark.parametrize("seed", range(3))
def test_a_clock_and_scores_do_not_hide_a_lock(seed):
    walker = Walker(GameSpace(game(lock(24, scored=True)), 10_000, Hooks()), seed)
    assert next(walker.roam(PLENTY)).found.name == "shut"


def test_an_invariant_that_looks_back_is_checked_on_every_history():
    # Both histories lead to one position, and only the second to be listed breaks the invariant.
    text = """\
game "Ways" for 1 player
table has:
    clock: a number from 0 to 3
action sneak:
    do nothing
turn:
    raise clock by 1
    if clock is 1:
        let player choose:
            option walk:
                do nothing
            option creep:
                do sneak
    if clock is 3:
        end game, won by player
invariant honest after each game:
    expect sneak never happened
"""
    found = listing(text)
    assert found.states is None and [each.found.name for each in found.failures] == ["honest"]


def test_a_metric_that_overflows_only_on_a_later_path_is_no_proof():
    text = """\
game "Sum" for 1 player
table has:
    clock: a number from 0 to 9
    stake: a number from 0 to 1
turn:
    raise clock by 1
    let player choose a number from 0 to 1 as bet
    set stake to bet
    if clock is 9:
        end game, won by player
metric total after each turn: stake * {}
"""
    assert listing(text.format(5)).states
    assert [each.found.name for each in listing(text.format(120_000_000)).failures] == ["total"]


def test_solve_fails_where_a_metric_overflows(cli):
    game(BIG_METRIC)
    ran = cli("solve game.rules")
    assert ran.code == 1 and "the metric overflows" in ran.out + ran.err


def test_a_turn_that_can_never_end_is_no_proof():
    trap = "rule spin when turn starts, if depth is 12:\n"
    trap += "    repeat:\n        roll 1d2 as again\n    until again is 3\n"
    assert [each.found.kind for each in listing(lock(31) + trap).failures] == ["endless"]


def test_a_deadlock_is_told_as_a_story(cli, folder):
    (folder / "exact.rules").write_text(EXACT_COUNT, "utf-8")
    ran = cli("test exact.rules --players 2 --set home_stretch=8 --examples 20 --seed 1 --record story.json")
    assert ran.code == 0 and re.search(r"\nPassed, but .*a game can get stuck for ever.\n$", ran.out)
    assert "STUCK in turn" in ran.out and "player 2's place is 58" in ran.out
    assert cli("replay story.json").code == 0


def test_the_shortest_way_into_a_deadlock_is_found_by_listing():
    text = lock(31).replace(
        "    raise clock by 1\n", "    if depth is 5:\n        end turn\n    raise clock by 1\n"
    )
    stuck = run_tests(game(text), examples=5, seed=1).deadlock
    assert (stuck.turns, stuck.position) == (5, "clock is 5; depth is 5")


DOOMED = """\
game "Slope" for 1 player
table has:
    height: a number from 0 to 9, starting at 9
turn:
    if height is 9:
        let player choose:
            option stop:
                end game, won by player
            option slide:
                lower height by 1
    otherwise:
        lower height by 1, not below 2
"""


def test_a_deadlock_is_told_both_where_it_begins_and_where_play_comes_to_rest(cli, folder):
    (folder / "slope.rules").write_text(DOOMED, "utf-8")
    out = cli("test slope.rules --examples 5 --seed 1").out
    assert "STUCK in turn 1 " in out and "\n6 turns later, height is 2.\n" in out


DRIFT = """\
game "Drift" for 1 player
table has:
    lamps: a number from 0 to 3, starting at 3
    days: a number from 0 to 1000000
    noise: a number from 0 to 1000
    shore: a number from 0 to 1
define player is safe: shore is 1
turn:
    raise days by 1
    roll 1d1000 as pips
    set noise to pips
    if lamps is above 0 and pips is above 600:
        set shore to 1
    lower lamps by 1, not below 0
rule landfall when turn ends, if player is safe:
    end game, won by player
"""


def test_games_that_do_not_end_are_no_plain_pass_though_nothing_proves_them_stuck(cli, folder):
    (folder / "drift.rules").write_text(DRIFT, "utf-8")
    command = "test drift.rules --examples 5 --seed 1 --max-turns 300"
    out = cli(f"{command} --record story.json").out
    assert re.search(r"\nPassed, but [\d,]+ of [\d,]+ random games did not end.\n$", out)
    assert "UNFINISHED in turn 300 " in out and "STUCK" not in out
    assert "Here shore is 0; lamps is 0; days is 300" in out
    assert "  drift.rules:15: rule landfall when turn ends, if player is safe:\n" in out
    assert "cut off after 300 turns" in cli("replay story.json").out
    found = cli(f"{command} --json").json
    assert found["deadlock"] is None and found["cut_off"]["turns"] == 300


HIDDEN = """\
game "Needle" for 1 player
table has:
    right: a number from 0 to 9
    clock: a number from 0 to 9
    noise: a number from 0 to 1000
turn:
    raise clock by 1
    roll 1d1000 as pips
    set noise to pips
    let player choose a number from 1 to 1000 as high
    let player choose a number from 1 to 1000 as low
    if high is 700 + clock and low is 300 + clock:
        raise right by 1
    if clock is 5:
        end game, won by player
invariant unfound: right is below 5
"""


def test_a_strategy_leads_the_search():
    wise = "strategy wise:\n    prefer 700 + clock as high\n    prefer 300 + clock as low\n"
    assert not run_tests(game(HIDDEN + wise), examples=5, seed=1).ok


def test_a_named_bot_leads_the_search():
    def knowing(view):
        knowing.asked += 1
        return view.values["clock"] + (700 if knowing.asked % 2 else 300)

    knowing.asked = 0
    assert run_tests(game(HIDDEN), examples=1, seed=1).ok
    assert [each.name for each in run_tests(game(HIDDEN), examples=1, seed=1, bots=knowing).failures] == [
        "unfound"
    ]


def test_diff_finds_a_rule_that_fires_once_in_thousands_of_games(folder):
    (folder / "long.rules").write_text(LONG, "utf-8")
    (folder / "long_deep.rules").write_text(LONG_DEEP, "utf-8")
    space = Lockstep(load("long.rules"), load("long_deep.rules"), 10_000, Hooks())
    node, games, _ = sample(space, 20 * PLENTY, 1)
    assert (node.turns, node.found.contrasts[0].what) == (27, "player 1's wood") and games > 100
