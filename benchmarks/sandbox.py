"""From a key pressed in the editor to a playable game under the new rules, in a real Chromium."""

from __future__ import annotations

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, expect, sync_playwright

from ruledsl.project import bundled_games

TARGET_MS = 300
EDITS = 9
"""Each types one digit over the last."""
MOVES = 6
"""Choices made first, since an edit also plays the game so far again."""

# A rule that is added to the end of each game. Each edit changes the number that it works out.
RULE = '\nrule timed when {unit} starts:\n    say "Lap {{100 + 0}}"'

PASTE = """(editor, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""

# The clock runs in the page, from the key going down to the first frame that has something to click and the
# rule's new line in the narration. Only compiling the edit and replaying the game can put that line there.
STOPWATCH = """line => {
  window.lap = new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => {
      const look = () => {
        const ready = document.querySelector("#log").textContent.includes(line)
          && document.querySelector("#prompt .options button");
        if (ready) setTimeout(() => resolve(performance.now() - timeStamp));
        else requestAnimationFrame(look);
      };
      requestAnimationFrame(look);
    }, { once: true, capture: true });
  });
}"""


@contextmanager
def sandbox() -> Iterator[Page]:
    command = [sys.executable, "-m", "ruledsl", "serve", "--port", "0", "--seed", "1"]
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
    ):
        try:
            assert server.stdout is not None
            link = server.stdout.readline().split()[-1]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1440, "height": 900})
            page.add_init_script("localStorage.setItem('ruledsl pace', 'instant')")
            page.goto(link)
            yield page
        finally:
            server.terminate()


def settle(page: Page) -> None:
    expect(page.locator("#prompt")).to_have_attribute("data-kind", re.compile("decision|chance|over"))


def measure(page: Page, game: str) -> list[float]:
    with page.expect_response(re.compile("api/open")) as opened:
        page.locator("#game").select_option(f"bundled:{game}.rules")
    table = opened.value.json()["table"]
    expect(page.locator("#title")).to_have_text(table["title"])
    for _ in range(MOVES):
        settle(page)
        if page.locator("#prompt").get_attribute("data-kind") != "over":
            before = page.locator("#move").inner_text()
            # In a choice of several, members are ticked until they make a set that is allowed.
            while page.locator("#prompt .primary[aria-disabled=true]").count():
                page.locator("#prompt [aria-checked=false][aria-disabled=false]").first.click()
            several = page.locator("#prompt [aria-checked]").count()
            page.locator("#prompt .primary" if several else "#prompt .options button").first.click()
            expect(page.locator("#move")).not_to_have_text(before)
    settle(page)
    page.locator(".cm-content").focus()
    page.keyboard.press("Control+End")
    with page.expect_response(re.compile("api/check")):
        page.locator(".cm-content").evaluate(PASTE, RULE.format(unit=table["unit"]))
    expect(page.locator("#log")).to_contain_text("Lap 100")
    for _ in '}"':
        page.keyboard.press("ArrowLeft")
    laps = []
    for edit in range(1, EDITS + 1):
        page.keyboard.press("Shift+ArrowLeft")
        page.evaluate(STOPWATCH, f"Lap {100 + edit}")
        # The fuller check, which follows each edit, is over before the next.
        with page.expect_response(re.compile("api/check")):
            page.keyboard.press(str(edit))
            laps.append(page.evaluate("window.lap"))
    return laps


def main(games: list[str]) -> int:
    print(f"From a key to a playable game, {EDITS} edits each. Target: a median under {TARGET_MS} ms.")
    print(f"{'':24} {'median':>9} {'slowest':>9}")
    expect.set_options(timeout=60_000)
    missed = False
    with sandbox() as page:
        for game in games or bundled_games.games():
            laps = measure(page, game)
            median = statistics.median(laps)
            missed |= median >= TARGET_MS
            print(
                f"{game:24} {median:6.0f} ms {max(laps):6.0f} ms{'  MISSED' * (median >= TARGET_MS)}",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
