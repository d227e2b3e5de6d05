"""The pages of the docs, and the parts of a page."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    """The page without its examples, in which `#` starts a comment and not a heading."""
    return FENCE.sub("", page.read_text("utf-8"))
