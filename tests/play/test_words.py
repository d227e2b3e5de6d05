"""Words for players: what they say, that they keep secrets, and that they change nothing."""

import re

import pytest

from ruledsl.play.illegal_reasons import illegal_options
from ruledsl.play.match import Match
from ruledsl.play.words import Words
from ruledsl.project.game import Game
from tests.language.kit import ROOT, mistakes, one_turn, sources

ORCHARD = re.search(r"```rules.*\n((?s:.*?))```", (ROOT / "docs/language/words.md").read_text("utf-8"))[1]
HIDDEN = """
game "Hidden" for 2 players
score: player's worth, pot
deck gems:
    gem: 1 copy for each value from 1 to 20
table has:
    stock: a pile of gems, starting full, seen by none
    pot: a number from 0 to 9
each player has:
    hand: a pile of gems, seen by owner
define player's worth: the total value of every card in player's hand
turn:
    deal 1 from stock to player's hand
    raise pot by 1
    let player choose a number from 1 to 2 as shout
    if pot is 4:
        end game, won by the player with the highest worth then the lowest number
text stock: "Holds {the count of every card in stock}, the best a {the highest value of every card in stock}."
"""


def game(text, *stack, **others):
    return Game(sources(text, *stack, **others))


def words(text, *stack, **others):
    return Words(game(text, *stack, **others).program)


def played(text, *choices):
    match = Match(game(text))
    for choice in choices:
        match.apply(choice)
    return match


def test_in_print_fixed_values_are_filled_in_and_others_are_phrases():
    printed = words(ORCHARD)
    assert (
        printed.goal == "Have the most apples when someone reaches the gate. Whoever gets there picks 3 more."
    )
    assert printed.text("ride") == "Pay 2 apples, and go 4 spaces. You have your apples."
    assert printed.card("tools", "sack") == printed.text("sack") == "Holds 2 apples."
    assert printed.card("tools", "barrow") == "Holds 4 apples, and squeaks."
    assert [printed.space(n) for n in (1, 2, 4)] == ["", "Pick 2 apples, and take a tool.", "Halfway."]
    assert (printed.text("weather 0"), printed.text("nothing")) == ("No wind.", "")
    assert (printed.picture("tools", "sack"), printed.picture("tools", "barrow")) == ("art/sack.png", None)
    kinds = {each.name: each.kind for each in printed.glossary}
    assert [kinds[name] for name in ("walk", "tree", "storm", "apples")] == [
        "option",
        "space",
        "face",
        "property",
    ]


def test_at_the_table_values_follow_the_position_and_bars_give_their_reasons():
    match = played(ORCHARD, "walk", 1)
    assert list(illegal_options(match, match.view(1))) == ["Barrow needs 4 apples."]
    match.apply("none")
    assert list(illegal_options(match, match.view(2))) == ["You have only 0 apples."]
    live = Words(match.program, match.view(1))
    assert live.text("ride").startswith("Pay 2 ") and live.text("ride").endswith("You have 2.")
    assert [(each.name, each.values) for each in live.scores] == [("apples", (2, 0))]
    assert Words(match.program, match.view(2)).option(match.options[0]).startswith("Roll the weather")


def test_a_bar_without_a_reason_explains_its_adjective():
    body = "let player choose a number from 1 to 3 that is small as n"
    rules = one_turn(body, "define number is small: number is below 3")
    for more, why in (("", "Small means that number is below 3."), ('text small: "Not 3."', "Not 3.")):
        match = played(rules + more)
        assert list(illegal_options(match, match.view(1))) == [f"Only one that is small. {why}"]


def test_a_score_is_shown_only_to_those_who_can_work_it_out_until_the_end():
    match = played(HIDDEN, "5", 1, "19", 1, "20")

    def seen(viewer):
        return [each.values for each in Words(match.program, match.view(viewer)).scores]

    assert seen(1) == [(25, None), (3,)] and seen(2) == [(None, 19), (3,)]
    assert seen("onlooker") == [(None, None), (3,)] and seen("all") == [(25, 19), (3,)]
    assert Words(match.program, match.view("all")).text("stock") == "Holds 17, the best a 18."
    assert "18" not in Words(match.program, match.view(1)).text("stock")
    for choice in (1, "6", 1):
        match.apply(choice)
    assert seen(2) == [(25, 25), (4,)]
    assert match.view("onlooker").outcome.why == (
        "The game goes to the highest worth: player 1 has 25 and player 2 has 25. "
        "The tie goes to the lowest number: player 1 has 1 and player 2 has 2."
    )


@pytest.mark.parametrize(
    ("ending", "why"),
    [
        ("if player's number is 1:\n    end game, won by player", "Player 1's number is 1."),
        ('end game, lost, because "{player} ran out of luck."', "Player 1 ran out of luck."),
    ],
)
def test_an_ending_says_why(ending, why):
    assert played(one_turn(ending)).view(2).outcome.why == why


def test_words_change_nothing_that_is_run():
    bare = re.sub(r"(?m)^(text|score).*", "", HIDDEN)
    worded, plain = game(HIDDEN).program, game(bare).program
    assert worded.words.captions and not plain.words.captions
    for part in ("code", "tables", "functions", "symbols", "initial", "decks"):
        assert repr(getattr(worded, part)) == repr(getattr(plain, part))


def test_a_variant_changes_words_and_outdated_ones_are_dropped():
    variant = 'variant "V" of game\nset fare to 1\nremove text tree\nreplace goal: "Win."\n'
    changed = words(ORCHARD, "v", v=variant)
    assert (changed.goal, changed.space(2)) == ("Win.", "") and changed.text("ride").startswith("Pay 1 ")
    without = 'variant "V" of game\nremove option ride\nremove parameter fare\n'
    assert not mistakes(ORCHARD, "v", v=without) and words(ORCHARD, "v", v=without).text("ride") == ""


def test_cards_take_text_from_a_column_and_from_their_abilities():
    parts = """
    deck kit from "cards.csv", text from "Rules"
    table has:
        box: a pile of kit, starting full, seen by all
    ability heals with a number as amount:
        when played:
            say "{amount}"
    text heals: "Heal {amount} wound(s)."
    """
    sheet = "name,cost,abilities,Rules,picture\nsalve,3,heals 1,{T}: pay {2} or {card's cost}.,art/a_b.png\n"
    sheet += "balm,1,heals 2,,../secret.png\n"
    printed = words(one_turn("let player choose a card in box as c\nplay c into box", parts), cards=sheet)
    assert printed.text("salve") == "Heal 1 wound. {T}: pay {2} or 3."
    assert printed.text("balm") == "Heal 2 wounds."
    assert (printed.picture("kit", "salve"), printed.picture("kit", "balm")) == ("art/a_b.png", None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('text rdie: "x"', "nothing is called 'rdie'"),
        ('text gate: "{fair}"', "nothing is called 'fair' here"),
        ('text weather 5: "x"', "the die weather has no face 5"),
        ('text tree: "x"', "text tree is declared twice"),
        ('look barrow: picture "../x.png"', "a picture must be in the folder"),
    ],
)
def test_mistakes_in_words_are_reported(line, message):
    assert [message in each.message for each in mistakes(ORCHARD + line)] == [True]


def test_the_new_keywords_are_still_names():
    parts = "table has:\n    score: a number from 0 to 9\n    goal: a number from 0 to 9\nscore: score\n"
    body = "note 2 as text\nnote 1 as because\nset score to text + because\nset goal to score"
    match = played(one_turn(body, parts + 'text goal: "It is {goal}."\ngoal: "Score."'))
    assert Words(match.program, match.view(1)).text("goal") == "It is 3."
