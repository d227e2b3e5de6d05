"""What the page does to files: saving rules, starting a variant, and saving and opening records."""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
import re
import time

from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError
from ruledsl.play.history import History
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.session import HUMAN, Session
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.loading import Selection
from ruledsl.project.starters import retitled, starter_text
from ruledsl.project.templates import variant_text
from ruledsl.web.editor.copying import copy_along, written_base
from ruledsl.web.editor.drafts import own_name, revision, write_new
from ruledsl.web.editor.folder import BUNDLED, RECORDS, stem
from ruledsl.web.editor.help.pages import Example
from ruledsl.web.editor.rulebook import Rulebook
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.jobs.tasks import Mend
from ruledsl.web.server.workspace import Workspace

_REPLAY_SECONDS = 5


def save(workspace: Workspace, file: str, name: str | None, over: str | None) -> str:
    """Returns the id that the file now has. A bundled file is copied into the served folder."""
    wanted = name or own_name(file)
    suffix = posixpath.splitext(file)[1]
    wanted += suffix * (not wanted.lower().endswith(suffix.lower()))
    target = workspace.editor.folder.id(workspace.editor.folder.writable(wanted))
    editor = workspace.editor
    editor.drafts.save(file, target, over)
    if target != file:
        try:
            for original, copy in copy_along(editor, file, target).items():
                workspace.rename(original, copy)
        finally:
            workspace.rename(file, target)
    workspace.reload(rescan=True)
    if target != file and target not in editor.book.files.values():
        editor.whereabouts.note_spare(target, editor.selection.game)
    return target


def _title_and_name(typed: str, what: str) -> tuple[str, str]:
    title = " ".join(re.sub(r"[^\w'’,.!?-]", " ", typed.strip().removesuffix(SUFFIX)).split())[:60]
    name = "_".join(re.findall(r"\w+", title.lower()))
    if not name:
        raise RuledslError(f"give the {what} a name, with a letter or a digit in it")
    return title, name


def _refuse_taken(workspace: Workspace, file: str) -> None:
    if os.path.lexists(workspace.editor.folder.writable(file)) or file in workspace.editor.drafts.files:
        raise Conflict("taken", f"There is already a file called {file}.")


def _create(workspace: Workspace, file: str, text: str) -> str:
    _refuse_taken(workspace, file)
    path = workspace.editor.folder.writable(file)
    write_new(path, text)
    workspace.rescan()
    return workspace.editor.folder.id(path)


def new_game(workspace: Workspace, title: str, kind: str) -> str:
    """Writes a small game that works, and opens it."""
    title, name = _title_and_name(title, "game")
    file = _create(workspace, name + SUFFIX, starter_text(kind, title))
    workspace.open(file)
    return file


def game_from_example(workspace: Workspace, title: str, example: Example) -> str:
    """Writes a game from the help, with its spreadsheets in the game's own folder, and opens it."""
    title, name = _title_and_name(title, "game")
    text, sheets = retitled(example.text, title), {}
    for sheet, rows in example.sheets.items():
        text = text.replace(f'"{sheet}"', f'"{name}/{sheet}"')
        sheets[f"{name}/{sheet}"] = rows
    for file in (name + SUFFIX, *sheets):
        _refuse_taken(workspace, file)
    for file, rows in sheets.items():
        _create(workspace, file, rows)
    file = _create(workspace, name + SUFFIX, text)
    workspace.open(file)
    return file


def new_variant(workspace: Workspace, title: str) -> str:
    """Writes a variant of what is ticked, which changes nothing yet, and ticks it."""
    title, name = _title_and_name(title, "variant")
    chosen, game = workspace.editor.selection, workspace.editor.book.game
    if game is None or workspace.editor.recorded:
        raise RuledslError("a variant needs rules of your own that have no mistakes")
    if name in {stem(file) for file in workspace.editor.book.files.values()}:
        raise Conflict("taken", f"The rules already have a file called {name}.")
    file = _create(workspace, _variant_file(chosen, name), variant_text(title, _bases(chosen), game) + "\n")
    workspace.select([*chosen.variants, file], chosen.parameters, chosen.players)
    return file


