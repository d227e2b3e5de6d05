"""A random decision or draw made on the spot, by the quickest way that picks what the reference would."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledsl import limits
from ruledsl.machine.evaluate import Evaluators, Tripped
from ruledsl.machine.instructions import Chance, Const, Decide, Load, Narrowing, Offer, expressions
from ruledsl.native.codegen import randomness
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.narrowing import nth_bit, population
from ruledsl.native.codegen.offers import candidates, list_options, walk, weight_of
from ruledsl.native.codegen.randomness import MOST_TICKETS
from ruledsl.native.codegen.shapes import may_charge, may_fail
from ruledsl.native.codegen.writer import Value, constant

_TABLE_TICKETS = 2048
"""The longest table of outcomes, with one entry for each ticket, that is worth its room in the cache."""
_MASK_BITS = 62
_CONSTANT_STEPS = 50_000
_FEW_OFFERS = 4
"""Finding the offer of a candidate takes a test for each."""


class Picks:
    """Writes picks into one function."""

    def __init__(self, e: Expressions, room: int) -> None:
        self.e = e
        self.f = e.f
        self.values, self.weights = (self.f.reserve(f"[{min(room, limits.OPTIONS) + 1} x i32]") for _ in "vw")

    def random(self, pause: Decide | Chance, generator: str) -> Value:
        """The value of the option that is picked."""
        tickets = self._constant_tickets(pause)
        if tickets:
            return self.e.lookup(tickets, randomness.below(self.f, generator, constant(len(tickets))))
        chosen = self._candidate(pause, generator)
        if chosen is None:
            return self.listed(pause, generator)
        if any(may_charge(offer.value) for offer in pause.offers):
            self.e.reset_meter()  # The value has been charged for once already.
        return self._value_at(pause.offers, chosen)

    def _candidate(self, pause: Decide | Chance, generator: str) -> Value | None:
        """The index of the candidate that is picked, where that can be had without listing every value."""
        offers, most = pause.offers, candidates(pause)
        if not most:
            return None
        match offers:
            case [Offer(weight=Const(weight)) as offer] if (
                offer.within and 0 < weight * most < MOST_TICKETS and not may_fail(offer.value)
            ):
                return self._by_counting(pause, offer, 1 if isinstance(pause, Decide) else weight, generator)
            case [Offer(within=Narrowing() as within, total=Load() as total) as offer] if (
                isinstance(pause, Chance) and not may_fail(offer.value) and not may_fail(offer.weight)
            ):
                if most <= _MASK_BITS:
                    return self._by_walking(pause, offer, generator)
                # Where there are as many candidates as tickets, each has one: a pile with no two cards alike.
                left = self.e.narrowed(offer.count, within, {}).size()
                return self.e.choose(
                    self.f.compare("eq", left, self.e.value(total, {})),
                    lambda: self._by_counting(pause, offer, 1, generator),
                    lambda: self._by_walking(pause, offer, generator),
                )
        if most <= _MASK_BITS and isinstance(pause, Decide):
            return self._evenly(pause, generator)
        if any(offer.within for offer in offers):
            return self._by_bisection(pause, generator) if len(offers) <= _FEW_OFFERS else None
        if most <= _MASK_BITS and isinstance(pause, Chance) and not any(offer.fallback for offer in offers):
            return self._by_weight(pause, generator)
        return None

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
        if any(map(may_charge, expressions(pause))):
            return []
        options: list[tuple[int, int]] = []
        evaluators = Evaluators(e.program.tables, ())
        for offer in pause.offers:
            if offer.fallback and options:
                continue
            if offer.count * (e.shapes.steps(offer.weight) + e.shapes.steps(offer.value)) > _CONSTANT_STEPS:
                return []
            weight, value = evaluators.of(offer.weight), evaluators.of(offer.value)
            try:
                # With an empty state, the first load gives up.
                indices = evaluators.indices(offer.count, offer.within)([], {})
                weights = [(index, weight([], {offer.var: index})) for index in indices]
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
        skip = randomness.below(f, generator, population(f, mask))
        return self.e.apply("min", nth_bit(f, mask, skip), constant(most - 1))

    def _by_counting(self, pause: Decide | Chance, offer: Offer, weight: int, generator: str) -> Value:
        """The index of a candidate, where all that a narrowing leaves are alike. None of them is visited."""
        e = self.e
        assert offer.within is not None
        left = e.narrowed(offer.count, offer.within, {})
        count = e.confine(e.confine(left.size(), 0, limits.OPTIONS), 1, limits.OPTIONS, pause.fault)
        ticket = randomness.below(self.f, generator, e.apply("*", count, constant(weight)), count)
        return left.nth(e.apply("//", ticket, constant(weight)))

    def _by_walking(self, pause: Chance, offer: Offer, generator: str) -> Value:
        """The index of a candidate, where the total is known: one pass, with no branch on the draw."""
        f, e = self.f, self.e
        assert offer.within is not None and offer.total is not None
        members = e.narrowed(offer.count, offer.within, {})
        count = e.confine(e.confine(members.size(), 0, limits.OPTIONS), 1, limits.OPTIONS, pause.fault)
        total = e.confine(e.value(offer.total, {}), 1, MOST_TICKETS - 1)
        left, chosen = f.cell(randomness.below(f, generator, total, count)), f.cell(0)

        def spend(index: Value) -> None:
            rest = f.get(left)
            f.set(chosen, f.select(f.compare("sle", constant(0), rest), index, f.get(chosen)))
            f.set(left, e.apply("-", rest, e.value(offer.weight, {offer.var: index})))

        members.each(spend)
        return f.get(chosen, 0, offer.count - 1)

    def _by_bisection(self, pause: Decide | Chance, generator: str) -> Value:
        """The index of a candidate, from a list of the options' indices and the weight before each."""
        f, e, most = self.f, self.e, candidates(pause)
        count, total = f.cell(0), f.cell(0)

        def visit(offer: Offer, before: int, index: Value) -> None:
            weight, at = self._weigh(offer, index), f.get(count)
            f.store(f.at(self.values, at), e.apply("+", index, constant(before)))
            if isinstance(pause, Chance):
                f.store(f.at(self.weights, at), f.get(total))
                f.add(total, weight)
            f.add(count, f.number(f.positive(weight)))
            e.confine(f.get(count, 0, most), 0, limits.OPTIONS)

        walk(e, pause.offers, count, visit)
        found = e.confine(f.get(count, 0, min(most, limits.OPTIONS)), 1, limits.OPTIONS, pause.fault)
        if isinstance(pause, Decide):
            return f.load(f.at(self.values, randomness.below(f, generator, found)), 0, most - 1)
        ticket = randomness.below(f, generator, e.confine(f.get(total), 1, MOST_TICKETS - 1), found)
        low, length, halving = f.cell(0), f.cell(found), f.name()
        f.enter(halving)
        half = e.apply("//", f.get(length, 1, most), constant(2))
        middle = e.apply("+", f.get(low), half)
        reached = f.compare("sle", f.load(f.at(self.weights, middle)), ticket)
        f.set(low, f.select(reached, middle, f.get(low)))
        f.unless(f.compare("sle", f.add(length, e.apply("-", constant(0), half)), constant(1)), halving)
        return f.load(f.at(self.values, f.get(low)), 0, most - 1)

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
