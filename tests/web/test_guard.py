"""Who is answered, and which files can be touched."""

import socket

import httpx
import pytest

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.web.server.actions import Actions
from ruledsl.web.server.guard import TOKEN_HEADER
from ruledsl.web.server.listener import _listen
from ruledsl.web.server.workspace import Workspace
from tests.play.samples import RACE, write
from tests.web.kit import Refused


def test_it_listens_on_the_loopback_address_only():
    with _listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_refused_by_name():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(RuledslError, match="it is in use"):
        _listen(taken.getsockname()[1])


def test_every_route_needs_the_token(box, tmp_path):
    actions = Actions(Workspace(tmp_path))
    actions.close()
    routes = [*(("GET", name) for name in actions.reading), *(("POST", name) for name in actions.writing)]
    for method, name in routes:
        for token in (b"", box.token[:-1].encode(), "é".encode()):
            assert box.http.request(method, f"api/{name}", headers={TOKEN_HEADER: token}).status_code == 401
    page = box.http.get("", headers={TOKEN_HEADER: ""})
    assert page.status_code == 200 and box.token not in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]


def test_another_host_or_origin_is_refused_even_with_the_token(box):
    before = box.get()["table_version"]
    for headers in (
        {"Host": f"rebound.example:{box.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{box.port + 1}"},
        {"Origin": "null"},
    ):
        assert box.http.post("api/play", json={"do": "restart"}, headers=headers).status_code == 403
        assert box.http.get("", headers=headers).status_code == 403
    assert box.get()["table_version"] == before
    own = {"Host": f"localhost:{box.port}", "Origin": f"http://localhost:{box.port}"}
    assert box.http.post("api/play", json={"do": "restart"}, headers=own).status_code == 200


def test_nothing_outside_the_folder_is_read_or_written(box, folder):
    outside = folder.parent / "outside"
    write(
        outside, {"private.rules": RACE.replace("Race", "Confidential"), "sheet.csv": "name\nConfidential\n"}
    )
    (folder / "link.rules").symlink_to(outside / "private.rules")
    (folder / "door").symlink_to(outside)
    before = {path: path.read_bytes() for path in outside.iterdir()}
    for place in ("../outside/", f"{outside}/", "door/", f"bundled:{outside}/"):
        for route, body in (
            ("open", {"game": f"{place}private.rules"}),
            ("select", {"variants": [f"{place}private.rules"], "parameters": {}}),
            ("edit", {"folder": str(folder), "file": f"{place}private.rules", "text": "", "over": ""}),
            ("save", {"file": "race.rules", "name": f"{place}new.rules"}),
            ("record/save", {"name": f"{place}new.json"}),
            ("record/open", {"file": f"{place}new.json"}),
        ):
            with pytest.raises(Refused, match="outside the folder"):
                box.post(route, **body)
    with pytest.raises(Refused, match="outside the folder"):
        box.post("open", game="link.rules")
    for text in ('variant "V" of "../outside/private.rules"\n', f'{RACE}\nlist name from "door/sheet.csv"\n'):
        assert not box.edit("race.rules", box.file("race.rules")["text"], text)["rules"]["playable"]
    box.get("listing")
    assert "Confidential" not in "".join(box.heard)
    assert {path: path.read_bytes() for path in outside.iterdir()} == before


def test_only_the_pages_own_files_are_served(box):
    for path in ("race.rules", "..%2Fapp.py", "js/..%2F..%2Fapp.py", ".ruledsl-sandbox/kept.sqlite"):
        assert box.http.get(httpx.URL(box.address + path)).status_code == 404


def test_a_malformed_request_gets_a_reason(box, folder):
    for route, content, reason in (
        ("play", b"{", "JSON object"),
        ("play", b"[" * 100_000, "JSON object"),
        ("play", b'{"do": "dance"}', "not something to do"),
        ("play", b'{"do": "go", "position": "far"}', "whole number"),
        ("play", b'{"do": "seat", "seats": ["human", "oracle"]}', "no bot called"),
        ("play", b'{"do": "line", "line": 7}', "no such line"),
        ("open", b'{"game": "a\\u0000b.rules"}', "cannot be the name"),
        ("open", b'{"game": "notes.py"}', "not a .rules file"),
        ("save", b'{"file": "race.rules", "name": ".hidden"}', "hidden"),
        ("step", b'{"steps": 0}', "from 1 to"),
        ("job/start", b'{"kind": "mine"}', "not a kind of job"),
        ("job/story", b'{"story": 0}', "no job"),
        ("record/open", b'{"file": "a.json", "text": "{}"}', "not a record"),
    ):
        answer = box.http.post(f"api/{route}", content=content)
        assert answer.status_code == 400 and reason in answer.json()["error"], route
    with pytest.raises(Refused, match="too large"):
        box.edit("race.rules", "game", "#" * (limits.FILE_BYTES + 1))
    assert box.rules["playable"]
