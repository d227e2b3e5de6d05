"""`test`, `diff` and `--watch`, as a designer meets them."""

import itertools
import textwrap

import pytest
import watchfiles

from ruledsl import load
from ruledsl.testing import run_scenarios
from tests.testing.samples import ROPE_ON_A_LEDGE, WELL, game, variant

TEST = "test variant.rules --examples 10"


def test_a_failure_is_told_with_its_line_and_values(cli):
    variant(ROPE_ON_A_LEDGE)
    ran = cli(f"{TEST} --seed 1")
    assert ran.code == 1
    assert "FAILED ropes_never_return, in turn 3 (2 players)\n  1. Player 1's turn.\n" in ran.out
    assert "25 |     expect player's ropes is at most player's earlier ropes" in ran.out
    assert (
        "In turn 3, these ran:\n    well.rules:11: option climb\n    variant.rules:3: rule ledge\n\n"
        in ran.out
    )
    assert " of 10 settings)\n" in ran.out
    assert ran.out.endswith("Failed: ropes_never_return.\n")
    assert ran.err == "Shortening the story of ropes_never_return, which fails.\n"


def test_a_built_in_failure_goes_by_its_property(cli):
    variant("add rule spare when turn starts:\n    raise player's ropes by 1\n")
    said = cli("test variant.rules --examples 1 --seed 1").out
    assert "FAILED values_stay_in_range, in turn 1 (2 players)" in said
    assert "in spare, player 1's ropes becomes 3" in said and "Failed: values_stay_in_range" in said


def test_the_json_of_test(cli):
    variant(ROPE_ON_A_LEDGE)
    report = cli(f"{TEST} --seed 1 --json").json
    [failure] = report["failures"]
    assert (report["ok"], report["examples"], failure["name"], failure["turns"]) == (
        False, 10, "ropes_never_return", 3
    )  # fmt: skip
    assert set(failure["events"][0]) >= {"text", "rule", "line"}
    assert report["coverage"]["rules"] == {"reached": 2, "total": 2}


def test_a_recorded_story_replays_to_the_same_failure(cli, folder):
    variant(ROPE_ON_A_LEDGE)
    story = cli(f"{TEST} --seed 1 --json --record story.json").json["failures"][0]["events"]
    (folder / "variant.rules").unlink()
    replayed = cli("replay story.json --json")
    assert replayed.code == 1 and replayed.json["events"] == story


def test_a_pass_leaves_no_record_and_no_litter(cli, folder):
    ran = cli("test well.rules --examples 5 --seed 1 --record story.json")
    assert ran.code == 0 and ran.out.endswith("Passed.\n") and "was not written" in ran.err
    assert {path.name for path in folder.iterdir()} <= {"well.rules", "march.rules", "cache"}


@pytest.fixture
def drawn_seed(monkeypatch):
    """The failure database is read only without --seed, so the seed that is drawn is fixed instead."""
    monkeypatch.setattr("ruledsl.testing.report.new_seed", lambda: 1)


def test_a_failure_is_tried_first_until_it_is_mended(cli, drawn_seed):
    def remembered(more=""):
        report = cli(f"{TEST} --json {more}").json
        return report["examples"], [each["remembered"] for each in report["failures"]]

    variant(ROPE_ON_A_LEDGE)
    assert remembered("--seed 1") == (10, [False])
    assert remembered() == (0, [True])
    assert remembered("--seed 1") == (10, [False])
    variant("# An edit that moves every line.\n" + ROPE_ON_A_LEDGE)
    assert "a failure from last time is still there" in cli(TEST).out
    variant("")
    assert remembered() == (10, [])
    variant(ROPE_ON_A_LEDGE)
    assert remembered() == (0, [True])


@pytest.mark.parametrize(
    "junk",
    ["", "[]", '{"version": 1, "failures": [[2, {}, [[1]]]]}', '{"version": 1, "failures": [[9, {}, []]]}'],
)
def test_a_damaged_failure_database_is_ignored(cli, folder, drawn_seed, junk):
    variant("add invariant low: every player's rung is below 4\n", players=2)
    cli(f"{TEST} --seed 1")
    [kept] = (folder / "cache/failures").iterdir()
    kept.write_text(junk)
    assert cli(f"{TEST} --json").json["examples"] == 10


def test_what_was_not_reached_or_does_not_apply_is_listed(cli):
    wind = "add rule wind when turn starts:\n    roll 1d2 as gust\n    if gust is 3:\n        end turn\n"
    variant(f"remove rule escape\n{wind}replace option climb:\n    do nothing\n")
    ran = cli("test variant.rules --examples 2 --max-turns 50 --seed 1")
    assert ran.code == 0
    assert "a_slip does not apply: this answer is never used" in ran.out
    assert "Never reached:\n    variant.rules:6: the branch 'if gust is 3'" in ran.out
    assert ran.out.endswith(
        "Passed, but 1 of 1 scenario did not run, and no game ever ended. Can the game end at all?\n"
    )


def test_a_mistake_in_a_scenario_stops_it_from_starting(cli):
    variant("add scenario typo for 2 players:\n    when player 1 chooses clmb\n    expect depth is 6\n")
    ran = cli(TEST)
    assert ran.code == 2 and ran.err.startswith("variant.rules:4:27: error")


