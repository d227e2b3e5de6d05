"""What a player is told: the short story, prompts, what options come to, and positions that are wiped."""

import pickle
import random

import pytest

import ruledsl
from ruledsl.cli.terminal.menu import Menu
from ruledsl.cli.terminal.page import Page
from ruledsl.drawing.builder import build_scene
from ruledsl.play.history import History
from ruledsl.play.match import Choice, Match
from ruledsl.play.prompts import prompt
from ruledsl.play.records import Record
from ruledsl.play.session import Session
from ruledsl.play.story import story
from ruledsl.play.words import Words
from tests.language.kit import one_turn
from tests.play.test_words import HIDDEN, ORCHARD, game, played

TRICKS = """
game "Tricks" for 2 players
deck pack:
    ace: 1 copy, rank 1
    bee: 1 copy, rank 2
    cat: 1 copy, rank 3
    dog: 1 copy, rank 4
list suit: sun, moon
table has:
    stock: a pile of pack, starting full, seen by none
    trick: a pile of pack, seen by all
    heap: a stack of pack, seen by all
    led: a suit, or none
each player has:
    hand: a pile of pack, seen by owner
round:
    put every card into stock
    for each player:
        deal 2 from stock to player's hand
    repeat 2 times:
        take one turn each
        for each card in trick, highest rank first:
            put card onto heap
        set led to none
turn:
    let player choose a card in player's hand as chosen
    set led to sun
    play chosen into trick
rule sting when player plays a bee:
    let player choose a suit as guess
    if guess is moon and player's next's hand holds a cat:
        end game, won by player
text bee: "Name a suit."
"""
DEAL = ("ace", "dog", "bee", "cat")


def told(match, viewer):
    view = match.view(viewer)
    lines = story(match.program, view.events, view.outcome)
    assert [at for line in lines for at in line.events] == list(range(len(view.events)))
    return [line.text for line in lines]


def effects(match):
    return {each.option.name: each.effect for each in prompt(match, match.view(match.player)).options}


def test_a_deal_takes_a_line_and_a_play_is_not_told_as_a_secret_choice():
    assert told(played(TRICKS, *DEAL, "dog", "bee", "sun"), 1)[:7] == [
        "A new round begins.",
        "2 cards go from the stock to each player's hand (player 1: ace and dog).",
        "Player 1's turn.",
        "Player 1 plays dog.",
        "Player 2's turn.",
        "Player 2 plays bee.",
        "Player 2 chooses sun as the guess.",
    ]


def test_a_distance_cannot_be_taken_for_a_space():
    parts = (
        "track road from 0 to 9, going forward or back\neach player has:\n    place: a space, starting at 2"
    )
    match = played(one_turn("move player forward by 4\nmove player back by 1", parts))
    assert told(match, 1)[1] == "Player 1 moves 4, to 6 and moves back 1, to 5."


def test_a_draw_that_empties_the_stock_is_told_in_its_order():
    parts = """
    deck pack:
        ace: 2 copies
    each player has:
        stock: a pile of pack, starting full, seen by none
        hand: a pile of pack, seen by owner
    """
    draw = "deal 1 from player's stock to player's hand"
    match = Match(game(one_turn(f"{draw}\nshuffle player's hand into player's stock\n{draw}", parts)))
    while not match.ended:
        match.apply("ace")
    assert told(match, 1)[1] == "Player 1 draws ace, puts their hand into their stock and draws ace."


def test_a_choice_that_does_nothing_and_a_clash_get_their_lines():
    assert "Nothing is seen to come of it." in told(
        played(TRICKS, "bee", "dog", "ace", "cat", "bee", "sun"), 2
    )
    body = "secretly for each player:\n    let player choose a number from 1 to 2 as player's bid"
    bids = one_turn(body, "each player has:\n    bid: a number from 1 to 2, or none")
    assert "Player 1 and player 2 have the same bid." in told(played(bids, 2, 2), 1)
    assert "same" not in " ".join(told(played(bids, 2, 1), 1))


def test_one_option_is_no_choice_unless_saying_so_would_tell_a_secret():
    parts = "each player has:\n    most: a number from 1 to 2, starting at 1, seen by owner"
    body = "let player choose a number from 1 to 1 as size\n"
    body += "let player choose a number from 1 to player's most as bid"
    match = played(one_turn(body + "\ndraw a player that is player as leader", parts), 1, 1, "player 1")
    assert told(match, 2)[1:3] == [
        "Player 1 has only one option (1) and chooses 1 as the bid.",
        "The leader is player 1.",
    ]
    assert "chooses" not in told(match, 1)[1]


def test_a_move_that_ends_the_game_on_its_way_says_where():
    rules = ORCHARD.replace("the player with the highest apples, shared if tied", "player")
    rules = rules.replace(', because "{player} is at the gate."', "").replace(
        "starting at 0", "starting at 8"
    )
    assert told(played(rules, "walk", 1), 2)[-2:] == ["Player 1 enters gate.", "Player 1 wins."]


