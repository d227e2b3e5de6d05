import pytest

import ruledsl
from ruledsl.cli.app import COMMANDS
from ruledsl.project import bundled_games
from tests.play.samples import RACE, write

FAST = 'variant "Fast" of race\nreplace option walk:\n    move player forward by 4\n'


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    assert f"Usage: ruledsl {name}" in cli(f"{name} --help").out
    assert f"  {name} " in cli("--help").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu race", "Did you mean 'run'"),
        ("run", "GAME"),
        ("run rase", "Did you mean 'race'"),
        ("run race --variant nope", "no variant called 'nope'"),
        ("run race --players 9", "9"),
        ("run race --set length", "NAME=VALUE"),
        ("run race --set length=long", "'long' is neither"),
        ("run race --set length=99", "30"),
        ("run race --set lenght=9", "Did you mean 'length'"),
        ("run race --bots hury", "Did you mean 'hurry'"),
        ("run race --players 2 --bots random,random,random", "3 bots for 2 players"),
        ("run race --bots human", "only in 'ruledsl play'"),
        ("run race --seed -1", "--seed"),
        ("run race --max-turns 0", "--max-turns"),
        ("run race --record nowhere/game.json", "no folder nowhere"),
        ("run race --record race.rules", "over rules"),
        ("check race --set length=99", "30"),
        ("replay nothing.json", "no such file"),
        ("replay race.rules", "not a record"),
        ("new race", "already exists"),
        ("new mine --from nope", "no game called"),
        ("new ..", "will not do"),
        ("play", "name a GAME"),
        ("play old.json", "--resume old.json"),
    ],
)
def test_what_cannot_start_says_why_with_exit_code_2(cli, folder, line, message):
    plain, as_json = cli(line), cli(f"{line} --json")
    assert (plain.code, plain.out, as_json.code, as_json.json["ok"]) == (2, "", 2, False)
    assert message in plain.err and message in as_json.json["error"]
    assert (folder / "race.rules").read_text() == RACE


def test_run_gives_the_game_of_the_api_and_shows_a_drawn_seed(cli):
    told = cli("run race --players 3 --set length=20 --json").json
    match = ruledsl.run(ruledsl.load("race", players=3, parameters={"length": 20}), seed=told["seed"])
    assert (told["winners"], told["turns"]) == (list(match.winners), match.turns)
    assert told["events"] == [{"text": e.text, "rule": e.rule, "line": e.line} for e in match.events()]
    text = cli(f"run race --players 3 --set length=20 --seed {told['seed']} --detail").out
    assert f"seed {told['seed']}" in text and f"won by player {match.winners[0]}" in text
    assert all(event.text in text for event in match.events())


def test_a_cut_off_game_is_unfinished_not_drawn(cli):
    assert "Unfinished: cut off after 1 turn" in cli("run race --max-turns 1").out
    assert cli("run race --max-turns 1 --json").json["status"] == "unfinished"


def test_a_failure_has_exit_code_1_and_replays(cli):
    ran = cli("run race --set fragile=true --set length=4 --bots hurry --seed 5 --record failed.json")
    assert ran.code == 1 and "stays_clean" in ran.out
    assert ran.err.startswith("race.rules:")
    assert cli("replay failed.json") == ran
    assert cli("replay failed.json --json").json["failure"]["name"] == "stays_clean"


def test_replay_repeats_a_run_after_the_rules_are_edited(cli, folder):
    ran = cli("run", folder / "hands.rules", "--seed", 1, "--record", "game.json", "--json")
    write(folder, {"hands.rules": "edited"})
    replayed = cli("replay game.json --json")
    assert (replayed.code, replayed.out) == (ran.code, ran.out)
    assert cli("replay game.json --player 1 --json").json["events"] != ran.json["events"]


def test_check_reports_missing_files_and_mistakes_once_each(cli, folder):
    assert cli("check race --json").json == {"ok": True, "diagnostics": []}
    write(folder, {"v.rules": 'variant "V" of rase\nreplace rule\n'})
    ran = cli("check v.rules --json")
    assert (ran.code, ran.json["ok"]) == (2, False)
    first, second = ran.json["diagnostics"]
    assert [first[key] for key in ("file", "line", "column", "severity")] == ["v.rules", 1, 16, "error"]
    assert (first["hint"], second["line"]) == ("Did you mean 'race'?", 2)
    assert cli("check v.rules").out.startswith("v.rules:1:16: error:")
    assert cli("run v.rules").err.startswith("v.rules:1:16: error:")


