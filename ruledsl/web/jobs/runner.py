"""Long work in a process of its own, so that it cannot hold up the page and can be ended at any point."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

from ruledsl.diagnostics import RuledslError
from ruledsl.web.errors import Json
from ruledsl.web.jobs.tasks import Outcome, Progress, Story, Task


class Job:
    """The worker is sent the task, and sends back a stream of `Progress` and then an `Outcome`."""

    def __init__(self, task: Task, game: str) -> None:
        self.task, self.game = task, game
        self._started = time.time_ns() // 1_000_000
        self._progress = Progress("Starting")
        self._outcome: Outcome | None = None
        self._cancelled = False
        # -P keeps the served folder, which may be anyone's, off the path for imports.
        self._worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "ruledsl.web.jobs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def outcome(self) -> Outcome | None:
        return self._outcome

    def describe(self) -> Json:
        outcome, progress = self._outcome, self._progress
        status = "cancelled" if self._cancelled else "running" if outcome is None else "done"
        return {
            "id": self._started,
            "title": self.task.title,
            "game": self.game,
            "status": status,
            "progress": {"doing": progress.doing, "share": progress.share},
            "error": outcome and outcome.error,
            "result": outcome and outcome.result,
        }

    def story(self, number: int) -> Story:
        if self._outcome is None or not 0 <= number < len(self._outcome.stories):
            raise RuledslError("the last job has no such story")
        return self._outcome.stories[number]

    def cancel(self) -> None:
        if self._outcome is not None or self._worker.poll() is not None:
            return
        self._cancelled = True
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._worker.kill()
            else:
                os.killpg(self._worker.pid, signal.SIGKILL)

    def _listen(self) -> None:
        assert self._worker.stdin is not None and self._worker.stdout is not None
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), self._worker:
            # The pipe stays open: the worker takes its closing to mean that the server has gone.
            pickle.dump(self.task, self._worker.stdin)
            self._worker.stdin.flush()
            while isinstance(message := pickle.load(self._worker.stdout), Progress):
                self._progress = message
            self._outcome = message
        if self._outcome is None and not self._cancelled:
            self._outcome = Outcome(
                error="The work stopped without a result. The server's terminal may say why."
            )
