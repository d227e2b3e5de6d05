"""A request's JSON, checked as it is read."""

from __future__ import annotations

import json
from typing import Any, TypeVar

from ruledsl.diagnostics import RuledslError
from ruledsl.play.fields import checked

_T = TypeVar("_T")


class Body:
    def __init__(self, data: bytes) -> None:
        try:
            fields: Any = json.loads(data or b"{}")
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise RuledslError("a request must be a JSON object")
        self._fields: dict[str, Any] = fields

    def get(self, key: str, kind: type[_T]) -> _T:
        return checked(self._fields.get(key), kind, f"'{key}'")

    def optional(self, key: str, kind: type[_T]) -> _T | None:
        return None if self._fields.get(key) is None else self.get(key, kind)

    def number(self, key: str, low: int, high: int) -> int:
        if not low <= self.get(key, int) <= high:
            raise RuledslError(f"'{key}' should be from {low:,} to {high:,}")
        return self.get(key, int)

    def texts(self, key: str) -> list[str]:
        return [checked(each, str, f"each of '{key}'") for each in self.get(key, list)]

    def parameters(self) -> dict[str, int | bool]:
        given = self.get("parameters", dict).items()
        return {
            name: value if isinstance(value, bool) else checked(value, int, name) for name, value in given
        }
