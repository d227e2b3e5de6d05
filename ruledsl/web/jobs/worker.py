"""The process that carries out one job."""

from __future__ import annotations

import os
import pickle
import sys
import threading

from ruledsl.diagnostics import RuledslError, RulesError
from ruledsl.web.jobs.advice import for_the_page
from ruledsl.web.jobs.tasks import Outcome, Progress, Task, Tell


def main() -> None:
    # Messages use stdout, so anything that a library prints is redirected.
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    task: Task = pickle.load(sys.stdin.buffer)
    # On Windows, importing NumPy waits for any thread that is reading the real stdin (its issue 24290).
    lifeline = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    threading.Thread(target=_end_with_the_server, args=(lifeline,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The server gets priority, to keep typing and play responsive.

    def send(message: Progress | Outcome) -> None:
        pipe.write(pickle.dumps(message))
        pipe.flush()

    send(carry_out(task, send))


def carry_out(task: Task, tell: Tell) -> Outcome:
    try:
        return task.run(tell)
    except RulesError as error:
        return Outcome(error=str(error))
    except RuledslError as error:
        return Outcome(error=for_the_page(str(error)))
    except MemoryError:
        return Outcome(error="There is not enough memory for this.")


def _end_with_the_server(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
