import re

import pytest

import ruledsl
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.steps import tell
from ruledsl.syntax import ast
from tests.docs.pages import FENCE, ROOT
from tests.printing.samples import FAIR, rulebook


@pytest.fixture
def written(tmp_path):
    def write(rules, part="rulebook", **settings):
        (tmp_path / "g.rules").write_text(rules, "utf-8")
        return rulebook(ruledsl.load(tmp_path / "g.rules", **settings), part)

    return write


def kinds_of(base):
    found = {each for each in base.__subclasses__() if each.__module__.startswith("ruledsl.syntax")}
    return found.union(*map(kinds_of, found))


def test_every_construct_has_its_words():
    """A new statement needs a case of `tell`, and a new value one of `value`."""
    assert kinds_of(ast.Statement) - set(tell.cases) == {ast.If, ast.Otherwise, ast.Adjust}
    assert kinds_of(ast.Expr) - set(value.cases) == {ast.Token}


def test_parameters_are_filled_in_and_what_they_turn_off_is_left_out(written):
    text = written(FAIR)
    assert "A player is rich if their coins are at least 6." in text
    assert "Walk (not allowed if you are rich)." in text
    assert "Rest" not in text and "secret plan" not in text
    text = written(FAIR, parameters={"gentle": True, "prize": 5})
    assert "Rest. Increase your coins by 1." in text and "at least 10." in text


TEXTS = {
    "coins": ("They win.", "Coins: a number, at first 2. They win."),
    "walk": ("Stroll on.", "Walk (not allowed if you are rich). Stroll on.\nRoll two"),
    "tent": ("The end.", "Tent (finish). The end.\nWhen you land on the tent space"),
    "stall": ("Nothing yet.", "\nStall. Nothing yet."),
    "rich": ("No walking.", "are at least 6. No walking."),
    "gale": ("It howls.", "Good to know\nGale: It howls."),
}
WORDED = FAIR + "".join(f'text {name}: "{text}"\n' for name, (text, _) in TEXTS.items())


def test_each_text_stands_beside_what_it_describes(written):
    text = written(WORDED + 'goal: "Get {prize} coin(s)."\nscore: player\'s place\n')
    assert "The goal\nGet 3 coins.\nHow the game ends" in text
    assert [told for _, told in TEXTS.values() if told not in text] == []
    assert text.count("They win.") == text.count("The end.") == 1


def test_the_aid_has_every_text_and_the_rules_of_spaces_that_have_none(written):
    aid = written(WORDED, "aid")
    assert [text for text, _ in TEXTS.values() if text not in aid] == []
    assert "The spaces\nTent. The end.\nStall. Nothing yet.\n" in aid
    assert "Tent (finish). When you land on the tent space" in written(FAIR, "aid")


MARKET = """\
game "Market" for 2 to 4 players
deck wares:
    fig: 30 copies, taste sweet, cost 2
list flavour: sweet, sour
table has:
    stall: a pile of wares, starting full, seen by all
    sack: a pile of wares, seen by none
each player has:
    hand: a pile of wares, seen by owner
    tired: a mark, reset each turn
define seats: the count of every player
setup:
    put (12 - 3 * seats) fig from stall into sack
turn:
    if seats is 2:
        end game, drawn
    phase trade:
        deal 1 from sack to player's hand, if possible
        for each other player as rival:
            let rival choose a card in rival's hand as given, or none
    if the count of every card in sack is below 2:
        end game, won by player
text trade: "Help yourself."
text fig: "Ripe."
"""


def test_steps_are_in_a_players_words(written):
    text = written(MARKET)
    sentences = [
        "Put 6, 3 or 0 figs (for 2, 3 or 4 players) from the stall into the sack, and shuffle that.",
        "Start afresh with no player tired.",
        "Trade. Help yourself.\nDraw 1 card",
        "the rival chooses a card in their hand, or none.",
        "Fig (30 cards, taste: sweet, cost 2)",
        "During a turn, if there are exactly 2 players, the game ends",
        "At the end of a turn, if there are fewer than 2 cards in the sack, the game ends",
    ]
    assert [each for each in sentences if each not in text] == []


def test_nothing_is_worked_out_that_play_can_change(written):
    text = written(MARKET.replace("end game, drawn", "eliminate player from game\n        end turn"))
    assert "(3 times the number of players still in)" in text
    assert "At the end of a turn" not in text


ACTIONS = """\
game "G" for 2 players
each player has:
    coins: a number from 0 to 99
    bid: a number from 0 to 9, seen by owner
turn:
    do double with player's coins as stake
    for each other player:
        do tax
    secretly for each player:
        let player choose a number from 1 to 3 as player's bid
    end game, drawn
action double with a number as stake:
    raise player's coins by 1
    raise player's coins by stake
action tax:
    lower player's coins by 1, not below 0
rule relief when tax starts:
    cancel tax
"""


def test_an_action_is_told_in_place_only_if_that_means_the_same(written):
    text = written(ACTIONS)
    assert "Follow the procedure “double”, with your coins as the stake." in text
    assert "For each other player, follow the procedure “tax” (where “you” is that player)." in text
    text = written(ACTIONS.replace("player's coins as stake", "4 as stake").partition("rule relief")[0])
    assert "Increase your coins by 4." in text and "the procedure" not in text
    assert "For each other player, reduce that player's coins by 1, but not below 0." in text


def test_secret_choices_are_revealed_only_if_all_may_see_them(written):
    assert "reveal" not in written(ACTIONS)
    assert "Then reveal the choices together." in written(ACTIONS.replace(", seen by owner", ""))


def test_a_direction_that_has_a_name_leads_to_a_space(written):
    text = written(
        'game "G" for 1 player\ngrid field of 3 by 3\npiece pawn: 1, starting on b2\nturn:\n'
        "    let player choose a direction as way\n    move pawn to pawn's place's way\n    end game, drawn\n"
    )
    assert "to the next space from the pawn's space in the chosen direction." in text


@pytest.mark.parametrize(
    ("game", "sentences"),
    [
        (
            "quicksand",
            [
                "Move your pawn forward by your height plus the roll.",
                "Choose another player who is exposed (the victim), or none.",
                "Otherwise, reduce your height by the roll, but not below 1.",
                "A player is exposed if they are not on a rock space and they are not on the start space.",
            ],
        ),
        (
            "sealed_note",
            [
                "Draw 1 card from the stock into your hand.",
                "A card is playable if it is a dowager or you are not forced.",
                "The target is out of the round.",
            ],
        ),
        (
            "fiefs",
            [
                "Choose a card in the supply whose cost is at most this turn's coins, or none.",
                "first shuffle its owner's discards to form a new one",
                "At the end of a turn, if the supply holds no shire",
                "does not apply while you are setting up",
            ],
        ),
    ],
)
def test_bundled_games_read_as_sentences(game, sentences):
    text = rulebook(ruledsl.load(game))
    assert [each for each in sentences if each not in text] == []
    assert not re.findall(r"\w+_\w+|[{}]", text)


@pytest.mark.parametrize("page", ["decisions", "turns", "goods", "tiles", "abilities", "paths", "shapes"])
def test_the_examples_of_the_language_can_be_written_out(written, page):
    fences = FENCE.findall((ROOT / "docs" / "language" / f"{page}.md").read_text("utf-8"))
    games = [text for language, _, text in fences if language == "rules" and text.startswith("game")]
    for rules in (re.sub(r'(?m)^decklist.*\.csv"\n', "", each) for each in games[:1]):
        text = written(rules)
        assert "the game ends at once" in text and not re.findall(r"\w+_\w+|Phrase|<\w", text)
