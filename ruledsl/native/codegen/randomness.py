"""`machine/generator.py` as LLVM. A generator is the address of its 64 bits, then the bits of its next draw.

Most branches on a draw are guessed wrong. With its bits worked out a draw ahead, the processor learns of
the next wrong guess without waiting for two multiplications.
"""

from __future__ import annotations

from ruledsl.machine.generator import GAMMA, MIX_1, MIX_2
from ruledsl.native.codegen.writer import Function, Module, Value, bounded, constant

MOST_TICKETS = 2**31
GENERATOR = "[2 x i64]"
_LOW = 2**32 - 1
_PAIR = "{i64, i64}"


def mix(f: Function, value: Value | str) -> str:
    for shift, factor in ((30, MIX_1), (27, MIX_2)):
        folded = f.let(f"xor i64 {value}, {f.let(f'lshr i64 {value}, {shift}')}")
        value = f.let(f"mul i64 {folded}, {constant(factor)}")
    return f.let(f"xor i64 {value}, {f.let(f'lshr i64 {value}, 31')}")


def derive(f: Function, parent: str, number: Value | int) -> str:
    """One step of `Generator.stream`: from a run to a game, or from a game to a stream."""
    stride = f.let(f"mul i64 {f.let(f'add i64 {number}, 1')}, {constant(GAMMA)}")
    return mix(f, f.let(f"add i64 {parent}, {stride}"))


def _step(f: Function, state: Value | str) -> str:
    return f.let(f"add i64 {state}, {constant(GAMMA)}")


def _bits(f: Function, state: str) -> str:
    return f.let(f"lshr i64 {mix(f, state)}, 32")


def set_state(f: Function, generator: str, state: Value | str) -> None:
    f.set(generator, state)
    f.set(f.at(generator, 1, "i64"), _bits(f, _step(f, state)))


def _write_redraw(module: Module) -> None:
    """Draws until a draw is fair. Inlined, these loops would cost LLVM time cubic in their number."""
    f = Function(module, f"internal {_PAIR} @redraw(i64 %state, i64 %count) cold noinline")
    state, unfair = f.cell(Value("%state")), f.let(f"urem i64 {2**32}, %count")
    f.enter("again")
    after = _step(f, f.get(state))
    product = f.let(f"mul nuw i64 {_bits(f, after)}, %count")
    f.set(state, after)
    f.unless(f.let(f"icmp uge i64 {f.let(f'and i64 {product}, {_LOW}')}, {unfair}"), "again")
    half = f.let(f"insertvalue {_PAIR} poison, i64 {after}, 0")
    f.do(f"ret {_PAIR} {f.let(f'insertvalue {_PAIR} {half}, i64 {product}, 1')}")
    f.finish()


def ticket(f: Function, generator: str, count: Value) -> Value:
    """`Generator.below` for a count from 1 to `MOST_TICKETS`, except that a count of 1 draws too."""
    before = f.get(generator)
    state, product = _step(f, before), f.let(f"mul nuw i64 {f.get(f.at(generator, 1, 'i64'))}, {count}")
    surely_fair = constant(2**32 % count.low) if count.fixed else count
    if surely_fair.high:
        f.module.once(_write_redraw)
        usual, doubtful, drawn = f.block, f.name(), f.name()
        fair = f.let(f"icmp uge i64 {f.let(f'and i64 {product}, {_LOW}')}, {surely_fair}")
        f.do(f"br i1 {fair}, label %{drawn}, label %{doubtful}, !prof !0")
        f.label(doubtful)
        pair = f.let(f"call {_PAIR} @redraw(i64 {before}, i64 {count})")
        again = [Value(f.let(f"extractvalue {_PAIR} {pair}, {part}")) for part in (0, 1)]
        f.enter(drawn)
        state, product = (
            f.phi([(Value(first), usual), (second, doubtful)]).text
            for first, second in zip((state, product), again, strict=True)
        )
    set_state(f, generator, state)
    index = f.let(f"lshr i64 {product}, 32")
    f.do(f"call void @llvm.assume(i1 {f.let(f'icmp ult i64 {index}, {count.high}')})")
    return bounded(index, 0, count.high - 1)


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
    generator = f.reserve(GENERATOR)
    set_state(f, generator, f.get("%generator"))
    index = below(f, generator, Value(count, high=MOST_TICKETS))
    f.set("%generator", f.get(generator))
    f.do(f"ret i64 {index}")
    f.finish()
