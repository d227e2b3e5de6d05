"""The help is the docs: whole, linked, searchable, and with examples that work."""

import re
import tomllib

import pytest

from ruledsl.diagnostics import RuledslError
from ruledsl.web.editor.help import pages
from ruledsl.web.editor.help.search import search
from tests.docs.pages import ROOT
from tests.web.kit import Refused


def elements(nodes):
    for node in (each for each in nodes if isinstance(each, dict)):
        yield node
        yield from elements(node.get("children", []))


def test_every_page_is_in_the_wheel_and_every_link_and_example_is_whole():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    packed = build["targets"]["wheel"]["force-include"]
    for name in pages.names():
        top = f"docs/{name.partition('/')[0]}"
        assert packed[top] == f"ruledsl/{top}"
        for node in elements(pages.page(name).nodes):
            assert re.fullmatch(
                r"example|a|p|pre|code|em|strong|[ou]l|li|h\d|table|t(head|body|r|h|d)", node["tag"]
            )
            if node["tag"] == "a":
                assert node["anchor"] in ("", *(each.anchor for each in pages.page(node["page"]).sections))
            if node["tag"] == "example":
                assert (node.get("header", "") + "".join(node["parts"])).split() == node["text"].split()


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("add a deck of cards", "Add a deck of cards"),
        ("card ability", "A card's own abilities"),
        ("auctions", "An open auction"),
        ("polyomin", "Polyominoes"),
        ("refilling from", "Piles and stacks"),
    ],
)
def test_a_search_leads_to_the_section(words, title):
    assert title in [each["title"] for each in search(words)[:3]]


def test_nothing_else_is_found_or_read():
    assert search("zzzz") == search("") == search("?") == []
    with pytest.raises(RuledslError, match="no page"):
        pages.page("../README.md")


def test_an_example_opens_as_a_game_with_its_spreadsheet(box, folder):
    games = (node["game"] for node in elements(pages.page("cookbook.md").nodes) if "game" in node)
    rivers = {**next(game for game in games if game["title"] == "Rivers"), "title": "Brooks"}
    assert box.post("game", **rivers)["table"]["title"] == "Brooks"
    assert (folder / "brooks/hexes.csv").exists()
    with pytest.raises(Refused, match="already a file"):
        box.post("game", **rivers)
    with pytest.raises(Refused, match="no kind of game"):
        box.post("game", title="Other", kind="../race")
