"""What a page is sent for How to play, and of the cards just played."""

from ruledsl.web.table.glossary import glossary_json
from ruledsl.web.table.played import played_json
from tests.language.kit import one_turn
from tests.play.test_words import played

PARTS = """
deck pack:
    guard: 3 copies, rank 1, text "Stop."
    king: 1 copy, rank 8
text king: "Rule."
deck money:
    coin: 4 copies, text "Spend it."
table has:
    stock: a pile of pack, starting full, seen by none
each player has:
    hand: a pile of money, starting full, seen by owner
    front: a pile of money, seen by all
"""
RULES = one_turn("put 3 coin from player's hand into player's front", PARTS)


def test_cards_that_are_out_of_sight_are_listed_with_their_fields_and_copies():
    match = played(RULES)
    assert [
        (it["name"], it["text"], [fact["value"] for fact in it["face"]["facts"]], it["copies"])
        for it in glossary_json(match.program, match.view(1))
    ] == [("guard", "Stop.", ["1"], 3), ("king", "Rule.", ["8"], 1), ("coin", "Spend it.", [], None)]


def test_cards_that_are_laid_down_together_are_counted():
    match = played(RULES)
    assert [(it["seat"], it["copies"]) for it in played_json(match.program, match.view(2))] == [(1, 3)]
