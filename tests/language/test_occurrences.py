"""Rules that wait for a card to be drawn, to enter or leave a pile, or for a value to change."""

import pytest

from ruledsl.compiler.layout import inlining
from ruledsl.machine.interpreter import Status
from tests.language.kit import mistakes, one_turn, program, said
from tests.native.lockstep import same_games, same_steps

PARTS = """
deck pack:
    copper: 3 copies, cost 0
    estate: 2 copies, cost 2
    moat: 1 copy, cost 3
list resource: wood, ore
piece ship: 2
table has:
    supply: a pile of pack, starting full, seen by all
    heap: a pile of pack, seen by all
    stock: a stack of pack, seen by none
    alarm: a number from 0 to 9
each player has:
    hand: a pile of pack, seen by owner
    bin: a pile of pack, seen by all
    life: a number from 0 to 9, starting at 5
    each resource: a number from 0 to 9
    tired: a mark
each ship has:
    hold: a pile of pack, seen by all
setup:
    put a moat from supply onto stock
    put an estate from supply onto stock
    put a copper from supply into player 2's hand
    set alarm to 1
"""


def rule(trigger, words="{player} {card}", name="watch"):
    return f'rule {name} when {trigger}:\n    say "{words}"\n'


def heard(body, rules):
    return [each.lower() for each in said(program(one_turn(body, PARTS + rules)))]


@pytest.mark.parametrize(
    ("trigger", "body", "told"),
    [
        ("player draws a card", "deal 2 from stock to player 2's hand", ["2 estate", "2 moat"]),
        ("player draws a moat", "deal 2 from stock to player's hand", ["1 moat"]),
        ("player 1 draws a card", "deal 2 from stock to player 2's hand", []),
        ("player draws a card", "deal 1 from stock to player's bin", []),
        ("player draws a card", "put a copper from supply into player's hand", []),
        ("a card enters player's bin", "deal 1 from stock to player 2's bin", ["2 estate"]),
        ("a card enters heap", "put 2 copper from supply into heap", ["1 copper"] * 2),
        ("a card enters heap", "put every card in stock into heap", ["1 estate", "1 moat"]),
        ("a card whose cost is 3 enters heap", "shuffle stock into heap", ["1 moat"]),
        ("a card enters heap from player's hand", "put every copper into heap", ["2 copper"]),
        ("a card enters heap", "note the top of stock as it\nplay it into heap", ["1 estate"]),
        ("a card enters stock", "put the top of stock under stock", []),
        ("a copper enters stock", "deal 3 from stock to heap, refilling from player 2's hand", ["2 copper"]),
        ("a card leaves player's hand", "swap player 1's hand with player 2's hand", ["2 copper"]),
        ("a card enters player's hand", "swap player 1's hand with player 2's hand", ["1 copper"]),
        ("a card leaves stock for heap", "deal 1 from stock to supply\nshuffle stock into heap", ["1 moat"]),
    ],
)
def test_a_card_that_moves_sets_off_its_rules(trigger, body, told):
    assert heard(body, rule(trigger)) == [f"player {each}" for each in told]


def test_a_card_leaves_then_enters_then_is_drawn():
    triggers = {"c": "player draws a card", "b": "a card enters player's hand", "a": "a card leaves stock"}
    rules = "".join(rule(trigger, name, f"on_{name}") for name, trigger in triggers.items())
    assert "".join(heard("deal 2 from stock to player's hand", rules)) == "abcabc"


def test_cards_that_move_together_have_all_moved_before_any_rule_runs():
    rules = rule("a card enters heap", "{the count of every card in heap}")
    assert heard("shuffle stock into heap", rules) == ["2", "2"]


def test_a_name_follows_a_card_that_a_rule_moves_on():
    body = "deal 1 from stock to player's hand as got\nput got into player's bin\n"
    body += 'say "{heap is empty} {player\'s bin holds an estate}"'
    assert heard(body, "rule spill when player draws a card:\n    put card into heap\n") == ["true true"]


def test_any_piece_of_a_kind_can_hold_the_pile():
    rules = rule("a card enters ship's hold", "{ship} {card}")
    assert heard("deal 1 from stock to ship 2's hold", rules) == ["ship 2 estate"]


def test_any_space_can_hold_the_pile():
    board = "track road from 1 to 3, going out\neach space has:\n    litter: a pile of pack, seen by all\n"
    rules = board + rule("a card enters space's litter", "{space} {card}")
    assert heard("deal 1 from stock to space 2's litter", rules) == ["2 estate"]


