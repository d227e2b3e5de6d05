"""Every link, anchor and path to a page resolves, and every page can be reached."""

import re

import pytest

from tests.docs.pages import PAGES, ROOT, page_id, prose


def links(page):
    """The file and the anchor of each link within the project."""
    for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose(page)):
        yield (page.parent / target if target else page).resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


@pytest.mark.parametrize("page", PAGES[1:], ids=page_id)
def test_a_page_is_listed_in_the_readme_of_its_folder(page):
    own = page.parent / "README.md"
    index = own if own.exists() and own != page else ROOT / "README.md"
    assert page.resolve() in {path for path, _ in links(index)}


def test_the_pages_that_the_code_names_exist():
    named = {
        name
        for folder in ("ruledsl", "benchmarks")
        for source in (ROOT / folder).rglob("*.py")
        for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text("utf-8"))
    }
    assert named
    assert not [name for name in named if not (ROOT / name).exists()]
