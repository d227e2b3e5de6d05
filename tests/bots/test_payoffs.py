"""`payoff of player`: what is paid, and that bots and the solver seek it."""

import pytest

import ruledsl
from ruledsl import solve
from ruledsl.bots import hints
from ruledsl.diagnostics import RuledslError
from tests.bots.samples import after, game_of

SECOND_THROW = """
game "Keep or throw again" for 1 player
table has:
    score: a number from 0 to 6
turn:
    roll 1d6 as score
    let player choose:
        option keep:
            do nothing
        option again:
            roll 1d6 as score
    end game, won by player
payoff of player: score
"""

# Player 1 gains 3 or 1 if the coins match, and else loses 2. The value is (3 * 1 - 2 * 2) / 8.
PENNIES = """
game "Uneven pennies" for 2 players
table has:
    gain: a number from -2 to 3
each player has:
    coin: a number from 0 to 1
round:
    secretly for each player:
        let player choose a number from 0 to 1 as player's coin
    set gain to -2
    if player 1's coin is player 2's coin:
        set gain to 1 + 2 * player 1's coin
    end game, drawn
define player's net:
    gain, if player is player 1
    0 - gain
payoff of player: player's net
"""

PRESS_ON = """
game "Press on" for 1 player
table has:
    pot: a number from 0 to 30
turn:
    let player choose:
        option bank:
            end game, won by player
        option press, if pot is below 20:
            roll 1d6 as pips
            if pips is 1:
                set pot to 0
                end game, lost
            if pips is not 6:
                raise pot by pips
payoff of player: pot - 5
"""


def test_the_program_says_where_payoffs_lie_and_their_range():
    program = ruledsl.load("kuhn_poker").program
    assert (program.payoff.low, program.payoff.high) == (-2, 2)
    assert ruledsl.load("pig").program.payoff is None


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_a_simulation_reports_each_payoff(engine):
    played = ruledsl.simulate(ruledsl.load("kuhn_poker"), 200, seed=1, jobs=1, engine=engine)
    first, second = played.payoffs
    assert first == played.metrics["seat_1_gain"]
    assert second.mean == -first.mean != 0
    assert played.as_json()["payoffs"] == [first.as_json(), second.as_json()]


def test_best_play_maximises_the_mean():
    solved = solve.solve_best(game_of(SECOND_THROW))
    assert solved.secures == pytest.approx([4.25])
    assert solved.error_bound < 1e-8


def test_best_play_is_bounded_on_a_loop_with_negative_payoffs():
    best = dict.fromkeys(range(25), 0.0)
    for pot in reversed(best):
        best[pot] = max(pot, sum(best[pot + pips] for pips in range(2, 6)) / 5) if pot < 20 else pot
    solved = solve.solve_best(game_of(PRESS_ON))
    assert solved.secures == pytest.approx([best[0] - 5])
    assert solved.error_bound < 1e-7


def test_rivals_mix_for_their_payoffs():
    solved = solve.solve_best(game_of(PENNIES))
    assert solved.secures == pytest.approx([-1 / 8, 1 / 8])
    assert solved.error_bound < 1e-8


@pytest.mark.parametrize("bot", ["mcts:300", ruledsl.PerfectBot()])
@pytest.mark.parametrize(("payoff", "best"), [("score", 4.25), ("9000 - 1000 * score", 6250)])
def test_bots_seek_the_payoff_at_any_scale(bot, payoff, best):
    game = game_of(SECOND_THROW.replace("player: score", f"player: {payoff}"))
    (mean,) = ruledsl.simulate(game, 400, bots=bot, seed=1, jobs=1).payoffs
    assert mean.mean == pytest.approx(best, rel=0.05)


def test_a_hint_gives_mean_payoffs():
    advice = hints.advise(after(game_of(SECOND_THROW), "2"), 1, seconds=0).advice
    assert [each.option.name for each in advice] == ["again", "keep"]
    assert [each.payoff for each in advice] == pytest.approx([3.5, 2], abs=0.1)


def test_a_variant_replaces_the_payoff(tmp_path):
    path = tmp_path / "double.rules"
    path.write_text('variant "Double" of kuhn_poker\nreplace payoff of player: 2 * player\'s gain\n')
    match = after(ruledsl.load(path), "king", "jack", "bet")
    assert match.payoffs is None
    match.apply("call")
    assert match.payoffs == (4, -4)


def test_a_payoff_that_cannot_be_worked_out_fails_the_rules():
    game = game_of(SECOND_THROW.replace("player: score", "player: 6 / (score - 1) rounded down"))
    with pytest.raises(RuledslError, match="payoff"):
        ruledsl.simulate(game, 100, seed=1, jobs=1)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("payoff of table: score", "a payoff is a player's"),
        ("payoff of player: player", "number"),
        ("payoff of player: 1\npayoff of player: 2", "payoff"),
    ],
)
def test_a_faulty_payoff_is_refused(line, complaint):
    with pytest.raises(RuledslError, match=complaint):
        game_of(SECOND_THROW.replace("payoff of player: score", line))
