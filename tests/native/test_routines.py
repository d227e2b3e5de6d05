"""Narrowings, charges, functions and calls give known answers, alike in the reference and in native code."""

import itertools
import random
from array import array

import numpy as np
import pytest
from attrs import evolve

from ruledsl.lab.report import sizing
from ruledsl.limits import WORK
from ruledsl.machine import instructions as c
from ruledsl.machine.frames import context, frames, hidden_locals
from ruledsl.machine.interpreter import Interpreter, Status
from ruledsl.machine.program import Counter, Message
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine, address_of, zeros
from ruledsl.native.runtime.jit import Effort
from ruledsl.native.runtime.machine import Stepper, best_effort
from ruledsl.solve import graph, hidden
from ruledsl.testing.coverage import live
from tests.native.handmade import SITE, RandomRoutines, program
from tests.native.large import plus, reacting
from tests.native.lockstep import same_games, same_playouts, same_steps, scrambled_states_stay_inside

EACH, ONE = c.Var(0), c.Const(1)
BOTH_WAYS = pytest.mark.parametrize("quick", [False, True])


def alike(made, quick=True, games=3):
    """Gives the faults that were met."""
    same_playouts(made, 1, games, 99, quick=quick)
    same_games(made, 1, games, 99, [0 if made.strategies else None] * made.players, quick=quick)
    return {int(failure.name) for failure in same_steps(made, 1, games, 99, quick=quick)}


