"""The values that a `Narrowing` leaves to an index, as LLVM."""

from __future__ import annotations

from collections.abc import Callable

from ruledsl.machine.instructions import BITS_PER_SLOT
from ruledsl.native.codegen.arithmetic import Arithmetic
from ruledsl.native.codegen.storage import Storage
from ruledsl.native.codegen.writer import Function, Value, bounded, constant

_WHOLE_SLOT = (1 << BITS_PER_SLOT) - 1
_WORD = 2 * BITS_PER_SLOT
"""Two slots are read as one word, since each loop that ends is a branch that may be guessed wrong."""


def population(f: Function, mask: Value) -> Value:
    """The number of bits set in a mask that is not negative."""
    return bounded(f.let(f"call i64 @llvm.ctpop.i64(i64 {mask})"), min(1, mask.low), mask.high.bit_length())


def nth_bit(f: Function, mask: Value, skip: Value) -> Value:
    """The place of the set bit that has `skip` others below it."""
    if f.module.deposit:
        f.module.declare("declare i64 @llvm.x86.bmi.pdep.64(i64, i64)")
        rest = f.let(f"call i64 @llvm.x86.bmi.pdep.64(i64 {f.let(f'shl i64 1, {skip}')}, i64 {mask})")
    else:
        bits = f.cell(mask)

        def drop_lowest(_: Value) -> None:
            left = f.get(bits)
            f.set(bits, f.let(f"and i64 {left}, {f.let(f'sub i64 {left}, 1')}"))

        f.loop(skip, drop_lowest)
        rest = f.get(bits).text
    return Value(f.let(f"call i64 @llvm.cttz.i64(i64 {rest}, i1 false)"), 0, 64)


class Interval:
    """Those from `start` up to `stop` that are at least 0 and below `count`."""

    def __init__(self, e: Arithmetic, count: int, start: Value, stop: Value) -> None:
        self.e, self.f, self.count = e, e.f, max(0, count)
        self.start = self._clamped(start, constant(0), self.count)
        self.stop = self._clamped(stop, self.start, self.count)

    def each(self, body: Callable[[Value], None]) -> None:
        """Runs the body with each, in rising order."""
        self.f.loop(self._length(), lambda passed: body(self._index(self.start, passed)))

    def size(self) -> Value:
        return self._length()

    def nth(self, skip: Value) -> Value:
        """The one that has `skip` others below it. There must be one."""
        return self._index(self.start, skip)

    def _length(self) -> Value:
        length = self.e.apply("-", self.stop, self.start)
        return bounded(length.text, max(0, length.low), length.high)

    def _index(self, origin: Value, offset: Value) -> Value:
        return bounded(self.e.apply("+", origin, offset).text, self.start.low, self.stop.high - 1)

    def _clamped(self, value: Value, low: Value, high: int) -> Value:
        if value.low < low.high:
            value = self.e.apply("max", value, low)
        return value if value.high <= high else self.e.apply("min", value, constant(high))


class Chain(Interval):
    """Those of an interval that its start leads to, each naming the next in its slot from `first_slot` on.

    Only folds have one, so only `each` follows it.
    """

    def __init__(self, interval: Interval, storage: Storage, first_slot: int) -> None:
        self.e, self.f, self.count = interval.e, interval.f, interval.count
        self.start, self.stop = interval.start, interval.stop
        self._storage, self._first_slot = storage, first_slot

    def each(self, body: Callable[[Value], None]) -> None:
        f, cursor, after = self.f, self.f.cell(self.start), self.f.name()

        def step(_: Value) -> None:
            index = f.get(cursor, 0, self.count - 1)
            body(index)
            following = f.load(self._storage.indexed(self._first_slot, index))
            f.unless(f.compare("slt", index, following), after)
            f.unless(f.compare("slt", following, self.stop), after)
            f.set(cursor, following)

        f.loop(self._length(), step)
        f.enter(after)


