"""Several boards, personal boards, corners, edges and owned links, in the terminal and for the page."""

from ruledsl import Match
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.terminal.position import draw
from ruledsl.web.table.scene_json import scene_json
from tests.language.boards import MOSAIC, RAILS, SHORE
from tests.play.samples import game_of

LINES = RAILS.replace('    route between "routes.csv"\n', "")
SETTLING = ("a1 south corner", "a1 southeast edge", "a1 northeast corner")


def scene(text, *options, viewer=1):
    match = Match(game_of(text))
    for option in options:
        match.apply(option)
    return build_scene(match.program, match.view(viewer))


def lines(shown, width=80):
    return [line.plain for line in draw(shown, width, fancy=False)]


def test_each_player_has_a_board_of_their_own():
    shown = scene(MOSAIC, "a1", "c2")
    boards = scene_json(shown)["boards"]
    assert [board["title"] for board in boards] == ["score", "market", "player 1's wall", "player 2's wall"]
    tiled = [
        [space["name"] for space in board["spaces"] if any(f["name"] == "tiled" for f in space["facts"])]
        for board in boards[2:]
    ]
    assert tiled == [["a1"], ["c2"]]
    assert any("player 1's wall" in line and "player 2's wall" in line for line in lines(shown))


def test_a_road_lies_on_its_edge_and_a_piece_on_its_corner():
    assert lines(scene(SHORE, *SETTLING))[1:9] == [
        "           3",
        "        +~~~~~*-----S-----+-----+",
        "        |    a1     |    b1     |",
        "        |     4     |     4     |",
        "  +-----+-----P1=1==+-----+-----+-----+",
        "  |    a2     |    b2     |    c2     |",
        "  |     4     |     4     |     4     |",
        "  +-----+-----+-----+-----+-----+-----+",
    ]


def test_a_narrow_terminal_lists_the_corners_and_edges():
    narrow = " ".join(lines(scene(SHORE.replace("radius 1", "radius 3"), "a1 south corner"), 30))
    assert "a1 south corner: P1" in narrow and "a1 northwest edge: quay 3" in narrow


def test_the_page_gets_an_edge_between_its_own_corners():
    (board,) = scene_json(scene(SHORE, *SETTLING))["boards"]
    corners = {corner["key"]: corner for corner in board["corners"]}
    (road,) = (edge for edge in board["edges"] if edge["owner"])
    ends = [corners[road[end]] for end in ("from", "to")]
    assert [(end["name"], end["owner"]) for end in ends] == [
        ("a1 southeast corner", None),
        ("a1 south corner", 1),
    ]
    assert [(end["x"], end["y"]) for end in ends] == [(1.0, 0.289), (0.5, 0.577)]


def test_a_link_shows_its_fields_and_owner_but_not_its_secret():
    secret, public = (
        " ".join(lines(scene(text, "ash to birch blue")))
        for text in (LINES, LINES.replace("seen by none", "seen by all"))
    )
    assert "ash-birch 2 red   ash-birch 2 blue P1" in secret
    assert "mined" in public and "mined" not in secret
