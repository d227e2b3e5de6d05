"""Several kinds of turn, turns in setup, and turns in reverse order."""

import pytest

from ruledsl.play.match import Match
from tests.language.choosing import engines_agree, game_of, heard, played, refusal


def rules(setup, round_="take one turn each", more=""):
    return f"""game "Test" for 3 players
setup:
    {setup.replace(";", chr(10) + "   ")}
round:
    {round_.replace(";", chr(10) + "   ")}
    end game, drawn
turn placing:
    say "p{{player's number}}"
turn:
    say "t{{player's number}}"
{more}"""


@pytest.mark.parametrize(
    ("setup", "order"),
    [
        (
            "take one placing turn each; take one placing turn each, in reverse order",
            "p1 p2 p3 p3 p2 p1 t1 t2 t3",
        ),
        ("take one placing turn each, starting with player 2, in reverse order", "p2 p1 p3 t3 t1 t2"),
        ("reverse the turn order; take one placing turn each, in reverse order", "p2 p3 p1 t1 t3 t2"),
        ("take placing turns, in reverse order, until true", "t1 t2 t3"),
        ("give player 1 an extra turn; take one placing turn each, in reverse order", "p3 p2 p1 p1 t1 t2 t3"),
    ],
)
def test_the_order_of_turns(setup, order):
    assert heard(played(rules(setup)), kind="say") == order.split()


def test_turns_in_setup_are_no_part_of_the_length():
    assert played(rules("take one placing turn each")).turns == 3
    assert played(rules("do nothing", "take one placing turn each; take one turn each")).turns == 6
    only_in_setup = played(rules("take one placing turn each; take one turn each", "do nothing"))
    assert (only_in_setup.program.unit, only_in_setup.turns) == ("round", 1)


def test_rules_for_one_kind_run_inside_those_for_all():
    more = "".join(
        f'rule {name}_{when} when {name} {when}:\n    say "{name} {when}"\n'
        for name in ("placing", "turn")
        for when in ("starts", "ends")
    )
    told = heard(played(rules("take one placing turn each", more=more)), kind="say")
    assert told[:5] == ["turn starts", "placing starts", "p1", "placing ends", "turn ends"]
    assert told[-3:] == ["turn starts", "t3", "turn ends"]


def test_a_variant_replaces_one_kind():
    variant = 'variant "V" of game\nreplace turn placing:\n    say "v"\n'
    match = Match(game_of(rules("take one placing turn each"), "v", v=variant))
    assert heard(match, kind="say") == ["v", "v", "v", "t1", "t2", "t3"]


def test_an_unknown_kind_is_refused():
    assert "Did you mean 'placing'" in refusal(rules("take one placin turn each"))


def test_the_engines_agree():
    engines_agree(
        rules("take one placing turn each, in reverse order", "take one turn each, in reverse order"), 1
    )
