"""Two games that look the same to a player get the same thoughts from his bot."""

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from ruledsl import Match
from ruledsl.bots import search_bot
from ruledsl.bots.registry import seated
from ruledsl.bots.search.information_state import Observer
from ruledsl.machine.generator import Generator
from ruledsl.play.session import Session
from tests.bots.samples import HIDING, MASKS, SPY, TRAITOR, after, bundled, choices, game_of
from tests.native.rule_files import rule_files

GAMES = {
    "kuhn_poker": lambda: bundled("kuhn_poker"),
    "sealed_note": lambda: bundled("sealed_note"),
    "high_tide": lambda: bundled("high_tide"),
    "goofspiel": lambda: bundled("goofspiel"),
    "x_marks_the_spot": lambda: bundled("x_marks_the_spot"),
    "masks": lambda: game_of(MASKS),
    "spy": lambda: game_of(SPY),
    "hiding": lambda: game_of(HIDING),
}
DEALING = """\
setup:
    for each player:
        deal 1 from stock to player's hand
"""


def examples(count):
    return settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def twins(game, number, steps):
    """Pairs of matches at a decision, which differ only in what the player who must choose has not seen.

    Both are really played: a second match follows the first, but turns off wherever that does not show.
    """
    generator = Generator(number)
    session = Session(Match(game, max_turns=50), seated(game), number)
    match = session.match
    others = {player: match.copy() for player in range(1, game.players + 1)}
    for _ in range(steps):
        if not session.step() or match.ended:
            return
        for player, other in others.items():
            others[player] = follow(match, other, player, generator)
        if match.player and len(match.options) > 1 and others[match.player].state != match.state:
            yield match, others[match.player]


def follow(match, other, player, generator):
    """`other` one step on, looking as `match` does. If no step will do, it starts afresh from `match`."""
    values, seen = list(other.pause.values), match.view(player)
    tried = [values[generator.below(len(values))] for _ in range(2 * (other.player != player))]
    for value in dict.fromkeys([*tried, match.steps[-1].value]):
        if value in values:
            ahead = other.copy()
            ahead.apply_value(value)
            if not ahead.ended and ahead.view(player) == seen:
                return ahead
    return match.copy()


@pytest.mark.parametrize("name", GAMES)
def test_secrets_change_neither_a_choice_nor_a_hint(name):
    game, compared = GAMES[name](), 0
    for number in range(1_000):
        for pair in twins(game, number, 45):
            hints = [search_bot.hint(match, simulations=30, seed=number, advisory=True) for match in pair]
            assert hints[0] == hints[1]
            assert choices(pair[0], "easy", 1) == choices(pair[1], "easy", 1)
            compared += 1
        if number >= 2 and compared >= 30:
            return
    pytest.fail(f"only {compared} pairs of matches differed in a secret")


def test_a_search_is_told_the_same_in_any_rules():
    compared = []

    @examples(14)
    @given(rule_files(), st.integers(0, 2**64 - 1))
    def check(text, number):
        game = game_of(text + DEALING)
        observer = Observer(game.program)
        for pair in twins(game, number, 40):
            first, second = (observer.information_state(match.state, match.pause.seat) for match in pair)
            assert first == second
            compared.append(number)

    # Few of the generated rules keep a secret until a decision, so it draws more until enough have.
    for number in range(2, 22):
        seed(number)(check)()
        if len(compared) >= 10:
            return
    pytest.fail(f"only {len(compared)} pairs of matches differed in a secret")


@pytest.mark.parametrize(
    ("looks", "truth"),
    [(["see_hand", "name_hand"], "5"), (["see_top", "6", "name_top"], "6"), (["see_code", "name_code"], "4")],
)
def test_a_bot_uses_what_it_was_shown(looks, truth):
    assert set(choices(after(game_of(SPY), "2", 3, "5", 4, *looks))) == {truth}


def test_an_unseen_card_is_any_but_its_own():
    match = after(game_of(SPY), "2", 3, "5", 4, "see_nothing", "name_hand")
    chances = {advice.option.name: advice.win for advice in search_bot.hint(match, simulations=30_000)}
    assert chances.pop("2") == 0
    assert list(chances.values()) == pytest.approx([1 / 5] * 5, abs=0.04)


def test_a_bot_knows_that_looking_will_pay():
    *looks, last = search_bot.hint(after(game_of(SPY), "2", 3, "5", 4))
    assert last.option.name == "see_nothing" and last.win < 0.3
    assert min(advice.win for advice in looks) > 0.9


def test_secret_roles_are_drawn_as_the_rules_deal_them():
    """Drawn one by one, each of the others would be the traitor half of the time."""
    chances = {advice.option.name: advice.win for advice in search_bot.hint(after(game_of(TRAITOR), 3))}
    assert chances.pop("player 1") == 0
    assert list(chances.values()) == pytest.approx([1 / 3] * 3, abs=0.05)


GUESS = """\
game "Guess" for 2 players

each player has:
    code: a number from 1 to 2, seen by owner

setup:
    roll 1d2 as player 2's code

turn:
    note 0 as answer
{lines}
    let player choose a number from 1 to 2 as guess
    if guess is answer:
        end game, won by player 1
    end game, won by player 2
"""
COPIES = {
    "set": ["set answer to player 2's code"],
    "if": ["set answer to 1", "if player 2's code is 2:", "    set answer to 2"],
    "times": ["repeat player 2's code times:", "    raise answer by 1"],
    "while": ["repeat while answer is below player 2's code:", "    raise answer by 1"],
    "until": ["repeat:", "    raise answer by 1", "until answer is player 2's code"],
    "end": ["repeat:", "    raise answer by 1", "    if answer is player 2's code:", "        end repeat"],
    "for each": ["set answer to 1", "for each player whose code is 2:", "    raise answer by 1"],
}


@pytest.mark.parametrize("way", COPIES)
def test_a_name_that_was_worked_out_from_a_secret_is_secret(way):
    game = game_of(GUESS.format(lines="\n".join(f"    {line}" for line in COPIES[way])))
    first, second = (search_bot.hint(after(game, code), simulations=1_000) for code in (1, 2))
    assert first == second
    assert [advice.win for advice in first] == pytest.approx([0.5, 0.5], abs=0.15)
