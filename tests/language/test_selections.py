"""Choosing several things, one at a time."""

import pytest

from ruledsl.play.match import Match
from tests.language.choosing import engines_agree, game_of, heard, offered, played, refusal
from tests.language.kit import mistakes, one_turn

PARTS = """
deck pack:
    junk: 2 copies, worth 0
    gem: 1 copy, worth 3
list colour: red, green, blue
table has:
    bin: a pile of pack, seen by all
    tower: a stack of pack, seen by all
each player has:
    hand: a pile of pack, starting full, seen by owner
"""


def choosing(how_many, then="", more=""):
    return one_turn(
        f"let player choose {how_many} of every card in player's hand as kept\n{then}", PARTS + more
    )


def test_a_card_is_offered_while_a_copy_is_left():
    text = choosing("any number")
    assert offered(played(text, "junk")) == ["junk", "gem", "none"]
    assert offered(played(text, "junk", "junk")) == ["gem", "none"]
    assert played(text, "none").ended


def test_only_exactly_so_many_has_no_way_to_stop():
    assert offered(played(choosing("2"), "gem")) == ["junk"]
    assert played(choosing("2"), "gem", "junk").ended
    assert played(choosing("up to 1"), "gem").ended


def test_too_few_is_a_failure_unless_the_line_allows_for_it():
    assert "too few" in Match(game_of(choosing("4"))).failure.message
    text = choosing("4", 'say "{the count of every card in kept}"').replace("as kept", "as kept, if possible")
    assert heard(played(text), kind="say") == ["0"]


def test_the_name_is_counted_asked_and_walked():
    then = """say "{the count of every card in kept} {the count of every junk in kept}"
say "{the total worth of every card in kept} {kept holds a gem}"
for each card in kept:
    say "{card}"
"""
    text = choosing("up to 3", then)
    assert heard(played(text, "junk", "gem", "junk"), kind="say") == ["3 2", "3 true", "Junk", "Gem", "Junk"]
    assert heard(played(text, "none"), kind="say") == ["0 0", "0 false"]


def test_only_the_chosen_copies_move_and_the_name_follows_them():
    then = "put every card in kept into bin\nput every card in kept onto tower"
    piles = played(choosing("2", then), "junk", "gem").view("all").piles
    assert (piles["player 1's hand"].cards, piles["bin"].cards) == (("junk",), ())
    assert piles["tower"].order == ("gem", "junk")


def test_copies_are_one_option_when_choosing_from_the_chosen():
    assert offered(
        played(choosing("3", "let player choose a card in kept as best"), "junk", "gem", "junk")
    ) == [
        "junk",
        "gem",
    ]
    drawn = played(choosing("3", "draw a card in kept as best"), "junk", "gem", "junk")
    assert [option.weight for option in drawn.options] == [2, 1]


def test_picks_are_told_at_the_end_and_cards_only_to_those_who_see_them():
    text = choosing("2")
    assert heard(played(text, "gem"), kind="choice") == []
    match = played(text, "gem", "junk")
    assert heard(match, 1, "choice") == ["Player 1 chooses gem (kept).", "Player 1 chooses junk (kept)."]
    assert heard(match, 2, "choice") == ["Player 1 chooses in secret (kept)."] * 2


def test_another_player_cannot_be_offered_what_was_chosen_in_secret():
    ask = "let player's next choose a card in kept as stolen"
    assert any("cannot see" in each.message for each in mistakes(choosing("2", ask)))
    assert not any(
        "cannot see" in each.message
        for each in mistakes(choosing("2", f"put every card in kept into bin\n{ask}"))
    )


def test_a_strategy_sees_the_picks_so_far():
    strategy = """strategy two:
    prefer none as kept, if the count of every card in kept is 2
    prefer the kept with the highest kept's worth
"""
    match, liked = played(choosing("any number", more=strategy)), []
    while not match.ended:
        (value,) = match.interpreter.preferred(0, match.state, match.pause.values)
        liked.append(match.program.name(value))
        match.apply_value(value)
    assert liked == ["gem", "junk", "none"]


def test_the_engines_agree():
    then = """let player choose up to 2 of every colour as hues
phase telling:
    for each colour in hues:
        let player choose up to 1 of every junk in kept as worst
put every junk in kept onto tower
"""
    engines_agree(choosing("any number", then, "rule bell when telling starts:\n    do nothing\n"))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("let player choose any number of cards in player's hand as kept", "'of every'"),
        ("let player choose 2 cards in player's hand as kept", "'of every'"),
        ("let player choose 2 of every colour as kept, or none", "up to"),
        ("let player choose 2 of every colour as kept, so that red is in kept", "several of"),
        ("let player choose 61 of every number from 1 to 99 as kept", "60"),
        ('let player choose 2 of every colour as kept\nsay "{kept}"', "for each"),
        ("let player choose 2 of every colour as colour", "another name"),
    ],
)
def test_a_refusal_says_what_to_write(line, advice):
    assert advice in refusal(one_turn(line, PARTS))
