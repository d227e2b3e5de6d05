"""Search with a deck that is large enough to have a bit set."""

import pytest

from ruledsl.bots import search_bot
from ruledsl.bots.search.information_state import Observer
from ruledsl.machine.interpreter import Status
from tests.bots.samples import after, game_of
from tests.language.juggling import assert_well_stored, juggling
from tests.language.kit import pauses, program

GUESS = """\
game "Guess" for 2 players
deck pack:
    plain: 1 copy for each rank from 1 to 40
table has:
    stock: a stack of pack, starting full, seen by none
    vault: a pile of pack, seen by none
    heap: a pile of pack, seen by all
turn:
    let player 1 choose a number from 1 to 2 as idle
    {hide}
    let player 2 choose:
        option low:
            {reveal}
            if heap holds a card whose rank is at most 20:
                end game, won by player 2
        option high:
            {reveal}
            if heap holds a card whose rank is above 20:
                end game, won by player 2
    end game, won by player 1
"""
TO_VAULT = "deal 1 from stock to vault\n    "
FROM_VAULT, FROM_STOCK = "deal 1 from vault to heap", "deal 1 from stock to heap"


@pytest.mark.parametrize(
    ("hide", "reveal", "known"),
    [
        (TO_VAULT, FROM_VAULT, False),
        (TO_VAULT + "show vault to player 1", FROM_VAULT, False),
        (TO_VAULT + "show vault to player 2", FROM_VAULT, True),
        ("show the top 1 of stock to player 1", FROM_STOCK, False),
        ("show the top 1 of stock to player 1", "put the top of stock into heap", False),
        ("show the top 1 of stock to player 2", FROM_STOCK, True),
        (FROM_STOCK, "do nothing", True),
    ],
)
def test_a_card_is_known_to_a_bot_and_its_imagined_rival_only_if_seen(hide, reveal, known):
    game = game_of(GUESS.format(hide=hide, reveal=reveal))
    rival_wins = 1 - search_bot.hint(after(game), simulations=6000)[0].win
    assert rival_wins > 0.8 if known else rival_wins == pytest.approx(0.5, abs=0.08)
    best, _ = search_bot.hint(after(game, 1, "33"), simulations=1000)
    assert (best.win, best.fails) == (pytest.approx(1 if known else 0.5, abs=0.08), 0)


def test_a_redacted_state_is_well_stored():
    compiled = program(juggling(17))
    observer = Observer(compiled)
    for state, pause in pauses(compiled, limit=300):
        for public in (False, True) if pause.status is Status.DECIDE else ():
            assert_well_stored(compiled, observer.information_state(state, pause.seat, public=public).state)
