"""`check` finds what is wrong with the fewest players or with the most, though it seldom lowers both."""

import pytest

from ruledsl.compiler import build
from tests.compiler.shelf import bundled
from tests.language.kit import sources

PEEKING = """\
game "Peeking" for 2 to 4 players
table has:
    code: a number from 0 to 3, seen by none
turn:
    roll 1d3 as pips
    set code to pips
    let player choose:
        option guess{guard}:
            end game, won by player
        option wait:
            do nothing
"""


@pytest.mark.parametrize("players", [2, 4])
def test_a_secret_that_only_one_table_looks_at(players):
    guard = f", if the count of every player is {players} and code is 1"
    [warning] = build.check(sources(PEEKING.format(guard=guard)))
    assert warning.message.startswith("these options depend on")


def test_a_sound_game_is_lowered_once(monkeypatch):
    lowered, lower = [], build.lower

    def noting(game, *rest, **options):
        lowered.append(game.world.players)
        return lower(game, *rest, **options)

    monkeypatch.setattr(build, "lower", noting)
    assert not build.check(sources(PEEKING.format(guard="")))
    assert lowered == [4]


def test_parameters_are_those_of_the_program():
    found = bundled("quicksand/shorter.rules")
    assert build.parameters(found) == build.compile_game(found).parameters != ()
