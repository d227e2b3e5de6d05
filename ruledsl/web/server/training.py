"""Has the table's learned bots made, in a job of their own beside the one that measures."""

from __future__ import annotations

from typing import NamedTuple

from ruledsl.diagnostics import RuledslError
from ruledsl.web.errors import Json
from ruledsl.web.jobs.learning import Learn
from ruledsl.web.jobs.runner import Job
from ruledsl.web.server.workspace import Workspace
from ruledsl.web.table.learned_seat import Subject
from ruledsl.web.table.table import Table


class _Purpose(NamedTuple):
    """What a job was started for."""

    table: Table
    subject: Subject
    names: tuple[str, ...]


class Training:
    """Call it with the workspace locked."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._job: Job | None = None
        self._purpose: _Purpose | None = None

    def start(self) -> None:
        table = self._workspace.host.require()
        if not table.learned_seats:
            raise RuledslError("no learned bot has a seat")
        self.cancel()
        editor, subject, names = self._workspace.editor, table.subject, _names(table)
        self._purpose = _Purpose(table, subject, names)
        self._job = Job(
            Learn(subject.sources, subject.settings, names, editor.folder.root), editor.selection.game
        )

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def tend(self) -> None:
        """Seats finished bots, and starts once one must move. Cancel or an error holds that back."""
        table = self._workspace.host.table
        if self._job is not None and (purpose := self._purpose) is not None:
            outcome = self._job.outcome
            if table is None or table is not purpose.table or purpose.names != _names(table):
                self.cancel()
                self._job = None
            elif outcome is not None and outcome.bots:
                for seat in table.learned_seats:
                    seat.fill(purpose.subject, outcome.bots[seat.name])
                self._job = None
                self._workspace.advance()
            elif outcome is not None and purpose.subject != table.subject:
                self._job = None
        if self._job is None and table is not None and table.waits_for_training:
            self.start()

    def describe(self) -> Json | None:
        if self._job is not None:
            return {key: self._job.describe()[key] for key in ("status", "progress", "error")}
        if (table := self._workspace.host.table) is None or not table.learned_seats:
            return None
        if not all(seat.can_play(table.subject) for seat in table.learned_seats):
            return {"status": "needed"}
        outdated = any(seat.subject != table.subject for seat in table.learned_seats)
        return {"status": "outdated"} if outdated else None


def _names(table: Table) -> tuple[str, ...]:
    return tuple(seat.name for seat in table.learned_seats)
