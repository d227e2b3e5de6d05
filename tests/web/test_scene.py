"""What is put on the table, and what is left off it."""

import pytest

from ruledsl.drawing.builder import build_scene
from ruledsl.play.match import Match
from ruledsl.web.table.scene_json import scene_json
from tests.play.samples import game_of

FARM = """\
game "Farm" for 2 players

loop pits from 1 to 8, going clockwise

list site:
    forest: wood 2
    quarry: wood 0

deck court:
    role_captain: 1 copy
    role_contessa: 1 copy
    role_duke: 1 copy

table has:
    row: a pile of court, starting full, seen by all
each site has:
    worker: a player, or none
each space has:
    reached: a mark, seen by none
    seeds: a number from 0 to 9
each player has:
    plan: a number from 0 to 9, seen by owner

turn:
    let player choose a site as job
    end game, drawn
"""


def drawn(text=FARM, viewer=1):
    match = Match(game_of(text))
    return scene_json(build_scene(match.program, match.view(viewer)))


@pytest.mark.parametrize(("direction", "sign"), [("clockwise", 1), ("anticlockwise", -1), ("onward", 1)])
def test_a_loop_is_drawn_the_way_that_it_goes(direction, sign):
    board = drawn(FARM.replace("clockwise", direction))["boards"][0]
    spots = {space["key"]: (space["x"], space["y"]) for space in board["spaces"]}
    area = sum(spots[a][0] * spots[b][1] - spots[b][0] * spots[a][1] for a, b in board["road"])
    assert area * sign > 0


def test_what_nobody_sees_is_left_off_and_a_rivals_secret_is_not():
    table = drawn()
    assert [fact["name"] for fact in table["boards"][0]["spaces"][0]["facts"]] == ["seeds"]
    assert table["panels"][1]["facts"][0]["secret"]


def test_a_lists_entries_are_on_the_table_before_they_hold_anything():
    things = drawn(viewer=2)["panels"][-1]["things"]
    told = [(each["name"], fact["name"], fact["value"]) for each in things for fact in each["facts"]]
    assert told == [("forest", "wood", "2"), ("quarry", "wood", "0")]


def test_plain_cards_have_initials_that_tell_them_apart():
    assert [card["initials"] for card in drawn()["panels"][-1]["piles"][0]["cards"]] == ["Ca", "Co", "D"]