def test_whoever_draws_a_card_sees_it():
    asks = "rule ask when player draws a card:\n"
    asks += "    let {} choose a number from 0 to 3 as n, so that n is card's cost\n"
    body = "deal 1 from stock to player's hand"
    for chooser, warned in (("player", False), ("player's next", True)):
        found = mistakes(one_turn(body, PARTS + asks.format(chooser)))
        assert any("cannot see" in each.message for each in found) == warned


@pytest.mark.parametrize(
    ("value", "words", "body", "told"),
    [
        ("player's life", "{player} {old_value} {change}", "lower player 2's life by 2", ["player 2 5 -2"]),
        ("player's life", "no", "set player's life to 5\nraise alarm by 1", []),
        ("player 2's life", "{change}", "raise player 1's life by 1\nraise player 2's life by 2", ["2"]),
        ("alarm", "{old_value} {alarm}", "roll 1d1 + 3 as alarm", ["1 4"]),
        ("alarm", "{alarm}", "swap alarm with player's life", ["5"]),
        ("alarm", "{alarm}", "let player choose a number from 7 to 7 as alarm", ["7"]),
        ("player's tired", "{old_value}", "mark player as tired\nmark player as tired", ["false"]),
        ("player's ore", "{change}", "raise player's wood by 1\nraise player's ore by 2", ["2"]),
        ("player's resource", "{resource}", "raise player's ore by 1", ["ore"]),
    ],
)
def test_a_value_that_changes_sets_off_its_rules(value, words, body, told):
    assert heard(body, rule(f"{value} changes", words)) == told


def test_a_card_has_abilities_for_its_own_comings_and_goings():
    abilities = """moat: 1 copy, cost 3:
        when player draws this card:
            say "drawn"
        when this card leaves player's hand:
            say "left"
        while in heap:
            when another card enters heap:
                say "joined by {card}"
            when alarm changes:
                say "alarmed"
"""
    body = "deal 2 from stock to player's hand\nput a moat from player's hand into heap\n"
    body += "shuffle player's hand into heap\nraise alarm by 1"
    game = one_turn(body, PARTS.replace("moat: 1 copy, cost 3\n", abilities))
    assert [each.lower() for each in said(program(game))] == ["drawn", "left", "joined by estate", "alarmed"]


@pytest.mark.parametrize(
    ("trigger", "hint"),
    [
        ("card enters heap", "when a card enters heap"),
        ("card leaves heap", "when a card leaves"),
        ("a card enters haep", "heap"),
        ("a player draws a card", "when player"),
        ("a player's life changes", "when player's life changes"),
        ("player's lief changes", "life"),
        ("a ship enters heap", "when player enters"),
        ("heap changes", "when a card enters heap"),
        ("every card enters heap", "Write 'a'"),
    ],
)
def test_a_refusal_gives_the_line_to_write(trigger, hint):
    found = mistakes(one_turn("deal 1 from stock to heap", PARTS + rule(trigger, "x")))
    (error,) = (each for each in found if each.severity == "error")
    assert hint in error.hint


def test_a_rule_that_nothing_sets_off_is_warned_of():
    found = mistakes(one_turn("do nothing", PARTS + rule("a card enters heap")))
    assert any("can never fire" in each.message for each in found)


BUSY = """
    deal 2 from stock to player's hand, refilling from heap, as many as possible
    put 2 copper from supply onto stock, as many as possible
    let player put the top 3 of stock in order
    deal 1 from the bottom of stock to player's bin as low, if possible
    let player choose a card in supply or in player's hand as got, or none
    if got is not none:
        put got into heap
    if player's hand holds more than 1 card:
        swap player's hand with player's next's bin
    for each player, in reverse order:
        shuffle player's bin into heap
    roll 1d9 as alarm
    if alarm is 9 and player's life is below 3:
        end game, won by player
rule burn when player draws an estate:
    let player choose a card in player's hand as lost
    put lost into player's bin
rule ache when a card leaves player's bin:
    lower player's life by 1, not below 0
rule mend when alarm changes, if change is above 4:
    raise player's life by 1, not above 9
rule store when player's life changes:
    raise player's wood by 1, not above 9
"""


@pytest.mark.parametrize("small_game", [10**6, 0], ids=["inlined", "called"])
def test_both_engines_play_the_verbs_and_their_events_alike(monkeypatch, small_game):
    monkeypatch.setattr(inlining, "SMALL_GAME", small_game)
    compiled = program(f'game "Busy {small_game}" for 2 players\n{PARTS}turn:{BUSY}')
    assert not same_steps(compiled, 1, 5, 30, quick=True)
    assert Status.OVER in same_games(compiled, 2, 10, 40, quick=True)
