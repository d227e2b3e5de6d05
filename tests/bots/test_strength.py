"""Bots find the right move where one is known, and beat random play on the small games of the shelf.

A search's results change with any change to its random numbers. So each tolerance here is at least four
standard errors beyond the measured mean, which a new seed exceeds less than one time in ten thousand.
"""

import itertools
from collections import Counter
from statistics import fmean

import pytest

import ruledsl
from ruledsl.bots import search_bot
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import Decide
from ruledsl.project import bundled_games
from tests.bots import samples
from tests.bots.samples import after, bundled, choices, game_of, rounds

HOBBY_GAMES = (
    "contagion", "fiefs", "gem_cutters", "hedgerows", "islanders", "railways", "spell_duel", "tile_makers",
)  # fmt: skip
"""Random playouts say little about these, and take minutes. `benchmarks.learning` measures play in them."""
SLOW_TO_JUDGE = ("high_tide", "leduc_poker", "sealed_note")
"""`benchmarks.bots strength` has `medium` beat random play in these, as in the other small games."""


def wins_more_than(rate, results):
    """A sequential test: it plays rounds until they show that the bot's win rate is over `rate`.

    The evidence is a likelihood ratio, averaged over four higher rates. By Ville's inequality a bot that is
    no better than `rate` reaches 40 at most one time in 40, the same as for a 95% interval. Over a half, a
    bot that wins 65% fails less than one time in 100,000, and one that never loses needs eight games.
    """
    ratios = {rate + (1 - rate) * fifths / 5: 1.0 for fifths in range(1, 5)}
    for outcomes in itertools.islice(results, 400):
        for won, higher in itertools.product(outcomes, list(ratios)):
            ratios[higher] *= higher / rate if won else (1 - higher) / (1 - rate)
        if fmean(ratios.values()) >= 40:
            return True
    return False


def test_the_sequential_test_needs_evidence():
    assert wins_more_than(0.5, [[True, True]] * 4)
    assert not wins_more_than(0.5, [[True, True]] * 3)
    assert not wins_more_than(0.5, itertools.repeat([True, False]))


@pytest.mark.parametrize("name", ["hedgerows", "tile_makers"])
def test_a_search_plays_a_hobby_game(name):
    match = ruledsl.run(bundled(name), "mcts:4", seed=1, max_turns=4)
    assert (match.status, match.turns) == ("unfinished", 4)


@pytest.mark.parametrize("name", SLOW_TO_JUDGE)
def test_a_search_plays_to_the_end(name):
    assert (
        ruledsl.run(bundled(name), ["mcts:20", *["random"] * (bundled(name).players - 1)], seed=1).status
        == "over"
    )


@pytest.mark.parametrize(
    "name", [name for name in bundled_games.games() if name not in HOBBY_GAMES + SLOW_TO_JUDGE]
)
def test_medium_clearly_beats_random(name):
    game = bundled(name)
    if game.players == 1 or not any(isinstance(each, Decide) for each in game.program.code):
        assert ruledsl.run(game, "medium", seed=1, max_turns=50).failure is None
    elif game.program.payoff is not None:
        for seat, bots in enumerate((["medium", "random"], ["random", "medium"])):
            assert ruledsl.simulate(game, 400, bots=bots, seed=1, jobs=1).payoffs[seat].ci[0] > 0
    else:
        assert wins_more_than(0.5, rounds(game, "medium", "random"))


@pytest.mark.parametrize("seat", [0, 1])
def test_tic_tac_toe_is_never_lost(seat):
    bots = ["mcts:1000", "random"][:: -1 if seat else 1]
    result = ruledsl.simulate(bundled("tic_tac_toe"), 250, bots=bots, seed=1, jobs=1)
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
    assert wins_more_than(0.9, rounds(bundled("x_marks_the_spot"), "medium", "random"))


@pytest.mark.parametrize(("rolls", "right"), [([5, 5], "roll"), ([6] * 6, "hold")])
def test_pig_is_rolled_while_little_is_at_stake(rolls, right):
    match = after(bundled("pig"), *(step for face in rolls for step in ("roll", face)))
    assert set(choices(match, "hard", 3)) == {right}


@pytest.mark.parametrize(("earlier", "left"), [([], 1 / 4), (["right"], 3 / 4)])
def test_secret_choices_are_mixed_as_the_equilibrium_is(earlier, left):
    match = after(game_of(samples.PENALTY), *earlier)

    def mean_shares(simulations, searches):
        shares = Counter()
        for seed in range(searches):
            for advice in search_bot.hint(match, simulations=simulations, seed=seed):
                shares[advice.option.name] += advice.share / searches
        return dict(shares)

    # One search's shares vary by 0.2 at this budget, around a mean that is 0.07 too far to the left.
    medium, equilibrium = mean_shares(1_000, 1_000), {"left": left, "right": 1 - left, "lob": 0}
    assert medium == pytest.approx(equilibrium, abs=0.1)
    assert mean_shares(10_000, 20) == pytest.approx(equilibrium, abs=0.1)
    made = Counter(choices(match, "medium", 500))
    assert made["lob"] == 0
    assert made["left"] / 500 == pytest.approx(medium["left"], abs=0.1)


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
    assert list(itertools.islice(rounds(game, "medium", "random", max_turns=400), 2)) == [[True, True]] * 2


def test_chances_are_those_of_random_play():
    game = bundled("tic_tac_toe")
    chances = search_bot.chances(game.program, after(game).state, Generator(1), 20_000)
    assert chances == pytest.approx([737 / 1260, 121 / 420], abs=0.015)
