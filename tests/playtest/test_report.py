"""The report on playtests, with habits planted in the people."""

import io
import json
import shutil
from functools import partial

import pytest
from attrs import evolve

from ruledsl.cli import main
from ruledsl.lab.playtests import study
from ruledsl.play.playtests import Timing
from ruledsl.sim.simulation import simulate
from tests.play.samples import write
from tests.playtest.kit import Table

MARKET = """\
game "Market" for 2 players

deck wares:
    gem: 9 copies, worth 3
    pot: 9 copies, worth 1
    rag: 9 copies, worth 0

table has:
    stall: a pile of wares, starting full, seen by all
each player has:
    bag: a pile of wares, seen by all
    wealth: a number from 0 to 9, starting at 0

turn:
    let player choose a card in stall as bought
    raise player's wealth by bought's worth
    put bought into player's bag

rule victory when turn ends, if player's wealth is at least 4:
    end game, won by player

strategy ragged:
    prefer rag as bought

strategy greedy:
    prefer gem as bought
"""
MARKUP = "<script>alert(1)</script>"


def played(rules, seed, turns=None):
    """Both people buy only pots, so player 1 wins on turn 7. Each choice takes 2 s, but for two."""
    table = Table(rules, "human", "human", seed=seed)
    while not table.match.ended and table.match.turns != turns:
        table.move(table.match.player, "pot")
    told = [event.text for event in table.match.events(2)]
    line = next(at for at, text in enumerate(told) if "chooses pot" in text)
    table.send(2, do="name", name="Bo")
    table.send(2, do="note", game=1, label="a", line=line, mood="confused", text=MARKUP)
    if table.match.ended:
        table.send(2, do="rate", game=1, fun=seed, clarity=4, length="long", comment=MARKUP)
    made = range(1, len(table.match.steps) + 1)
    times = tuple(Timing(choice, {1: 300.0, 5: 40.0}.get(choice, 2.0)) for choice in made)
    return evolve(table.playtest(), times=times).to_json()


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    def run(arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["report", *arguments.split(), "--seed", "1", "--jobs", "1"])
        return stopped.value.code, *capsys.readouterr()

    games = {f"kept/{seed}.json": played(MARKET, seed) for seed in (1, 2, 3)}
    write(tmp_path, {**games, "kept/4.json": played(MARKET, 4, turns=3), "market.rules": MARKET})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(study, "QUICK_GAMES", 30)
    monkeypatch.setattr(study, "simulate", partial(simulate, engine="reference"))
    return run


def test_people_are_set_beside_the_best_strategy(report, tmp_path):
    code, out, err = report("kept --json")
    assert code == 0, err
    (found,) = json.loads(out)["playtests"]
    assert found["people"] == {
        "length": {"value": 7, "ci": [7, 7]},
        "seats": [{"wins": 3, "games": 3}, {"wins": 0, "games": 3}],
    }
    assert [each["name"] for each in found["bots"]] == ["greedy", "random"]
    assert found["bots"][0]["length"]["value"] == 3
    counts = {each["name"]: (each["offered"], each["taken"], each["bot_took"]) for each in found["offers"]}
    assert counts == {"gem": (23, 0, 23), "pot": (23, 23, 0), "rag": (23, 0, 0)}
    assert [(each["player"], each["turn"], each["seconds"]) for each in found["stalls"]] == [(1, 5, 40)] * 3
    said = "\n".join(each["headline"] for each in found["findings"])
    for words in (
        "Play stopped early in 1 of 4 playtests, at turn 3.",
        "fun averaged 2.0 of 5 and clarity 4.0. The length was too long in 3.",
        "4 notes called what comes of 'turn' confusing",
        "People stalled at 'bought' in 3 of 15 choices, for up to 40 s.",
        "People pass over 'gem'",
        "People favour 'pot'",
        "Neither people nor bots want 'rag'",
        "People's games are longer than bots': 7.0 turns in 3 games, beside 3.0",
        "no seat did clearly better or worse",
    ):
        assert words in said
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and page.count("&lt;script&gt;") == 7 and "Bo (player 2)" in page


def test_other_rules_are_kept_apart_and_bad_files_are_named(report, tmp_path):
    first = (tmp_path / "kept/1.json").read_text("utf-8")
    shutil.copy("kept/2.json", "kept/2 copy.json")
    other = {
        "kept/edited.json": played(MARKET.replace('"Market"', '"Fair"'), 1),
        "kept/cut.json": first[:300],
        "kept/forged.json": first.replace('"seed": 1', '"seed": 9').replace(
            '"option": "pot"', '"option": "urn"'
        ),
        "kept/plain.json": json.dumps({**json.loads(first), "playtest": None}),
    }
    write(tmp_path, other)
    _, out, err = report("kept --json --bots random")
    assert {each["title"]: len(each["games"]) for each in json.loads(out)["playtests"]} == {
        "Market": 4,
        "Fair": 1,
    }
    for why in ("is a copy of the game", "cut off", "does not replay at choice 1", "not of a playtest"):
        assert why in err
    _, out, _ = report("market.rules kept --bots ragged,greedy --games 5")
    assert "Market: 4 playtests" in out and "Fair" not in out and "ragged,greedy bots" in out


def test_playing_on_from_a_playtest_leaves_its_file_alone(report, tmp_path, monkeypatch):
    before = (tmp_path / "kept/4.json").read_bytes()
    monkeypatch.setattr("sys.stdin", io.StringIO("gem\ngem\n"))
    with pytest.raises(SystemExit, match="0"):
        main(["play", "--resume", "kept/4.json"])
    assert (tmp_path / "kept/4.json").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (".", "there is no playtest in ."),
        ("pig kept", "there is no playtest of Pig"),
        ("kept --remedies", "--remedies does not apply"),
        ("kept --players 3", "--players does not apply"),
        ("kept --bots greddy", "no bot called 'greddy'"),
    ],
)
def test_it_refuses_in_words(report, arguments, complaint):
    code, _, err = report(arguments)
    assert code == 2 and complaint in err
