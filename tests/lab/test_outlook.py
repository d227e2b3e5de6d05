"""Swings that only a learned bot can see."""

from attrs import evolve

from ruledsl.bots.learned import course as training
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.cancellation import CancelToken
from ruledsl.lab.report.course import course
from ruledsl.lab.report.tracing import trace
from ruledsl.sim.simulation import make_plan
from tests.bots.samples import game_of

# The first turn decides it. But random play wastes the key, and then the last turn tosses a coin.
KEY = """game "Key" for 2 players
each player has:
    keyed: a mark
table has:
    turns: a number from 0 to 10
turn:
    raise turns by 1
    if turns is 1:
        draw a player as finder
        mark finder as keyed
    let player choose a number from 1 to 2 as pace
    if turns is 10:
        for each player that is keyed as holder:
            let holder choose a number from 1 to 30 as door
            if door is 7:
                end game, won by holder
        draw a player as lucky
        end game, won by lucky
"""


def test_an_advantage_that_random_play_wastes_counts_when_it_arises():
    game = game_of(KEY)
    plan = make_plan(game, bots=LearnedBot("learned", training.train(game, 3000)), seed=1)
    traces = [trace(plan, index, CancelToken(), probed=False) for index in range(60)]
    seen = course(traces, (1, 2)).swings
    assert seen.early.low > 0.7 and seen.late.high < 0.2
    blind = course([evolve(each, outlook=None) for each in traces], (1, 2)).swings
    assert blind.late.value > seen.late.value + 0.2
