"""The scheduler and the local executors, on workloads that play no game."""

import os
import subprocess
import sys
import threading
import time

import pytest

from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Job, Scheduler

PATIENCE = 60


class Listing:
    """Gives back the indices that it is asked for, after calling `before`."""

    def __init__(self, before=lambda games, token: None, thread_safe=True):
        self.before, self.thread_safe = before, thread_safe

    def prepare(self):
        pass

    def play(self, games, token):
        self.before(games, token)
        return list(games)


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("total", [None, 5_010])
def test_every_game_comes_back_once_and_in_order(jobs, total):
    one, other = Listing(), Listing()
    asked = [Job("a", one, range(5_000)), Job("none", one, range(0)), Job("b", one, range(7, 10))]
    asked.append(Job("c", other, range(7)))
    with executors.threads(jobs) as executor:
        parts = list(Scheduler(executor).run(asked, total=total))
    assert [(part.key, game) for part in parts for game in part.result] == [
        (job.key, game) for job in asked for game in job.games
    ]
    assert len(parts) < 1_000


def test_a_later_exception_waits_for_the_games_before_it():
    raised = threading.Event()

    def before(games, token):
        if 0 in games:
            assert raised.wait(PATIENCE)
            time.sleep(0.05)
        elif 1 in games:
            raised.set()
            raise LookupError

    seen = []
    with executors.threads(2) as executor, pytest.raises(LookupError):
        for part in Scheduler(executor).run([Job(None, Listing(before), range(9))]):
            seen += part.result
    assert seen == [0]


def test_cancelling_reaches_a_batch_that_is_under_way():
    started, stopped = threading.Event(), threading.Event()

    def before(games, token):
        started.set()
        deadline = time.monotonic() + PATIENCE
        while not token.is_cancelled() and time.monotonic() < deadline:
            time.sleep(0.001)
        stopped.set()

    with executors.threads(1) as executor:
        wake = CancelToken(started.is_set).check
        with pytest.raises(Cancelled):
            list(Scheduler(executor).run([Job(None, Listing(before), range(1))], wake))
        assert stopped.wait(PATIENCE / 2)


def test_work_that_is_not_thread_safe_never_runs_ahead_of_its_caller():
    played = []
    workload = Listing(lambda games, token: played.append((threading.get_ident(), games)), thread_safe=False)
    with executors.threads(4) as executor:
        next(Scheduler(executor).run([Job(None, workload, range(100))]))
    assert played == [(threading.get_ident(), range(1))]


FORKING = """
import os
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Job, Scheduler

class Where:
    thread_safe = True
    def prepare(self): pass
    def play(self, games, token): return [(game, os.getpid()) for game in games]

where = Where()
with executors.processes(where, 2) as executor:
    parts = Scheduler(executor).run([Job(None, where, range(500))])
    played = [each for part in parts for each in part.result]
print([game for game, _ in played] == list(range(500)), os.getpid() in {pid for _, pid in played})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_processes_give_the_same_order():
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", FORKING]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=env)
    assert (ran.stdout, ran.stderr) == ("True False\n", "")