def _variant_file(chosen: Selection, name: str) -> str:
    home = "" if chosen.game.startswith(BUNDLED) else posixpath.dirname(chosen.game)
    return posixpath.join(home, stem(chosen.game), name + SUFFIX)


def _bases(chosen: Selection) -> str:
    """As they are written after `of`."""
    return ", ".join(map(written_base, chosen.variants or [chosen.game]))


def write_remedy(workspace: Workspace, bases: Selection, mend: Mend) -> str:
    """Writes it as a variant, unless it is there already. A file with anything else in it is left alone."""
    from ruledsl.lab import card_lines

    title, name = f"Remedy for {mend.subject}", f"mend_{mend.subject}"
    text = card_lines.variant_text(title, [_bases(bases)], f"# {mend.headline}\n\n{mend.changes}")
    drafts, files = workspace.editor.drafts, (name + f"_{n}" * (n > 1) for n in itertools.count(1))
    while True:
        file = _variant_file(bases, next(files))
        with contextlib.suppress(Conflict):
            return _create(workspace, file, text)
        with contextlib.suppress(RuledslError):
            if drafts.text(file) == text:
                return file


def add_scenario(workspace: Workspace, selection: Selection, book: Rulebook, failing: Record) -> Json:
    """Adds a failing game to the last file of `book`, which `selection` names, and opens that.

    A file that is bundled, or has unsaved text, gets it as unsaved text. Any other gets it on disk.
    """
    from ruledsl.testing import stories
    from ruledsl.testing.properties import blamed
    from ruledsl.testing.report import Finding

    if book.game is None:
        raise RuledslError("mend the mistakes in the rules first")
    sources, drafts, failure = book.game.sources, workspace.editor.drafts, failing.replay().failure
    assert failure is not None
    broken, file = blamed(merge(sources), failure), book.files[sources.stack[-1]]
    finding = Finding(failure.name, broken.kind, broken.name, failure, record=failing)
    before, on_disk = drafts.text(file), not file.startswith(BUNDLED) and file not in drafts.files
    try:
        if on_disk:
            name = stories.add_scenario(sources, workspace.editor.folder.writable(file), finding)
        else:
            name, addition = stories.as_scenario(sources, finding)
            drafts.edit(file, before + addition, revision(before))
    except RuledslError as error:
        raise RuledslError(f"the story was not added: {error}") from None
    chosen = workspace.editor.selection
    workspace.select(selection.variants, chosen.parameters, chosen.players)
    line = drafts.text(file).rpartition(f"scenario {name} ")[0].count("\n") + 1
    return {"name": name, "saved": on_disk, "place": {"file": file, "line": line}}


def save_record(workspace: Workspace, name: str) -> str:
    """Writes the whole line of play. The page never gets the record, which holds every secret."""
    table = workspace.host.require()
    if table.scenario is not None:
        raise RuledslError("this game began from a scenario, and a record must begin with setup")
    path = workspace.editor.folder.writable(
        name if name.lower().endswith(RECORDS) else name + RECORDS[0], RECORDS
    )
    if os.path.lexists(path):
        raise Conflict("taken", f"There is already a file called {workspace.editor.folder.id(path)}.")
    match = table.match if table.session.history.at_end else _at_the_end(table.session)
    write_new(path, Record.of(match, bots=table.session.names).to_json())
    return workspace.editor.folder.id(path)


def _at_the_end(session: Session) -> Match:
    moves = session.history.moves
    whole = Session(session.match.restarted(), session.bots, session.seed, 0, History(moves, len(moves)))
    whole.catch_up(time.monotonic() + _REPLAY_SECONDS)
    if not whole.caught_up:
        raise RuledslError("this game is slow to replay: go to its last move, and save it from there")
    return whole.match


def open_record(workspace: Workspace, record: Record, match: Match) -> None:
    """`match` is the record, replayed. People keep their seats, and a failure shows everything."""
    seats = record.bots if HUMAN in record.bots else None
    table = workspace.load_moves(match.game, match.history, len(match.steps), seats=seats)
    table.device.reveal = match.failure is not None
    workspace.reload()
