"""All that the sandbox's page is told of a game in progress: a view, and the designer's controls.

The page is never sent the seed, or a move that the viewer did not see.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ruledsl.bots import registry
from ruledsl.drawing.looks import spoken
from ruledsl.machine.instructions import PC
from ruledsl.machine.program import Site
from ruledsl.play.match import Choice
from ruledsl.play.secrets import is_die
from ruledsl.play.view import Event, View
from ruledsl.web.errors import Json
from ruledsl.web.spans import span_json
from ruledsl.web.table.table import Table
from ruledsl.web.table.view_json import decision_json, ending_json, view_json


def table_json(table: Table, files: Mapping[str, str]) -> Json:
    """`files` gives the page's id for each name in the game's sources."""
    session, device, match = table.session, table.device, table.match
    history = session.history
    view = device.view()
    # When a choice needs no privacy, its options are added to the shared view.
    asked = match.view(device.asked) if device.asked and device.may_choose else None
    starts: dict[int, int] = {}
    for step, mark in zip(match.steps, session.marks, strict=True):
        starts.setdefault(step.turns, mark)

    def about(event: Event) -> Json:
        position = starts.get(event.turn) if event.kind == "turn" else None
        return {**event.as_json(), "file": files.get(event.file), "position": position}

    return {
        **view_json(match, view, asked, about),
        "seats": session.names,
        "bots": registry.names(match.game),
        "reveal": table.device.reveal,
        "forcing": table.forcing,
        "running": table.running,
        "position": history.position,
        "length": len(history.moves),
        "parted": history.diverged,
        "impossible": _impossible(table) if history.diverged else None,
        "story": table.story,
        "scenario": table.scenario,
        "lines": [len(moves) for moves in history.others],
        "branches": [_branch(table, *each) for each in zip(history.others, history.branches(), strict=True)],
        "prompt": _prompt(table, asked, files),
    }


def _impossible(table: Table) -> str:
    """The move that the rules no longer allow, as far as the viewer may know it."""
    return _described(table, table.session.history.moves[table.session.history.position])


def _branch(table: Table, line: Sequence[Choice], at: int) -> Json:
    """Where another line of play leaves this one, and with what move."""
    return {"position": at, "move": _described(table, line[at])}


def _described(table: Table, move: Choice) -> str:
    known = not table.secrets.ever or table.device.viewer in ("all", move.player)
    if move.player is None:
        return f"{spoken(move.name)} gives {spoken(move.option)}" if known else "a roll or draw"
    return (
        f"player {move.player} chooses {spoken(move.option)}"
        if known
        else f"a choice by player {move.player}"
    )


def _prompt(table: Table, asked: View | None, files: Mapping[str, str]) -> Json:
    match = table.match
    if not table.session.caught_up:
        return {"kind": "busy"}
    if match.ended:
        return _ending(table, files)
    if asked is not None:
        rule = _rule(match.program.sites[match.state[PC]], files)
        return {**decision_json(match, asked), "rule": rule, "back": table.session.can_step_back}
    if table.device.asked is not None:
        return {"kind": "handover", "player": table.device.asked, "holder": table.device.holder}
    if table.waits_for_roll:
        total = sum(match.pause.weights)
        options = match.options if table.device.may_see_outcomes and table.forcing else ()
        return {
            "kind": "chance",
            "die": is_die(match.program, match.state[PC]),
            "name": spoken(match.name) if table.device.may_see_outcomes else None,
            "options": [
                {"name": each.name, "label": spoken(each.printed), "chance": each.weight / total}
                for each in options
            ],
        }
    return {"kind": "untrained" if table.waits_for_training else "waiting", "player": match.player}


def _ending(table: Table, files: Mapping[str, str]) -> Json:
    ending, failure = ending_json(table.match, table.device.viewer), table.match.failure
    if failure is None:
        return ending
    cause = failure.cause and _rule(failure.cause, files)
    return {**ending, "name": failure.name, "rule": _rule(failure.site, files), "cause": cause}


def _rule(site: Site, files: Mapping[str, str]) -> Json:
    return {"rule": site.rule, **span_json(site.span, files)}