@BOTH_WAYS
@pytest.mark.parametrize("count", [1, 31, 32, 125])
def test_a_narrowing_leaves_what_testing_each_index_would(count, quick):
    within = c.Narrowing(c.Load(3), c.Load(4), 7, c.Load(5))
    offers = (c.Offer(0, count, EACH, ONE, within=within), c.Offer(0, 1, c.Const(-1), ONE))
    made = program([c.Entry(), c.Decide("any", c.Const(0), offers, 6, 0), c.Over()], slots=14)
    reference, stepper = Interpreter(made), Stepper(Engine(made, quick=quick))
    ends, chooser = [-5, 0, 1, 29, 30, 31, 59, 60, 61, 120, 124, 500], random.Random(count)
    for start, stop, first in itertools.product(ends, ends, [0, 1, 29, 30, 59, 210 - count]):
        bits = [chooser.choice([0, 2**30 - 1, chooser.getrandbits(30)]) for _ in range(7)]
        state = [0, 0, 0, start, stop, first, 0, *bits]
        left = [
            n for n in range(count) if start <= n < stop and bits[(first + n) // 30] >> (first + n) % 30 & 1
        ]
        assert stepper.advance(array("i", state)).values == reference.advance(state).values == [*left, -1]


@BOTH_WAYS
def test_picks_from_a_narrowed_offer(quick):
    """Each way of picking, with the sum of the picks as a metric."""
    code = [c.Entry(), c.Turn()]
    weights = ONE, c.Const(3), c.Binary("%", EACH, c.Const(4))
    for weight, bits, count in itertools.product(weights, [None, 6], [25, 140]):
        offers = (c.Offer(0, count, EACH, weight, within=c.Narrowing(c.Load(5), None, bits, c.Load(5))),)
        for pause in (c.Chance("deal", offers, 3, 0), c.Decide("pick", c.Const(1), offers, 3, 0)):
            code += [pause, c.Store(c.Load(4), plus(c.Load(4), c.Load(3)))]
    initial = [0, 0, 0, 0, 0, 7, 0x2F0F35A1, 0x00100003, 0, 0x3FFFFFFF, 0x21004008]
    assert not alike(program([*code, c.Over()], initial=initial, metrics={"sum": 4}), quick, 30)


@BOTH_WAYS
@pytest.mark.parametrize("extra", [0, 1])
def test_each_meter_has_all_the_work_and_no_more(extra, quick):
    def half(value, fault, more=0):
        return c.Charge(WORK // 2 + more, value, fault)

    def made(running=0, pausing=0):
        offer = c.Offer(0, 2, c.Charge(WORK // 4 + pausing, EACH, 2), ONE)
        liking = c.Preference(0, c.Charge(WORK, ONE, 3), c.Charge(WORK + extra, EACH, 3))
        code = [
            c.Entry(),
            c.Tick(WORK // 2, 0),
            c.Store(c.Load(3), c.Cond(c.Load(4), half(ONE, 4), c.Const(0))),
            c.Say(0, (c.Charge(WORK, ONE, 4),), ONE),
            c.Store(c.Load(3), c.Apply(0, ())),
            c.Decide("one", half(c.Const(0), 5), (offer,), 3, 6, strategies=((liking,),)),
            c.Decide("another", half(c.Const(0), 5), (offer,), 4, 6, strategies=((),)),
            c.Tick(WORK, 7),
            c.Over(),
        ]
        parts = {"standing": (c.Charge(WORK, ONE, 8),) * 2, "strategies": ("liking",), "metrics": {"one": 3}}
        parts["messages"] = (Message("say", ("", ""), (c.Style(),), SITE),)
        return program(code, functions=(c.Function((), half(ONE, 1, running)),), **parts)

    assert alike(made(running=extra), quick) == ({1} if extra else set())
    assert alike(made(pausing=extra), quick) == ({2} if extra else set())
    reference = Interpreter(made())
    reference.advance(state := reference.start())
    assert reference.preferred(0, state, [0, 1]) == ([0, 1] if extra else [1])


def factorial(number, room=20):
    """It pauses for a factor, always 1, at the bottom. Each level keeps a secret in its second local."""
    n, rest = c.Load(4 + room), c.Load(5 + room)
    secret = (c.HiddenLocal(rest.slot, 1, None, range(9)),)
    code = [
        c.Entry(),
        c.Call(3, 0, (c.Const(number),), (3,), 1),
        c.Over(),
        c.Branch(n, 7),
        c.Store(rest, c.Const(8)),
        c.Call(3, 2, (c.Binary("-", n, ONE),), (rest.slot,), 2, secret),
        c.Jump(8),
        c.Decide("factor", c.Const(0), (c.Offer(0, 1, ONE, ONE),), rest.slot, 3),
        c.Return(3, 2, (c.Binary("*", c.Binary("max", n, ONE), rest),)),
    ]
    return program(code, slots=6 + room, stack=range(4, 4 + room))


@BOTH_WAYS
def test_recursion_fills_the_stack_exactly_and_leaves_it_clean(quick):
    reference = Interpreter(made := factorial(6))
    reference.advance(state := reference.start())
    assert reference.advance(state, 1).status == Status.OVER
    assert state[3:] == [720] + [0] * 22
    assert alike(made, quick) == set()
    assert alike(factorial(6, room=19), quick) == {2}


def test_the_frames_of_a_paused_state():
    reference = Interpreter(made := factorial(2))
    reference.advance(state := reference.start())
    assert state[4:12] == [7, 1, 2, 8, 5, 1, 8, 5]
    assert [(frame.pc, frame.slot) for frame in frames(made, state)] == [(1, 5), (5, 6), (5, 9)]
    assert context(made, state) == (1, 5, 5, 7)
    assert [local.slot for local in hidden_locals(made, state)] == [7, 10]
    shallow = Interpreter(factorial(1))
    shallow.advance(other := shallow.start())
    secrets = hidden._secrets(made, np.array([state, other]))
    found = sorted((slot, unseen.ravel().tolist()) for _, slot, _, unseen in secrets)
    assert found == [(7, [False, True]), (7, [True, False]), (10, [True, False])]


@BOTH_WAYS
def test_a_corrupt_stack_is_an_internal_fault(quick):
    stepper = Stepper(Engine(made := factorial(2), quick=quick))
    for damage in ({4: -1}, {4: 20}, {4: 0}, {11: 2}, {11: -7}, {11: 10**9}, {4: 1, 5: 5}):
        stepper.advance(state := stepper.start())
        for slot, value in damage.items():
            state[slot] = value
        assert (stepper.advance(state, 1).status, stepper.fault) == (Status.FAILED, abi.INTERNAL)
    scrambled_states_stay_inside(made, 200, quick=quick)
    scrambled_states_stay_inside(RandomRoutines(random.Random(3), functions=False).build(), 200, quick=True)


def test_only_stepping_keeps_knowledge():
    made = program([c.Entry(), c.Watch(c.Watching.KNOWLEDGE, 3), c.Store(c.Load(3), ONE), c.Over()])
    Interpreter(made, c.Watching.NOTHING).advance(state := list(made.initial))
    Stepper(Engine(made, quick=True)).advance(stepped := array("i", made.initial))
    played, bits, out = array("i", made.initial), zeros("Q", 1), zeros("i", abi.OUT_SLOTS)
    playout = Engine(made, c.Watching.EVERYTHING, quick=True).function("playout")
    assert playout(address_of(played), address_of(bits), 1, address_of(out)) == Status.OVER
    assert (state[3], stepped[3], played[3]) == (1, 1, 0)


def doubling(first, depth=60):
    """Each function applies the one before it twice."""
    later = (plus(c.Apply(number, ()), c.Apply(number, ())) for number in range(depth))
    return tuple(c.Function((), body) for body in (c.Charge(WORK // 1000, first, 9), *later))


@BOTH_WAYS
def test_a_chain_of_functions_is_written_once_and_stopped(quick):
    made = program([c.Entry(), c.Store(c.Load(3), c.Apply(60, ())), c.Over()], functions=doubling(ONE))
    assert alike(made, quick, 1) == {9}
    assert sizing._operation_count(made) >= WORK


@pytest.mark.parametrize(("read", "present"), [(3, ("gain",)), (5, ())])
def test_a_metric_may_look_back_from_within_a_call(read, present):
    code = [c.Entry(), c.Watch(c.Watching.METRICS, 3), c.Call(4, 0, (), (), 0), c.Over()]
    code += [c.Store(c.Load(4), c.Apply(60, ())), c.Return(4, 0, ())]
    parts = {"memory": range(4, 6), "stack": range(6, 9), "metrics": {"gain": 4}}
    assert graph._present_metrics(program(code, functions=doubling(c.Load(read)), **parts)) == present


def test_what_follows_a_call_is_live_only_if_it_returns():
    code = [c.Entry(), c.Call(6, 0, (), (), 0), c.Count(0), c.Call(10, 0, (), (), 0), c.Count(1), c.Over()]
    code += [c.Switch(c.Load(3), (8,), 9), c.Count(2), c.Count(3), c.Return(6, 0, ())]
    code += [c.Jump(5), c.Return(10, 0, ())]
    made = evolve(program(code), counters=tuple(Counter("rule", str(n), SITE) for n in range(4)))
    assert {counter.name for counter in live(made)} == {"0", "3"}


def test_many_reacting_cards():
    assert not alike(reacting(40))


def test_a_short_run_of_a_large_game_writes_its_code_once(monkeypatch):
    written, write = [], Engine._text
    monkeypatch.setattr(
        Engine, "_text", lambda *given, quick: written.append(quick) or write(*given, quick=quick)
    )
    made = reacting(100)
    assert best_effort(Engine(made), [None, None], 1, range(3), 99) == Effort.QUICK
    Engine(made, quick=True).games([None, None])
    assert written == [True]
