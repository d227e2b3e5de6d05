import platformdirs
import pytest

from tests.cli.conftest import cli  # noqa: F401
from tests.testing.samples import MARCH, WELL


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with the sample games in it. No failure is remembered from outside it."""
    (tmp_path / "well.rules").write_text(WELL, "utf-8")
    (tmp_path / "march.rules").write_text(MARCH, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path
