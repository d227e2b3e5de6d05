"""Piles, stacks and what seats know of them, against a few lines of brute force."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl.machine.interpreter import Output, Status
from ruledsl.machine.views import ALL_SEEING, hears, view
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
JUGGLING = program(
    one_turn(
        """
        repeat 40 times:
            draw a player as who
            let who choose:
                option take, if stock holds a card:
                    deal 1 from stock to who's hand
                option steal, if who's next's hand holds a card:
                    deal 1 from who's next's hand to who's hand
                option peek:
                    show the top 2 of stock to who
                option spy:
                    show who's next's hand to who
                option trade:
                    swap who's hand with who's next's hand
                option mix:
                    put every card in heap into stock
                option pluck, if stock holds a card:
                    draw a card in stock as plucked
                    put plucked into heap
                option give, if who's hand holds a card:
                    let who choose a card in who's hand as spare
                    let who choose:
                        option top:
                            put spare onto stock
                        option bottom:
                            put spare under stock
                        option drop:
                            put spare into heap
        """,
        PARTS,
        players=3,
    )
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6))
def test_cards_are_kept_and_no_seat_believes_a_falsehood(seed):
    for state, pause in pauses(JUGGLING, seed):
        assert pause.failure is None
        truth = view(JUGGLING, state, ALL_SEEING).piles
        assert Counter(card for pile in truth.values() for card in pile.cards) == {"1": 2, "2": 2, "3": 2}
        for seat in (ALL_SEEING, 0, 1, 2):
            for label, pile in view(JUGGLING, state, seat).piles.items():
                assert pile.size == len(truth[label].cards)
                assert Counter(filter(None, pile.order)) <= Counter(pile.cards) <= Counter(truth[label].cards)
                assert all(
                    mine in (None, real) for mine, real in zip(pile.order, truth[label].order, strict=True)
                )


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
