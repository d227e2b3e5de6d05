"""Play, history, secrets and records."""

import re
import threading

import pytest

import ruledsl
from ruledsl.bots import registry, search_bot
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.project import bundled_games
from ruledsl.web.table import table as table_module
from tests.play.samples import HANDS, RACE, STEPS, game_of, write
from tests.web.kit import ENDLESS, PATIENCE, Refused, facts, until

CARDS = re.compile("acorn|bell|crown|drum|ember|flute|gem")


def test_a_barred_option_comes_with_its_condition_and_cannot_be_chosen(box):
    [barred] = box.table["prompt"]["barred"]
    assert (barred["options"][0]["label"], barred["why"]) == ("rest", "Only if player is on a mud")
    with pytest.raises(Refused, match="not an option"):
        box.choose("rest")


def test_a_numbered_space_can_be_chosen_on_the_board_and_a_plain_number_cannot(box):
    for group, keys in (("a space that is a mud", ["3", None]), ("a number from 3 to 3", [None, None])):
        box.post("discard", file="race.rules")
        box.play("restart")
        table = box.edit("race.rules", "turn:\n", f"turn:\n    let player choose {group} as spot, or none\n")[
            "table"
        ]
        assert [option["key"] for option in table["prompt"]["options"]] == keys


def test_a_space_tells_what_changes_before_what_is_fixed(box):
    box.edit(
        "race.rules",
        "    mud at 3\n",
        "    mud at 3\n    toll is 2 at 3\n\neach space has:\n    seeds: a number from 0 to 9\n",
    )
    told = [
        (fact["name"], fact["value"], "changes" in fact)
        for fact in box.table["boards"][0]["spaces"][3]["facts"]
    ]
    assert told == [("seeds", "0", True), ("toll", "2", False)]


def test_a_game_of_draws_alone_waits_for_its_player(box, folder):
    opening = HANDS[: HANDS.index("turn:")]
    rest = "turn:\n    deal 1 from stock to played\n    if stock holds no card:\n        end game, drawn\n"
    write(folder, {"draws.rules": opening + rest})
    box.sit("draws.rules")
    assert (box.run()["prompt"]["kind"], box.table["turn"]) == ("chance", 1)
    box.play("resume")
    assert (box.run()["prompt"]["kind"], box.table["turn"]) == ("chance", 3)


def test_a_double_click_chooses_once(box):
    box.sit("race.rules", "human", "human")
    version = box.get()["table_version"]
    box.play("choose", option="walk", version=version)
    with pytest.raises(Refused, match="moved on"):
        box.play("choose", option="walk", version=version)


def test_a_roll_can_be_forced_once(box):
    box.sit("race.rules", "human", "human")
    for face in ("3", "6"):
        box.play("force", on=True)
        outcomes = box.choose("run")["prompt"]["options"]
        assert [(each["name"], each["chance"]) for each in outcomes] == [(str(n), 1 / 6) for n in range(1, 7)]
        assert not box.choose(face)["forcing"]
    assert [facts(box.table, f"Player {seat}")["on"] for seat in (1, 2)] == ["3", "6"]


def test_undo_goes_back_past_the_bot_and_a_branch_keeps_the_old_line(box):
    first = box.choose("run")
    assert box.play("undo")["position"] == 0
    assert box.play("go", position=first["length"])["events"] == first["events"]
    box.play("go", position=0)
    branched = box.choose("walk")
    assert branched["lines"] == [first["length"]] and facts(branched, "Player 1") == {"on": "2"}
    assert box.play("line", line=0)["events"] == first["events"]


def test_narration_names_its_line(box):
    [moved] = [each for each in box.choose("walk")["events"] if each["text"].startswith("Player 1 moves")]
    assert (moved["file"], RACE.splitlines()[moved["line"] - 1].strip()) == (
        "race.rules",
        "move player forward by 2",
    )


def told_after_a_secret_bid(box, bid, seats):
    """All that the page hears, up to player 2's own choice."""
    box.play("restart")
    box.play("seat", seats=seats)
    box.play("look", player=1)
    tables = [
        box.choose(bid),
        box.play("look", player=2),
        box.play("go", position=0),
        box.play("go", position=1),
    ]
    assert not any(str(bid) in str(table["branches"]) for table in tables)
    earlier_games = ("lines", "branches")
    return [{key: value for key, value in table.items() if key not in earlier_games} for table in tables]


