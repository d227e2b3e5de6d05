"""Follows one game, and here and there plays a twin of it that has one answer changed.

A twin gets the game's later answers, and is dropped once every seat can see a difference. It is a suspect if
it is asked something else before that, or is still unseen when its first turn ends.

    advance out twin_out counters   the game's function, and its buffers
    initial state one other slots   the state before setup, and room for the game and for a pair of twins
    trail length                    the game's answers, without the forced ones
    first until odds seed           twins branch off from answer `first` on, so many times in 1,024. At answer
                                    `until` it returns, with `state` and `turns` as that is asked
    viewers everyone                for each slot, the seats that are sure to see it, and the bit SECRET
    concealed confidants            for each instruction, whether its answer may be hidden; and the slot that
                                    is not 0 while any answer is, or -1
    suspects found                  each is a `Found`
    twin_trail twin_length          after FAILING, all the answers of a twin in which the rules fail
    pairs                           how many twins have been played
    work cost meter                 see `Frame.charge`
"""

from __future__ import annotations

import ctypes
from typing import NamedTuple

from ruledsl import limits
from ruledsl.machine.instructions import PC
from ruledsl.native import abi
from ruledsl.native.codegen.writer import Value, constant
from ruledsl.native.loops.frame import CHANCE, DECIDE, FAILED, OVER, TURN, Frame, Operand, fields
from ruledsl.native.loops.walking import TRAIL

DONE, FAILING = range(2)
SECRET = 1 << 30
ODDS = 1024
MOST_SUSPECTS = 4096
UNSEEN = -1


class Found(NamedTuple):
    fork: int
    """The number of the answer that was changed."""
    skip: int
    """How many options further on the twin's answer is, round and round."""
    turns: int
    forked_at: int
    one: int
    other: int
    """The instructions at which the two are paused, or UNSEEN."""


class Order(ctypes.Structure):
    _fields_ = fields(
        "advance out twin_out counters initial state one other slots trail length first until odds seed "
        "turns viewers everyone concealed confidants suspects found twin_trail twin_length pairs work cost "
        "meter"
    )


def write(f: Frame) -> Operand:
    used, choice, pauses = f.cell(0), f.cell(0), f.cell(0)
    f.copy(f.address("state"), f.address("initial"), f["slots"])
    f["found"] = f["turns"] = 0
    f.clear("meter")
    with f.repeat():
        status = f.call("advance", f["state"], f.get(choice), f["out"], f["counters"])
        f.charge("meter")
        f.leave_if(f.test("sge", status, OVER), DONE)
        f.leave_if(f.test("sgt", f.add(pauses, 1), limits.PAUSES_PER_TURN), DONE)
        with f.when(f.test("eq", status, TURN)):
            f.leave_if(f.test("sge", f.get(used), f["length"]), DONE)
            f.bump("turns")
            f.set(pauses, 0)
        f.set(choice, f.item("out", abi.VALUES))
        with f.when(f.both(f.test("sle", status, CHANCE), f.test("sgt", f.item("out", abi.COUNT), 1))):
            at = f.get(used)
            f.leave_if(f.either(f.test("sge", at, f["length"]), f.test("eq", at, f["until"])), DONE)
            f.set(choice, f.item("trail", at))
            with f.when(f.both(f.test("sge", at, f["first"]), f.test("slt", _below(f, ODDS), f["odds"]))):
                full = f.test("sge", f["found"], MOST_SUSPECTS - 1)
                f.leave_if(f.either(full, f.test("sle", f["work"], 0)), DONE)
                _twin(f, at)
            f.add(used, 1)
    return DONE


def _below(f: Frame, count: Operand) -> Value:
    return f.scaled(f.hash(f.bump("seed"), 0), count)


def _option(f: Frame, out: str, index: Operand) -> Value:
    return f.item(out, f.op("add", index, abi.VALUES))


def _place(f: Frame, out: str, value: Value) -> Value:
    """Among the options, or -1."""
    place = f.cell(-1)

    def look(index: Value) -> None:
        f.set(place, f.select(f.test("eq", _option(f, out, index), value), index, f.get(place)))

    f.loop(f.item(out, abi.COUNT), look)
    return f.get(place)


