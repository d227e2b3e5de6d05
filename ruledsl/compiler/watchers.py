"""Invariants, possibilities and metrics: lines that watch the game, and never change it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ruledsl.compiler import blocks, claims, fitting, names, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Period, Scope, Watcher
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.types import TRUTH, Value
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import Clear, Const, Copy, Expr, Load, Require, Style, Watching
from ruledsl.machine.program import Fault, Site
from ruledsl.syntax.tree import Node

_PURPOSES = {
    "always": Watching.INVARIANTS,
    "invariant": Watching.INVARIANTS,
    "possibility": Watching.COUNTERS,
    "metric": Watching.METRICS,
}
_MOST_INVOLVED = 12

Involved = tuple[str, Expr, Style]


def prepare(cx: Context) -> None:
    """Lowers each once, for trial, to learn what it reads and what it needs remembered."""
    for node in (part for part in cx.rules.parts if part.kind in _PURPOSES):
        with cx.mistakes.catching():
            watcher = _declare(cx, node)
            cx.slots_read = set()
            with cx.e.discarding():
                _check(cx, watcher, None)
            watcher.reads = frozenset(cx.slots_read)
            cx.watchers.append(watcher)


def _declare(cx: Context, node: Node) -> Watcher:
    span = None if node.kind == "always" else node.args[1]
    when = "always" if span is None else span.word
    spans = [*(unit for unit in ("turn", "round") if unit in cx.flows), "game"]
    spans += ["change"] if node.kind == "invariant" else []
    if span is not None and when not in spans:
        raise cx.mistakes.unknown(
            span, f"nothing can be checked after each '{when}' here", spans, f"Use {listed(spans)}."
        )
    watcher = Watcher(node, when, cx.periods.get(when) or Period(), _PURPOSES[node.kind])
    if node.kind == "metric":
        watcher.total = cx.remember(1)
    return watcher


def _check(cx: Context, watcher: Watcher, cause: Site | None) -> None:
    e, node = cx.e, watcher.node
    scope = Scope(watcher=watcher, cause=cause)
    with cx.visiting(node, node.word), e.watching(watcher.purpose):
        if node.kind == "invariant":
            blocks.block(cx, scope, node.body)
            if watcher.when == "change":
                begin(cx, watcher.period)
        elif node.kind == "always":
            if watcher.test is None:
                watcher.test = values.truth(cx, scope, node.args[1])
                watcher.involved = _involved(cx, scope, node.args[1])
            _require(cx, scope, watcher.test, watcher.involved)
        elif watcher.total is not None:
            found = values.value(cx, scope, node.args[2])
            amount = found if found.type == TRUTH else fitting.as_number(cx, found, node.args[2])
            e.store(
                watcher.total,
                x.op("+", watcher.total, amount.expr, e.fault("arithmetic", "the metric overflows")),
            )
        else:
            with e.when(values.truth(cx, scope, node.args[2])):
                e.count("possibility", node.word)


def _require(cx: Context, scope: Scope, test: Expr, involved: tuple[Involved, ...]) -> None:
    assert scope.watcher is not None
    name = scope.watcher.node.word
    if scope.watcher.node.kind == "scenario":
        fault = Fault(
            "expect", name, cx.e.site, (f"the scenario {name} did not go as expected",), (), involved
        )
    else:
        fault = Fault(
            "invariant", name, cx.e.site, (f"the invariant {name} does not hold",), (), involved, scope.cause
        )
    cx.e.emit(Require(test, cx.e.add_fault(fault)))


def expect(cx: Context, scope: Scope, node: Node) -> None:
    if scope.watcher is None:
        raise Mistake(node, "'expect' belongs in an invariant or a scenario", "In a rule, use 'if'.")
    _require(cx, scope, values.truth(cx, scope, node.args[0]), _involved(cx, scope, node.args[0]))


def changed(cx: Context, scope: Scope, *arrays: Load) -> None:
    """After a statement or step: checks whatever reads what it changed. Setup is checked only as a whole."""
    for watcher in cx.watchers if not scope.setting_up else ():
        if watcher.when in ("always", "change") and any(array.slot in watcher.reads for array in arrays):
            _check(cx, watcher, cx.e.site)


def start_play(cx: Context) -> None:
    for watcher in cx.watchers:
        if watcher.when == "always":
            _check(cx, watcher, None)
        elif watcher.when == "change":
            begin(cx, watcher.period)
    begin(cx, cx.periods["game"])


def begin(cx: Context, period: Period) -> None:
    if period.purposes:
        with cx.e.watching(period.purposes):
            for array, copy in period.copies.items():
                cx.e.emit(Copy(copy.slot, array.slot, array.size))
            for flags in period.happenings.values():
                cx.e.emit(Clear(flags.slot, flags.size))


def end(cx: Context, unit: str) -> None:
    for watcher in cx.watchers:
        if watcher.when == unit:
            _check(cx, watcher, None)


def happening(cx: Context, scope: Scope, part: Node) -> None:
    """Notes that an action or rule has happened, for each period in which that is asked."""
    asking = [*cx.watchers, *(watcher for watcher, _, _ in cx.scenarios)]
    for period in {id(watcher.period): watcher.period for watcher in asking}.values():
        for (name, label), flags in period.happenings.items():
            if name == part.word:
                with cx.e.watching(period.purposes):
                    given = scope.names[label].value if label else None
                    index = (
                        x.FALSE
                        if given is None
                        else x.op("-", given.expr, cx.world.things[given.type.of].first)
                    )
                    with cx.e.when(x.between(index, 0, flags.size - 1)):
                        cx.e.store(at_index(flags, index), 1)


def _involved(cx: Context, scope: Scope, condition: Node) -> tuple[Involved, ...]:
    found: dict[str, Involved] = {}
    for label, value in _parts_of(cx, scope, condition):
        if value.type.sort not in ("pile", "game") and not isinstance(value.expr, Const):
            found.setdefault(label, (label, value.expr, value.type.style))
    return tuple(found.values())[:_MOST_INVOLVED]


def _parts_of(cx: Context, scope: Scope, node: Node) -> Iterator[tuple[str, Value]]:
    """The values that a condition compares, each with its name."""
    with contextlib.suppress(Mistake, Echo):
        if node.kind in (
            "name",
            "earlier",
            "get",
            "the",
            "the_one",
            "the_first",
            "count",
            "aggregate",
            "happened",
            "call",
        ):
            if node.kind == "get":
                yield from _parts_of(cx, scope, node.args[0])
            yield node.span.text, values.value(cx, scope, node)
        elif node.kind == "each_of":
            yield from (
                (f"{name}'s {node.args[2].span.text}", names.follow(cx, scope, it, node.args[2]))
                for name, it in _each(cx, node.args[1].word)
            )
        elif node.kind == "claim":
            subject, test = node.args
            if test.kind == "is" and claims.relation_of(test) == "on":
                things = (
                    _each(cx, subject.args[1].word)
                    if subject.kind == "some"
                    else [(subject.span.text, values.value(cx, scope, subject))]
                )
                yield from (
                    (f"{name}'s place", names.place_of(cx, scope, it, subject)) for name, it in things
                )
            yield from _parts_of(cx, scope, subject)
            yield from _parts_of(cx, scope, test.args[-1])
        elif node.kind in ("both", "either", "brackets", "arith", "divide"):
            for part in node.args:
                yield from _parts_of(cx, scope, part)


def _each(cx: Context, kind: str) -> list[tuple[str, Value]]:
    things = cx.world.things.get(kind)
    if things is None:
        return []
    return [
        (cx.world.name(value), Value(Const(value), things.type)) for value in things.values[:_MOST_INVOLVED]
    ]
