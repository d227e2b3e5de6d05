"""Both engines keep piles and knowledge alike, with and without a bit set."""

import pytest

from tests.language.juggling import juggling
from tests.language.kit import program
from tests.native.lockstep import same_games, same_playouts, same_steps


@pytest.mark.parametrize("kinds", [3, 17])
def test_every_way_to_move_a_card(kinds):
    compiled = program(juggling(kinds))
    for check in (same_steps, same_playouts, same_games):
        check(compiled, 1, 3, 100, quick=True)
