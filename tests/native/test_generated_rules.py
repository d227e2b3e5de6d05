"""Both engines play the same games, and fail alike, on rule files that Hypothesis writes."""

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from ruledsl.machine.instructions import Watching
from ruledsl.machine.interpreter import Status
from tests.native.lockstep import KEPT, same_games, same_playouts, same_steps
from tests.native.rule_files import SLIPS, rule_files
from tests.native.samples import game_of

KINDS = {
    "range": "range",
    "overflow": "arithmetic",
    "division by zero": "arithmetic",
    "endless loop": "endless",
    "endless chain": "endless",
    "no option": "no_option",
    "invariant": "invariant",
}


def examples(count):
    # Each example is compiled, which makes shrinking too slow to be of use.
    phases, checks = [Phase.generate], list(HealthCheck)
    return settings(
        max_examples=count, database=None, deadline=None, phases=phases, suppress_health_check=checks
    )


def agree(text, number, *, quick):
    program = game_of(text).program
    seats = [None if (number + seat) % 3 else 0 for seat in range(program.players)]
    watching = KEPT if number % 4 else Watching.NOTHING
    same_steps(program, number, 6, 30, watching, quick=True)
    same_playouts(program, number, 4, 10, watching, quick=True)
    same_games(program, number, 12, 30, seats, watching, quick)


@seed(1)
@examples(8)
@given(rule_files(), st.integers(0, 2**64 - 1))
def test_any_rules(text, number):
    agree(text, number, quick=False)


@seed(2)
@examples(25)
@given(rule_files(), st.integers(0, 2**64 - 1))
def test_any_rules_unoptimised(text, number):
    agree(text, number, quick=True)


@pytest.mark.parametrize("slip", SLIPS)
def test_rules_that_are_sure_to_fail(slip):
    kinds = set()

    @seed(3)
    @examples(2)
    @given(rule_files(slip))
    def check(text):
        program = game_of(text).program
        # The first example is the simplest, and so the cheapest to optimise.
        quick = bool(kinds)
        kinds.update(failure.kind for failure in same_steps(program, 1, 1, 30, quick=True))
        assert Status.FAILED in same_games(program, 1, 1, 30, quick=quick)

    check()
    assert slip not in KINDS or KINDS[slip] in kinds
