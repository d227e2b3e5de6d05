"""Two games that differ only in another seat's secrets look the same from this one."""

import functools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl import Match, load
from ruledsl.bots.registry import seated
from ruledsl.play.session import Session
from tests.play.samples import BIDS, HANDS, game_of

CARDS = ["acorn", "bell", "crown", "drum", "ember", "flute", "gem"]
GAMES = {"hands": game_of(HANDS, 3), "bids": game_of(BIDS)}
seeded = settings(max_examples=60, derandomize=True, database=None, deadline=None)
codes = st.integers(91, 96)


def same(first, second, viewer):
    one, other = first.view(viewer), second.view(viewer)
    return one == other and one.raw == other.raw


@seeded
@given(st.permutations(CARDS), st.integers(1, 3), st.lists(st.tuples(codes, codes), min_size=3, max_size=3))
def test_another_seats_card_and_code_do_not_show(cards, owner, chosen):
    """The owner's second card is swapped for the one left in the stock, and the owner picks another code."""
    swapped = cards[:]
    swapped[2 * owner - 1], swapped[6] = cards[6], cards[2 * owner - 1]
    moves = list(zip(cards[:6], swapped, strict=False))
    for player, (code, other_code) in enumerate(chosen, 1):
        moves += [(code, other_code if player == owner else code), (cards[2 * player - 2],) * 2]
    first, second = Match(GAMES["hands"]), Match(GAMES["hands"])
    for one, other in moves:
        first.apply(one)
        second.apply(other)
        for viewer in {1, 2, 3, "onlooker"} - {owner}:
            assert same(first, second, viewer)
    assert not same(first, second, owner)
    assert not same(first, second, "all")


@seeded
@given(st.lists(st.integers(71, 79), min_size=2, max_size=2, unique=True))
def test_a_secret_bid_shows_only_once_all_are_in(bids):
    first, second = Match(GAMES["bids"]), Match(GAMES["bids"])
    first.apply(bids[0])
    second.apply(bids[1])
    assert same(first, second, 2) and same(first, second, "onlooker")
    assert first.view(1).values["player 1's bid"] == bids[0]
    first.apply(75)
    second.apply(75)
    assert not same(first, second, 2)


@functools.cache
def bundled(name):
    return load(name)


@pytest.mark.parametrize("name", ["sealed_note", "kuhn_poker"])
@seeded
@given(st.integers(0, 10**6), st.integers(0, 80), st.integers(1, 2), st.randoms(use_true_random=False))
def test_redealing_the_cards_that_a_seat_cannot_see_changes_nothing_for_it(name, seed, steps, player, random):
    game = bundled(name)
    session = Session(Match(game), seated(game), seed)
    for _ in range(steps):
        session.step()
    match, [deck] = session.match, game.program.decks
    other, kinds = match.copy(), len(deck.cards)
    rows = [
        deck.counts + n * kinds for n, pile in enumerate(deck.piles) if not pile.viewers >> player - 1 & 1
    ]
    unseen = [(row, kind) for row in rows for kind in range(kinds) for _ in range(match.state[row + kind])]
    for (row, kind), (_, dealt) in zip(unseen, random.sample(unseen, len(unseen)), strict=True):
        other.state[row + kind] -= 1
        other.state[row + dealt] += 1
    if match.player == player:
        other.pause = other.interpreter.pause(other.state)
    assert same(match, other, player)
    assert same(match, other, "all") == (match.state == other.state)


def test_a_view_leaves_secrets_out_and_never_offers_a_draw():
    match = Match(GAMES["hands"])
    assert match.view(1).options == match.view("all").options == ()
    for card in CARDS[:6]:
        match.apply(card)
    view = match.view(2)
    assert view.values == {"player 2's code": 91}
    assert {pile.cards for pile in view.piles.values()} == {(), ("crown", "drum")}
    assert sorted(pile.size for pile in view.piles.values()) == [0, 1, 2, 2, 2]
