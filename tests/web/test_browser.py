"""The page, in a real Chromium."""

import os
import re
import shutil
from itertools import cycle

import pytest
from playwright.sync_api import expect, sync_playwright

from ruledsl.project import bundled_games
from tests.play.samples import RACE, write
from tests.web.kit import HOP, PATIENCE, until

MARKUP = "<img src=x onerror=alert(1)><b id=bold>"
HOSTILE = f"""\
game "{MARKUP}" for 1 player

track road from 0 to 3, going forward:
    goal at 3

each player has:
    place: a space, starting at 0

look goal: symbol "<img/>"

turn:
    say "{MARKUP}"
    let player choose a number from 1 to 2 as pace, asking "{MARKUP}"
    move player forward by pace, not past goal

rule finish when player enters goal:
    end game, won by player
"""
PICKS = """\
game "Picks" for 1 player

list fruit: fig, pear, plum

deck pack:
    acorn: 1 copy

table has:
    stock: a pile of pack, starting full, seen by none
each player has:
    hand: a pile of pack, seen by owner

turn:
    deal 1 from stock to player's hand
    let player choose several of every fruit as picked,
            so that (the count of every fruit in picked) is 2
    end game, drawn
"""


def find_chromium():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)


CHROMIUM = find_chromium()
NO_BROWSER = "needs Chromium: run 'sudo apt install chromium' or '.venv/bin/playwright install chromium'"
if CHROMIUM is None and os.environ.get("RULEDSL_REQUIRE_BROWSER") != "1":
    pytest.skip(NO_BROWSER, allow_module_level=True)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, NO_BROWSER
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, start):
    """Fails the test if the page throws, or asks any other host for anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE * 1000)
    context.add_init_script("localStorage.setItem('ruledsl pace', 'instant')")
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(error.stack))
    opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    opened.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield opened
    context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def click_and_wait(page, target):
    """Until the table has moved on, and bots and dice have done."""
    before = page.locator("#move").inner_text()
    target.press("Enter")  # A second click on the same spot would have to wait out a double click.
    expect(page.locator("#move")).not_to_have_text(before)
    expect(page.locator("#prompt")).not_to_have_attribute("data-kind", re.compile("waiting|busy"))


def retype(page, line, text):
    """Types over the end of the line that holds some words."""
    page.locator(".cm-line", has_text=line).first.click()
    page.keyboard.press("End")
    for _ in line:
        page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.type(text)


def play_to_the_end(page, pick):
    prompt = page.locator("#prompt")
    expect(prompt).to_have_attribute("data-kind", re.compile("decision|chance"))
    for _ in range(300):
        if prompt.get_attribute("data-kind") == "over":
            return prompt.inner_text()
        click_and_wait(page, pick(prompt.locator(".options button")))
    raise AssertionError("the game did not end")


def test_quicksand_is_played_to_the_end_with_each_height_drawn(page, box):
    page.goto(box.link)
    page.get_by_label("Game", exact=True).select_option(label="Quicksand")
    expect(page.locator("#title")).to_have_text("Quicksand")

    def pick(options):
        height = int(re.search(r"height\s+(\d)", panel(page, "Player 1").inner_text())[1])
        assert page.locator(".piece", has_text="player 1,").locator(".layer").count() == height
        return options.first

    winner = re.search(r"Player (\d) wins", play_to_the_end(page, pick))[1]
    expect(page.get_by_role("img", name="The swamp")).to_have_accessible_name(
        re.compile(f"player {winner} on 60")
    )
    expect(panel(page, f"Player {winner}")).to_contain_text("winner")


def test_a_stack_loses_layers_as_its_value_falls(page, box):
    game = "bundled:quicksand.rules"
    box.sit(game, "human", "human")
    box.edit(game, "\nturn:\n", "\nturn:\n    set player's height to 4\n")
    page.goto(box.link)
    layers = page.locator(".piece", has_text="player 1,").locator(".layer")
    expect(layers).to_have_count(4)
    box.edit(game, "set player's height to 4", "set player's height to 2")
    expect(layers).to_have_count(2)


def test_the_pirate_game_is_played_to_the_end(page, box):
    box.sit("bundled:x_marks_the_spot.rules")
    page.goto(box.link)
    button(page, "Set-up").click()
    page.get_by_role("slider", name="island").fill("8")
    expect(page.locator(".space")).to_have_count(9)
    page.get_by_role("combobox", name="Player 2").select_option("straight")
    expect(panel(page, "Player 2")).to_contain_text("straight bot")
    expect(page.locator(".piece", has_text="treasure")).to_be_visible()
    turns = cycle(range(6))
    assert "wins" in play_to_the_end(page, lambda options: options.nth(next(turns) % options.count()))
    expect(page.locator("#log")).to_contain_text("digs up the treasure")


def test_an_edit_takes_effect_and_an_error_shows_on_its_line(page, box, folder):
    box.sit("race.rules", "human", "human")
    page.goto(box.link)
    expect(page.locator("#prompt .reason")).to_contain_text("Only if player is on a mud")
    expect(button(page, "rest")).to_be_disabled()
    button(page, "walk").click()
    expect(panel(page, "Player 1")).to_contain_text("on 2")
    page.locator("#log li", has_text="moves").get_by_label("Detail").click()
    button(page, "Player 1 moves forward 2 from 0.").click()
    expect(page.locator(".cm-activeLine")).to_have_text("move player forward by 2")
    expect(page.locator(".cm-activeLine .tok-keyword")).to_have_text("move")

    retype(page, "by 2", "by lenth ")
    expect(page.locator(".cm-activeLine .cm-lintRange-error")).to_have_text("lenth")
    expect(page.locator("#problems")).to_contain_text("Error, line 17")
    retype(page, "lenth ", "len")
    page.get_by_role("option", name="length").click()
    page.keyboard.type(" - 3")
    expect(panel(page, "Player 1")).to_contain_text("on 7")
    expect(page.locator("#problems")).to_be_empty()

    page.keyboard.press("Control+s")
    expect(page.locator("#file-status")).to_have_text("Saved")
    assert (folder / "race.rules").read_text() == RACE.replace("by 2", "by length - 3")


def test_a_failures_story_opens_on_the_board(page, box):
    page.goto(box.link)
    button(page, "Measure").click()
    page.get_by_label("Examples").fill("10")
    button(page, "Run the test").click()
    expect(page.locator(".verdict")).to_contain_text("1 failure")
    button(page, "Open on the board").click()
    expect(page.locator("#move")).to_have_text("Move 0 of 2")
    for move in (1, 2):
        page.keyboard.press("Enter")
        expect(page.locator("#move")).to_have_text(f"Move {move} of 2")
    expect(panel(page, "Player 1")).to_contain_text("on 3")
    page.locator("#prompt").get_by_role("button", name="stays_clean").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("invariant stays_clean")

    button(page, "Measure").click()
    page.get_by_label("Games of each").fill("1000000000")
    box.post("select", variants=[], parameters={"length": 30})
    button(page, "Compare").click()
    button(page, "Cancel").click()
    expect(page.locator("#job")).to_contain_text("Cancelled")


def test_results_and_forms_keep_up_with_edits_and_ticks(page, box, folder, no_worker, monkeypatch):
    monkeypatch.setattr("ruledsl.web.jobs.preparing.new_seed", lambda: 1)
    write(folder, {"hop.rules": HOP, **{f"hop/{it}.rules": f'variant "{it}" of hop\n' for it in "abc"}})
    box.sit("hop.rules")
    page.goto(box.link)
    button(page, "Measure").click()
    page.get_by_label("Examples").fill("5")
    page.get_by_label("Games of each").fill("20")
    compare = page.get_by_role("group", name="Compare")
    for name in "ab":
        compare.get_by_label(f"{name}.rules").check()
    button(page, "Run the test").click()
    expect(page.locator(".verdict")).to_contain_text("2 failures")
    box.edit("hop.rules", "turn:", "# One.\n# Two.\nturn:")
    expect(page.locator("#job")).to_contain_text("Out of date: the rules have changed")
    page.get_by_role("button", name="Failed not_fifty").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("invariant not_fifty")
    button(page, "Measure").click()
    button(page.locator(".findings > li", has_text="not_fifty"), "Add as a scenario").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("scenario not_fifty_story")
    expect(page.locator(".cm-content")).to_contain_text("# Two.")

    box.post("discard", file="hop.rules")
    box.post("select", variants=["hop/c.rules"], parameters={})
    button(page, "Measure").click()
    expect(compare.get_by_label("c.rules")).to_be_checked()
    no_worker.hold = True
    button(page, "Look for stalls").click()
    expect(button(page, "Cancel")).to_be_visible()
    no_worker.hold = False
    button(page, "Compare").click()
    button(page, "End it and start this one").click()
    expect(page.locator(".verdict")).to_contain_text("20 games of each")
    expect(page.locator("#job thead th")).to_have_text(["base", "a", "b", "c"])
    expect(page.locator("#job .answer")).to_have_count(3)
    expect(page.locator("#estimate")).to_contain_text("About")


def test_hot_seat_play_hides_each_hand_and_takes_a_click_on_a_card(page, box):
    box.sit("hands.rules", "human", "human")
    page.goto(box.link)
    faces = page.locator(".panel.player .card[data-key]")
    expect(button(page, "I am player 1")).to_be_visible()
    expect(faces).to_have_count(0)
    button(page, "I am player 1").click()
    button(page, "96").click()
    panel(page, "Player 1").locator(".card.choosable").first.click()
    button(page, "Hide my view").click()
    button(page, "I am player 2").click()
    expect(panel(page, "Player 2").locator(".card[data-key]")).to_have_count(2)
    expect(faces).to_have_count(2)
    expect(panel(page, "Player 1")).to_contain_text("code secret")
    expect(page.locator("#table")).not_to_contain_text("is 96")


def test_a_space_can_be_clicked_and_a_game_played_by_keyboard_alone(page, box):
    box.sit("bundled:tic_tac_toe.rules", "human", "human")
    page.goto(box.link)
    expect(button(page, "a1")).to_be_visible()
    for key in ("Tab", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    for move in (1, 2):
        page.keyboard.press("Enter")
        expect(page.locator("#move")).to_have_text(f"Move {move} of {move}")
    expect(page.locator("#log")).to_contain_text(re.compile("Player 1 chooses b1.*Player 2 chooses a1"))
    page.locator(".space", has_text="c3").click()
    expect(page.locator("#log")).to_contain_text("Player 1 chooses c3")
    button(page, "Undo").press("Enter")
    expect(page.locator("#move")).to_have_text("Move 2 of 3")
    page.locator(".cm-content").focus()
    for key in ("Escape", "Tab"):
        page.keyboard.press(key)
    expect(page.locator(".cm-content")).not_to_be_focused()


def test_markup_in_names_and_narration_stays_text(page, box, folder):
    name = "<img src=x>.rules"
    write(folder, {name: HOSTILE})
    box.sit(name)
    box.edit(name, "rule finish", f'invariant odd: "{MARKUP}"\n\nrule finish')
    page.goto(box.link)
    for place in ("#title", "#game", "#log", "#prompt"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#board")).to_contain_text("<img")
    expect(page.locator("#files")).to_contain_text(name)
    expect(page.locator("#problems")).to_contain_text("Error")
    assert page.locator("img[src=x], #bold").count() == 0


def test_text_typed_while_the_server_is_down_outlasts_a_reload_and_the_restart(page, box, start):
    page.goto(box.link)
    click_and_wait(page, button(page, "run"))
    story = page.locator("#log").text_content()
    retype(page, "3 players", "3 players  # first")
    until(lambda: "first" in box.file("race.rules")["text"])
    page.reload()
    expect(page.locator(".cm-line").first).to_contain_text("# first")

    # The new server does not know this page's token, so it takes none of the text.
    box = start()
    expect(page.locator("#trouble")).to_be_visible()
    retype(page, "first", "second")
    page.reload()
    expect(page.locator("#trouble")).to_contain_text("Open the link")
    page.goto(box.link)
    expect(page.locator(".cm-line").first).to_contain_text("# second")
    expect(page.locator("#log")).to_have_text(story)
    until(lambda: "second" in box.file("race.rules")["text"])


def test_saving_over_a_changed_file_asks_and_can_keep_both(page, box, folder):
    page.goto(box.link)
    retype(page, "3 players", "4 players")
    until(lambda: box.file("race.rules")["unsaved"])
    (folder / "race.rules").write_text(RACE + "# Theirs.\n")
    button(page, "Save").click()
    button(page, "Keep both").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.locator("#files")).to_have_text("race_2.rules")
    assert (folder / "race.rules").read_text() == RACE + "# Theirs.\n"
    assert (folder / "race_2.rules").read_text() == RACE.replace("3 players", "4 players")


def test_a_roll_is_forced_and_the_record_saved_and_opened(page, box, folder):
    box.sit("race.rules", "human", "human")
    page.goto(box.link)
    page.get_by_label("Force the next roll").click()
    until(lambda: box.table["forcing"])
    expect(page.get_by_label("Force the next roll")).to_be_checked()
    button(page, "run").click()
    button(page, "5 16.7%").click()
    expect(page.get_by_role("img", name="1d6: 5")).to_be_visible()
    button(page, "Records").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    button(page, "Restart play").click()
    expect(panel(page, "Player 1")).to_contain_text("on 0")
    button(page, "Records").click()
    page.get_by_label("from elsewhere").set_input_files(folder / "records/race_1.json")
    expect(panel(page, "Player 1")).to_contain_text("on 5")


def test_several_are_ticked_and_confirmed_and_the_hand_stays_in_sight(page, box, folder):
    write(folder, {"picks.rules": PICKS})
    box.sit("picks.rules")
    page.goto(box.link)
    expect(button(page, "Confirm")).to_be_disabled()
    expect(page.locator("#hand")).to_be_hidden()
    for name in ("fig", "plum"):
        page.get_by_role("checkbox", name=name).click()
    expect(page.get_by_role("checkbox", name="pear")).to_be_disabled()
    page.set_viewport_size({"width": 360, "height": 420})
    expect(page.locator("#hand .card")).to_be_in_viewport()
    button(page, "Confirm").click()
    expect(page.locator("#log")).to_contain_text("fig + plum")


def test_the_menu_follows_the_folder_and_the_server_and_starts_a_game(page, box, folder):
    page.goto(box.link)
    page.locator("#game").select_option(label="Create a game…")
    page.get_by_role("dialog").get_by_label("Name").fill("Frogs")
    button(page, "Create").click()
    expect(page.locator("#title")).to_have_text("Frogs")
    write(folder, {"late.rules": RACE})
    expect(page.locator("#game")).to_contain_text("late.rules")
    page.route("**/api/open*", lambda route: route.abort())
    page.locator("#game").select_option("late.rules")
    expect(page.locator("#game")).to_have_value("frogs.rules")
    button(page, "Records").click()
    page.get_by_label("from elsewhere").set_input_files(
        {"name": "bad.json", "mimeType": "text/plain", "buffer": b"{"}
    )
    expect(page.locator("dialog .refusal")).to_contain_text("bad.json")


def test_every_bundled_game_fits_a_phone(page, box):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(box.link)
    for game in bundled_games.games():
        with page.expect_response(re.compile("api/open")) as opened:
            page.locator("#game").select_option(f"bundled:{game}.rules")
        expect(page.locator("#title")).to_have_text(opened.value.json()["table"]["title"])
        expect(page.locator("#prompt .options button").first).to_be_in_viewport()
        for part in ("html", "#table"):
            assert page.locator(part).evaluate("e => e.scrollWidth <= e.clientWidth"), game


def test_the_editor_completes_explains_leads_to_a_definition_and_fixes(page, box):
    page.goto(box.link)
    line = page.locator(".cm-line", has_text="rests in")
    retype(page, 'the mud."', "")
    page.keyboard.insert_text("🎲 {player's p")
    page.keyboard.type("l")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["placeproperty"])
    page.keyboard.press("Escape")
    page.keyboard.type('acee}"')
    expect(line.locator(".cm-lintRange-error")).to_have_text("placee")
    page.keyboard.press("Control+.")
    page.get_by_role("option", name="Change to 'place'").click()
    expect(line).to_have_text(re.compile("""🎲 {player's place}"$"""))
    expect(page.get_by_role("listbox")).to_have_count(0)

    word = page.locator(".cm-line", has_text="goal at").get_by_text("length")
    word.hover()
    expect(page.locator(".assist")).to_contain_text("parameter length: 10, from 4 to 30")
    word.click(modifiers=["ControlOrMeta"])
    expect(page.locator(".cm-activeLine")).to_contain_text("parameter length")
