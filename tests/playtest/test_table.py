"""Secret choices at once, undo by consent, and what is written down."""

import json
from types import SimpleNamespace

import pytest

from ruledsl.diagnostics import RuledslError
from ruledsl.play.playtests import Note, Playtest, Rating, Timing, Undo
from ruledsl.play.records import Record
from ruledsl.web.errors import Conflict
from ruledsl.web.playtest import limits, minutes
from tests.play.samples import BIDS, RACE, STEPS
from tests.playtest.kit import AUCTION, Table

TWICE = """\
game "Twice" for 2 players

each player has:
    bid: a number from 1 to 3, starting at 1

round:
    repeat 2 times:
        secretly for each player:
            let player choose a number from player's bid to 3 as player's bid
    end game, drawn
"""
DICE = """\
game "Dice" for 2 players

turn:
    roll 1d6 as pips
    if pips is 6:
        end game, won by player
"""
RATING = {"do": "rate", "game": 1, "fun": 4, "clarity": 2, "length": "long", "comment": "More coins"}


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(minutes, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def kinds(table):
    return [table.page(each)["prompt"]["kind"] for each in table.people]


def options(table, player):
    return [each["name"] for each in table.page(player)["prompt"]["options"]]


def moves(table):
    return [(move.player, move.option) for move in table.match.history if move.player]


def finished_bids():
    table = Table(BIDS, "human", "human")
    for _ in range(2):
        table.move(2, 72)
        table.move(1, 71)
    return table


def test_secret_choices_are_made_in_any_order_around_a_bot():
    table = Table(AUCTION, "human", "random", "human", "human")
    assert kinds(table) == ["decision"] * 3
    assert table.page(None)["choosing"] == [1, 3, 4]
    table.move(4, "3")
    table.move(3, "2")
    assert table.page(4)["prompt"] == {"kind": "waiting", "players": [1], "picked": ["3"]}
    table.move(1, "1")
    assert [moves(table)[seat] for seat in (0, 2, 3)] == [(1, "1"), (3, "2"), (4, "3")]
    assert options(table, 4) == ["1", "2"]


def test_nobody_is_asked_ahead_into_the_next_pass_of_a_group():
    table = Table(TWICE, "human", "human")
    table.move(2, 2)
    assert kinds(table) == ["decision", "waiting"]
    table.move(1, 1)
    table.move(1, 3)
    assert kinds(table) == ["waiting", "decision"]
    assert options(table, 2) == ["2", "3"]


def test_a_person_rolls_for_themselves_and_nobody_else_can():
    table = Table(DICE, "human", "human")
    assert kinds(table) == ["roll", "waiting"]
    with pytest.raises(Conflict):
        table.move(2, do="roll")
    table.move(1, do="roll")
    assert len(table.match.steps) == 1


def test_an_undo_needs_everyone_and_stops_play_until_they_answer():
    table = Table(RACE, "human", "human", "human")
    assert table.page(1)["own"]["undo"] is None
    table.move(1, "walk")
    table.move(2, "walk")
    table.ask_to_undo(1)
    with pytest.raises(Conflict):
        table.move(3, "walk")
    table.send(2, do="vote", number=1, agrees=True)
    table.send(2, do="vote", number=1, agrees=True)
    with pytest.raises(RuledslError, match="onlooker"):
        table.send(None, do="vote", number=1, agrees=True)
    table = table.restarted()
    assert table.page(None)["prompt"] == {"kind": "vote", "number": 1, "player": 1, "undecided": [3]}
    table.send(3, do="vote", number=1, agrees=False)
    assert len(moves(table)) == 2
    table.ask_to_undo(1)
    for player in (2, 3):
        table.send(player, do="vote", number=2, agrees=True)
    assert (moves(table), kinds(table)) == ([], ["decision", "waiting", "waiting"])
    assert table.playtest().undos == (Undo(1, 0, 1, "walk"),)


def test_undoing_a_secret_choice_has_everyone_choose_again():
    table = Table(BIDS, "human", "human")
    table.move(1, 71)
    table.move(2, 72)
    table.ask_to_undo(2)
    table.send(1, do="vote", number=1, agrees=True)
    assert (moves(table), kinds(table)) == ([], ["decision", "decision"])


def test_one_person_undoes_at_once_and_gets_the_same_dice():
    table = Table(RACE, "human", "random")
    table.move(1, "run")
    before = table.match.history
    table.ask_to_undo(1)
    assert moves(table) == []
    table.move(1, "run")
    assert table.match.history == before


def test_a_step_of_a_move_is_taken_back_alone_and_its_time_is_kept(clock):
    table = Table(STEPS, "human", "human")
    for seconds, option, do in ((2, "fig", "choose"), (3, None, "back"), (4, "pear", "choose")):
        table.shown(1)
        clock.seconds += seconds
        table.move(1, option, do)
    assert (moves(table), table.playtest().times) == ([(1, "pear")], (Timing(1, 9.0),))


def test_thinking_is_timed_from_the_question_and_never_across_a_vote_or_a_restart(clock):
    table = Table(BIDS, "human", "human")
    clock.seconds += 100
    table.shown(1)
    table.shown(2)
    clock.seconds += 2
    table.move(2, 72)
    table.ask_to_undo(2)
    table.shown(1)
    clock.seconds += 100
    table.send(1, do="vote", number=1, agrees=False)
    table.shown(1)
    clock.seconds += 3
    table.move(1, 71)
    table = table.restarted()
    table.shown(1)
    table.move(1, 71)
    assert table.playtest().times == (Timing(1, 5.0), Timing(2, 2.0))


def test_a_note_is_pinned_to_its_line_and_outlasts_an_undo():
    table = Table(RACE, "human", "human")
    for player in (1, 2, 1):
        table.move(player, "walk")
    told = [event["text"] for event in table.page(2)["events"]]
    line = next(at for at, text in enumerate(told) if "2" in text and "walk" in text)
    table.send(1, do="note", game=1, label="a", line=line, mood="unfair", text="Copied me\x1b[2J")
    note = Note(1, 2, 2, told[line], "unfair", "Copied me\ufffd[2J")
    assert table.playtest().notes == (note,)
    assert "Copied" not in json.dumps([table.page(2), table.page(None)])
    table.ask_to_undo(2)
    table.send(1, do="vote", number=1, agrees=True)
    assert table.playtest().notes == (Note(1, 1, 2, note.about, "unfair", note.text, undone=True),)


def test_a_playtest_is_a_record_and_reads_back_whole(tmp_path):
    table, path = finished_bids(), tmp_path / "kept.json"
    table.send(1, do="name", name="  Zoë \n <b> ")
    table.send(None, do="note", game=1, label="a", line=-1, mood="liked", text="")
    table.send(2, **RATING | {"fun": 1})
    table.send(2, **RATING)
    path.write_text(table.playtest().to_json(), "utf-8")
    read = Playtest.read(path)
    assert read == table.playtest()
    assert (read.names, read.ratings) == (("Zoë <b>", ""), (Rating(2, 4, 2, "long", "More coins"),))
    assert Record.read(path).replay().winners == (2,)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2}, "playtest of version 2.*newer"),
        ({"times": [{"choice": 99, "seconds": 1}]}, "damaged playtest: 'choice' should be from 1 to 4"),
        ({"times": [{"choice": 1, "seconds": float("nan")}]}, "'seconds' should be a number"),
        ({"names": []}, "an entry for each player"),
        ({"notes": [3]}, "each of 'notes' should be an object"),
    ],
)
def test_a_damaged_playtest_is_refused_in_words(tmp_path, change, complaint):
    data = json.loads(finished_bids().playtest().to_json())
    data["playtest"] |= change
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(RuledslError, match=complaint):
        Playtest.read(tmp_path / "bad.json")


