"""The cache of machine code only ever saves time."""

import os
import time
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest

from ruledsl.bots.search import building
from ruledsl.machine import instructions as c
from ruledsl.native.runtime import cache, jit
from ruledsl.native.runtime.engine import Engine
from ruledsl.native.runtime.machine import Stepper
from tests.native.handmade import program


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda shelf="native": tmp_path / shelf)
    monkeypatch.setattr(jit, "_WORTH_KEEPING", -1)
    return tmp_path / "native"


def stored_by_native_code(number):
    state = array("i", [0] * 4)
    Stepper(Engine(program([c.Entry(), c.Store(c.Load(3), c.Const(number)), c.Over()], slots=4))).advance(
        state
    )
    return state[3]


def test_code_is_compiled_once_and_a_changed_rule_is_compiled_again(monkeypatch):
    assert [stored_by_native_code(5), stored_by_native_code(6)] == [5, 6]
    monkeypatch.setattr(jit, "_compile", None)
    assert [stored_by_native_code(6), stored_by_native_code(5)] == [6, 5]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-40], lambda b: b[:200] + b"\xcc" * 99 + b[299:]]
)
def test_a_damaged_file_is_replaced(folder, damage):
    stored_by_native_code(5)
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert stored_by_native_code(5) == 5
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file, where the folder should be")
    assert stored_by_native_code(5) == 5


def test_the_least_recently_used_files_go(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 2)
    for age, name in enumerate("ab"):
        cache.write(name, b"code")
        os.utime(folder / name, (age, age))
    assert cache.read("a") == b"code"
    cache.write("c", b"code")
    assert sorted(os.listdir(folder)) == ["a", "c"]


@pytest.fixture
def load_loop(monkeypatch):
    """Loads a loop as a new process would. Gives what it returns, and how often numba has been needed."""
    compiled, loop = [], building.Loop("answer", 0, (), "Compiling.")
    monkeypatch.setattr(building, "_compile", lambda which: compiled.append(which) or time.sleep(0.2))
    monkeypatch.setattr(building, "_without_numba", lambda _: b"define i64 @run() {\nret i64 42\n}")
    return lambda: (building._loop.__wrapped__(loop)(), len(compiled))


def test_the_code_of_many_games_does_not_push_out_a_loop(load_loop, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 2)
    assert load_loop() == (42, 1)
    assert [stored_by_native_code(number) for number in range(3)] == [0, 1, 2]
    monkeypatch.setattr(jit, "_compile", None)
    assert load_loop() == (42, 1)


@pytest.mark.skipif(os.name != "posix", reason="elsewhere each compiles its own")
def test_two_that_need_a_loop_at_once_compile_it_once(load_loop):
    with ThreadPoolExecutor(2) as pool:
        both = [pool.submit(load_loop) for _ in range(2)]
    assert [each.result() for each in both] == [(42, 1), (42, 1)]
    assert not list(cache.folder("locks").glob("*"))


def test_a_loop_is_made_without_waiting_for_ever_for_another_process(load_loop, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(building, "_cache_name", lambda which: "stuck")
    with cache.making("stuck"):
        assert load_loop() == (42, 1)
