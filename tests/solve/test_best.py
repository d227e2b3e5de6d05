"""Best play in games that can be worked out by hand."""

import pickle
from collections import Counter
from fractions import Fraction

import pytest

import ruledsl
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.solve import bot, values
from tests.solve import samples
from tests.solve.known import PIRATES, load
from tests.solve.samples import game

PERFECT = ruledsl.PerfectBot()


def assert_proved(solved, *chances):
    assert solved.error_bound < 1e-9
    for figure, value in zip(solved.secures, chances, strict=True):
        assert 0 <= Fraction(value) - Fraction(figure) <= solved.error_bound


def mix(match):
    weights = bot.strategy(match.game).weights(match.state)
    return [weight / sum(weights) for weight in weights]


def test_ties_are_played_again():
    solved = ruledsl.solve_best(game(samples.ROCK_PAPER_SCISSORS))
    assert_proved(solved, "1/2", "1/2")
    assert solved.stalls.count == 0


def test_the_second_to_be_asked_does_not_know_the_first_choice():
    pennies = game(samples.LOPSIDED_PENNIES)
    assert_proved(ruledsl.solve_best(pennies), "1/3", "2/3")
    for first in (1, 2):
        match = Match(pennies)
        assert mix(match) == pytest.approx([1 / 3, 2 / 3])
        match.apply(first)
        assert mix(match) == pytest.approx([1 / 3, 2 / 3])
    generator = Generator(1)
    assert Counter(PERFECT.choose(match, generator) for _ in range(900))[1] == pytest.approx(300, abs=45)


TWO_HANDS = """
game "Two hands" for 2 players
piece glove: 2 for each player
each glove has:
    fingers: a number from 1 to 2, or none, reset each round
each player has:
    low: a number from 1 to 3, or none, reset each round
    high: a number from 1 to 3, or none, reset each round
round:
    secretly for each player:
        let player choose a number from 1 to 3 as player's low
        let player choose a number from player's low to 3 as player's high
    if player 1's low is not player 2's low or player 1's high is not player 2's high:
        end game, won by player 2
    secretly for each glove:
        let glove's owner choose a number from 1 to 2 as glove's fingers
    if glove 1's fingers is glove 3's fingers and glove 2's fingers is glove 4's fingers:
        end game, won by player 1
    end game, won by player 2
"""


def test_several_secret_choices_of_one_player_are_mixed_as_a_whole():
    """Player 1 must match one of six pairs, and then one of four."""
    hands = game(TWO_HANDS)
    assert_proved(ruledsl.solve_best(hands), "1/24", "23/24")
    match = Match(hands)
    for _ in range(2):
        assert mix(match) == pytest.approx([3 / 6, 2 / 6, 1 / 6])
        match.apply(2)
        assert mix(match) == pytest.approx([1 / 2, 1 / 2])
        match.apply(3)


def test_secret_choices_that_alternate_between_the_players():
    text = TWO_HANDS.replace("glove's owner choose", "glove's wearer choose").replace(
        "2 for each player", "4"
    )
    text = text.replace("1's fingers is glove 3's", "1's fingers is glove 2's").replace(
        "2's fingers is glove 4's", "3's fingers is glove 4's"
    )
    wearer = "define glove's wearer:\n    player 1, if glove's number modulo 2 is 1\n    player 2\n"
    assert_proved(ruledsl.solve_best(game(text + wearer)), "1/24", "23/24")


def test_slow_convergence_stops_at_the_budget_and_claims_no_bound():
    runner = game(samples.HIDE_OR_RUN)
    little, more = (ruledsl.solve_best(runner, ruledsl.Effort(budget=budget)) for budget in (1, 4))
    assert 0.999 < little.secures[0] < more.secures[0] < 1 - 1e-6
    assert little.secures[1] == 0
    assert little.out_of_budget and little.error_bound is None