def test_a_prompt_says_what_it_is_for():
    match = played(TRICKS, *DEAL, "dog", "bee")
    asking = prompt(match, match.view(2))
    assert (asking.question, asking.about) == ("Bee: choose a suit as the guess.", "Name a suit.")


def test_options_show_what_they_cost_and_where_they_lead():
    match = played(ORCHARD, "walk", 1, "none", "walk", "storm")
    assert effects(match) == {"walk": "to 3 or 4", "ride": "apples -2, to 6"}


def test_what_an_option_comes_to_never_depends_on_a_secret():
    parts = """
    table has:
        lucky: a number from 1 to 2, seen by none
    each player has:
        coins: a number from 0 to 9, starting at 5
    """
    body = """
    draw a number from 1 to 2 as lucky
    note lucky as kept
    let player choose:
        option direct:
            lower player's coins by 1
            lower player's coins by lucky
        option noted:
            lower player's coins by kept
    """
    one, other = (effects(played(one_turn(body, parts), lucky)) for lucky in (1, 2))
    assert one == other == {"direct": "coins -1", "noted": ""}


def test_the_whole_trick_and_the_end_of_the_round_can_be_seen():
    match = played(TRICKS, *DEAL, "dog", "cat")
    (trick,) = pickle.loads(pickle.dumps(match.copy())).stills(1)
    assert trick.view.piles["trick"].cards == ("cat", "dog") and not match.view(1).piles["trick"].size
    assert trick.view.piles["player 2's hand"].cards == ()
    assert not match.stills(1, trick.heard)
    for choice in ("ace", "bee", "sun"):
        match.apply(choice)
    end = match.stills(1)[-1]
    assert (end.caption, end.cleared, end.view.piles["heap"].size) == ("The end of the round", ("heap",), 4)


def test_cards_are_drawn_in_the_order_in_which_they_lie():
    def drawn(match, name):
        panels = build_scene(match.program, match.view(1)).panels
        return [
            card.name for panel in panels for pile in panel.piles if pile.name == name for card in pile.cards
        ]

    assert drawn(played(TRICKS, *DEAL, "dog", "bee"), "trick") == ["dog", "bee"]
    assert drawn(played(TRICKS, *DEAL, "dog", "cat"), "heap") == ["cat", "dog"]
    assert drawn(played(TRICKS.replace("highest rank", "lowest rank"), *DEAL, "dog", "cat"), "heap") == [
        "dog",
        "cat",
    ]


def test_the_story_of_a_seat_does_not_depend_on_what_it_cannot_see():
    assert told(played(HIDDEN, "5", 1, "19", 1), 1) == told(played(HIDDEN, "5", 1, "7", 1), 1)


def test_other_lines_hold_no_copies_keep_the_first_and_say_where_they_branch():
    def line(*options):
        return [Choice("step", 1, str(each)) for each in options]

    history = History(line(1, 2))
    for moves in (line(1, 2), line(1, 2), line(1), line(1, 2, 3), *(line(1, n) for n in range(4, 30))):
        history.moves = moves
        history.set_aside()
    assert len(history.kept) == 12 and history.others[0] == line(1, 2, 3)
    history.moves = line(1, 2, 9)
    assert history.branches()[:2] == [2, 1]


def test_after_a_record_is_opened_the_same_move_meets_the_same_dice():
    body = "let player choose a number from 1 to 2 as way\n"
    body += "let player choose a number from 1 to 1 as only\nroll 1d20 as luck"
    rules = game(one_turn(body))
    choices = Record.of(played(one_turn(body), 1, 1, 13)).choices
    for seed in range(3):
        session = Session(Match(rules), [None, None], seed, history=History(choices, len(choices)))
        session.catch_up()
        session.undo()
        session.apply(1)
        assert session.play().history[-1].option == "13"


def test_what_happened_and_the_whole_track_fit_a_small_terminal():
    match, dice, since, shapes = Match(ruledsl.load("quicksand", players=4)), random.Random(1), 0, set()
    page = Page(80, 24, fancy=True, noted=set())
    while match.turns < 24:
        if match.player == 1:
            view = match.view(1)
            news = page.news(match, view, since)
            lines = [each.plain for each in page.fitted(match, view, news, (view, Menu(view.options, ())))]
            assert all(each.plain in lines[-23:] for each in news) and len(lines) <= 25
            shapes.add(next(at for at, line in enumerate(lines) if " 60" in line or "─60" in line))
            since = len(view.events)
        match.apply_value(dice.choice(match.pause.values))
    assert len(shapes) == 1


@pytest.mark.parametrize("name", ["sealed_note", "fiefs"])
def test_in_a_bundled_game_every_card_has_words_and_every_seat_sees_true_scores(name):
    match, dice = Match(ruledsl.load(name)), random.Random(2)
    deck, printed = match.program.decks[0], Words(match.program)
    assert printed.goal and all(printed.card(deck.name, card) for card in deck.cards)
    while match.turns < 12:
        match.apply_value(dice.choice(match.pause.values))
    own, whole = (Words(match.program, match.view(viewer)).scores[0].values for viewer in (1, "all"))
    assert own[0] == whole[0] is not None and own[1] in (None, whole[1])
