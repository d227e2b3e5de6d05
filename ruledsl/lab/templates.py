"""The template engine for the lab's pages, in which users' text stays text."""

from __future__ import annotations

import jinja2

from ruledsl.diagnostics import printable


def environment() -> jinja2.Environment:
    return jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
