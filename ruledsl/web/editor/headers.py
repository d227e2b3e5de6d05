"""What a rule file is, going by its first line alone, even if that line has a mistake."""

from __future__ import annotations

import difflib
import re

from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse

_FIRST_LINE = re.compile(r"^[^\S\n]*([^#\s].*)", re.MULTILINE)
_TITLE = re.compile(r'["“]([^"“”]+)["”]')
_BASE = re.compile(r'\bof\s+["“]?([^"“”,\s]+)', re.IGNORECASE)


def title_and_base(name: str, text: str, *, among_variants: bool) -> tuple[str | None, str | None]:
    """The base is None for a game, and empty for a variant that names none.

    `among_variants` says that the file is in a game's folder, which decides if the line does not.
    """
    line = found[1].strip() if (found := _FIRST_LINE.search(text)) else ""
    header = parse(name, line)[0].header
    if header is not None:
        return header.title.text, header.bases[0].text if isinstance(header, ast.Variant) else None
    title, base = _TITLE.search(line), _BASE.search(_TITLE.sub("", line, count=1))
    word = re.split(r"\W", line.lower())[0]
    meant = difflib.get_close_matches(word, ["game", "variant"], n=1, cutoff=0.7)
    is_variant = meant == ["variant"] if meant else among_variants or bool(title and base)
    return title[1] if title else None, (base[1] if base else "") if is_variant else None
