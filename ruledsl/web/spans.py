"""A place in the rules, as the page is told it."""

from __future__ import annotations

from collections.abc import Mapping

from ruledsl.diagnostics import Span
from ruledsl.web.errors import Json


def span_json(span: Span, files: Mapping[str, str]) -> Json:
    """`files` gives the page's id for each name in the game's sources."""
    return {"file": files.get(span.file), "line": span.line, "column": span.column, "end": span.end}
