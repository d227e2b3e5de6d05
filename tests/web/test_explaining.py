"""What the table tells a player who has not read the rules, in a real Chromium."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.play.samples import write
from tests.playtest.kit import Hosted
from tests.web.kit import PATIENCE
from tests.web.test_browser import browser, button, panel  # noqa: F401

TRICKS = """\
game "Tricks" for 2 players
deck pack:
    ace: 1 copy, rank 1
    bee: 1 copy, rank 2
    cat: 1 copy, rank 3
    dog: 1 copy, rank 4
table has:
    stock: a pile of pack, starting full, seen by none
    heap: a stack of pack, seen by all
each player has:
    hand: a pile of pack, seen by owner
    front: a pile of pack, seen by all
round:
    put every card into stock
    for each player:
        deal 2 from stock to player's hand
    repeat 2 times:
        take one turn each
        for each player:
            for each card in player's front:
                put card onto heap
turn:
    let player choose a card in player's hand as chosen
    put chosen into player's front
"""
TRAIL = """\
game "Trail" for 1 player
goal: "Get home."
score: player's coins
deck kit:
    lamp: 1 copy
track road from 0 to 4, going forward:
    bog at 2, 3
    home at 4
    woods at 3, 4
each player has:
    place: a space in road, starting at 0
    coins: a number from 0 to 9, starting at 3
    hand: a pile of kit, starting full, seen by all
turn:
    let player choose:
        option ride:
            lower player's coins by 1
            move player forward by 2
        option wade, if player is on a bog, because "You are on dry land.":
            move player forward by 1
        option leap:
            let player choose a bog as goal
            put player on goal
rule finish when player enters home:
    end game, won by player, because "{player} is home."
