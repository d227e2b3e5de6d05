"""Turns a gauge that asks whether spaces are connected into one that says how many links are still missing.

Whether a line is complete tells a bot nothing until the last link, which random play hardly ever builds.
"""

from __future__ import annotations

from itertools import count

from attrs import evolve

from ruledsl.machine import graphs
from ruledsl.machine.instructions import (
    NONE,
    Apply,
    Binary,
    Charge,
    Cond,
    Const,
    Expr,
    Flood,
    Fold,
    Graph,
    Guard,
    Let,
    Lookup,
    Var,
)
from ruledsl.machine.program import Program

_MOST_NODES = 150


def with_gaps(program: Program) -> Program:
    """The program with a further gauge for each that counts connections, and the tables that those need."""
    gaps, gauges = _Gaps(program), dict(program.gauges)
    for name, values in program.gauges.items():
        found = [each for each in map(gaps.of, values) if each is not None]
        if len(found) == len(values):
            gauges[f"links missing from {name}"] = tuple(found)
    return evolve(program, gauges=gauges, tables=tuple(gaps.tables))


class _Gaps:
    def __init__(self, program: Program) -> None:
        self._functions, self.tables = program.functions, list(program.tables)
        self._distances: dict[tuple[int, int], int] = {}
        self._vars = count(-1, -1)

    def of(self, expr: Expr) -> Expr | None:
        """None unless it is a test of connection, or a count of such."""
        match expr:
            case Binary("!=", steps, Const(-1)):
                return self._of_steps(steps)
            case Cond(test, then, Const(0)):
                if (gap := self.of(test)) is not None:
                    return gap
                return (gap := self.of(then)) and Cond(test, gap, Const(0))
            case Fold("sum") | Let():
                return (gap := self.of(expr.body)) and evolve(expr, body=gap)
            case Charge() | Guard():
                return (gap := self.of(expr.value)) and evolve(expr, value=gap)
            case Apply(number, arguments):
                gap = self.of(self._functions[number].body)
                for var, value in zip(self._functions[number].parameters, arguments, strict=True):
                    gap = gap and Let(var, value, gap)
                return gap
        return None

    def _of_steps(self, expr: Expr) -> Expr | None:
        match expr:
            case Flood("steps") if expr.graph.nodes <= _MOST_NODES:
                return self._between(expr)
            case Let():
                return (gap := self._of_steps(expr.body)) and evolve(expr, body=gap)
            case Cond(test, then, Const(-1)):
                return (gap := self._of_steps(then)) and Cond(test, gap, Const(0))
            case Cond(test, Const(-1), otherwise):
                return (gap := self._of_steps(otherwise)) and Cond(test, Const(0), gap)
        return None

    def _between(self, flood: Flood) -> Expr:
        """The fewest links of any kind between what the start reaches, and what a goal does."""
        nodes, here = flood.graph.nodes, Var(flood.graph.node)
        goal, far, best = (next(self._vars) for _ in range(3))
        apart = Lookup(self._table(flood.graph), Binary("+", Binary("*", Var(far), Const(nodes)), here))
        from_start = evolve(flood, op="max", body=Binary("-", Const(0), apart))
        from_goal = evolve(flood, op="max", start=Var(goal), body=Let(far, here, from_start))
        each = Cond(Let(here.id, Var(goal), flood.body), from_goal, Const(NONE))
        return Let(
            best,
            Fold("max", goal, nodes, each),
            Cond(Binary("==", Var(best), Const(NONE)), Const(0), Binary("-", Const(0), Var(best))),
        )

    def _table(self, graph: Graph) -> int:
        """Of the distance between each two nodes. Where there is no way, it is their number."""
        if (key := (graph.nodes, graph.ends)) not in self._distances:
            exits, rows = graphs.exits(graph.nodes, self.tables[graph.ends]), list[int]()
            for start in range(graph.nodes):
                steps, queue = {start: 0}, [start]
                for node in queue:
                    for _, onward in exits[node]:
                        if onward not in steps:
                            steps[onward] = steps[node] + 1
                            queue.append(onward)
                rows += (steps.get(node, graph.nodes) for node in range(graph.nodes))
            self._distances[key] = len(self.tables)
            self.tables.append(tuple(rows))
        return self._distances[key]
