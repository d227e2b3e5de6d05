"""The native loop's operations that Python lacks: raw memory, calls by address and 64-bit hashing.

The loop allocates nothing, raises nothing and calls no library, so its machine code runs without numba.
Its only arithmetic is what IEEE 754 defines exactly, so it gives the same result on every processor.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from ruledsl.bots.search import records
from ruledsl.machine.generator import GAMMA, MIX_1, MIX_2

_F = TypeVar("_F", bound=Callable[..., Any])
_WORD = ir.IntType(64)
_SQRT = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
_TYPES = {
    ctypes.c_int32: types.int32,
    ctypes.c_int64: types.int64,
    ctypes.c_float: types.float32,
    ctypes.c_double: types.float64,
    records.Int32s: types.CPointer(types.int32),
    records.Int64s: types.CPointer(types.int64),
    records.Floats: types.CPointer(types.float32),
    records.Doubles: types.CPointer(types.float64),
}
_UNIFORM_STEPS = 2**30
OPTIONS = {"_nrt": False, "error_model": "numpy"}


class _Record(types.Record):  # type: ignore[misc]
    """A record that may hold pointers, for which NumPy has no type."""

    @property
    def dtype(self) -> Any:
        return numpy.dtype((numpy.void, self.size))


register_model(_Record)(models.RecordModel)


def native(function: _F, inline: str = "never") -> _F:
    """Makes a function part of the loop. It cannot be called from Python."""
    compile_ = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, inline=inline, **OPTIONS)
    return cast(_F, compile_(function))


def inlined(function: _F) -> _F:
    """`native`, for a function with one caller. numba then optimises its callees one time fewer."""
    return native(function, "always")


def _word(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, types.CPointer | types.Record):
        return builder.ptrtoint(value, _WORD)
    return context.cast(builder, value, kind, types.int64)


def _primitive(result: Any, arguments: int, write: Callable[..., Any]) -> Any:
    """A function whose code `write` makes, from a builder, the result's type and arguments of 64 bits."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = (_word(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        return write(builder, context.get_value_type(result), *words)

    typers = {
        2: lambda typing, a, b: (result(a, b), lower),
        3: lambda typing, a, b, c: (result(a, b, c), lower),
        4: lambda typing, a, b, c, d: (result(a, b, c, d), lower),
        5: lambda typing, a, b, c, d, e: (result(a, b, c, d, e), lower),
    }
    return intrinsic(typers[arguments])


@functools.cache
def record_type(structure: Any) -> Any:
    """numba's type for a structure. One that is a field of another is read by reference."""
    fields = [
        (name, {"type": _TYPES.get(kind) or record_type(kind), "offset": getattr(structure, name).offset})
        for name, kind in structure._fields_
    ]
    record = _Record(fields, ctypes.sizeof(structure), aligned=True)
    # The name goes into every symbol, and would otherwise list every field.
    record.name = structure.__name__
    return record


def element_of(structure: Any, offset: int = 0) -> Any:
    """`(address, index)` to that element of an array of a structure, which begins `offset` bytes on."""
    size = ctypes.sizeof(structure)

    def write(builder: Any, result: Any, address: Any, index: Any) -> Any:
        first = builder.add(address, _WORD(offset))
        return builder.inttoptr(builder.add(first, builder.mul(index, _WORD(size))), result)

    return _primitive(record_type(structure), 2, write)


def pointer_into(array: Any) -> Any:
    """`(address, index)` to the rest of an array, from that index on."""
    return _primitive(_TYPES[array], 2, lambda b, result, at, index: b.gep(b.inttoptr(at, result), [index]))


def _call(builder: Any, result: Any, address: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(_WORD, [_WORD] * len(arguments))
    return builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


def _stride(builder: Any, result: Any, value: Any, steps: Any) -> Any:
    return builder.add(value, builder.mul(steps, _WORD(GAMMA)))


def _scramble(builder: Any, result: Any, value: Any, steps: Any) -> Any:
    value = _stride(builder, result, value, steps)
    for shift, factor in ((30, MIX_1), (27, MIX_2)):
        value = builder.mul(builder.xor(value, builder.lshr(value, _WORD(shift))), _WORD(factor))
    return builder.xor(value, builder.lshr(value, _WORD(31)))


def _square_root(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = context.cast(builder, values[0], signature.args[0], types.float64)
    return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [value.type], _SQRT), [value])


sqrt = intrinsic(lambda typing, value: (types.float64(value), _square_root))
"""numba's own square root would call the C library."""

search_at = element_of(records.Search)
node_at = element_of(records.Node)
step_at = element_of(records.Step)
history_entry_at = element_of(records.HistoryEntry)
arm_at = element_of(records.Arm)
edge_of = element_of(records.Edge, records.NODE_BYTES)
"""`(node, index)` to one of its edges."""

int32s_at = pointer_into(records.Int32s)
call_2 = _primitive(types.int64, 3, _call)
call_3 = _primitive(types.int64, 4, _call)
call_4 = _primitive(types.int64, 5, _call)
"""Calls a function of `abi.py`, whose address comes first."""
times = _primitive(types.int64, 2, lambda builder, result, left, right: builder.mul(left, right))
"""A product that may wrap."""
stride = _primitive(types.int64, 2, _stride)
"""`(state, steps)` to the state of a generator so many draws later."""
scramble = _primitive(types.int64, 2, _scramble)
"""`(state, steps)` to the 64 bits that a generator would give there. It serves as a hash too."""


@native
def below(rng: records.Rng, count: int) -> int:
    """From 0 to `count - 1`, for a count up to 2**31. Its slight bias does a search no harm."""
    rng.state = stride(rng.state, 1)
    drawn: int = (scramble(rng.state, 0) & 0xFFFFFFFF) * count >> 32
    return drawn


@native
def uniform(rng: records.Rng) -> float:
    """From 0 to just under 1."""
    return below(rng, _UNIFORM_STEPS) / _UNIFORM_STEPS
