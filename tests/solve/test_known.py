from fractions import Fraction

import pytest

import ruledsl
from tests.solve.known import KNOWN, PIRATES, load

# tests/games/test_pirates_exactly.py has the figures of the pirates' variants.
LIGHT = [each for each in KNOWN if not each.heavy and not each.rules.startswith(f"{PIRATES} ")]


@pytest.mark.parametrize("known", LIGHT, ids=str)
def test_a_known_figure_comes_out_to_its_digits(cli, known):
    ran = cli(*known.arguments)
    assert ran.code == 0, ran.err
    assert known.wrong(ran.json) == {}


def test_a_published_fraction_lies_within_the_error_bound():
    solved = ruledsl.solve_best(load("shut_the_box"))
    assert 0 <= Fraction(956177159, 9795520512) - Fraction(solved.secures[0]) <= solved.error_bound < 1e-12


def test_the_deadlock_of_the_goose_is_found():
    (loop,) = ruledsl.solve_random(load("goose")).deadlocks
    assert {loop.values["player 1's place"], loop.values["player 2's place"]} == {31, 52}
    assert (loop.seat, loop.turns) == (None, 2)
