"""Search in a handmade program whose secret waits in a caller's frame."""

import pytest

from ruledsl.bots.search.searcher import Searcher
from ruledsl.machine import instructions as c
from ruledsl.machine.interpreter import Interpreter, Status
from ruledsl.machine.layout import SecretGroup, Variable
from tests.native.handmade import program

STACK = range(4, 16)
L0, L1, L2, L3 = range(16, 20)
ONE_OR_TWO = (c.Offer(0, 2, c.Binary("+", c.Var(0), c.Const(1)), c.Const(1)),)
UNSEEN = Variable("table", "code", 3, (0,), ("code",), c.Style(), range(1), False, (0,))


def guessing(*, hidden, grouped):
    """Player 1 makes an idle choice. A coin falls, and two calls deep player 2 must name it."""
    secret = (c.HiddenLocal(L1, 1, None, (1, 2)),) if hidden else ()
    code = [
        c.Entry(),
        c.Turn(),
        c.Decide("idle", c.Const(0), ONE_OR_TWO, L0, 0),
        c.Chance("coin", ONE_OR_TWO, L1, 0),
        c.Call(8, 3, (), (L2,), 0, secret),
        c.Store(c.Load(c.WINNERS), c.Cond(c.Binary("==", c.Load(L1), c.Load(L2)), c.Const(2), c.Const(1))),
        c.Clear(L0, 3),
        c.Over(),
        c.Call(10, 1, (), (L0,), 0),
        c.Return(8, 1, (c.Load(L0),)),
        c.Entry(),
        c.Decide("guess", c.Const(1), ONE_OR_TWO, L3, 0, group=0 if grouped else None),
        c.Return(10, 4, (c.Load(L3),)),
    ]
    groups = (SecretGroup(10, L2, (3,)),)
    return program(code, slots=20, memory=range(4, 4), stack=STACK, variables=(UNSEEN,), groups=groups)


def wins(searcher, *choices):
    """How often the seat that decides after these choices wins with each option."""
    interpreter = Interpreter(searcher.program)
    state = interpreter.start()
    for choice in (0, 0, *choices):
        pause = interpreter.advance(state, choice)
    assert pause.status is Status.DECIDE
    known = searcher.observer.information_state(state, pause.seat)
    found = searcher.search(known, pause.values, budget=2000, seed=1, turns_left=1, halving=False)
    return [each.win for each in sorted(found)]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_waiting_secret_is_neither_read_nor_given_to_a_rival(grouped):
    searcher = Searcher(guessing(hidden=True, grouped=grouped))
    assert wins(searcher, 1, 1) == wins(searcher, 1, 2) == pytest.approx([0.5, 0.5], abs=0.1)
    assert wins(searcher) == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize("grouped", [False, True])
def test_a_waiting_local_that_is_no_secret_tells_decisions_apart(grouped):
    searcher = Searcher(guessing(hidden=False, grouped=grouped))
    assert wins(searcher, 1, 2) == pytest.approx([0, 1])
    assert max(wins(searcher)) < 0.3
