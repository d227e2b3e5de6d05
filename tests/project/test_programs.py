"""A game that is loaded again is not compiled again, unless anything about it differs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ruledsl import RuledslError, limits
from ruledsl.compiler.sources import Settings
from ruledsl.native.runtime.engine import Engine
from ruledsl.project import programs
from ruledsl.project.game import Game
from tests.language.kit import one_turn, sources

TEXT = one_turn('say "hello"', "parameter loud is false", players="2 to 3")


def compiled(text=TEXT, players=None, **parameters):
    return Game(sources(text), Settings(players, parameters)).program


def test_only_the_same_texts_and_settings_share_a_program():
    assert compiled(loud=True) is compiled(loud=True)
    others = [compiled(), compiled(players=3), compiled(loud=True), compiled(TEXT.replace("hello", "hi"))]
    assert len(set(others)) == 4
    with pytest.raises(RuledslError):
        compiled(loud=1)


def test_the_least_recently_used_go(monkeypatch):
    monkeypatch.setattr(programs, "_recent", {})
    first, second = compiled(), compiled(players=3)
    monkeypatch.setattr(programs, "ROOM", programs._size(first) * 10)
    assert compiled() is first
    compiled(loud=True)
    assert compiled() is first and compiled(players=3) is not second


def test_many_short_programs_do_not_push_out_a_long_one(monkeypatch):
    monkeypatch.setattr(programs, "_recent", {})
    long = one_turn('say "hello"\n' * 600)
    kept = compiled(long)
    monkeypatch.setattr(programs, "ROOM", 2 * programs._size(kept))
    for number in range(4):
        compiled(TEXT.replace("hello", str(number)))
    assert compiled(long) is kept


def test_threads_that_share_a_program_count_their_own_work():
    def meter():
        return Engine(compiled(), metered=True).meter("advance")

    with ThreadPoolExecutor(1) as pool:
        assert meter() == meter() != pool.submit(meter).result()


def test_a_test_that_changes_a_limit_compiles_afresh(monkeypatch):
    before = compiled()
    monkeypatch.setattr(limits, "WORK", 1000)
    assert compiled() is not before
