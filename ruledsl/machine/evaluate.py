"""The meaning of expressions. Each is turned into a closure once, and run many times."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence

from ruledsl import limits
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine import graphs
from ruledsl.machine.instructions import (
    BITS_PER_SLOT,
    NONE,
    Apply,
    Binary,
    Charge,
    Cond,
    Const,
    Expr,
    Flood,
    Fold,
    Function,
    Guard,
    Index,
    Let,
    Load,
    Lookup,
    Narrowing,
    Trail,
    Var,
)

State = list[int]
Scratch = dict[int, int]
Evaluator = Callable[[State, Scratch], int]
Indices = Callable[[State, Scratch], Iterable[int]]

METER = -1
"""Where the scratch values keep the work that has been done."""
_WHOLE_SLOT = (1 << BITS_PER_SLOT) - 1

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
    "&": operator.and_,
    "|": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": lambda left, right: 1 if left == right else 0,
    "!=": lambda left, right: 1 if left != right else 0,
    "<": lambda left, right: 1 if left < right else 0,
    "<=": lambda left, right: 1 if left <= right else 0,
}


class Tripped(Exception):
    """A check did not hold."""

    def __init__(self, fault: int) -> None:
        self.fault = fault


def evaluator(expr: Expr, tables: Sequence[Sequence[int]], functions: Sequence[Function] = ()) -> Evaluator:
    """For one expression by itself. If it charges work, the scratch values must have a `METER`."""
    return Evaluators(tables, functions).of(expr)


class Evaluators:
    """Makes the closures of one program, in which each function is made once."""

    def __init__(self, tables: Sequence[Sequence[int]], functions: Sequence[Function]) -> None:
        self.tables = tables
        self.functions = functions
        self._bodies: dict[int, Evaluator] = {}

    def of(self, expr: Expr) -> Evaluator:
        match expr:
            case Const(value):
                return lambda s, t: value
            case Var(var):
                return lambda s, t: t[var]
            case Load(slot, _, Const(offset)):
                fixed = slot + offset
                return lambda s, t: s[fixed]
            case Load(slot, _, Var(var)):
                return lambda s, t: s[slot + t[var]]
            case Load(slot, _, index):
                at = self.of(index)
                return lambda s, t: s[slot + at(s, t)]
            case Lookup(table, index):
                entries, at = self.tables[table], self.of(index)
                return lambda s, t: entries[at(s, t)]
            case Index():
                return _index(expr, self.of(expr.value))
            case Binary():
                return _binary(expr, self.of(expr.left), self.of(expr.right))
            case Cond():
                test, then = self.of(expr.test), self.of(expr.then)
                otherwise = self.of(expr.otherwise)
                return lambda s, t: then(s, t) if test(s, t) else otherwise(s, t)
            case Let():
                return _let(expr.var, self.of(expr.value), self.of(expr.body))
            case Fold(carried=int(carried)):
                return _carry(carried, expr.var, self.indices(expr.count, expr.within), self.of(expr.body))
            case Fold():
                return _FOLDS[expr.op](expr.var, self.indices(expr.count, expr.within), self.of(expr.body))
            case Guard():
                return _guard(self.of(expr.test), self.of(expr.value), expr.fault)
            case Charge():
                return _charge(expr.cost, self.of(expr.value), expr.fault)
            case Apply():
                return self._apply(expr.function, [self.of(argument) for argument in expr.arguments])
            case Flood():
                return self._flood(expr)
            case Trail():
                return self._trail(expr)

    def indices(self, count: int, within: Narrowing | None) -> Indices:
        """The values that the index of a fold or an offer takes."""
        if within is None:
            every = range(count)
            return lambda s, t: every
        start, stop = self.of(within.start), self.of(within.stop or Const(count))
        if (chain := within.chain) is not None:
            return lambda s, t: _chained(s, chain, max(0, start(s, t)), min(count, stop(s, t)))
        if within.bits is None:
            return lambda s, t: range(max(0, start(s, t)), min(count, stop(s, t)))
        bits, first_bit = within.bits, self.of(within.first_bit)
        return lambda s, t: _set_bits(s, bits, max(0, start(s, t)), min(count, stop(s, t)), first_bit(s, t))

    def _flood(self, flood: Flood) -> Evaluator:
        graph, node, link = flood.graph, flood.graph.node, flood.graph.link
        start, body, onward, open_ = map(self.of, (flood.start, flood.body, graph.onward, flood.open))
        exits = graphs.exits(graph.nodes, self.tables[graph.ends])

        def reached(s: State, t: Scratch) -> Iterator[tuple[int, int]]:
            steps = {(first := start(s, t)): 0}
            queue = [first]
            for here in queue:
                yield here, steps[here]
                t[node] = here
                if here == first or onward(s, t):
                    for along, there in exits[here]:
                        t[link], t[node] = along, there
                        if there not in steps and open_(s, t):
                            steps[there] = steps[here] + 1
                            queue.append(there)

        def fewest_steps(s: State, t: Scratch) -> int:
            for here, steps in reached(s, t):
                t[node] = here
                if body(s, t):
                    return steps
            return -1

        if flood.op == "steps":
            return fewest_steps
        return _FOLDS[flood.op](node, lambda s, t: (here for here, _ in reached(s, t)), body)

    def _trail(self, trail: Trail) -> Evaluator:
        graph, ends = trail.graph, self.tables[trail.graph.ends]
        length, onward = self.of(trail.length), self.of(graph.onward)

        def run(s: State, t: Scratch) -> int:
            lengths, passable = [], []
            for t[graph.link] in range(len(ends) // 2):
                lengths.append(length(s, t))
            for node in range(graph.nodes):
                t[graph.node] = node
                passable.append(onward(s, t) != 0)
            longest, t[METER] = graphs.longest_trail(ends, lengths, passable, t.get(METER, 0))
            if longest < 0:
                raise Tripped(trail.fault)
            return longest

        return run

    def _apply(self, number: int, arguments: Sequence[Evaluator]) -> Evaluator:
        function, bodies = self.functions[number], self._bodies
        bindings = list(zip(function.parameters, arguments, strict=True))

        def run(s: State, t: Scratch) -> int:
            # Scratch values of its own, so that the function's variables cannot clash with the caller's.
            inner = {}
            for parameter, argument in bindings:
                inner[parameter] = argument(s, t)
            inner[METER] = t.get(METER, 0)
            if number not in bodies:
                bodies[number] = self.of(function.body)
            try:
                result = bodies[number](s, inner)
            except Tripped:
                t.update(inner)  # The fault's words may name them.
                raise
            t[METER] = inner[METER]
            return result

        return run


def _chained(state: State, chain: int, index: int, stop: int) -> Iterator[int]:
    last = -1
    while last < index < stop:
        yield index
        last, index = index, state[chain + index]


def _set_bits(s: State, slot: int, start: int, stop: int, first_bit: int) -> Iterator[int]:
    if start >= stop:
        return
    word, skipped = divmod(first_bit + start, BITS_PER_SLOT)
    wanted = _WHOLE_SLOT >> skipped << skipped
    for origin in range(start - skipped, stop, BITS_PER_SLOT):
        left = s[slot + word] & wanted
        while left and (index := origin + (left & -left).bit_length() - 1) < stop:
            yield index
            left &= left - 1
        word, wanted = word + 1, _WHOLE_SLOT


def _charge(cost: int, value: Evaluator, fault: int) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        t[METER] += cost
        if t[METER] > limits.WORK:
            raise Tripped(fault)
        return value(s, t)

    return run


def _index(expr: Index, value: Evaluator) -> Evaluator:
    low, count, fault = expr.low, expr.count, expr.fault

    def run(s: State, t: Scratch) -> int:
        offset = value(s, t) - low
        if 0 <= offset < count:
            return offset
        raise Tripped(fault)

    return run


def _binary(expr: Binary, left: Evaluator, right: Evaluator) -> Evaluator:
    apply, fault = OPERATORS[expr.op], expr.fault
    if fault is not None:

        def checked(s: State, t: Scratch) -> int:
            result = apply(left(s, t), right(s, t))
            if -BIGGEST_NUMBER <= result <= BIGGEST_NUMBER:
                return result
            raise Tripped(fault)

        return checked
    # The commonest shapes, spared a call or two.
    match expr:
        case Binary("==", _, Const(value)):
            return lambda s, t: 1 if left(s, t) == value else 0
        case Binary("==", _, _):
            return lambda s, t: 1 if left(s, t) == right(s, t) else 0
        case Binary("+", Var(var), Const(value)):
            return lambda s, t: t[var] + value
        case Binary(_, _, Const(value)):
            return lambda s, t: apply(left(s, t), value)
    return lambda s, t: apply(left(s, t), right(s, t))


def _let(var: int, value: Evaluator, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        t[var] = value(s, t)
        return body(s, t)

    return run


def _guard(test: Evaluator, value: Evaluator, fault: int) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        if test(s, t):
            return value(s, t)
        raise Tripped(fault)

    return run


def _find(var: int, indices: Indices, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        for index in indices(s, t):
            t[var] = index
            if body(s, t):
                return index
        return -1

    return run


def _only(var: int, indices: Indices, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        found = -1
        for index in indices(s, t):
            t[var] = index
            if body(s, t):
                if found >= 0:
                    return -2
                found = index
        return found

    return run


def _sum(var: int, indices: Indices, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        total = 0
        for index in indices(s, t):
            t[var] = index
            total += body(s, t)
        return total

    return run


def _max(var: int, indices: Indices, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        best = NONE
        for index in indices(s, t):
            t[var] = index
            best = max(best, body(s, t))
        return best

    return run


def _carry(carried: int, var: int, indices: Indices, body: Evaluator) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        start = t[carried]
        for index in indices(s, t):
            t[var] = index
            t[carried] = body(s, t)
        result, t[carried] = t[carried], start
        return result

    return run


_FOLDS = {"find": _find, "only": _only, "sum": _sum, "max": _max}
