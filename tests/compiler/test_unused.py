"""Every part is checked, whether or not anything uses it."""

import pytest

from ruledsl.compiler import build
from ruledsl.compiler.sources import Settings
from tests.language.kit import mistakes, one_turn, program, said, sources

PARTS = """\
track road from 0 to 9, going on
piece ship: 2
deck runes:
    rune: 2 copies, power 1
table has:
    bag: a pile of runes, starting full, seen by all
each player has:
    gold: a number from 0 to 9
action idle with a number as size:
    say "{size}"
"""
SECOND_DECK = """\
deck tools:
    saw: 1 copy, teeth 9
table has:
    shed: a pile of tools, starting full, seen by all
"""


def found_in(part, parts=PARTS):
    """Mistakes other than that something is unused, each with its severity and the words that it is at."""
    found = mistakes(one_turn('say "x"', f"{parts}{part}\n"))
    return [(each.severity, each.span.text) for each in found if "never" not in each.message]


@pytest.mark.parametrize(
    ("part", "right"),
    [
        ("action spare with a player as who:\n    raise who's {} by 1", "gold"),
        ("action spare:\n    do idle with 1 as {}", "size"),
        ('action spare with a card as held:\n    say "{{held\'s {}}}"', "power"),
        ("rule spare when idle starts:\n    raise {} by 1", "size"),
        ("rule spare instead of idle, if {} is 1:\n    do nothing", "size"),
        ("rule spare when ship enters a space:\n    raise player's {} by 1", "gold"),
        ("rule spare when player plays a rune:\n    raise player's gold by card's {}", "power"),
        ("define spare: player 1's {}", "gold"),
        ("define player is spare: player's {} is 0", "gold"),
        ("define spare of player: another player whose {} is 0", "gold"),
        ("define spare with a number as size: size\nmodifier more on spare: {} + 1", "size"),
    ],
)
def test_a_mistake_in_an_unused_part_is_an_error(part, right):
    assert found_in(part.format(right)) == []
    assert found_in(part.format("slip")) == [("error", "slip")]


@pytest.mark.parametrize(
    "part",
    [
        'action spare with a card as held:\n    say "{{held\'s {}}}"',
        "action spare:\n    note the total {} of every card in shed as sum",
        "define card is spare: card's {} is 9",
    ],
)
def test_where_only_a_use_could_tell_the_deck_a_mistake_is_a_warning(part):
    """Version 0.1 did not look at such parts, so files that have one must still load."""
    assert found_in(part.format("teeth"), PARTS + SECOND_DECK) == []
    assert found_in(part.format("slip"), PARTS + SECOND_DECK) == [("warning", "slip")]
    assert said(program(one_turn('say "x"', PARTS + SECOND_DECK + part.format("slip")))) == ["x"]


def test_a_mistake_in_a_turn_that_is_never_taken_is_a_warning():
    parts = 'round:\n    say "x"\n    end game, drawn\nrule spare when turn ends:\n    take one turn each'
    game = one_turn("raise slip by 1", parts)
    assert [each.severity for each in mistakes(game) if each.span.text == "slip"] == ["warning"]
    assert said(program(game)) == ["x"]


@pytest.mark.parametrize(("last", "told"), [(3, "3 false 1"), (2, "none true 0")])
def test_a_kind_of_space_that_a_parameter_leaves_empty_is_none(last, told):
    parts = "parameter last is 3\ntrack road from 0 to 9, going on:\n    bog at 3 to last"
    game = one_turn('say "So {bog} {bog is none} {the count of every bog}"', parts)
    assert said(build.compile_game(sources(game), Settings(None, {"last": last}))) == [f"So {told}"]
