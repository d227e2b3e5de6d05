"""One slip gives one error, on its own line."""

import re

import pytest

from benchmarks import slips
from ruledsl.syntax import mistakes as wording
from ruledsl.syntax.parser import STARTS, _reads, expected, parse
from tests.language.kit import ROOT, mistakes

GAME = """\
game "Toll" for 2 players
parameter fare is 2
track road from 0 to 9, going forward:
    bridge at 3,
        6
each player has:
    place: a space, starting at 0
    coins: a number from 0 to 9, starting at fare
turn:
    roll 1d3 as pips
    move player forward by pips
    if player is on a bridge and
            (player's coins is above 0):
        note player's coins as purse
        lower player's coins by fare, not below 0
        say "{purse} before"
    otherwise:
        say "Free"
        say "Lucky"
rule home when player enters 9:
    end game, won by player
"""


def errors(text):
    return [each for each in mistakes(text) if each.severity == "error"]


@pytest.mark.parametrize(
    ("right", "slip", "line", "words"),
    [
        ("game ", " game ", 1, "Remove 1 space, so that it starts at the margin"),
        ("turn:", "  turn:", 9, "Remove 2 spaces"),
        ("turn:", "    turn:", 9, "Remove 4 spaces"),
        ("    roll", "     roll", 10, "Remove 1 space, so that it is indented below line 9"),
        ("    roll", "   roll", 10, "Add 1 space"),
        ("    roll", "roll", 10, "must be indented below it"),
        ("    move", "move", 11, "Add 4 spaces, so that it lines up with line 10"),
        ("    move", "\t\t\tmove", 11, "Indent it less"),
        ("        lower", "    lower", 15, "Add 4 spaces"),
        ("    otherwise", "        otherwise", 17, "lines up with line 12"),
        ("        6", "    6", 5, "carries on the one above"),
        ("    roll 1d3 as pips\n    move", "      roll 1d3 as pips\n      move", 10, "lines 10 to 11"),
        ("at 3,", "at 3", 4, "needs a ','"),
        ("at 3,", "at 3.", 4, "Write ',' in place of '.'"),
        ("going forward:", "going forward", 3, "needs a ':'"),
        ("above 0):", "above 0:", 13, "never closed"),
        ("    coins:", "    coins.", 8, "'.' has no meaning"),
        ("fare is 2", "faer is 2", 2, "Did you mean 'fare'?"),
        ("    coins:", "    cons:", 8, "Did you mean 'coins'?"),
        ("    place:", "    plaec:", 7, "Did you mean 'place'?"),
        ("each player", "each playre", 6, "Did you mean 'player'?"),
        ("by fare", "by faer", 15, "Did you mean 'fare'?"),
        ("player forward by", "player forward yb", 11, "Did you mean 'by'?"),
    ],
)
def test_a_slip_is_blamed_alone(right, slip, line, words):
    (found,) = errors(GAME.replace(right, slip, 1))
    assert found.span.line == line and words in f"{found.message} {found.hint}", str(found)


def test_slips_far_apart_are_each_found():
    text = " " + GAME.replace("    roll", "     roll").replace("    end game", "end game")
    assert [each.span.line for each in errors(text)] == [1, 10, 21]


def test_a_mended_part_is_not_taken_for_a_right_one():
    text = GAME.replace("enters 9:", "enters 9")
    assert [len(errors(text + end)) for end in ("", "# Edited.")] == [1, 1]


def test_rows_that_can_be_read_alone_are_not_joined():
    text = GAME + "scenario one for 2 players:\n    when 1d3 rolls 1\n    expect player 1 is on 1\n"
    assert [each.span.line for each in errors(text.replace("rolls 1", "rolls 1,"))] == [23]
    assert [each.span.line for each in errors(text.replace("    expect", "        expect"))] == [24]


def test_both_lines_are_shown_if_either_could_be_wrong():
    text = 'game "G" for 2 players\nturn:\n    if true:\n        say "a"\n    say "b"\n        say "c"\n'
    (found,) = parse("game", text)[1]
    assert {found.span.line, found.related[0][0].line} == {5, 6}


def test_a_game_of_one_line_is_told_what_it_lacks():
    (found,) = errors('game "G" for 2 players')
    assert "no 'turn:'" in found.message


def test_a_sample_of_seeded_slips():
    paths = [ROOT / "games" / f"{name}.rules" for name in ("pig", "tic_tac_toe")]
    faulty = [(slip, found[0]) for slip in slips.slips(paths, 3, 45) if (found := slip.errors())]
    missed = [(slip, str(error)) for slip, error in faulty if not slip.is_blamed(error)]
    assert len(faulty) > 30 and len(missed) <= (1 - slips.TARGET) * len(faulty), missed


@pytest.mark.parametrize("start", sorted(set(STARTS) - {"cond", "case"}))
def test_every_kind_of_line_has_an_example_that_can_be_read(start):
    for word in (word for word in expected("", start) if word.islower()):
        hint = wording.example(start, word)
        assert hint.startswith("Such a line looks like this: "), word
        for line in re.split(r", or (?:for|with) [a-z ]+: ", hint.partition(": ")[2]):
            assert _reads(line, start), line
