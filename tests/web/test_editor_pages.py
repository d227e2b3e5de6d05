"""The editor in a real Chromium: no text is lost or rewritten, and the help leads a newcomer to a game."""

import re

import pytest
from playwright.sync_api import expect

from ruledsl.project import bundled_games
from tests.play.samples import RACE, write
from tests.web.kit import Sandbox, until
from tests.web.test_browser import browser, button, page, retype  # noqa: F401

# ruff: noqa: F811

SHOP = """\
game "Shop" for 1 player
deck wares from "shop/wares.csv"
table has:
    shelf: a pile of wares, starting full, seen by all
turn:
    let player choose a card in shelf as bought
    end game, drawn
"""
WARES = "name,copies\nrope,1\nmap,1\n"
SHELF = {
    "shop.rules": SHOP,
    "shop/wares.csv": WARES,
    "shop/loud.rules": 'variant "Loud" of shop\nadd rule shout when turn starts:\n    say "Roll up!"\n',
    "shop/louder.rules": 'variant "Louder" of loud\n'
    'replace rule shout when turn starts:\n    say "ROLL UP!"\n',
}


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """Stands in for the bundled games."""
    write(tmp_path / "shelf", SHELF)
    monkeypatch.setattr(bundled_games, "folder", lambda: tmp_path / "shelf")


def type_at_end(page, text):
    page.locator(".cm-content").focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def text_is(box, file, text):
    until(lambda: box.post("file", file=file)["described"]["text"] == text)


def look_again(page):
    page.evaluate("dispatchEvent(new Event('focus'))")


HOLD = """(route) => {
  const [send, gate] = [window.fetch, {}];
  window.fetch = async (url, options) => {
    if (url.startsWith(`api/${route}?`) && !gate.open) await new Promise((open) => (gate.open = open));
    return send(url, options);
  };
  return gate;
}"""


class Held:
    """The page's next request of a route, which is kept from the server as on a slow machine."""

    def __init__(self, page, route):
        self._gate = page.evaluate_handle(HOLD, route)

    def wait(self):
        until(lambda: self._gate.evaluate("(gate) => Boolean(gate.open)"))

    def release(self):
        self.wait()
        self._gate.evaluate("(gate) => gate.open()")


def tab(page):
    return page.locator("#files [aria-current=true]")


def test_typing_goes_on_through_the_first_save_of_a_bundled_file_and_a_copy_stays_in_sight(
    shelf, page, box, folder
):
    box.sit("bundled:shop.rules")
    page.goto(box.link)
    button(page, "wares.csv").click()
    type_at_end(page, "la")
    text_is(box, "bundled:shop/wares.csv", WARES + "la")
    save = Held(page, "save")
    page.keyboard.press("Control+s")
    save.wait()
    edit = Held(page, "edit")
    page.keyboard.type("m")
    edit.wait()
    save.release()
    expect(tab(page)).to_have_attribute("title", "shop/wares.csv")
    edit.release()
    page.keyboard.type("p,1")
    text_is(box, "shop/wares.csv", WARES + "lamp,1")
    assert box.rules["unsaved"] == ["shop/wares.csv"]
    expect(page.locator("#prompt")).to_contain_text("lamp")

    # The question about the disk leaves the keys to the editor.
    (folder / "shop/wares.csv").write_text(WARES + "theirs,1\n")
    page.keyboard.press("Control+s")
    expect(button(page, "Keep both")).to_be_visible()
    page.keyboard.type("0")
    button(page, "Keep both").click()
    button(page.get_by_role("dialog"), "Save").click()
    expect(page.locator("#file-notice")).to_contain_text("wares_2.csv is in the folder")
    assert (folder / "shop/wares_2.csv").read_text() == WARES + "lamp,10"
    page.reload()
    button(page, "wares_2.csv").click()
    expect(page.locator(".cm-content")).to_contain_text("lamp,10")


