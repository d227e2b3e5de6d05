"""Lists the states that play can reach, breadth first, and then those from which it can get somewhere.

advance options out counters   the game's functions, and their buffers
states slots count room        the states, whole and end to end. The first is given. One more than `room`
                               must fit, as each is made in the place after the last
expanded                       how many have had all their answers tried
kinds parents answers pauses   for each state: its status, the first way to it, and how long its turn is
table mask                     open addressing: 1 + the number of a state
latest sources earlier         the edges into each state, as a chain: 1 + the number of its last edge, and
edges edge_room                for each edge, its source and 1 + the number of the edge before
values                         room for the options of one state
totals metrics gain            slots that are set back to 0 after each step, and the most that one held
failed failing                 by fault, from INTERNAL on: 1 + the first state that leads to it, and how
work cost meter                see `Frame.charge`
goal marks queue               for `write_marking`
"""

from __future__ import annotations

import ctypes

from ruledsl import limits
from ruledsl.native import abi
from ruledsl.native.codegen.writer import Value, constant
from ruledsl.native.loops.frame import CHANCE, FAILED, OVER, Frame, Operand, fields

DONE, SPENT, FULL = range(3)
"""Why it returned. After SPENT it can go on with more `work`."""

_STIR = 0x100000001B3


class Order(ctypes.Structure):
    _fields_ = fields(
        "advance options out counters states slots count room expanded kinds parents answers pauses table "
        "mask latest sources earlier edges edge_room values totals metrics gain failed failing work goal "
        "marks queue meter cost"
    )


def write(f: Frame) -> Operand:
    f.clear("meter")
    with f.repeat() as done:
        node = f["expanded"]
        f.unless(f.test("slt", node, f["count"]), done)
        f.leave_if(f.test("sle", f["work"], 0), SPENT)
        kind = f.item("kinds", node)
        count = f.cell(f.number(f.test("ne", kind, OVER)))
        with f.when(f.test("sle", kind, CHANCE)):
            f.call("options", _number(f, _state(f, node)), f["out"])
            f.set(count, f.item("out", abi.COUNT))
            f.copy(f.address("values"), f.address("out", abi.VALUES), f.get(count))
        f.loop(f.get(count), lambda option: _try(f, node, kind, f.item("values", option)))
        f.bump("expanded")
    return DONE


def _state(f: Frame, node: Value) -> str:
    return f.address("states", f.op("mul", node, f["slots"]))


def _number(f: Frame, address: str) -> Value:
    return Value(f.let(f"ptrtoint ptr {address} to i64"))


def _try(f: Frame, node: Value, kind: Value, value: Value) -> None:
    fresh = f["count"]
    f.leave_if(f.either(f.test("sge", fresh, f["room"]), f.test("sge", f["edges"], f["edge_room"])), FULL)
    state = _state(f, fresh)
    f.copy(state, _state(f, node), f["slots"])
    status = f.call("advance", _number(f, state), value, f["out"], f["counters"])
    f.charge("meter")
    pauses = f.select(f.test("sle", kind, CHANCE), f.op("add", f.item("pauses", node), 1), constant(0))
    endless = f.both(f.test("sle", status, CHANCE), f.test("sge", pauses, limits.PAUSES_PER_TURN))
    failed = f.either(endless, f.test("eq", status, FAILED))
    with f.when(failed):
        fault = f.select(endless, constant(0), f.op("sub", f.item("out", abi.FAULT), abi.INTERNAL))
        with f.when(f.test("eq", f.item("failed", fault), 0)):
            f.put("failed", fault, f.op("add", node, 1))
            f.put("failing", fault, value)
    with f.when(f.negate(failed)):
        f.loop(f["metrics"], lambda index: _collect(f, f.at(state, f.item("totals", index))))
        cell = _find(f, state)
        with f.when(f.test("eq", f.item("table", cell), 0)):
            f.put("table", cell, f.op("add", f.bump("count"), 1))
            for name, each in (("kinds", status), ("parents", node), ("answers", value), ("pauses", pauses)):
                f.put(name, fresh, each)
        target, edge = f.op("sub", f.item("table", cell), 1), f.bump("edges")
        f.put("sources", edge, node)
        f.put("earlier", edge, f.item("latest", target))
        f.put("latest", target, f.op("add", edge, 1))


def _collect(f: Frame, total: str) -> None:
    gain = f.load(total)
    for each in (gain, f.op("sub", 0, gain)):
        f["gain"] = f.select(f.test("sgt", each, f["gain"]), each, f["gain"])
    f.store(total, 0)


def _find(f: Frame, state: str) -> Value:
    """Where in the table a state is, or else where it belongs. States are compared in full."""
    digest = f.cell(0)

    def stir(slot: Value) -> None:
        f.set(digest, f.op("mul", f.op("xor", f.get(digest), f.load(f.at(state, slot))), _STIR))

    f.loop(f["slots"], stir)
    cell = f.cell(f.op("and", f.hash(f.get(digest)), f["mask"]))
    with f.repeat() as done:
        entry, unlike = f.item("table", f.get(cell)), f.name()
        f.unless(f.test("ne", entry, 0), done)
        other = _state(f, f.op("sub", entry, 1))
        f.loop(
            f["slots"],
            lambda at: f.unless(f.test("eq", *(f.load(f.at(s, at)) for s in (state, other))), unlike),
        )
        f.jump(done)
        f.label(unlike)
        f.set(cell, f.op("and", f.op("add", f.get(cell), 1), f["mask"]))
    return f.get(cell)


def write_marking(f: Frame) -> Operand:
    """Gives the first state from which no play leads to one whose status is in the bit mask `goal`, or -1."""
    waiting = f.cell(0)

    def mark(node: Value) -> None:
        f.put("marks", node, 1)
        f.put("queue", f.get(waiting), node)
        f.add(waiting, 1)

    def begin(node: Value) -> None:
        f.put("marks", node, 0)
        with f.when(f.truth(f.op("and", f.op("lshr", f["goal"], f.item("kinds", node)), 1))):
            mark(node)

    f.loop(f["count"], begin)
    with f.repeat() as done:
        f.unless(f.truth(f.get(waiting)), done)
        link = f.cell(f.item("latest", f.item("queue", f.add(waiting, -1))))
        with f.repeat() as ended:
            f.unless(f.truth(f.get(link)), ended)
            edge = f.op("sub", f.get(link), 1)
            source = f.item("sources", edge)
            with f.when(f.test("eq", f.item("marks", source), 0)):
                mark(source)
            f.set(link, f.item("earlier", edge))
    f.loop(f["count"], lambda node: f.leave_if(f.test("eq", f.item("marks", node), 0), node))
    return -1
