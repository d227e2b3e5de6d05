"""Polyominoes: where a shape can lie on a grid, and which card it fits."""

import pytest

from tests.language.choosing import engines_agree, game_of, offered, played, refusal
from tests.language.kit import mistakes, one_turn, program, said

GAME = """\
game "Quilts" for 2 players
deck scraps:
    ell: 2 copies, shape "X./XX"
    bar: 2 copies, shape "XXX"
    button: 1 copy
grid quilt of 3 by 2 for each player:
    spot shaped like scraps, turned, flipped
each space has:
    sewn: a mark
table has:
    basket: a pile of scraps, starting full, seen by all
    used: a pile of scraps, seen by all
define spot is bare: no space in spot is sewn
turn:
    let player choose together, if possible:
        a card in basket as scrap
        a spot of player's quilt that fits scrap and that is bare as place
    if scrap is none:
        end game, drawn
    for each space in place:
        mark space as sewn
    put scrap into used
"""


def places(shape, freedoms="", size="5 by 4"):
    parts = (
        f'list form:\n    one: shape "{shape}"\ngrid field of {size}:\n    bed shaped like form{freedoms}\n'
    )
    return one_turn('say "{the count of every bed that fits one}"', parts)


@pytest.mark.parametrize(
    ("shape", "freedoms", "count"),
    [
        ("X./X./XX", "", 4 * 2),
        ("X./X./XX", ", flipped", 2 * 4 * 2),
        ("X./X./XX", ", turned", 2 * 4 * 2 + 2 * 3 * 3),
        ("X./X./XX", ", turned, flipped", 4 * 4 * 2 + 4 * 3 * 3),
        ("XX/XX", ", turned, flipped", 4 * 3),
        ("..../.##./....", "", 4 * 4),
        ("XXXXX", ", turned", 4),
        ("x.x", "", 3 * 4),
    ],
)
def test_each_way_to_lie_counts_once(shape, freedoms, count):
    assert said(program(places(shape, freedoms))) == [str(count)]


def test_a_turn_is_no_mirror_image():
    parts = 'list form:\n    ess: shape ".XX/XX."\n    zed: shape "XX./.XX"\ngrid field of 3 by 3:\n'
    body = 'for each bed that fits ess:\n    say "{bed} {zed fits bed}"'
    turned = said(program(one_turn(body, parts + "    bed shaped like form, turned\n")))
    assert turned == [
        "A1 + a2 + b2 + b3 false",
        "B1 + c1 + a2 + b2 false",
        "B1 + b2 + c2 + c3 false",
        "B2 + c2 + a3 + b3 false",
    ]
    both = said(program(one_turn(body, parts + "    bed shaped like form, turned, flipped\n")))
    assert len(set(both)) == len(both) == 8 and all(each.endswith("true") for each in both)


def test_each_player_covers_their_own_board():
    assert offered(played(GAME)) == ["ell", "bar"]
    match = played(GAME, "ell", "a1 + a2 + b2", "bar")
    assert offered(match) == ["a1 + b1 + c1", "a2 + b2 + c2"]
    match.apply("a2 + b2 + c2")
    assert offered(match) == ["ell"]
    match.apply("ell")
    assert offered(match) == ["b1 + c1 + c2"]


def test_the_engines_agree():
    engines_agree(GAME, games=5)


def test_a_spreadsheet_draws_shapes_with_slashes_or_line_breaks():
    parts = 'deck scraps from "scraps.csv"\ngrid field of 2 by 2:\n    bed shaped like scraps\n'
    parts += "table has:\n    box: a pile of scraps, starting full, seen by all\n"
    words = "{the count of every bed that fits card} {the first bed that fits card}"
    body = f'for each card in box:\n    say "{words}"'
    sheet = 'Name,Shape\nEll,"#.\n##"\nJay,.X / XX\nDot,X\n'
    assert said(program(one_turn(body, parts), scraps=sheet)) == ["1 a1 + a2 + b2", "1 b1 + a2 + b2", "4 a1"]


def test_a_variant_forbids_turning():
    variant = 'variant "Stiff" of game\nreplace board has:\n    spot shaped like scraps\n'
    assert not mistakes(GAME, "stiff", stiff=variant)
    spots = {kind.name: kind.count for kind in game_of(GAME, "stiff", stiff=variant).program.kinds}["spot"]
    assert spots == 2 * (2 + 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (places("X/XX"), "rows of different lengths"),
        (places("X X/XXX"), "the shape of one cannot be read"),
        (places(".."), "cannot be read"),
        (places("XXXXXX"), "no shape of form fits on this board"),
        (places("XX", ", rotated"), "Write ', turned', ', flipped' or both"),
        (places("X./X./XX", ", turned, flipped", "26 by 100"), "the limit is 10,000"),
        (places("XX").replace("grid", "hexgrid"), "only on a grid of squares"),
        (places("XX").replace("like form", "like forms"), "Did you mean 'form'?"),
        (places("XX").replace(": shape", ": outline"), "form has no 'shape'"),
        (places("XX").replace("fits one", "fits player"), "never fits a player"),
        (places("XX").replace("fits one", "fits one facing north"), "Leave out 'facing'"),
        (places("XX").replace("every bed", "every space"), "a bed that fits"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_mistakes(text, words):
    assert words in refusal(text)
