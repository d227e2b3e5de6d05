"""The tables of a rule set's playtests, in words and figures."""

from __future__ import annotations

from datetime import datetime
from statistics import median
from typing import NamedTuple

from ruledsl.diagnostics import counted, listed
from ruledsl.lab import wording
from ruledsl.lab.playtests.findings import LENGTH_WORDS, MOOD_WORDS, duration, leaning, spoken
from ruledsl.lab.playtests.people import STALL_FACTOR, STALL_SECONDS, who
from ruledsl.lab.playtests.reading import Filed
from ruledsl.lab.playtests.study import Study
from ruledsl.play.playtests import COMPLAINTS
from ruledsl.sim import estimates

_MOST_STALLS = 20
_ENDINGS = {"open": "stopped early", "failed": "the rules failed", "unfinished": "cut off"}


class Row(NamedTuple):
    cells: list[str]
    marked: bool = False


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: list[Row]
    figures: range
    """The columns that hold figures. The others hold words."""


def tables(study: Study) -> list[Table]:
    made = (_beside_bots, _notes, _ratings, _offers, _times, _stalls, _undos, _games)
    return [table for table in (make(study) for make in made) if table.rows]


def _game(study: Study, file: str) -> str:
    return str(1 + [each.file for each in study.playtests].index(file))


def _beside_bots(study: Study) -> Table:
    bots, finished = study.bots, f"{len(study.finished)} of {len(study.playtests)}"
    lengths = (wording.figure(each, "number") for each in (study.length, *(it.length for it in bots)))
    rows = [
        Row(["Games finished", finished, *(f"{it.tally.finished:,} of {it.tally.games:,}" for it in bots)]),
        Row([f"{study.game.program.unit.capitalize()}s in a game", *lengths]),
    ]
    for player in range(1, study.game.players + 1):
        wins, games = study.seat(player)
        own = (
            f"{wins} of {games} ({wording.interval(estimates.rate(wins, games), 'share')})" if games else "-"
        )
        rows.append(
            Row([f"Player {player} wins", own, *(wording.figure(it.wins(player), "share") for it in bots)])
        )
    caption = (
        "Of finished games, with 95% intervals. A seat counts for people only where a person had it, "
        "whoever had the others. A shared win counts for each winner."
    )
    columns = ["", "People", *(f"{each.name} bots" for each in bots)]
    return Table("People beside bots", caption, columns, rows, range(1, len(columns)))


def _offers(study: Study) -> Table:
    offers = sorted(
        study.people.offers.values(), key=lambda it: (it.decision, it.taken / it.offered, -it.offered)
    )
    rows = [
        Row(
            [
                spoken(it.decision),
                spoken(it.name),
                *map(str, (it.offered, it.taken, it.bot_took)),
                f"{it.by_luck:.1f}",
                leaning(it) or "",
            ],
            leaning(it) is not None,
        )
        for it in offers
    ]
    caption = (
        f"Each time that a person could take a card or an option, the {study.bots[0].name} bot was given "
        "the same position. The least taken come first. A mark is a lead to ask about, and no proof."
    )
    columns = ["Decision", "Card or option", "Chances", "People took", "Bot took", "By luck", ""]
    return Table("What people take and pass over", caption, columns, rows, range(2, 6))


def _times(study: Study) -> Table:
    rows = []
    for decision, thoughts in study.people.by_decision.items():
        seconds, stalls = [each.seconds for each in thoughts], sum(each.stalled for each in thoughts)
        times = map(duration, (median(seconds), max(seconds), sum(seconds)))
        rows.append(Row([spoken(decision), str(len(seconds)), *times, str(stalls)], stalls > 0))
    caption = "A person's first choice in a game is left out, and so is any that a restart split."
    columns = ["Decision", "Choices", "Median", "Longest", "In all", "Stalls"]
    return Table("Thinking times", caption, columns, rows, range(1, 6))


def _stalls(study: Study) -> Table:
    rows = [
        Row(
            [
                _game(study, it.file),
                str(it.turn),
                duration(it.seconds),
                it.who,
                f"{spoken(it.decision)}, with {counted(it.options, 'option')}",
                spoken(it.chose),
            ]
        )
        for it in study.people.stalls[:_MOST_STALLS]
    ]
    caption = (
        f"A stall takes at least {STALL_SECONDS} s, and {STALL_FACTOR} times that person's median in that "
        f"game. Up to {_MOST_STALLS} are listed. A break counts as one too."
    )
    columns = [*_where(study), "Took", "Who", "Decision", "Chose"]
    return Table("The longest stalls", caption, columns, rows, range(3))


def _where(study: Study) -> list[str]:
    return ["Game", study.game.program.unit.capitalize()]


def _notes(study: Study) -> Table:
    rows = []
    for each in study.people.remarks:
        note = each.note
        about = note.about + " (later undone)" * note.undone
        cells = [_game(study, each.file), str(note.turn), each.who, about, MOOD_WORDS[note.mood], note.text]
        rows.append(Row(cells, note.mood in COMPLAINTS))
    columns = [*_where(study), "Who", "Pinned to", "Felt", "Note"]
    return Table("Notes", "Complaints are marked.", columns, rows, range(2))


def _undos(study: Study) -> Table:
    rows = [
        Row([_game(study, it.file), str(it.turn), it.who, spoken(it.option)]) for it in study.people.regrets
    ]
    return Table("Choices taken back", "", [*_where(study), "Who", "Choice"], rows, range(2))


def _ratings(study: Study) -> Table:
    rows = []
    for filed, each in study.ratings:
        won = ", who won" * (each.player in filed.playtest.record.result.winners)
        figures = [_game(study, filed.file), str(each.fun), str(each.clarity)]
        rows.append(Row([*figures, LENGTH_WORDS[each.length], who(filed, each.player) + won, each.comment]))
    columns = ["Game", "Fun", "Clarity", "Length", "Who", "Would change"]
    return Table("Ratings", "Fun and clarity are from 1 to 5.", columns, rows, range(3))


def _games(study: Study) -> Table:
    rows = []
    for number, filed in enumerate(study.playtests, 1):
        record = filed.playtest.record
        seats = (name or seat for name, seat in zip(filed.playtest.names, record.bots, strict=True))
        winners = listed((who(filed, each) for each in record.result.winners), "and") or "nobody"
        result = _ENDINGS.get(record.result.status, f"won by {winners}")
        rows.append(
            Row([str(number), str(record.result.turns), _lasted(filed), ", ".join(seats), result, filed.file])
        )
    columns = ["Game", f"{study.game.program.unit.capitalize()}s", "Lasted", "Seats", "Result", "Record"]
    caption = (
        "Times run from when the table was set up, and include any breaks. 'ruledsl replay' tells a record."
    )
    return Table("The playtests", caption, columns, rows, range(3))


def _lasted(filed: Filed) -> str:
    try:
        started, ended = (
            datetime.fromisoformat(it or "") for it in (filed.playtest.started, filed.playtest.ended)
        )
        return duration(max(0.0, (ended - started).total_seconds()))
    except (ValueError, TypeError):
        return "-"