def test_a_bound_from_the_rivals_figure_covers_what_is_still_missing():
    toss = "    roll 1d2 as coin\n    if coin is 1:\n        end game, won by player 2\n"
    solved = ruledsl.solve_best(game(f"{samples.HIDE_OR_RUN}setup:\n{toss}"), ruledsl.Effort(budget=1))
    assert solved.out_of_budget
    assert 1e-6 < 0.5 - solved.secures[0] <= solved.error_bound < 1e-3


def test_values_that_stand_still_are_not_taken_for_proof(monkeypatch):
    """The true value is 1. The gain in a sweep is far too small for a float to hold."""
    monkeypatch.setattr(values, "SMALL_LOOP", 0)
    solved = ruledsl.solve_best(game(samples.LONG_SHOT), ruledsl.Effort(budget=20))
    assert solved.secures[0] == pytest.approx(0.5)
    assert solved.error_bound is None


def test_the_bot_does_not_wait_for_ever_though_waiting_costs_nothing():
    waiting = game(samples.WAIT_OR_BET)
    assert_proved(ruledsl.solve_best(waiting), "3/4")
    assert mix(Match(waiting)) == [0, 1]


def test_of_two_equal_chances_the_bot_takes_the_one_that_cannot_lose():
    text = """
    game "Hedge" for 2 players
    turn:
        let player choose a number from 1 to 2 as way
        roll 1d2 as coin
        if coin is 1:
            end game, won by player 1
        if way is 1:
            end game, won by player 2
        end game, drawn
    """
    assert mix(Match(game(text))) == [0, 1]


def test_partners_play_as_one():
    alone = ruledsl.solve_best(load("first_orchard ravens=2"))
    both = ruledsl.solve_best(load("first_orchard ravens=2", players=2))
    assert both.together and not alone.together
    assert both.secures == pytest.approx(alone.secures * 2)

    meeting = game(
        samples.secret("if first + second is 5:\n    end game, won by every player\nend game, lost", 4)
    )
    assert_proved(ruledsl.solve_best(meeting), 1, 1)
    assert all(ruledsl.run(meeting, PERFECT, seed=seed).winners == (1, 2) for seed in range(10))


def test_no_play_at_all_beats_the_bot_at_tic_tac_toe():
    def results(match, player):
        if match.ended:
            return {match.winners}
        if tuple(match.state) in seen:
            return set()
        seen.add(tuple(match.state))
        weights = mix(match) if match.player == player else [1] * len(match.options)
        found = set()
        for value, weight in zip(match.pause.values, weights, strict=True):
            if weight:
                after = match.copy()
                after.apply_value(value)
                found |= results(after, player)
        return found

    noughts, seen = load("tic_tac_toe"), set()
    assert results(Match(noughts), 2) == {(), (2,)}


def test_the_bot_wins_as_often_as_it_should():
    pig = load("pig goal=12")
    first = ruledsl.solve_best(pig).secures[0]
    played = ruledsl.simulate(pig, 1_500, bots=PERFECT, seed=1, jobs=1)
    assert played.win_rate[0] == pytest.approx(first, abs=0.04)


def test_the_bot_is_never_beaten_where_it_can_stall():
    pirates = load(f"{PIRATES} variant_2 island=9")
    played = ruledsl.simulate(pirates, 30, bots=["straight", PERFECT], seed=1, jobs=1, max_turns=100)
    assert played.win_rate[0] == 0 < played.win_rate[1]


def test_the_bot_travels_without_its_solution_and_solves_a_copy_of_a_game_only_once():
    pennies = game(samples.LOPSIDED_PENNIES)
    solution = bot.strategy(pennies)
    assert pickle.loads(pickle.dumps(PERFECT)) == PERFECT
    assert bot.strategy(pickle.loads(pickle.dumps(pennies))) is solution


def test_the_bot_says_when_it_meets_a_position_that_play_cannot_reach():
    match = Match(load("pig goal=12"))
    (score,) = (each.slot for each in match.program.variables if each.name == "score")
    match.state[score] = 1
    with pytest.raises(ruledsl.Unsolvable, match="only positions that play can reach"):
        PERFECT.choose(match, Generator(1))
