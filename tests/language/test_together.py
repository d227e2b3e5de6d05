"""A move of several steps."""

from itertools import product

import pytest

from ruledsl.play.device import Device
from ruledsl.play.match import Match
from ruledsl.play.session import Session
from tests.language.choosing import engines_agree, game_of, heard, offered, played, refusal
from tests.language.kit import mistakes, one_turn

PARTS = """
deck pack:
    junk: 2 copies
    gem: 1 copy
list colour: red, green, blue
table has:
    mood: a colour, or none
    paints: a bundle of colour, starting at 2 red + blue, seen by all
each player has:
    hand: a pile of pack, starting full, seen by owner
"""
SUM = """a number from 1 to 4 as one
a number from 1 to 4 as two, so that two is above one
a number from 1 to 2 as three, so that one + two + three is {}"""


def block(steps, terms=""):
    return f"let player choose together{terms}:\n    " + steps.replace("\n", "\n    ")


def move(steps, terms="", then=""):
    return one_turn(f"{block(steps, terms)}\n{then}", PARTS)


def whole_moves(match):
    assert match.failure is None, str(match.failure)
    if match.ended:
        return {" ".join(each.option for each in match.history)}
    found = set()
    for option in match.options:
        (twin := match.copy()).apply(option)
        found |= whole_moves(twin)
    return found


@pytest.mark.parametrize("total", [4, 7, 9])
def test_every_whole_move_is_offered_and_no_dead_end(total):
    ways = product(range(1, 5), range(1, 5), range(1, 3))
    legal = {f"{a} {b} {c}" for a, b, c in ways if a < b and a + b + c == total}
    assert whole_moves(played(move(SUM.format(total)))) == legal


def test_none_and_sets_and_selections_are_looked_through():
    steps = "a colour as hue, or none\na number from 1 to 1 as n, so that hue is not none and hue is not red"
    assert offered(played(move(steps))) == ["green", "blue"]
    steps = "a number from 1 to 5 as size\nsize of every card in player's hand as paid"
    assert offered(played(move(steps))) == ["1", "2", "3"]
    steps = """a number from 1 to 3 as size
several of every colour that is not green as hues, so that (the count of every colour in hues) is size"""
    assert whole_moves(played(move(steps))) == {"1 red", "1 blue", "2 red + blue"}


def test_goods_are_a_step_and_each_of_them_can_be_taken_back():
    text = move("a number from 2 to 5 as price\nprice from paints as paid")
    assert offered(played(text)) == ["2", "3"]
    assert played(text, 3, "red").view(1).so_far == ("3", "red")
    assert (
        heard(played(text, 2, "red", "blue"), kind="choice")[-1] == "Player 1 chooses 1 red + 1 blue (paid)."
    )
    alone = one_turn("let player choose a colour as hue\nlet player choose 2 from paints as paid", PARTS)
    assert played(alone, "green", "red").view(1).so_far == ("red",)


def test_with_no_way_the_move_fails_or_is_passed():
    assert "no option" in Match(game_of(move(SUM.format(20)))).failure.message
    told = 'say "{one is none} {three is none}"'
    assert heard(played(move(SUM.format(20), ", if possible", told), "none"), kind="say") == ["True true"]
    assert offered(played(move(SUM.format(4), ", if possible"))) == ["1"]
    text = move(SUM.format(4), ", or none", told)
    assert heard(played(text, "none"), kind="say") == ["True true"]
    assert heard(played(text, "1", "2", "1"), kind="say") == ["False false"]


@pytest.mark.parametrize("line", ["none as one", "the one with the highest one, if one is not none"])
def test_a_strategy_can_weigh_passing_the_move(line):
    match = played(f"{move(SUM.format(4), ', or none')}strategy shy:\n    prefer {line}\n")
    (value,) = match.interpreter.preferred(0, match.state, match.pause.values)
    assert match.program.name(value) == ("none" if line.startswith("none") else "1")


def test_nothing_is_told_until_the_last_step():
    text = move("a colour as hue\na card in player's hand as shown")
    match = played(text, "red")
    assert (heard(match, kind="choice"), match.view(1).so_far, match.view(2).so_far) == ([], ("red",), ())
    match.apply("gem")
    assert heard(match, 2, "choice") == ["Player 1 chooses red (hue).", "Player 1 chooses in secret (shown)."]
    assert not [each for each in mistakes(text) if "cannot see" in each.message]


def menu(total):
    option = block(SUM.format(total)).replace("\n", "\n        ")
    lines = f"let player choose:\n    option rest:\n        do nothing\n    option add_up:\n        {option}"
    return one_turn(f"let player choose a colour as hue\n{lines}", PARTS)


def test_an_option_that_leads_nowhere_is_barred():
    assert played(menu(20), "red").view(1).barred == (("add_up", "if the move can be finished"),)


def test_a_person_goes_back_as_far_as_the_start_of_the_move():
    session = Session(played(menu(7), "red", "add_up", "2"), [None, None], 1)
    asked = []
    while session.can_step_back:
        session.step_back()
        session.catch_up()
        asked.append(offered(session.match))
    assert asked == [["1", "2"], ["rest", "add_up"]]
    assert ([each.option for each in session.history.moves], session.history.others) == (["red"], [])


def test_whoever_has_the_screen_keeps_it_on_going_back():
    device = Device(Session(played(move(SUM.format(7)), "2"), [None, None], 1))
    device.pass_to(1)
    device.step_back()
    assert (device.holder, device.view().decision) == (1, "one")


def test_a_step_that_asked_nothing_is_not_gone_back_to():
    steps = block("up to 0 of every colour as hues\na colour as other_hue")
    assert played(one_turn(f"let player choose a colour as hue\n{steps}", PARTS), "red").move_so_far == []


def test_the_engines_agree():
    steps = f"{SUM.format(7)}\nthree of every card in player's hand as paid"
    steps += "\na colour as hue, or none\none from paints as used"
    engines_agree(move(steps, ", or none"))


@pytest.mark.parametrize(
    ("steps", "terms", "advice"),
    [
        ("a colour as mood", "", "set mood to"),
        ("a colour as hue\na colour as hue", "", "Rename"),
        ("2 of every colour as hues\na colour in hues as hue", "", "after the block"),
        ("2 from paints as paid\na colour in paid as hue", "", "after the block"),
        ("2 from paints as paid, or none", "", "up to"),
        ("a colour as hue", ", so that hue is red", "that step's line"),
        ("a colour as hue, or none", ", or none", "Begin with"),
        ("let player choose a colour as hue", "", "like this: a card in market"),
        ("\n".join(f"a colour as hue{n}" for n in range(9)), "", "at most 8"),
    ],
)
def test_a_refusal_says_what_to_write(steps, terms, advice):
    assert advice in refusal(move(steps, terms))
