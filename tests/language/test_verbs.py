"""The everyday ways of moving and counting cards, and strategies that name one."""

from collections import Counter

import pytest

from ruledsl.machine.interpreter import Interpreter, Status
from ruledsl.machine.views import ALL_SEEING, view
from tests.language.kit import failure, mistakes, one_turn, pauses, program, said

PARTS = """
    deck pack:
        copper: 7 copies, cost 0
        estate: 3 copies, cost 2
        moat: 1 copy, cost 3
    table has:
        supply: a pile of pack, starting full, seen by all
        heap: a pile of pack, seen by all
        stock: a stack of pack, seen by none
    each player has:
        hand: a pile of pack, seen by owner
"""
STACKED = "".join(f"put a {card} from supply onto stock\n" for card in ("moat", "estate", "copper"))


def piles_after(body, seat=ALL_SEEING, seed=0, parts=PARTS):
    compiled = program(one_turn(body, parts))
    *_, (state, pause) = pauses(compiled, seed)
    assert pause.failure is None, str(pause.failure)
    return view(compiled, state, seat).piles


def first_decision(compiled):
    return next(each for each in pauses(compiled) if each[1].status is Status.DECIDE)


def told(body, players=2, parts=PARTS):
    return said(program(one_turn(body, parts, players)))


@pytest.mark.parametrize(
    ("body", "heap"),
    [
        ("put 5 copper from supply into heap", {"copper": 5}),
        ("put 2 estates from supply into heap", {"estate": 2}),
        ("note 2 as n\nput n copper from supply into heap", {"copper": 2}),
        ("put an estate from supply into heap", {"estate": 1}),
        ("put 9 estate from supply into heap, as many as possible", {"estate": 3}),
        ("repeat 2 times:\n    put a moat from supply into heap, if possible", {"moat": 1}),
        ("deal 1 from stock to heap, if possible", {}),
        (STACKED + "deal 2 from the bottom of stock to heap", {"moat": 1, "estate": 1}),
        (STACKED + "put the bottom of stock into heap", {"moat": 1}),
        (STACKED + "deal 9 from stock to heap, as many as possible", {"moat": 1, "estate": 1, "copper": 1}),
        (STACKED + "deal 3 from stock to heap, refilling from supply", {"moat": 1, "estate": 1, "copper": 1}),
        (
            STACKED + "deal 11 from stock to heap, refilling from supply",
            {"moat": 1, "estate": 3, "copper": 7},
        ),
        (STACKED + "shuffle stock into heap", {"moat": 1, "estate": 1, "copper": 1}),
        (STACKED + "deal 1 from stock to supply as got\nshuffle got into heap", {"copper": 1}),
        (STACKED + "put every estate in stock or in supply into heap", {"estate": 3}),
    ],
)
def test_cards_go_where_they_are_sent(body, heap):
    assert Counter(piles_after(body)["heap"].cards) == heap


def test_a_pile_is_refilled_only_when_a_card_is_wanted():
    assert piles_after(STACKED + "deal 3 from stock to heap, refilling from supply")["supply"].size == 8


def test_too_few_copies_is_a_failure():
    compiled = program(one_turn("put 4 estate from supply into heap", PARTS))
    assert "supply has no estate left" in str(failure(compiled))


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ("heap is empty", "true"),
        ("stock is empty", "false"),
        ("the count of every player whose hand is not empty", "0"),
        ("stock holds 3 cards", "true"),
        ("stock holds 2 cards", "false"),
        ("stock holds at least 3 cards", "true"),
        ("stock holds more than 3 cards", "false"),
        ("stock holds at most 3 cards", "true"),
        ("stock holds fewer than 3 cards", "false"),
        ("supply holds 6 coppers", "true"),
        ("supply holds at least 3 cards whose cost is 2", "false"),
        ("the count of every player whose hand holds fewer than 1 card", "2"),
        ("the bottom of stock", "moat"),
        ("the count of every card in stock or in supply or in heap", "11"),
        ("the count of every copper in stock or in stock", "1"),
        ("the count of every cost in stock or in supply", "3"),
        ("the total cost of every card in stock or in supply", "9"),
        ("the card in supply or in stock with the highest cost", "moat"),
    ],
)
def test_piles_are_counted(value, answer):
    assert told(STACKED + f'say "{{{value}}}"')[0].lower() == answer


def test_a_dealt_card_can_be_named():
    body = STACKED + "deal 1 from stock to heap as one\n"
    body += "deal 1 from player's hand to heap as got, if possible\n"
    assert told(body + 'say "{one} {got}"') == ["Copper none"]


