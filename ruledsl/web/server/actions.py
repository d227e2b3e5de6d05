"""What each request does. These run on worker threads, and lock the workspace only briefly."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import RECORD_BYTES, Record
from ruledsl.project.files import read_text
from ruledsl.project.starters import DEFAULT, starters
from ruledsl.web.body import Body
from ruledsl.web.editor.assistant import Assistant
from ruledsl.web.editor.folder import RECORDS
from ruledsl.web.editor.help import pages, search
from ruledsl.web.editor.rules_json import file_json
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.server import file_actions
from ruledsl.web.server.measuring import Measuring
from ruledsl.web.server.playtests import Playtests
from ruledsl.web.server.training import Training
from ruledsl.web.server.workspace import Workspace
from ruledsl.web.table.bot_search import BotSearch

Action = Callable[[Body], Json | None]
"""What it returns goes to the page, beside the state."""

_MOST_STEPS = 100_000


class Actions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.measuring = measuring = Measuring(workspace)
        self.training = Training(workspace)
        self.playtests = Playtests(workspace)
        self._lock = threading.RLock()
        self._searching = threading.Lock()
        self._search: tuple[BotSearch, int] | None = None
        """A bot's last search, and the version of the table that it is about."""
        self.reading: dict[str, Action] = {
            "state": self._locked(self._refresh),
            "listing": self._locked(lambda body: workspace.refresh(rescan=True)),
            "check": self._check,
            "records": self._records,
            "starters": self._starters,
            "help": lambda body: {"contents": pages.contents()},
            "playtests": self._locked(self.playtests.describe),
        }
        brief = {
            "open": self._open,
            "select": self._select,
            "edit": self._edit,
            "file": lambda body: {"described": file_json(workspace.editor, self._file(body))},
            "bring": lambda body: workspace.bring(self._file(body)),
            "save": self._save,
            "discard": self._discard,
            "game": self._game,
            "variant": self._variant,
            "play": self._play,
            "record/save": self._save_record,
            "job/start": measuring.start,
            "job/cancel": lambda body: measuring.cancel(),
            "job/show": measuring.show,
            "job/estimate": measuring.estimate,
            "job/page": measuring.page,
            "job/place": measuring.place,
            "job/story": measuring.open_story,
            "job/scenario": measuring.add_scenario,
            "job/remedy": measuring.try_remedy,
            "settings/keep": lambda body: workspace.keep_settings(),
            "settings/restore": lambda body: workspace.restore_settings(),
            "playtest/start": self.playtests.start,
            "playtest/stop": self.playtests.stop,
            "training/start": lambda body: self.training.start(),
            "training/cancel": lambda body: self.training.cancel(),
        }
        self.writing: dict[str, Action] = {name: self._locked(action) for name, action in brief.items()}
        self.writing |= {"step": self._step, "record/open": self._open_record}
        self.writing |= {
            "help/page": lambda body: {"page": pages.page(body.get("page", str)).as_json()},
            "help/search": lambda body: {"found": search.search(body.get("words", str))},
        }
        self.writing |= Assistant(lambda: workspace.editor.book).routes

    def state(self, rules_known: int | None, table_known: int | None) -> Json:
        """Sent to the page after every action."""
        with self._lock:
            self.training.tend()
            if self._search is not None and self._search[1] != self.workspace.host.version:
                self._search[0].cancel()
            return {
                **self.workspace.state(rules_known, table_known),
                **self.measuring.describe(),
                "training": self.training.describe(),
            }

    def close(self) -> None:
        self.training.cancel()
        self.measuring.cancel()
        if self._search is not None:
            self._search[0].cancel()
        with self._lock:
            self.playtests.close()
            self.workspace.close()

    def _locked(self, action: Action) -> Action:
        def locked(body: Body) -> Json | None:
            with self._lock:
                return action(body)

        return locked

    # --- Rules --------------------------------------------------------------------------------------

    def _refresh(self, body: Body) -> None:
        self.workspace.refresh()

    def _check(self, body: Body) -> Json:
        with self._lock:
            book, version = self.workspace.editor.book, self.workspace.editor.version
        return {"checked": version, "diagnostics": book.check()}

    def _open(self, body: Body) -> None:
        self.workspace.open(body.get("game", str))

    def _file(self, body: Body) -> str:
        """The page may not have heard yet that the file has another id. `seen` is the version that it has."""
        editor = self.workspace.editor
        return editor.whereabouts.follow(
            body.get("file", str), body.optional("seen", int) or editor.version + 1
        )

    def _select(self, body: Body) -> None:
        if body.optional("game", str) not in (None, self.workspace.editor.selection.game):
            raise Conflict("behind", "Another game has been opened.")
        self.workspace.select(body.texts("variants"), body.parameters(), body.optional("players", int))

    def _edit(self, body: Body) -> Json:
        if body.get("folder", str) != str(self.workspace.editor.folder.root):
            raise Conflict("folder", "This address now serves another folder. Reload the page.")
        editor, file = self.workspace.editor, self._file(body)
        saved = editor.edit(file, body.get("text", str), body.get("over", str), body.optional("parcel", str))
        self.workspace.reload()
        return {"revision": saved, "described": file_json(editor, file)}

    def _save(self, body: Body) -> Json:
        editor, file = self.workspace.editor, self._file(body)
        if file not in (*editor.book.files.values(), *editor.drafts.files):
            raise RuledslError(f"{file} is not open")
        saved = file_actions.save(
            self.workspace, file, body.optional("name", str), body.optional("over", str)
        )
        return {"file": saved}

    def _discard(self, body: Body) -> None:
        self.workspace.discard(self._file(body))

    def _game(self, body: Body) -> Json:
        title, page = body.get("title", str), body.optional("page", str)
        if page is None:
            return {
                "file": file_actions.new_game(self.workspace, title, body.optional("kind", str) or DEFAULT)
            }
        example = pages.page(page).game(body.get("example", int))
        return {"file": file_actions.game_from_example(self.workspace, title, example)}

    def _starters(self, body: Body) -> Json:
        return {
            "starters": [
                {"kind": it.kind, "title": it.title, "about": it.about} for it in starters().values()
            ]
        }

    def _variant(self, body: Body) -> Json:
        return {"file": file_actions.new_variant(self.workspace, body.get("title", str))}

    # --- Play ---------------------------------------------------------------------------------------

    def _play(self, body: Body) -> None:
        table = self.workspace.host.require(body.optional("version", int))
        match body.get("do", str):
            case "choose":
                self.workspace.host.require(body.get("version", int)).choose(body.get("option", str))
            case "resume":
                table.resume()
            case "back":
                table.step_back()
            case "undo":
                table.undo()
            case "go":
                table.go_to(body.get("position", int))
            case "line":
                table.switch(body.get("line", int))
            case "restart":
                table.begin()
            case "seat":
                table.seat(body.texts("seats"))
            case "look":
                table.device.pass_to(body.optional("player", int))
            case "reveal":
                table.device.reveal = body.get("on", bool)
            case "force":
                table.forcing = body.get("on", bool)
            case other:
                raise RuledslError(f"'{other}' is not something to do at the table")
        self.workspace.advance()

    def _step(self, body: Body) -> None:
        """A bot searches with the workspace unlocked. Any change to the table meanwhile cancels it."""
        steps = body.number("steps", 1, _MOST_STEPS)
        with self._searching:
            with self._lock:
                table = self.workspace.host.require()
                if not table.running or not self.workspace.advance(steps):
                    return
                search, version = self._search = BotSearch(table.session), self.workspace.host.version
            value = search.run()
            with self._lock:
                if version == self.workspace.host.version:
                    table.session.apply(value)
                    self.workspace.advance()

    # --- Records ------------------------------------------------------------------------------------

    def _records(self, body: Body) -> Json:
        return {"records": self.workspace.editor.folder.records()}

    def _save_record(self, body: Body) -> Json:
        return {"file": file_actions.save_record(self.workspace, body.get("name", str))}

    def _open_record(self, body: Body) -> None:
        """From the served folder, or with `text`, from anywhere that the browser was pointed."""
        file, text = body.get("file", str), body.optional("text", str)
        if text is None:
            text = read_text(self.workspace.editor.folder.path(file, RECORDS), file, RECORD_BYTES)
        record = Record.from_json(text, file)
        match = record.replay()
        with self._lock:
            file_actions.open_record(self.workspace, record, match)
