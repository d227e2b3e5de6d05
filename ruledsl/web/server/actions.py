"""What each request does. These run on worker threads, and hold the desk only for short stretches."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import RECORD_BYTES, Record
from ruledsl.project.files import read_text
from ruledsl.project.game import Game
from ruledsl.web.body import Body
from ruledsl.web.editor.folder import RECORDS
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.jobs import studies
from ruledsl.web.jobs.runner import Job
from ruledsl.web.server import filing
from ruledsl.web.table.session import Thought
from ruledsl.web.workspace import Desk

Action = Callable[[Body], Json | None]
"""What it returns goes to the page, beside the state."""

_MOST_STEPS = 100_000


class Actions:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.job: Job | None = None
        self._lock = threading.RLock()
        self._thinking = threading.Lock()
        self._thought: tuple[Thought, int] | None = None
        """A bot's last thought, and the version of the table that it is about."""
        self.reading: dict[str, Action] = {
            "state": self._held(self._refresh),
            "listing": self._held(lambda body: desk.refresh(listing=True)),
            "check": self._check,
            "records": self._records,
        }
        brief = {
            "open": self._open,
            "select": self._select,
            "edit": self._edit,
            "save": self._save,
            "discard": self._discard,
            "game": self._game,
            "variant": self._variant,
            "play": self._play,
            "record/save": self._save_record,
            "job/start": self._start_job,
            "job/cancel": self._cancel_job,
        }
        self.writing: dict[str, Action] = {name: self._held(action) for name, action in brief.items()}
        self.writing |= {"step": self._step, "record/open": self._open_record, "job/story": self._open_story}

    def state(self, rules_known: int | None, table_known: int | None) -> Json:
        """It follows every action."""
        with self._lock:
            if self._thought is not None and self._thought[1] != self.desk.table_version:
                self._thought[0].abandon()
            job = self.job and self.job.describe()
            # A result belongs to its game. Work that is going on can be cancelled from anywhere.
            if job and job["status"] != "running" and job["game"] != self.desk.selection.game:
                job = None
            return {**self.desk.state(rules_known, table_known), "job": job}

    def close(self) -> None:
        if self.job is not None:
            self.job.cancel()
        if self._thought is not None:
            self._thought[0].abandon()
        with self._lock:
            self.desk.close()

    def _held(self, action: Action) -> Action:
        def holding(body: Body) -> Json | None:
            with self._lock:
                return action(body)

        return holding

    # --- Rules --------------------------------------------------------------------------------------

    def _refresh(self, body: Body) -> None:
        self.desk.refresh()

    def _check(self, body: Body) -> Json:
        with self._lock:
            book, version = self.desk.book, self.desk.rules_version
        return {"checked": version, "diagnostics": book.check()}

    def _open(self, body: Body) -> None:
        self.desk.open(body.get("game", str))

    def _select(self, body: Body) -> None:
        self.desk.select(body.texts("variants"), body.parameters(), body.optional("players", int))

    def _edit(self, body: Body) -> Json:
        if body.get("folder", str) != str(self.desk.folder.root):
            raise Conflict("folder", "This address now serves another folder. Reload the page.")
        file = body.get("file", str)
        saved = self.desk.drafts.edit(file, body.get("text", str), body.get("over", str))
        self.desk.reload()
        return {"revision": saved}

    def _save(self, body: Body) -> Json:
        file = body.get("file", str)
        if file not in (*self.desk.book.files.values(), *self.desk.drafts.files):
            raise RuledslError(f"{file} is not open")
        game = self.desk.selection.game
        saved = filing.save(self.desk, file, body.optional("name", str), body.optional("over", str))
        if self.job is not None and self.job.game == game:
            self.job.game = self.desk.selection.game
        return {"file": saved}

    def _discard(self, body: Body) -> None:
        self.desk.discard(body.get("file", str))

    def _game(self, body: Body) -> Json:
        return {"file": filing.new_game(self.desk, body.get("title", str))}

    def _variant(self, body: Body) -> Json:
        return {"file": filing.new_variant(self.desk, body.get("title", str))}

    # --- Play ---------------------------------------------------------------------------------------

    def _play(self, body: Body) -> None:
        sitting = self.desk.table(body.optional("version", int))
        match body.get("do", str):
            case "choose":
                self.desk.table(body.get("version", int)).choose(body.get("option", str))
            case "resume":
                sitting.resume()
            case "undo":
                sitting.undo()
            case "go":
                sitting.go_to(body.get("position", int))
            case "line":
                sitting.switch(body.get("line", int))
            case "restart":
                sitting.begin()
            case "seat":
                sitting.seat(body.texts("seats"))
            case "look":
                sitting.look(body.optional("player", int))
            case "reveal":
                sitting.reveal = body.get("on", bool)
            case "force":
                sitting.forcing = body.get("on", bool)
            case other:
                raise RuledslError(f"'{other}' is not something to do at the table")
        self.desk.played()

    def _step(self, body: Body) -> None:
        """A bot thinks with the desk free. If anything happens at the table meanwhile, it gives up."""
        steps = body.number("steps", 1, _MOST_STEPS)
        with self._thinking:
            with self._lock:
                sitting = self.desk.table()
                if not sitting.running or not self.desk.played(steps):
                    return
                thought, version = self._thought = sitting.thought(), self.desk.table_version
            value = thought.conclude()
            with self._lock:
                if version == self.desk.table_version:
                    sitting.line.play(value)
                    self.desk.played()

    # --- Records and jobs ---------------------------------------------------------------------------

    def _records(self, body: Body) -> Json:
        return {"records": self.desk.folder.records()}

    def _save_record(self, body: Body) -> Json:
        return {"file": filing.save_record(self.desk, body.get("name", str))}

    def _open_record(self, body: Body) -> None:
        """From the served folder, or with `text`, from anywhere that the browser was pointed."""
        file, text = body.get("file", str), body.optional("text", str)
        if text is None:
            text = read_text(self.desk.folder.path(file, RECORDS), file, RECORD_BYTES)
        record = Record.from_json(text, file)
        match = record.replay()
        with self._lock:
            filing.open_record(self.desk, record, match)

    def _start_job(self, body: Body) -> None:
        self.desk.refresh()
        task = studies.prepare(self.desk, body)
        self._cancel_job(body)
        self.job = Job(task, self.desk.selection.game)

    def _cancel_job(self, body: Body) -> None:
        if self.job is not None:
            self.job.cancel()

    def _open_story(self, body: Body) -> None:
        if self.job is None:
            raise RuledslError("no job has been run")
        story = self.job.story(body.get("story", int))
        game = Game(story.sources, story.settings)
        with self._lock:
            sitting = self.desk.stage(game, story.moves, story.position, story.scenario)
            sitting.reveal, sitting.story = True, story.caption
            self.desk.reload()
