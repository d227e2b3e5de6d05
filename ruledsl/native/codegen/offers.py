"""The options of a pause as a list in memory, and a strategy's favourites among them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from ruledsl import limits
from ruledsl.machine.instructions import NONE, Chance, Decide, Offer, Preference
from ruledsl.native.codegen.expressions import Expressions
from ruledsl.native.codegen.randomness import MOST_TICKETS
from ruledsl.native.codegen.writer import Value, constant


def candidates(pause: Decide | Chance) -> int:
    """The most options that a pause could have."""
    return sum(max(0, offer.count) for offer in pause.offers)


def walk(
    e: Expressions, offers: Sequence[Offer], so_far: str, visit: Callable[[Offer, int, Value], None]
) -> None:
    """Visits each candidate with its offer, the number of candidates before that offer, and its own index.

    The visits keep the cell `so_far` at 0 until there is an option, which is what a fallback asks.
    """
    f, before = e.f, 0
    for offer in offers:
        needed = f.when(f.compare("eq", f.get(so_far), constant(0))) if offer.fallback else nullcontext()
        with needed, e.group():
            if offer.within is None:
                e.each(offer.count, [offer.weight, offer.value], partial(visit, offer, before))
            else:
                e.narrowed(offer.count, offer.within, {}).each(partial(visit, offer, before))
        before += max(0, offer.count)


def weight_of(e: Expressions, offer: Offer, index: Value) -> Value:
    """From 0 to `MOST_TICKETS`, so that no sum of weights overflows."""
    weight = e.value(offer.weight, {offer.var: index})
    if weight.low < 0:
        weight = e.apply("max", weight, constant(0))
    return e.confine(weight, 0, MOST_TICKETS)


def list_options(e: Expressions, pause: Decide | Chance, values: str, weights: str) -> tuple[Value, Value]:
    """Fills two arrays, each with a slot to spare. Gives the number of options and their total weight."""
    f, most = e.f, candidates(pause)
    count, total = f.cell(0), f.cell(0)

    def visit(offer: Offer, before: int, index: Value) -> None:
        weight = weight_of(e, offer, index)
        present = f.positive(weight)
        aside, value = f.aside(partial(e.value, offer.value, {offer.var: index}))
        with nullcontext() if aside.straight else f.when(present):
            f.jump(aside.start)
            f.place(aside)
            at = f.get(count)
            f.store(f.at(values, at), value)
            f.store(f.at(weights, at), weight)
            f.add(total, weight)
            f.add(count, f.number(present))
            e.confine(f.get(count, 0, most), 0, limits.OPTIONS)

    walk(e, pause.offers, count, visit)
    found = e.confine(f.get(count, 0, min(most, limits.OPTIONS)), 1, limits.OPTIONS, pause.fault)
    return found, e.confine(f.get(total), 1, MOST_TICKETS - 1)


def keep_preferred(e: Expressions, lines: Sequence[Preference], values: str, count: Value) -> Value:
    """Moves the options that a strategy likes best to the front of `values`, and gives their number."""
    f = e.f
    kept, best, decided = f.cell(0), f.cell(NONE), f.name()

    def judge(line: Preference, index: Value) -> None:
        # Nothing is moved until the line applies, and then it is the last line to be tried.
        scope, passed = {line.var: f.load(f.at(values, index))}, f.name()
        with e.forgiving(passed):
            e.reset_meter()
            f.unless(f.positive(e.value(line.applies, scope)), passed)
            e.reset_meter()
            score = e.value(line.score, scope)
        leading = f.get(best)
        f.unless(f.both(f.compare("sle", leading, score), f.compare("ne", score, constant(NONE))), passed)
        at = f.select(f.compare("eq", leading, score), f.get(kept), constant(0))
        f.store(f.at(values, at), scope[line.var])
        f.set(kept, e.apply("+", at, constant(1)))
        f.set(best, score)
        f.enter(passed)

    for line in lines:
        f.loop(count, partial(judge, line))
        f.unless(f.compare("eq", f.get(kept), constant(0)), decided)
    f.set(kept, count)
    f.enter(decided)
    return f.get(kept, min(1, count.low), count.high)
