"""What a designer does with a job's result, while the rules and the set-up change under it."""

import pytest

from ruledsl.lab.report import remedies, sizing
from ruledsl.lab.report.proofs import Proof
from ruledsl.web.jobs import timing
from ruledsl.web.jobs.advice import for_the_page
from ruledsl.web.jobs.places import followed
from ruledsl.web.jobs.reporting import Sizes
from tests.lab.samples import TOSS
from tests.play.samples import write
from tests.web.kit import HOP, WAITING, Refused

pytestmark = pytest.mark.usefixtures("no_worker")

HAT = """\
game "Hat" for 1 player

each player has:
    height: a number from 0 to 3, starting at 3

turn:
    roll 1d3 as face
    lower player's height by face, not below 0
    end game, drawn

invariant hat_stays_on: every player's height is at least 1
"""
TELL = """\
game "Tell" for 2 players

table has:
    code: a number from 1 to 2, seen by none

turn:
    roll 1d2 as code
    let player choose:
        option wait:
            end game, drawn
        option pounce, if code is 2:
            end game, won by player
"""
MEND = "not below 0", "not below 1"


def run_test(box, **terms):
    return box.job("test", **{"fixed": False, "examples": 5, "seed": 1, **terms})


def failures(job):
    found = (each for each in job["result"]["findings"] if each["tone"] == "problem")
    return sorted(found, key=lambda each: each["title"])


def open_game(box, name, text):
    write(box.folder, {name: text})
    box.sit(name)


def test_an_old_failure_opens_under_the_mended_rules_and_the_next_test_passes(box):
    open_game(box, "hat.rules", HAT)
    [failure] = failures(run_test(box))
    assert box.edit("hat.rules", *MEND)["job"]["outdated"] == "rules"
    state = box.post("job/story", story=failure["story"])
    assert not state["rules"]["recorded"] and MEND[1] in box.file("hat.rules")["text"]
    assert "before your edits" in state["table"]["story"]
    assert box.play("go", position=99)["prompt"]["kind"] == "over"

    job = run_test(box)
    assert (job["result"]["verdict"], job["outdated"]) == ("Passed.", None)
    assert job["result"]["answers"][0].startswith("Proved: 1 of 1 setting")
    assert job["subject"] == "Hat with no variant and your unsaved changes, for 1 player."
    assert box.post("save", file="hat.rules")["job"]["outdated"] is None
    write(box.folder, {"hat.rules": HAT})
    assert box.get()["job"]["outdated"] == "rules"


def test_a_storys_settings_are_only_borrowed(start, folder):
    box = start()
    open_game(box, "hop.rules", HOP)
    write(folder, {"hop/same.rules": 'variant "Same" of hop\n'})
    first, second = failures(run_test(box))
    state = box.post("job/story", story=first["story"])
    assert (state["borrowed"], state["job"]["outdated"]) == ("stride at 3", None)
    box.post("record/save", name="fifty")
    box.edit("hop.rules", "coins to 50", "coins to 51")

    # Neither a restart nor another change in Set-up makes them the designer's.
    box = start()
    box.post("select", **{**box.rules["selection"], "variants": ["hop/same.rules"]})
    assert [each["title"] for each in failures(run_test(box))] == [second["title"]]
    held = run_test(box, fixed=True)
    assert held["result"]["good"] and held["subject"].endswith("for 1 player, holding stride at 3.")
    assert box.post("settings/restore")["rules"]["selection"]["parameters"] == {}

    box.post("record/open", file="fifty.json")
    assert "a record's own rules and not your files" in run_test(box)["subject"]
    assert box.post("select", **box.rules["selection"])["borrowed"] == "stride at 3"
    assert box.post("select", variants=[], parameters={"stride": 1})["borrowed"] is None
    assert run_test(box)["subject"].endswith("holding stride at 1.")