def _twin(f: Frame, fork: Value) -> None:
    original, count, pc = f.item("trail", fork), f.item("out", abi.COUNT), f.item("state", PC)
    skip = f.op("add", _below(f, f.op("sub", count, 1)), 1)
    changed = _option(f, "out", f.op("urem", f.op("add", _place(f, "out", original), skip), count))
    concealed = f.cell(f.item("concealed", pc))
    with f.when(f.test("sge", f["confidants"], 0)):
        f.add(concealed, f.item("state", f["confidants"]))
    hidden, seat = f.test("ne", f.get(concealed), 0), f.item("out", abi.SEAT)
    seen = f.cell(f.op("lshr", f.op("shl", 1, f.op("add", seat, 1)), 1))
    mine, theirs, used, turns, pauses = (
        f.cell(each) for each in (original, changed, f.op("add", fork, 1), f["turns"], 0)
    )
    for name in ("one", "other"):
        f.copy(f.address(name), f.address("state"), f["slots"])
    f.put("twin_trail", fork, changed)
    f["twin_length"] = f.op("add", fork, 1)
    f.bump("pairs")

    def suspect(one: Operand, other: Operand) -> None:
        start = f.op("mul", f.bump("found"), len(Found._fields))
        for offset, each in enumerate((fork, skip, f.get(turns), pc, one, other)):
            f.put("suspects", f.op("add", start, offset), each)

    with f.repeat() as done:
        status = f.call("advance", f["one"], f.get(mine), f["out"], f["counters"])
        f.charge("meter")
        twin_status = f.call("advance", f["other"], f.get(theirs), f["twin_out"], f["counters"])
        f.charge("meter")
        with f.when(f.test("eq", twin_status, FAILED)):
            f.copy(f.address("twin_trail"), f.address("trail"), fork)
        f.leave_if(f.test("eq", twin_status, FAILED), FAILING)
        f.unless(f.test("ne", status, FAILED), done)
        f.unless(f.test("sle", f.add(pauses, 1), limits.PAUSES_PER_TURN), done)
        places = f.item("one", PC), f.item("other", PC)
        parted = f.cell(f.number(f.test("ne", *places)))
        with f.when(f.both(f.test("eq", status, DECIDE), f.test("eq", twin_status, DECIDE))):
            f.add(parted, f.number(f.test("ne", *(f.item(out, abi.SEAT) for out in ("out", "twin_out")))))
        # Twins that have parted are at different moments, so what can be seen of them says nothing.
        with f.when(f.test("eq", f.get(parted), 0)):
            f.loop(f["slots"], lambda slot: _look(f, slot, seen))
            f.unless(f.test("ne", f.op("and", f.get(seen), f["everyone"]), f["everyone"]), done)
            with f.when(f.test("eq", status, DECIDE)):
                blind = f.test("eq", f.op("and", f.op("lshr", f.get(seen), f.item("out", abi.SEAT)), 1), 0)
                with f.when(blind):
                    f.set(parted, _options_differ(f))
        with f.when(f.both(hidden, f.test("ne", f.get(parted), 0))):
            suspect(*places)
        f.unless(f.test("eq", f.get(parted), 0), done)
        with f.when(f.test("sgt", status, CHANCE)):
            telling = f.either(hidden, f.test("ne", f.op("and", f.get(seen), SECRET), 0))
            with f.when(f.both(telling, f.test("eq", f.get(turns), f["turns"]))):
                suspect(UNSEEN, UNSEEN)
            more = f.both(f.test("eq", status, TURN), f.test("slt", f.get(used), f["length"]))
            f.unless(f.both(hidden, more), done)
            f.add(turns, 1)
            f.set(pauses, 0)
        with f.when(f.test("sle", status, CHANCE)):
            f.set(mine, _option(f, "out", 0))
            f.set(theirs, _option(f, "twin_out", 0))
            asked = [f.test("sgt", f.item(out, abi.COUNT), 1) for out in ("out", "twin_out")]
            with f.when(asked[0]):
                f.unless(f.test("slt", f.get(used), f["length"]), done)
                f.set(mine, f.item("trail", f.get(used)))
                f.add(used, 1)
            with f.when(asked[1]):
                f.unless(f.test("slt", f["twin_length"], TRAIL), done)
                _follow(f, theirs, f.get(mine), original)
                f.put("twin_trail", f["twin_length"], f.get(theirs))
                f.bump("twin_length")


def _look(f: Frame, slot: Value, seen: str) -> None:
    differs = f.test("ne", f.item("one", slot), f.item("other", slot))
    f.set(seen, f.op("or", f.get(seen), f.select(differs, f.item("viewers", slot), constant(0))))


def _options_differ(f: Frame) -> Value:
    count = f.item("out", abi.COUNT)
    unlike = f.cell(f.op("xor", count, f.item("twin_out", abi.COUNT)))

    def compare(index: Value) -> None:
        gap = f.op("xor", _option(f, "out", index), _option(f, "twin_out", index))
        f.set(unlike, f.op("or", f.get(unlike), gap))

    f.loop(count, compare)
    return f.get(unlike)


def _follow(f: Frame, answer: str, wanted: Value, spare: Value) -> None:
    """If the twin has taken the card that is wanted, it gets the one that it left."""
    for value in (spare, wanted):
        with f.when(f.test("sge", _place(f, "twin_out", value), 0)):
            f.set(answer, value)