class Members(Interval):
    """Those of an interval whose bit, counted from `first_bit`, is set in the bit set in `room`."""

    def __init__(self, interval: Interval, storage: Storage, room: range, first_bit: Value) -> None:
        self.e, self.f, self.count = e, f, _ = interval.e, interval.f, interval.count
        self.start, self.stop = interval.start, interval.stop
        self._storage, self._first_slot = storage, room.start
        length, bits = self._length(), len(room) * BITS_PER_SLOT
        # A short row is read whole, so that a loop which moves `start` on need find it only once.
        self._whole = 0 < self.count <= _WORD and first_bit.within(0, bits - self.count)
        lowest = first_bit if self._whole else e.apply("+", first_bit, self.start)
        length = constant(self.count) if self._whole else length
        # Nothing is read for an empty interval, so its bits may lie anywhere.
        if not lowest.within(0, bits - 1):
            lowest = e.confine(f.select(f.truth(length), lowest, constant(0)), 0, bits - 1)
        beyond = e.confine(e.apply("+", lowest, length), 0, bits)
        self._slot = e.apply("//", lowest, constant(BITS_PER_SLOT))
        self._last_slot = max(self._slot.high, (beyond.high - 1) // BITS_PER_SLOT)
        self._skipped = e.apply("%", lowest, constant(BITS_PER_SLOT))
        self._reach = e.apply("+", self._skipped, length)
        """The bits from the start of the first slot to the end of the interval."""

    def each(self, body: Callable[[Value], None]) -> None:
        self._words(lambda origin, mask: self.f.each_bit(mask, lambda bit: body(self._index(origin, bit))))

    def size(self) -> Value:
        f, total = self.f, self.f.cell(0)
        self._words(lambda _, mask: f.add(total, population(f, mask)))
        return f.get(total, 0, self.count)

    def nth(self, skip: Value) -> Value:
        f, e = self.f, self.e
        left, found = f.cell(skip), [f.cell(0) for _ in range(3)]

        def note(origin: Value, mask: Value) -> None:
            # The last word that is reached with bits still to skip is the one. No branch depends on the draw.
            rest = f.get(left)
            reached = f.compare("sle", constant(0), rest)
            for cell, value in zip(found, (origin, mask, rest), strict=True):
                f.set(cell, f.select(reached, value, f.get(cell)))
            f.set(left, e.apply("-", rest, population(f, mask)))

        self._words(note)
        return self._index(f.get(found[0]), nth_bit(f, f.get(found[1]), f.get(found[2], 0, _WORD)))

    def _words(self, body: Callable[[Value, Value], object]) -> None:
        """Runs the body with the index that bit 0 of each word stands for, and the word's bits that count."""
        f, e = self.f, self.e

        def word(number: Value) -> None:
            passed = e.apply("*", number, constant(_WORD))
            slot = e.apply("+", self._slot, e.apply("*", number, constant(2)))
            mask = self._pair(slot)
            below = f.select(f.truth(number), constant(0), self._skipped)
            above = e.apply("min", e.apply("-", self._reach, passed), constant(_WORD))
            wanted = f.let(f"sub i64 {f.let(f'shl i64 1, {above}')}, {f.let(f'shl i64 1, {below}')}")
            origin = e.apply("+", e.apply("-", self.start, self._skipped), passed)
            body(origin, Value(f.let(f"and i64 {mask}, {wanted}"), 0, 2**_WORD - 1))

        if self.stop.high <= self.start.low:
            return
        if self._whole:
            body(constant(0), self._window(self.start, self.stop))
        elif (length := self._length()).high <= _WORD:
            body(self.start, self._window(constant(0), length))
        else:
            f.loop(e.apply("//", e.apply("+", self._reach, constant(_WORD - 1)), constant(_WORD)), word)

    def _window(self, start: Value, stop: Value) -> Value:
        """Some of the word that begins at the lowest bit, and so may lie across three slots."""
        f, e = self.f, self.e
        held = self._pair(self._slot) if self._reach.high > BITS_PER_SLOT else self._read(self._slot)
        mask = f.let(f"lshr i64 {held}, {self._skipped}")
        if self._reach.high > _WORD:
            third, place = (
                self._read(e.apply("+", self._slot, constant(2))),
                f"sub i64 {_WORD}, {self._skipped}",
            )
            mask = f.let(f"or i64 {mask}, {f.let(f'shl i64 {third}, {f.let(place)}')}")
        wanted = f.let(f"sub i64 {f.let(f'shl i64 1, {stop}')}, {f.let(f'shl i64 1, {start}')}")
        return Value(f.let(f"and i64 {mask}, {wanted}"), 0, 2**stop.high - 1)

    def _pair(self, slot: Value) -> Value:
        e = self.e
        upper = e.apply("<<", self._read(e.apply("+", slot, constant(1))), constant(BITS_PER_SLOT))
        return e.apply("|", self._read(slot), upper)

    def _read(self, slot: Value) -> Value:
        """A slot past the last is masked away, so the last is read in its place."""
        index = self._clamped(slot, constant(0), self._last_slot)
        held = self.f.load(self._storage.indexed(self._first_slot, index))
        return self.e.apply("&", held, constant(_WHOLE_SLOT))
