"""Every instruction and expression means in native code what it means in the reference."""

import itertools
import random
from array import array

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.machine import instructions as c
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.generator import GAMMA, Generator
from ruledsl.machine.interpreter import Status
from ruledsl.native.codegen import bounds, playing
from ruledsl.native.runtime import jit
from ruledsl.native.runtime.engine import Engine, address_of
from ruledsl.native.runtime.machine import Stepper, play_games
from tests.native.handmade import RandomProgram, RandomRoutines, program
from tests.native.lockstep import KEPT, same_games, same_playouts, same_steps

EDGES = [c.NONE, -limits.BIGGEST_NUMBER, -7, -4, -1, 0, 1, 2, 3, 8, 30, limits.BIGGEST_NUMBER, 2**31 - 1]


def agree(number, quick=False, maker=RandomProgram):
    chooser = random.Random(number)
    made = maker(chooser).build()
    watching = chooser.choice([KEPT, c.Watching.NOTHING])
    seats = [chooser.choice([None, None, 0, 1]) for _ in range(made.players)]
    same_steps(made, number, 5, 6, watching, quick)
    same_playouts(made, number, 8, 4, watching, quick)
    same_games(made, number, 10, 6, seats, watching, quick)


@pytest.mark.parametrize("number", range(12))
def test_random_programs(number):
    agree(number)


@pytest.mark.parametrize("number", range(40, 55))
def test_random_programs_unoptimised(number):
    agree(number, quick=True)


@pytest.mark.parametrize("number", range(20, 22))
def test_random_programs_on_a_processor_without_bit_deposit(number, monkeypatch):
    monkeypatch.setattr(jit, "has_bit_deposit", lambda: False)
    agree(number)


@pytest.mark.parametrize("number", range(100, 130))
def test_random_routines(number, monkeypatch):
    """One in five is optimised. Without functions, that code splits the state up."""
    if number % 3 == 0:
        monkeypatch.setattr(jit, "has_bit_deposit", lambda: False)
    agree(number, number % 5 > 0, lambda chooser: RandomRoutines(chooser, functions=number % 2 == 1))


def allowed(op, right):
    return right != 0 if op in ("//", "%") else 0 <= right <= 30 if op in ("<<", ">>") else True


@pytest.mark.parametrize("size", [6, 9, 62])
def test_an_array_that_is_compared_whole(size):
    """Marks go into an array with a neighbour on each side. One value sought is too wide for a slot."""
    last, each = size + 4, c.Load(4, size, c.Var(0))
    mark, wide = c.Binary("+", c.Load(c.CURRENT), c.Const(1)), c.Binary("*", c.Load(3), c.Const(2**30))
    free = c.Offer(0, size, c.Var(0), c.Binary("==", each, c.Const(0)))
    code = [
        c.Entry(),
        c.Turn(),
        c.Decide("where", c.Load(c.CURRENT), (free,), last, 0),
        c.Store(c.Load(4, size, c.Load(last)), mark),
        c.Store(c.Load(last), c.Fold("find", 0, size, c.Binary("==", mark, each))),
        c.Store(c.Load(last + 1), c.Fold("sum", 0, size, c.Binary("!=", each, wide))),
        c.Store(c.Load(c.CURRENT), c.Binary("-", c.Const(1), c.Load(c.CURRENT))),
        c.Branch(c.Load(last - 1), 1),
        c.Over(),
    ]
    made = program(code, initial=[0, 0, 0, 4] + [0] * (size + 2), metrics={"first": last, "unlike": last + 1})
    assert set(same_games(made, 1, 8, 99)) == {Status.OVER}
    if size < 9:
        same_steps(made, 1, 4, 99)