def test_what_the_next_seat_hears_does_not_depend_on_a_secret_bid(box):
    assert box.sit("bids.rules", "human", "human")["prompt"] == {
        "kind": "handover",
        "player": 1,
        "holder": None,
    }
    with pytest.raises(Refused, match="nothing for you"):
        box.choose(71)
    with pytest.raises(Refused, match="nothing to choose"):
        box.play("look", player=2)
    assert told_after_a_secret_bid(box, 71, ["human"] * 2) == told_after_a_secret_bid(box, 79, ["human"] * 2)
    box.play("look", player=2)
    assert "Player 1's bid is 79." in [event["text"] for event in box.choose(72)["events"]]


def hands(box):
    panels = box.play("reveal", on=True)["panels"]
    box.play("reveal", on=False)
    return [{card["name"] for card in panel["piles"][0]["cards"]} for panel in panels if panel["seat"]]


def test_no_answer_holds_another_seats_card(box):
    box.sit("hands.rules", "human", "human")
    first, second = hands(box)
    assert len(first) == len(second) == 2

    def seen(state):
        return set(CARDS.findall(str({key: value for key, value in state.items() if key != "rules"})))

    assert seen(box.get()) == set()
    assert seen(box.post("play", do="look", player=1)) == first
    played = min(first)
    box.choose(96, played)
    assert seen(box.post("play", do="look")) == {played}
    state = box.post("play", do="look", player=2)
    assert seen(state) == second | {played} and facts(state["table"], "Player 1") == {"code": "?"}
    assert "96" not in str(state["table"]["events"])
    assert seen(box.post("record/save", name="game")) == second | {played}
    assert seen(box.post("play", do="undo")) == set()


def test_forcing_a_hidden_draw_needs_the_secrets_shown(box):
    box.sit("hands.rules")
    box.play("force", on=True)
    assert box.play("restart")["prompt"] == {"kind": "chance", "die": False, "name": None, "options": []}
    with pytest.raises(Refused):
        box.choose("gem")
    assert len(box.play("reveal", on=True)["prompt"]["options"]) == 7
    box.choose("gem")
    assert "gem" in hands(box)[0]
    box.play("reveal", on=True)
    assert not box.play("restart")["reveal"]


def test_a_record_opens_on_its_own_game_and_replays_in_the_terminal(box, folder):
    told = [event["text"] for event in box.choose("run", "walk")["events"]]
    assert box.post("record/save", name="records/one")["file"] == "records/one.json"
    assert [event.text for event in Record.read(folder / "records/one.json").replay().events()] == told
    with pytest.raises(Refused, match="already a file"):
        box.post("record/save", name="records/one")
    box.play("restart")
    box.sit("bids.rules")
    assert box.get("records")["records"] == ["records/one.json"]
    rules = box.post("record/open", file="records/one.json")["rules"]
    assert (rules["selection"]["game"], rules["recorded"], box.told) == ("race.rules", False, told)


def test_after_a_record_is_opened_undo_and_the_same_moves_bring_the_same_dice(box):
    box.post("select", variants=[], parameters={"length": 30})
    told = box.choose("run", "run", "run")["events"]
    box.post("record/save", name="one")
    box.post("record/open", file="one.json")
    box.play("go", position=0)
    box.play("resume")
    assert box.choose("run", "run", "run")["events"] == told


def test_a_record_brings_its_own_rules_if_the_files_have_changed(box, folder, start):
    box.sit("race.rules", "human", "human")
    box.choose("walk")
    box.post("record/save", name="old")
    box.edit("race.rules", "forward by 2", "forward by 1")
    state = box.post("record/open", file="upload.json", text=(folder / "old.json").read_text())
    assert state["rules"]["files"][0]["read_only"] and facts(state["table"], "Player 1") == {"on": "2"}
    box = start()
    assert box.rules["recorded"]
    assert facts(box.post("select", variants=[], parameters={})["table"], "Player 1") == {"on": "1"}


def test_an_endless_rule_fails_on_its_line_and_can_be_mended(box, folder):
    write(folder, {"endless.rules": ENDLESS})
    box.sit("endless.rules")
    failure = box.run()["prompt"]
    assert (failure["kind"], failure["rule"]["line"]) == ("failed", 7) and "for ever" in failure["message"]
    box.edit("endless.rules", "set n to 1", "set n to 9")
    assert box.run()["prompt"]["kind"] == "over"


