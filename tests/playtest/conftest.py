import pytest

from tests.playtest.kit import Hosted


@pytest.fixture
def host(tmp_path):
    running = []

    def started(text, *seats, **terms):
        running.append(Hosted(tmp_path / "playtests", text, *seats, **terms))
        return running[-1]

    yield started
    for each in running:
        each.stop()