def test_another_game_starts_once_all_want_it():
    table = finished_bids()
    table.send(1, **RATING)
    assert table.page(2)["own"]["undo"] is None
    table.send(1, do="again", game=1)
    assert table.match.ended
    table.send(2, do="again", game=1)
    assert (table.number, kinds(table), table.playtest().ratings) == (2, ["decision", "decision"], ())
    with pytest.raises(Conflict):
        table.send(2, **RATING)


def test_names_and_notes_have_limits(monkeypatch):
    monkeypatch.setattr(limits, "NOTES", 1)
    table, note = finished_bids(), {"do": "note", "game": 1, "line": 0, "mood": "other"}
    table.send(1, **note, label="a", text="x" * limits.TEXT_LETTERS)
    for body, complaint in (
        ({**note, "label": "b", "text": "one more"}, "can leave 1 notes"),
        ({**note, "label": "b", "text": "x" * (limits.TEXT_LETTERS + 1)}, "limit is 1,000 letters"),
        ({"do": "name", "name": "x" * 31}, "limit is 30 letters"),
        (RATING | {"fun": 6}, "from 1 to 5"),
        (RATING | {"length": "vast"}, "short, right or long"),
    ):
        with pytest.raises(RuledslError, match=complaint):
            table.send(1, **body)
