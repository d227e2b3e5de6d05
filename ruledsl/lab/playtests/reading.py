"""Reads a folder of playtests, and sorts them by the rules that they were played under."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ruledsl.diagnostics import RuledslError
from ruledsl.play.history import option_for
from ruledsl.play.match import Match
from ruledsl.play.playtests import Playtest
from ruledsl.play.records import Result, pass_forced
from ruledsl.project.files import reason
from ruledsl.project.game import Game

MOST_FILES = 2_000
MOST_RULE_SETS = 40


class Filed(NamedTuple):
    file: str
    playtest: Playtest


class RuleSet(NamedTuple):
    """Figures from different rules are never pooled."""

    game: Game
    playtests: list[Filed]


def _json_files(folder: Path) -> list[Path]:
    try:
        found = (path for path in folder.iterdir() if path.suffix.lower() == ".json")
        files = sorted(islice((path for path in found if not path.name.startswith(".")), MOST_FILES + 1))
    except OSError as error:
        raise RuledslError(f"{folder} cannot be read: {reason(error)}") from None
    if len(files) > MOST_FILES:
        raise RuledslError(f"{folder} has more than {MOST_FILES:,} records, which is the limit for a report")
    return files


def read_folder(folder: Path) -> tuple[list[RuleSet], list[str]]:
    """The rule sets, with the one that was played last first, and why any file was left out."""
    kept: dict[Hashable, Filed] = {}
    skipped = []
    for path in _json_files(folder):
        try:
            playtest = Playtest.read(path)
        except RuledslError as error:
            skipped.append(str(error))
            continue
        if playtest is None:
            skipped.append(f"{path} is a record, but not of a playtest")
            continue
        filed, game = (
            Filed(path.name, playtest),
            (playtest.started, playtest.record.seed, playtest.record.index),
        )
        if (twin := kept.get((game, _rules(playtest)))) is not None:
            filed, copy = sorted((twin, filed), key=_fullness, reverse=True)
            skipped.append(f"{folder / copy.file} is a copy of the game in {filed.file}")
        kept[game, _rules(playtest)] = filed
    groups: dict[Hashable, list[Filed]] = defaultdict(list)
    for filed in sorted(kept.values(), key=lambda each: (each.playtest.started, each.file), reverse=True):
        groups[_rules(filed.playtest)].insert(0, filed)
    if len(groups) > MOST_RULE_SETS:
        raise RuledslError(
            f"{folder} has playtests of {len(groups)} rule sets, and the limit is {MOST_RULE_SETS}. "
            "Move the older ones to another folder."
        )
    rule_sets = [_replaying(group, folder, skipped) for group in groups.values()]
    return [each for each in rule_sets if each is not None], skipped


def _rules(playtest: Playtest) -> Hashable:
    """Files may be renamed, and still hold the same rules."""
    sources, settings = playtest.record.sources, playtest.record.settings
    stack = tuple(sources.texts[name] for name in sources.stack)
    return stack, frozenset(sources.texts.values()), settings.players, frozenset(settings.parameters.items())


def _fullness(filed: Filed) -> tuple[int, int]:
    playtest = filed.playtest
    return len(playtest.record.choices), len(playtest.notes) + len(playtest.ratings)


def _replaying(group: list[Filed], folder: Path, skipped: list[str]) -> RuleSet | None:
    record, sound = group[-1].playtest.record, []
    try:
        game = Game(record.sources, record.settings)
    except RuledslError:
        skipped += (f"{folder / each.file} has rules that this ruledsl refuses" for each in group)
        return None
    for filed in group:
        try:
            for _ in positions(game, filed.playtest):
                pass
            sound.append(filed)
        except RuledslError as error:
            skipped.append(f"{folder / filed.file} {error}")
    return RuleSet(game, sound) if sound else None


def positions(game: Game, playtest: Playtest) -> Iterator[tuple[Match, int | None]]:
    """The same match before each recorded choice, with the value that was chosen, and last after them all."""
    record = playtest.record
    match = Match(game, max_turns=min(record.max_turns, record.result.turns + 1))
    for number, choice in enumerate(record.choices, 1):
        pass_forced(match)
        if (option := option_for(match, choice)) is None:
            raise RuledslError(f"does not replay at choice {number}")
        yield match, option.value
        match.apply_value(option.value)
    pass_forced(match)
    if record.result.status != "open" and Result.of(match) != record.result:
        raise RuledslError(f"does not replay: it should be {record.result}")
    yield match, None
