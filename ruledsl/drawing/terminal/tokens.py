"""The characters and colours that stand for pieces and players in a terminal."""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from rich.color import Color, ColorParseError
from rich.text import Text

from ruledsl.diagnostics import printable
from ruledsl.drawing.scene import Look, Piece, Scene

_SEAT_COLOURS = ("red", "cyan", "yellow", "green", "magenta", "blue")
_COMMON_COLOURS = {
    "brown": "orange4",
    "gold": "gold3",
    "gray": "grey50",
    "grey": "grey50",
    "orange": "dark_orange",
    "pink": "hot_pink",
    "teal": "dark_cyan",
}
_SEAT_MARKS = "XO#@%&$*+=?!"
_DEEPEST_CARGO = 2


def text(words: str, style: str = "") -> Text:
    return Text(printable(words).replace("\n", " "), style)


def colour(*looks: Look) -> str:
    """The first colour that a terminal knows, or "". Black and white are skipped as likely backgrounds."""
    for look in looks:
        wanted = (look.colour or "").lower()
        if wanted not in ("black", "white"):
            with contextlib.suppress(ColorParseError):
                return Color.parse(_COMMON_COLOURS.get(wanted, wanted)).name
    return ""


def short_names(names: Iterable[str], least: int) -> dict[str, str]:
    """For each name, its shortest prefix that no other name has."""
    names = list(names)

    def short(name: str) -> str:
        sizes = range(least, len(name))
        unique = (
            name[:n] for n in sizes if sum(other[:n].lower() == name[:n].lower() for other in names) == 1
        )
        return next(unique, name)

    return {name: short(name) for name in names}


class Tokens:
    """Without `fancy`, symbols beyond ASCII give way to letters."""

    def __init__(self, scene: Scene, *, fancy: bool) -> None:
        self.fancy = fancy
        self.pieces = {piece.key: piece for piece in scene.pieces}
        self._players = {panel.seat: panel for panel in scene.panels if panel.seat}
        letters = short_names(dict.fromkeys(piece.kind for piece in scene.pieces), 1)
        self.marks = {
            piece.key: self._mark(piece, letters[piece.kind].capitalize(), only_kind=len(letters) == 1)
            for piece in scene.pieces
        }
        """The token of each piece, and of each player who can own spaces."""
        self._held: dict[int | None, list[int]] = defaultdict(list)
        for piece in scene.pieces:
            self._held[piece.place].append(piece.key)
        claimable = [board for board in scene.boards if board.claimable]
        self.shows_owners = bool(claimable) and self._players[1].key not in self.marks
        """Whether a space's owner is drawn as a token. If players are pieces, that would look like one."""
        if self.shows_owners:
            for seat, player in self._players.items():
                mark = f"P{seat}" if scene.pieces else _SEAT_MARKS[seat - 1]
                self.marks[player.key] = text(mark, self.style(seat))
            for space in (space for board in claimable for space in board.spaces):
                if space.owner:
                    self._held[space.key].append(self._players[space.owner].key)

    def at(self, place: int, depth: int = 0, *, short: bool = False) -> list[Text]:
        """The tokens in a place, each with what it carries. Equal tokens are counted.

        With `short`, a player who is a piece is only their number.
        """
        found: dict[str, Text] = {}
        times: Counter[str] = Counter()
        for thing in self._held.get(place, ()):
            carried = self.at(thing, depth + 1) if depth < _DEEPEST_CARGO else []
            mark, piece = self.marks[thing], self.pieces.get(thing)
            if short and piece is not None and piece.kind == "player":
                mark = text(str(piece.seat), str(mark.style))
            token = Text("+").join([mark, *carried])
            found[token.plain] = token
            times[token.plain] += 1
        return [token + (f"*{times[key]}" if times[key] > 1 else "") for key, token in found.items()]

    def symbol(self, look: Look) -> str:
        """The look's symbol if the terminal can show it, or else ""."""
        return look.symbol if look.symbol and (self.fancy or look.symbol.isascii()) else ""

    def style(self, seat: int | None, *looks: Look) -> str:
        """`looks` are a thing's own and then its kind's. Its owner's colour ranks between them."""
        owner = [self._players[seat].look] if seat else []
        default = _SEAT_COLOURS[(seat - 1) % len(_SEAT_COLOURS)] if seat else ""
        return f"bold {colour(*looks[:1], *owner, *looks[1:]) or default}".strip()

    def _mark(self, piece: Piece, letters: str, *, only_kind: bool) -> Text:
        letters = self.symbol(piece.kind_look) or letters
        if piece.alike and piece.seat:
            mark = _SEAT_MARKS[piece.seat - 1] if only_kind else f"{letters}{piece.seat}"
        else:
            mark = f"{letters}{piece.number or ''}"
        return text(self.symbol(piece.look) or mark, self.style(piece.seat, piece.look, piece.kind_look))
