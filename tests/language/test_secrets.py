"""What the lines that handle secrets give away."""

from collections import Counter
from textwrap import dedent

import pytest

from ruledsl.machine import views
from ruledsl.machine.instructions import PC
from ruledsl.machine.interpreter import Output, Status
from tests.language.kit import mistakes, one_turn, pauses, program, said

DECK = """
    deck d:
        n: 1 copy for each rank from 1 to 3
    table has:
        heap: a pile of d, starting full, seen by all
        row: a stack of d, seen by all
        stock: a stack of d, seen by none
    each player has:
        hand: a pile of d, seen by owner
"""
TELL = 'say "{the top of stock}"\nput the top of stock into heap\n'


def last_view(compiled, seat):
    *_, (state, _) = pauses(compiled)
    return views.view(compiled, state, seat)


@pytest.mark.parametrize("cards", ["card in heap", "card in heap whose rank is above 0", "card"])
def test_loose_cards_go_onto_a_stack_in_an_order_that_nobody_knows(cards):
    compiled = program(one_turn(f"put every {cards} onto stock\n" + TELL * 3, DECK))
    orders = Counter(tuple(said(compiled, seed)) for seed in range(120))
    assert len(orders) == 6 and min(orders.values()) > 8
    seen = last_view(program(one_turn(f"put every {cards} onto stock", DECK)), 0).piles["stock"]
    assert (seen.cards, seen.order) == (("1", "2", "3"), (None, None, None))


@pytest.mark.parametrize("where", ["onto", "under"])
def test_a_whole_stack_keeps_its_order(where):
    body = "".join(f"put a card in heap whose rank is {rank} under row\n" for rank in (2, 3, 1))
    compiled = program(one_turn(f"{body}put every card in row {where} stock", DECK))
    assert last_view(compiled, 0).piles["stock"].order == ("2", "3", "1")


def test_a_hand_that_is_shown_to_all_reaches_an_onlooker():
    compiled = program(
        one_turn("deal 3 from heap to player's hand\nshow player's hand to every player", DECK)
    )
    assert last_view(compiled, views.ONLOOKER).piles["player 1's hand"].cards == ("1", "2", "3")


def test_a_card_that_all_saw_is_no_secret_in_a_hand():
    body = """
        draw a card in heap as up
        put up into player's next's hand
        let player choose a number from 1 to up's rank as bid
    """
    assert not [each for each in mistakes(one_turn(body, DECK)) if "cannot see" in each.message]


@pytest.mark.parametrize(
    ("mover", "parts"),
    [
        ("player", "each player has:\n    place: a space, starting at 0, seen by owner"),
        (
            "spy 1",
            "piece spy: 1 for each player, starting on 0\neach spy has:\n    place: a space, seen by owner",
        ),
    ],
)
def test_only_those_who_see_a_place_hear_of_its_moves(mover, parts):
    board = "track road from 0 to 9, going on or back:\n    slide from 3 to 5\n"
    body = f"move {mover} on by 3\nmove {mover} along slide\nturn {mover} round\nput {mover} on 7"
    compiled, output = program(one_turn(body, board + parts)), Output()
    list(pauses(compiled, output=output))
    moves = [told for told in output.told if compiled.messages[told.message].kind == "move"]
    assert [sum(views.hears(compiled, seat, told) for told in moves) for seat in (0, 1)] == [6, 0]
    name = mover if mover != "player" else "player 1"
    for label in (f"{name}'s place", f"{name}'s heading"):
        assert [last_view(compiled, seat).values[label] is None for seat in (0, 1)] == [False, True]


ASK = "    let player 1 choose a number from 1 to 2 as guess\n"
CODE = "table has:\n    code: a number from 1 to 2, seen by none\n"
ROAD = "track road from 0 to 9, going on\npiece spy: 1, starting on 0\n"
HIDDEN_ROAD = ROAD + "each spy has:\n    place: a space, seen by none\n"
WAITING = {
    "a guard": (
        "do go",
        f"action go:\n    do nothing\nrule a when go starts:\n{ASK}rule b when go starts, if code is 1:",
    ),
    "a card": (
        "deal 3 from heap to stock\nput a card in stock whose rank is code into player 2's hand\n"
        "note the card in player 2's hand as c\nplay c into stock",
        f"{dedent(DECK)}rule a when player plays a card:\n{ASK}"
        "rule b when player plays a card whose rank is 1:",
    ),
    "a place": (
        "move spy by code",
        f"{HIDDEN_ROAD}rule a when spy lands on a space:\n{ASK}rule b when spy lands on 1:",
    ),
    "steps": ("move spy by code", f"{ROAD}rule a when spy enters 1:\n{ASK}rule b when spy enters 9:"),
    "later steps": (
        "move spy by 1",
        f"{ROAD}rule a when spy enters 2:\n{ASK}rule c when spy lands on 1:\n    move spy by code\n"
        "rule b when spy enters 9:",
    ),
}


@pytest.mark.parametrize("what", WAITING)
def test_what_waits_behind_a_decision_gives_no_secret_away(what):
    body, parts = WAITING[what]
    parts = (CODE + parts + "\n    do nothing").replace("rule a ", "rule first ")
    compiled, seen = program(one_turn("roll 1d2 as code\n" + body, parts)), {}
    for seed in range(12):
        state = next(state for state, pause in pauses(compiled, seed) if pause.status is Status.DECIDE)
        hidden = {each.slot + n for each in compiled.code[state[PC]].hidden for n in range(each.size)}
        code = views.view(compiled, state, views.ALL_SEEING).values["code"]
        seen[code] = {
            slot: state[slot] for slot in range(compiled.memory.stop, len(state)) if slot not in hidden
        }
    assert seen[1] == seen[2]


def test_a_card_that_is_taken_in_the_open_is_remembered():
    parts = DECK.replace("a stack", "a pile")
    compiled = program(one_turn("put a card in heap whose rank is 2 into player 2's hand", parts))
    assert last_view(compiled, 0).piles["player 2's hand"].cards == ("2",)
