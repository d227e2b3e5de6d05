"""Learned bots at the table and in a comparison."""

import subprocess

import pytest

import ruledsl
from tests.play.samples import write
from tests.web.kit import until

WORKER = """
from ruledsl.bots.learned import course
from ruledsl.native.runtime import cache
from ruledsl.web.jobs import worker

usual, start = cache.folder, course._Course.__init__
cache.folder = lambda shelf="native": usual(shelf) if shelf != "bots" else cache.Path({cache!r})
course._Course.__init__ = lambda it, game, games, *rest: start(it, game, {games}, *rest)
worker.main()
"""


@pytest.fixture
def budget(monkeypatch, tmp_path):
    """Sets how many games a worker trains for. Its cache cannot be written."""
    popen, cache = subprocess.Popen, tmp_path / "no cache"
    cache.touch()

    def use(games):
        code = WORKER.format(games=games, cache=str(cache))
        monkeypatch.setattr(subprocess, "Popen", lambda line, **rest: popen([line[0], "-c", code], **rest))

    use(40)
    return use


def settled(box):
    return until(
        lambda: (state := box.get()) and (state["training"] or {}).get("status") != "running" and state
    )


def test_a_seat_is_trained_in_a_job_that_can_be_cancelled_and_plays_on_through_an_edit(box, budget):
    budget(10**9)
    assert "learned" in box.sit("race.rules", "human", "learned")["bots"]
    assert box.get()["training"] == {"status": "needed"}
    assert box.choose("walk")["prompt"] == {"kind": "untrained", "player": 2}
    until(lambda: box.get()["training"]["progress"]["share"])
    box.post("training/cancel")
    assert box.get()["training"]["status"] == "cancelled"

    budget(40)
    box.post("training/start")
    assert settled(box)["training"] is None
    assert box.run()["active"] == 1
    assert box.edit("race.rules", "forward by 2", "forward by 3")["training"] == {"status": "outdated"}
    box.choose("walk")
    assert sum(line.startswith("Player 2 chooses") for line in box.told) == 2


def test_a_saved_bot_is_offered_and_must_fit_and_be_in_the_folder(box, folder, budget):
    bot = ruledsl.train(ruledsl.load(folder / "race.rules"), 40)
    bot.save(folder / "race.bot")
    assert box.get("listing")["rules"]["bot_files"] == ["race.bot"]
    box.sit("race.rules", "learned:race.bot", "human")
    assert settled(box)["training"] is None and box.run()["active"] == 2

    box.sit("hands.rules", "learned:race.bot", "learned:race.bot")
    box.run()
    assert "another game" in settled(box)["training"]["error"]

    bot.save(folder.parent / "outside.bot")
    box.sit("race.rules", "learned:../outside.bot", "human")
    box.post("training/start")
    assert "outside the folder" in settled(box)["training"]["error"]
    box.play("seat", seats=["human", "random"])
    assert box.get()["training"] is None


def test_a_comparison_trains_for_each_version(box, folder, budget):
    write(folder, {"race/long.rules": 'variant "Long" of race\nset length to 30\n'})
    result = box.job("compare", variants=["race/long.rules"], games=50, bot="learned")["result"]
    assert result["verdict"] == "50 games of each, by learned bots."
