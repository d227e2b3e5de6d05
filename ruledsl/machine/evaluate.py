"""The meaning of expressions. Each is turned into a closure once, and run many times."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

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
        self._made: dict[int, Evaluator] = {}
        """By id, since expressions share their parts."""
        self._kept: list[Expr] = []
        """So that those ids are never used again."""

    def of(self, expr: Expr) -> Evaluator:
        if type(expr) is Const:
            return _constant(expr.value)
        if (made := self._made.get(id(expr))) is not None:
            return made
        match expr:
            case Binary():
                made = _binary(expr, self.of(expr.left), self.of(expr.right))
            case Var():
                made = _variable(expr.id)
            case Cond():
                made = _cond(expr, self.of(expr.test), self.of(expr.then), self.of(expr.otherwise))
            case Load():
                made = _load(expr.slot, expr.index, self.of(expr.index))
            case Lookup():
                made = _lookup(self.tables[expr.table], expr.index, self.of(expr.index))
            case Index():
                made = _index(expr, self.of(expr.value))
            case Let():
                made = _let(expr.var, self.of(expr.value), self.of(expr.body))
            case Fold(carried=int(carried)):
                made = _carry(carried, expr.var, self.indices(expr.count, expr.within), self.of(expr.body))
            case Fold():
                made = _FOLDS[expr.op](expr.var, self.indices(expr.count, expr.within), self.of(expr.body))
            case Guard():
                made = _guard(self.of(expr.test), self.of(expr.value), expr.fault)
            case Charge():
                made = _charge(expr.cost, self.of(expr.value), expr.fault)
            case Apply():
                made = self._apply(expr.function, list(map(self.of, expr.arguments)))
            case Flood():
                made = self._flood(expr)
            case _:
                assert isinstance(expr, Trail)
                made = self._trail(expr)
        self._kept.append(expr)
        self._made[id(expr)] = made
        return made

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


@lru_cache(maxsize=4096)
def _constant(value: int) -> Evaluator:
    return lambda s, t: value


def _variable(var: int) -> Evaluator:
    return lambda s, t: t[var]


# Each of the next few spares its commonest shapes a call or two.


def _load(slot: int, index: Expr, at: Evaluator) -> Evaluator:
    if type(index) is Const:
        slot += index.value
        return lambda s, t: s[slot]
    if type(index) is Var:
        var = index.id
        return lambda s, t: s[slot + t[var]]
    return lambda s, t: s[slot + at(s, t)]


def _lookup(entries: Sequence[int], index: Expr, at: Evaluator) -> Evaluator:
    if type(index) is Var:
        var = index.id
        return lambda s, t: entries[t[var]]
    return lambda s, t: entries[at(s, t)]


def _cond(expr: Cond, test: Evaluator, then: Evaluator, otherwise: Evaluator) -> Evaluator:
    if type(expr.otherwise) is Const:
        value = expr.otherwise.value
        return lambda s, t: then(s, t) if test(s, t) else value
    if type(expr.then) is Const:
        value = expr.then.value
        return lambda s, t: value if test(s, t) else otherwise(s, t)
    return lambda s, t: then(s, t) if test(s, t) else otherwise(s, t)


def _binary(expr: Binary, left: Evaluator, right: Evaluator) -> Evaluator:
    if expr.fault is not None:
        return _checked(OPERATORS[expr.op], left, right, expr.fault)
    if type(expr.right) is Const:
        if expr.op == "+" and type(expr.left) is Var:
            return _shifted(expr.left.id, expr.right.value)
        return _with_constant(expr.op, left, expr.right.value)
    match expr.op:
        case "==":
            return lambda s, t: 1 if left(s, t) == right(s, t) else 0
        case "!=":
            return lambda s, t: 1 if left(s, t) != right(s, t) else 0
        case "<":
            return lambda s, t: 1 if left(s, t) < right(s, t) else 0
        case "<=":
            return lambda s, t: 1 if left(s, t) <= right(s, t) else 0
        case "+":
            return lambda s, t: left(s, t) + right(s, t)
    apply = OPERATORS[expr.op]
    return lambda s, t: apply(left(s, t), right(s, t))


def _shifted(var: int, value: int) -> Evaluator:
    return lambda s, t: t[var] + value


def _with_constant(op: str, left: Evaluator, value: int) -> Evaluator:
    match op:
        case "==":
            return lambda s, t: 1 if left(s, t) == value else 0
        case "!=":
            return lambda s, t: 1 if left(s, t) != value else 0
        case "<":
            return lambda s, t: 1 if left(s, t) < value else 0
        case "<=":
            return lambda s, t: 1 if left(s, t) <= value else 0
        case "+":
            return lambda s, t: left(s, t) + value
        case "*":
            return lambda s, t: left(s, t) * value
    apply = OPERATORS[op]
    return lambda s, t: apply(left(s, t), value)


def _checked(apply: Callable[[int, int], int], left: Evaluator, right: Evaluator, fault: int) -> Evaluator:
    def run(s: State, t: Scratch) -> int:
        result = apply(left(s, t), right(s, t))
        if -BIGGEST_NUMBER <= result <= BIGGEST_NUMBER:
            return result
        raise Tripped(fault)

    return run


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