def test_a_game_that_never_ends_is_played_in_slices_and_cut_off(box, folder, monkeypatch):
    monkeypatch.setattr(table_module, "_SLICE", 0.02)
    slow = ENDLESS.replace("set n to 1", "raise n by 1").replace("end game, drawn", "set n to 0")
    write(folder, {"endless.rules": slow})
    assert box.sit("endless.rules")["running"]
    table = box.run()
    assert (table["prompt"]["kind"], table["turn"]) == ("unfinished", 10_000)


def test_the_table_stays_free_while_a_bot_thinks_and_a_change_stops_it(box, monkeypatch):
    began, stopped = threading.Event(), threading.Event()

    def ponder(self, match, generator):
        began.set()
        until(search_bot._stop.get().is_cancelled)
        stopped.set()
        return match.pause.values[0]

    monkeypatch.setattr(registry.SearchBot, "choose", ponder)
    box.sit("race.rules", "hard", "human")
    stepping = threading.Thread(target=lambda: box.post("step", steps=1))
    stepping.start()
    assert began.wait(PATIENCE)
    box.play("seat", seats=["human", "human"])
    assert stopped.wait(PATIENCE)
    stepping.join(PATIENCE)
    assert box.table["position"] == 0


def test_every_bundled_game_and_variant_can_be_drawn_as_it_is_played(box):
    for game in bundled_games.games():
        box.sit(f"bundled:{game}.rules")
        for variants in [[], *([f"bundled:{game}/{name}.rules"] for name in bundled_games.variants(game))]:
            box.post("select", variants=variants, parameters={})
            table = box.play("restart")
            for _ in range(4):
                prompt = table["prompt"]
                assert prompt["kind"] != "failed"
                if prompt["kind"] == "decision":
                    table = box.choose(prompt["options"][-1]["name"])
                else:
                    table = box.play("resume") if prompt["kind"] == "chance" else box.run()
            assert table["position"] > 0
            spots = [(space["x"], space["y"]) for space in [*table["boards"], {"spaces": []}][0]["spaces"]]
            assert len(set(spots)) == len(spots)


def test_a_person_goes_back_a_step_but_never_out_of_the_move(box):
    write(box.folder, {"steps.rules": STEPS})
    box.sit("steps.rules")
    first = box.table["prompt"]
    with pytest.raises(Refused, match="no earlier step"):
        box.play("back")
    prompt = box.choose("fig")["prompt"]
    assert (prompt["so_far"], prompt["back"]) == (["fig"], True)
    table = box.play("back")
    assert (table["prompt"], table["length"]) == (first, 0)


def test_other_lines_have_no_copies_keep_the_first_and_say_where_they_part(box):
    box.sit("race.rules", "human", "human")
    box.choose("walk", "walk")
    first = box.told
    box.play("go", position=0)
    box.play("resume")
    assert box.choose("walk", "walk")["lines"] == []
    box.play("undo")
    table = box.choose("run")
    assert table["branches"] == [{"position": 1, "move": "player 2 chooses walk"}]
    for _ in range(3):
        assert len(box.play("line", line=0)["lines"]) == 1
    for number in range(13):
        match = Match(game_of(RACE))
        for move in ("run", 1 + number % 6, "run", 1 + number // 6, "walk"):
            match.apply(move)
        box.post("record/open", file="sent.json", text=Record.of(match).to_json())
    assert len(box.table["lines"]) == 12
    box.play("line", line=0)
    assert box.told == first


def test_after_another_programs_record_is_opened_undo_brings_its_dice_and_its_bots_moves(box, folder):
    match = Match(ruledsl.load(folder / "race.rules", parameters={"length": 30}))
    for move in ("run", 1, "run", 6, "run", 2, "run", 5, "run", 1, "run", 3):
        match.apply(move)
    box.post("record/open", file="sent.json", text=Record.of(match, bots=("human", "random")).to_json())
    told = box.run()["events"]
    for _ in range(3):
        box.play("undo")
    assert box.table["position"] == 0
    box.choose("run")
    box.play("resume")
    box.run()
    table = box.choose("run", "run")
    assert (table["events"], table["lines"]) == (told, [])
