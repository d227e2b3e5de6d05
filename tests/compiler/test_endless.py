"""Endless work is stopped, at the same point by both engines, and whether or not it runs through calls."""

import pytest

from ruledsl import limits
from ruledsl.machine.interpreter import Status
from tests.compiler.ways import called, inlined
from tests.language.kit import one_turn, program
from tests.native.lockstep import same_games, same_steps

PARTS = """\
table has:
    lit: a number from 0 to 1
action flip:
    set lit to 1 - lit
rule echo when flip ends:
    do flip
"""

DOUBLING = "action a0:\n    do flip\n" + "".join(
    f"action a{n}:\n    do a{n - 1}\n    do a{n - 1}\n" for n in range(1, 41)
)


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    """The interpreter takes many seconds to reach the real limit."""
    monkeypatch.setattr(limits, "WORK", 100_000)


def stopped(compiled):
    """`same_steps` also compares how often each action and rule ran before the failure."""
    [failure] = same_steps(compiled, 1, 1, 5, quick=True)
    assert same_games(compiled, 1, 1, 5, quick=True) == [Status.FAILED]
    return failure


@pytest.mark.parametrize("way", [inlined, called])
def test_a_loop_that_never_ends(way):
    with way():
        compiled = program(one_turn("repeat while lit is below 2:\n    do flip", PARTS))
    assert stopped(compiled).kind == "endless"


def test_calls_that_double_forty_times_without_any_loop():
    compiled = program(one_turn("do a40", PARTS + DOUBLING))
    assert len(compiled.code) < 5_000
    assert stopped(compiled).kind == "endless"


def test_the_same_calls_finish_if_they_are_few():
    with called():
        compiled = program(one_turn("do a5", PARTS + DOUBLING))
    assert same_games(compiled, 1, 1, 5, quick=True) == [Status.OVER]
