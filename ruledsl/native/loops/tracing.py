"""Plays one random game, and sums it up in a number that other rules give too if they play it alike.

Each pick depends on the seed, the turn, the question's name and how often that has been asked in the turn.
So a die that only one set of rules has disturbs nothing.

    advance out counters     the game's function, and its buffers
    initial state slots      the state before setup, and room for another
    seed max_turns
    names asked questions    for each instruction, the number of its question; and room to count each of those
    symbols symbol_count     for each symbol, a number that stands for its name
    shared width             the slots that are summed up after each turn
    trail length             for each answer that was not forced: its turn, its instruction and its value
    work cost meter          see `Frame.charge`
"""

from __future__ import annotations

import ctypes

from ruledsl import limits
from ruledsl.machine.instructions import FIRST_SYMBOL, PC
from ruledsl.native import abi
from ruledsl.native.codegen.writer import Value
from ruledsl.native.loops.frame import CHANCE, DECIDE, FAILED, OVER, Frame, Operand, fields

TRAIL = 3 * 2**17


class Order(ctypes.Structure):
    _fields_ = fields(
        "advance out counters initial state slots seed max_turns names asked questions symbols symbol_count "
        "shared width trail length work cost meter"
    )


def write(f: Frame) -> Operand:
    digest, turns, pauses, choice = (f.cell(0) for _ in range(4))
    f.copy(f.address("state"), f.address("initial"), f["slots"])
    f.loop(f["questions"], lambda question: f.put("asked", question, 0))
    f["length"] = 0
    f.clear("meter")

    def note_slot(index: Value) -> None:
        value = _named(f, f.item("state", f.item("shared", index)))
        f.set(digest, f.op("add", f.op("mul", f.get(digest), 1_000_003), value))

    def note_option(index: Value) -> None:
        value = _named(f, f.item("out", f.op("add", index, abi.VALUES)))
        f.add(digest, f.hash(f.item("out", abi.SEAT), value))

    with f.repeat() as done:
        status = f.call("advance", f["state"], f.get(choice), f["out"], f["counters"])
        f.charge("meter")
        f.leave_if(f.test("eq", status, FAILED), f.get(turns))
        with f.when(f.test("sgt", status, CHANCE)):
            f.set(digest, f.hash(f.get(digest), status))
            f.loop(f["width"], note_slot)
            f.bump("work", f.op("mul", f["width"], -4))
            f.unless(f.both(f.test("ne", status, OVER), f.test("sle", f.add(turns, 1), f["max_turns"])), done)
            f.unless(f.test("slt", f["length"], TRAIL - 3 * limits.PAUSES_PER_TURN), done)
            f.loop(f["questions"], lambda question: f.put("asked", question, 0))
            f.set(pauses, 0)
        with f.when(f.test("sle", status, CHANCE)):
            f.leave_if(f.test("sgt", f.add(pauses, 1), limits.PAUSES_PER_TURN), f.get(turns))
            f.set(choice, f.item("out", abi.VALUES))
            count = f.item("out", abi.COUNT)
            with f.when(f.test("sgt", count, 1)):
                with f.when(f.test("eq", status, DECIDE)):
                    f.loop(count, note_option)
                f.set(choice, _answer(f, status, count, f.get(turns)))
    return f.get(digest)


def _named(f: Frame, value: Value) -> Value:
    named, symbol = f.cell(value), f.op("sub", value, FIRST_SYMBOL)
    with f.when(f.test("ult", symbol, f["symbol_count"])):
        f.set(named, f.item("symbols", symbol))
    return f.get(named)


def _answer(f: Frame, status: Value, count: Value, turn: Value) -> Value:
    pc = f.item("state", PC)
    question = f.item("names", pc)
    times = f.item("asked", question)
    f.put("asked", question, f.op("add", times, 1))
    bits = f.hash(f.hash(f["seed"], turn), question, times)
    pick = f.cell(f.scaled(bits, count))
    with f.when(f.test("eq", status, CHANCE)):
        f.set(pick, f.weighted(f.scaled(bits, f.item("out", abi.TOTAL)), count))
    value = f.item("out", f.op("add", f.get(pick), abi.VALUES))
    for each in (turn, pc, value):
        f.put("trail", f.bump("length"), each)
    return value
