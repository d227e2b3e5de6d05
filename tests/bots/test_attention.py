"""Bots know what an attentive player knows: imagined deals agree with what was seen, and with no more."""

import ctypes
from collections import Counter

import pytest

import ruledsl
from ruledsl.bots import search_bot
from ruledsl.bots.registry import seated
from ruledsl.bots.search import records
from ruledsl.bots.search.tracking import Tracker, kinds_of
from ruledsl.machine import piles
from ruledsl.play.session import Session
from tests.bots.samples import after, bundled, choices, game_of

OWN_DECK = """\
game "Own deck" for 2 players
deck cards:
    gold: 1 copy
    junk: 5 copies
table has:
    box: a pile of cards, starting full, seen by all
each player has:
    library: a pile of cards, seen by none
setup:
    put a gold in box into player 1's library
    put every card in box into player 2's library
turn:
    let player choose:
        option reveal:
            if player's library holds a gold:
                end game, won by player
        option coin:
            roll 1d2 as flip
            if flip is 1:
                end game, won by player
    end game, won by player's next
"""

DRAWN = """\
game "Drawn unseen" for 2 players
deck cards:
    gold: 1 copy
    junk: 19 copies
table has:
    box: a pile of cards, starting full, seen by all
each player has:
    library: a pile of cards, seen by none
    hand: a pile of cards, seen by owner
setup:
    repeat 9 times:
        put a junk in box into player 1's library
    put every card in box into player 2's library
    show player 1's hand to player 1
    deal 2 from player 2's library to player 2's hand
turn:
    let player choose:
        option in_hand:
            if player 2's hand holds a gold:
                end game, won by player
        option in_library:
            if player 2's library holds a gold:
                end game, won by player
        option mine:
            if player's library holds a gold:
                end game, won by player
    end game, won by player's next
"""

# Player 1 answers a red lead. Then player 2 bets on whether they hold a red card.
TRICK = """\
game "Answer" for 2 players
list suit: red, blue
deck pack:
    plain: 1 copy for each suit for each rank from 1 to 4
table has:
    stock: a pile of pack, starting full, seen by none
    middle: a pile of pack, seen by all
each player has:
    hand: a pile of pack, seen by owner
    excused: a number from 0 to 1, seen by owner
define card is hot: card's suit is red
define card is legal: card is hot or player's hand holds no card that is hot{excuse}
setup:
    deal 3 from stock to player 1's hand
turn:
    if player is player 2:
        let player choose:
            option some:
                if player 1's hand holds a card that is hot:
                    end game, won by player
            option not_one:
                if player 1's hand holds no card that is hot:
                    end game, won by player
        end game, won by player 1
{answer}
"""
FILTER = """\
    let player choose a card in player's hand that is legal as chosen
    play chosen into middle"""
BRANCH = """\
    if player's hand holds a card that is hot:
        let player choose a card in player's hand that is hot as chosen
        play chosen into middle
    otherwise:
        let player choose a card in player's hand as chosen
        play chosen into middle"""
KNOCK = """\
    let player choose:
        option knock, unless player's hand holds a card that is hot:
            do nothing
        option wait:
            do nothing"""
BLUES = ("blue 1", "blue 2", "blue 3")


def chances(match, simulations=4000):
    return {each.option.name: each.win for each in search_bot.hint(match, simulations=simulations)}


def test_a_bot_knows_whose_deck_a_card_went_into():
    assert ruledsl.simulate(game_of(OWN_DECK), 40, bots="medium", seed=1, jobs=1).win_rate == (1, 0)


def test_a_card_that_is_drawn_unseen_stays_with_its_owner_at_the_right_odds():
    found = chances(after(game_of(DRAWN), "junk", "junk"), 9000)
    assert found == pytest.approx({"mine": 0, "in_hand": 2 / 11, "in_library": 9 / 11}, abs=0.03)
    assert found["mine"] == 0


@pytest.mark.parametrize(("answer", "choice"), [(FILTER, "blue 1"), (BRANCH, "blue 1"), (KNOCK, "knock")])
def test_a_failure_to_follow_suit_is_noticed(answer, choice):
    match = after(game_of(TRICK.format(excuse="", answer=answer)), *BLUES, choice)
    assert chances(match) == {"not_one": 1, "some": 0}


def test_following_suit_rules_out_nothing():
    match = after(game_of(TRICK.format(excuse="", answer=FILTER)), "red 1", "blue 1", "blue 2", "red 1")
    assert chances(match)["not_one"] == pytest.approx(6 / 21, abs=0.04)


