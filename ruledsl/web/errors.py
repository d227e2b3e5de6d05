"""What the server refuses, in a form that the page can act on."""

from __future__ import annotations

from typing import Any

from ruledsl.diagnostics import RuledslError

Json = dict[str, Any]


class Conflict(RuledslError):
    """Going on would lose something, or the page is behind. `details` go to the page with the message."""

    def __init__(self, kind: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = {"conflict": kind, **details}
