"""From LLVM's assembly language to machine code that can be called. The only user of llvmlite."""

from __future__ import annotations

import functools
import sys
import time
from enum import IntEnum
from typing import Any

from ruledsl.diagnostics import RuledslError
from ruledsl.native.runtime import cache

_COARSE_THREAD_CLOCK = sys.platform == "win32"
_WORTH_KEEPING = 0.1
"""Seconds of compiling. Anything quicker would only litter the cache."""
_SECONDS_A_LINE = (10e-6, 35e-6, 170e-6)
"""For each `Effort`."""
_DOUBLING_LINES = 70_000
"""In code of this size, each line takes twice as long to compile."""


class Effort(IntEnum):
    """How hard LLVM works. The number is its level of code generation."""

    QUICK = 0
    """About a tenth of the time to compile, and several times as long to run."""
    POLISHED = 1
    """Quick code that keeps values in registers, and whose helpers and functions are optimised."""
    FULL = 2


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


def busy_seconds() -> float:
    """A clock for short spells of this thread's work. Windows counts a thread's own time in 16 ms steps."""
    return time.perf_counter() if _COARSE_THREAD_CLOCK else time.thread_time()


def has_bit_deposit() -> bool:
    name, features = _processor()
    # The first Zen processors have the instruction, but take longer over it than a loop does.
    return "+bmi2" in features.split(",") and name not in ("znver1", "znver2")


def _machine(effort: Effort) -> Any:
    name, features = _processor()
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(name, features, opt=int(effort), codemodel="jitdefault", jit=True)


def _optimise(module: Any, machine: Any) -> None:
    llvm = _llvm()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # Loops are over a few players or pieces. Unrolling them makes indices constant, and vectors gain nothing.
    options.loop_unrolling, options.loop_vectorization = True, False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _compile(text: str, effort: Effort) -> bytes:
    llvm, machine = _llvm(), _machine(effort)
    # A context of its own, since LLVM frees a module's constants only with that.
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        if effort != Effort.QUICK:
            _optimise(module, machine)
        return bytes(machine.emit_object(module))


def _key(text: str, effort: Effort) -> str:
    llvm = _llvm()
    return cache.key(
        text, str((int(effort), llvm.llvm_version_info, llvm.get_process_triple(), _processor()))
    )


def seconds_for_lines(lines: int, effort: Effort) -> float:
    """A rough forecast of the time to compile."""
    return lines * _SECONDS_A_LINE[effort] * (1 + lines / _DOUBLING_LINES)


def seconds_to_compile(text: str, effort: Effort) -> float:
    """The same for some code. It is 0 for code that is in the cache."""
    return 0 if cache.read(_key(text, effort)) else seconds_for_lines(text.count("\n"), effort)


class Library:
    """Machine code, which stays in memory as long as this does."""

    def __init__(self, text: str, effort: Effort, shelf: str = "native") -> None:
        self.effort = effort
        llvm, key = _llvm(), _key(text, effort)
        compiled = cache.read(key, shelf)
        if compiled is None:
            started = busy_seconds()
            compiled = _compile(text, effort)
            if busy_seconds() - started > _WORTH_KEEPING:
                cache.write(key, compiled, shelf)
        self._loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(Effort.QUICK))
        self._loader.add_object_file(llvm.ObjectFileRef.from_data(compiled))
        self._loader.finalize_object()

    def address(self, name: str) -> int:
        return int(self._loader.get_function_address(name))
