"""Several boards, a board for each player, corners and edges, and links as things."""

import pytest

from ruledsl.machine.interpreter import Status
from ruledsl.testing.scenarios import run_scenarios
from tests.language.boards import MOSAIC, RAILS, ROUTES, SHORE
from tests.language.kit import mistakes, program, sources
from tests.native.lockstep import same_games

FARMS = """
game "Farms" for 2 players
grid farm of 2 by 1 for each player, with corners and edges:
    gate at a1's west_edge
each edge has:
    fenced: a mark
turn:
    let player choose an edge of player's farm that is not fenced as side
    mark side as fenced
    if every edge of player's farm's b1 is fenced:
        end game, won by player
"""
GAMES = {"mosaic": MOSAIC, "shore": SHORE, "rails": RAILS, "farms": FARMS}


@pytest.mark.parametrize("name", GAMES)
def test_both_engines_play_alike(name):
    assert set(same_games(program(GAMES[name], routes=ROUTES), 1, 8, 100, quick=True)) == {Status.OVER}


FACTS = {
    "mosaic": """
    when player 1 chooses a1
    when player 2 chooses b1
    when player 1 chooses b1
    expect player 1's wall's a1 is tiled and player 2's wall's a1 is not tiled
    expect marker 1 is on 3 and marker 2 is on 1 and buyer is on market 4 and market 3's coins is 1
    expect mason 1 is on player 1's wall's heart and player 2's wall's a2's worth is 2
    expect the count of every space of wall is 12 and the count of every course of player 2's wall is 2
    expect player 1's wall's c2's south is none and player 2's wall's a1's south is player 2's wall's a2
    expect the distance from player 1's wall's c2 to player 2's wall's a1 is none
    """,
    "shore": """
    when player 1 chooses a1 south corner, a1 southeast edge, a1 northeast corner
    expect b2's northwest_corner's settler is player 1 and b2's northwest_edge's builder is player 1
    expect the count of every corner is 24 and the count of every edge is 30
    expect the count of every space of a1's south_corner is 3 and the count of every space of cape is 1
    expect the count of every space of a1's east_edge is 2 and a1's east_edge is b1's west_edge
    expect the count of every neighbour of b2's east_edge is 4 and the count of every edge of cape is 2
    expect cape is a corner of a1 and cape is not a corner of b1 and a quay holds cape
    expect a1's northwest_edge's fee is 3 and a1's west_edge is not a quay
    expect the distance from cape to b3's south_corner is 7 and scout is on a1's northeast_corner
    """,
    "rails": """
    when player 1 chooses ash to birch blue
    when player 2 chooses ash to birch red
    when player 1 chooses ash to cedar
    expect birch is connected to cedar along every route whose owner is player 1
    expect the longest trail along every route whose owner is not none is 3
    expect player 1's points is 7 and the count of every route of birch is 3
    expect (the route whose colour is green)'s second_end is cedar
    expect the count of every route that holds dale is 1 and the total length of every route is 10
    """,
    "farms": """
    when player 1 chooses a1 east edge
    expect player 1's farm's b1's west_edge is fenced and player 2's farm's b1's west_edge is not fenced
    expect the count of every corner of player 2's farm is 6 and the count of every edge is 14
    expect player 2's farm's a1's west_edge is a gate and the count of every gate of player 1's farm is 1
    expect every end of player 2's farm's a1's west_edge is a corner of player 2's farm's a1
    """,
}


@pytest.mark.parametrize("name", GAMES)
def test_what_the_words_mean(name):
    text = f"{GAMES[name]}scenario facts for 2 players:{FACTS[name]}"
    (result,) = run_scenarios(sources(text, routes=ROUTES))
    assert result.status == "passed", result


@pytest.mark.parametrize(
    ("name", "lines", "message", "hint"),
    [
        ("mosaic", "each space has:\n    lit: a mark", "several boards", "space of wall"),
        ("mosaic", "setup:\n    put buyer on player 1's wall's a1", "never stands", "place: a space of wall"),
        ("mosaic", "setup:\n    mark a1 as tiled", "say which a1", "player's wall's a1"),
        ("mosaic", "setup:\n    move buyer back by 1", "not a direction", "clockwise"),
        ("mosaic", "piece ghost: 1, starting on heart", "no owner", "each player"),
        ("farms", "grid yard of 2 by 2, with corners and edges", "only one board", "Remove"),
        ("shore", "setup:\n    put scout on a1", "never stands", "place: a space"),
        ("rails", "network lanes from 1 to 2:\n    lane between 1 and 2, 1 and 2", "listed twice", "Remove"),
    ],
)
def test_refusals_say_what_to_write(name, lines, message, hint):
    found, *_ = (it for it in mistakes(f"{GAMES[name]}{lines}\n", routes=ROUTES) if it.severity == "error")
    assert message in found.message
    assert hint in found.hint


def test_a_variant_adds_a_board_and_the_base_keeps_its_meaning():
    more = """
    variant "Tide" of game
    add track tide from 1 to 5, going up
    add piece moon: 1, starting on tide 2
    add board isle has:
        marsh at b2
    add rule rise when turn ends, if moon is not on tide 5 and marsh's crop is 4:
        move moon by 1
    """
    assert set(same_games(program(SHORE, "more", more=more), 1, 2, 100, quick=True)) == {Status.OVER}
