"""A decision as a menu, and the reading of what a person types in answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from attrs import frozen

from ruledsl.diagnostics import listed, suggest
from ruledsl.play.naming import Option, fold, matching

_ITS_OWN_KEY = re.compile(r"[-a-z]?\d+")
_NUMBERED = re.compile(r"\D+ (\d+)")
_PLUS = " + "
_LISTED = 8
_ALIASES = {"?": "help", "exit": "quit"}


@frozen
class Unclear:
    """An answer that matches nothing. `why` quotes options, so it must not be shown for a secret choice."""

    why: str


class Menu:
    """Options are numbered, unless their names hold numbers, which would make a typed number ambiguous."""

    def __init__(self, options: Sequence[Option], commands: Iterable[str]) -> None:
        self.options = tuple(options)
        self.commands = tuple(commands)
        names = [option.name for option in options]
        self.members: list[str] = []
        """If the options are sets, their members."""
        if any(_PLUS in name for name in names):
            self.members = list(dict.fromkeys(part for name in names for part in name.split(_PLUS)))
        own = [found[1] if (found := _NUMBERED.fullmatch(name)) else "" for name in names]
        used = [number for number in own if number]
        if self.members or any(map(_ITS_OWN_KEY.fullmatch, names)):
            self.keys = [""] * len(names)
        elif used and len(set(used)) == len(used) >= len(names) - 1:
            self.keys = own
        else:
            self.keys = [str(number) for number in range(1, len(names) + 1)]

    @property
    def entries(self) -> list[str]:
        things = [member for member in self.members if member != "none"]
        if len(things) > 2 and len(self.options) >= 2 ** len(things) - 1:
            return [
                "One or more of:",
                *(f"[{each}]" for each in things),
                *["or [none]"] * ("none" in self.members),
            ]
        return [
            f"[{key}] {option.printed}" if key else f"[{option.name}]{_beyond_name(option)}"
            for key, option in zip(self.keys, self.options, strict=True)
        ]

    def read(self, answer: str) -> Option | str | Unclear:
        """An option, or a command. Whole names win over prefixes, and options over commands."""
        answer = answer.strip()
        if answer.startswith("/"):
            return self._command(fold(answer[1:])) or Unclear(
                f"The commands are {listed(self.commands, 'and')}."
            )
        answer = answer.strip("[].\"'").strip()
        typed = fold(answer)
        if not typed:
            return Unclear("Type one of the options, or 'help'.")
        chosen = matching(self.options, answer) or self._set(answer)
        if chosen is not None:
            return chosen
        if typed in self.keys:
            return self.options[self.keys.index(typed)]
        if typed in self.commands or typed in _ALIASES:
            return _ALIASES.get(typed, typed)
        # A number never matches as a prefix: 1 is more likely a typo than short for 12.
        begun = [] if typed[-1].isdigit() else [o for o in self.options if _starts(o, typed)]
        if len(begun) == 1:
            return begun[0]
        if begun:
            return Unclear(f"That could be {_some([option.name for option in begun])}.")
        names = [option.name for option in self.options]
        near = "" if typed.isdigit() else suggest(answer, [*names, *self.commands])
        return self._command(typed) or Unclear(f"That is not an option. {near or f'Type {_some(names)}.'}")

    def _set(self, answer: str) -> Option | None:
        """The set whose members are listed, each by its name or by its number alone."""
        known = {found[1]: each for each in self.members if (found := _NUMBERED.fullmatch(each))}
        known |= {fold(each): each for each in self.members}
        words, listed_ = [word for word in re.split(r"[\s,+]+", answer) if word], []
        while words:
            size = next(
                (n for n in range(min(len(words), 6), 0, -1) if fold(" ".join(words[:n])) in known), 0
            )
            if not size:
                return None
            listed_.append(known[fold(" ".join(words[:size]))])
            del words[:size]
        return matching(self.options, _PLUS.join(listed_))

    def _command(self, typed: str) -> str | None:
        begun = [command for command in self.commands if typed and command.startswith(typed)]
        return begun[0] if len(begun) == 1 else None


def _starts(option: Option, typed: str) -> bool:
    titled = option.printed != option.label and fold(option.printed).startswith(typed)
    return titled or fold(option.name).startswith(typed)


def _beyond_name(option: Option) -> str:
    if fold(option.printed) != fold(option.label):
        return f" {option.printed}"
    return option.label.removeprefix(option.name)


def _some(names: Sequence[str]) -> str:
    return listed(names if len(names) <= _LISTED else [*names[:_LISTED], "another of the options"])
