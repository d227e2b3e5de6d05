"""What differs on Windows and macOS, as far as it can be shown here. `make windows` shows more."""

import io
import ntpath
import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import llvmlite.binding as llvm
import pytest
from packaging.requirements import Requirement

import ruledsl
from ruledsl.bots.learned import weights
from ruledsl.bots.search import building
from ruledsl.cli.terminal import output, streams
from ruledsl.native.runtime import cache, jit, machine
from ruledsl.native.runtime.engine import Engine
from ruledsl.project import files

MACH_O_ARM64 = bytes.fromhex("cffaedfe0c000001")


def test_games_and_bots_compile_for_apple_silicon(monkeypatch):
    texts = []
    for loop in (building.SEARCH, weights._LOOP):
        building.loop(loop)
        texts.append((cache.read(building._cache_name(loop), cache.LOOPS).decode(), jit.Effort.QUICK))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    apple = llvm.Target.from_triple("arm64-apple-darwin")
    monkeypatch.setattr(jit, "_processor", lambda: ("apple-m1", ""))
    monkeypatch.setattr(jit, "_machine", lambda effort: apple.create_target_machine("apple-m1", opt=effort))
    engine = Engine(ruledsl.load("kuhn_poker").program)
    texts += [
        (engine._text(name, (None, None), quick=False), jit.Effort.FULL) for name in ("games", "advance")
    ]
    for text, effort in texts:
        assert jit._compile(text, effort).startswith(MACH_O_ARM64)


def test_an_intel_mac_gets_the_last_libraries_that_have_wheels_for_it():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]

    def allows(name, version, processor):
        mac = {"sys_platform": "darwin", "platform_machine": processor}
        wanted = [each for each in map(Requirement, project["dependencies"]) if each.name == name]
        return all(
            version in each.specifier for each in wanted if not each.marker or each.marker.evaluate(mac)
        )

    assert allows("llvmlite", "0.45.1", "x86_64") and allows("numba", "0.62.1", "x86_64")
    assert not allows("llvmlite", "0.46.0", "x86_64") and not allows("numba", "0.63.0", "x86_64")
    assert allows("llvmlite", "0.46.0", "arm64")


def test_a_path_to_another_drive_is_absolute(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    monkeypatch.setattr(os.path, "abspath", str)
    assert files.way_to("C:/games/pig.rules", "D:/mine") == "C:/games/pig.rules"


@pytest.mark.parametrize(
    ("windows", "given", "typed"),
    [
        (True, "my game.rules", '"my game.rules"'),
        (True, r"C:\a\b.rules", r"C:\a\b.rules"),
        (False, "a b", "'a b'"),
    ],
)
def test_a_suggested_command_has_the_quotes_of_the_shell(monkeypatch, windows, given, typed):
    monkeypatch.setattr(output, "_WINDOWS", windows)
    assert output.quoted(given) == typed


def test_a_pipe_gets_every_letter_whatever_the_code_page(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "cp1252", write_through=True))
    streams.prepare()
    output.say("Гонка")
    assert pipe.getvalue().decode() == "Гонка\n"


def test_a_console_without_escape_codes_is_not_trusted_to_hide_a_hand(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    assert streams.is_capable(terminal)
    monkeypatch.setattr(streams, "escapes_work", lambda: False)
    assert not streams.is_capable(terminal)


def test_a_long_run_is_optimised_though_the_threads_clock_is_coarse(monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    monkeypatch.setattr(jit, "_COARSE_THREAD_CLOCK", True)
    monkeypatch.setattr(machine, "_HARDLY_A_WAIT", -1)
    engine = Engine(ruledsl.load("pig").program)
    assert machine.best_effort(engine, [None, None], 1, range(10**12), 1000) == jit.Effort.FULL


def test_unbuffered_json_that_a_full_disk_cuts_short_is_a_failure(tmp_path):
    full = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (99, 99)); import ruledsl.cli as c; c.main()"
    with (tmp_path / "out.json").open("wb") as out:
        line = [sys.executable, "-B", "-u", "-c", full, "run", "pig", "--seed", "1", "--json"]
        ran = subprocess.run(line, stdout=out, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "error: File too large\n")
