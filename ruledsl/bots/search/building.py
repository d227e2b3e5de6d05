"""Compiles the native loop with numba, once, and keeps the result in the cache with the games' own code.

numba's own cache would need numba to be imported by every run, which takes longer than most runs do. It
also overlooks a change to any file but one, and fails where no folder can be written.
"""

from __future__ import annotations

import ctypes
import functools
import platform
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruledsl import limits
from ruledsl.bots.search import information_state
from ruledsl.machine import generator, instructions
from ruledsl.machine.interpreter import Status
from ruledsl.native import abi
from ruledsl.native.runtime import cache, jit

_ENTRY = "search"
_SOURCES = (
    "building",
    "determinization",
    "move_history",
    "nodes",
    "primitives",
    "proofs",
    "records",
    "root",
    "simulation",
)
_WRAPPER = """
define i64 @search(i64 %job) {{
%result = alloca i64
%exception = alloca ptr
call i32 @"{}"(ptr %result, ptr %exception, i64 %job)
%done = load i64, ptr %result
ret i64 %done
}}
"""
"""In place of numba's own, which needs Python to report the exceptions that the loop never raises."""
_lock = threading.Lock()
_kept: list[object] = []
"""Whatever owns the machine code."""


def loop() -> Callable[[int], int]:
    """`root.search`, which releases the GIL. Raises `jit.NativeUnavailable` where native code cannot load."""
    with _lock:
        return _loop()


@functools.cache
def _loop() -> Callable[[int], int]:
    jit.require()
    name = _cache_name()
    text = cache.read(name)
    if text is None:
        print("Compiling the bots' search. Allow about 15 s, the first time only.", file=sys.stderr)
        compiled = _compile()
        text = _standing_alone(compiled)
        if text is None:
            return _callable(compiled, compiled.address)
        cache.write(name, text)
    library = jit.Library(text.decode(), quick=False)
    return _callable(library, library.address(_ENTRY))


def _callable(owner: object, address: int) -> Callable[[int], int]:
    _kept.append(owner)
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(address)


def _cache_name() -> str:
    import llvmlite

    sources = (Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8") for name in _SOURCES)
    constants = [
        (name, int(value))
        for names in (
            vars(abi),
            vars(instructions),
            vars(generator),
            vars(information_state),
            Status.__members__,
        )
        for name, value in names.items()
        if isinstance(value, int)
    ]
    setting = repr((llvmlite.__version__, sys.platform, platform.machine(), limits.PLAYERS, constants))
    return cache.key(_ENTRY, setting, *sources)


def _compile() -> Any:
    try:
        import numba
    except (ImportError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise jit.NativeUnavailable(
            f"search bots need numba, which cannot be loaded here: {reason}"
        ) from error
    if numba.core.config.DISABLE_JIT:
        raise jit.NativeUnavailable("search bots need numba, which NUMBA_DISABLE_JIT turns off")
    from ruledsl.bots.search import primitives, root

    with _unoptimised(numba):
        return numba.cfunc("int64(int64)", **primitives.OPTIONS)(root.search)


@contextmanager
def _unoptimised(numba: Any) -> Iterator[None]:
    """`jit` optimises the whole loop once. numba would do each function again for each of its callers."""
    config = numba.core.config
    with numba.core.compiler_lock.global_compiler_lock:
        # Made on first use, with the settings of that moment, and then shared with all other numba code.
        numba.core.registry.cpu_target.target_context.refresh()
        before = config.OPT, config.LOOP_VECTORIZE
        config.OPT, config.LOOP_VECTORIZE = type(config.OPT)(0), False
        try:
            yield
        finally:
            config.OPT, config.LOOP_VECTORIZE = before


def _standing_alone(compiled: Any) -> bytes | None:
    """The loop in LLVM's assembly language; or None if this numba has left it in need of numba's runtime."""
    import llvmlite.binding as llvm

    text = compiled.inspect_llvm() + _WRAPPER.format(compiled.native_name.removeprefix("cfunc."))
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        for value in (*module.functions, *module.global_variables):
            if value.name != _ENTRY and not value.is_declaration:
                value.linkage = "internal"
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
        passes = llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        outside = (
            value.name for value in (*module.functions, *module.global_variables) if value.is_declaration
        )
        return str(module).encode() if all(name.startswith("llvm.") for name in outside) else None
