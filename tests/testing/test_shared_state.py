"""Piles of two programs are compared by the names of their cards."""

from ruledsl.testing.difference.shared_state import SharedState
from tests.language.kit import one_turn, pauses, program

PARTS = """
    deck pack:
        plain: 1 copy for each rank from {}
    table has:
        stock: a stack of pack, starting full, seen by none
        heap: a pile of pack, seen by all
"""


def test_only_cards_that_both_decks_have_are_compared():
    one = program(one_turn("put a card in stock whose rank is 7 into heap", PARTS.format("1 to 20")))
    other = program(one_turn("put a card in stock whose rank is 9 under stock", PARTS.format("6 to 15")))
    states = [list(pauses(each))[-1][0] for each in (one, other)]
    assert SharedState(one, other).differences(*states) == [
        ("the size of stock", "19", "10"),
        ("7 in stock", "0", "1"),
        ("card 10 of stock", "not yet settled", "9"),
        ("the size of heap", "1", "0"),
        ("7 in heap", "1", "0"),
    ]