text ride: "Pay the carter."
text bog: "It is wet."
text woods: "It is dark."
text lamp: "It shines."
"""


@pytest.fixture
def phone(browser):  # noqa: F811
    """Its timers stand still unless the test runs them, so that a slow machine misses nothing."""
    context, faults = browser.new_context(viewport={"width": 360, "height": 480}, has_touch=True), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    page = context.new_page()
    page.clock.install(time=0)
    page.clock.pause_at(PATIENCE)
    yield page
    context.close()
    assert not faults


def tap(page, target):
    """Waits out a double tap by both clocks. The browser counts taps by the real one."""
    target.tap()
    time.sleep(0.5)
    page.clock.run_for(500)


def middle(target):
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_seat_is_told_the_goal_what_things_do_and_why_it_won(phone, tmp_path):
    hosted = Hosted(tmp_path, TRAIL, "human")
    try:
        phone.goto(hosted.links[0])
        tip, bog = phone.locator("#tip"), phone.locator(".space[data-key='2']")
        expect(phone.locator("#goal")).to_have_text("Goal: Get home.")
        expect(phone.locator("#scores")).to_have_text(re.compile("Coins.*player 1: 3"))
        expect(button(phone, "ride")).to_contain_text("Pay the carter.Coins -1, to 2")
        expect(phone.locator(".reached")).to_have_attribute("data-key", "2")
        expect(phone.locator(".reason")).to_contain_text("You are on dry land.")
        expect(phone.locator(".tab")).to_have_count(2)

        phone.locator(".space[data-key='3']").tap()
        expect(tip).to_have_text("3Bog: It is wet.Woods: It is dark.")
        phone.locator("#spread").press("Escape")
        expect(tip).to_be_empty()
        phone.keyboard.press("ArrowLeft")
        expect(tip).to_contain_text("It shines.")
        button(phone, "How to play").tap()
        expect(phone.locator("dd")).to_contain_text(["Pay the carter.", "It is wet.", "It shines. 1 copy"])
        button(phone, "Close").tap()

        tap(phone, button(phone, "ride"))
        expect(phone.locator("#recent")).to_contain_text("to 2 (bog)")
        line = phone.locator("#log > li", has_text="to 2 (bog)")
        expect(line.locator("ol")).to_have_count(0)
        line.locator(".told").press("ArrowRight")
        expect(line.locator("ol")).to_contain_text("coins goes from 3 to 2")

        # A finger that rests on an option reads it, and does not choose it.
        tap(phone, button(phone, "leap"))
        expect(bog).to_have_class(re.compile("choosable"))
        bog.evaluate("space => space.scrollIntoView({block: 'center'})")
        x, y = middle(bog)
        finger = {"pointerType": "touch", "clientX": x, "clientY": y, "detail": 1}
        bog.dispatch_event("pointerdown", finger)
        phone.clock.run_for(500)
        bog.dispatch_event("click", finger)
        expect(tip).to_contain_text("It is wet.")
        tap(phone, phone.locator("[data-option='3']"))
        expect(phone.locator("#recent")).to_contain_text("3")
        button(phone, "wade").tap()
        expect(phone.locator("#prompt")).to_contain_text("Player 1 wins.Player 1 is home.")
    finally:
        hosted.stop()


def test_a_trick_and_a_rounds_end_are_held_and_a_phone_keeps_them_in_sight(phone, box, folder):
    write(folder, {"tricks.rules": TRICKS})
    box.sit("tricks.rules", "human", "human")
    box.play("reveal", on=True)
    phone.goto(box.link)
    held, fronts = phone.locator("#held"), phone.get_by_label("front, 1 card")
    heap = phone.get_by_role("group", name="heap").locator(".card .title")

    def play():
        before, first = phone.locator("#move").inner_text(), phone.locator(".option").first
        card = first.get_attribute("data-option")
        tap(phone, first)
        expect(phone.locator("#move")).not_to_have_text(before)
        return card

    led = play()
    phone.locator("#table").evaluate("table => table.scrollTo(0, 0)")
    phone.set_viewport_size({"width": 360, "height": 380})
    for part in ("#played .card", "#recent li:last-child"):
        expect(phone.locator(part)).to_contain_text(re.compile(led, re.IGNORECASE))
        expect(phone.locator(part)).to_be_in_viewport()
    phone.set_viewport_size({"width": 360, "height": 640})
    trick = [led, play()]
    expect(fronts).to_contain_text(trick)
    expect(phone.locator("#played .card")).to_contain_text(trick)
    expect(phone.locator("#panels .choosable")).to_have_count(0)
    phone.clock.run_for(2000)
    expect(fronts).to_have_count(0)
    expect(heap).to_have_text(trick[::-1])
    button(phone, "Last cards").tap()
    expect(fronts).to_contain_text(trick)

    last = [play(), play()]
    expect(fronts).to_contain_text(last)
    phone.clock.run_for(2000)
    expect(held).to_contain_text("The end of the round")
    expect(heap).to_have_text([*trick, *last][::-1])
    button(phone, "Go on").tap()
    expect(heap).to_have_count(0)


def test_no_second_press_answers_the_next_prompt(phone, box):
    box.sit("bids.rules", "human", "human")
    sent = []
    phone.on("request", lambda request: "api/play" in request.url and sent.append(request.post_data_json))
    phone.goto(box.link)
    first = phone.locator("#prompt .options button").first
    # Every prompt's first button is then in one place, as the worst layout would have it.
    phone.evaluate(
        "rule => document.styleSheets[0].insertRule(rule)",
        "#prompt .options button:first-child { position: fixed; inset: auto 0 0; }",
    )
    spot = middle(button(phone, "I am player 1"))

    def clicked(count):
        phone.mouse.down(click_count=count)
        phone.mouse.up(click_count=count)

    def slowly():
        phone.clock.run_for(500)
        clicked(2)

    presses = [
        (lambda: phone.touchscreen.tap(*spot), lambda: phone.touchscreen.tap(*spot), "71"),
        (lambda: phone.mouse.click(*spot), lambda: clicked(1), "I am player 2"),
        (lambda: clicked(1), slowly, "71"),
        (lambda: first.press("Enter"), lambda: phone.keyboard.press("Enter"), "I am player 1"),
    ]
    for number, (press, again, then) in enumerate(presses, 1):
        press()
        expect(first).to_have_text(then)
        again()
        phone.clock.run_for(500)
        assert len(sent) == number


def test_a_narrow_window_can_start_a_playtest(phone, box):
    box.sit("bids.rules")
    phone.goto(box.link)
    button(phone, "Measure").tap()
    button(phone, "Playtest with people").tap()
    expect(phone.get_by_role("dialog")).to_contain_text("Playtests")
