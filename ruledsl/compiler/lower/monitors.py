"""Invariants, possibilities and metrics, and what they remember."""

from __future__ import annotations

from ruledsl.compiler.layout.state import Memory
from ruledsl.compiler.layout.summaries import Store
from ruledsl.compiler.lower import blocks
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Env, Lowering, Scope, lower_statement
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.game import Monitor
from ruledsl.compiler.typed.statements import Routine
from ruledsl.machine.instructions import Apply, Clear, Copy, Require
from ruledsl.machine.program import Fault, Site
from ruledsl.syntax import ast

_WORTH_A_FUNCTION = 60
"""Steps. An invariant is checked after every change that it could notice, and so in many places."""


def scope_of(cx: Lowering, monitor: Monitor, cause: Site | None = None) -> Scope:
    return Scope(Env({}, memory=cx.layout.memories[monitor]), monitor=monitor, cause=cause)


def _check(cx: Lowering, monitor: Monitor, cause: Site | None) -> None:
    e, scope = cx.e, scope_of(cx, monitor, cause)
    with e.at(monitor.node.span, monitor.name), e.watching(monitor.purpose):
        blocks.block(cx, scope, monitor.body)
        if monitor.when == "change":
            begin(cx, cx.layout.memories[monitor])
        if monitor.value is None:
            return
        value = cx.expr(scope.env, monitor.value)
        if (total := cx.layout.totals.get(monitor)) is not None:
            e.store(total, x.op("+", total, value, e.fault("arithmetic", "the metric overflows")))
        else:
            with e.when(value):
                e.count("possibility", monitor.name)


@lower_statement.case(s.Expect)
def _expect(cx: Lowering, scope: Scope, node: s.Expect) -> None:
    e, monitor = cx.e, scope.monitor
    assert monitor is not None
    lowered = cx.expectations.get(node)
    if lowered is None:
        involved = tuple(
            (label, cx.expr(scope.env, value), value.type.style) for label, value in node.involved
        )
        lowered = cx.expr(scope.env, node.test), involved
        if isinstance(monitor.node, ast.Always):  # It has no locals, so one lowering serves everywhere.
            if not cx.layout.plan.small and e.cost(lowered[0]) > _WORTH_A_FUNCTION:
                lowered = Apply(e.function((), lowered[0]), ()), involved
            cx.expectations[node] = lowered
    test, involved = lowered
    if monitor.when == "scenario":
        words = f"the scenario {monitor.name} did not go as expected"
        fault = Fault("expect", monitor.name, e.site, (words,), (), involved)
    else:
        words = f"the invariant {monitor.name} does not hold"
        fault = Fault("invariant", monitor.name, e.site, (words,), (), involved, scope.cause)
    e.emit(Require(test, e.add_fault(fault)))


def changed(cx: Lowering, scope: Scope, *stores: Store) -> None:
    """After a statement or step: checks whatever reads what it changed. Setup is checked only as a whole."""
    readers = {monitor for store in stores for monitor in cx.layout.readers.get(store, ())}
    for monitor in cx.game.monitors if readers and not scope.situation.setting_up else ():
        if monitor in readers:
            _check(cx, monitor, cx.e.site)


def start_play(cx: Lowering) -> None:
    for monitor in cx.game.monitors:
        if monitor.when == "always":
            _check(cx, monitor, None)
        elif monitor.when == "change":
            begin(cx, cx.layout.memories[monitor])
    begin(cx, cx.layout.periods["game"])


def begin(cx: Lowering, memory: Memory) -> None:
    if memory.purposes:
        with cx.e.watching(memory.purposes):
            for array, copy in memory.copies.items():
                cx.e.emit(Copy(copy.slot, array.slot, array.size))
            for flags in memory.happenings.values():
                cx.e.emit(Clear(flags.slot, flags.size))


def end(cx: Lowering, unit: str) -> None:
    for monitor in cx.game.monitors:
        if monitor.when == unit:
            _check(cx, monitor, None)


def happening(cx: Lowering, scope: Scope, routine: Routine) -> None:
    """Notes that an action or rule has happened, wherever that is remembered."""
    for memory, label in cx.layout.askers.get(routine.name, ()):
        given = next((local for local in routine.parameters if local.name == label), None)
        if label and (given is None or routine.kind != "action"):
            continue
        flags, index = memory.happenings[routine.name, label], x.wrap(0)
        if given is not None:
            index = x.op("-", scope.env.names[given].value.expr, cx.world.things[given.type.of].first)
        with cx.e.watching(memory.purposes), cx.e.when(x.between(index, 0, flags.size - 1)):
            cx.e.store(x.at_index(flags, index), 1)
