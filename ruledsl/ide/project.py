"""The files that an editor has open, and the games that they belong to."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.ide.study import Study, study_of
from ruledsl.project import bundled_games
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.loading import SPREADSHEETS, find, rule_files_below


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


@frozen
class Project:
    unsaved: Mapping[Path, str]
    """By real path, texts that stand in for files."""
    folders: Sequence[Path] = ()
    """Where variants are looked for, besides the folders of a game's own files."""

    def study(self, path: Path) -> tuple[Study, str]:
        """A rule file with its bases, or a spreadsheet with a game that reads it; and its name there."""
        if not is_sheet(path):
            study = self._study(path)
            return study, study.sources.stack[0]
        # A spreadsheet lies in the folder of its rule file, or below it.
        for reader in _rule_files([path.parent.parent, path.parent]):
            with contextlib.suppress(RuledslError):
                study = self._study(reader)
                for name in (name for name, each in study.found.paths.items() if each == path):
                    return study, name
        raise RuledslError(f"no rule file reads {path.name}")

    def family(self, study: Study) -> list[Study]:
        """The game that a study is of, and each variant of it that can be found."""
        own = [study.found.paths[name] for name in study.rule_files]
        shelf = bundled_games.folder()
        places = [place for path in own for place in (path.parent, path.with_suffix(""))]
        near = [
            path
            for path in _rule_files(places)
            if own[0].is_relative_to(shelf) or not path.is_relative_to(shelf)
        ]
        far = [path for folder in self.folders for path in rule_files_below(folder)]
        found = []
        for path in dict.fromkeys(map(real, (*own, *near, *far, *self.unsaved))):
            with contextlib.suppress(RuledslError):
                if not is_sheet(path) and not set(own).isdisjoint(
                    (other := self._study(path)).found.paths.values()
                ):
                    found.append(other)
        return found

    def _study(self, path: Path) -> Study:
        return study_of(find(path, overlay={str(each): text for each, text in self.unsaved.items()}))


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SPREADSHEETS


def _rule_files(folders: Sequence[Path]) -> Iterator[Path]:
    return (
        real(folder / f"{name}{SUFFIX}") for folder in folders for name in bundled_games.rule_files(folder)
    )
