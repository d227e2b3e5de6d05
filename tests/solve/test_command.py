from textwrap import dedent

import pytest

from tests.solve import samples

OVERFLOW = """
game "Overflow" for 2 players
table has:
    pot: a number from 0 to 6, starting at 0
turn:
    roll 1d6 as face
    raise pot by face
    if pot is 6:
        end game, won by player
"""

STUCK = """
game "Stuck" for 1 player
turn:
    repeat:
        roll 1d6 as face
    until face is 7
    end game, won by player
"""

ENDLESS = 'game "Endless" for 2 players\nturn:\n    roll 1d6 as face\n    say "{face}"\n'


@pytest.fixture
def solving(cli, folder):
    def run(text, flags=""):
        (folder / "game.rules").write_text(dedent(text))
        return cli(f"solve game.rules {flags}")

    return run


def test_a_stall_is_told_and_can_be_replayed(cli):
    asked = "solve x_marks_the_spot --variant variant_2 --set island=9 --policy best"
    answer = cli(f"{asked} --json --seed 1 --record stall.json").json
    assert (answer["secures"], answer["error_bound"], answer["stalls_from_opening"]) == ([0, 0], 0, [1, 2])
    assert answer["states"] > answer["stall_count"] > 3 >= len(answer["stalls"])
    story = answer["stalls"][0]
    assert story["seat"] in (1, 2) and "treasure" in story["position"]
    assert set(story["events"][0]) >= {"text", "rule", "line"}
    assert cli("replay stall.json --json").json["events"] == story["lead_in"] + story["events"]
    told = cli(asked).out
    assert f"A stall: player {story['seat']} can keep this up" in told
    assert "That is the same position again." in told


def test_a_figure_without_a_bound_is_not_shown_as_exact(solving):
    told = " ".join(solving(samples.HIDE_OR_RUN, "--policy best --budget 1").out.split())
    assert "of at least 0.9999" in told and "exact" not in told
    assert "budget of 1 million steps" in told and "amount that is not known" in told
    assert solving(samples.HIDE_OR_RUN, "--policy best --budget 1 --json").json["error_bound"] is None


def test_the_distribution_of_lengths(solving):
    length = solving(samples.ROCK_PAPER_SCISSORS, "--json").json["length"]
    assert (length["mean"], length["stdev"]) == pytest.approx((1.5, 0.75**0.5))
    assert dict(length["distribution"]) == pytest.approx({n: 2 / 3**n for n in range(1, 20)})
    assert length["longer"] == pytest.approx(3**-19, rel=1e-4)


@pytest.mark.parametrize("policy", ["random", "best"])
def test_a_game_that_never_ends(solving, policy):
    assert "A deadlock" in solving(ENDLESS, f"--policy {policy}").out
    answer = solving(ENDLESS, f"--policy {policy} --json").json
    if policy == "random":
        assert (answer["never_ends"], answer["win_rate"], answer["length"]["mean"]) == (1, [0, 0], None)
    else:
        assert (answer["secures"], answer["error_bound"], answer["stall_count"]) == ([0, 0], 0, 2)


@pytest.mark.parametrize("policy", ["random", "best"])
def test_a_game_that_ends_in_setup(solving, policy):
    text = ENDLESS + "setup:\n    draw a player as lucky\n    end game, won by lucky\n"
    assert "0.500000" in solving(text, f"--policy {policy}").out


@pytest.mark.parametrize("policy", ["random", "best"])
def test_rules_that_fail_give_a_shortest_play_and_no_figures(solving, cli, policy):
    ran = solving(OVERFLOW, f"--policy {policy} --json --record failure.json")
    assert (ran.code, ran.json["turns"]) == (1, 2)
    assert "game.rules:7:" in ran.err
    assert cli("replay failure.json").code == 1


def test_a_turn_that_cannot_end_is_a_failure(solving):
    ran = solving(STUCK)
    assert ran.code == 1 and "never ends" in ran.err
    assert "(9,977 more lines)" in ran.out and ran.out.count("\n") < 40


def test_a_long_story_is_told_without_its_middle(solving):
    clock = "table has:\n    hour: a number from 0 to 399, starting at 0\n"
    clock += "turn:\n    set hour to (hour + 1) modulo 400\n"
    told = solving(f'game "Clock" for 1 player\n{clock}').out
    assert "more lines)" in told and told.count("\n") < 200


def test_a_stall_within_a_turn_does_not_count_that_turn_as_played(solving):
    assert (
        "can arise during turn 1: it is player 1's turn." in solving(samples.DITHERING, "--policy best").out
    )
    early = samples.DITHERING.replace("turn:", "setup:").replace("let player", "let player 1")
    told = solving(early.replace("    end game,", "turn:\n    end game,"), "--policy best").out
    assert "can arise during setup: " in told and "to move" not in told


@pytest.mark.parametrize(
    ("tie", "ways"),
    [
        ("end game, drawn", "a draw."),
        ("do nothing", "play that never ends."),
        ("if first is 1:\n        end game, drawn", "a draw, or to play that never ends."),
    ],
)
def test_only_what_can_happen_is_said_to_take_the_rest(solving, tie, ways):
    body = f"if first + second is 4:\n    end game, won by player 1\notherwise:\n    {tie}"
    assert f"it may go to {ways}" in solving(samples.secret(body), "--policy best").out


def test_only_digits_that_can_be_trusted_are_shown(solving, monkeypatch):
    monkeypatch.setattr("ruledsl.solve.random_play.DISTRIBUTION_WORK", 10_000)
    told = solving(samples.RARE, "--set need=20").out
    assert "exactly" not in told and told.count("wins   0.500000") == 2
    assert " 4.387390128076e+15\n" in told
    assert "Random play, exactly" in solving(samples.RARE, "--set need=3").out


def test_a_refusal_suggests_nothing_that_the_rules_forbid_or_that_changes_the_game(solving, cli):
    four = ENDLESS.replace("2 players", "4 players")
    for ran in (solving(four, "--policy best"), solving(four, "--max-states 1")):
        assert ran.code == 2 and "--players" not in ran.err
    hidden = cli("solve kuhn_poker --policy best").err
    assert hidden.endswith("and so does 'ruledsl simulate --bots hard'.\n") and "Try" not in hidden
    assert "partners" in cli("solve --help").out


def test_invariants_are_checked_in_every_state_unless_told_otherwise(solving):
    text = samples.ROCK_PAPER_SCISSORS + "invariant modest: player 2's pick is not 3\n"
    assert solving(text).code == 1
    assert solving(text, "--no-invariants").code == 0


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ("solve kuhn_poker --policy best", "hidden hands"),
        ("solve pig --players 3 --policy best", "has 3 players. Try --players 2."),
        ("solve pig --max-states 1000", "Try a smaller parameter with --set (goal)"),
        ("run kuhn_poker --bots perfect", "the bot 'perfect' cannot play, because"),
    ],
)
def test_a_refusal(cli, asked, reason):
    ran = cli(asked)
    assert ran.code == 2
    assert reason in ran.err and "simulate" in ran.err


def test_perfect_takes_a_seat_and_plays_alike_in_both_engines(cli):
    asked = "simulate pig --set goal=10 --bots perfect,random --games 200 --seed 3 --json"
    native, reference = cli(f"{asked} --jobs 2").json, cli(f"{asked} --jobs 1 --engine reference").json
    assert native["win_rate"] == reference["win_rate"]
    assert native["length"] == reference["length"]
    assert native["win_rate"][0] > 0.75
