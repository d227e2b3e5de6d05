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

from ruledsl.web.errors import Json
from ruledsl.web.jobs.tasks import Outcome, Progress, Task
from ruledsl.web.jobs.timing import duration

_SETTLING_SECONDS = 3
"""How long a step must have run before its pace says how much of it is left."""


class Job:
    """The worker is sent the task, and sends back a stream of `Progress` and then an `Outcome`."""

    def __init__(self, task: Task, game: str) -> None:
        self.task, self.game = task, game
        self.id = time.time_ns() // 1_000
        self._began = self._stage_began = time.monotonic()
        self._ended: float | None = None
        self._progress = Progress("Starting")
        self._outcome: Outcome | None = None
        self._partial: Outcome | None = None
        self._cancelled = False
        self._launch()

    def _launch(self) -> None:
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

    @property
    def so_far(self) -> Outcome | None:
        """The outcome, or the part of it that the worker has sent ahead."""
        return self._outcome if self._outcome and self._outcome.result else self._partial or self._outcome

    @property
    def status(self) -> str:
        return "cancelled" if self._cancelled else "running" if self._outcome is None else "done"

    @property
    def seconds(self) -> float:
        return (self._ended or time.monotonic()) - self._began

    def describe(self) -> Json:
        outcome, so_far, progress = self._outcome, self.so_far, self._progress
        share, spent = progress.share, time.monotonic() - self._stage_began
        left = duration(spent * (1 - share) / share) if share and spent > _SETTLING_SECONDS else None
        return {
            "id": self.id,
            "title": self.task.title,
            "game": self.game,
            "status": self.status,
            "progress": {"doing": progress.doing, "share": share},
            "clock": {"seconds": int(self.seconds), "left": left} if self.status == "running" else None,
            "error": outcome and outcome.error,
            "result": so_far and so_far.result,
        }

    def cancel(self) -> None:
        if self._outcome is not None:
            return
        self._cancelled = True
        if self._worker.poll() is not None:
            return
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._worker.kill()
            else:
                os.killpg(self._worker.pid, signal.SIGKILL)

    def _hear(self, progress: Progress) -> None:
        if not progress.share or progress.share < (self._progress.share or 0):
            self._stage_began = time.monotonic()
        self._progress, self._partial = progress, progress.so_far or self._partial

    def _listen(self) -> None:
        assert self._worker.stdin is not None and self._worker.stdout is not None
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), self._worker:
            # The pipe stays open: the worker takes its closing to mean that the server has gone.
            pickle.dump(self.task, self._worker.stdin)
            self._worker.stdin.flush()
            while isinstance(message := pickle.load(self._worker.stdout), Progress):
                self._hear(message)
            self._ended, self._outcome = time.monotonic(), message
        if self._outcome is None and not self._cancelled:
            self._outcome = Outcome(
                error="The work stopped without a result. The server's terminal may say why."
            )
