"""Runs `ruledsl serve` in a process of its own, and speaks to it as the page does.

The routes are no public interface. If they change, change this file, and never the frozen store.
"""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx

import ruledsl
from tests.released.observing import outcome, read

STORE = ".ruledsl-sandbox"
PATIENCE = 120
"""Seconds before a wait is taken for a hang."""


def environment():
    """A child process must run the same ruledsl as this one, whichever is installed."""
    return {**os.environ, "PYTHONPATH": str(Path(ruledsl.__file__).parents[1])}


class Page:
    def __init__(self, http, folder, process):
        self.http, self.folder, self.process = http, folder, process

    def state(self):
        return self._answer(self.http.get("api/state"))

    def post(self, route, **body):
        return self._answer(self.http.post(f"api/{route}", json=body))

    def _answer(self, response):
        assert response.status_code == 200, response.text
        return response.json()

    def settle(self):
        """Lets the replay, the bots and the dice go on until a person is asked."""
        table = self.state()["table"]
        for _ in range(1000):
            if not table["running"]:
                return table
            table = self.post("step", steps=1000)["table"]
        raise AssertionError("the table never comes to rest")

    def position(self):
        """The moves come from a saved record, as the page itself is not told the secret ones."""
        table = self.settle()
        path = self.folder / self.post("record/save", name="seen")["file"]
        record, match = read(path), ruledsl.Record.read(path).replay()
        path.unlink()
        return {
            **{
                key: table[key] for key in ("title", "seats", "turn", "position", "length", "parted", "lines")
            },
            "asked": [table["prompt"]["kind"], table["active"]],
            "options": [option["name"] for option in table["prompt"]["options"]],
            "moves": "; ".join(
                f"{each.get('player', 'draw')} {each['option']}" for each in record["choices"]
            ),
            "outcome": outcome(match, record["players"]),
        }


@contextmanager
def serving(folder, *arguments):
    command = [sys.executable, "-m", "ruledsl", "serve", "--port", "0", "--no-browser", *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment(), text=True, stdout=subprocess.PIPE
    ) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            links = (re.search(r"(http://\S+)#token=(\S+)", line) for line in process.stdout)
            link = next(filter(None, links), None)
            assert link, "the server ended without giving its link"
            headers = {"x-ruledsl-token": link[2]}
            with httpx.Client(base_url=link[1], headers=headers, trust_env=False, timeout=PATIENCE) as http:
                yield Page(http, folder, process)
        finally:
            watchdog.cancel()
            process.kill()


def reopened(frozen, folder, games):
    """What a server finds in a copy of a served folder: unsaved text, and each line of play of `games`."""
    shutil.copytree(frozen, folder)
    with serving(folder) as page:
        first = page.state()
        found = {
            "open": first["rules"]["selection"]["game"],
            "trouble": first["trouble"],
            "unsaved": dict.fromkeys(sorted(first["rules"]["unsaved"])),
            "games": {},
        }
        for game in games:
            rules = page.post("open", game=game)["rules"]
            found["unsaved"] |= {
                file["id"]: file["text"] for file in rules["files"] if file["id"] in found["unsaved"]
            }
            # A bundled game is not frozen, so only its unsaved text is compared.
            if (folder / game).exists():
                found["games"][game] = _lines(page, rules)
    return found


def _lines(page, rules):
    chosen = {key: rules["selection"][key] for key in ("variants", "parameters", "players")}
    found = {"selection": chosen, "playable": rules["playable"], "on the table": page.position()}
    for number in range(len(found["on the table"]["lines"])):
        # The line that is left goes to the end of the list, so the next is always the first.
        page.post("play", do="line", line=0)
        found[f"other line {number + 1}"] = page.position()
    if chosen["players"]:
        page.post("select", **{**chosen, "players": None})
        found["with the fewest players"] = page.position()
    return found
