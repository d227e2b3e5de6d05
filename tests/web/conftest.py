import os
import shutil

import pytest

from ruledsl.web import sitting
from tests.play.samples import BIDS, HANDS, RACE, write
from tests.web.kit import PATIENCE, Sandbox

NO_BROWSER = "these need Chromium: run 'sudo apt install chromium' or '.venv/bin/playwright install chromium'"


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "served", {"race.rules": RACE, "bids.rules": BIDS, "hands.rules": HANDS})
    return tmp_path / "served"


@pytest.fixture
def start(folder, monkeypatch):
    """Starts a server, and stops any that came before it."""
    # How far one request gets must not depend on how busy the machine is.
    monkeypatch.setattr(sitting, "_SLICE", PATIENCE)
    running = []

    def started():
        port = running[0].port if running else 0
        if running:
            running.pop().stop()
        running.append(Sandbox(folder, port))
        return running[0]

    yield started
    for each in running:
        each.stop()


@pytest.fixture
def box(start):
    started = start()
    started.sit("race.rules")
    return started


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        known = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, known)), None)
        if path is None:
            (pytest.fail if os.environ.get("RULEDSL_REQUIRE_BROWSER") == "1" else pytest.skip)(NO_BROWSER)
        yield playwright.chromium.launch(executable_path=path)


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
