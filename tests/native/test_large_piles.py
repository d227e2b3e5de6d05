"""Drawing and choosing from a large pile take a shortcut where no two of its cards are alike."""

import pytest

from ruledsl.machine.interpreter import Status
from tests.language.kit import pauses, program
from tests.native.lockstep import same_games

GAME = """\
game "Large" for 2 players
deck pack:
    twin: {twins} copies, worth 500
    plain: 1 copy for each worth from 1 to 90
table has:
    stock: a pile of pack, starting full, seen by none
    hand: a pile of pack, seen by all
    score: a number from 0 to 100000
turn:
    deal 2 from stock to hand
    let player choose a card in hand as chosen
    raise score by chosen's worth
    if the count of every card in stock is below 2:
        end game, drawn
metric points after each game: score
"""


@pytest.mark.parametrize("twins", [0, 4])
def test_both_engines_pick_the_same_cards(twins):
    compiled = program(GAME.format(twins=twins))
    assert same_games(compiled, 1, 5, 100, quick=True) == [Status.OVER] * 5


def test_cards_that_are_alike_are_one_option():
    *_, last = (pause for _, pause in pauses(program(GAME.format(twins=4))) if pause.status == Status.DECIDE)
    assert len(last.values) == len(set(last.values)) == 91


SIFTING = """
game "Sifting" for 4 players
deck pack:
    plain: 2 copies for each rank from 1 to {kinds}
table has:
    stock: a pile of pack, starting full, seen by none
each player has:
    hand: a pile of pack, seen by owner
    shelf: a pile of pack, seen by all
define player's worth: the total rank of every card in player's hand or in player's shelf
turn:
    deal 5 from stock to player's hand, as many as possible
    let player choose a card in player's hand as least, if possible
    if least is none or stock is empty:
        end game, won by the player with the highest worth, shared if tied
    put every card in player's hand whose rank is above least's rank into player's shelf
"""


@pytest.mark.parametrize("kinds", [33, 60, 61])
def test_a_pile_is_read_whole_wherever_its_bits_lie(kinds):
    """Up to 60 kinds are read as one word, from as many as three slots."""
    assert same_games(program(SIFTING.format(kinds=kinds)), 1, 5, 100, quick=True) == [Status.OVER] * 5
