"""Lines that a designer would expect to work, and those that do not mean what they seem to."""

from collections import Counter

import pytest

from ruledsl.machine.interpreter import Status
from tests.language.kit import mistakes, one_turn, pauses, program, said

PILES = "table has:\n    stock: a pile of pack, starting full, seen by all\n    sum: a number from 0 to 99\n"
BLANK = "deck pack:\n    forge: 1 copy, draws 3\n    chapel: 1 copy\n" + PILES


def warnings(game, words):
    found = mistakes(game)
    assert not [each for each in found if each.severity == "error"], found
    return [each for each in found if words in each.message]


@pytest.mark.parametrize(("start", "tiles"), [("low", "28"), ("low + 1", "21")])
def test_a_range_uses_the_one_before_it(start, tiles):
    deck = f"deck pack:\n    bone: 1 copy for each low from 0 to 6 for each high from {start} to 6\n"
    assert said(program(one_turn('say "{the count of every card in stock}"', deck + PILES))) == [tiles]


@pytest.mark.parametrize(("count", "sides"), [(12, 6), (25, 6), (9, 20)])
def test_many_dice_are_thrown_with_exact_odds(count, sides):
    compiled = program(one_turn(f'roll {count}d{sides} as pips\nsay "{{pips + 0}}"'))
    throws = [pause for _, pause in pauses(compiled) if pause.status is Status.CHANCE]
    ways = Counter({0: 1})
    for throw in throws:
        before, ways = ways, Counter()
        for total, weight in before.items():
            ways.update(
                {total + face: weight * n for face, n in zip(throw.values, throw.weights, strict=True)}
            )
    assert (min(ways), max(ways), ways.total(), ways[count + 1]) == (
        count,
        count * sides,
        sides**count,
        count,
    )
    *shown, total = said(compiled, kinds=("roll", "say"))
    assert sum(int(line.split()[-1].rstrip(".")) for line in shown) == int(total)


def test_a_scenario_is_told_how_many_dice_are_thrown():
    game = one_turn("roll 12d6 as pips") + "scenario high for 2 players:\n    when 12d6 rolls 70\n"
    assert any("when 6d6 rolls" in each.hint for each in mistakes(game + "    expect game is over\n"))


@pytest.mark.parametrize(
    ("body", "warned"),
    [
        ("set sum to the total draws of every card in stock", True),
        ("note the card in stock with the highest draws as best", True),
        ("let player choose a card in stock as got\nraise sum by got's draws", True),
        ("for each card in stock:\n    set sum to card's draws + 1", True),
        ("set sum to the total draws of every card in stock whose draws is not none", False),
        ("set sum to the total draws of every forge in stock", False),
        ("draw a card in stock as got\nif got is a forge:\n    raise sum by got's draws", False),
    ],
)
def test_a_field_that_some_card_lacks_is_warned_of(body, warned):
    assert bool(warnings(one_turn(body, BLANK), "chapel has no 'draws'")) == warned


def test_a_deck_gives_a_field_a_default():
    body = 'set sum to the total draws of every card in stock\nsay "{sum}"'
    game = one_turn(body, BLANK.replace("pack:", "pack, draws 1 by default:"))
    assert not mistakes(game)
    assert said(program(game)) == ["4"]


@pytest.mark.parametrize(
    ("claim", "warned", "count"),
    [
        ("a neighbour of space's height is above 1", True, "5"),
        ("a neighbour of (space's height) is above 1", False, "5"),
        ("a neighbour of space is a space whose height is above 1", False, "0"),
    ],
)
def test_a_property_that_is_read_as_a_space_is_warned_of(claim, warned, count):
    parts = f"""
        track land from 1 to 5, going out or back
        each space has:
            height: a number from 1 to 5
        define space is sheltered: {claim}
    """
    game = one_turn('say "{the count of every space that is sheltered}"', parts)
    assert bool(warnings(game, "is read as the neighbour")) == warned
    assert said(program(game)) == [count]


@pytest.mark.parametrize(
    "singled_out",
    [
        "for each player whose gold is above 3 as rich:",
        "note the first player whose gold is above 3 as rich\nif true:",
    ],
)
@pytest.mark.parametrize(("chooser", "warned"), [("rich", False), ("player", True)])
def test_whoever_is_singled_out_by_a_secret_still_sees_their_own(singled_out, chooser, warned):
    parts = "each player has:\n    gold: a number from 0 to 9, starting at 4, seen by owner\n"
    body = f"{singled_out}\n    let {chooser} choose a number from 0 to rich's gold as lost"
    assert bool(warnings(one_turn(body, parts), "cannot see")) == warned


def test_a_metric_for_each_card_is_told_what_to_write():
    game = one_turn("do nothing", BLANK) + "metric bought after each game for each card: 1\n"
    assert any("one for each" in each.hint for each in mistakes(game))
