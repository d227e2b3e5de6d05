"""A playtest's pages, in a real Chromium. benchmarks/playtest_browsers.py has Firefox too."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from ruledsl.play.playtests import Playtest
from tests.play.samples import write
from tests.playtest.kit import AUCTION, Hosted
from tests.web.kit import PATIENCE
from tests.web.test_browser import browser, button  # noqa: F401

PHONE, LAPTOP = {"width": 360, "height": 700}, {"width": 1100, "height": 700}
MARKUP = "<b id=bold>Ann</b>"


@pytest.fixture
def visit(browser):  # noqa: F811
    context, faults = browser.new_context(reduced_motion="reduce"), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda fault: faults.append(fault.error.stack))

    def visited(link, size):
        page = context.new_page()
        page.set_viewport_size(size)
        page.goto(link)
        return page

    yield visited
    context.close()
    assert not faults


def press(page, selector):
    """Until it takes effect, as a page ignores a press that comes too soon after a new prompt."""
    prompt = page.locator("#prompt")
    before = prompt.text_content()
    while (
        not page.evaluate("document.body.classList.contains('sending')") and prompt.text_content() == before
    ):
        page.evaluate("selector => document.querySelector(selector)?.click()", selector)
        page.wait_for_timeout(250)


def bid(page, value):
    expect(page.locator(f"[data-option='{value}']")).to_be_visible()
    press(page, f"[data-option='{value}']")


def test_four_people_play_to_the_end_through_a_reload_and_a_killed_server(visit, tmp_path):
    write(tmp_path, {"game.rules": AUCTION})
    command = [
        sys.executable,
        "-m",
        "ruledsl",
        "host",
        "game.rules",
        "--players=4",
        "--port=0",
        "--seed=1",
        "--json",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            printed = json.loads(server.stdout.readline())
            pages = ann, second, third, fourth = list(map(visit, printed["seats"], [PHONE, LAPTOP] * 2))
            ann.get_by_label("Your name").fill(MARKUP)
            ann.keyboard.press("Enter")
            bid(fourth, 2)
            bid(third, 1)
            third.reload()
            expect(third.locator("#prompt")).to_contain_text(f"Waiting for {MARKUP} (player 1) and player 2")
            expect(third.locator("#prompt")).to_contain_text("You chose 1.")
        finally:
            server.kill()
    expect(ann.locator("#trouble")).to_contain_text("not answering")
    bid(ann, 3)
    hosted = Hosted(tmp_path / "playtests", AUCTION, *["human"] * 4)
    try:
        bid(second, 1)
        expect(ann.locator("#turn")).to_contain_text("Round 2")
        expect(ann.locator("#trouble")).to_be_hidden()
        bid(second, 3)
        expect(second.locator("#prompt")).to_contain_text("You chose 3.")
        button(second, "Undo").click()
        for page in (ann, third, fourth):
            expect(button(page, "Allow it")).to_be_visible()
            press(page, "#prompt[data-kind='vote'] .primary")
        button(third, "Note").click()
        third.get_by_label("Confusing").check()
        third.get_by_label("Only the designer reads this").fill(MARKUP)
        button(third, "Send").click()
        expect(third.locator("dialog")).to_have_count(0)
        for page, value in zip(pages, (2, 2, 2, 1), strict=True):
            bid(page, value)
        for page in pages:
            expect(page.locator("#prompt")).to_have_attribute("data-kind", "over")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.bold")
        while not ann.locator("dialog").count():
            button(ann, "Rate this game").click()
        for name, value in {"fun": 5, "clarity": 4, "length": "short"}.items():
            ann.check(f"[name={name}][value='{value}']")
        button(ann, "Send").click()
        expect(button(ann, "Change my rating")).to_be_visible()
        ann.goto(printed["host"])
        expect(ann.get_by_role("img", name="QR code")).to_have_count(5)
        expect(ann.locator(".presence").first).to_contain_text(MARKUP)
    finally:
        hosted.stop()
    kept = Playtest.read(printed["record"])
    assert [choice.option for choice in kept.record.choices] == list("31122221")
    assert (kept.record.result.winners, kept.undos[0].player, kept.ratings[0].fun) == ((1,), 2, 5)
    assert [(note.player, note.mood, note.text) for note in kept.notes] == [(3, "confused", MARKUP)]
