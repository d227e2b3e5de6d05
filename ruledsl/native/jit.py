"""From LLVM's assembly language to machine code that can be called. The only user of llvmlite."""

from __future__ import annotations

import functools
import threading
import time
from typing import Any

from ruledsl.diagnostics import RuledslError
from ruledsl.native import cache

_WORTH_KEEPING = 0.1
"""Seconds of compiling. Anything quicker would only litter the cache."""

_lock = threading.Lock()


class NativeUnavailable(RuledslError):
    """This machine cannot load LLVM, or does not let a process run code that it has made."""


@functools.cache
def _llvm() -> Any:
    try:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        llvm.check_jit_execution()
    except (ImportError, OSError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise NativeUnavailable(f"native code cannot be loaded here: {reason}") from error
    return llvm


def require() -> None:
    """Raises `NativeUnavailable` if there can be no native code."""
    _llvm()


@functools.cache
def _processor() -> tuple[str, str]:
    llvm = _llvm()
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return "", ""


def has_bit_deposit() -> bool:
    name, features = _processor()
    # The first Zen processors have the instruction, but take longer over it than a loop does.
    return "+bmi2" in features.split(",") and name not in ("znver1", "znver2")


def _machine(effort: int) -> Any:
    name, features = _processor()
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(name, features, opt=effort, codemodel="jitdefault", jit=True)


def _optimised(text: str, effort: int, machine: Any, context: Any) -> Any:
    llvm = _llvm()
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    if effort:
        options = llvm.create_pipeline_tuning_options(speed_level=effort)
        options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
    return module


def _object_code(text: str, effort: int) -> bytes:
    llvm = _llvm()
    key = cache.key(text, str((effort, llvm.llvm_version_info, llvm.get_process_triple(), _processor())))
    compiled = cache.read(key)
    if compiled is None:
        started = time.thread_time()
        machine = _machine(effort)
        # A context of its own, since LLVM frees a module's constants only with that.
        with llvm.create_context() as context, _optimised(text, effort, machine, context) as module:
            compiled = bytes(machine.emit_object(module))
        if time.thread_time() - started > _WORTH_KEEPING:
            cache.write(key, compiled)
    return compiled


class Library:
    """Machine code, which stays in memory as long as this does. `effort` is LLVM's level, from 0 to 3."""

    def __init__(self, text: str, effort: int = 2) -> None:
        llvm = _llvm()
        with _lock:
            compiled = _object_code(text, effort)
            self._loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(0))
            self._loader.add_object_file(llvm.ObjectFileRef.from_data(compiled))
            self._loader.finalize_object()

    def address(self, name: str) -> int:
        return int(self._loader.get_function_address(name))
