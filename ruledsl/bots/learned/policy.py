"""A trained bot, and its file: a NumPy archive of plain numbers and one piece of JSON, which runs no code."""

from __future__ import annotations

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict, frozen
from numpy.typing import NDArray

from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.weights import Weights
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.machine.instructions import Decide
from ruledsl.machine.program import Program
from ruledsl.project.files import read_bytes, reason, write_atomically

FORMAT, VERSION = "ruledsl bot", 1
"""The version covers the features' keys and the network's shape too."""
_MOST_BYTES = 100 * 2**20
_UNREADABLE = (
    zipfile.BadZipFile, OSError, EOFError, MemoryError, RuntimeError, KeyError, ValueError, TypeError,
    AttributeError,
)  # fmt: skip
_SHOWN = 3
_RARE = 0.05
_SHARPNESS, _MIXED_SHARPNESS = 8.0, 1.15
"""The second only takes back some of the doubt that training adds."""

Arrays = Mapping[str, NDArray[Any]]


@frozen
class Account:
    """What a bot was trained on, and how that went."""

    title: str
    players: int
    parts: tuple[str, ...]
    """See `parts_of`."""
    games: int
    has_rivals: bool
    payoff_mean: float
    payoff_spread: float
    """A value head gives a payoff in these units, from that mean."""
    gain: float
    noise: float
    """What the second half of training added to its chance of winning or its payoff, give or take this."""
    failed: float = 0.0
    cut_off: float = 0.0
    """Of the games that measured the gain, the parts in which the rules failed, and which did not end."""
    bluffs: bool = False
    """Whether the game is a short one with secrets, in which it learned to mix its options."""

    @property
    def improving(self) -> bool:
        return self.gain > self.noise


class Policy:
    """It never changes, and threads can share it."""

    def __init__(self, weights: Weights, account: Account) -> None:
        self.weights, self.account = weights, account

    def network(self, program: Program) -> r.Network:
        return playing_network(self.weights, program, bluffs=self.account.bluffs)

    def to_bytes(self) -> bytes:
        return pack(FORMAT, asdict(self.account), self.weights.arrays())

    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "this") -> Policy:
        header, arrays = unpack(FORMAT, data, name)
        try:
            given = Account(**{**header, "parts": tuple(map(str, header["parts"]))})
            numbers = (
                given.players,
                given.games,
                given.payoff_mean,
                given.payoff_spread,
                given.gain,
                given.noise,
                given.failed,
                given.cut_off,
            )
            if not np.isfinite(np.array(numbers, float)).all() or not isinstance(given.players, int):
                raise ValueError
            return cls(Weights.from_arrays(arrays), given)
        except (KeyError, TypeError, ValueError):
            raise _damaged(name) from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Policy:
        try:
            if os.path.isdir(path):
                raise RuledslError(f"{path} is a folder, and not a bot's file")
            if not os.path.isfile(path):
                raise RuledslError(f"there is no file {path}. Make one with: ruledsl train GAME --out {path}")
            with open(path, "rb") as file:
                return cls.from_bytes(file.read(_MOST_BYTES + 1), str(path))
        except (OSError, ValueError) as error:
            raise RuledslError(f"{path} cannot be read: {reason(error)}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Policy.from_bytes, (self.to_bytes(),)

    def check_fits(self, program: Program, name: str, again: str = "") -> None:
        """Numbers in the rules may have changed, but not what the game is made of."""
        account, parts = self.account, parts_of(program)
        again = again or f"Train on from it with: ruledsl train GAME --from {name} --out FILE"
        if account.players != program.players:
            learned, here = counted(account.players, "player"), program.players
            raise RuledslError(
                f"{name} learned {account.title} for {learned}, and this game has {here}. {again}"
            )
        if account.parts != parts:
            self.check_related(program, name)
            new, gone = sorted({*parts} - {*account.parts}), sorted({*account.parts} - {*parts})
            change = f"{'have' if new else 'lack'} {listed((new or gone)[:_SHOWN], 'and')}"
            raise RuledslError(f"{name} does not fit these rules, which {change}. {again}")

    def check_related(self, program: Program, name: str) -> None:
        parts = set(parts_of(program))
        if 2 * len(parts.intersection(self.account.parts)) < min(len(parts), len(self.account.parts)):
            raise RuledslError(
                f"{name} learned another game, {self.account.title}. Train a new bot for this one."
            )


def is_bot_file(path: str | os.PathLike[str]) -> bool:
    """Whether it is a whole one, of this version. The weights are not looked at."""
    try:
        unpack(FORMAT, read_bytes(Path(path), str(path), _MOST_BYTES), str(path))
    except RuledslError:
        return False
    return True


def playing_network(weights: Weights, program: Program, *, bluffs: bool) -> r.Network:
    """A bot keeps to its best options, unless rivals could then read its secrets or foresee its choices."""
    return weights.network(_MIXED_SHARPNESS if bluffs or program.groups else _SHARPNESS, _RARE)


def parts_of(program: Program) -> tuple[str, ...]:
    """What a game is made of, in words."""
    parts = {f"the decision '{each.name}'" for each in program.code if isinstance(each, Decide)}
    parts |= {f"the property '{each.name}'" for each in program.variables if not each.internal}
    parts |= {f"the card '{card}'" for deck in program.decks for card in deck.cards}
    parts |= {f"the pile '{pile.name}'" for deck in program.decks for pile in deck.piles}
    parts |= {f"a board '{board.name}' of {board.count} spaces" for board in program.boards}
    return tuple(sorted(parts))


def pack(kind: str, header: Mapping[str, Any], arrays: Arrays) -> bytes:
    buffer, text = io.BytesIO(), json.dumps({"format": kind, "version": VERSION, **header})
    named: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    np.savez(buffer, **named)
    return buffer.getvalue()


def unpack(kind: str, data: bytes, name: str) -> tuple[dict[str, Any], Arrays]:
    if not data.startswith(b"PK") or len(data) > _MOST_BYTES:
        raise RuledslError(f"{name} is not a bot's file. Those are made by 'ruledsl train'.")
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            if sum(each.file_size for each in archive.zip.infolist()) > _MOST_BYTES:
                raise ValueError
            arrays = {key: archive[key] for key in archive.files}
        header = json.loads(arrays.pop("header").tobytes())
        found, version = header.pop("format"), header.pop("version")
    except _UNREADABLE:
        raise _damaged(name) from None
    if found != kind:
        raise _damaged(name)
    if version != VERSION:
        raise RuledslError(
            f"{name} is a bot of version {version}, and this ruledsl reads {VERSION}. Upgrade ruledsl."
        )
    return header, arrays


def _damaged(name: str) -> RuledslError:
    return RuledslError(f"{name} is damaged, or is not a bot's file. Make it again with 'ruledsl train'.")
