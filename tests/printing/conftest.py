import pytest

from ruledsl.printing import fonts
from tests.cli.conftest import cli, folder  # noqa: F401


@pytest.fixture(autouse=True)
def no_installed_fonts(monkeypatch):
    """So that the results are the same on every machine."""
    monkeypatch.setattr(fonts, "font_folders", list)