@pytest.mark.parametrize("stack", ["variant.rules", "well.rules --variant variant.rules"])
def test_diff_shows_the_text_and_the_play(cli, stack):
    variant("set depth to 7\n")
    ran = cli(f"diff {stack} --seed 1 --record play.json")
    assert ran.code == 0
    assert "  - parameter depth is 6, from 4 to 8\n  + parameter depth is 7, from 4 to 8\n" in ran.out
    assert "They differ in turn 3 (2 players). No shorter play does." in ran.out
    assert cli("replay play.json --json").json["turns"] == 3


def test_diff_says_how_hard_it_looked(cli):
    variant("add rule echo when turn starts, if player's rung is 9:\n    end turn\n")
    said = cli("diff variant.rules --examples 5 --seed 1").out
    assert said.endswith(
        "10 of 10 settings.\n\nBut these lines of the variant never ran:\n  variant.rules:3: rule echo\n"
    )
    assert "No difference in play was found.\nTried, in " in said and "3 players, depth=8" in said
    found = cli("diff variant.rules --examples 5 --seed 1 --json").json
    assert (found["differs"], found["turns"], found["events"]) == (False, None, [])
    assert f"{found['searched']['steps']:,} steps" in said


def test_diff_needs_a_variant(cli):
    ran = cli("diff well.rules")
    assert ran.code == 2 and "Name a variant" in ran.err


def test_diff_suggests_a_variant_in_place_of_set(cli, folder):
    ran = cli("diff well.rules --set depth=7")
    assert ran.code == 2
    (folder / "changed.rules").write_text(textwrap.dedent(ran.err.split("--set:\n")[1]))
    assert load("changed.rules").parameters == {"depth": 7}


def test_diff_says_when_dice_could_not_be_matched(cli):
    variant("replace option climb:\n    roll 2d2 as pips\n    raise player's rung by pips, not above depth\n")
    said = cli("diff variant.rules --seed 1").out
    assert "The dice differ in turn 1 (2 players), and could not be matched." in said
    assert "rung goes" not in said and "Player 1's rung" not in said


@pytest.fixture
def editor(monkeypatch):
    """Makes the next edit whenever --watch starts to wait, and presses Ctrl-C after the last."""

    def start(*edits, refuse=False):
        left, real = list(edits), watchfiles.watch

        def watch(*folders, **options):
            if refuse and folders:
                raise OSError("OS file watch limit reached")
            if not left:
                raise KeyboardInterrupt
            left.pop(0)()
            yield from itertools.islice(real(*folders, **{**options, "rust_timeout": 1, "step": 1}), 20)
            pytest.fail("the edit was not noticed")

        monkeypatch.setattr(watchfiles, "watch", watch)

    return start


def test_check_watches_the_bases_too_and_outlives_a_missing_file(cli, folder, editor):
    variant("")
    base, own = folder / "well.rules", folder / "variant.rules"
    editor(
        lambda: base.write_text(WELL.replace("by pips", "by pipz")),
        lambda: base.write_text(WELL),
        lambda: own.rename(folder / "away"),
        lambda: (folder / "away").rename(own),
    )
    ran = cli("check variant.rules --watch")
    summaries = [line for line in ran.out.splitlines() if line.startswith("variant.rules: ")]
    assert ["error" in line for line in summaries] == [False, True, False, False]
    assert (ran.code, ran.err.count("Watching for changes"), ran.err.count("there is no game")) == (0, 5, 1)


@pytest.mark.parametrize("refuse", [False, True], ids=["events", "no watches left"])
def test_test_watches_a_rule_being_mended(cli, editor, refuse):
    variant(ROPE_ON_A_LEDGE)
    editor(lambda: variant(""), refuse=refuse)
    ran = cli(f"{TEST} --seed 1 --watch")
    assert ran.out.index("Failed: ropes_never_return.") < ran.out.index("Passed.")


def test_watch_cannot_print_json(cli):
    assert cli("check well.rules --watch --json").code == 2


BANNERS = """\
game "Banners" for 1 player
deck army:
    flag: 1 copy, abilities "rallies"
    drum: 1 copy, abilities "stirs, loud"
    tower: 1 copy, abilities "tall":
        while in camp:
            modifier on might: might + 3
    ghost: 1 copy, abilities "unseen"
ability loud
ability tall
ability unseen
ability rallies:
    while in field:
        modifier on might: might + 1
ability stirs:
    while in field:
        modifier on might: might + 2
table has:
    stock: a pile of army, starting full, seen by none
    field: a pile of army, seen by all
    camp: a pile of army, seen by all
    score: a number from 0 to 9
decklist home for camp:
    tower: 1 copy
define might: 1
turn:
    put a drum from stock into camp
    put a flag from stock into field
    set score to might
    put every card in field into stock
    end game, drawn
"""


def test_abilities_that_never_run_are_covered_once_they_are_in_force(cli):
    game(BANNERS)
    found = cli("test game.rules --examples 1 --seed 1 --json").json["coverage"]
    assert found["abilities"] == {"reached": 4, "total": 6}
    assert [each["name"] for each in found["unreached"]] == ["unseen", "stirs"]
    game(BANNERS + "scenario beat for 1 player:\n    given field holds a drum\n    expect might is 6\n")
    assert "stirs" in [each.name for each in run_scenarios(load("game.rules"))[0].reached]
