"""Four clients play whole games in Chromium and in Firefox, through a reload and a killed server.

`python -m benchmarks.playtest_browsers firefox contagion` plays one of them, and `--pictures FOLDER` keeps a
picture of each page. Firefox needs `geckodriver` on the PATH.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from ruledsl.play.playtests import Playtest

GAMES = ("high_tide", "contagion")
SIZES = ((375, 720), (1280, 800)) * 2
RELOAD_AT, KILL_AT = 6, 14
"""Presses."""
PATIENCE = 300
"""Seconds without any change on a page before it is taken for a hang."""

BUTTONS = "#prompt .options button:not([aria-disabled='true'])"
WATCH = "window.faults = []; addEventListener('error', (event) => faults.push(event.message))"
LOOK = f"""({{
  kind: document.querySelector("#prompt")?.dataset.kind,
  buttons: document.querySelectorAll("{BUTTONS}").length,
  sending: document.body.classList.contains("sending"),
  lost: !document.querySelector("#trouble").hidden,
  text: ["#prompt", "#panels"].map((part) => document.querySelector(part)?.textContent).join(),
  width: innerWidth,
  overflows: document.documentElement.scrollWidth > innerWidth,
  faults,
}})"""


class Client(NamedTuple):
    run: Callable[[str], Any]
    press: Callable[[str, int], None]
    """A real click. It does nothing if the element has gone meanwhile."""
    reload: Callable[[], object]
    picture: Callable[[Path], object]


Visit = Callable[[str, int, int], Client]


@contextmanager
def chromium() -> Iterator[tuple[str, Visit]]:
    from playwright.sync_api import Error, sync_playwright

    def visit(link: str, width: int, height: int) -> Client:
        page = browser.new_context(
            viewport={"width": width, "height": height}, reduced_motion="reduce"
        ).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(link)

        def press(selector: str, index: int) -> None:
            with suppress(Error):
                page.locator(selector).nth(index).click(timeout=10_000)

        return Client(page.evaluate, press, page.reload, lambda path: page.screenshot(path=path))

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.version, visit


@contextmanager
def firefox() -> Iterator[tuple[str, Visit]]:
    from selenium import webdriver
    from selenium.common.exceptions import WebDriverException

    program, driver_path = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if program is None or driver_path is None:
        sys.exit("This needs Firefox and geckodriver on the PATH.")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)

    def visit(link: str, width: int, height: int) -> Client:
        driver.switch_to.new_window("window")
        handle = driver.current_window_handle
        # A window cannot be made as narrow as a phone, and its viewport can.
        driver.browsing_context.set_viewport(context=handle, viewport={"width": width, "height": height})
        driver.get(link)

        def own() -> webdriver.Firefox:
            driver.switch_to.window(handle)
            return driver

        def press(selector: str, index: int) -> None:
            with suppress(WebDriverException, IndexError):
                own().find_elements("css selector", selector)[index].click()

        return Client(
            lambda script: own().execute_script(f"return {script}"),
            press,
            lambda: own().refresh(),
            lambda path: own().save_screenshot(str(path)),
        )

    with webdriver.Firefox(options, webdriver.FirefoxService(driver_path)) as driver:
        yield driver.capabilities["browserVersion"], visit


BROWSERS = {"chromium": chromium, "firefox": firefox}


def host(game: str, folder: str, stack: ExitStack) -> tuple[subprocess.Popen[str], dict[str, Any]]:
    options = ["--players=4", "--port=0", "--seed=1", "--pace=0", "--json", f"--folder={folder}"]
    command = [sys.executable, "-m", "ruledsl", "host", game, *options]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    stack.enter_context(server)
    stack.callback(server.terminate)
    assert server.stdout is not None
    return server, json.loads(server.stdout.readline())


def until(clients: list[Client], holds: Callable[[list[Any]], bool], what: str) -> list[Any]:
    deadline = time.monotonic() + PATIENCE
    while not holds(pages := [client.run(LOOK) for client in clients]):
        assert time.monotonic() < deadline, f"it never happened that {what}"
        time.sleep(0.1)
    for page, (width, _) in zip(pages, SIZES, strict=True):
        assert (page["width"], page["overflows"], page["faults"]) == (width, False, []), page
    return pages


def at_rest(clients: list[Client]) -> list[str]:
    until(
        clients,
        lambda pages: any(map(is_asked, pages)) and not any(it["sending"] for it in pages),
        "play rested",
    )
    time.sleep(3)
    return [page["text"] for page in until(clients, all, "the pages answered")]


def is_asked(page: Any) -> bool:
    return page["kind"] in ("decision", "roll") and not page["sending"]


def play(game: str, visit: Visit, pictures: Path | None) -> str:
    random, presses, changed, before = Random(1), 0, time.monotonic(), None
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server, printed = host(game, folder, stack)
        clients = [visit(link, *size) for link, size in zip(printed["seats"], SIZES, strict=True)]
        for client in clients:
            client.run(f"void (() => {{ {WATCH} }})()")
        while True:
            pages = until(
                clients,
                lambda pages: any(map(is_asked, pages)) or all(it["kind"] == "over" for it in pages),
                "someone was asked",
            )
            if pages != before:
                changed, before = time.monotonic(), pages
            assert time.monotonic() - changed < PATIENCE, "presses have no effect"
            if not (asked := [seat for seat, page in enumerate(pages) if is_asked(page)]):
                break
            seat = random.choice(asked)
            clients[seat].press(BUTTONS, random.randrange(pages[seat]["buttons"]))
            presses += 1
            if presses == RELOAD_AT:
                shown = at_rest(clients)
                for client in clients[:2]:
                    client.reload()
                    client.run(f"void (() => {{ {WATCH} }})()")
                assert at_rest(clients) == shown, "a reload changed a page"
            if presses == KILL_AT:
                shown = at_rest(clients)
                for number, client in enumerate(clients if pictures else (), 1):
                    client.picture(Path(f"{pictures}-{number}.png"))
                server.kill()
                until(clients, lambda pages: all(page["lost"] for page in pages), "every page said so")
                server, again = host(game, folder, stack)
                assert again["seats"] == printed["seats"], "the links changed"
                until(clients, lambda pages: not any(page["lost"] for page in pages), "every page was back")
                assert at_rest(clients) == shown, "the restart changed a page"
        assert presses > KILL_AT
        playtest = Playtest.read(printed["record"])
        assert playtest is not None and playtest.record.replay().status == "over"
        if pictures:
            clients[0].picture(Path(f"{pictures}-end.png"))
            shutil.copy(printed["record"], f"{pictures}.json")
        for client in clients:
            client.run("void (location.href = 'about:blank')")
    made = sum(choice.player is not None for choice in playtest.record.choices)
    return f"{made} choices, {playtest.record.result}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browser", nargs="?", choices=BROWSERS)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--pictures", type=Path)
    given = parser.parse_args()
    for name in [given.browser] if given.browser else BROWSERS:
        with BROWSERS[name]() as (version, visit):
            for game in given.games:
                pictures = given.pictures and given.pictures / f"{name}-{game}"
                print(f"{name} {version}, {game}: {play(game, visit, pictures)}", flush=True)


if __name__ == "__main__":
    main()
