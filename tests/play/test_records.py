import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledsl
from ruledsl import Match, Record, RuledslError
from ruledsl.bots.registry import seated
from ruledsl.machine.instructions import Watching
from ruledsl.play.session import Session
from tests.play.samples import BIDS, HANDS, RACE, game_of, write

STORED = Path(__file__).with_name("records")


def through_json(match):
    return Record.from_json(Record.of(match).to_json()).replay()


def outcome(match):
    return match.status, match.turns, match.winners, match.history, [e.as_json() for e in match.events()]


@pytest.mark.parametrize(
    ("text", "parameters", "max_turns", "status"),
    [
        (RACE, {"length": 20}, 100, "over"),
        (BIDS, {}, 100, "over"),
        (HANDS, {}, 100, "over"),
        (RACE, {"length": 30}, 2, "unfinished"),
        (RACE, {"fragile": True}, 100, "failed"),
    ],
    ids=["dice", "bids", "cards", "unfinished", "failed"],
)
def test_a_record_replays_however_the_game_ended(text, parameters, max_turns, status):
    game = game_of(text, **parameters)
    matches = (ruledsl.run(game, seed=seed, max_turns=max_turns) for seed in range(100))
    match = next(match for match in matches if match.status == status)
    assert outcome(through_json(match)) == outcome(match)


def test_a_game_without_invariants_replays_without_them():
    match = Match(game_of(RACE, fragile=True), watching=Watching.NARRATION)
    for option in ("run", 3, "walk"):
        match.apply(option)
    assert through_json(match).status == "decision"


def test_a_game_resumed_at_any_point_goes_on_as_it_would_have():
    game = game_of(RACE, length=20)
    whole = ruledsl.run(game, seed=4)
    for steps in range(len(whole.steps)):
        part = whole.copy()
        part.rewind(steps)
        assert outcome(Session(through_json(part), seated(game), 4).play()) == outcome(whole)


def test_an_unfinished_game_goes_on_under_a_higher_limit():
    record = Record.of(ruledsl.run(game_of(RACE, length=30), seed=0, max_turns=2))
    match = record.replay(max_turns=50)
    assert (match.status, match.turns) == ("decision", 3)


def test_a_record_needs_no_file_and_names_no_folder(tmp_path):
    sheet = 'variant "Sheet" of hands\nreplace deck pack from "pack.csv"\n'
    cards = "name,copies\nant,2\nbee,3\n"
    write(tmp_path / "a", {"hands.rules": HANDS, "hands/sheet.rules": sheet, "hands/pack.csv": cards})
    match = ruledsl.run(ruledsl.load(tmp_path / "a/hands.rules", ["sheet"]), seed=2)
    Record.of(match).write(tmp_path / "game.json")
    write(tmp_path / "a", {"hands.rules": "edited"})
    (tmp_path / "a/hands/pack.csv").unlink()
    record = Record.read(tmp_path / "game.json")
    assert outcome(record.replay()) == outcome(match)
    assert set(record.sources.texts) == {"hands.rules", "hands/sheet.rules", "hands/pack.csv"}


def test_choices_are_kept_by_name_so_options_may_change_places():
    match = ruledsl.run(game_of(RACE), seed=3)
    data = json.loads(Record.of(match).to_json())
    walk = "        option walk:\n            move player forward by 2\n"
    data["texts"]["game.rules"] = RACE.replace(walk, "").replace(
        "        option rest", walk + "        option rest"
    )
    replayed = Record.from_json(json.dumps(data)).replay()
    assert [option.name for option in replayed.restarted().options] == ["run", "walk"]
    assert replayed.history == match.history


@pytest.mark.parametrize("name", ["race", "bids", "hands"])
def test_stored_records_of_version_1_still_replay(name):
    """These files stand for the records that users have. They are never to be written again."""
    record = Record.read(STORED / f"{name}.v1.json")
    match = record.replay()
    assert (match.status, match.winners, match.turns) == ("over", record.result.winners, record.result.turns)
    assert len([choice for choice in match.history if not choice.forced]) == len(record.choices) > 3


def stored():
    return json.loads((STORED / "race.v1.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(version=2), "version 2.*newer ruledsl"),
        (lambda data: data.update(format="other"), "not a record"),
        (lambda data: data.pop("choices"), "'choices' is missing"),
        (lambda data: data.update(players="2"), "'players' should be a whole number"),
        (lambda data: data.update(texts={}), "the text of .* is missing"),
        (lambda data: data["choices"][0].update(option="fly"), "choice 1: 'fly' is not an option"),
        (lambda data: data["choices"][0].update(player=2), "choice 1: it is player 2's"),
        (lambda data: data["choices"].pop(), "the choices run out"),
        (lambda data: data["choices"].append(data["choices"][0]), "has ended before it"),
        (lambda data: data["result"].update(winners=[]), "it should be over at turn"),
    ],
)
def test_a_damaged_record_is_refused(damage, message):
    data = stored()
    damage(data)
    with pytest.raises(RuledslError, match=message):
        Record.from_json(json.dumps(data)).replay()


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": "ruledsl record", "ver', "cut off"), (RACE, "not JSON"), ("[" * 100_000, "not a record")],
    ids=["cut", "rules", "deep"],
)
def test_what_is_not_a_record_is_refused(text, message):
    with pytest.raises(RuledslError, match=message):
        Record.from_json(text)


junk = st.sampled_from([None, True, -1, 0, 10**30, 1.5, "", "x", [], [None], {}, {"x": []}, {"x": {"y": 1}}])


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.data(), junk)
def test_any_damage_gives_a_message_or_an_ended_game(data, value):
    record = holder = stored()
    key = data.draw(st.sampled_from(list(holder)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = value
    with contextlib.suppress(RuledslError):
        assert Record.from_json(json.dumps(record)).replay().ended
