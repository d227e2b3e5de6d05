"""Compiles the native loop with numba, once, and keeps the result in the cache with the games' own code.

numba's own cache, which `native/runtime/kernels.py` uses, needs numba in every process. Importing and
starting it was measured at 1.0 s of CPU time, against 0.1 s to load the loop from here, and most runs with
search bots take less than that. So this keeps the LLVM code that numba makes.
"""

from __future__ import annotations

import ctypes
import functools
import importlib
import platform
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ruledsl import limits
from ruledsl.machine import generator, instructions
from ruledsl.machine.interpreter import Status
from ruledsl.native import abi
from ruledsl.native.runtime import cache, jit

_ENTRY = "run"
_lock = threading.Lock()
_owners: list[object] = []
"""Machine code is freed with the object that owns it, so those are kept here."""


class Loop(NamedTuple):
    """A module whose function `run` takes so many integers and gives one."""

    module: str
    arguments: int
    sources: tuple[Path, ...]
    notice: str
    """What to say while it is compiled."""


SEARCH = Loop(
    "ruledsl.bots.search.root",
    1,
    tuple(sorted(Path(__file__).parent.glob("*.py"))),
    "Compiling the bots' search. Allow about 15 s, the first time only.",
)


def loop(which: Loop = SEARCH) -> Callable[..., int]:
    """Its `run`, which releases the GIL. Raises `jit.NativeUnavailable` where native code cannot load."""
    with _lock:
        return _loop(which)


@functools.cache
def _loop(which: Loop) -> Callable[..., int]:
    jit.require()
    name = _cache_name(which)
    if cache.read(name, cache.LOOPS) is None:
        print(which.notice, file=sys.stderr)
    with cache.making(name):
        text = cache.read(name, cache.LOOPS)
        if text is None:
            compiled = _compile(which)
            text = _without_numba(compiled)
            if text is None:
                return _callable(compiled, compiled.address, which)
            cache.write(name, text, cache.LOOPS)
        library = jit.Library(text.decode(), jit.Effort.FULL, cache.LOOPS)
    return _callable(library, library.address(_ENTRY), which)


def _callable(owner: object, address: int, which: Loop) -> Callable[..., int]:
    _owners.append(owner)
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * which.arguments)(address)


def _cache_name(which: Loop) -> str:
    """It covers the source that numba may read, and the constants that the loop takes from elsewhere."""
    import llvmlite

    texts = (path.read_text(encoding="utf-8") for path in which.sources)
    constants = [
        (name, int(value))
        for names in (vars(abi), vars(instructions), vars(generator), vars(limits), Status.__members__)
        for name, value in names.items()
        if isinstance(value, int)
    ]
    setting = repr((llvmlite.__version__, sys.platform, platform.machine(), constants))
    return cache.key(which.module, setting, *texts)


def _compile(which: Loop) -> Any:
    try:
        import numba
    except (ImportError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise jit.NativeUnavailable(
            f"these bots need numba, which cannot be loaded here: {reason}"
        ) from error
    if numba.config.DISABLE_JIT:
        raise jit.NativeUnavailable("these bots need numba, which NUMBA_DISABLE_JIT turns off")
    from ruledsl.bots.search import primitives

    signature = numba.int64(*[numba.int64] * which.arguments)
    return numba.cfunc(signature, **primitives.OPTIONS)(importlib.import_module(which.module).run)


def _without_numba(compiled: Any) -> bytes | None:
    """The loop in LLVM's assembly language; or None if it still needs numba, which then has to run it.

    Only numba's code for reporting exceptions calls into numba and Python. Once all but the entry point is
    internal, LLVM's standard passes prove that the loop raises none, and remove that code.
    """
    import llvmlite.binding as llvm

    with llvm.create_context() as context, llvm.parse_assembly(compiled.inspect_llvm(), context) as module:
        module.get_function(compiled.native_name).name = _ENTRY
        for value in (*module.functions, *module.global_variables):
            if value.name != _ENTRY and not value.is_declaration:
                value.linkage = "internal"
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
        passes = llvm.create_new_module_pass_manager()
        passes.add_ipsccp_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        outside = (
            value.name for value in (*module.functions, *module.global_variables) if value.is_declaration
        )
        return str(module).encode() if all(name.startswith("llvm.") for name in outside) else None
