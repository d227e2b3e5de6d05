"""Abilities that are written with a card: played, triggered, lasting and shared."""

from textwrap import dedent, indent

import pytest

from tests.language.kit import failure, mistakes, one_turn, program, said
from tests.native.lockstep import same_steps

PILES = """
table has:
    stock: a pile of pack, starting full, seen by all
    tally: a number from 0 to 999
each player has:
    hand: a pile of pack, seen by owner
    field: a pile of pack, seen by all
"""


def game(cards, body, parts="", players=2):
    deck = "deck pack:\n" + indent(dedent(cards).strip(), "    ")
    return one_turn(body, f"{deck}\n{PILES}{dedent(parts)}", players)


def story(*texts, **named):
    """What is said, once both engines have agreed on every step."""
    compiled = program(game(*texts, **named))
    same_steps(compiled, 1, 2, 5, quick=True)
    return said(compiled)


def test_rules_go_first_then_the_card_then_each_listening_copy_from_the_current_player_on():
    cards = """
        bell: 1 copy:
            when played:
                say "bell"
        dog: 3 copies:
            while in its owner's field:
                when player plays a bell:
                    say "dog of {its owner}"
    """
    body = """
        put a dog in stock into player 2's field
        put a dog in stock into player 1's field
        put a dog in stock into player 1's field
        draw a bell in stock as rung
        play rung into player's field
    """
    parts = 'rule heard when player plays a card:\n    say "rule"'
    assert story(cards, body, parts) == ["rule", "bell", *["dog of player 1"] * 2, "dog of player 2"]


ECHO = """
    echo: 2 copies:
        when played:
            let player choose a card in player's hand as doubled
            play doubled into player's field
            play doubled again
    coin: 2 copies:
        when played:
            raise tally by 1
"""


def test_a_card_that_doubles_itself_pays_four():
    cards = ECHO.replace("a card in player's hand", "a card in player's hand that is wanted")
    parts = "define card is wanted: card is an echo or player's hand holds no echo"
    body = """
        put every card in stock into player's hand
        draw an echo in player's hand as opener
        play opener into player's field
        say "{tally}"
    """
    assert story(cards, body, parts) == ["4"]


def test_abilities_go_thirty_deep_and_no_deeper():
    def looping(depth):
        cards = f"""
            loop: 1 copy:
                when played:
                    raise tally by 1
                    if tally is below {depth}:
                        play this card again
        """
        return cards, 'draw a card in stock as opener\nplay opener into player\'s field\nsay "{tally}"'

    assert story(*looping(30)) == ["30"]
    compiled = program(game(*looping(31)))
    same_steps(compiled, 1, 1, 5, quick=True)
    assert "more than 30 deep" in str(failure(compiled))


def test_each_copy_bends_a_define_after_the_games_own_modifiers():
    cards = """
        drum: 3 copies, abilities "rouses 2":
            while in its owner's field:
                modifier on player's might, if player is its owner: player's might * 10
    """
    parts = """
        define player's might: 0
        modifier spirit on player's might: player's might + 1
        ability rouses with a number as amount:
            while in its owner's field:
                modifier on player's might, if player is its owner: player's might + amount
    """
    body = """
        deal 2 from stock to player's field
        say "{player 1's might} {player 2's might}"
    """
    assert story(cards, body, parts) == ["320 1"]


def test_a_card_lists_shared_abilities_with_their_inputs():
    cards = """
        monk: 1 copy, abilities "Heals 2, first strike; paints moon"
        nun: 1 copy, abilities "heals 5", text "Gain 5."
    """
    parts = """
        list suit: sun, moon
        ability first_strike
        ability paints with a suit as shade:
            when played:
                say "{shade}"
        ability heals with a number as amount:
            when played:
                say "{amount}"
    """
    body = """
        for each card in stock:
            play card into player's field
        say "{the card in player's field that has first_strike}"
    """
    assert story(cards, body, parts) == ["2", "Moon", "5", "Monk"]
    assert program(game(cards, body, parts)).decks[0].fields[1]["text"] == "Gain 5."


def test_a_rule_that_sets_itself_off_is_warned_of_until_it_says_what_is_meant():
    def spreading(ending):
        parts = f"""
            table has:
                tally: a number from 0 to 9
            action spread with a number as reach:
                raise tally by 1
            rule onward when spread ends, if reach is above 0{ending}:
                repeat 2 times:
                    do spread with reach - 1 as reach
        """
        return one_turn('do spread with 2 as reach\nsay "{tally}"', parts)

    (warning,) = mistakes(spreading(""))
    assert "is then skipped" in warning.message
    for ending, tally in ((", never within itself", "3"), (", even within itself", "7")):
        assert ending in warning.hint
        assert not mistakes(spreading(ending))
        same_steps(compiled := program(spreading(ending)), 1, 1, 5, quick=True)
        assert said(compiled) == [tally]
    assert said(program(spreading(""))) == ["3"]


def test_a_card_must_be_there_at_the_event_and_still_when_its_turn_comes():
    cards = """
        cat: 1 copy:
            while in its owner's field:
                when ring ends:
                    say "cat"
                    put a mouse in player's field into stock
                    put an owl in stock into player's field
        mouse: 2 copies:
            while in its owner's field:
                when ring ends:
                    say "mouse"
        owl: 1 copy:
            while in its owner's field:
                when ring ends:
                    say "owl"
    """
    body = """
        put a cat in stock into player's field
        put a mouse in stock into player's field
        do ring
    """
    parts = "action ring:\n    raise tally by 1"
    assert story(cards, body, parts) == ["cat"]
    assert story(cards, body.replace("put a mouse", "put every mouse"), parts) == ["cat", "mouse"]
    fleeing = cards.replace('say "mouse"', 'say "mouse"\n                    put this card into stock')
    assert story(fleeing, "put every mouse in stock into player's field\ndo ring", parts) == ["mouse"] * 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("dog: 1 copy:\n    when turn starts:\n        raise tally by 1", "while in its owner's field:"),
        ('dog: 1 copy, abilities "heels 2"', "Did you mean 'heals'?"),
        ('dog: 1 copy, abilities "heals"', "Write 'heals AMOUNT'"),
        ('dog: 1 copy, abilities "heals much"', "a whole number"),
        ('dog: 1 copy, abilities "heals 1, heals 2"', "List it once"),
        (
            'dog: 2 copies, abilities "heals 1":\n    when played:\n'
            "        raise tally by the count of every other card in player's field",
            "each card of pack has:",
        ),
    ],
)
def test_a_complaint_gives_the_line_to_write(line, words):
    parts = "ability heals with a number as amount:\n    when played:\n        raise tally by amount"
    body = "draw a card in stock as opener\nplay opener into player's hand\nput opener into player's field"
    (found,) = mistakes(game(line, body, parts))
    assert words in found.hint