def test_a_result_names_its_variants_and_is_marked_while_others_are_ticked(box):
    open_game(box, "hat.rules", HAT.replace(*MEND))
    write(box.folder, {"hat/same.rules": 'variant "Same" of hat\n'})
    assert run_test(box)["subject"] == "Hat with no variant, for 1 player."
    assert box.post("select", variants=["hat/same.rules"], parameters={})["job"]["outdated"] == "set-up"
    assert box.post("select", variants=[], parameters={})["job"]["outdated"] is None


def test_a_link_follows_its_line_through_edits_and_a_new_name(box):
    open_game(box, "hat.rules", HAT)
    place = failures(run_test(box))[0]["place"]
    box.edit("hat.rules", "turn:", "# One.\n# Two.\nturn:")
    box.post("save", file="hat.rules", name="cap")
    assert box.post("job/place", **place)["place"] == {"file": "cap.rules", "line": place["line"] + 2}


@pytest.mark.parametrize(
    ("after", "found"),
    [
        ("new\nroll a die\nmove by 2\nend", (3, True)),
        ("roll a die\nsay hello\nmove by 3\nend", (3, True)),
        ("roll a die\nend\nmore\nmove by 2", (4, True)),
        ("roll a die\nend", (2, False)),
        ("", (1, False)),
    ],
)
def test_a_line_is_found_if_it_is_moved_or_reworded(after, found):
    assert followed(2, "roll a die\nmove by 2\nend", after) == found


def test_a_failure_becomes_a_scenario_on_disk_or_in_the_unsaved_text(box):
    open_game(box, "hop.rules", HOP)
    first, second = failures(run_test(box))
    added = box.post("job/scenario", story=first["story"])
    on_disk = (box.folder / "hop.rules").read_text()
    assert added["saved"] and on_disk.startswith(HOP) and not box.file("hop.rules")["unsaved"]
    assert on_disk.split("\n")[added["place"]["line"] - 1].startswith("scenario not_fifty_story")
    with pytest.raises(Refused, match="there already"):
        box.post("job/scenario", story=first["story"])

    box.edit("hop.rules", "turn:", "# Not saved.\nturn:")
    assert not box.post("job/scenario", story=second["story"])["saved"]
    text = box.file("hop.rules")["text"]
    assert "# Not saved." in text and "scenario not_seventy_story" in text
    assert (box.folder / "hop.rules").read_text() == on_disk

    box.edit("hop.rules", "coins to 50", "coins to 51")
    titles = [each["title"] for each in failures(run_test(box))]
    assert len(titles) == 2 and titles[1] == "Failed scenario not_seventy_story"


def test_a_pass_says_what_did_not_run_and_a_stuck_game_opens(box):
    scenario = "\nscenario once for 2 players:\n    when player 1 chooses raise_it\n    expect pot is 1\n"
    open_game(box, "waiting.rules", WAITING + scenario)
    stuck = (
        'variant "Stuck" of waiting\n\nremove scenario once\n\nreplace turn:\n'
        "    if pot is 0:\n        roll 1d2 as face\n        set pot to face\n"
    )
    other = (
        'variant "Other" of waiting\n\nreplace turn:\n    let player choose:\n        option go:\n'
        "            raise pot by 1\n        option stop:\n            set pot to 2\n"
    )
    write(box.folder, {"waiting/stuck.rules": stuck, "waiting/other.rules": other})
    box.post("select", variants=["waiting/other.rules"], parameters={})
    result = run_test(box)["result"]
    assert result["doubtful"] and "1 of 1 scenario did not run" in result["verdict"]
    assert "once does not apply" in result["findings"][0]["text"][0]

    box.post("select", variants=["waiting/stuck.rules"], parameters={})
    result = run_test(box)["result"]
    assert result["doubtful"]
    assert "Stuck" in box.post("job/story", story=result["findings"][0]["story"])["table"]["story"]


