"""Native code stays within its buffers, whatever a state holds and whichever promise a program breaks."""

import gc
import random
import threading
from array import array

import pytest

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.machine import instructions as c
from ruledsl.machine.interpreter import Status
from ruledsl.native import abi
from ruledsl.native.codegen.playing import Ending, write_games
from ruledsl.native.codegen.writer import Module
from ruledsl.native.runtime.engine import Engine, address_of
from ruledsl.native.runtime.machine import Stepper, play_games
from tests.native.handmade import RandomProgram, program
from tests.native.lockstep import KEPT, scrambled_states_stay_inside

ZERO, BIG, NEGATIVE = c.Load(3), c.Load(4), c.Load(5)
INITIAL = [0, 0, 0, 0, 2**31 - 1, -1, c.NONE, 0]
LEAST = c.Binary("*", c.Binary("*", c.Load(6), c.Load(6)), c.Const(-2))
ONE = c.Const(1)


def stored(value):
    return c.Store(c.Load(7), value)


def offering(count, weight):
    return (c.Offer(0, count, c.Var(0), weight),)


BROKEN = {
    "load past the end": stored(c.Load(3, 5, BIG)),
    "load before the start": stored(c.Load(3, 5, NEGATIVE)),
    "load at a constant past the end": stored(c.Load(3, 5, c.Const(5))),
    "array beyond the state": stored(c.Load(6, 900, c.Const(800))),
    "store past the end": c.Store(c.Load(3, 5, BIG), ONE),
    "lookup past the end": stored(c.Lookup(0, BIG)),
    "lookup in an empty table": stored(c.Lookup(1, ZERO)),
    "division by zero": stored(c.Binary("//", ONE, ZERO)),
    "remainder by a constant zero": stored(c.Binary("%", BIG, c.Const(0))),
    "quotient that overflows": stored(c.Binary("//", LEAST, NEGATIVE)),
    "long shift": stored(c.Binary("<<", ONE, BIG)),
    "negative shift": stored(c.Binary(">>", ONE, NEGATIVE)),
    "unbound variable": stored(c.Var(9)),
    "clear past the end": c.Clear(4, 100),
    "copy past the end": c.Copy(6, 3, 3),
    "counter past the end": c.Count(0, BIG),
    "jump past the end": c.Jump(99),
    "nobody's turn": c.Store(c.Load(c.CURRENT), BIG),
    "nobody's turn, by an index": c.Store(c.Load(0, 3, c.Binary("+", ZERO, ONE)), BIG),
    "nobody's turn, by a copy": c.Copy(c.CURRENT, 4, 2),
    "no such seat": c.Decide("who", BIG, offering(2, ONE), 7, 0),
    "too many options": c.Decide("many", ZERO, offering(3 * limits.OPTIONS, BIG), 7, 0),
    "too much weight": c.Chance("heavy", offering(3, BIG), 7, 0),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_promise_is_an_internal_fault(name):
    made = program([c.Entry(), BROKEN[name], c.Over()], initial=INITIAL, tables=((1, 5, 2), ()))
    engine = Engine(made, KEPT)
    stepper = Stepper(engine)
    assert stepper.advance(stepper.start()).status == Status.FAILED
    assert stepper.fault == abi.INTERNAL
    assert play_games(engine, [None, None], 1, range(5), 10, CancelToken())[:2] == (Ending.FAILED, 0)


@pytest.mark.parametrize("pc", [-1, 1, 2, 3, 2**31 - 1])
def test_a_state_that_cannot_be_resumed(pc):
    stepper = Stepper(Engine(program([c.Entry(), stored(ONE), c.Over()], initial=INITIAL)))
    assert stepper.advance(array("i", [pc, *INITIAL[1:]])).status == Status.FAILED
    assert stepper.fault == abi.INTERNAL


def test_winners_that_are_no_seats():
    made = program([c.Entry(), c.Store(c.Load(c.WINNERS), BIG), c.Over()], initial=INITIAL)
    assert play_games(Engine(made), [None, None], 1, range(5), 10, CancelToken()).ending == Ending.FAILED


def test_a_state_of_another_program_is_refused():
    with pytest.raises(ValueError, match="not one of this program's"):
        Stepper(Engine(program([c.Entry(), c.Over()]))).advance(array("i", [0]))


@pytest.mark.parametrize("number", range(3))
def test_scrambled_states(number):
    scrambled_states_stay_inside(RandomProgram(random.Random(number)).build(), 500)


def test_a_game_without_end_lets_other_threads_run_and_can_be_stopped():
    engine, stop = Engine(program([c.Entry(), c.Turn(), c.Jump(1)])), CancelToken()
    engine.games([None, None])
    threading.Timer(0.05, stop.cancel).start()
    assert play_games(engine, [None, None], 1, range(1), 2**62, stop)[:2] == (Ending.STOPPED, 0)


def test_an_unoptimised_frame_does_not_grow_with_each_draw():
    def reserved(draws):
        module, draw = Module(quick=True, deposit=False), c.Chance("card", offering(60, BIG), 7, 0)
        write_games(module, program([c.Entry(), *[draw] * draws, c.Over()]), KEPT, [None, None])
        return str(module).count("alloca")

    assert reserved(20) == reserved(1) > 0


def test_a_function_keeps_its_code_alive():
    below, bits = Engine(program([c.Entry(), c.Over()])).function("below"), array("Q", [1])
    gc.collect()
    assert 0 <= below(address_of(bits), 6) < 6
