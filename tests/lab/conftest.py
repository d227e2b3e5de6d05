import pytest

from ruledsl.lab.report import sizing
from tests.cli.conftest import cli, folder  # noqa: F401
from tests.lab.samples import SAMPLES


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    """Tests that are about learning or trials ask for them."""
    monkeypatch.setattr(sizing, "TRAINING", 0)
    monkeypatch.setattr(sizing, "MOST_TRIALS", 100)
    monkeypatch.setattr(sizing, "LEAGUE_GAMES", 100)


@pytest.fixture
def samples(folder):  # noqa: F811
    """The current folder, with the lab's sample games in it."""
    for name, text in SAMPLES.items():
        (folder / f"{name}.rules").write_text(text, encoding="utf-8")
    return folder
