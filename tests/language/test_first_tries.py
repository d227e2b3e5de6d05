"""Lines that designers write before they know the language: each is understood, or told what to write."""

import pytest

from tests.language.choosing import refusal
from tests.language.kit import mistakes, one_turn, program, said

PARTS = """
list resource: wood, ore
deck town:
    smithy: 2 copies, cost 4, wood 2, type building, rare true
    beggar: 1 copy for each age from 1 to 2, cost 0, type person
table has:
    stock: a pile of town, starting full, seen by none
    bin: a pile of town, seen by all
each player has:
    purse: a bundle of resource, seen by all
    tired: a mark
define pace: 1
"""


def told(body, parts=""):
    return said(program(one_turn(body, PARTS + parts)))


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("smithy's cost + 1", "5"),
        ("beggar's cost", "0"),
        ("smithy's resource", "2 wood"),
        ("stock's size - bin's size", "4"),
        ("player's purse is empty and smithy's resource is not empty", "True"),
        ("smithy's rare is no", "False"),
        ("beggar's rare is no and smithy's rare is not no", "True"),
        ("(player's tired is no)", "True"),
        ("the count of every card whose rare is no and whose cost is 0", "2"),
    ],
)
def test_values(value, words):
    assert told(f'note {value} as it\nsay "{{it}}"') == [words]


def test_is_no_still_asks_about_a_group_or_a_word():
    body = 'roll oracle as sign\nif sign is no:\n    say "{smithy\'s cost is no number from 1 to 3}"'
    assert told(body, "die oracle: no, no\n") == ["True"]


def test_a_deal_may_say_cards():
    assert told('deal 2 cards from stock to bin\ndeal 1 card from stock to bin\nsay "{bin\'s size}"') == ["3"]


def test_as_many_and_as_much_serve_cards_and_goods_alike():
    body = """
        deal 9 from stock to bin, as much as possible
        raise player's purse by wood
        pay 2 wood from player's purse to player 2's purse, as many as possible
        say "{bin's size} {player 2's purse}"
    """
    assert told(body) == ["4 1 wood"]


def test_a_chosen_set_and_a_line_have_a_size():
    body = """
        let player choose 2 of every resource as picked
        say "{picked's size} {the total size of every bend}"
    """
    assert told(body, "grid field of 2 by 2:\n    bend through a1 and b1 and b2, a1 and a2\n") == ["2 5"]


def test_a_modifiers_value_may_stand_below_it():
    assert told('say "{pace}"', "modifier haste on pace, if bin is empty:\n    pace + 2\n") == ["3"]


def test_a_lists_names_may_be_headed_with_the_lists_name():
    text = one_turn('say "{clay_pit\'s slots}"', 'list site from "sites.csv"')
    assert said(program(text, sites="Site,Slots\nClay Pit,2\n")) == ["2"]


@pytest.mark.parametrize(("last", "warned"), [("Manor,3,3,3,4,", False), ("All,5,4,3,3,", True)])
def test_one_number_that_adds_up_by_chance_makes_no_row_of_totals(last, warned):
    sheet = f"Name,Qty,Wood,Clay,VP,Effect\nMill,2,1,1,1,x\nKiln,2,2,,1,y\nCrane,1,1,2,1,z\n{last}\n"
    found = mistakes(one_turn("do nothing", 'deck town from "town.csv"'), town=sheet)
    assert any("row of totals" in each.message for each in found) == warned


def test_the_rows_of_an_unread_sheet_are_not_called_unknown():
    text = one_turn("let player choose a site as job", 'list site from "sites.csv"')
    text += "scenario digging for 2 players:\n    when player 1 chooses clay_pit\n    expect game is over\n"
    (found,) = mistakes(text, sites="Place,Slots\nClay Pit,2\n")
    assert 'name from "Place"' in found.hint


@pytest.mark.parametrize(
    ("body", "parts", "words"),
    [
        ("note beggar's age as it", "", "the cards called beggar differ in their age"),
        ("note smithy's holder as it", "", "(the smithy in PILE)'s holder"),
        ("note bin holds a building as it", "", "write: card whose type is building"),
        ("raise player's purse by pace wood", "", "amount * wood"),
        ("pay pace wood from player's purse to player's purse", "", "amount * wood"),
        ("set player's purse to 5 of each", "", "5 wood + 5 ore"),
        ("note player's purse holds 2 wood as it", "", "player's purse covers 2 wood"),
        ("note player's purse holds at least 2 wood as it", "", "player's purse covers 2 wood"),
        ("deal a card from stock to bin", "", "deal 1 from stock"),
        ("do nothing", "rule toll when another player plays a card:\n    do nothing", "if player is not"),
        ("do nothing", "ability toll:\n    when card gets played:\n        do nothing", "when player plays"),
    ],
)
def test_the_message_gives_the_line(body, parts, words):
    assert words in refusal(one_turn(body, PARTS + parts))
