"""`ruledsl report FOLDER`, and `ruledsl report GAME FOLDER`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from ruledsl.cli import studying
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress
from ruledsl.diagnostics import RuledslError
from ruledsl.lab.playtests.findings import findings
from ruledsl.lab.playtests.page import heading, page
from ruledsl.lab.playtests.reading import read_folder
from ruledsl.lab.playtests.study import study
from ruledsl.project.files import write_atomically

_TAKEN = ("game", "names", "out", "games", "bots", "seed", "max_turns", "jobs", "as_json")


def folder_among(spec: GameSpec, names: Sequence[str]) -> Path | None:
    """The last argument, if it is a folder. A game or a variant of the same name comes first, without a /."""
    last = names[-1] if names else spec.game
    if len(names) > 1 or last == studying.BASE or not os.path.isdir(last):
        return None
    if last.endswith(("/", os.sep)) and any(Path(last).glob("*.json")):
        return Path(last)
    try:
        spec.find(names)
    except RuledslError:
        return Path(last)
    return None


def report(spec: GameSpec, folder: Path) -> None:
    """With the other options of the command that is running."""
    context = click.get_current_context()
    given = context.params
    for option in context.command.params:
        name = option.name or ""
        if name not in _TAKEN and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise RuledslError(f"{option.opts[0]} does not apply to a report on the playtests in {folder}")
    out, seed = given["out"], given["seed"]
    studying.check_out(out, (".html", ".htm"))
    title = spec.load().title if given["names"] else None
    rule_sets, skipped = read_folder(folder)
    for why in skipped:
        output.note(f"warning: left out, as {why}")
    rule_sets = [each for each in rule_sets if title in (None, each.game.title)]
    if not rule_sets:
        which = "" if title is None else f" of {title}"
        raise RuledslError(f"there is no playtest{which} in {folder}. 'ruledsl host GAME' records them.")
    seating = None if given["bots"] is None else Seating(given["bots"], given["jobs"])
    if seating is not None:
        for rule_set in rule_sets:
            seating.check(rule_set.game)
    seats = [None if seating is None else seating.bots(each.game) for each in rule_sets]
    sizes = {name: given[name] for name in ("games", "max_turns", "jobs")}
    with progress("Playing") as advance:
        studies = [
            study(each, seed, seats=bots, progress=advance, **sizes)
            for each, bots in zip(rule_sets, seats, strict=True)
        ]
    write_atomically(out, page(studies, skipped, seed))
    if given["as_json"]:
        rows = [{**each.as_json(), "findings": [it._asdict() for it in findings(each)]} for each in studies]
        output.emit_json({"seed": seed, "file": out, "playtests": rows, "skipped": skipped})
    else:
        for each in studies:
            output.say(f"{each.game.title}: {heading(each)}, seed {seed}", bold=True)
            for finding in findings(each):
                output.say(f"  {finding.headline}")
            output.say()
    output.note(f"Wrote {out}")
