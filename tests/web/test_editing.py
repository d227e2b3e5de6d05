"""Typing, choosing rules and saving, without losing anyone's text."""

import pytest

from ruledsl import load
from ruledsl.diagnostics import RuledslError
from ruledsl.project import bundled_games
from ruledsl.web.editor import rulebook
from ruledsl.web.server.workspace import Workspace
from tests.play.samples import RACE, write
from tests.web.kit import Refused, facts


def test_an_edit_replays_the_game_in_progress(box, folder):
    box.sit("race.rules", "human", "human")
    assert facts(box.choose("walk"), "Player 1") == {"on": "2"}
    assert facts(box.edit("race.rules", "forward by 2", "forward by 5")["table"], "Player 1") == {"on": "5"}
    assert (folder / "race.rules").read_text() == RACE


def test_a_mistake_has_its_place_and_the_last_good_rules_stay_playable(box):
    state = box.edit("race.rules", "forward by steps", "forward by stepz")
    [mistake] = state["rules"]["diagnostics"]
    assert (mistake["file"], mistake["line"], mistake["column"], mistake["end"]) == ("race.rules", 20, 36, 41)
    assert not state["rules"]["playable"]
    assert facts(box.choose("walk"), "Player 1") == {"on": "2"}


def test_a_move_that_an_edit_rules_out_comes_back_with_the_next_edit(box):
    box.sit("race.rules", "human", "human")
    box.choose("walk", "walk")
    parted = box.edit("race.rules", "option walk", "option stroll")["table"]
    assert (parted["parted"], parted["position"], parted["length"]) == (True, 0, 2)
    assert parted["impossible"] == "player 1 chooses walk"
    assert box.edit("race.rules", "option stroll", "option walk")["table"]["position"] == 2
    assert not box.file("race.rules")["unsaved"]


def test_a_fault_in_the_compiler_leaves_the_editor_open(box, start, monkeypatch):
    monkeypatch.setattr(rulebook, "build", lambda *_: 1 / 0)
    assert "fault in ruledsl" in box.edit("race.rules", "Race", "Dash")["rules"]["problem"]
    assert "Dash" in start().file("race.rules")["text"]


def test_parameters_players_and_variants_apply(box, folder):
    write(folder, {"race/long.rules": 'variant "Long" of race\nset length to 20\n'})
    assert box.get("listing")["rules"]["variants"] == [
        {"id": "race/long.rules", "title": "Long", "bundled": False}
    ]
    table = box.post("select", variants=["race/long.rules"], parameters={}, players=3)["table"]
    assert (len(table["boards"][0]["spaces"]), len(table["seats"])) == (21, 3)
    assert len(box.post("select", variants=[], parameters={"length": 6})["table"]["boards"][0]["spaces"]) == 7
    # The slider's value no longer fits, which is no mistake in the rules.
    assert len(box.edit("race.rules", "from 4 to 30", "from 8 to 30")["table"]["boards"][0]["spaces"]) == 11


def test_a_new_variant_is_a_working_file_and_never_overwrites(box, folder):
    assert box.post("variant", title='Quick "dash"')["file"] == "race/quick_dash.rules"
    assert "option: walk, run, rest" in (folder / "race/quick_dash.rules").read_text()
    assert load(folder / "race.rules", ["quick_dash"]).title == box.table["title"] != "Race"
    box.post("select", variants=[], parameters={})
    with pytest.raises(Refused, match="already a file"):
        box.post("variant", title="quick dash")


def test_saving_keeps_the_files_line_ends(box, folder):
    (folder / "race.rules").write_bytes(RACE.replace("\n", "\r\n").encode())
    box.edit("race.rules", "Race", "Dash")
    box.post("save", file="race.rules")
    assert (folder / "race.rules").read_bytes() == RACE.replace("Race", "Dash").replace("\n", "\r\n").encode()


