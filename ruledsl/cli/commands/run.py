"""ruledsl run"""

from __future__ import annotations

import click

from ruledsl.cli import options, seating
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import narration, output
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.session import Table


@click.command()
@options.game_options
@options.bots_option
@options.seed_option
@options.max_turns_option
@options.record_option
@options.json_option
def command(spec: GameSpec, bots: str, seed: int, max_turns: int, record: str | None, as_json: bool) -> None:
    """Have bots play one game of GAME, narrated with every secret shown."""
    game = spec.load()
    table = Table(Match(game, max_turns=max_turns), seating.resolve(game, bots), seed)
    try:
        if as_json:
            table.play()
        else:
            _narrate(table)
    finally:
        if record is not None:
            Record.of_table(table).write(record)
    if as_json:
        output.emit_json(narration.match_json(table.match, seed))
    output.stop(narration.conclude(table.match, as_json=as_json, bots=table.names))


def _narrate(table: Table) -> None:
    narration.heading(table.match.game, table.names, table.seed)
    told, going = 0, True
    while going:
        going = table.step()
        events = table.match.events(since=told)
        narration.tell(events)
        told += len(events)
