"""What each request from a seat does. The seat comes from the link's key, and never from the request."""

from __future__ import annotations

from ruledsl.diagnostics import RuledslError, printable
from ruledsl.play.playtests import LENGTHS, MOODS, SCORES, Rating, one_of
from ruledsl.web.body import Body
from ruledsl.web.playtest import limits
from ruledsl.web.playtest.table import PlaytestTable

_LABEL_LETTERS = 40


def act(table: PlaytestTable, player: int | None, body: Body) -> None:
    """`player` is None for an onlooker. Whatever is refused has changed nothing."""
    action = body.get("do", str)
    if action == "note":
        mood, text = one_of(body.get("mood", str), "mood", MOODS), _text(body, "text", limits.TEXT_LETTERS)
        if mood == "other" and not text:
            raise RuledslError("this note is empty")
        label = _text(body, "label", _LABEL_LETTERS)
        table.add_note(player, body.get("game", int), label, body.get("line", int), mood, text)
        return
    if player is None:
        raise RuledslError("an onlooker can only watch, and leave notes")
    match action:
        case "choose":
            table.choose(player, body.get("ticket", int), body.get("option", str))
        case "roll":
            table.roll(player, body.get("ticket", int))
        case "back":
            table.step_back(player, body.get("ticket", int))
        case "undo":
            table.ask_undo(player, body.get("ticket", int), body.get("number", int))
        case "vote":
            table.answer_vote(player, body.get("number", int), agrees=body.get("agrees", bool))
        case "again":
            table.play_again(player, body.get("game", int))
        case "name":
            table.names[player - 1] = " ".join(_text(body, "name", limits.NAME_LETTERS).split())
        case "rate":
            fun, clarity = (body.number(key, SCORES[0], SCORES[-1]) for key in ("fun", "clarity"))
            length = one_of(body.get("length", str), "length", LENGTHS)
            comment = _text(body, "comment", limits.TEXT_LETTERS)
            table.rate(body.get("game", int), Rating(player, fun, clarity, length, comment))
        case _:
            raise RuledslError("that is not something to do at the table")


def _text(body: Body, key: str, most: int) -> str:
    text = body.get(key, str).replace("\r\n", "\n").replace("\t", " ").strip()
    if len(text) > most:
        raise RuledslError(f"this {key} is too long: the limit is {most:,} letters")
    return printable(text)
