import threading
from types import SimpleNamespace

import pytest

from ruledsl.web.jobs import runner, worker
from ruledsl.web.table import table as table_module
from tests.play.samples import BIDS, HANDS, RACE, write
from tests.web.kit import PATIENCE, Sandbox


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "served", {"race.rules": RACE, "bids.rules": BIDS, "hands.rules": HANDS})
    return tmp_path / "served"


@pytest.fixture
def start(folder, monkeypatch):
    """Starts a server, and stops any that came before it."""
    # How far one request gets must not depend on how busy the machine is.
    monkeypatch.setattr(table_module, "_SLICE", PATIENCE)
    running = []

    def started():
        port = running[0].port if running else 0
        if running:
            running.pop().stop()
        running.append(Sandbox(folder, port))
        return running[0]

    yield started
    for each in running:
        each.stop()


@pytest.fixture
def no_worker(monkeypatch):
    """Jobs run on a thread, which saves starting Python for each. While `hold` is set, they never end."""
    control = SimpleNamespace(hold=False)

    def work(job):
        try:
            job._outcome = worker.carry_out(job.task, job._hear)
        finally:
            job._outcome = job._outcome or worker.Outcome(error="The job crashed.")

    def launch(job):
        job._worker = SimpleNamespace(poll=lambda: 0)
        if not control.hold:
            threading.Thread(target=work, args=[job], daemon=True).start()

    monkeypatch.setattr(runner.Job, "_launch", launch)
    return control


@pytest.fixture
def box(start):
    started = start()
    started.sit("race.rules")
    return started
