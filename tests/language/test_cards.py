"""Piles, stacks and what seats know of them, against a few lines of brute force."""

from collections import Counter

import pytest

from ruledsl.machine.interpreter import Output, Status
from ruledsl.machine.views import ALL_SEEING, ONLOOKER, hears, view
from tests.language.juggling import assert_well_stored, juggling
from tests.language.kit import one_turn, pauses, program

PARTS = """
    deck pack:
        plain: 2 copies for each rank from 1 to 3
    table has:
        stock: a stack of pack, starting full, seen by none
        heap: a pile of pack, seen by all
    each player has:
        hand: a pile of pack, seen by owner
"""


@pytest.mark.parametrize("kinds", [3, 17])
@pytest.mark.parametrize("seed", range(4))
def test_cards_are_kept_and_no_seat_believes_a_falsehood(kinds, seed):
    compiled = program(juggling(kinds))
    whole = Counter({str(rank + 1): 2 for rank in range(kinds)})
    for state, pause in pauses(compiled, seed):
        assert pause.failure is None
        assert_well_stored(compiled, state)
        truth = view(compiled, state, ALL_SEEING).piles
        assert Counter(card for pile in truth.values() for card in pile.cards) == whole
        for seat in (ALL_SEEING, ONLOOKER, 0, 1, 2):
            for label, pile in view(compiled, state, seat).piles.items():
                assert pile.size == len(truth[label].cards)
                assert Counter(filter(None, pile.order)) <= Counter(pile.cards) <= Counter(truth[label].cards)
                assert all(
                    mine in (None, real) for mine, real in zip(pile.order, truth[label].order, strict=True)
                )


def last_state(compiled):
    *_, (state, pause) = pauses(compiled)
    assert pause.failure is None
    return state


def test_a_large_game_remembers_a_card_that_is_taken_in_the_open():
    parts = PARTS.replace("from 1 to 3", "from 1 to 300").replace("a stack", "a pile")
    body = "put a card in stock whose rank is 250 into heap\nput a card in heap into player 2's hand"
    compiled = program(one_turn(body, parts, players=6))
    assert view(compiled, last_state(compiled), 0).piles["player 2's hand"].cards == ("250",)


def test_many_stacks_of_many_kinds_fit_in_the_state():
    parts = PARTS.replace("2 copies", "4 copies").replace("from 1 to 3", "from 1 to 200")
    parts += """\
        library: a stack of pack, seen by none
        played: a pile of pack, seen by all
        discards: a pile of pack, seen by all
    """
    compiled = program(one_turn("deal 1 from stock to player's hand", parts, players=4))
    assert len(view(compiled, last_state(compiled), 0).piles["player 1's hand"].cards) == 1


def test_a_seat_that_is_shown_cards_which_have_left_stays_within_its_list():
    body = """
        show stock to player 1
        for each card in stock as stale:
            put a card in stock whose rank is stale's rank into player 2's hand
            show player 2's hand to player 1
            show stale to player 1
    """
    compiled = program(one_turn(body, PARTS))
    state, [deck] = last_state(compiled), compiled.decks
    assert state[deck.known] == deck.total
    assert_well_stored(compiled, state)
    assert view(compiled, state, 1).piles["stock"].cards == ()


def play(body):
    compiled, output, draws = program(one_turn(body, PARTS)), Output(), []
    for state, pause in pauses(compiled, output=output):  # noqa: B007
        if pause.status == Status.CHANCE:
            draws.append({compiled.name(v): w for v, w in zip(pause.values, pause.weights, strict=True)})
    heard = [
        [compiled.sentence(t.message, t.values) for t in output.told if hears(compiled, s, t)] for s in (0, 1)
    ]
    return draws, [view(compiled, state, seat).piles for seat in (0, 1)], heard


def test_a_stack_deals_its_top_then_its_loose_cards_then_its_bottom():
    draws, views, _ = play("""
        put every card in stock whose rank is not 2 into player's hand
        put a card in player's hand whose rank is 1 under stock
        put a card in player's hand whose rank is 3 onto stock
        deal 3 from stock to heap
    """)
    assert draws == [{"2": 2}, {"2": 1}]
    assert (views[0]["stock"].order, views[1]["stock"].order) == (("1",), (None,))
    assert views[1]["heap"].cards == ("2", "2", "3")


def test_a_shown_hand_is_known_until_a_card_leaves_it_unseen():
    shown = "put every card in stock whose rank is 1 into player's hand\nshow player's hand to player 2\n"
    assert play(shown)[1][1]["player 1's hand"].cards == ("1", "1")
    after = shown + "deal 1 from stock to player's hand\ndeal 1 from player's hand to stock"
    assert play(after)[1][1]["player 1's hand"].cards == ("1",)


def test_narration_keeps_a_dealt_card_from_the_others():
    _, views, heard = play("deal 1 from stock to player's hand")
    (card,) = views[0]["player 1's hand"].cards
    assert heard[0][1] == f"The card {card} goes from stock to player 1's hand."
    assert heard[1][1] == "A card goes from stock to player 1's hand."
