"""Pages of the docs, as trees that the page builds its elements from. They never become markup."""

from __future__ import annotations

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import Factory, define, frozen

import ruledsl
from ruledsl.diagnostics import RuledslError
from ruledsl.web.errors import Json

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

Node = str | Json

_GUIDES = ("tutorial.md", "adding-cards.md", "cookbook.md", "sandbox.md", "testing.md")
"""pyproject.toml puts these, and the reference, in the wheel."""
_REFERENCE = "language/README.md"
_PART = re.compile(r"(?:#.*\n)*[^\s#].*\n(?:\n*[ \t].*\n)*")
_HEADER = re.compile(r"^(game|variant) \"(.*?)\"", re.MULTILINE)


@frozen
class Example:
    text: str
    sheets: dict[str, str]
    """The spreadsheets that it reads, by name."""


@define
class Section:
    anchor: str
    title: str
    prose: list[str] = Factory(list)
    code: list[str] = Factory(list)


@define
class Page:
    name: str
    nodes: list[Node] = Factory(list)
    sections: list[Section] = Factory(list)
    games: list[Example] = Factory(list)

    @property
    def title(self) -> str:
        return self.sections[0].title

    def game(self, number: int) -> Example:
        if not 0 <= number < len(self.games):
            raise RuledslError(f"{self.name} has no such example")
        return self.games[number]

    def as_json(self) -> Json:
        return {"name": self.name, "title": self.title, "nodes": self.nodes}


@cache
def folder() -> Path:
    """The copy inside an installed package, or else `docs/` at the top of a checkout."""
    package = Path(ruledsl.__file__).resolve().parent
    return package / "docs" if (package / "docs").is_dir() else package.parent / "docs"


@cache
def names() -> tuple[str, ...]:
    """The guides, and then the reference in the order of its own contents."""
    try:
        listed = re.findall(r"\]\(([\w-]+\.md)", (folder() / _REFERENCE).read_text("utf-8"))
    except OSError:
        raise RuledslError("the help is missing from this copy of ruledsl. Install it again.") from None
    files = [*listed, *sorted(path.name for path in (folder() / "language").glob("*.md"))]
    return tuple(dict.fromkeys([*_GUIDES, _REFERENCE, *(f"language/{file}" for file in files)]))


def contents() -> list[Json]:
    """Each page's title is its first line."""
    titles = {name: (folder() / name).read_text("utf-8").partition("\n")[0].lstrip("# ") for name in names()}
    return [{"page": name, "title": title, "guide": name in _GUIDES} for name, title in titles.items()]


@cache
def page(name: str) -> Page:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    if name not in names():
        raise RuledslError(f"the help has no page called {name}")
    tokens = (
        MarkdownIt("commonmark", {"html": False}).enable("table").parse((folder() / name).read_text("utf-8"))
    )
    reader = _Reader(Page(name))
    reader.page.nodes = reader.children(SyntaxTreeNode(tokens))
    return reader.page


def _plain(node: SyntaxTreeNode) -> str:
    if node.type == "image":
        return ""
    return " " if node.type == "softbreak" else "".join(map(_plain, node.children)) or node.content


class _Reader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._sheets: dict[str, str] = {}

    def children(self, node: SyntaxTreeNode) -> list[Node]:
        return [each for child in node.children for each in self._nodes(child)]

    def _nodes(self, node: SyntaxTreeNode) -> list[Node]:
        match node.type:
            case "text" | "softbreak":
                return [_plain(node)]
            case "image":
                return []
            case "inline":
                return self.children(node)
            case "code_inline":
                return [{"tag": "code", "children": [node.content]}]
            case "fence" | "code_block":
                self.page.sections[-1].code.append(node.content)
                return [self._code(node.info, node.content)]
            case "link":
                return self._link(node)
            case "heading":
                anchor = re.sub(r"[^\w -]", "", _plain(node).lower()).replace(" ", "-")
                self.page.sections.append(Section(anchor, _plain(node)))
                return [{"tag": node.tag, "anchor": anchor, "children": self.children(node)}]
            case "paragraph":
                self.page.sections[-1].prose.append(_plain(node))
            case "tr":
                self.page.sections[-1].prose.append(": ".join(map(_plain, node.children)))
        return self.children(node) if node.hidden else [{"tag": node.tag, "children": self.children(node)}]

    def _link(self, node: SyntaxTreeNode) -> list[Node]:
        """A link to anything that is not in the help is left as its words."""
        path, _, anchor = str(node.attrs["href"]).partition("#")
        here = self.page.name
        target = posixpath.normpath(posixpath.join(posixpath.dirname(here), path)) if path else here
        if target not in names():
            return self.children(node)
        return [{"tag": "a", "page": target, "anchor": anchor, "children": self.children(node)}]

    def _code(self, info: str, text: str) -> Json:
        language = info.partition(" ")[0]
        flags = {
            name: quoted or bare for name, quoted, bare in re.findall(r' (\w+)(?:="(.*?)"|=(\S+))?', info)
        }
        if language == "csv" and "file" in flags and "sheet" not in flags:
            self._sheets[flags["file"]] = text
        if language == "parts":
            return {"tag": "example", "text": text, "parts": [text], "below": flags.get("below")}
        header = _HEADER.search(text)
        if language != "rules" or "faulty" in flags or header is None:
            return {"tag": "pre", "children": [text]}
        first, *parts = _PART.findall(text)
        node = {
            "tag": "example",
            "text": text,
            "header": first,
            "parts": parts,
            "changes": header[1] == "variant",
        }
        sheets = re.findall(r'from "([^"]+\.\w+)"', text)
        if header[1] == "game" and set(sheets) <= self._sheets.keys():
            node["game"] = {"title": header[2], "page": self.page.name, "example": len(self.page.games)}
            self.page.games.append(Example(text, {sheet: self._sheets[sheet] for sheet in sheets}))
        return node
