"""A real server on a thread, and a client that speaks to it as the page does."""

import threading
import time

import httpx

from ruledsl.web.server.guard import TOKEN_HEADER
from ruledsl.web.server.listener import Server
from ruledsl.web.server.workspace import Workspace

PATIENCE = 120
"""Seconds before a wait is taken for a hang. A cold cache on a busy machine is slow."""

ENDLESS = """\
game "Endless" for 1 player

table has:
    n: a number from 0 to 9

turn:
    repeat:
        set n to 1
    until n is 9
    end game, drawn
"""

WAITING = """\
game "Waiting" for 2 players

table has:
    pot: a number from 0 to 2

turn:
    let player choose:
        option empty_it:
            set pot to 0
        option raise_it:
            raise pot by 1

rule full when turn ends, if pot is 2:
    end game, won by player
"""

HOP = """\
game "Hop" for 1 player

parameter stride is 2, from 1 to 3

each player has:
    coins: a number from 0 to 99, starting at 0

turn:
    roll 1d2 as pips
    if stride is 3:
        set player's coins to 50
    if stride is 1:
        set player's coins to 70
    if player's coins is above 0:
        end game, won by player
    raise player's coins by pips

invariant not_fifty: every player's coins is not 50
invariant not_seventy: every player's coins is not 70
"""


class Refused(Exception):
    def __init__(self, response):
        super().__init__(response.text)
        self.status, self.details = response.status_code, response.json()


class Client:
    def __init__(self, link):
        self.link = link
        self.address, self.token = link.split("#token=")
        self.port = httpx.URL(self.address).port
        self.http = httpx.Client(
            base_url=self.address,
            headers={TOKEN_HEADER: self.token},
            trust_env=False,
            verify=False,
            timeout=PATIENCE,
            # On a busy machine the server may close an idle connection just as it is used again.
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        self.heard = []
        """The text of every answer."""

    def _answer(self, response):
        self.heard.append(response.text)
        if response.status_code != 200:
            raise Refused(response)
        return response.json()

    def get(self, route="state"):
        return self._answer(self.http.get(f"api/{route}"))

    def post(self, route, **body):
        return self._answer(self.http.post(f"api/{route}", json=body))

    @property
    def table(self):
        return self.get()["table"]

    @property
    def rules(self):
        return self.get()["rules"]

    @property
    def told(self):
        return [event["text"] for event in self.table["events"]]

    def file(self, name):
        return next(file for file in self.rules["files"] if file["id"] == name)

    def edit(self, name, old, new):
        file = self.file(name)
        assert old in file["text"]
        text = file["text"].replace(old, new)
        return self.post("edit", folder=self.rules["folder"], file=name, text=text, over=file["revision"])

    def play(self, do, **terms):
        return self.post("play", do=do, **terms)["table"]

    def sit(self, game, *seats):
        self.post("open", game=game)
        return self.play("seat", seats=seats) if seats else self.table

    def choose(self, *options):
        for option in options:
            self.play("choose", option=str(option), version=self.get()["table_version"])
            table = self.run()
        return table

    def run(self):
        """Lets bots and dice move until nothing does."""
        table, deadline = self.table, time.monotonic() + PATIENCE
        while table["running"]:
            assert time.monotonic() < deadline, "the table never comes to rest"
            table = self.post("step", steps=1000)["table"]
        return table

    def job(self, kind, **terms):
        self.post("job/start", kind=kind, **terms)
        return until(lambda: (job := self.get()["job"])["status"] != "running" and job)


class Sandbox(Client):
    def __init__(self, folder, port=0):
        self.folder = folder
        self._server = Server(Workspace(folder, seed=1), port)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        super().__init__(self._server.link)

    @property
    def job_now(self):
        return self._server._actions.measuring.running

    @property
    def worker(self):
        return self.job_now._worker

    def stop(self):
        self.http.close()
        self._server.stop()
        self._thread.join(PATIENCE)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def facts(table, panel):
    found = next(each for each in table["panels"] if each["name"] == panel)
    return {fact["name"]: fact["value"] for fact in found["facts"]}
