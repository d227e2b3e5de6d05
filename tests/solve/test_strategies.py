"""`solve --policy` with a strategy's name."""

import pytest

import ruledsl
from ruledsl.machine.instructions import WINNERS

DARE = """game "Dare" for 2 players
turn:
    let player choose:
        option wait:
            say "{player} waits."
        option coin:
            roll 1d2 as face
            if face is 1:
                end game, won by player
        option die:
            roll 1d6 as face
            if face is 1:
                end game, won by player
strategy coins:
    prefer coin
strategy dice:
    prefer die
strategy idle:
    prefer wait
"""


@pytest.fixture
def solving(cli, folder):
    (folder / "dare.rules").write_text(DARE)
    return lambda flags: cli(f"solve dare.rules --policy {flags}")


@pytest.mark.parametrize(
    ("policy", "first", "second"),
    [("coins", 1 / 2, 1 / 2), ("dice,coins", 1 / 6, 1 / 2), ("coins,random", 1 / 2, 2 / 9)],
)
def test_each_seat_follows_its_strategy(solving, policy, first, second):
    answer = solving(f"{policy} --json").json
    assert answer["policy"] == policy
    assert answer["win_rate"][0] == pytest.approx(first / (1 - (1 - first) * (1 - second)))


def test_strategies_that_never_end_the_game_are_not_called_a_deadlock(solving):
    told = solving("idle").out
    assert "Play by idle, exactly" in told and "keep to their strategies" in told
    assert "waits" in told and "deadlock" not in told


@pytest.mark.parametrize(
    ("policy", "words"),
    [("coin", "'coins'"), ("best,dice", "all seats"), ("dice,dice,dice", "3 strategies for 2 players")],
)
def test_mistakes_are_named(solving, policy, words):
    done = solving(policy)
    assert done.code == 2 and words in done.err


def test_it_agrees_with_the_bot_of_that_name():
    pig = ruledsl.load("pig", parameters={"goal": 25})
    exact = ruledsl.solve_random(pig, policy=["hold_at_20", "random"]).win_rate[0]
    won = sum(
        ruledsl.run(pig, ["hold_at_20", "random"], seed=seed).state[WINNERS] == 1 for seed in range(300)
    )
    assert won / 300 == pytest.approx(exact, abs=0.08)
    assert exact > ruledsl.solve_random(pig).win_rate[0] + 0.1
