"""Plays on from a state by a policy, and stops to report what is new.

advance options preferred   the game's functions
meter thinking              the meters of `advance` and of `preferred`
state out counters          their buffers. `status`, `turns` and `pauses` say where the state is
cost work max_turns         steps take from `work`: see `Frame.charge`. Play stops between
                            turns, once that is spent, at `max_turns`, or when the trail is nearly full
trail length scripted       the value of each answer that was not forced. The first `scripted` are given
seed                        moved on by each random pick
strategies slips            each seat's strategy or -1, and how many times in 256 it is ignored
dice leanings               if not 0, the seed of a bias on draws, and on decisions
slots before                how many slots to look at for new values, and room for a copy of them
soonest credit              by a hash of slot and value, how soon it has been seen; and for each slot, how
                            many more finds it may report
novel found                 the slots whose values are new, or have come sooner than ever
sought seeking              counters that have been 0 so far
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from ruledsl import limits
from ruledsl.machine.instructions import PC
from ruledsl.native import abi
from ruledsl.native.codegen.writer import Value, constant
from ruledsl.native.loops.frame import CHANCE, DECIDE, FAILED, OVER, TURN, Frame, Operand, fields

ENDED, STOPPED, NEW_VALUE, NEW_LINE = range(4)
"""Why it returned. After ENDED, `status` is OVER or FAILED."""

TRAIL = 2**18
SOONEST = 2**18
BIASES = (1, 8, 8, 64, 512)
BIASED_ANSWERS = 300
"""In one turn. After that play is fair, or a loaded die could keep an honest turn going for ever."""
_NEVER = 2**31 - 1


class Order(ctypes.Structure):
    _fields_ = fields(
        "advance options preferred state out counters status turns pauses cost work max_turns trail length "
        "scripted seed strategies slips dice leanings slots before soonest credit novel found sought seeking "
        "meter thinking"
    )


def write(f: Frame) -> Operand:
    f.clear("meter", "thinking")
    with f.when(f.test("sle", f["status"], CHANCE)):
        f.call("options", f["state"], f["out"])
    f.copy(f.address("before"), f.address("state"), f["slots"])
    f["found"] = 0
    with f.repeat():
        choice = f.cell(0)
        with f.when(f.test("eq", f["status"], TURN)):
            spent = f.either(f.test("sle", f["work"], 0), f.test("sge", f["turns"], f["max_turns"]))
            f.leave_if(f.either(spent, f.test("sge", f["length"], TRAIL - limits.PAUSES_PER_TURN)), STOPPED)
            f.bump("turns")
            f["pauses"] = 0
        with f.when(f.test("sle", f["status"], CHANCE)):
            with f.when(f.test("sge", f.bump("pauses"), limits.PAUSES_PER_TURN)):
                f["status"] = FAILED
                f.put("out", abi.FAULT, abi.INTERNAL)
            f.leave_if(f.test("eq", f["status"], FAILED), ENDED)
            f.set(choice, f.item("out", abi.VALUES))
            with f.when(f.test("sgt", f.item("out", abi.COUNT), 1)):
                at = f.bump("length")
                with f.when(f.test("sge", at, f["scripted"])):
                    f.put("trail", at, f.item("out", f.op("add", _pick(f), abi.VALUES)))
                f.set(choice, f.item("trail", at))
        f["status"] = f.call("advance", f["state"], f.get(choice), f["out"], f["counters"])
        f.charge("meter", "thinking")
        f.leave_if(f.test("sge", f["status"], OVER), ENDED)
        f.loop(f["slots"], lambda slot: _note(f, slot))
        f.loop(f["seeking"], lambda index: _seek(f, index))
        f.leave_if(f.test("sgt", f["found"], 0), NEW_VALUE)
    return STOPPED


def _below(f: Frame, count: Operand) -> Value:
    return f.scaled(f.hash(f.bump("seed"), 0), count)


def _pick(f: Frame) -> Value:
    steered, deciding = f.test("sle", f["pauses"], BIASED_ANSWERS), f.test("eq", f["status"], DECIDE)
    seat = f.item("out", abi.SEAT)
    with f.when(f.both(steered, deciding)):
        strategy = f.item("strategies", seat)
        with f.when(f.both(f.test("sge", strategy, 0), f.test("sge", _below(f, 256), f["slips"]))):
            f.call("preferred", f["state"], strategy, f["out"])
    count, bias = f.item("out", abi.COUNT), f.select(deciding, f["leanings"], f["dice"])
    biased, total = f.both(steered, f.test("ne", bias, 0)), f.cell(f.item("out", abi.TOTAL))
    with f.when(biased):
        # Half of all biases tell the places in the rules apart, and half favour a value wherever it comes up.
        question = f.hash(bias, seat, f.op("mul", f.op("and", bias, 1), f.item("state", PC)))
        f.set(total, weigh(f, question, count))
    pick = f.cell(_below(f, count))
    with f.when(f.either(biased, f.negate(deciding))):
        f.set(pick, f.weighted(_below(f, f.get(total)), count))
    return f.get(pick)


def weigh(
    f: Frame, bias: Value, count: Value, named: Callable[[Value], Value] = lambda value: value
) -> Value:
    """Gives each option in `out` a weight that follows from a seed and its value, and gives their total."""
    total = f.cell(0)

    def one(index: Value) -> None:
        bits = f.hash(bias, named(f.item("out", f.op("add", index, abi.VALUES))))
        weight = f.load(f.at(f.module.table(BIASES), f.scaled(bits, len(BIASES))))
        f.put("out", f.op("add", index, abi.WEIGHTS), weight)
        f.add(total, weight)

    f.loop(count, one)
    return f.get(total)


def _note(f: Frame, slot: Value) -> None:
    value = f.item("state", slot)
    with f.when(f.test("ne", value, f.item("before", slot))):
        f.put("before", slot, value)
        credit, cell = f.item("credit", slot), f.scaled(f.hash(slot, value), SOONEST)
        lead = f.op("sub", constant(_NEVER), f["turns"])
        with f.when(f.both(f.test("sgt", credit, 0), f.test("sgt", lead, f.item("soonest", cell)))):
            f.put("soonest", cell, lead)
            f.put("credit", slot, f.op("sub", credit, 1))
            f.put("novel", f.bump("found"), slot)


def _seek(f: Frame, index: Value) -> None:
    f.leave_if(f.test("ne", f.get(f.address("counters", f.item("sought", index), "i64")), 0), NEW_LINE)
