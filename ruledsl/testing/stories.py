"""A failing game, written into a rule file as a scenario that fails until the rule is mended."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, groupby
from pathlib import Path

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check.scenarios import UNBROKEN
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, RulesError, counted
from ruledsl.play.match import Choice
from ruledsl.project.files import decode, read_bytes, write_atomically
from ruledsl.syntax import ast
from ruledsl.testing.report import Finding
from ruledsl.testing.scenarios import each_scenario

_ANSWERS_TO_A_LINE = 8
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


def add_scenario(sources: Sources, path: Path, finding: Finding) -> str:
    """Appends the story to the last file of the stack, which is at `path`, and returns the scenario's name.

    All that the file held stays, byte for byte. Raises `RuledslError`, and writes nothing, unless the
    scenario has been seen to fail as the game did.
    """
    file = sources.stack[-1]
    data = read_bytes(path, file, limits.FILE_BYTES)
    text = decode(data, file)
    name, addition = as_scenario(evolve(sources, texts={**sources.texts, file: text}), finding)
    for encoding in _ENCODINGS:
        longer = data + addition.encode(encoding)
        with suppress(RuledslError):
            if len(longer) <= limits.FILE_BYTES and decode(longer, file) == text + addition:
                write_atomically(path, longer)
                return name
    raise RuledslError(f"{file} could not be read with this story at its end")


def as_scenario(sources: Sources, finding: Finding) -> tuple[str, str]:
    """Its name, and the text to put at the end of the last file of the stack."""
    if finding.record is None:
        raise RuledslError("it is not a game that was played from setup")
    file, rules, settings = sources.stack[-1], merge(sources), finding.record.settings
    text, dice = sources.texts[file], {part.name.text for part in rules.parts if isinstance(part, ast.Die)}
    lines = [f"set {name} to {str(value).lower()}" for name, value in settings.parameters.items()]
    lines += [*_whens(finding.record.replay().history, dice), f"expect {UNBROKEN}"]
    end = "\r\n" if "\r\n" in text else "\n"
    body = "".join(f"{end}    {line}" for line in lines) + end
    body = f" for {counted(settings.players or 1, 'player')}, from setup:{body}"
    if (there := re.search(rf"scenario (\w+){re.escape(body)}", text)) is not None:
        raise RuledslError(f"it is there already, as the scenario {there[1]}")
    names = (f"{finding.property}_story" + f"_{number}" * (number > 1) for number in count(1))
    name = next(each for each in names if not any(each in other for other in sources.texts.values()))
    verb = "scenario" if file == rules.game else "add scenario"
    addition = end * (2 - text.endswith(("\n", "\r"))) + f"{verb} {name}{body}"
    try:
        (result,) = each_scenario(evolve(sources, texts={**sources.texts, file: text + addition}), [name])
    except RulesError as error:
        raise RuledslError(f"a scenario cannot tell it: {error.diagnostics[0].message}") from None
    if result.failure is None or result.failure.message != finding.failure.message:
        raise RuledslError("as a scenario it does not fail in the same way")
    return name, addition


def _whens(history: tuple[Choice, ...], dice: set[str]) -> Iterator[str]:
    def subject(choice: Choice) -> str:
        if choice.player is not None:
            return f"player {choice.player} chooses"
        is_die = choice.name in dice or re.fullmatch(r"\d*d\d+", choice.name)
        return f"{choice.name} {'rolls' if is_die else 'gives'}"

    for who, run in groupby(history, subject):
        answers = ["none" if each.option == "nothing" else each.option for each in run]
        for at in range(0, len(answers), _ANSWERS_TO_A_LINE):
            yield f"when {who} {', '.join(answers[at : at + _ANSWERS_TO_A_LINE])}"
