"""`play`, with a script at the keyboard."""

import re

from ruledsl import Record, run
from tests.play.samples import RACE, STEPS, game_of


def chosen(path):
    return [(choice.player, choice.option) for choice in Record.read(path).choices]


def test_a_typo_is_asked_again_and_undo_takes_a_choice_back(cli):
    typed = "undo\nwlak\n\nwalk\nundo\nhelp\nboard\nlog\n1\nw\nwalk\n"
    ran = cli("play race --bots human --set length=4 --seed 1 --record game.json", typed=typed)
    assert ran.code == 0
    for words in ("nothing to undo", "Did you mean 'walk'", "Undone", "won by player 1"):
        assert words in ran.out
    assert chosen("game.json") == [(1, "walk"), (2, "walk"), (1, "walk")]


def test_a_game_that_is_left_is_kept_and_goes_on_the_same(cli, folder):
    line, moves = "play race --set length=20 --seed 3", "run\n" * 20
    whole = cli(f"{line} --json", typed=moves).json
    assert whole["status"] == "over" and not list(folder.glob("*.json"))
    assert "ruledsl play --resume race-3.json" in cli(line, typed="run\nrun\n").err
    assert "race-3-2.json" in cli(line, typed="walk\nquit\n").err
    assert cli("replay race-3.json --json").json["status"] == "open"
    assert cli("play --resume race-3.json --json", typed="undo\n" + moves).json == whole
    assert cli("replay race-3.json --json").json == whole


def test_leaving_before_any_choice_leaves_no_file(cli, folder):
    assert cli("play race", typed="quit\n").code == 0
    assert not list(folder.glob("*.json"))


def test_a_new_game_does_not_write_over_an_unfinished_one(cli):
    line = "play race --set length=20 --seed 3 --record game.json"
    cli(line, typed="run\nrun\n")
    before = chosen("game.json")
    assert "game-earlier.json" in cli(line, typed="quit\n").err
    assert chosen("game-earlier.json") == before != chosen("game.json")


def test_a_record_says_when_its_file_has_since_been_edited(cli, folder):
    cli("play race --seed 3 --set length=20 --record game.json", typed="run\n")
    assert "has changed" not in cli("replay game.json").err
    (folder / "race.rules").write_text("edited")
    assert "race.rules has changed" in cli("replay game.json").err
    assert "race.rules has changed" in cli("play --resume game.json").err


def test_a_failure_in_play_is_kept(cli):
    fragile = game_of(RACE, fragile=True)
    seed = next(seed for seed in range(100) if run(fragile, "hurry", seed=seed).failure)
    ran = cli(f"play race --bots human --set fragile=true --seed {seed}", typed="run\n" * 9)
    assert ran.code == 1 and "stays_clean" in ran.out
    assert cli(f"replay race-{seed}.json").code == 1


def test_nothing_printed_depends_on_a_bid_until_all_are_in(cli, folder):
    line = "play bids --bots human --seed 1 --record game.json"
    first = cli(line, typed="7q\n73\nlog\nboard\n")
    (folder / "game.json").unlink()
    assert first == cli(line, typed="7z\n78\nlog\nboard\n")
    assert cli(line, typed="73\n75\n").out != cli(line, typed="78\n75\n").out


def test_a_person_never_sees_a_bots_hand(cli):
    ran = cli("play hands --seed 1 --record game.json", typed="91\nlog\nboard\n")
    dealt = [option for player, option in chosen("game.json") if player is None]
    assert [card in ran.out for card in dealt] == [True, True, False, False]


def test_a_hint_gives_each_option_its_chance_and_changes_nothing(cli):
    line = "play race --set length=4 --bots human --seed 1 --json"
    ran = cli(line, typed="walk\nwalk\nhint\nwalk\n")
    best, worse = re.findall(r"(\w+) +wins +(\d+)%", ran.err)
    assert best == ("walk", "100") and worse[0] == "run" and int(worse[1]) < 100
    assert ran.json == cli(line, typed="walk\nwalk\nwalk\n").json


def test_back_changes_a_step_of_a_move(cli, folder):
    (folder / "steps.rules").write_text(STEPS)
    ran = cli("play steps --bots human --record game.json", typed="back\nfig\nback\npear\n1\nquit\n")
    assert ran.out.count("That is not an option") == 1
    assert "So far: fig." in ran.out and "chooses fig" not in ran.out
    assert chosen("game.json") == [(1, "pear"), (1, "1")]


def test_as_many_play_as_there_are_names_after_bots(cli):
    assert (
        "3 players (human, random, random)" in cli("play pig --bots human,random,random", typed="quit\n").out
    )


def test_the_rules_the_detail_and_the_bars_are_there_to_be_asked_for(cli):
    ran = cli("play pig --seed 1 --bots human", typed="roll\nrules\ndetail\nwhy\nquit\n").out
    for words in ("Goal: Be the first", "Score: P1 0, P2 0", "hold: Bank", "1d6 shows", "Nothing is barred"):
        assert words in ran


def test_run_and_replay_tell_a_deal_in_a_line_and_every_step_on_request(cli):
    short, long = (cli(f"run hands --seed 1 --record game.json{flag}").out for flag in ("", " --detail"))
    assert short.count("stock") == 1 and long.count("stock") == 4
    assert (cli("replay game.json").out, cli("replay game.json --detail").out) == (short, long)
