"""The job that makes learned bots: it trains them, or reads their files."""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.bots import learned_bot, registry
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import counted
from ruledsl.project.game import Game
from ruledsl.web.editor.folder import BOTS, Folder
from ruledsl.web.jobs.tasks import Outcome, Progress, Tell

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy


@frozen
class Learn:
    sources: Sources
    settings: Settings
    names: tuple[str, ...]
    folder: Path
    title = "Training"

    def run(self, tell: Tell) -> Outcome:
        game, train = Game(self.sources, self.settings), trainer(tell, "The bot is learning these rules")
        with bot_files_in(self.folder, self.names):
            registry.check_names(game, self.names)
            return Outcome(
                bots={name: pickle.dumps(registry.named(game, name, train)) for name in self.names}
            )


def trainer(tell: Tell, doing: str) -> learned_bot.Train:
    @cache
    def train(game: Game) -> Policy:
        from ruledsl.bots import trained_bot

        def progress(games: int, done: float) -> None:
            tell(Progress(f"{doing}: {counted(games, 'game')} played", done))

        tell(Progress(doing))
        return trained_bot.train(game, progress=progress).policy

    return train


@contextlib.contextmanager
def bot_files_in(folder: Path, names: Iterable[str]) -> Iterator[None]:
    """Meanwhile, `learned:FILE` is in the served folder. It moves the whole process, so not while serving."""
    for file in filter(None, map(learned_bot.file_of, names)):
        Folder(folder).path(file, BOTS)
    with contextlib.chdir(folder):
        yield
