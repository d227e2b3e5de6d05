"""The co-operative game can be won by a sensible team, and not by a thoughtless one."""

import ruledsl


def test_careful_play_cures_diseases_and_wins_some_games():
    game = ruledsl.load("contagion", players=2)
    careful, thoughtless = (ruledsl.simulate(game, 30, bots=bot, seed=1) for bot in ("careful", "random"))
    assert careful.win_rate[0] >= 0.1 and careful.metrics["cures"].mean > 2
    assert thoughtless.win_rate[0] == 0
