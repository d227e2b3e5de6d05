"""What stands out in playtests. A few games give only leads, so most of the sentences give counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from statistics import fmean, median
from typing import Literal, NamedTuple

from ruledsl.diagnostics import counted, listed
from ruledsl.lab import wording
from ruledsl.lab.playtests.people import Offer
from ruledsl.lab.playtests.study import Study
from ruledsl.play.playtests import COMPLAINTS, LENGTHS
from ruledsl.sim import estimates

FEWEST_OFFERS = 5
_LEAST_GAP = 3
"""Times taken, between people and the bot or luck."""
_MOST_OF_A_KIND = 4
_FEWEST_GAMES = 3
_LOW_RATING = 3

MOOD_WORDS = {
    "confused": "confusing",
    "bored": "dull or slow",
    "unfair": "unfair",
    "liked": "liked",
    "other": "a comment",
}
LENGTH_WORDS = dict(zip(LENGTHS, ("too short", "about right", "too long"), strict=True))


class Finding(NamedTuple):
    topic: str
    tone: Literal["problem", "notable", "sound"]
    headline: str


def findings(study: Study) -> list[Finding]:
    kinds = (_endings, _ratings, _complaints, _stalls, _offers, _length, _seats)
    return [finding for kind in kinds for finding in kind(study)]


def spoken(name: str) -> str:
    return name.replace("_", " ")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.{int(seconds < 600)}f} min"


def _endings(study: Study) -> Iterator[Finding]:
    unit, total = study.game.program.unit, counted(len(study.playtests), "playtest")
    for status, what in (
        ("failed", "The rules failed in"),
        ("open", "Play stopped early in"),
        ("unfinished", "The game was cut off in"),
    ):
        results = (each.playtest.record.result for each in study.playtests)
        if turns := sorted(each.turns for each in results if each.status == status):
            at = f"at {unit} {turns[0]}" + f" to {turns[-1]}" * (turns[-1] != turns[0])
            yield Finding(
                "endings",
                "problem" if status == "failed" else "notable",
                f"{what} {len(turns)} of {total}, {at}.",
            )
    for bots in (each for each in study.bots if each.failure):
        yield Finding("endings", "problem", f"The rules failed when {bots.name} bots played: {bots.failure}.")


def _ratings(study: Study) -> Iterator[Finding]:
    if ratings := [rating for _, rating in study.ratings]:
        fun, clarity = fmean(each.fun for each in ratings), fmean(each.clarity for each in ratings)
        lengths = Counter(each.length for each in ratings)
        verdicts = listed(
            (f"{LENGTH_WORDS[length]} in {times}" for length, times in lengths.most_common()), "and"
        )
        low = min(fun, clarity) < _LOW_RATING or 2 * lengths["right"] < len(ratings)
        headline = (
            f"In {counted(len(ratings), 'rating')}, fun averaged {fun:.1f} of 5 and clarity {clarity:.1f}. "
            f"The length was {verdicts}."
        )
        yield Finding("ratings", "problem" if low else "sound", headline)


def _complaints(study: Study) -> Iterator[Finding]:
    complaints = [each for each in study.people.remarks if each.note.mood in COMPLAINTS]
    for (mood, rule), times in Counter((it.note.mood, it.rule) for it in complaints).most_common(
        _MOST_OF_A_KIND
    ):
        first = next(each.note for each in complaints if (each.note.mood, each.rule) == (mood, rule))
        where = f"what comes of '{spoken(rule)}'" if rule else "a moment"
        line = f', such as "{first.about}"' if first.about else ""
        headline = f"{counted(times, 'note')} called {where} {MOOD_WORDS[mood]}{line}"
        yield Finding("notes", "problem" if times > 1 else "notable", headline + "." * (not line))
    if regrets := study.people.regrets:
        option, times = Counter(each.option for each in regrets).most_common(1)[0]
        most = f", {times} of them '{spoken(option)}'" * (times > 1)
        yield Finding("undos", "notable", f"People took back {counted(len(regrets), 'choice')}{most}.")


def _stalls(study: Study) -> Iterator[Finding]:
    people = study.people
    for decision, times in Counter(each.decision for each in people.stalls).most_common(_MOST_OF_A_KIND):
        thoughts = people.by_decision[decision]
        longest = max(each.seconds for each in thoughts if each.stalled)
        headline = (
            f"People stalled at '{spoken(decision)}' in {times} of {counted(len(thoughts), 'choice')}, "
            f"for up to {duration(longest)}."
        )
        yield Finding("stalls", "notable", headline)
    if people.thoughts and not people.stalls:
        usual = duration(median(each.seconds for each in people.thoughts))
        yield Finding("stalls", "sound", f"Nobody stalled. The median choice took {usual}.")


def leaning(offer: Offer) -> Literal["passed over", "favoured", "unwanted"] | None:
    """`unwanted` is by people and the bot alike."""
    if offer.offered < FEWEST_OFFERS:
        return None
    if offer.bot_took >= max(2 * offer.taken, offer.taken + _LEAST_GAP):
        return "passed over"
    if offer.taken >= max(2 * offer.bot_took, offer.bot_took + _LEAST_GAP):
        return "favoured"
    most = max(offer.taken, offer.bot_took)
    return "unwanted" if offer.by_luck >= max(4 * most, most + _LEAST_GAP) else None


def _offers(study: Study) -> Iterator[Finding]:
    offers = sorted(study.people.offers.values(), key=lambda it: (-abs(it.taken - it.bot_took), -it.by_luck))
    openings = {
        "passed over": "People pass over",
        "unwanted": "Neither people nor bots want",
        "favoured": "People favour",
    }
    for kind, opening in openings.items():
        for each in [offer for offer in offers if leaning(offer) == kind][:_MOST_OF_A_KIND]:
            headline = (
                f"{opening} '{spoken(each.name)}' at '{spoken(each.decision)}': people took it in "
                f"{each.taken} of {each.offered} chances, and the {study.bots[0].name} bot would have in "
                f"{each.bot_took}."
            )
            yield Finding("offers", "notable", headline)


def _length(study: Study) -> Iterator[Finding]:
    people, bots, games = study.length, study.bots[0], len(study.finished)
    if people is None or (theirs := bots.length) is None:
        return
    # The people's few games may chance to be alike, so the spread of the bots' counts if it is wider.
    spreads = (
        (people.high - people.value) ** 2,
        (theirs.high - theirs.value) ** 2 * bots.tally.finished / games,
    )
    clear = (
        games >= _FEWEST_GAMES
        and abs(people.value - theirs.value) ** 2 > max(spreads) + (theirs.high - theirs.value) ** 2
    )
    if clear:
        verdict = f"People's games are {'longer' if people.value > theirs.value else 'shorter'} than bots'"
    else:
        verdict = "Length does not clearly differ from bots'"
    unit = study.game.program.unit
    headline = (
        f"{verdict}: {people.value:.1f} {unit}s in {counted(games, 'game')}, beside "
        f"{wording.value(theirs, 'number')} for {bots.name} bots."
    )
    yield Finding("length", "notable" if clear else "sound", headline)


def _seats(study: Study) -> Iterator[Finding]:
    bots, players, clear = study.bots[0], study.game.players, False
    if not study.finished or not bots.tally.finished:
        return
    for player in range(1, players + 1):
        (wins, games), theirs = study.seat(player), (bots.tally.wins(player - 1), bots.tally.finished)
        if games >= _FEWEST_GAMES and estimates.rate_difference(theirs, (wins, games), players).clear:
            clear = True
            headline = (
                f"As player {player}, people won {wins} of {counted(games, 'game')}, "
                f"where {bots.name} bots win {theirs[0] / theirs[1]:.0%}."
            )
            yield Finding("seats", "notable", headline)
    if not clear:
        games_played = counted(len(study.finished), "game")
        yield Finding(
            "seats", "sound", f"In {games_played}, no seat did clearly better or worse than with bots."
        )
