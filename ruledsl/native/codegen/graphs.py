"""`Flood` and `Trail` as LLVM. Each follows its counterpart in `ruledsl.machine` step for step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate

from ruledsl import limits
from ruledsl.machine import graphs
from ruledsl.machine.instructions import NONE, Expr, Flood, Graph, Trail
from ruledsl.native.codegen.arithmetic import Arithmetic
from ruledsl.native.codegen.writer import MOST, Function, Module, Value, bounded, constant

Scope = Mapping[int, Value]

_ODD, _PASSABLE, _MET = 1, 2, 4
"""The flags that the search for a trail keeps for each node."""


class Graphs:
    """Writes into one function. `value` writes an expression, and `meter` is where the work is added up."""

    def __init__(
        self,
        e: Arithmetic,
        tables: Sequence[Sequence[int]],
        value: Callable[[Expr, Scope], Value],
        meter: str,
    ) -> None:
        self.e, self.f, self.tables, self.value, self.meter = e, e.f, tables, value, meter
        self._spare: dict[int, list[str]] = {}
        self._exits: dict[tuple[int, int], tuple[list[int], list[int], list[int]]] = {}

    @contextmanager
    def _room(self, slots: int) -> Iterator[str]:
        """An array of `i32`. Searches that are not within one another share it, to keep the frame small."""
        spare = self._spare.setdefault(slots, [])
        if not spare:
            spare.append(f"%{self.f.name()}")
            self.f.prologue.append(f"{spare[0]} = alloca [{slots} x i32], align 8")
        yield (name := spare.pop())
        spare.append(name)

    def _is_sound(self, graph: Graph) -> bool:
        return graph.nodes > 0 and all(0 <= node < graph.nodes for node in self.tables[graph.ends])

    def _exits_of(self, graph: Graph) -> tuple[list[int], list[int], list[int]]:
        """Where the exits of each node begin, then the link of each exit, and the node that it leads to."""
        if (key := (graph.nodes, graph.ends)) not in self._exits:
            rows = graphs.exits(graph.nodes, self.tables[graph.ends])
            links, nodes = ([pair[side] for row in rows for pair in row] or [0] for side in (0, 1))
            self._exits[key] = [0, *accumulate(map(len, rows))], links, nodes
        return self._exits[key]

    def flood(self, flood: Flood, scope: Scope) -> Value:
        e, f, graph, last = self.e, self.f, flood.graph, flood.graph.nodes - 1
        if not self._is_sound(graph):
            return e.broken()
        start = e.confine(self.value(flood.start, scope), 0, last)
        firsts, links, nodes = self._exits_of(graph)
        words = last // 64 + 1
        with self._room(2 * words) as seen, self._room(graph.nodes) as queue:
            f.do(f"call void @llvm.memset.p0.i64(ptr align 8 {seen}, i8 0, i64 {8 * words}, i1 0)")
            head, tail, steps, farther = f.cell(0), f.cell(0), f.cell(0), f.cell(1)
            result = f.cell({"steps": -1, "only": -1, "sum": 0, "max": NONE}[flood.op])
            top, after = f.name(), f.name()

            def flag(node: Value) -> tuple[str, str]:
                word = f.at(seen, e.apply(">>", node, constant(6)), "i64")
                return word, f.let(f"shl i64 1, {e.apply('&', node, constant(63))}")

            def enqueue(node: Value) -> None:
                word, bit = flag(node)
                f.set(word, f.let(f"or i64 {f.get(word)}, {bit}"))
                f.store(f.at(queue, f.get(tail)), node)
                f.add(tail, 1)

            def leave(exit_: Value) -> None:
                there = e.lookup(nodes, exit_)
                word, bit = flag(there)
                with f.when(f.let(f"icmp eq i64 {f.let(f'and i64 {f.get(word)}, {bit}')}, 0")):
                    asked = {**scope, graph.link: e.lookup(links, exit_), graph.node: there}
                    with f.when(f.truth(self.value(flood.open, asked))):
                        enqueue(there)

            enqueue(start)
            f.enter(top)
            at = f.get(head)
            f.unless(f.compare("slt", at, f.get(tail)), after)
            f.add(head, 1)
            if flood.op == "steps":
                with f.when(f.compare("eq", at, f.get(farther))):
                    f.add(steps, 1)
                    f.set(farther, f.get(tail))
            here = f.load(f.at(queue, at), 0, last)
            inner = {**scope, graph.node: here}
            value = self.value(flood.body, inner)
            reach = self._gather(flood, result, value, f.get(steps) if flood.op == "steps" else here, after)
            with f.when(f.truth(at)):
                f.unless(f.truth(self.value(graph.onward, inner)), top)
            first = e.lookup(firsts, here)
            count = e.apply("-", e.lookup(firsts, e.apply("+", here, constant(1))), first)
            f.loop(count, lambda n: leave(bounded(e.apply("+", first, n).text, 0, len(nodes) - 1)))
            f.jump(top)
            f.label(after)
        return f.get(result, *reach)

    def _gather(self, flood: Flood, result: str, value: Value, found: Value, after: str) -> tuple[int, int]:
        """Takes the body's value at one node into the result, and gives the result's bounds."""
        f, count = self.f, flood.graph.nodes
        if flood.op == "sum":
            f.add(result, value)
            return min(0, value.low * count), max(0, value.high * count)
        if flood.op == "max":
            f.set(result, self.e.apply("max", f.get(result), value))
            return max(NONE, value.low), max(NONE, value.high)
        with f.when(f.truth(value)):
            first = f.compare("slt", f.get(result), constant(0)) if flood.op == "only" else "true"
            f.set(result, f.select(first, found, constant(-2)))
            f.unless(first if flood.op == "only" else "false", after)
        return -2 if flood.op == "only" else -1, count - 1

    def trail(self, trail: Trail, scope: Scope) -> Value:
        e, f, graph, ends = self.e, self.f, trail.graph, self.tables[trail.graph.ends]
        if not self._is_sound(graph):
            return e.broken()
        links = len(ends) // 2
        f.module.once(_write_trail_search)
        with self._room(5 * links + 3 * graph.nodes) as room:

            def measure(link: Value) -> None:
                length = self.value(trail.length, {**scope, graph.link: link})
                f.store(f.at(room, link), e.confine(length, NONE, -NONE - 1))

            def ask(node: Value) -> None:
                passable = f.truth(self.value(graph.onward, {**scope, graph.node: node}))
                f.store(f.at(f.at(room, links), node), f.select(passable, constant(_PASSABLE), constant(0)))

            f.loop(constant(links), measure)
            f.loop(constant(graph.nodes), ask)
            # A cell of its own, so that the meter can stay in a register.
            work = f.cell(f.get(self.meter))
            given = f"ptr {f.module.table(ends)}, i64 {links}, i64 {graph.nodes}, ptr {room}, ptr {work}"
            longest = Value(f.let(f"call i64 @longest_trail({given})"))
            f.set(self.meter, f.get(work))
        return e.confine(longest, 0, min(MOST, links * -NONE), trail.fault)


def _write_trail_search(module: Module) -> None:
    """`room` comes with the length of each link and then the flags of each node. The rest is its own."""
    parameters = "ptr noalias %ends, i64 %links, i64 %nodes, ptr noalias %room, ptr noalias %work"
    f = Function(module, f"internal i64 @longest_trail({parameters}) noinline")
    e = Arithmetic(f, lambda fault: "stopped")
    links, nodes, lengths = Value("%links", 0, 2**31), Value("%nodes", 0, 2**31), "%room"
    flags = f.at(lengths, links)
    heads = f.at(flags, nodes)
    taken = f.at(heads, nodes)
    following = f.at(taken, links)
    listed = f.at(following, f.let(f"shl i64 {links}, 1"))
    total, longest, end, depth, so_far = (f.cell(0) for _ in range(5))

    def op(operator: str, left: Value, right: Value | int) -> Value:
        return Value(f.let(f"{operator} i64 {left}, {right}"))

    def read(array: str, index: Value) -> Value:
        return f.load(f.at(array, index))

    def change(array: str, index: Value, operator: str, operand: int) -> Value:
        f.store(f.at(array, index), changed := op(operator, read(array, index), operand))
        return changed

    def is_set(value: Value) -> str:
        return f.compare("sle", constant(0), value)

    def sift(array: str, count: Value) -> Value:
        """Lists the indices of the entries that are set, and counts them. Few are, so it does not branch."""
        found = f.cell(0)

        def note(index: Value) -> None:
            f.store(f.at(listed, f.get(found)), index)
            f.add(found, f.number(is_set(read(array, index))))

        f.loop(count, note)
        return f.get(found, 0, 2**31)

    def join(link: Value) -> None:
        f.add(total, read(lengths, link))
        for side in (0, 1):
            node = read("%ends", its_end := op("add", op("shl", link, 1), side))
            f.store(f.at(following, its_end), read(heads, node))
            f.store(f.at(heads, node), its_end)
            change(flags, node, "xor", _ODD)

    def search(start: Value, leftovers: Value) -> None:
        top, back, skip, done = (f.name() for _ in range(4))
        known = read(flags, start)
        is_an_end = f.compare("ne", op("and", known, _ODD | _PASSABLE), constant(_PASSABLE))
        is_left = f.negate(f.truth(op("and", known, _MET)))
        wanted = f.let(f"select i1 {f.truth(leftovers)}, i1 {is_left}, i1 {is_an_end}")
        f.unless(wanted, done)
        f.set(end, read(heads, start))
        change(flags, start, "or", _MET)
        f.enter(top)
        f.unless(is_set(tried := f.get(end)), back)
        e.check(f.compare("sle", f.add("%work", limits.TRAIL_WORK), constant(limits.WORK)))
        f.unless(is_set(length := read(lengths, link := op("lshr", tried, 1))), skip)
        f.set(longest, e.apply("max", f.get(longest), reached := f.add(so_far, length)))
        f.unless(f.compare("ne", reached, f.get(total)), "found")
        change(lengths, link, "xor", -1)
        f.store(f.at(taken, f.get(depth)), tried)
        f.add(depth, 1)
        node = read("%ends", op("xor", tried, 1))
        passable = f.truth(op("and", change(flags, node, "or", _MET), _PASSABLE))
        f.set(end, f.select(passable, read(heads, node), constant(-1)))
        f.jump(top)
        f.label(back)
        f.unless(f.truth(f.get(depth)), done)
        f.set(end, undone := read(taken, f.add(depth, -1)))
        f.set(so_far, op("sub", f.get(so_far), change(lengths, op("lshr", undone, 1), "xor", -1)))
        f.enter(skip)
        f.set(end, read(following, f.get(end)))
        f.jump(top)
        f.label(done)

    f.loop(nodes, lambda node: f.store(f.at(heads, node), -1))
    f.loop(sift(lengths, links), lambda index: join(read(listed, index)))
    starts = sift(heads, nodes)
    f.loop(constant(2), lambda leftovers: f.loop(starts, lambda n: search(read(listed, n), leftovers)))
    f.enter("found")
    f.do(f"ret i64 {f.get(longest)}")
    f.label("stopped")
    f.do("ret i64 -1")
    f.finish()
