"""A table's links, and their QR codes."""

from __future__ import annotations

from attrs import frozen

from ruledsl.web.errors import Json
from ruledsl.web.playtest.keeping import KeptTable


@frozen
class Invitation:
    player: int | None
    """None for the onlookers."""
    link: str

    @property
    def label(self) -> str:
        return "Onlookers" if self.player is None else f"Player {self.player}"

    def code(self, border: int = 4) -> list[list[bool]]:
        """The QR code in rows, with True for dark."""
        import segno

        return [list(map(bool, row)) for row in segno.make_qr(self.link).matrix_iter(border=border)]

    def as_json(self) -> Json:
        rows = ["".join("01"[dark] for dark in row) for row in self.code()]
        return {"player": self.player, "label": self.label, "link": self.link, "code": rows}


def link(page: str, key: str) -> str:
    """The key follows the #, so that it is in no request line and no proxy's log."""
    return f"{page}#key={key}"


def invitations(kept: KeptTable, address: str) -> list[Invitation]:
    """One for each person's seat, and last the onlookers'."""
    seats = [Invitation(player, link(address, key)) for player, key in enumerate(kept.seat_keys, 1) if key]
    return [*seats, Invitation(None, link(address, kept.onlookers_key))]