def test_operators_at_the_edges():
    """Each with both operands from the state, and with the right one constant. A result takes two slots."""
    rights = [c.Load(4), *map(c.Const, [-4, -1, 1, 2, 3, 8])]
    cases = [(op, right) for op in OPERATORS for right in rights if allowed(op, getattr(right, "value", 1))]
    code = []
    for op, right in cases:
        result = c.Binary(op, c.Load(3), right)
        high = c.Binary(">>", c.Binary(">>", result, c.Const(16)), c.Const(16))
        code += [c.Entry(), c.Store(c.Load(5), result), c.Store(c.Load(6), high), c.Over()]
    stepper = Stepper(Engine(program(code, slots=7)))
    for (number, (op, right)), a, b in itertools.product(enumerate(cases), EDGES, EDGES):
        if allowed(op, b) and b == getattr(right, "value", b):
            state = array("i", [4 * number, 0, 0, a, b, 0, 0])
            assert stepper.advance(state).status == Status.OVER
            assert (state[6] << 32) + state[5] % 2**32 == OPERATORS[op](a, b), (a, op, b)


@seed(1)
@settings(max_examples=400, database=None, deadline=None)
@given(st.sampled_from(list(OPERATORS)), st.lists(st.integers(-40, 40), min_size=6, max_size=6))
def test_a_result_is_within_its_bounds(op, numbers):
    (a, left, b), (low, right, high) = sorted(numbers[:3]), sorted(numbers[3:])
    least, most = bounds.result(op, (a, b), (low, high))
    for x, y in itertools.product((a, left, b), (low, right, high)):
        assert not allowed(op, y) or least <= OPERATORS[op](x, y) <= most


@pytest.mark.parametrize("count", [1, 2, 3, 6, 1000, 2**30 + 1, 2**31 - 1, 2**31])
def test_the_generator(count):
    """With 2**30 + 1, a quarter of all draws are thrown back."""
    below = Engine(program([c.Entry(), c.Over()])).function("below")
    generator, bits = Generator(count), array("Q", [count])
    assert [below(address_of(bits), count) for _ in range(200)] == [
        generator.below(count) for _ in range(200)
    ]
    assert bits[0] == generator.state


def test_a_constant_die_throws_back_an_unfair_draw():
    """The next state of this generator is 0, which mixes to 0: one of the four draws that a die refuses."""
    die = c.Chance("1d6", (c.Offer(0, 6, c.Var(0), c.Const(1)),), 3, 0)
    made = program([c.Entry(), die, c.Over()])
    generator, state, out = Generator(-GAMMA), array("i", made.initial), array("i", [0] * 8)
    bits = array("Q", [generator.state])
    Engine(made).function("playout")(address_of(state), address_of(bits), 1, address_of(out))
    assert (state[3], bits[0]) == (generator.below(6), GAMMA)


def counting_to(count, *body):
    """Runs the body `count` times."""
    again = c.Branch(c.Binary("<=", c.Const(count), c.Load(3)), 2)
    step = c.Store(c.Load(3), c.Binary("+", c.Load(3), c.Const(1)))
    return program([c.Entry(), c.Turn(), *body, step, again, c.Over()], metrics={"wide": 4})


@pytest.mark.parametrize(("extra", "status"), [(0, Status.OVER), (1, Status.FAILED)])
def test_the_limits_fall_at_the_same_step(extra, status):
    coin = c.Chance("coin", (c.Offer(0, 2, c.Var(0), c.Const(1)),), 5, 0)
    pauses = counting_to(limits.PAUSES_PER_TURN + extra, coin)
    work = counting_to(100 + extra, c.Tick(limits.WORK // 100, 1))
    assert same_games(pauses, 1, 1, 5) == same_games(work, 1, 1, 5) == [status]
    assert len(same_steps(work, 1, 1, 5)) == extra


def test_work_starts_again_at_each_pause():
    made = counting_to(3, c.Tick(limits.WORK, 1), c.Turn())
    assert same_games(made, 1, 1, 4) == [Status.OVER]
    assert same_games(made, 1, 1, 3) == [Status.TURN]


def test_long_games_and_wide_sums():
    length, games = playing.SHORT_LENGTHS, 3 * playing.LONG_GAMES + 1
    made = counting_to(length - 1, c.Turn(), c.Store(c.Load(4), c.Const(-limits.BIGGEST_NUMBER)))
    played = play_games(Engine(made, KEPT), [None, None], 1, range(games), length, CancelToken())
    assert played.lengths == {length: games}
    assert played.metrics == [(-games * 10**9, games * 10**18)]
