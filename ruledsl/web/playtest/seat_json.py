"""All that the page of a seat, or of an onlooker, is told."""

from __future__ import annotations

from attrs import asdict

from ruledsl.drawing.looks import spoken
from ruledsl.machine.instructions import PC
from ruledsl.play.secrets import is_die
from ruledsl.play.view import Viewer
from ruledsl.web.errors import Json
from ruledsl.web.playtest import limits
from ruledsl.web.playtest.table import PlaytestTable
from ruledsl.web.table.view_json import decision_json, ending_json, view_json


def seat_json(table: PlaytestTable, player: int | None) -> Json:
    """`player` is None for an onlooker."""
    viewer: Viewer = player or "onlooker"
    question = table.question(player) if player and table.vote is None else None
    match = question or table.match
    view, awaited = match.view(viewer), table.awaited(viewer)
    if question is not None:
        assert player is not None
        prompt = {**decision_json(match, view), "back": table.can_step_back(player)}
    else:
        prompt = _prompt(table, player, awaited)
    if not awaited and not match.ended and match.program.unit == "turn":
        awaited = [view.current]
    return {
        **view_json(match, view, view if question else None),
        "active": awaited[0] if awaited else None,
        "choosing": awaited,
        "prompt": prompt,
        # What follows the colon is a budget, or the place of a file.
        "seats": [name.partition(":")[0] for name in table.session.names],
        "names": table.names,
        "game": table.number,
        "longest": {"name": limits.NAME_LETTERS, "text": limits.TEXT_LETTERS},
        "own": player and _own(table, player),
    }


def _own(table: PlaytestTable, player: int) -> Json:
    """Notes and ratings go only to their writer, since they may speak of secrets."""
    rating = next((each for each in table.minutes.ratings if each.player == player), None)
    return {
        "ticket": table.tickets[player - 1],
        "undo": table.votes + 1 if table.can_undo(player) else None,
        "again": table.again if table.can_play_again else None,
        "notes": [
            {"turn": note.turn, "mood": note.mood, "text": note.text} for note in table.notes_of(player)
        ],
        "rating": rating and asdict(rating),
    }


def _prompt(table: PlaytestTable, player: int | None, awaited: list[int]) -> Json:
    match = table.match
    if (vote := table.vote) is not None:
        undecided = [each for each in table.people if each not in vote.agreed]
        return {"kind": "vote", "number": table.votes, "player": vote.player, "undecided": undecided}
    if match.ended:
        return ending_json(match, player or "onlooker")
    if player is not None and table.roller == player:
        return {"kind": "roll", "die": spoken(match.name) if is_die(match.program, match.state[PC]) else None}
    picked = table.picked(player) if player else []
    return {"kind": "waiting", "players": awaited, "picked": list(map(spoken, picked))}
