"""A random decision or draw made on the spot, by the quickest way that picks what the reference would."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledsl import limits
from ruledsl.machine.evaluate import Tripped, evaluator
from ruledsl.machine.instructions import Chance, Decide, Offer
from ruledsl.native.codegen import randomness
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.offers import candidates, list_options, walk, weight_of
from ruledsl.native.codegen.randomness import MOST_TICKETS
from ruledsl.native.codegen.shapes import may_fail
from ruledsl.native.codegen.writer import Value, bounded, constant

_TABLE_TICKETS = 2048
"""The longest table of outcomes, with one entry for each ticket, that is worth its room in the cache."""
_MASK_BITS = 62
_CONSTANT_STEPS = 50_000


class Picks:
    """Writes picks into one function."""

    def __init__(self, expressions: Expressions, room: int) -> None:
        self.e = expressions
        self.f = expressions.f
        self.values, self.weights = (self.f.reserve(f"[{min(room, limits.OPTIONS) + 1} x i32]") for _ in "vw")

    def random(self, pause: Decide | Chance, generator: str) -> Value:
        """The value of the option that is picked."""
        tickets = self._constant_tickets(pause)
        if tickets:
            return self.e.lookup(tickets, randomness.below(self.f, generator, constant(len(tickets))))
        if not 0 < candidates(pause) <= _MASK_BITS:
            return self.listed(pause, generator)
        if isinstance(pause, Decide):
            return self._value_at(pause.offers, self._evenly(pause, generator))
        if any(offer.fallback for offer in pause.offers):
            return self.listed(pause, generator)
        return self._value_at(pause.offers, self._by_weight(pause, generator))

    def listed(
        self, pause: Decide | Chance, generator: str, narrow: Callable[[Value], Value] | None = None
    ) -> Value:
        """The general way. `narrow` may cut down `self.values`, from one count to another."""
        f = self.f
        count, total = list_options(self.e, pause, self.values, self.weights)
        if isinstance(pause, Decide):
            return f.load(
                f.at(self.values, randomness.below(f, generator, narrow(count) if narrow else count))
            )
        left, chosen = f.cell(randomness.below(f, generator, total, count)), f.cell(0)
        found = f.name()

        def spend(index: Value) -> None:
            f.set(chosen, index)
            rest = f.add(left, self.e.apply("-", constant(0), f.load(f.at(self.weights, index))))
            f.unless(f.compare("sle", constant(0), rest), found)

        f.loop(count, spend)
        f.enter(found)
        return f.load(f.at(self.values, f.get(chosen)))

    def _constant_tickets(self, pause: Decide | Chance) -> list[int]:
        """The outcome of each ticket, if the state has no say in them and they are few."""
        e = self.e
        options: list[tuple[int, int]] = []
        for offer in pause.offers:
            if offer.fallback and options:
                continue
            if offer.count * (e.shapes.steps(offer.weight) + e.shapes.steps(offer.value)) > _CONSTANT_STEPS:
                return []
            weight, value = (evaluator(expr, e.program.tables) for expr in (offer.weight, offer.value))
            try:
                # With an empty state, the first load gives up.
                weights = [(index, weight([], {offer.var: index})) for index in range(offer.count)]
                options += [(value([], {offer.var: index}), each) for index, each in weights if each > 0]
            except (LookupError, ArithmeticError, ValueError, Tripped):
                return []
        if isinstance(pause, Decide) or len(options) == 1:
            options = [(value, 1) for value, _ in options]
        if sum(weight for _, weight in options) > _TABLE_TICKETS:
            return []
        return [value for value, weight in options for _ in range(weight)]

    def _weigh(self, offer: Offer, index: Value) -> Value:
        """A candidate's weight. Its value is not needed yet, but a failure in it must not be missed."""
        weight = weight_of(self.e, offer, index)
        if may_fail(offer.value):
            with self.f.when(self.f.positive(weight)):
                self.e.value(offer.value, {offer.var: index})
        return weight

    def _evenly(self, pause: Decide, generator: str) -> Value:
        """The index of a candidate, from a mask with one bit for each."""
        f, most = self.f, candidates(pause)
        bits = f.cell(0)

        def visit(offer: Offer, before: int, index: Value) -> None:
            present = f.number(f.positive(self._weigh(offer, index)))
            bit = f.let(f"shl i64 {present}, {self.e.apply('+', index, constant(before))}")
            f.set(bits, f.let(f"or i64 {f.get(bits)}, {bit}"))

        walk(self.e, pause.offers, bits, visit)
        mask = self.e.confine(f.get(bits, 0, 2**most - 1), 1, 2**most - 1, pause.fault)
        if most <= 2:
            both = f.compare("eq", mask, constant(3))
            drawn = randomness.below(
                f, generator, constant(2), self.e.apply("+", f.number(both), constant(1))
            )
            return f.select(both, drawn, self.e.apply(">>", mask, constant(1)))
        count = bounded(f.let(f"call i64 @llvm.ctpop.i64(i64 {mask})"), 1, most)
        skip = randomness.below(f, generator, count)
        if f.module.deposit:
            f.module.declare("declare i64 @llvm.x86.bmi.pdep.64(i64, i64)")
            f.set(
                bits, f.let(f"call i64 @llvm.x86.bmi.pdep.64(i64 {f.let(f'shl i64 1, {skip}')}, i64 {mask})")
            )
        else:

            def drop_lowest(_: Value) -> None:
                left = f.get(bits)
                f.set(bits, f.let(f"and i64 {left}, {f.let(f'sub i64 {left}, 1')}"))

            f.loop(skip, drop_lowest)
        lowest = Value(f.let(f"call i64 @llvm.cttz.i64(i64 {f.get(bits)}, i1 false)"), 0, 64)
        return self.e.apply("min", lowest, constant(most - 1))

    def _by_weight(self, pause: Chance, generator: str) -> Value:
        """The index of a candidate: the number of running totals that the ticket has reached."""
        f, e, most = self.f, self.e, candidates(pause)
        totals = f.reserve(f"[{most} x i32]")
        count, total = f.cell(0), f.cell(0)

        def visit(offer: Offer, before: int, index: Value) -> None:
            weight = self._weigh(offer, index)
            f.add(count, f.number(f.positive(weight)))
            f.store(f.at(totals, e.apply("+", index, constant(before))), f.add(total, weight))

        walk(e, pause.offers, count, visit)
        tickets = e.confine(f.get(total), 1, MOST_TICKETS - 1)
        ticket = randomness.below(f, generator, tickets, f.get(count))
        chosen = constant(0)
        for index in range(most - 1):
            reached = f.compare("sle", f.load(f.at(totals, index)), ticket)
            chosen = e.apply("+", chosen, f.number(reached))
        return chosen

    def _value_at(self, offers: Sequence[Offer], chosen: Value) -> Value:
        """The value of the candidate with an index."""
        f, e = self.f, self.e
        offer, *later = (offer for offer in offers if offer.count > 0)

        def here() -> Value:
            index = e.apply("min", chosen, constant(offer.count - 1))
            return e.value(offer.value, {offer.var: index})

        def further() -> Value:
            return self._value_at(
                later, e.apply("max", e.apply("-", chosen, constant(offer.count)), constant(0))
            )

        if not later:
            return here()
        return e.choose(f.compare("slt", chosen, constant(offer.count)), here, further)