@pytest.mark.parametrize("excuse", ["player's excused is 1", "player's hand holds a card whose rank is 4"])
def test_nothing_is_ruled_out_where_a_secret_could_excuse_it(excuse):
    match = after(game_of(TRICK.format(excuse=f" or {excuse}", answer=FILTER)), *BLUES, "blue 1")
    assert chances(match)["some"] > 0.5


def positions(game, games, steps):
    """Each decision of some random games, with the trackers of the seat that makes it."""
    recall = search_bot.searcher(game.program).recall
    for number in range(games):
        session = Session(ruledsl.Match(game), seated(game), number)
        match = session.match
        while len(match.steps) < steps and session.step() and not match.ended:
            if match.player:
                yield match, recall.trackers(match.start, match.steps, 1 << match.pause.seat)


def allows(tracker, state):
    """Whether each pile has its sure cards, and its others can each be matched with a vague one."""
    for pile, sure in tracker.sure.items():
        held = Counter(piles.cards_in(tracker.deck, state, pile))
        places, taken = [card.mask for card in tracker.vague[pile].elements()], {}

        def place(kind, tried, places=places, taken=taken):
            for at, mask in enumerate(places):
                if mask >> kind & 1 and at not in tried:
                    tried.add(at)
                    if at not in taken or place(taken[at], tried):
                        taken[at] = kind
                        return True
            return False

        if sure - held or not all(place(kind, set()) for kind in (held - sure).elements()):
            return False
    return True


@pytest.mark.parametrize(("name", "players"), [("high_tide", 4), ("sealed_note", 3)])
def test_the_real_deal_is_never_ruled_out_and_nothing_is_forgotten(name, players, monkeypatch):
    monkeypatch.delattr(Tracker, "without_history")
    checked = [
        allows(tracker, match.state)
        for match, (tracker,) in positions(bundled(name, players=players), 3, 130)
    ]
    assert len(checked) > 50 and all(checked)


def test_every_imagined_deal_keeps_to_the_suits_that_players_lack(monkeypatch):
    game, deals, voids = bundled("high_tide"), [], 0
    found, (deck,) = search_bot.searcher(game.program), game.program.decks
    loop = found.loop

    def only_deal(address):
        """With no time for a turn, a search leaves its last deal in the position, less one card."""
        search = records.Search.from_address(address)
        search.settings.horizon = 0
        loop(address)
        deals.append(list((ctypes.c_int32 * search.keys.slots).from_address(search.position.state.value)))

    monkeypatch.setattr(found, "loop", only_deal)
    for match, (tracker,) in positions(game, 2, 60):
        hands = [pile for pile in tracker.sure if deck.piles[pile].name == "hand" and tracker.vague[pile]]
        everything = {kind for pool in tracker.pools.values() for kind in pool}
        lacking = {pile: everything - set(kinds_of(tracker.possible(pile))) for pile in hands}
        if match.name == "chosen" and any(lacking.values()):
            voids += 1
            for seed in range(10):
                search_bot.hint(match, simulations=1, seed=seed)
                assert not any(
                    kinds & set(piles.cards_in(deck, deals[-1], pile)) for pile, kinds in lacking.items()
                )
    assert voids > 10


def test_a_bot_knows_the_same_after_an_undo():
    match = after(game_of(TRICK.format(excuse="", answer=KNOCK)), *BLUES, "knock")
    assert chances(match)["some"] == 0
    match.undo()
    match.apply("wait")
    assert chances(match)["some"] > 0.8


LOST = """\
game "Lost anyway" for 2 players
table has:
    pot: a number from 0 to 1
turn:
    let player choose:
        option resign:
            end game, won by player's next
        option spill:
            raise pot by 2
{payoff}
"""

WON = """\
game "Won already" for 2 players
table has:
    spent: a number from 0 to 60
each player has:
    junk: a number from 0 to 999
turn:
    raise spent by 1
    repeat 4 times:
        let player choose:
            option finish, if player is player 1:
                end game, won by player
            option hoard:
                raise player's junk by 3 - player's number
    if spent is 60:
        end game, won by player 1
{aim}
"""


@pytest.mark.parametrize("payoff", ["", "payoff of player: 100 * player's number"])
def test_a_bot_would_rather_lose_than_break_the_rules(payoff):
    assert set(choices(after(game_of(LOST.format(payoff=payoff))), "easy")) == {"resign"}


@pytest.mark.parametrize(
    "aim", ["", "standing of player: player's junk", "payoff of player: 2 - player's number"]
)
def test_a_bot_that_can_win_at_once_does(aim):
    assert set(choices(after(game_of(WON.format(aim=aim))), "easy", 10)) == {"finish"}
