"""ruledsl replay"""

from __future__ import annotations

import click

from ruledsl.cli import options
from ruledsl.cli.terminal import narration, output
from ruledsl.play.records import Record, open_session
from ruledsl.play.view import Viewer


@click.command()
@click.argument("file")
@click.option("--player", type=int, metavar="N", help="Tell only what this player saw and heard.")
@options.detail_option
@options.json_option
def command(file: str, player: int | None, detail: bool, as_json: bool) -> None:
    """Play the record in FILE again. It holds its own rules, so no other file is needed."""
    record = Record.read(file)
    match = open_session(record).match
    narration.note_edits(record)
    viewer: Viewer = "all" if player is None else player
    events = match.events(viewer)
    if as_json:
        output.emit_json(narration.match_json(match, record.seed, viewer))
    else:
        narration.heading(match.game, record.bots, record.seed)
        narration.retell(match, events, detail=detail or match.failure is not None)
    output.stop(narration.conclude(match, as_json=as_json))
