import platformdirs
import pytest

from ruledsl.native.runtime import cache
from tests.cli.conftest import cli  # noqa: F401
from tests.testing.samples import MARCH, WELL


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with the sample games in it. No failure is remembered from outside it."""
    (tmp_path / "well.rules").write_text(WELL, "utf-8")
    (tmp_path / "march.rules").write_text(MARCH, "utf-8")
    monkeypatch.chdir(tmp_path)
    # Machine code is still shared with the other tests, since some takes half a minute to compile.
    shared = cache.folder().parent
    monkeypatch.setattr(
        cache, "folder", lambda shelf="native": (tmp_path / "cache" if shelf == "bots" else shared) / shelf
    )
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path
