import pytest

import ruledsl
from ruledsl import Match
from ruledsl.bots.registry import seated
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.terminal.position import draw
from ruledsl.play.session import Session
from ruledsl.project import bundled_games
from tests.play.samples import HANDS, RACE, game_of

PLACING = """\
game "Placing" for 2 players
{board}
piece stone: 3 for each player
turn:
    let player choose a space that holds no stone as square
    put a stone of player whose place is none on square
"""


def drawn(game, *options, viewer=1, width=80, fancy=False):
    match = Match(game)
    for option in options:
        match.apply(option)
    return [line.plain for line in draw(build_scene(game.program, match.view(viewer)), width, fancy=fancy)]


def under(lines, label):
    """What is drawn just below a space's name."""
    lines = [line.replace("|", " ") for line in lines]
    [(row, line)] = [(row, line) for row, line in enumerate(lines) if label in line.split()]
    return lines[row + 1][f"{line} ".index(f"{label} ") :][:2]


@pytest.mark.parametrize("width", [30, 80])
def test_pieces_on_a_track_are_under_their_spaces(width):
    lines = drawn(game_of(RACE), "run", 5, "run", 6, "walk", width=width)
    board = lines[: lines.index("", 1)]
    assert (under(board, "7"), under(board, "6")) == ("P1", "P2")
    assert "3 mud" in "".join(board) and all(line.isascii() for line in lines)


def test_a_symbol_gives_way_to_letters_where_the_terminal_lacks_it():
    game = game_of(RACE + 'look player: symbol "♞"\nlook mud: symbol "~"\n')
    fancy, plain = ("".join(drawn(game, fancy=fancy)) for fancy in (True, False))
    assert "♞1 ♞2" in fancy and "P1 P2" in plain and "3 ~" in plain


def test_a_square_grid_has_a_line_for_each_row():
    lines = drawn(game_of(PLACING.format(board="grid field of 3 by 2:\n    lake at a2")), "b1", "c2")
    assert [line.split() for line in lines[1:4]] == [
        ["a", "b", "c"],
        ["1", ".", "X", "."],
        ["2", "l", ".", "O"],
    ]


def test_spaces_that_players_claim_are_drawn_as_their_marks():
    text = PLACING.format(board="grid field of 2 by 1").split("piece")[0]
    text += "each space has:\n    holder: a player, or none\nturn:\n    let player choose a space as square\n"
    lines = drawn(game_of(text + "    set square's holder to player\n"), "b1")
    assert [line.split() for line in lines[2:5]] == [["1", ".", "X"], [], ["X", "player", "1", "(you)"]]


@pytest.mark.parametrize("kind", ["", ":\n    wood at a3", ":\n    wood at a3\n    woof at b3"])
def test_hexes_are_staggered_whatever_the_width_of_a_cell(kind):
    lines = drawn(game_of(PLACING.format(board=f"hexgrid field of radius 1{kind}")), "b2")
    assert under(lines, "b2").strip() == "X"
    assert lines[3].index("a2") < lines[1].index("a1") < lines[3].index("b2") < lines[1].index("b1")


def test_a_network_lists_where_each_space_leads():
    board = "network land:\n    spaces mill, ford, keep\n"
    board += "    road between mill and ford\n    road from ford to keep"
    lines = drawn(game_of(PLACING.format(board=board)), "keep")
    assert lines[1].split() == ["mill", "ford", "keep"]
    assert [set(exits[1:].split(",")) for exits in lines[2].split()] == [{"ford"}, {"mill", "keep"}]
    assert lines[3].split() == [".", ".", "X"]


def test_secrets_are_drawn_as_hidden():
    text = "\n".join(drawn(game_of(HANDS), "acorn", "bell", "crown", "drum", 95, viewer=2))
    assert "player 1's hand: 2 hidden" in text and "player 2's hand: crown, drum" in text
    assert "code ?" in text and "95" not in text


def test_the_terminal_leaves_out_what_the_scene_leaves_out():
    text = "\n".join(
        drawn(game_of(HANDS.replace("seen by owner", "seen by none")), *["acorn", "bell", "crown", "drum"])
    )
    assert "player 1's hand" in text and "code" not in text


@pytest.mark.parametrize("name", bundled_games.games())
def test_every_bundled_game_fits_a_terminal(name):
    game = ruledsl.load(name)
    session = Session(Match(game), seated(game), 1)
    for _ in range(4):
        for width in (60, 80):
            lines = draw(build_scene(game.program, session.match.view("all")), width)
            assert lines and all(line.cell_len <= width for line in lines)
        for _ in range(15):
            session.step()


def test_none_is_shown_only_where_the_picture_would_be_blank():
    text = 'game "Blank" for 1 player\nturn:\n    let player choose a number from 1 to 2 as target\n'
    text += "table has:\n    target: a number from 1 to 2, or none\n"

    def shown(rules):
        game = game_of(rules)
        return "".join(line.plain for line in draw(build_scene(game.program, Match(game).view("all")), 60))

    assert shown(text).strip() == "target none"
    assert shown(text + "    pot: a number from 0 to 9\n").strip() == "pot 0"


def test_a_grid_draws_a_value_as_its_symbol():
    game = game_of(
        'game "Beds" for 1 player\ngrid plot of 2 by 1\nlist crop: beans, leeks\nlook beans: symbol "%"\n'
        "each space has:\n    planted: a crop, or none\nsetup:\n    set a1's planted to beans\n"
        "    set b1's planted to leeks\nturn:\n    let player choose a space as picked\n"
    )
    lines = [line.split() for line in drawn(game)]
    assert ["1", "%", "leeks"] in lines and any(line[:2] == ["%", "beans"] for line in lines)
