"""Plays random games, and sums each up in a number that other rules give too if they play it alike.

Each pick depends on the seed, the turn, the question's name and how often that has been asked in the turn.
So a die that only one set of rules has disturbs nothing. One game in four has loaded dice and
favoured options.

    advance out counters     the game's function, and its buffers
    initial state slots      the state before setup, and room for another
    seed games max_turns     the first game's seed, which is moved on by one for each
    digests                  an int64 for each game
    names asked questions    for each instruction, the number of its question; and room to count each of those
    symbols symbol_count     for each symbol, a number that stands for its name
    shared width             the slots that are summed up after each turn
    trail length             for each unforced answer of the last game: its turn, instruction and value
    work cost meter          see `Frame.charge`
"""

from __future__ import annotations

import ctypes

from ruledsl import limits
from ruledsl.machine.instructions import FIRST_SYMBOL, PC
from ruledsl.native import abi
from ruledsl.native.codegen.writer import Value, constant
from ruledsl.native.loops.frame import CHANCE, DECIDE, FAILED, OVER, Frame, Operand, fields
from ruledsl.native.loops.walking import BIASED_ANSWERS, weigh

TRAIL = 3 * 2**17
_LONGEST_LOADED_GAME = 300
"""In turns, since a bias can stall a game."""


class Order(ctypes.Structure):
    _fields_ = fields(
        "advance out counters initial state slots seed games digests max_turns names asked questions symbols "
        "symbol_count shared width trail length work cost meter"
    )


def write(f: Frame) -> Operand:
    def play(number: Value) -> None:
        digest = _game(f)
        f.set(f.address("digests", number, "i64"), digest)
        f.bump("seed")

    f.loop(f["games"], play)
    return 0


def _game(f: Frame) -> Value:
    loaded = f.test("eq", f.op("and", f["seed"], 3), 0)
    brief = f.both(loaded, f.test("sgt", f["max_turns"], _LONGEST_LOADED_GAME))
    most = f.select(brief, constant(_LONGEST_LOADED_GAME), f["max_turns"])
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

    def fail_if(flag: str, done: str) -> None:
        f.set(digest, f.select(flag, f.get(turns), f.get(digest)))
        f.unless(f.negate(flag), done)

    with f.repeat() as done:
        status = f.call("advance", f["state"], f.get(choice), f["out"], f["counters"])
        f.charge("meter")
        fail_if(f.test("eq", status, FAILED), done)
        with f.when(f.test("sgt", status, CHANCE)):
            f.set(digest, f.hash(f.get(digest), status))
            f.loop(f["width"], note_slot)
            f.bump("work", f.op("mul", f["width"], -4))
            f.unless(f.both(f.test("ne", status, OVER), f.test("sle", f.add(turns, 1), most)), done)
            f.unless(f.test("slt", f["length"], TRAIL - 3 * limits.PAUSES_PER_TURN), done)
            f.loop(f["questions"], lambda question: f.put("asked", question, 0))
            f.set(pauses, 0)
        with f.when(f.test("sle", status, CHANCE)):
            fail_if(f.test("sgt", f.add(pauses, 1), limits.PAUSES_PER_TURN), done)
            f.set(choice, f.item("out", abi.VALUES))
            count = f.item("out", abi.COUNT)
            with f.when(f.test("sgt", count, 1)):
                with f.when(f.test("eq", status, DECIDE)):
                    f.loop(count, note_option)
                biased = f.both(loaded, f.test("sle", f.get(pauses), BIASED_ANSWERS))
                f.set(choice, _answer(f, status, count, f.get(turns), biased))
    return f.get(digest)


def _named(f: Frame, value: Value) -> Value:
    named, symbol = f.cell(value), f.op("sub", value, FIRST_SYMBOL)
    with f.when(f.test("ult", symbol, f["symbol_count"])):
        f.set(named, f.item("symbols", symbol))
    return f.get(named)


def _answer(f: Frame, status: Value, count: Value, turn: Value, biased: str) -> Value:
    pc = f.item("state", PC)
    question = f.item("names", pc)
    times = f.item("asked", question)
    f.put("asked", question, f.op("add", times, 1))
    bits = f.hash(f.hash(f["seed"], turn), question, times)
    pick, total = f.cell(f.scaled(bits, count)), f.cell(f.item("out", abi.TOTAL))
    with f.when(biased):
        f.set(total, weigh(f, f.hash(f["seed"], question), count, lambda value: _named(f, value)))
    with f.when(f.either(biased, f.test("eq", status, CHANCE))):
        f.set(pick, f.weighted(f.scaled(bits, f.get(total)), count))
    value = f.item("out", f.op("add", f.get(pick), abi.VALUES))
    for each in (turn, pc, value):
        f.put("trail", f.bump("length"), each)
    return value
