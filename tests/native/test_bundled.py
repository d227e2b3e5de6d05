"""Both engines play the same games of everything on the shelf."""

import math

import pytest

import ruledsl
from ruledsl.cancellation import CancelToken
from ruledsl.machine.instructions import Watching
from ruledsl.machine.interpreter import Status
from ruledsl.native.runtime.engine import Engine
from ruledsl.native.runtime.jit import Effort
from ruledsl.native.runtime.machine import best_effort, play_games
from ruledsl.project import bundled_games
from tests.native.lockstep import same_games, same_playouts, same_steps, scrambled_states_stay_inside

EVERYTHING = [
    (game, variants)
    for game in bundled_games.games()
    for variants in [[], *([v] for v in bundled_games.variants(game))]
]


def fullest(game):
    """The same game for as many players as it allows."""
    for players in range(6, game.players, -1):
        try:
            return game.changed(players=players)
        except ruledsl.RuledslError:
            continue
    return game


def compare_in_full(game, crowded, quick=False):
    """Every native function. `python -m benchmarks.engines` does this for every file, with optimised code."""
    assert Status.OVER in same_games(game.program, 1, 6, 300, quick=quick)
    program = crowded.program
    assert not same_steps(program, 2, 1, 40, quick=True)
    same_playouts(program, 3, 3, 10, quick=True)
    if strategies := len(program.strategies):
        seats = [seat % strategies for seat in range(program.players)]
        same_games(program, 4, 2, 60, seats, Watching.NOTHING, quick=True)


def compare_briefly(program, variants):
    """For a large game, in which each native function takes a second to compile, and many to optimise.

    A variant changes only the instructions, so it is compared state by state, and not in the loops as well.
    """
    assert not same_steps(program, 2, 1, 24, quick=True, stride=11)
    if not variants:
        same_playouts(program, 3, 2, 5, quick=True)
        assert Status.FAILED not in same_games(program, 4, 1, 60, quick=True)


@pytest.mark.parametrize(("name", "variants"), EVERYTHING, ids=["+".join([g, *v]) for g, v in EVERYTHING])
def test_the_same_games(name, variants):
    game = ruledsl.load(name, variants)
    crowded = fullest(game)
    # A game with a short program can still have a large state, or work hard at every decision.
    if large := Engine(game.program).guess_at_wait() > 0 or len(game.program.initial) > 300:
        compare_briefly(crowded.program, variants)
    else:
        compare_in_full(game, crowded, quick=bool(variants))
    if not variants:
        scrambled_states_stay_inside(crowded.program, 20 if large else 100, quick=True)


@pytest.mark.parametrize(
    ("games", "to_optimise", "effort"),
    [
        (5, 1000, Effort.QUICK),
        (5, 0.2, Effort.QUICK),
        (10**14, 1000, Effort.FULL),
        (10**14, math.inf, Effort.POLISHED),
    ],
)
def test_the_effort_of_compiling_suits_the_length_of_the_run(monkeypatch, games, to_optimise, effort):
    program = ruledsl.load("pig").program
    monkeypatch.setattr(Engine, "seconds_to_optimise", lambda self, *_: to_optimise)
    assert best_effort(Engine(program), [None] * program.players, 1, range(games), 99) == effort


def test_polished_code_plays_the_same_games():
    program = ruledsl.load("railways").program
    quick = Engine(program, Watching.INVARIANTS | Watching.METRICS, quick=True)
    played = [
        play_games(engine, [None, 0], 1, range(20), 999, CancelToken())
        for engine in (quick, quick.with_effort(Effort.POLISHED))
    ]
    assert played[0] == played[1] and played[0].reached == 20
