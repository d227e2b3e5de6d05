"""An invariant that a run of games passes over still fails and charges its work, as in the reference."""

import pytest

from ruledsl import limits
from ruledsl.machine.instructions import Watching
from ruledsl.machine.interpreter import Status
from ruledsl.native.runtime.engine import Engine
from tests.language.kit import program
from tests.native.lockstep import same_games

GAME = """\
game "Lamps" for 2 players
track row from 1 to 90, going forward
deck cards:
    spark: 3 copies
each space has:
    lit: a mark
table has:
    clock: a number from 0 to 99
    limit: a number from 0 to 9, starting at 2
    box: a pile of cards, starting full, seen by all
    tray: a pile of cards, seen by all
turn:
    raise clock by 1
    roll 1d6 as pips
    if pips is 6:
        {change}
    if clock is 9:
        end game, won by player
invariant few_are_lit after each turn:
    for each player:
        expect (the count of every space that is lit) + (the count of every card in tray) is below limit
"""


def lamps(change):
    made = program(GAME.format(change=change))
    assert "\nheld" in Engine(made, Watching.INVARIANTS)._text("games", (None, None), quick=True)
    return made


@pytest.mark.parametrize(
    "change",
    [
        "draw a space as lamp\n        mark lamp as lit",
        "lower limit by 1",
        "deal 1 from box to tray",
    ],
)
def test_a_write_to_anything_that_it_reads_has_it_checked_again(change):
    statuses = same_games(lamps(change), 1, 20, 8, watching=Watching.INVARIANTS, quick=True)
    assert set(statuses) == {Status.TURN, Status.FAILED}


def test_its_work_is_charged_even_so(monkeypatch):
    """The sixes do some work just before the check, so at some limits only the two together are too much."""
    seen = set()
    for work in (1000, 30_700, 31_200, 31_700, 50_000):
        monkeypatch.setattr(limits, "WORK", work)
        made = lamps("repeat 60 times:\n            set clock to clock")
        seen.add(frozenset(same_games(made, 1, 12, 8, watching=Watching.INVARIANTS, quick=True)))
    assert len(seen) == 3
