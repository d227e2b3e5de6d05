"""`machine/generator.py` as LLVM. A generator is the address of its 64 bits."""

from __future__ import annotations

from ruledsl.machine.generator import GAMMA, MIX_1, MIX_2
from ruledsl.native.writer import Function, Module, Value, bounded, constant

MOST_TICKETS = 2**31


def mix(f: Function, value: Value | str) -> str:
    for shift, factor in ((30, MIX_1), (27, MIX_2)):
        folded = f.let(f"xor i64 {value}, {f.let(f'lshr i64 {value}, {shift}')}")
        value = f.let(f"mul i64 {folded}, {constant(factor)}")
    return f.let(f"xor i64 {value}, {f.let(f'lshr i64 {value}, 31')}")


def derive(f: Function, parent: str, number: Value | int) -> str:
    """One step of `Generator.stream`: from a run to a game, or from a game to a stream."""
    stride = f.let(f"mul i64 {f.let(f'add i64 {number}, 1')}, {constant(GAMMA)}")
    return mix(f, f.let(f"add i64 {parent}, {stride}"))


def ticket(f: Function, generator: str, count: Value) -> Value:
    """`Generator.below` for a count from 1 to `MOST_TICKETS`, except that a count of 1 draws too."""
    again, drawn = f.name(), f.name()
    f.enter(again)
    bits = f.let(f"lshr i64 {mix(f, f.add(generator, constant(GAMMA)))}, 32")
    product = f.let(f"mul nuw i64 {bits}, {count}")
    low = f.let(f"and i64 {product}, {2**32 - 1}")
    if not count.fixed:
        doubtful = f.name()
        f.do(f"br i1 {f.let(f'icmp uge i64 {low}, {count}')}, label %{drawn}, label %{doubtful}, !prof !0")
        f.label(doubtful)
    unfair = f.let(f"urem i64 {2**32}, {count}")
    f.unless(f.let(f"icmp uge i64 {low}, {unfair}"), again, rare=count.fixed)
    f.enter(drawn)
    return bounded(f.let(f"lshr i64 {product}, 32"), 0, count.high - 1)


def below(f: Function, generator: str, count: Value, options: Value | None = None) -> Value:
    """A ticket below `count`; or 0, without drawing, where there is only one of `options`."""
    several = f.compare("slt", constant(1), options or count)
    if several == "false":
        return constant(0)
    if several == "true":
        return ticket(f, generator, count)
    before, after = f.block, f.name()
    f.unless(several, after)
    arrivals = [(constant(0), before), (ticket(f, generator, bounded(count.text, 2, count.high)), f.block)]
    f.enter(after)
    return f.phi(arrivals)


def write_below(module: Module) -> None:
    f = Function(module, "i64 @below(ptr %generator, i64 %wanted)")
    count = f.let(f"call i64 @llvm.smin.i64(i64 %wanted, i64 {MOST_TICKETS})")
    f.do(f"ret i64 {below(f, '%generator', Value(count, high=MOST_TICKETS))}")
    f.finish()