def test_a_leak_is_told_as_two_games_that_open_on_the_board(box):
    open_game(box, "tell.rules", TELL)
    result = run_test(box)["result"]
    leak, one, other = result["findings"][:3]
    assert (
        result["doubtful"] and leak["title"].startswith("Leak to player") and one["title"] != other["title"]
    )
    assert result["answers"][-1].startswith("Secrets: 1 leak")
    assert "In another" in box.post("job/story", story=other["story"])["table"]["story"]


def test_a_running_job_is_ended_only_on_request_and_other_results_stay(box, no_worker):
    open_game(box, "hat.rules", HAT)
    done = run_test(box)["id"]
    no_worker.hold = True
    running = box.post("job/start", kind="stalls")["job"]["id"]
    with pytest.raises(Refused, match="Stalls of hat is not done"):
        box.post("job/start", kind="test", fixed=False, examples=5)
    assert box.get()["job"]["status"] == "running"
    assert (
        box.post("job/start", kind="test", fixed=False, examples=5, replace=running)["job"]["id"] != running
    )
    assert box.post("job/cancel")["job"]["earlier"] == [{"id": done, "title": "Test"}]
    assert box.post("job/show", job=done)["job"]["result"]["verdict"] == "1 failure."


def test_refusals_and_advice_speak_of_the_page(box):
    box.post("select", variants=[], parameters={}, players=3)
    assert box.job("stalls")["error"].endswith("Try 2 players in Set-up. Test and Report still apply.")
    assert for_the_page("It is slow. --bots and --jobs choose. More --trials may settle it.") == (
        "It is slow. More trial games may settle it."
    )


def test_the_report_offers_a_remedy_that_one_request_puts_on_the_table(box, monkeypatch):
    open_game(box, "toss.rules", TOSS)
    write(box.folder, {"toss/tilted.rules": 'variant "Tilted" of toss\nset edge to 7\n'})
    write(box.folder, {"toss/mend_seats.rules": "mine"})
    box.post("select", variants=["toss/tilted.rules"], parameters={})
    monkeypatch.setattr("ruledsl.lab.report.page._charts", lambda studies: ())
    monkeypatch.setattr("ruledsl.lab.report.gathering.prove", lambda *given: Proof("not made"))
    monkeypatch.setattr(sizing, "RANDOM_GAMES", 500)
    meanwhile, search = [], remedies.remedies

    def watched(*given, **how):
        meanwhile.append(box.job_now.describe())
        return search(*given, **how)

    monkeypatch.setattr(remedies, "remedies", watched)
    terms = {"variants": [], "games": 100, "trials": 3000, "training": 0, "remedies": True}
    assert "Remedies add" in box.post("job/estimate", **terms)["estimate"]
    job = box.job("report", seed=1, **terms)
    assert meanwhile[0]["status"] == "running" and meanwhile[0]["result"]["has_page"]
    assert "last such report" in box.post("job/estimate", **terms)["estimate"]
    assert job["subject"] == "Toss with the variant tilted, for 2 players."
    assert "set edge to 5" in box.post("job/page")["page"]
    assert box.post("job/story", story=failures(job)[0]["story"])["table"]["story"]

    [remedy] = [each["remedy"] for each in job["result"]["findings"] if each["remedy"]]
    for _ in range(2):
        rules = box.post("job/remedy", remedy=remedy["number"])["rules"]
        assert rules["selection"]["variants"] == ["toss/tilted.rules", "toss/mend_seats_2.rules"]
    assert {each["name"]: each["value"] for each in rules["parameters"]}["edge"] == 5
    assert (box.folder / "toss/mend_seats.rules").read_text() == "mine"


def test_the_estimate_follows_the_sizes(monkeypatch):
    monkeypatch.setattr(timing, "worker_count", lambda jobs: 2)
    assert "up to 5 minutes" in timing.estimate(Sizes(), 1)
    assert "up to 1 minute" in timing.estimate(Sizes(training=0, trials=0), 1)
