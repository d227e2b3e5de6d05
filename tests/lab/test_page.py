"""The report in a real browser. Without one, the import of its fixture skips this."""

from ruledsl.play.records import Record
from tests.lab.test_report import little_work  # noqa: F401
from tests.web.test_browser import browser  # noqa: F401


def test_the_page_opens_offline_and_its_records_replay(cli, samples, browser):  # noqa: F811
    ran = cli(
        "report x_marks_the_spot variant_2 --set island=7 --games 24 --bots easy --seed 1 --out x.html --json"
    )
    assert ran.code == 0 and [row["name"] for row in ran.json["rows"]] == ["base", "variant_2"]
    context = browser.new_context(offline=True, viewport={"width": 400, "height": 800})
    page, asked = context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: asked.append(message.text))
    page.goto((samples / "x.html").as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [page.url]

    assert page.locator("h3").all_text_contents() == [each["headline"] for each in ran.json["findings"]]
    assert page.locator(".case").count() == page.locator(".case a[download]").count()
    charts = page.eval_on_selector_all(
        "img", "all => all.map(img => img.naturalWidth && img.closest('section').id)"
    )
    assert " ".join(dict.fromkeys(charts)) == "lengths results board swings leads ranking variants"
    # On a phone each rule set's panel is on the screen, and not shrunk past reading.
    assert charts.count("lengths") == charts.count("board") == 2
    assert page.eval_on_selector_all(
        "img", "all => all.every(it => it.x + it.width <= 400 && it.width > 0.7 * it.naturalWidth)"
    )
    assert all("24 games of easy bots" in text for text in page.locator("figcaption").all_text_contents())
    assert page.evaluate(
        "[...document.querySelectorAll('a[href^=\"#\"]')].every(a => document.querySelector(a.hash))"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.locator("tbody th").first.evaluate("cell => getComputedStyle(cell).textAlign") == "left"

    stall = page.locator("article").first.locator(".case").last
    assert (
        "keep the game from ever ending" in page.locator("h3").first.inner_text()
        and "variant_2" in stall.inner_text()
    )
    stall.locator("summary").click()
    with page.expect_download() as saving:
        stall.get_by_text("Save the whole record").click()
    saving.value.save_as(samples / saving.value.suggested_filename)
    replayed = cli(stall.locator("code").inner_text().removeprefix("ruledsl "))
    assert replayed.code == 0
    record = Record.from_json((samples / saving.value.suggested_filename).read_text("utf-8"))
    told = {event.text for event in record.replay().events()}
    assert set(stall.locator(".story li").all_text_contents()) <= told
    context.close()