def test_a_name_for_a_card_in_a_hand_is_a_secret():
    body = """
        deal 1 from supply to player's hand as got
        let player's next choose a number from 0 to 3 as guess, so that guess is at least got's cost
    """
    assert any("cannot see" in each.message for each in mistakes(one_turn(body, PARTS)))


def test_a_choice_spans_piles():
    body = "put a moat from supply into player's hand\nput a copper from supply into heap\n"
    compiled = program(one_turn(body + "let player choose a card in heap or in player's hand as got", PARTS))
    _, pause = first_decision(compiled)
    assert [compiled.name(value) for value in pause.values] == ["copper", "moat"]


def test_one_card_of_a_hand_is_shown():
    body = "shuffle supply into stock\ndeal 11 from stock to player's hand\n"
    piles = piles_after(body + "show a moat in player's hand to player 2", seat=1)
    assert piles["player 1's hand"].cards == ("moat",)


def test_the_top_of_a_stack_is_put_in_any_order_in_secret():
    body = STACKED + "put a copper from supply under stock\nlet player put the top 3 of stock in order"
    orders = {piles_after(body, 0, seed)["stock"].order for seed in range(40)}
    assert len(orders) == 6
    assert all(sorted(order[:3]) == ["copper", "estate", "moat"] and order[3] == "copper" for order in orders)
    assert piles_after(body, 1)["stock"].order == (None, None, None, "copper")


@pytest.mark.parametrize("seat", [0, 1, ALL_SEEING])
def test_copies_that_move_at_once_are_known_as_those_that_move_singly(seat):
    body = "put 4 copper from supply into player's hand\n"
    body += "shuffle player's hand into stock\nshuffle supply into stock"
    singly = PARTS + "    invariant kept after each change:\n        expect heap is empty\n"
    assert piles_after(body, seat) == piles_after(body, seat, parts=singly)


@pytest.mark.parametrize(
    ("order", "seats"), [("in reverse order", "321"), ("starting with player 2, in reverse order", "213")]
)
def test_a_loop_goes_backwards(order, seats):
    assert "".join(told(f'for each player, {order}:\n    say "{{player\'s number}}"', 3)) == seats


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("put 3 cards from supply into heap", "deal 3 from supply"),
        ("put 3 copper into heap", "put 3 copper from PILE into heap"),
        ("put 3 copper in supply into heap", "from supply"),
        ("deal 2 from supply to heap, if possible", "as many as possible"),
        ("put the top 2 of stock in order", "let player put"),
        ("put the bottom card of stock into heap", "Leave out 'card'"),
        ("shuffle heap and supply into stock", "one line for each"),
        ("deal 2 from supply to heap as got", "deal 1"),
        ("deal 1 from the bottom of supply to heap", "a stack of"),
        ("deal the count of every player + 1 from supply to heap", "deal (the count of every player) + 1"),
        ("let player put the top 2 of heap in order", "a stack of"),
    ],
)
def test_a_refusal_gives_the_line_to_write(line, hint):
    (found,) = (each for each in mistakes(one_turn(line, PARTS)) if each.severity == "error")
    assert hint in found.hint


def preferred(line, defines=""):
    parts = f"{PARTS}    {defines}\n    strategy picky:\n        {line}\n"
    compiled = program(one_turn("let player choose a card in supply as bought, or none", parts))
    state, pause = first_decision(compiled)
    return [compiled.name(value) for value in Interpreter(compiled).preferred(0, state, pause.values)]


@pytest.mark.parametrize(
    ("line", "best"),
    [
        ("prefer estate as bought", ["estate"]),
        ("prefer a moat as bought", ["moat"]),
        ("prefer a card whose cost is above 0 as bought", ["estate", "moat"]),
    ],
)
def test_a_strategy_names_a_card(line, best):
    assert preferred(line) == best


@pytest.mark.parametrize(
    ("case", "best"), [("1, if card is none", "none"), ("-1, if card is a copper", "estate")]
)
def test_none_is_weighed_only_where_the_line_gives_it_a_value(case, best):
    define = f"define card's wish:\n        {case}\n        -1, if card is a moat\n        0"
    assert preferred("prefer the bought with the highest bought's wish", define) == [best]


def test_copies_that_go_together_are_told_together_only_if_all_see_them():
    body = """
        put every card in supply whose cost is above 0 into player's hand
        put every card in player's hand whose cost is 2 into player's next's hand
    """
    assert said(program(one_turn(body, PARTS, players=3)), kinds=("card",)) == [
        "3 copies of estate go from supply to player 1's hand.",
        "The card moat goes from supply to player 1's hand.",
        *["The card estate goes from player 1's hand to player 2's hand."] * 3,
    ]