def test_enter_takes_no_completion_and_undo_takes_no_one_elses_line(shelf, page, box, folder):
    page.goto(box.link)
    type_at_end(page, "define far: ")
    page.keyboard.type("len")
    expect(page.get_by_role("option", name="length")).to_be_visible()
    # CodeMirror ignores keys for the first 75 ms of a list.
    page.wait_for_timeout(100)
    page.keyboard.press("Enter")
    text_is(box, "race.rules", RACE + "define far: len\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("g")
    expect(page.get_by_role("option", name="length")).to_be_visible()
    page.wait_for_timeout(100)
    page.keyboard.press("Tab")
    page.keyboard.press("Control+s")
    expect(page.locator("#file-status")).to_have_text("Saved")
    assert (folder / "race.rules").read_text() == RACE + "define far: length"

    # Their second line starts as this window's does.
    theirs = "# Theirs.\n" + RACE + "define near: 1\n"
    (folder / "race.rules").write_text(theirs + "define far: length")
    look_again(page)
    expect(page.locator(".cm-content")).to_contain_text("define near")
    for _ in range(8):
        page.keyboard.press("Control+z")
    page.keyboard.press("Control+s")
    until(lambda: (folder / "race.rules").read_text() == theirs)


def test_another_window_takes_neither_the_file_nor_the_keys(shelf, page, box):
    page.goto(box.link)
    type_at_end(page, "# One")
    text_is(box, "race.rules", RACE + "# One")
    box.sit("bids.rules")
    look_again(page)
    expect(page.locator("#file-notice")).to_contain_text("You are editing race.rules")
    page.keyboard.insert_text(" two")
    text_is(box, "race.rules", RACE + "# One two")
    assert box.rules["unsaved"] == ["race.rules"]
    expect(page.locator("#game")).to_contain_text("Race (race.rules) • unsaved")
    expect(page.locator("#files")).to_have_text("bids.rulesrace.rules •")
    expect(page.locator("#unsaved-mark")).to_be_visible()
    button(page, "Put it on the table").click()
    expect(page.locator("#title")).to_have_text("Race")

    edit = Held(page, "edit")
    type_at_end(page, " three")
    edit.wait()
    box.edit("race.rules", '"Race"', '"Theirs"')
    edit.release()
    expect(page.locator("#questions")).to_contain_text("another window")
    page.keyboard.type(" 4")
    button(page, "Keep both changes").click()
    text_is(box, "race.rules", RACE.replace('"Race"', '"Theirs"') + "# One two three 4")


def test_text_typed_while_the_server_is_down_reaches_another_port_and_comes_only_once(shelf, page, folder):
    typed = "# " + "é🎲" * 1500
    box = first = Sandbox(folder)
    try:
        box.sit("race.rules")
        page.goto(box.link)
        expect(tab(page)).to_have_text("race.rules")
        box.stop()
        type_at_end(page, typed)
        expect(page.locator("#trouble")).to_contain_text("not answering")
        box = Sandbox(folder)
        assert box.port != first.port
        page.goto(box.link)
        expect(page.locator("#toast")).to_contain_text("is back")
        assert box.file("race.rules")["text"] == RACE + typed
        assert not page.context.cookies()

        box.post("discard", file="race.rules")
        box.stop()
        box = Sandbox(folder, first.port)
        page.goto(box.link)
        until(lambda: not page.evaluate("Object.keys(localStorage).some((key) => key.includes('unsent'))"))
        assert box.rules["unsaved"] == []
    finally:
        box.stop()


def test_set_up_shows_what_is_in_force_and_an_edit_takes_a_value_back(shelf, page, box):
    page.goto(box.link)
    button(page, "Set-up").click()
    number, first = page.get_by_label("length, as a number"), Held(page, "select")
    page.get_by_role("slider", name="length").press("ArrowRight")
    first.wait()
    second = Held(page, "select")
    page.keyboard.press("ArrowRight")
    first.release()
    second.wait()
    page.keyboard.press("ArrowRight")
    second.release()
    expect(page.locator(".space")).to_have_count(14)
    expect(page.locator(".overridden")).to_contain_text("The rules say 10")
    number.fill("99")
    number.press("Enter")
    expect(number).to_have_value("13")

    button(page, "Rules").click()
    expect(page.locator(".cm-line", has_text="parameter length")).to_have_attribute(
        "data-note", re.compile("at 13")
    )
    box.edit("race.rules", "to 30", "to 12")
    look_again(page)
    expect(page.locator(".overridden")).to_contain_text("You chose 13, but the rules no longer allow that")
    retype(page, "10, from 4 to 12", "7")
    expect(page.locator(".space")).to_have_count(8)
    assert box.rules["selection"]["parameters"] == {}


def test_the_menu_tells_variants_from_games_and_a_copy_stands_in_for_its_original(shelf, page, box, folder):
    write(folder, {"race/long.rules": 'varient "Long" of race\n', "lost.rules": 'variant "Lost" of rcae\n'})
    box.sit("bundled:shop.rules")
    box.post("select", variants=["bundled:shop/loud.rules"], parameters={})
    box.edit(
        "bundled:shop/loud.rules", "add rule", 'add rule mine when turn starts:\n    say "Mine."\nadd rule'
    )
    page.goto(box.link)
    expect(page.locator("optgroup[label*='not found']")).to_have_text("Lost (lost.rules)")
    expect(page.locator("#game")).not_to_contain_text("long.rules")
    button(page, "Save a copy").click()
    expect(page.locator("#file-status")).to_have_text("Saved")
    button(page, "Set-up").click()
    page.get_by_role("checkbox", name="Louder").first.check()
    expect(page.locator("#log")).to_contain_text("ROLL UP!")
    expect(page.locator("#log")).to_contain_text("Mine.")


def test_a_newcomer_adds_a_deck_with_an_ability_tests_it_and_plays_it(shelf, page, box, folder, no_worker):
    page.goto(box.link)
    button(page, "Create a game").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Frogs")
    button(page, "Create").click()
    expect(page.locator("#title")).to_have_text("Frogs")
    button(page, "Help").click()
    expect(page.locator("#help-search")).to_be_focused()
    page.get_by_label("Search the help").fill("how do I add cards?")
    page.get_by_role("list", name="Results").get_by_role("link").first.click()
    expect(page.locator("#help h1")).to_have_text("Add a deck of cards")
    for insert in page.get_by_role("button", name=re.compile("^Insert ")).all():
        insert.click()
    until(lambda: "scenario a_tailwind" in box.file("frogs.rules")["text"])
    assert box.get("check")["diagnostics"] == [] and "bicycle" in box.file("frogs.rules")["text"]
    button(page, "Measure").click()
    page.get_by_label("Examples").fill("3")
    page.get_by_label("Keep to the players").check()
    button(page, "Run the test").click()
    expect(page.locator("#job")).to_contain_text("2 of 2 scenarios passed")
    expect(page.locator(".verdict")).to_contain_text("Passed")
    button(page, "Restart play").click()
    page.locator(
        "#prompt .options button", has_text=re.compile("tailwind|skates|bicycle", re.I)
    ).first.click()
    expect(page.locator("#log")).to_contain_text(re.compile(r"Player 1 moves \d, to \d"))
