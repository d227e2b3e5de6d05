"""What the page does to files: saving rules, starting a variant, and saving and opening records."""

from __future__ import annotations

import os
import posixpath
import re
import time

from ruledsl.diagnostics import RuledslError
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.session import HUMAN
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.templates import game_text, variant_text
from ruledsl.web.editor.drafts import own_name, write_new
from ruledsl.web.editor.folder import BUNDLED, RECORDS, stem
from ruledsl.web.errors import Conflict
from ruledsl.web.table.timeline import Timeline
from ruledsl.web.workspace import Desk

_REPLAY_SECONDS = 5


def save(desk: Desk, file: str, name: str | None, over: str | None) -> str:
    """Returns the id that the file now has. A bundled file is copied into the served folder."""
    wanted = name or own_name(file)
    suffix = posixpath.splitext(file)[1]
    wanted += suffix * (not wanted.lower().endswith(suffix.lower()))
    target = desk.folder.id(desk.folder.writable(wanted))
    companions = _companions(desk, file, target)
    desk.drafts.save(file, target, over)
    if target != file:
        _take_place(desk, file, target)
    for original, copy in companions.items():
        if not os.path.lexists(desk.folder.writable(copy)):
            desk.drafts.save(original, copy, None)
            desk.rename(original, copy)
    desk.reload(listing=True)
    return target


def _take_place(desk: Desk, file: str, target: str) -> None:
    chosen = desk.selection
    desk.rename(file, target)
    if file == chosen.game and stem(file) != stem(target):
        # Its variants name the old game, and cannot be stacked on this one.
        desk.select((), chosen.parameters, chosen.players)


def _companions(desk: Desk, file: str, target: str) -> dict[str, str]:
    """The bundled files that must be copied along, or the copy would not be used or would not load."""
    found, files = desk.book.found, desk.book.files
    if found is None or not file.startswith(BUNDLED):
        return {}
    links = {files[name]: {files[each] for each in to.values()} for name, to in found.sources.links.items()}
    copies = {file: target}
    for _ in links if target == own_name(file) and file != desk.selection.game else ():
        users = (user for user, used in links.items() if user.startswith(BUNDLED) and used & set(copies))
        copies |= {
            user: own_name(user) for user in users if user != desk.selection.game or not file.endswith(SUFFIX)
        }
    for original, copy in list(copies.items()):
        for sheet in (each for each in links.get(original, ()) if not each.endswith(SUFFIX)):
            beside = posixpath.relpath(own_name(sheet), posixpath.dirname(own_name(original)) or ".")
            copies.setdefault(sheet, posixpath.join(posixpath.dirname(copy), beside))
    return {original: copy for original, copy in copies.items() if original != file}


def _title_and_name(typed: str, what: str) -> tuple[str, str]:
    title = " ".join(re.sub(r"[^\w'’,.!?-]", " ", typed.strip().removesuffix(SUFFIX)).split())[:60]
    name = "_".join(re.findall(r"\w+", title.lower()))
    if not name:
        raise RuledslError(f"give the {what} a name, with a letter or a digit in it")
    return title, name


def _create(desk: Desk, file: str, text: str) -> str:
    path = desk.folder.writable(file)
    if os.path.lexists(path) or file in desk.drafts.files:
        raise Conflict("taken", f"There is already a file called {file}.")
    write_new(path, text)
    desk.relist()
    return desk.folder.id(path)


def new_game(desk: Desk, title: str) -> str:
    """Writes a small game that works, and opens it."""
    title, name = _title_and_name(title, "game")
    file = _create(desk, name + SUFFIX, game_text(title))
    desk.open(file)
    return file


def new_variant(desk: Desk, title: str) -> str:
    """Writes a variant of what is ticked, which changes nothing yet, and ticks it."""
    title, name = _title_and_name(title, "variant")
    chosen, game = desk.selection, desk.book.game
    if game is None or desk.recorded:
        raise RuledslError("a variant needs rules of your own that have no mistakes")
    if name in {stem(file) for file in desk.book.files.values()}:
        raise Conflict("taken", f"The rules already have a file called {name}.")
    home = "" if chosen.game.startswith(BUNDLED) else posixpath.dirname(chosen.game)
    file = posixpath.join(home, stem(chosen.game), name + SUFFIX)
    bases = (stem(base) for base in chosen.variants or [chosen.game])
    quoted = ", ".join(base if base.isidentifier() else f'"{base}"' for base in bases)
    file = _create(desk, file, variant_text(title, quoted, game) + "\n")
    desk.select([*chosen.variants, file], chosen.parameters, chosen.players)
    return file


def save_record(desk: Desk, name: str) -> str:
    """Writes the whole line of play. The page never gets the record, which holds every secret."""
    sitting = desk.table()
    if sitting.line.scenario is not None:
        raise RuledslError("this game began from a scenario, and a record must begin with setup")
    path = desk.folder.writable(name if name.lower().endswith(RECORDS) else name + RECORDS[0], RECORDS)
    if os.path.lexists(path):
        raise Conflict("taken", f"There is already a file called {desk.folder.id(path)}.")
    match = sitting.match if sitting.line.at_tip else _at_the_end(sitting.line)
    write_new(path, Record.of(match, bots=sitting.seats).to_json())
    return desk.folder.id(path)


def _at_the_end(line: Timeline) -> Match:
    whole = Timeline(line.game, {**line.saved(), "goal": len(line.moves)})
    whole.catch_up(time.monotonic() + _REPLAY_SECONDS)
    if not whole.settled:
        raise RuledslError("this game is slow to replay: go to its last move, and save it from there")
    return whole.match


def open_record(desk: Desk, record: Record, match: Match) -> None:
    """`match` is the record, replayed. People keep their seats, and a failure shows everything."""
    sitting = desk.stage(match.game, match.history, len(match.steps))
    sitting.reveal = match.failure is not None
    if HUMAN in record.bots:
        sitting.seat_where_possible(record.bots)
    desk.reload()
