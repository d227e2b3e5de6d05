"""Cards with properties and owners of their own, and the deck lists that bring them."""

from textwrap import dedent

import pytest

from ruledsl.bots.search.information_state import DEAL, Observer
from ruledsl.machine.interpreter import Output, Status
from ruledsl.machine.views import ALL_SEEING, hears, view
from tests.language.kit import mistakes, one_turn, pauses, program, said
from tests.native.lockstep import same_steps

PARTS = """
deck pack:
    bear: 1 copy, size 2
    wolf: 1 copy, size 1
    dragon: 1 copy, size 9
decklist north for player 1's library:
    bear: 2 copies
decklist south for player 2's library:
    bear: 1 copy
    wolf: 2 copies
each player has:
    library: a pile of pack, seen by none
    hand: a pile of pack, seen by owner
    field: a pile of pack, seen by all
"""
OWN = """
each card of pack has:
    damage: a number from 0 to 9, reset when it leaves its pile
    scars: a number from 0 to 9
    tired: a mark, reset when it leaves its pile
"""


def story(body, parts=PARTS + OWN):
    compiled = program(one_turn(body, parts))
    same_steps(compiled, 1, 2, 5, quick=True)
    return said(compiled)


def starting_piles(compiled):
    piles = view(compiled, compiled.initial, ALL_SEEING).piles
    return {label: pile.cards for label, pile in piles.items() if pile.size}


def test_each_copy_has_its_own_properties_and_some_end_when_it_moves():
    body = """
        put every card in player's library into player's field
        draw a bear in player's field as hit
        raise hit's damage by 2
        raise hit's scars by 1
        mark hit as tired for 3 turns
        say "{the count of every bear in player's field whose damage is 0} {hit is tired}"
        put every card in player's field into player's hand
        say "{hit's damage} {hit's scars} {hit is tired}"
    """
    assert story(body) == ["1 true", "0 1 false"]


def test_a_card_keeps_its_owner_and_is_found_wherever_it_has_gone():
    body = """
        draw a wolf in player 2's library as taken
        put every card in player 2's library into player 1's field
        say "{taken's owner} {taken's holder}"
        put taken into taken's owner's hand
        say "{taken's holder} {the count of every wolf in player 1's field}"
    """
    assert story(body) == ["Player 2 player 1", "Player 2 1"]


def test_events_tell_one_copy_from_another():
    parts = (
        PARTS.replace("size 2", 'size 2, abilities "growls"')
        + OWN
        + dedent("""
        ability growls:
            when this card enters its holder's field:
                say "{this card} is here"
            while in its holder's field:
                when its damage changes:
                    say "{this card} growls"
                    put this card into its owner's hand
        rule hurt when card's damage changes:
            say "{card} takes {change}"
    """)
    )
    body = """
        put every card in player's library into player's field
        for each bear in player's field:
            raise bear's damage by 2
    """
    told = ["Bear 1 takes 2", "Bear 1 growls", "Bear 2 takes 2", "Bear 2 growls"]
    assert story(body, parts) == ["Bear 1 is here", "Bear 2 is here", *told]


def test_an_owner_that_is_declared_can_change():
    body = """
        draw a wolf in player 2's library as taken
        say "{taken's owner}"
        set taken's owner to player 1
        say "{taken's owner} {the count of every wolf whose owner is player 2}"
    """
    assert story(body, PARTS + "each card has:\n    owner: a player") == ["Player 2", "Player 1 1"]


def test_copies_are_numbered_only_where_they_have_properties():
    assert starting_piles(program(one_turn("do nothing", PARTS))) == {
        "player 1's library": ("bear", "bear"),
        "player 2's library": ("bear", "wolf", "wolf"),
    }
    assert starting_piles(program(one_turn("do nothing", PARTS + OWN))) == {
        "player 1's library": ("bear 1", "bear 2"),
        "player 2's library": ("bear 3", "wolf 1", "wolf 2"),
    }


def test_a_list_comes_from_a_spreadsheet_and_a_variant_replaces_it():
    variant = """
        variant "Same" of game
        remove decklist south
        replace decklist north for each player's library from "list.csv"
    """
    sheet = "Name,Copies\nDragon,1\nWolf,1\nWolf,1\n"
    compiled = program(one_turn("do nothing", PARTS), "same", same=variant, list=sheet)
    assert list(starting_piles(compiled).values()) == [("wolf", "wolf", "dragon")] * 2


def test_a_cards_properties_are_as_secret_as_its_pile():
    body = """
        deal 1 from player's library to player's hand
        for each card in player's hand:
            raise card's scars by 7
        let player 2 choose a number from 1 to 2 as guess
    """
    compiled, output = program(one_turn(body, PARTS + OWN)), Output()
    state = next(
        list(state) for state, pause in pauses(compiled, output=output) if pause.status is Status.DECIDE
    )
    assert [7 in view(compiled, state, seat).values.values() for seat in (0, 1)] == [True, False]
    changes = [told for told in output.told if compiled.messages[told.message].kind == "change"]
    assert [[hears(compiled, seat, told) for seat in (0, 1)] for told in changes] == [[True, False]]
    known, scars = Observer(compiled).information_state(state, 1), compiled.variables[1]
    assert sum(state[scars.slot :][: scars.size]) == 7
    assert not any(known.state[scars.slot :][: scars.size])
    # The one deal is of player 1's two bears, among their two piles. Player 2's library is as it was brought.
    assert (known.recipe[0], *known.recipe[4:8]) == (DEAL, 2, 2, 0, 1)


@pytest.mark.parametrize(
    ("parts", "hint"),
    [
        ("each bear has:\n    fur: a mark", "Write 'each card of pack has:'"),
        ("each card has:\n    size: a mark", "Choose another name"),
        ("each card has:\n    fur: a mark, seen by owner", "whoever sees the card's pile"),
        ("each card has:\n    cubs: a pile of pack", "host: a card, or none"),
        ("each player has:\n    fur: a mark, reset when it leaves its pile", "reset each turn"),
        ("decklist east for player 1's library:\n    wolf: 1 copy", "replace decklist north"),
        ("decklist east for player's hand:\n    wolf: 1 copy", "for each player's library"),
        ("decklist east for player 1's hnad:\n    wolf: 1 copy", "Did you mean 'hand'?"),
        ("decklist east for player 1's hand:\n    wolv: 1 copy", "Did you mean 'wolf'?"),
        ("decklist east for player 1's hand:\n    3 wolf", "wolf: 3 copies"),
    ],
)
def test_a_refusal_gives_the_line_to_write(parts, hint):
    (found,) = mistakes(one_turn("do nothing", PARTS + parts))
    assert hint in found.hint


def test_a_filter_that_asks_where_alike_cards_are_is_warned_of():
    body = """
        deal 1 from player 1's library to player 1's hand
        say "{the count of every card that is held} {the count of every card in player's field}"
    """
    parts = PARTS + dedent("define card is held: card is in player 1's hand\n")
    (found,) = mistakes(one_turn(body, parts))
    assert (found.severity, "'card in player 1's hand'" in found.hint) == ("warning", True)
    assert said(program(one_turn(body, parts))) == ["3 0"]
    assert not [each for each in mistakes(one_turn(body, parts + OWN)) if "copies" in each.message]
    assert story(body, parts + OWN) == ["1 0"]
