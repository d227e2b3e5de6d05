import pytest

from tests.cli.conftest import cli, folder  # noqa: F401
from tests.lab.samples import SAMPLES


@pytest.fixture
def samples(folder):  # noqa: F811
    """The current folder, with the lab's sample games in it."""
    for name, text in SAMPLES.items():
        (folder / f"{name}.rules").write_text(text, encoding="utf-8")
    return folder
