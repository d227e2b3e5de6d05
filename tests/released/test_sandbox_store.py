"""A store that a release's server wrote opens whole. The dice that are still to come may change."""

import pytest

from tests.released.observing import RELEASES, read
from tests.released.serving import reopened


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def then_and_now(request, tmp_path_factory):
    frozen = read(request.param / "sandbox.json")
    copy = tmp_path_factory.mktemp("store") / "served"
    return frozen["found"], reopened(request.param / "sandbox", copy, frozen["opened"])


def test_it_opens_where_it_was_left(then_and_now):
    then, now = then_and_now
    assert (now["open"], now["trouble"]) == (then["open"], "")


def test_unsaved_text_is_whole(then_and_now):
    then, now = then_and_now
    assert now["unsaved"] == then["unsaved"]


def test_each_line_of_play_has_its_moves_and_position(then_and_now):
    then, now = then_and_now
    for game, parts in then["games"].items():
        for name, part in parts.items():
            assert now["games"][game].get(name) == part, f"{game}: {name}"
