"""What is printed on a card is shown in piles and in prompts."""

import pytest

import ruledsl
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.terminal.position import draw

MARKET = """\
game "Market" for 2 players
list good: wood, brick
deck wares from "wares.csv"
each card of wares has:
    wear: a number from 0 to 3
table has:
    stall: a pile of wares, starting full, seen by all
each player has:
    hand: a pile of wares, seen by owner
turn:
    let player choose a card in stall as bought
    raise bought's wear by bought's points
    say "{bought's good}"
    put bought into player's hand
"""
WARES = """\
Title,Brick,Wood,Points,Text,Notes
Saw & Plane,1,2,3,Take <b>two</b> wood.,too strong
Hut,2,0,1,,
Well,1,,1,,
"""
SAW = "Saw & Plane (points 3; 2 wood + 1 brick): Take <b>two</b> wood."


@pytest.fixture
def match(tmp_path):
    (tmp_path / "market.rules").write_text(MARKET)
    (tmp_path / "wares.csv").write_text(WARES)
    return ruledsl.Match(ruledsl.load(tmp_path / "market.rules"))


def drawn(match, viewer, width=80):
    return [line.plain.strip() for line in draw(build_scene(match.program, match.view(viewer)), width)]


def test_a_market_shows_costs_and_text_but_not_the_designers_notes(match):
    assert drawn(match, 1)[-3:] == [SAW, "Hut (points 1; 2 brick)", "Well (points 1; 1 brick)"]
    narrow = drawn(match, 1, width=30)
    assert max(map(len, narrow)) <= 30 and SAW in " ".join(narrow)


def test_a_cards_property_is_shown_only_to_those_who_see_it(match):
    match.apply("hut")
    assert any("Hut (wear 1, points 1; 2 brick)" in line for line in drawn(match, 1))
    assert not any("wear" in line for line in drawn(match, 2))


def test_the_number_of_a_copy_hides_no_field_of_the_same_value(tmp_path):
    (tmp_path / "market.rules").write_text(MARKET)
    (tmp_path / "wares.csv").write_text("Title,Copies,Brick,Wood,Points\nHut,2,0,0,2\n")
    lines = drawn(ruledsl.Match(ruledsl.load(tmp_path / "market.rules")), 1)
    assert "Hut 1 (points 2), Hut 2 (points 2)" in " ".join(lines)


def test_an_ability_that_the_text_states_is_shown_once(tmp_path):
    (tmp_path / "market.rules").write_text(MARKET + "ability sturdy\n")
    rows = "Hut,1,1,sturdy,Sturdy. It stands.\nWell,1,1,sturdy,Unsturdy ground.\n"
    (tmp_path / "wares.csv").write_text("Title,Wood,Points,Abilities,Text\n" + rows)
    lines = drawn(ruledsl.Match(ruledsl.load(tmp_path / "market.rules")), 1)
    assert [line.split(": ")[1] for line in lines[-2:]] == ["Sturdy. It stands.", "Sturdy. Unsturdy ground."]
