"""A table's server, its limits, the command and the sandbox's routes, all on the loopback address."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ruledsl.cli import main
from ruledsl.diagnostics import RuledslError
from ruledsl.play.playtests import Playtest
from ruledsl.web.playtest import limits, pages
from ruledsl.web.playtest.app import KEY_HEADER
from ruledsl.web.playtest.reach import Reach, likeliest
from ruledsl.web.playtest.server import PlaytestServer
from tests.play.samples import BIDS, RACE, write
from tests.playtest.kit import Seat
from tests.web.kit import PATIENCE, Refused, Sandbox, until

NOTE = {"do": "note", "game": 1, "label": "a", "line": 0, "mood": "confused", "text": "What now?"}


def test_a_waiting_page_hears_of_a_move_and_bots_play_on(host):
    first, third, onlooker = map(Seat, host(RACE, "human", "hurry", "human").links)
    assert third.look()["prompt"]["players"] == [1]
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(third.wait)
        first.choose("walk")
        table = heard.result()
    assert table["choosing"] != [1]
    while table["prompt"]["kind"] != "decision":
        table = third.wait()
    assert onlooker.look()["choosing"] == [3]
    assert third.http.get("api/news", params={"seen": third.digest, "now": ""}).status_code == 204


def test_a_link_gives_its_seat_and_nothing_else(host):
    seed = 987_654_321_987
    hosted = host(BIDS, "human", "human", seed=seed)
    seat, other, onlooker, own = map(Seat, [*hosted.links, hosted.server.host_link])
    sent = json.dumps([seat.look(), onlooker.look()])
    for kept_back in (str(seed), other.key, own.key, "game.rules", '"line"', '"rule"', "secretly for"):
        assert kept_back not in sent
    for key in ("", seat.key[:-1], seat.key + "x"):
        assert seat.http.get("api/news", headers={KEY_HEADER: key}).status_code == 401
    assert seat.http.get("api/host").status_code == own.http.get("api/news").status_code == 403
    assert own.send(**NOTE).status_code == 403
    assert onlooker.send(do="choose", ticket=0, option="71").status_code == 400
    record = hosted.kept.record_path(1).name
    for path in ("index.html", "js/editor.js", "js/server.js", "api/state", record, "js/%2e%2e/index.html"):
        assert seat.http.get(path).status_code == 404
    assert "default-src 'self'" in seat.http.get("").headers["content-security-policy"]
    assert [each["here"] for each in own.http.get("api/host").json()["table"]["people"]] == [
        True,
        False,
        True,
    ]


def test_a_seats_page_loads_nothing_of_the_sandbox():
    assert "/js/prompt.js" in pages.files()
    assert not {"/js/server.js", "/js/files.js", "/js/play.js", "/vendor/codemirror.js"} & set(pages.files())


def test_other_sites_are_refused_and_a_named_proxy_is_not(host):
    alone = Seat(host(BIDS, "human", "human").links[0])
    assert alone.http.get("", headers={"Host": "table.example"}).status_code == 403
    assert alone.http.get("api/news", headers={"Origin": "https://table.example"}).status_code == 403
    hosted = host(BIDS, "human", "human", reach=Reach.given(None, "https://table.example/bids"))
    address, key = hosted.links[0].split("#key=")
    assert address == "https://table.example/bids/"
    proxied = Seat(f"http://127.0.0.1:{hosted.server.port}/#key={key}")
    for headers, status in (
        ({"Host": "table.example", "Origin": "https://table.example"}, 200),
        ({"Origin": "https://table.example"}, 200),
        ({"Origin": "https://other.example"}, 403),
    ):
        assert proxied.http.get("api/news", headers=headers).status_code == status


def test_links_for_a_home_network_take_its_likeliest_address():
    assert Reach.given(None, None) == Reach("127.0.0.1") and Reach().local and not Reach("0.0.0.0").local
    assert likeliest(["127.0.0.1", "172.17.0.1", "192.168.1.20", "10.8.0.2"]) == "192.168.1.20"
    with pytest.raises(RuledslError, match="on no network"):
        likeliest(["127.0.0.1"])


def test_sizes_rates_and_pages_are_limited(host, monkeypatch):
    monkeypatch.setattr(limits, "BURST_SECONDS", 1000)
    monkeypatch.setattr(limits, "REQUESTS_A_SECOND", 0.01)
    monkeypatch.setattr(limits, "PAGES_OF_A_SEAT", 1)
    hosted = host(BIDS, "human", "human")
    first, second, _ = map(Seat, hosted.links)
    assert first.send(do="name", name="x" * limits.REQUEST_BYTES).status_code == 413
    assert first.http.post("api/act", content=b"[" * 9000).status_code == 400
    assert [first.send(do="name", name="A").status_code for _ in range(10)] == [200] * 9 + [429]
    second.look()
    with ThreadPoolExecutor() as pool:
        held = pool.submit(second.wait)
        until(lambda: hosted.server._uvicorn._room.waiting[2])
        assert "other pages" in second.http.get("api/news").json()["error"]
        second.send(do="name", name="B")
        assert held.result()["names"] == ["A", "B"]


def test_connections_are_limited_and_silent_ones_are_closed(host, monkeypatch):
    def connect():
        return socket.create_connection(("127.0.0.1", hosted.server.port), PATIENCE)

    def is_closed(connection):
        try:
            return connection.recv(1) == b""
        except ConnectionError:
            return True

    monkeypatch.setattr(limits, "CONNECTIONS", 1)
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 10 * PATIENCE)
    hosted = host(BIDS, "human", "human")
    with connect(), connect() as extra:
        assert is_closed(extra)
        monkeypatch.setattr(limits, "CONNECTIONS", 2)
        monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.05)
        with connect() as silent:
            assert is_closed(silent)


def test_a_record_that_cannot_be_written_is_reported_and_play_goes_on(host):
    hosted = host(BIDS, "human", "human")
    seat, path = Seat(hosted.links[0]), hosted.kept.record_path(1)
    path.mkdir()
    seat.send(**NOTE).raise_for_status()
    assert seat.look()["trouble"] is True
    assert "cannot be written" in hosted.told[0]
    path.rmdir()
    seat.send(**NOTE | {"label": "b"})
    assert (seat.look()["trouble"], len(Playtest.read(path).notes)) == (False, 2)


def test_a_killed_server_loses_nothing_and_its_links_work_again(tmp_path, host):
    write(tmp_path, {"game.rules": BIDS})
    command = [sys.executable, "-m", "ruledsl", "host", "game.rules", "--json", "--port", "0", "--seed", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            printed = json.loads(server.stdout.readline())
            first, second = map(Seat, printed["seats"])
            second.choose("75")
            first.choose("71")
            second.send(**NOTE)
            second.choose("79")
            before = [first.look(), second.look()]
        finally:
            server.kill()
    assert host(BIDS, "human", "human").links == [*printed["seats"], printed["onlookers"]]
    assert [first.look(), second.look()] == before
    first.choose("72")
    kept = Playtest.read(printed["record"])
    assert [choice.option for choice in kept.record.choices] == ["71", "75", "72", "79"]
    assert (kept.record.result.winners, kept.notes[0].text) == ((2,), "What now?")


@pytest.fixture
def announce(tmp_path, monkeypatch, capsys):
    """Runs the command up to where it would serve. Each time, the first person makes one choice."""

    def run(server, table, pace, tell):
        player = table.people[0]
        if table.question(player):
            table.choose(player, table.tickets[player - 1], "walk")
        server.kept.save(table)
        server.kept.write_record(table)

    def announced(arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["host", *arguments.split()])
        return stopped.value.code, *capsys.readouterr()

    write(tmp_path, {"race.rules": RACE})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PlaytestServer, "run", run)
    return announced


def test_the_command_goes_on_with_its_table_unless_the_set_up_differs(announce, tmp_path):
    usual = "race.rules --players 3 --bots human,random,human --port 0 --json"
    first, again = (json.loads(announce(usual)[1]) for _ in range(2))
    assert [link and link.partition("://")[2][:10] for link in first["seats"]] == [
        "127.0.0.1:",
        None,
        "127.0.0.1:",
    ]
    assert again == first | {"resumed": True}
    write(tmp_path, {"race.rules": RACE.replace("by 2", "by 1")})
    _, out, err = announce(usual)
    assert json.loads(out)["host"] != first["host"] and "ruledsl host --resume playtests" in err
    assert json.loads(announce(usual + " --new")[1])["host"] != json.loads(out)["host"]
    _, out, err = announce(f"--resume {first['record']}")
    assert f"Player 3   {first['seats'][2]}" in out and "Player 2   the bot random" in out
    assert "Only this machine" in err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "name a GAME"),
        ("race.rules --bots random", "needs a person"),
        ("race.rules --bots human,randum", "no bot called 'randum'"),
        ("race.rules --listen home", "--listen takes"),
        ("race.rules --url table.example", "--url takes"),
        ("race.rules --folder race.rules", "cannot be made"),
        ("--resume race.rules", "not the record of a playtest"),
        ("--resume a.json --seed 1", "leave --seed out"),
    ],
)
def test_the_command_refuses_in_words(announce, arguments, complaint):
    code, _, err = announce(arguments)
    assert code == 2 and complaint in err


def test_the_sandbox_hosts_on_another_port_and_again_after_a_restart(tmp_path):
    write(tmp_path, {"bids.rules": BIDS})
    box = Sandbox(tmp_path)
    try:
        box.sit("bids.rules")
        with pytest.raises(Refused, match="no bot called"):
            box.post("playtest/start", seats=["human", "learned:a.bot"], network=False)
        (table,) = box.post("playtest/start", seats=["human", "human"], network=False)["playtests"]
        seat = Seat(table["invitations"][1]["link"])
        assert seat.http.base_url.port != box.port and table["local"]
        seat.choose("75")
        box.edit("bids.rules", "points is 2", "points is 1")
        before = seat.look()
        box.stop()
        box = Sandbox(tmp_path)
        assert (box.get("playtests")["playtests"], seat.look()) == ([table], before)
        assert box.post("playtest/stop", id=table["id"])["playtests"] == []
        assert "points is 2" in Playtest.read(tmp_path / table["record"]).record.to_json()
    finally:
        box.stop()
