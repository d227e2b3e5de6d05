"""A map of tiles, in the terminal and as the sandbox is sent it."""

from ruledsl import Match
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.terminal.position import draw
from ruledsl.web.table.scene_json import scene_json
from tests.play.samples import game_of

GAME = game_of("""\
game "Test" for 2 players
list terrain: grass, road, wall
deck tiles:
    gate: 4 copies, north wall, east "grass, road, grass 2", south "grass 2, road, grass", west grass
map land of tiles, showing terrain
table has:
    bag: a pile of tiles, starting full, seen by none
each player has:
    hand: a pile of tiles, seen by owner
each patch has:
    keeper: a player, or none
look grass: symbol "."
look wall: symbol "#"
setup:
    lay a gate in bag on site 1
    deal 1 from bag to player 1's hand
turn:
    let player choose a site that is empty as spot
    let player choose a direction as way
    lay a card in player's hand on spot facing way
    let player choose a patch of spot as post
    set post's keeper to player
""")


def scene(*options, viewer=1):
    match = Match(GAME)
    while not match.options[0].name.startswith("site"):
        match.apply(match.options[0])
    for option in options:
        match.apply(option)
    return build_scene(GAME.program, match.view(viewer))


def drawn(shown, width=80, fancy=True):
    return "\n".join(line.plain[2:] for line in draw(shown, width, fancy=fancy))


def test_a_tile_is_drawn_as_it_is_turned_with_its_keeper():
    lines = drawn(scene("site 3", "south", "wall of gate 2")).splitlines()
    top = next(index for index, line in enumerate(lines) if "#####" in line)
    assert [line[5:15] for line in lines[top : top + 3]] == ["#####..│..", "..┌────┘..", "..│..##1##"]


def test_without_fancy_characters_the_map_is_ascii():
    assert drawn(scene(), fancy=False).isascii()


def test_each_way_and_each_patch_on_offer_has_a_picture():
    ways = scene("site 3").map.samples
    assert [each.caption for each in ways] == [f"gate, {way}" for way in ("north", "east", "south", "west")]
    assert [each.tile.sides.index((0,)) for each in ways] == [0, 1, 2, 3]
    patches = scene("site 3", "south").map.samples
    assert [each.tile.patches[each.patch].name for each in patches] == ["wall", "grass", "road", "grass 2"]


def test_a_tile_in_hand_is_drawn_only_for_its_owner():
    assert [len(scene_json(scene(viewer=seat))["map"]["samples"]) for seat in (1, 2)] == [1, 0]
