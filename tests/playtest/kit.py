"""Small games for playtests, a table without a server, and one on a thread with clients for its links."""

import json
import threading
from functools import cache

import httpx

from ruledsl.bots import registry
from ruledsl.web.body import Body
from ruledsl.web.playtest.actions import act
from ruledsl.web.playtest.app import KEY_HEADER
from ruledsl.web.playtest.keeping import KeptTable, blank_record
from ruledsl.web.playtest.reach import Reach
from ruledsl.web.playtest.seat_json import seat_json
from ruledsl.web.playtest.server import PlaytestServer
from ruledsl.web.playtest.table import PlaytestTable
from tests.play.samples import game_of
from tests.web.kit import PATIENCE

AUCTION = """\
game "Auction" for 2 to 4 players

deck coins:
    coin: 1 copy for each value from 1 to 3

each player has:
    hand: a pile of coins, starting full, seen by owner
    spent: a pile of coins, seen by all
    bid: a card of coins, or none, reset each round
    points: a number from 0 to 9, starting at 0

round:
    secretly for each player:
        let player choose a card in player's hand as player's bid, asking "What do you bid?"
    for each player:
        raise player's points by player's bid's value
        put player's bid into player's spent

rule finish when round ends, if every player's hand's size is 1:
    end game, won by the player with the highest points, shared if tied
"""

compiled = cache(game_of)


def bots_of(game, seats):
    return [None if name == "human" else registry.named(game, name) for name in seats]


class Table(PlaytestTable):
    """Spoken to as a page does, with no server between."""

    def __init__(self, text, *seats, seed=1, saved=None):
        self._given = text, seats, seed
        game = compiled(text, len(seats))
        super().__init__(game, blank_record(game, seats, seed), bots_of(game, seats), saved)

    def restarted(self):
        text, seats, seed = self._given
        return Table(text, *seats, seed=seed, saved=json.loads(json.dumps(self.saved())))

    def page(self, player):
        return json.loads(json.dumps(seat_json(self, player)))

    def send(self, sender, **body):
        act(self, sender, Body(json.dumps(body).encode()))

    def move(self, player, option=None, do="choose"):
        self.send(player, do=do, ticket=self.page(player)["own"]["ticket"], option=str(option))
        self.settle()

    def settle(self):
        while self.running:
            self.step()

    def ask_to_undo(self, player):
        own = self.page(player)["own"]
        self.send(player, do="undo", ticket=own["ticket"], number=own["undo"])


class Seat:
    def __init__(self, link):
        self.link = link
        address, self.key = link.split("#key=")
        self.http = httpx.Client(
            base_url=address.removesuffix("host.html"),
            headers={KEY_HEADER: self.key},
            trust_env=False,
            verify=False,
            timeout=PATIENCE,
        )
        self.digest = ""

    def look(self):
        self.digest = ""
        return self.wait()

    def wait(self):
        """For the next change."""
        news = self.http.get("api/news", params={"seen": self.digest}).json()
        self.digest = news["digest"]
        return news["table"]

    def send(self, **body):
        return self.http.post("api/act", content=json.dumps(body))

    def choose(self, option):
        ticket = self.look()["own"]["ticket"]
        self.send(do="choose", ticket=ticket, option=option).raise_for_status()


class Hosted:
    """As `ruledsl host` does, it goes on with an unfinished table in the folder."""

    def __init__(self, folder, text, *seats, reach=None, seed=1):
        game = compiled(text, len(seats))
        blank = blank_record(game, seats, seed)
        self.kept = KeptTable.unfinished(folder, blank, 0) or KeptTable.new(folder, "game", blank)
        self.server, self.told = PlaytestServer(self.kept, reach or Reach(), 0), []
        table = PlaytestTable(game, self.kept.blank, bots_of(game, seats), self.kept.saved)
        self._thread = threading.Thread(
            target=self.server.run, args=(table, 0, self.told.append), daemon=True
        )
        self._thread.start()
        self.links = [each.link for each in self.server.invitations]

    def stop(self):
        self.server.stop()
        self._thread.join(PATIENCE)
