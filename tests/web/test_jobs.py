"""Tests, comparisons and stalls, started as the page starts them."""

import pytest

from tests.play.samples import RACE, write
from tests.web.kit import WAITING, Refused, facts, until

SCENARIO = """
scenario two_strides for 3 players:
    given player 1 is on 4
    when player 1 chooses walk
    expect player 1 is on 7
"""


def test_failures_open_on_the_board_where_an_edit_can_mend_them(box, folder, no_worker):
    write(folder, {"race.rules": RACE + SCENARIO})
    result = box.job("test", fixed=False, examples=10)["result"]
    broken, scenario = result["findings"]
    assert not result["good"] and "stays_clean" in broken["title"] and "two_strides" in scenario["title"]

    state = box.post("job/story", story=broken["story"])
    assert state["rules"]["selection"]["parameters"] == {"fragile": True} and not state["rules"]["recorded"]
    assert state["table"]["position"] < state["table"]["length"] and "stays_clean" in state["table"]["story"]
    assert box.play("go", position=state["table"]["length"])["prompt"]["name"] == "stays_clean"

    table = box.post("job/story", story=scenario["story"])["table"]
    assert (len(table["seats"]), facts(table, "Player 1")) == (3, {"on": "4"})
    table = box.play("go", position=table["length"])
    assert facts(table, "Player 1") == {"on": "6"} and not table["running"]
    assert facts(box.edit("race.rules", "forward by 2", "forward by 3")["table"], "Player 1") == {"on": "7"}
    with pytest.raises(Refused, match="began from a scenario"):
        box.post("record/save", name="staged")
    assert len(box.play("restart")["seats"]) == 2


def test_compare_has_the_saved_game_each_variant_and_the_unsaved_rules(box, folder):
    write(folder, {"race/long.rules": 'variant "Long" of race\nset length to 30\n'})
    with pytest.raises(Refused, match="nothing to compare"):
        box.job("compare", variants=[], games=10, bot="random")
    box.edit("race.rules", "forward by 2", "forward by 10")
    result = box.job("compare", variants=["race/long.rules"], games=2000, bot="random")["result"]
    assert result["table"]["heads"] == ["base", "long", "on the table"]
    [lengths] = [cells for name, *cells in result["table"]["rows"] if name == "Length in turns"]
    base, long, edited = (float(figure) for figure, _ in lengths)
    assert edited < base < long
    assert (
        result["answers"][0].startswith("Against base, long")
        and "for 2 players" in box.get()["job"]["subject"]
    )
    assert any(line.startswith("Length in turns: +") for line in result["findings"][0]["text"])


def test_a_failure_in_a_comparison_opens_with_its_variant_ticked(box, folder, no_worker):
    write(folder, {"race/frail.rules": 'variant "Frail" of race\nset fragile to true\n'})
    [finding] = box.job("compare", variants=["race/frail.rules"], games=200, bot="random")["result"][
        "findings"
    ]
    assert box.post("job/story", story=finding["story"])["rules"]["selection"]["variants"] == [
        "race/frail.rules"
    ]
    assert box.play("go", position=1000)["prompt"]["kind"] == "failed"


def test_a_stall_opens_on_the_board_and_comes_round_again(box, folder, no_worker):
    write(folder, {"waiting.rules": WAITING})
    box.sit("waiting.rules")
    job = box.job("stalls")
    assert job["error"] is None and not job["result"]["good"]
    start = box.post("job/story", story=job["result"]["findings"][0]["story"])["table"]
    end = box.play("go", position=start["length"])
    assert end["turn"] > start["turn"] and (end["panels"], end["active"]) == (
        start["panels"],
        start["active"],
    )


def test_a_long_job_shows_progress_leaves_the_table_free_and_can_be_cancelled(box):
    box.post("select", variants=[], parameters={"length": 30})
    box.post("job/start", kind="compare", variants=[], games=10**9, bot="random")
    until(lambda: box.get()["job"]["progress"]["share"])
    assert facts(box.choose("walk"), "Player 1") == {"on": "2"}
    assert box.get()["job"]["status"] == "running"
    worker = box.worker
    assert box.post("job/cancel")["job"]["status"] == "cancelled"
    until(lambda: worker.poll() is not None)
