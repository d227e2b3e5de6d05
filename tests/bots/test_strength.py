"""Bots find the right move where one is known, and beat random play on the whole shelf."""

from collections import Counter

import pytest

import ruledsl
from ruledsl.bots import search_bot
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import Decide
from ruledsl.project import bundled_games
from ruledsl.sim.intervals import wilson
from tests.bots import samples
from tests.bots.samples import after, bundled, choices, game_of, wins

GAMES_OF_LUCK = {"kuhn_poker": 200, "quicksand": 50, "goofspiel": 30, "tic_tac_toe": 30}
"""In the others a bot hardly ever loses, and a few games tell."""


@pytest.mark.parametrize("name", bundled_games.games())
def test_medium_clearly_beats_random(name):
    game = bundled(name)
    if game.players == 1 or not any(isinstance(each, Decide) for each in game.program.code):
        assert ruledsl.run(game, "medium", seed=1, max_turns=50).failure is None
    else:
        games = GAMES_OF_LUCK.get(name, 8)
        assert wilson(round(games * wins(game, "medium", "random", games)), games)[0] > 0.5


@pytest.mark.parametrize("seat", [0, 1])
def test_tic_tac_toe_is_never_lost(seat):
    bots = ["mcts:1000", "random"][:: -1 if seat else 1]
    result = ruledsl.simulate(bundled("tic_tac_toe"), 200, bots=bots, seed=1, jobs=1)
    assert result.win_rate[1 - seat] == 0
    assert result.win_rate[seat] > 0.8


def test_a_hint_knows_a_proved_ending():
    match = after(bundled("tic_tac_toe"))
    match.apply(match.options[0])
    best, *rest = search_bot.hint(match)
    # After a corner, only the centre holds.
    assert (best.option, best.win, best.draw) == (match.options[3], 0, 1)
    assert {(advice.win, advice.draw, advice.share) for advice in rest} == {(0, 0, None)}


def test_x_marks_the_spot_is_nearly_always_won():
    assert wins(bundled("x_marks_the_spot"), "medium", "random", 20) >= 0.9


@pytest.mark.parametrize(("rolls", "right"), [([5, 5], "roll"), ([6] * 6, "hold")])
def test_pig_is_rolled_while_little_is_at_stake(rolls, right):
    match = after(bundled("pig"), *(step for face in rolls for step in ("roll", face)))
    assert set(choices(match, "hard", 3)) == {right}


@pytest.mark.parametrize(("earlier", "left"), [([], 1 / 4), (["right"], 3 / 4)])
def test_secret_choices_are_mixed_as_the_equilibrium_is(earlier, left):
    match = after(game_of(samples.PENALTY), *earlier)
    made = Counter(choices(match, "medium", 200))
    assert made["lob"] == 0
    assert made["left"] / 200 == pytest.approx(left, abs=0.1)
    shares = {advice.option.name: advice.share for advice in search_bot.hint(match)}
    assert shares == pytest.approx({"left": left, "right": 1 - left, "lob": 0}, abs=0.1)


@pytest.mark.parametrize("first", [1, 2, 3, 4])
def test_a_bot_remembers_its_own_part_of_a_secret_group(first):
    assert set(choices(after(game_of(samples.TWO_HANDS), first))) == {str(5 - first)}


def test_a_bot_trusts_its_partner():
    assert set(choices(after(game_of(samples.PARTNERS)))) == {"player 3"}


def test_each_of_three_players_is_taken_to_play_for_himself():
    assert set(choices(after(game_of(samples.KINGMAKER)))) == {"ask_second"}


def test_bots_work_together():
    result = ruledsl.simulate(game_of(samples.SAFE), 20, bots="medium", seed=1, jobs=1)
    assert result.win_rate == (1, 1, 1)


def test_a_race_that_random_play_never_finishes_is_won():
    game = game_of(samples.CLIMB)
    assert ruledsl.simulate(game, 100, seed=1, jobs=1, max_turns=400).unfinished == 100
    assert wins(game, "medium", "random", 4, max_turns=400) == 1


def test_chances_are_those_of_random_play():
    game = bundled("tic_tac_toe")
    chances = search_bot.chances(game.program, after(game).state, Generator(1), 20_000)
    assert chances == pytest.approx([737 / 1260, 121 / 420], abs=0.015)