def test_a_bundled_game_is_copied_with_its_spreadsheet(box, folder):
    name, original = "bundled:salt_road.rules", (bundled_games.folder() / "salt_road.rules").read_bytes()
    box.sit(name)
    box.edit(name, 'game "', 'game "My ')
    assert box.post("save", file=name)["rules"]["selection"]["game"] == "salt_road.rules"
    assert load(folder / "salt_road.rules").title == "My Salt Road"
    assert (bundled_games.folder() / "salt_road.rules").read_bytes() == original

    assert box.sit(name)["title"] == "Salt Road"
    with pytest.raises(Refused, match="already a file"):
        box.post("save", file=name)
    with pytest.raises(Refused, match="never changed"):
        box.post("save", file=name, name=name)


def test_a_change_on_disk_is_taken_up_when_nothing_is_unsaved(box, folder):
    (folder / "race.rules").write_text(RACE.replace("Race", "Theirs"))
    assert box.table["title"] == "Theirs"


@pytest.mark.parametrize("restart", [False, True])
def test_a_change_on_disk_is_never_overwritten_unasked(box, start, folder, restart):
    box.edit("race.rules", "Race", "Mine")
    theirs = RACE.replace("Race", "Theirs")
    (folder / "race.rules").write_text(theirs)
    box = start() if restart else box
    assert box.file("race.rules")["changed_on_disk"] and box.table["title"] == "Mine"
    with pytest.raises(Refused) as first:
        box.post("save", file="race.rules")
    assert first.value.details["text"] == theirs

    # Leave to overwrite covers only the text that was shown.
    (folder / "race.rules").write_text(theirs + "# More.\n")
    with pytest.raises(Refused) as second:
        box.post("save", file="race.rules", over=first.value.details["revision"])
    assert (folder / "race.rules").read_text() == theirs + "# More.\n"
    box.post("save", file="race.rules", over=second.value.details["revision"])
    assert "Mine" in (folder / "race.rules").read_text()


def test_text_from_another_window_or_folder_does_not_replace_a_draft(box, folder):
    stale = {"file": "race.rules", "text": RACE + "# Other.\n", "over": box.file("race.rules")["revision"]}
    with pytest.raises(Refused, match="another folder"):
        box.post("edit", folder=str(folder.parent), **stale)
    box.edit("race.rules", "Race", "Mine")
    with pytest.raises(Refused, match="another window"):
        box.post("edit", folder=str(folder), **stale)
    assert box.table["title"] == "Mine"


def test_a_restart_keeps_broken_text_and_the_game_under_the_last_good_rules(box, start):
    box.edit("race.rules", "forward by 2", "forward by 1")
    box.choose("walk", "run")
    box.edit("race.rules", "turn:", "turn")
    before = box.get()
    after = start().get()
    assert (after["rules"], after["table"]) == (before["rules"], before["table"])


def test_each_game_keeps_its_own_play(box):
    before = box.choose("walk")
    box.sit("bids.rules")
    assert box.sit("race.rules") == before


def test_each_number_of_players_keeps_its_own_play(box, start):
    two = box.choose("walk")
    assert box.post("select", variants=[], parameters={}, players=3)["table"]["length"] == 0
    three = box.choose("run")
    box = start()
    assert box.post("select", variants=[], parameters={}, players=2)["table"] == two
    assert box.edit("race.rules", "2 to 3 players", "3 players")["table"] == three


def test_an_impossible_move_is_not_named_to_those_who_did_not_see_it(box):
    box.sit("bids.rules", "human", "human")
    box.play("look", player=1)
    box.choose(79)
    box.play("look")
    table = box.edit("bids.rules", "to 79 as", "to 78 as")["table"]
    assert table["impossible"] == "a choice by player 1"


def test_one_server_at_a_time_has_a_folder(box, folder):
    with pytest.raises(RuledslError, match="another sandbox"):
        Workspace(folder)


def test_a_folder_that_cannot_keep_anything_says_so(folder, start):
    (folder / ".ruledsl-sandbox").write_text("In the way.")
    box = start()
    assert "will not outlast this server" in box.get()["trouble"]
    assert box.sit("race.rules")["prompt"]["kind"] == "decision"
