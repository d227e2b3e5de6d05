"""Games as PettingZoo environments."""

import random
import sys

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, seed
from pettingzoo.test import api_test, seed_test

import ruledsl
from ruledsl.environment.actions import Actions
from ruledsl.environment.observations import Observations
from ruledsl.machine.instructions import PC, Decide
from tests.bots.samples import bundled, game_of
from tests.bots.test_peeking import GAMES, examples, twins
from tests.native.rule_files import rule_files

# PettingZoo exempts its own games from these by name.
pytestmark = pytest.mark.filterwarnings("ignore:Observation space for each", "ignore:Action mask numpy array")

GUESS = """\
game "Guess" for 2 players
each player has:
    code: a number from 0 to 3, seen by owner
turn:
    roll 1d3 as luck
    note the highest code of every player as secret
    let player choose a number from 1 to 3 as guess
    set player's code to guess
    if secret is luck:
        end game, won by player
"""


@pytest.mark.parametrize(
    "name", ["tic_tac_toe", "kuhn_poker", "goofspiel", "sealed_note", "chutes_and_ladders", "gem_cutters"]
)
def test_pettingzoo_accepts_it(name):
    game = bundled(name)
    api_test(ruledsl.aec_env(game, max_turns=20), num_cycles=60)
    seed_test(lambda: ruledsl.aec_env(game, max_turns=20), num_cycles=20)


@pytest.mark.parametrize("name", GAMES)
def test_secrets_change_no_observation(name):
    game, compared = GAMES[name](), 0
    observations, actions = Observations(game.program), Actions(game.program)
    for number in range(1_000):
        for pair in twins(game, number, 45):
            seat = pair[0].pause.seat
            for deciding in (True, False):
                assert np.array_equal(*(observations.of(it.state, seat, deciding=deciding) for it in pair))
            first, second = (actions.legal(it.state[PC], it.pause.values) for it in pair)
            assert first == second
            compared += 1
        if number >= 1 and compared >= 15:
            return
    pytest.fail(f"only {compared} pairs of matches differed in a secret")


def test_an_agent_sees_its_own_secret_and_the_roll_but_not_a_secret_that_the_rules_hold():
    game = game_of(GUESS)
    observations = Observations(game.program)

    def seen(own, rival, roll):
        match = ruledsl.Match(game)
        for option in (1, own, 2 + (own == 2), rival, roll):
            match.apply(option)
        vector = observations.of(match.state, 0, deciding=True)
        return {name: value for name, value in zip(observations.names, vector, strict=True) if value}

    assert seen(1, 1, 1)["player 1's code: number"] == 1
    assert seen(1, 1, 1) == seen(1, 3, 1)
    assert seen(2, 1, 1) != seen(1, 1, 1) != seen(1, 1, 2)


def check_actions(game, steps):
    """Every option that comes up has an action of its own."""
    actions, match, dice = Actions(game.program), ruledsl.Match(game, max_turns=30), random.Random(1)
    while not match.ended and len(match.steps) < steps:
        if match.player:
            legal = actions.legal(match.state[PC], match.pause.values)
            assert list(legal.values()) == list(match.pause.values) and max(legal) < len(actions.names)
        match.apply_value(dice.choice(match.pause.values))


@pytest.mark.parametrize("name", ["x_marks_the_spot", "salt_road", "yahtzee", "ur", "shut_the_box"])
def test_every_option_has_an_action(name):
    check_actions(bundled(name), 300)


def test_options_that_the_compiler_cannot_bound_go_by_their_place():
    game = bundled("goofspiel")
    code = tuple(evolve(it, possible=()) if isinstance(it, Decide) else it for it in game.program.code)
    actions, match = Actions(evolve(game.program, code=code)), ruledsl.Match(game)
    while match.status == "chance":
        match.apply(match.options[0])
    legal = actions.legal(match.state[PC], match.pause.values)
    assert [actions.names[each] for each in legal] == [f"option #{n}" for n in range(1, 14)]
    assert tuple(legal.values()) == tuple(match.pause.values)


@seed(1)
@examples(8)
@given(rule_files())
def test_every_option_has_an_action_in_any_rules(text):
    check_actions(game_of(text), 60)


def played(env, seed=None):
    env.reset(seed=seed)
    rewards = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        rewards[agent] = reward, terminated, truncated
        env.step(None if terminated or truncated else int(np.flatnonzero(observation["action_mask"])[0]))
    return [rewards[agent] for agent in env.possible_agents]


def test_rewards_are_wins_or_payoffs_and_a_cut_off_is_a_truncation():
    noughts, poker = bundled("tic_tac_toe"), ruledsl.aec_env(bundled("kuhn_poker"))
    assert played(ruledsl.aec_env(noughts)) == [(1, True, False), (-1, True, False)]
    assert played(ruledsl.aec_env(noughts, max_turns=2)) == [(0, False, True)] * 2
    assert tuple(reward for reward, *_ in played(poker, 1)) == poker.match.payoffs


def test_a_seed_has_the_dice_of_run_and_then_goes_on():
    game = bundled("chutes_and_ladders")
    env = ruledsl.aec_env(game, render_mode="ansi")
    played(env, 5)
    first = env.render()
    assert first.splitlines() == [event.text for event in ruledsl.run(game, seed=5).events()]
    played(env)
    assert env.render() != first


def test_mistakes_are_named(monkeypatch):
    env = ruledsl.aec_env(bundled("tic_tac_toe"))
    with pytest.raises(ruledsl.RuledslError, match="reset"):
        env.step(1)
    env.reset()
    env.step(1)
    for action in (1, None, 2.0, "a1", 10**30):
        with pytest.raises(ruledsl.RuledslError, match="mask of player_2"):
            env.step(action)
    faulty = GUESS.replace("code to guess", "code to guess + 3")
    with pytest.raises(ruledsl.RuledslError, match="code"):
        played(ruledsl.aec_env(game_of(faulty)), 1)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ruledsl.RuledslError, match="pip install pettingzoo"):
        ruledsl.aec_env(env.game)
