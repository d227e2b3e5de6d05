"""Text that was typed while the server was down, and reaches the next server on whatever port.

A browser keeps its storage apart by port, but not its cookies. So the page also leaves such text in
cookies, whose path holds a key that only this folder's pages know. No other server is sent them.
"""

from __future__ import annotations

import base64
import contextlib
import json
import re
import secrets
from collections.abc import Mapping

from ruledsl.web.errors import Json
from ruledsl.web.store import Store

HEADER_BYTES = 512 * 1024
"""Room in a request for as many cookies as a browser will send."""
_NAME = re.compile(r"(ruledsl1-\w+)-0")
"""The first cookie of a parcel. The 1 is the version of the format."""
_RECEIPTS = 200


class Parcels:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.key: str = store.get("parcel key") or secrets.token_hex(16)
        store.put("parcel key", self.key)
        self._receipts: dict[str, str] = store.get("parcel receipts") or {}

    def receipt(self, parcel: str) -> str | None:
        """The revision that a parcel last brought. It can come twice: from the cookies, and from storage."""
        return self._receipts.get(parcel)

    def sign_for(self, parcel: str, revision: str) -> None:
        self._receipts = dict([*self._receipts.items(), (parcel, revision)][-_RECEIPTS:])
        self._store.put("parcel receipts", self._receipts)


def unpack(cookies: Mapping[str, str]) -> list[Json]:
    """Each is JSON in base64, over numbered cookies. The first starts with their number and a dot."""
    found = []
    for match in filter(None, map(_NAME.fullmatch, cookies)):
        with contextlib.suppress(KeyError, ValueError, RecursionError):
            count, first = cookies[match[0]].split(".")
            rest = "".join(cookies[f"{match[1]}-{number}"] for number in range(1, int(count)))
            found.append(json.loads(base64.b64decode(first + rest)))
    return found
