"""Files that are started in the page, and files that come, go or are renamed behind its back."""

import re

import pytest

from ruledsl import load
from tests.play.samples import RACE, write
from tests.web.kit import Refused, until

LONG = 'variant "Long" of race\nset length to 20\n'


def games(state):
    return [game["id"] for game in state["rules"]["games"] if not game["bundled"]]


def test_a_new_game_is_a_working_file_and_never_overwrites(box, folder):
    state = box.post("game", title='Frog "hop"')
    assert state["rules"]["selection"]["game"] == "frog_hop.rules" in games(state)
    assert load(folder / "frog_hop.rules").title == state["table"]["title"] == "Frog hop"
    with pytest.raises(Refused, match="already a file"):
        box.post("game", title="Race")
    assert (folder / "race.rules").read_text() == RACE


@pytest.mark.parametrize("game", ["race", "bids", "hands"])
def test_a_new_variants_example_works(box, folder, game):
    box.sit(f"{game}.rules")
    file = box.post("variant", title="Mine")["file"]
    example = re.search(r"off:\n(.*?)\n#?\n", (folder / file).read_text(), re.DOTALL)[1]
    rules = box.edit(file, example, re.sub("(?m)^# ", "", example))["rules"]
    assert rules["playable"]
    assert rules["parameters"][0]["value"] == 11 if game == "race" else "Good luck!" in box.told


@pytest.mark.parametrize("elsewhere", [False, True])
def test_unsaved_text_and_play_follow_a_file_that_is_renamed(box, folder, elsewhere):
    box.edit("race.rules", "Race", "Mine")
    played = box.choose("walk")["length"]
    if elsewhere:
        box.sit("bids.rules")
    (folder / "race.rules").rename(folder / "dash.rules")
    assert games(box.get("listing")) == ["bids.rules", "dash.rules", "hands.rules"]
    table = box.sit("dash.rules") if elsewhere else box.table
    assert (table["title"], table["length"]) == ("Mine", played)
    box.post("save", file="dash.rules")
    assert (folder / "dash.rules").read_text() == RACE.replace("Race", "Mine")


def test_a_saved_file_that_is_renamed_stays_open(box, folder):
    (folder / "race.rules").rename(folder / "dash.rules")
    assert [(file["id"], file["unsaved"]) for file in box.rules["files"]] == [("dash.rules", False)]


def test_a_deleted_file_stays_in_reach_and_can_be_written_back(box, folder, start):
    (folder / "race.rules").unlink()
    assert box.file("race.rules")["missing"] and box.rules["playable"]
    box.sit("bids.rules")
    box = start()
    assert "race.rules" in games(box.get())
    box.sit("race.rules")
    box.post("save", file="race.rules")
    assert (folder / "race.rules").read_text() == RACE and not box.file("race.rules")["missing"]


def test_a_deleted_file_that_comes_back_is_read_again(box, folder):
    (folder / "race.rules").unlink()
    assert box.table["title"] == "Race"
    (folder / "race.rules").write_text(RACE.replace("Race", "Theirs"))
    assert box.table["title"] == "Theirs" and not box.file("race.rules")["unsaved"]


def test_reverting_a_deleted_file_lets_it_go(box, folder):
    write(folder, {"race/long.rules": LONG})
    box.post("select", variants=["race/long.rules"], parameters={})
    for file in ("race/long.rules", "race.rules"):
        (folder / file).unlink()
        assert box.file(file)["missing"]
        rules = box.post("discard", file=file)["rules"]
        assert rules["playable"] and file not in str(rules)
    with pytest.raises(Refused, match=r'"race\.rules is not in the folder'):
        box.sit("race.rules")


def test_a_variant_that_another_builds_on_is_told_as_brought_along(box, folder):
    write(folder, {"race/long.rules": LONG, "race/longer.rules": 'variant "Longer" of long\n'})
    box.get("listing")
    state = box.post("select", variants=["race/longer.rules"], parameters={})
    assert state["rules"]["brought"] == ["race/long.rules"]


def test_a_slider_that_is_put_back_gives_way_to_a_variant(box, folder):
    write(folder, {"race/long.rules": LONG})
    for length in (9, 10):
        chosen = box.post("select", variants=[], parameters={"length": length})["rules"]["selection"]
    state = box.post("select", variants=["race/long.rules"], parameters=chosen["parameters"])
    assert state["rules"]["parameters"][0]["value"] == 20


def test_a_record_of_a_bundled_game_opens_on_ones_own_copy(box):
    name = "bundled:pig.rules"
    box.sit(name)
    box.post("record/save", name="old")
    box.edit(name, 'game "', 'game "My ')
    box.post("save", file=name)
    rules = box.post("record/open", file="old.json")["rules"]
    assert (rules["selection"]["game"], rules["recorded"]) == ("pig.rules", True)


def test_a_jobs_result_stays_with_its_game(box):
    box.post("job/start", kind="stalls")
    until(lambda: box.post("job/cancel")["job"]["status"] != "running")
    assert box.post("open", game="bids.rules")["job"] is None
    assert box.post("open", game="race.rules")["job"]["title"] == "Stalls"
