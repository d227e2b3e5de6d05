"""Records: a game's rules and its choices by name, as JSON. docs/json.md gives the format."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from attrs import asdict, frozen

from ruledsl import limits
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.instructions import Watching
from ruledsl.play.fields import Malformed, checked
from ruledsl.play.history import is_due, option_for
from ruledsl.play.match import Choice, Match
from ruledsl.play.seeds import SEEDS, new_seed
from ruledsl.play.session import Bot, Session
from ruledsl.project.files import read_text, write_atomically
from ruledsl.project.game import Game
from ruledsl.project.loading import PathLike

FORMAT = "ruledsl record"
VERSION = 1
RECORD_BYTES = 64_000_000
"""Room for a million choices."""

_ENDINGS = ("over", "failed", "unfinished")
_T = TypeVar("_T")


@frozen
class Result:
    status: str
    """`over`, `failed`, `unfinished` or `open`."""
    winners: tuple[int, ...]
    turns: int

    @classmethod
    def of(cls, match: Match) -> Result:
        return cls(match.status if match.ended else "open", match.winners, match.turns)

    def __str__(self) -> str:
        won = f", won by {' and '.join(map(str, self.winners))}" if self.winners else ""
        return f"{self.status} at turn {self.turns}{won}"


@frozen
class Record:
    """Needs no other file to replay. Choices with a single option are left out."""

    sources: Sources
    settings: Settings
    choices: tuple[Choice, ...]
    result: Result
    max_turns: int = limits.DEFAULT_MAX_TURNS
    invariants: bool = True
    seed: int | None = None
    index: int = 0
    """Which game of that seed it was."""
    bots: tuple[str, ...] = ()

    @classmethod
    def of(cls, match: Match, *, seed: int | None = None, index: int = 0, bots: Sequence[str] = ()) -> Record:
        if match.start != match.program.initial:
            raise ValueError("only a match that began with setup can be recorded")
        return cls(
            _portable(match.game.sources),
            Settings(match.game.players, dict(match.game.settings.parameters)),
            tuple(match.named(step) for step in match.steps if len(step.pause.values) > 1),
            Result.of(match),
            match.max_turns,
            Watching.INVARIANTS in match.interpreter.watching,
            seed,
            index,
            tuple(bots),
        )

    @classmethod
    def of_session(cls, session: Session) -> Record:
        return cls.of(session.match, seed=session.seed, index=session.index, bots=session.names)

    @classmethod
    def read(cls, path: PathLike) -> Record:
        return cls.from_json(read_text(Path(path), os.fspath(path), RECORD_BYTES), os.fspath(path))

    @classmethod
    def from_json(cls, text: str, name: str = "this file") -> Record:
        try:
            data = json.loads(text)
        except json.JSONDecodeError as error:
            what = "is damaged or cut off" if FORMAT in text[:200] else "is not a record, as it is not JSON"
            raise RuledslError(f"{name}:{error.lineno}:{error.colno}: this file {what}") from None
        except (RecursionError, ValueError):
            data = None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise RuledslError(
                f"{name} is not a record: its 'format' is not '{FORMAT}'. 'run --record' makes one."
            )
        try:
            version = _get(data, "version", int)
            if version > VERSION:
                raise RuledslError(
                    f"{name} is a record of version {version}, and this ruledsl reads up to version "
                    f"{VERSION}. Install a newer ruledsl."
                )
            return _version_1(data)
        except Malformed as damage:
            raise RuledslError(f"{name} is a damaged record: {damage}") from None

    def write(self, path: PathLike) -> None:
        write_atomically(path, self.to_json())

    def to_json(self) -> str:
        """One choice on each line, so that records can be read and compared."""
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "players": self.settings.players,
            "parameters": dict(self.settings.parameters),
            "max_turns": self.max_turns,
            "invariants": self.invariants,
            "seed": self.seed,
            "index": self.index,
            "bots": self.bots,
            "result": asdict(self.result),
            "stack": self.sources.stack,
            "links": {name: dict(links) for name, links in self.sources.links.items()},
            "texts": dict(self.sources.texts),
        }
        lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)},\n' for key, value in fields.items()]
        choices = ",".join(f"\n    {json.dumps(_entry(each), ensure_ascii=False)}" for each in self.choices)
        return "{\n" + "".join(lines) + f'  "choices": [{choices}\n  ]\n}}\n'

    def replay(self, *, max_turns: int | None = None) -> Match:
        """The match as it stood when it was recorded. `max_turns` is the limit for playing on from there."""
        watching = Watching.EVERYTHING if self.invariants else Watching.EVERYTHING & ~Watching.INVARIANTS
        # Bounded by the result, so that a damaged record of a game without choices cannot run for ever.
        bound = min(self.max_turns, self.result.turns + 1)
        match = Match(Game(self.sources, self.settings), max_turns=bound, watching=watching)
        for number, choice in enumerate(self.choices, 1):
            pass_forced(match)
            _apply(match, choice, number)
        if self.result.status in _ENDINGS:
            pass_forced(match)
            if Result.of(match) != self.result:
                found = "the choices run out" if not match.ended else f"it is {Result.of(match)}"
                raise RuledslError(f"the record does not replay: it should be {self.result}, but {found}")
        match.allow(self.max_turns if max_turns is None else max_turns)
        return match


def open_session(
    record: Record,
    bots: Callable[[Game], Sequence[Bot | None]] | None = None,
    *,
    max_turns: int | None = None,
) -> Session:
    """A session at the end of the record's moves. `bots` fills the seats, which are otherwise people's."""
    match = record.replay(max_turns=max_turns)
    seats = [None] * match.game.players if bots is None else bots(match.game)
    return Session(match, seats, new_seed() if record.seed is None else record.seed, record.index)


def pass_forced(match: Match) -> None:
    while len(match.pause.values) == 1:
        match.apply_value(match.pause.values[0])


def _apply(match: Match, choice: Choice, number: int) -> None:
    def asked(player: int | None, name: str) -> str:
        return f"a draw of {name}" if player is None else f"player {player}'s decision in {name}"

    option = option_for(match, choice)
    if match.ended:
        problem = "the game has ended before it"
    elif not is_due(match, choice):
        problem = f"it is {asked(choice.player, choice.name)}, but {asked(match.player, match.name)} is next"
    elif option is None:
        problem = f"'{choice.option}' is not an option of {asked(match.player, match.name)}"
    else:
        match.apply_value(option.value)
        return
    raise RuledslError(f"the record does not replay at choice {number}: {problem}")


def _entry(choice: Choice) -> dict[str, str | int]:
    if choice.player is None:
        return {"chance": choice.name, "option": choice.option}
    return {"decision": choice.name, "player": choice.player, "option": choice.option}


def _portable(sources: Sources) -> Sources:
    """Records get passed around, and should not tell where on a disk their files were."""
    absolute = [name for name in sources.texts if PureWindowsPath(name).root]
    if not absolute:
        return sources
    shared = posixpath.commonpath(["/" + posixpath.dirname(name) for name in absolute])
    renamed = {name: name for name in sources.texts}
    for name in absolute:
        short = posixpath.relpath("/" + name.lstrip("/"), shared)
        while short in renamed.values():
            short = f"./{short}"
        renamed[name] = short
    return Sources(
        {renamed[name]: text for name, text in sources.texts.items()},
        tuple(renamed[name] for name in sources.stack),
        {renamed[name]: {k: renamed[v] for k, v in links.items()} for name, links in sources.links.items()},
    )


def _get(data: Mapping[str, Any], key: str, kind: type[_T], within: str = "") -> _T:
    if key not in data:
        raise Malformed(f"'{key}'{within} is missing")
    return checked(data[key], kind, f"'{key}'{within}")


def _count(data: Mapping[str, Any], key: str, allowed: range = range(2**63)) -> int:
    if _get(data, key, int) not in allowed:
        raise Malformed(f"'{key}' should be from {allowed[0]} to {allowed[-1]}")
    return _get(data, key, int)


def _version_1(data: Mapping[str, Any]) -> Record:
    _count(data, "version", range(1, VERSION + 1))
    parameters = _get(data, "parameters", dict)
    for name, value in parameters.items():
        checked(value, bool if isinstance(value, bool) else int, f"the parameter '{name}'")
    result = _get(data, "result", dict)
    status = _get(result, "status", str)
    if status not in (*_ENDINGS, "open"):
        raise Malformed(f"'{status}' is not a way for a game to stand")
    winners = tuple(checked(winner, int, "each winner") for winner in _get(result, "winners", list))
    return Record(
        _sources(data),
        Settings(_get(data, "players", int), parameters),
        tuple(_choice(entry, number) for number, entry in enumerate(_get(data, "choices", list), 1)),
        Result(status, winners, _count(result, "turns")),
        _count(data, "max_turns"),
        _get(data, "invariants", bool),
        None if data.get("seed") is None else _count(data, "seed", SEEDS),
        _count(data, "index"),
        tuple(checked(bot, str, "each bot") for bot in _get(data, "bots", list)),
    )


def _sources(data: Mapping[str, Any]) -> Sources:
    texts = {
        name: checked(text, str, f"the text of {name}") for name, text in _get(data, "texts", dict).items()
    }
    stack = tuple(checked(name, str, "each name in 'stack'") for name in _get(data, "stack", list))
    links = {
        name: checked(each, dict, "each of the 'links'") for name, each in _get(data, "links", dict).items()
    }
    linked = [checked(name, str, "each link") for each in links.values() for name in each.values()]
    if not stack:
        raise Malformed("'stack' names no game")
    if len(texts) > limits.SOURCE_FILES:
        raise Malformed(f"a game can be made of at most {limits.SOURCE_FILES} files")
    for name in (*stack, *linked):
        if name not in texts:
            raise Malformed(f"the text of {name} is missing")
    return Sources(texts, stack, links)


def _choice(entry: object, number: int) -> Choice:
    fields, within = checked(entry, dict, f"choice {number}"), f" in choice {number}"
    option = _get(fields, "option", str, within)
    if "chance" in fields:
        return Choice(_get(fields, "chance", str, within), None, option)
    return Choice(_get(fields, "decision", str, within), _get(fields, "player", int, within), option)
