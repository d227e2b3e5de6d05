"""ruledsl play"""

from __future__ import annotations

import contextlib
import itertools
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from attrs import evolve
from click.core import ParameterSource
from platformdirs import user_data_path

from ruledsl.bots.learned_bot import NAME as LEARNED
from ruledsl.bots.registry import LEVELS
from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import narration, output
from ruledsl.cli.terminal.game_loop import GameLoop
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.play.match import Match
from ruledsl.play.playtests import Playtest
from ruledsl.play.records import Record, open_session
from ruledsl.play.seeds import new_seed
from ruledsl.play.session import HUMAN, Bot, Session
from ruledsl.project.game import Game


@click.command()
@options.optional_game_options
@click.option(
    "--bots",
    metavar="A,B,...",
    help=f"Who has each seat: '{HUMAN}' or a bot, such as 'learned'. Default: you, then 'random' bots.",
)
@click.option("--resume", metavar="FILE", help="Go on with the game in a record, in place of GAME.")
@options.optional_seed_option
@options.max_turns_option
@options.record_option
@options.json_option
def command(
    spec: GameSpec | None,
    bots: str | None,
    resume: str | None,
    seed: int | None,
    max_turns: int,
    record: str | None,
    as_json: bool,
) -> None:
    """Play GAME in the terminal. '--bots human' seats only people, and '--bots human,hard' a good bot."""
    if spec is not None and resume is not None:
        raise click.UsageError("a record holds its own rules, so leave GAME out when you --resume")
    if resume is not None:
        given = click.get_current_context().get_parameter_source("max_turns") is not ParameterSource.DEFAULT
        session = _resumed(Record.read(resume), bots, seed, max_turns if given else None)
    elif spec is None:
        raise click.UsageError("name a GAME, or a record to --resume")
    else:
        game = spec.seating(bots).load()
        seats = Seating(bots or _one_person(game)).with_people(game)
        session = Session(Match(game, max_turns=max_turns), seats, new_seed() if seed is None else seed)
    if record is not None and (resume is None or Path(record).resolve() != Path(resume).resolve()):
        _set_aside(Path(record))
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        # Saving over a playtest would drop its notes and ratings.
        code = _play(session, record or (None if resume and Playtest.read(resume) else resume))
    if as_json:
        output.emit_json(narration.match_json(session.match, session.seed))
    output.stop(code)


def _set_aside(path: Path) -> None:
    """Copies an unfinished game to another name, so that a new one does not overwrite it."""
    try:
        earlier = Record.read(path)
    except RuledslError:
        return
    if earlier.result.status == "open" and earlier.choices:
        spares = (path.with_stem(f"{path.stem}-earlier{f'-{n}' * (n > 1)}") for n in itertools.count(1))
        spare = next(each for each in spares if not os.path.lexists(each))
        earlier.write(spare)
        output.note(f"The unfinished game in {path} is kept as {spare}.")


def _one_person(game: Game) -> str:
    return ",".join([HUMAN, *["random"] * (game.players - 1)])


def _resumed(record: Record, bots: str | None, seed: int | None, max_turns: int | None) -> Session:
    def seats(game: Game) -> tuple[Bot | None, ...]:
        names = bots or (",".join(record.bots) if HUMAN in record.bots else _one_person(game))
        return Seating(names).with_people(game)

    session = open_session(record if seed is None else evolve(record, seed=seed), seats, max_turns=max_turns)
    if session.names != record.bots and record.bots:
        session.redecide_stored_moves()
    narration.note_edits(record)
    return session


def _play(session: Session, record: str | None) -> int:
    saver = _Saver(session, record)
    narration.heading(session.match.game, session.names, session.seed)
    output.say("At any choice you can also type: rules, board, detail, undo, hint, quit or help.", dim=True)
    if "random" in session.names:
        output.say(f"For a stronger opponent, use --bots with {listed([*LEVELS, LEARNED])}.", dim=True)
    code = 0
    try:
        with _hangups_as_interrupts():
            GameLoop(session, saver.autosave).play()
    except (EOFError, KeyboardInterrupt) as stopped:
        code = 0 if isinstance(stopped, EOFError) else output.INTERRUPTED
    finally:
        # Also for an error or a closed terminal, and before anything more is printed to it.
        saved = saver.save()
        if saved is not None and not session.match.ended:
            output.note(f"\nSaved. To go on: ruledsl play --resume {output.quoted(saved)}")
    if session.match.ended:
        code = narration.conclude(session.match)
        if saved is not None:
            output.note(f"Saved. To see it again: ruledsl replay {output.quoted(saved)}")
    return code


class _Saver:
    """Writes the record after each choice and at the end, so that a game in progress is never lost."""

    def __init__(self, session: Session, path: str | None) -> None:
        self.session, self.path = session, path

    def autosave(self) -> None:
        """A failed write does not stop the game. `save` reports it at the end, if it still fails."""
        if self.path is not None:
            with contextlib.suppress(RuledslError):
                Record.of_session(self.session).write(self.path)

    def save(self) -> str | None:
        """Where the record went: to --record, or else, for a game that is not over, to a new file."""
        match = self.session.match
        if self.path is None and (match.status == "over" or self.session.last_choice() is None):
            return None
        for path in itertools.chain([self.path] if self.path else [], self._spare_paths()):
            try:
                Record.of_session(self.session).write(path)
            except RuledslError as error:
                output.note(f"warning: {error}")
            else:
                return path
        raise RuledslError("the game could not be saved anywhere")

    def _spare_paths(self) -> Iterator[str]:
        stem = f"{Path(self.session.match.game.sources.stack[0]).stem}-{self.session.seed}"
        names = [f"{stem}.json", *(f"{stem}-{number}.json" for number in range(2, 1000))]
        for folder in (Path(), user_data_path("ruledsl")):
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
            free = (str(folder / name) for name in names if not os.path.lexists(folder / name))
            yield from itertools.islice(free, 1)


@contextlib.contextmanager
def _hangups_as_interrupts() -> Iterator[None]:
    numbers = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