def test_a_file_that_is_not_text_is_a_diagnostic(cli, folder):
    write(folder, {"doc.rules": b"PK\x03\x04"})
    [mistake] = cli("check doc.rules --json").json["diagnostics"]
    assert (mistake["file"], mistake["line"], "Word" in mistake["message"]) == ("doc.rules", 1, True)


def test_a_fault_in_ruledsl_is_not_taken_for_one_in_the_rules(cli, monkeypatch):
    monkeypatch.setattr("ruledsl.play.session.Session.step", lambda table: 1 / 0)
    ran = cli("run race")
    assert ran.code == 70 and "ZeroDivisionError" in ran.err


def test_a_warning_does_not_fail_check(cli, folder):
    write(folder, {"race.rules": RACE + "\nparameter spare is 1\n"})
    ran = cli("check race")
    assert ran.code == 0 and "1 warning" in ran.out


def test_rules_says_where_parts_came_from_and_is_the_same_game(cli, folder):
    write(folder, {"race/fast.rules": FAST})
    merged = cli("rules race --variant fast").out
    assert "# from race/fast.rules\n        option walk:\n            move player forward by 4" in merged
    write(folder, {"merged.rules": merged})
    texts = [
        [event["text"] for event in cli(f"run {game} --seed 2 --json").json["events"]]
        for game in ("merged", "race --variant fast", "race")
    ]
    assert texts[0] == texts[1] != texts[2]


def test_games_lists_the_shelf(cli, folder, monkeypatch):
    write(folder, {"shelf/race.rules": RACE, "shelf/race/fast.rules": FAST})
    monkeypatch.setattr(bundled_games, "folder", lambda: folder / "shelf")
    [entry] = cli("games --json").json
    assert (entry["name"], entry["players"], entry["variants"]) == ("race", [2, 3], ["fast"])
    assert entry["parameters"] == {"length": 10, "fragile": False}
    assert "race: Race, 2 to 3 players" in cli("games").out


@pytest.mark.parametrize("name", ["my_game", "deep/er/Spiel “Nr. 1”.rules", "{x}"])
def test_new_writes_a_working_game(cli, name):
    path = cli("new", name, "--json").json["file"]
    assert cli("check", path, "--json").json == {"ok": True, "diagnostics": []}
    assert cli("run", path, "--seed", 1, "--json").json["winners"]


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("mine", "race"),
        ("far/away/mine", "race"),
        ("mine", "odd name.rules"),
        ("mine", "quicksand"),
        ("quicksand", "quicksand"),
        ("mine", "quicksand/shorter"),
    ],
)
def test_new_writes_a_variant_that_changes_nothing(cli, folder, name, base):
    write(folder, {"odd name.rules": RACE})
    before = cli("run", base, "--seed", 1, "--json").json
    assert cli("new", name, "--from", base).code == 0
    assert cli(f"check {name}.rules --json").json == {"ok": True, "diagnostics": []}
    assert cli(f"run {name}.rules --seed 1 --json").json == before


SAVED_AS = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.replace("'", "’").encode("cp1252"),
    "tabs, no last line end": lambda text: text.replace("    ", "\t").rstrip().encode(),
    "non-breaking spaces": lambda text: text.replace("    ", "\xa0" * 4).encode(),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_plays_like_a_clean_one(cli, folder, how):
    text = RACE.replace("walk", "flâner")
    write(folder, {"clean.rules": text, "saved.rules": SAVED_AS[how](text)})
    ran = cli("run saved.rules --seed 2 --json")
    assert ran == cli("run clean.rules --seed 2 --json")
    assert "flâner" in str(ran.json)


@pytest.mark.parametrize("command", ["run --seed 1", "rules", "play"])
def test_text_in_the_rules_cannot_steer_the_terminal(cli, folder, command):
    write(folder, {"race.rules": RACE.replace('"Race"', '"[red]Race\x1b[2J"')})
    out = cli(f"{command} race").out
    assert "[red]Race" in out and "\x1b" not in out
