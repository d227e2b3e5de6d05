"""Vector operations for the native code: on rows of `WIDTH` floats, and on stretches of a state."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ruledsl.bots.learned.native import records
from ruledsl.bots.learned.native.records import LANES, WIDTH
from ruledsl.bots.search.primitives import OPTIONS, element_of, pointer_into, record_type
from ruledsl.bots.search.records import Floats

Row = Any
"""A vector that lives in registers, for which there is no Python type."""
Streams = Any
"""A pointer to 64-bit integers."""
Reals = Any
"""A pointer to floats."""
_F = TypeVar("_F", bound=Callable[..., Any])

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR, _SLOTS = ir.VectorType(_FLOAT, WIDTH), ir.VectorType(_INT, LANES)
_FUSED = ("contract",)


class _RowType(types.Type):  # type: ignore[misc]
    pass


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_ROW, _REAL, _WHOLE, _SAME = _RowType("Row"), types.float32, types.int64, None


_ANNOTATIONS = {
    "int": _WHOLE,
    "float": types.float64,
    "None": types.void,
    "Row": _ROW,
    "Numbers": types.CPointer(types.int32),
    "Streams": types.CPointer(_WHOLE),
    "Reals": types.CPointer(_REAL),
}


def typed(function: _F) -> _F:
    """`native`, compiled at once by its annotations. numba would otherwise compile it for each literal."""
    *arguments, result = (
        _ANNOTATIONS.get(name) or record_type(getattr(records, name))
        for name in function.__annotations__.values()
    )
    compile_ = numba.njit(result(*arguments), no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)
    return cast(_F, compile_(function))


def _operation(result: Any, wanted: tuple[Any, ...], write: Callable[..., Any]) -> Any:
    """A function whose code `write` makes, from a builder and arguments cast to the `wanted` types."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(values, signature.args, wanted, strict=True)
        made = write(builder, *(context.cast(builder, value, was, to or was) for value, was, to in given))
        return context.get_dummy_value() if result is types.void else made

    typers = {
        1: lambda typing, a: (result(a), lower),
        2: lambda typing, a, b: (result(a, b), lower),
        3: lambda typing, a, b, c: (result(a, b, c), lower),
    }
    return intrinsic(typers[len(wanted)])


def _llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT, WIDTH), None))


def _row_at(builder: Any, table: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(table, _VECTOR.as_pointer()), [index])


def _slots_at(builder: Any, state: Any, slot: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(state, [slot]), _SLOTS.as_pointer()), align=4)


def _dot(builder: Any, left: Any, right: Any) -> Any:
    name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
    return _llvm(builder, name, _FLOAT, _FLOAT(0), builder.fmul(left, right), fastmath=("reassoc",))


def _slopes(builder: Any, row: Any, leak: Any) -> Any:
    above = builder.fcmp_ordered(">", row, ir.Constant(_VECTOR, None))
    return builder.select(above, _spread(builder, _FLOAT(1)), _spread(builder, leak))


def _differing(builder: Any, left: Any, right: Any, slot: Any) -> Any:
    lanes = builder.icmp_signed("!=", _slots_at(builder, left, slot), _slots_at(builder, right, slot))
    return builder.zext(builder.bitcast(lanes, ir.IntType(LANES)), ir.IntType(64))


def _masked(builder: Any, target: Any, mask: Any, other: Any) -> None:
    mine, keep, theirs = (_slots_at(builder, each, _INT(0)) for each in (target, mask, other))
    mixed = builder.xor(theirs, builder.and_(builder.xor(mine, theirs), keep))
    builder.store(mixed, builder.bitcast(target, _SLOTS.as_pointer()), align=4)


load = _operation(_ROW, (_SAME, _WHOLE), lambda b, table, at: b.load(_row_at(b, table, at), align=4))
store = _operation(
    types.void, (_SAME, _WHOLE, _ROW), lambda b, table, at, row: b.store(row, _row_at(b, table, at), align=4)
)
spread = _operation(_ROW, (_REAL,), _spread)
"""A row with one number in every place."""
plus = _operation(_ROW, (_ROW, _ROW), lambda b, left, right: b.fadd(left, right, flags=_FUSED))
product = _operation(_ROW, (_ROW, _ROW), lambda b, left, right: b.fmul(left, right, flags=_FUSED))
quotient = _operation(_ROW, (_ROW, _ROW), lambda b, left, right: b.fdiv(left, right))
scaled = _operation(_ROW, (_REAL, _ROW), lambda b, by, row: b.fmul(_spread(b, by), row, flags=_FUSED))
root = _operation(_ROW, (_ROW,), lambda b, row: _llvm(b, f"llvm.sqrt.v{WIDTH}f32", _VECTOR, row))
dot = _operation(_REAL, (_ROW, _ROW), _dot)
slopes = _operation(_ROW, (_ROW, _REAL), _slopes)
"""`(row, leak)` to 1 where the row is above 0, and `leak` elsewhere."""

differing = _operation(_WHOLE, (_SAME, _SAME, _WHOLE), _differing)
"""`(state, other, slot)` to a bit for each of the next `LANES` slots at which the two differ."""
mask_lanes = _operation(types.void, (_SAME, _SAME, _SAME), _masked)
"""`(state, mask, other)` takes from `other` the bits of the first `LANES` slots that the mask lacks."""
lowest_bit = _operation(_WHOLE, (_WHOLE,), lambda b, bits: b.cttz(bits, ir.IntType(1)(0)))
copy_slots = _operation(
    types.void,
    (_SAME, _SAME, _WHOLE),
    lambda b, to, source, count: cgutils.raw_memcpy(b, to, source, count, 4),
)

floats_at = pointer_into(Floats)
slot_at = element_of(records.Slot)
thing_at = element_of(records.Thing)
trait_at = element_of(records.Trait)
related_at = element_of(records.Related)
site_at = element_of(records.Site)
deck_at = element_of(records.Deck)
pile_at = element_of(records.Pile)
feature_at = element_of(records.Feature)
sample_at = element_of(records.Sample)
actor_at = element_of(records.Actor)
ending_at = element_of(records.Ending)
games_at = element_of(records.Games)
shard_at = element_of(records.Shard)
optimiser_at = element_of(records.Optimiser)
census_at = element_of(records.Census)
