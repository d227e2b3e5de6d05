"""What a study shows, in sentences. A claim is made only if the whole of its interval bears it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from attrs import frozen

from ruledsl.diagnostics import counted
from ruledsl.lab.goals import FAIR, is_borderline
from ruledsl.lab.measures import MANY_UNFINISHED, seat_edges, side_name, won
from ruledsl.lab.report import examples, parts, strength
from ruledsl.lab.report.cases import RARE, Case, Tone, typical
from ruledsl.lab.report.changes import changes
from ruledsl.lab.report.choices import FEWEST_GAMES
from ruledsl.lab.report.imbalance import imbalance
from ruledsl.lab.report.sizing import percentile
from ruledsl.lab.report.study import CIRCLING, Report, Study, circling
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.wording import every, figure
from ruledsl.sim import estimates
from ruledsl.sim.tally import Tally

HEADINGS: dict[Tone, str] = {"problem": "Problems", "notable": "Worth knowing", "sound": "Looks sound"}

MANY_DRAWS = 0.1
_TRIFLE = FAIR / 5
"""An edge in random play must be clearly over this, or one fair game in twenty would be said to have one."""
LATE_SWINGS = 0.3
"""The swings come late if the last fifth holds more than this share, or the whole first half less."""
DEAD_ENDING = 0.15
RUNAWAY = 0.15
LAST_MINUTE = 2 / 3
"""The share of the swings in the last fifth that is a problem. A plain sum of dice has 41% there, and over
half if it is often tied."""
LITTLE_EDGE = 0.25
"""Skill is said to make no clear difference only if the games rule out an edge of this part of the wins."""
_OF_FINISHED_GAMES = ("seats", "swings", "lead", "length")
_NEED_MANY_GAMES = ("loops", "results", *_OF_FINISHED_GAMES)
_MEASURE_OF = {"swings": "late_swings", "lead": "comebacks"}
_LAST_MINUTE = "The swings come late: the last fifth of a game outweighs all the rest."
_FORMALITY = "The ending is a formality: the swings are over before it."
_SETTLED_EARLY = "The result is settled early: comebacks are rare."
_NEED_GOOD_PLAY = ("balance", "plans", "swings", "lead", "length", "habits", "worth")


@frozen(eq=False)
class Finding:
    topic: str
    tone: Tone
    headline: str
    cases: dict[str, Case]
    """By the name of the rule set."""

    def as_json(self) -> dict[str, Any]:
        evidence = {name: case.evidence for name, case in self.cases.items()}
        lines = dict.fromkeys((at.file, at.line) for case in self.cases.values() for at in case.lines)
        return {
            "topic": self.topic,
            "tone": self.tone,
            "headline": self.headline,
            "evidence": evidence,
            "lines": [{"file": file, "line": line} for file, line in lines],
        }


def findings(report: Report) -> list[Finding]:
    """Problems first. What holds for several rule sets is said once."""
    topics: dict[str, Callable[[Study], Iterator[Case]]] = {
        "failure": _failure,
        "strength": strength.strength,
        "stalls": _stalls,
        "loops": _loops,
        "sample": _sample,
        "variants": lambda study: changes(report, study),
        "balance": imbalance,
        "plans": strength.plans,
        "seats": _seats,
        "results": _results,
        "swings": _swings,
        "lead": _lead,
        "length": _length,
        "skill": _skill,
        "habits": parts.habits,
        "worth": parts.worth,
        "rules": parts.rules,
    }
    found: dict[tuple[Tone, str], Finding] = {}
    for topic, look in topics.items():
        cases = {study.name: list(_qualified(topic, study, look(study))) for study in report.studies}
        for study in report.studies:
            for case in (_in_company(topic, study, it, cases, report) for it in cases[study.name]):
                fresh = Finding(topic, case.tone, case.headline, {})
                found.setdefault((case.tone, case.headline), fresh).cases[study.name] = case
    return sorted(found.values(), key=lambda each: list(HEADINGS).index(each.tone))


def _borderline(problem: str) -> str:
    return f"Borderline, and more games would tell: {problem[0].lower()}{problem[1:]}"


def _in_company(topic: str, study: Study, case: Case, cases: dict[str, list[Case]], report: Report) -> Case:
    """A problem is only borderline if a rule set that does not clearly differ is free of it."""
    if case.tone != "problem" or topic not in _MEASURE_OF:
        return case
    for each in report.differences:
        if each.measure.name == _MEASURE_OF[topic] and study.name in (each.a, each.b):
            other = cases[each.b if each.a == study.name else each.a]
            if not each.estimate.clear and other and all(it.tone != "problem" for it in other):
                return case._replace(tone="notable", headline=_borderline(case.headline))
    return case


def _qualified(topic: str, study: Study, cases: Iterator[Case]) -> Iterator[Case]:
    """Drops or qualifies a "sound" finding that rests on few games, or only on those that finished."""
    unfinished = study.tally.unfinished / study.tally.games
    for case in () if study.plays_badly and topic in _NEED_GOOD_PLAY else cases:
        if case.tone == "sound" and topic in _NEED_MANY_GAMES and len(study.traces) < FEWEST_GAMES:
            continue
        if topic in _OF_FINISHED_GAMES and unfinished > MANY_UNFINISHED:
            evidence = (
                f"{case.evidence} Of the {study.sample}, {unfinished:.0%} never finished, and are left out."
            )
            case = case._replace(evidence=evidence)
            if case.tone == "sound":
                headline = f"{case.headline[:-1]}, but only counting the games that finished."
                case = case._replace(tone="notable", headline=headline)
        yield case


def _sample(study: Study) -> Iterator[Case]:
    if len(study.traces) < FEWEST_GAMES:
        evidence = (
            f"Most findings need at least {FEWEST_GAMES} games, and this is {study.sample}. Raise --games."
        )
        yield Case(
            "notable",
            "There were too few games to tell much.",
            evidence,
            examples.game(study, typical(study)),
        )


def _failure(study: Study) -> Iterator[Case]:
    if failed := study.proof.failure:
        evidence = f"No bot met it, but a search of every position did: {str(failed).splitlines()[0]}"
        yield Case("problem", "The rules can fail.", evidence, examples.failure(study, failed.match))


def _stalls(study: Study) -> Iterator[Case]:
    proof, stalls = study.proof, study.proof.stalls
    if proof.positions is None:
        return
    searched = f"This is exact, from {every(proof.positions, 'position')}."
    if proof.deadlocks:
        stuck = figure(study.random_figures["unfinished_rate"].estimate, "share")
        yield Case(
            "problem",
            "The game can get stuck, so that nothing can end it.",
            f"{searched} Of {study.random_sample}, {stuck} never finished.",
            examples.loop(study, proof.deadlocks[0]),
        )
    # Every deadlock is a stall as well, and is told once.
    dead = {each.rules for each in proof.deadlocks}
    if stalls and (stories := [each for each in stalls.stories if each.rules not in dead]):
        where = f"{stalls.count:,} of the {counted(stalls.positions, 'position')}"
        if stalls.count == stalls.positions:
            where = every(stalls.positions, "position")
        where += ", the opening too" * bool(stalls.opening and stalls.positions > 1)
        yield Case(
            "problem",
            "One player can keep the game from ever ending, whatever else happens.",
            f"It can be done from {where}. This is exact, and rests on no bot. {stories[0].remark}".strip(),
            examples.loop(study, stories[0]),
        )
    elif not proof.deadlocks and not (stalls and stalls.count):
        headline = (
            "No player can force the game to go on for ever." if stalls else "The game cannot get stuck."
        )
        together = " Players may still keep it going between them." * bool(study.tally.unfinished)
        yield Case("sound", headline, searched + together, examples.game(study, _longest(study)))


def _loops(study: Study) -> Iterator[Case]:
    unit, cut = study.program.unit, study.plan.max_turns
    unfinished = [each for each in study.traces if each.winners is None]
    worst = max(unfinished or study.traces, key=lambda each: each.repeats)
    more = estimates.rate_difference(circling(study.random_traces), circling(study.traces))
    circles = (
        f"{_of(study, 'circling_rate')} came to one position {CIRCLING} times or more, against "
        f"{figure(study.random_figures['circling_rate'].estimate, 'share')} of "
        f"{counted(len(study.random_traces), 'random game')}."
    )
    ended = f"{_of(study, 'unfinished_rate')} were still going after {counted(cut, unit)}"
    if study.proof.deadlocks and more.low <= 0:
        return
    if worst.repeats >= CIRCLING and (more.low > 0 or (unfinished and _stuck(study, worst))):
        also = f" {ended[0].upper()}{ended[1:]}." if unfinished else " All of them did finish."
        yield Case(
            "problem" if unfinished or more.low > 0.25 else "notable",
            "Games go round in circles, or stand still.",
            f"Of {study.sample}, {circles}{also} "
            f"In the game below, one position came {worst.repeats:,} times.",
            examples.circle(study, worst),
        )
    elif unfinished:
        yield Case(
            "problem" if estimates.rate(len(unfinished), len(study.traces)).low > RARE else "notable",
            "Some games were cut off unfinished." if study.tally.finished else "No game finished.",
            f"Of {study.sample}, {ended}. They were not stuck at one position, so they may only be long: "
            "--max-turns lets them go on.",
            examples.game(study, worst),
        )
    elif study.proof.positions is None:
        recurs = estimates.rate(*circling(study.traces)).low > RARE
        seen = "Positions often come round again, and" if recurs else "The bots found no loop, but"
        yield Case(
            "notable" if recurs else "sound",
            f"{seen} the game is too large to prove that nobody can stall it.",
            f"All {study.sample} finished, and {circles}",
            examples.game(study, _longest(study)),
        )


def _stuck(study: Study, trace: Trace) -> bool:
    """Whether it repeats far more than finished random games do. Any long game on a small board repeats."""
    usual = max((each.repeats for each in study.random_traces if each.winners is not None), default=0)
    return trace.repeats > 2 * usual


def _seats(study: Study) -> Iterator[Case]:
    good, by_random = (_favoured(study, each) for each in (study.seat_tally, study.random.tally))
    if len(study.sides) == 1 or not (good or by_random):
        return
    unknown = study.sides[0], estimates.Estimate(0)
    (side, edge), (random_side, random_edge) = good or unknown, by_random or unknown

    def rates(tally: Tally, side: int) -> str:
        outcomes = won(tally)
        if not (games := sum(outcomes.values())):
            return "nobody won"
        wins = estimates.rate(sum(n for winners, n in outcomes.items() if winners & side), games)
        winning = sum(n * sum(bool(w & each) for each in study.sides) for w, n in outcomes.items())
        among = f" of the {games:,} that somebody won" * (games < tally.games)
        shared = ", as a shared win counts for each winner" * (winning > games)
        even = f"an even share is {winning / len(study.sides) / games:.0%}{shared}"
        return f"{side_name(side)} won {figure(wins, 'share')}{among}, where {even}"

    if edge.low > 0:
        tone: Tone = "problem" if edge.low > FAIR else "notable"
        headline = f"{side_name(side).capitalize()} has an advantage."
        if is_borderline(edge):
            headline = f"{headline[:-1]}, which is borderline: more games would tell whether it matters."
        if len({bot.name for bot in study.plan.bots}) > 1:
            tone, headline = "notable", f"{side_name(side).capitalize()} wins most, by seat or by bot."
    elif random_edge.low > _TRIFLE:
        tone, side = "notable", random_side
        slight = "a slight" if random_edge.high < 1.5 * FAIR else "an"
        headline = f"{side_name(side).capitalize()} has {slight} advantage in random play."
    elif not good:
        return
    else:
        tone, headline = "sound", "No seat has a clear advantage."
    sample = f"{counted(study.seat_tally.games, 'game')} of {study.bots} bots"
    evidence = f"In {sample}, {rates(study.seat_tally, side)}. In {study.random_sample}, "
    shown = max(study.traces, key=lambda each: (each.winners == side, bool((each.winners or 0) & side)))
    evidence += f"{rates(study.random.tally, side)}."
    if edge.low > 0 and any(each.is_strong_card for each in study.balance):
        evidence += " A card that is too strong may be the cause, so mend that first."
    yield Case(tone, headline, evidence, examples.game(study, shown))


def _favoured(study: Study, tally: Tally) -> tuple[int, estimates.Estimate] | None:
    edges = seat_edges(study.program, tally)
    return max(zip(study.sides, edges, strict=False), key=lambda pair: pair[1].value, default=None)


def _results(study: Study) -> Iterator[Case]:
    tally, random = study.tally, study.random_figures
    if len(study.sides) == 1:
        wins = estimates.rate(tally.wins(0), tally.games)
        headline = "The game can be won, and can be lost."
        # That it never happened says little in a few games, unless it never did in random play either.
        seen = tally if tally.games >= FEWEST_GAMES else tally + study.random.tally
        if wins.low > 1 - 2 * RARE or not seen.draws:
            headline = "The game is hardly ever lost."
        if wins.high < 2 * RARE or not seen.wins(0):
            headline = "The game is hardly ever won."
        evidence = (
            f"Of {study.sample}, {figure(wins, 'share')} were won. "
            f"Of {study.random_sample}, {figure(random['win_rate_1'].estimate, 'share')} were."
        )
        usual = "ever won" not in headline
        shown = next((each for each in study.traces if bool(each.winners) is usual), study.traces[0])
        yield Case(
            "notable" if "hardly" in headline else "sound", headline, evidence, examples.game(study, shown)
        )
    elif (draws := estimates.rate(tally.draws, tally.games)).low > MANY_DRAWS:
        most = draws.low > 0.5
        yield Case(
            "problem" if most else "notable",
            f"{'Most' if most else 'Many'} games end with no winner.",
            f"Of {study.sample}, {figure(draws, 'share')} did. "
            f"Of {study.random_sample}, {figure(random['draw_rate'].estimate, 'share')} did.",
            examples.game(study, next(each for each in study.traces if each.winners == 0)),
        )
    elif (
        ties := estimates.rate(tally.outcomes.get(study.program.everyone, 0), tally.games)
    ).low > MANY_DRAWS:
        yield Case(
            "problem" if ties.low > 0.5 else "notable",
            f"{'Most' if ties.low > 0.5 else 'Many'} games end in a tie.",
            f"In {figure(ties, 'share')} of {study.sample}, everyone shared the win.",
            examples.game(study, next(it for it in study.traces if it.winners == study.program.everyone)),
        )


def _swings(study: Study) -> Iterator[Case]:
    if (swings := study.swings) is None:
        return
    tone: Tone = "notable"
    if swings.late.low > LAST_MINUTE:
        tone, headline = "problem", _LAST_MINUTE
    elif swings.late.value > LAST_MINUTE:
        headline = _borderline(_LAST_MINUTE)
    elif _come_late(study):
        headline = "The swings come late."
    elif swings.late.high < DEAD_ENDING:
        tone, headline = "problem", _FORMALITY
    elif swings.late.value < DEAD_ENDING:
        headline = _borderline(_FORMALITY)
    else:
        tone, headline = "sound", "There is no clear sign that the swings come too early or too late."
    evidence = (
        f"In {study.sample}, the last fifth held {figure(swings.late, 'share')} of the swings in the chance "
        f"of winning, and the whole first half {figure(swings.early, 'share')}. "
        f"{'A plain sum of dice has about 40% in its last fifth. ' * _come_late(study)}"
        f"The game below had its biggest in {study.program.unit} {swings.turn:,}."
    )
    yield Case(tone, headline, evidence, examples.at(study, swings.example, swings.turn))


def _come_late(study: Study) -> bool:
    swings = study.swings
    return swings is not None and (swings.late.low > LATE_SWINGS or swings.early.high < LATE_SWINGS)


def _lead(study: Study) -> Iterator[Case]:
    course = study.course
    if course is None or (comebacks := course.comebacks) is None or course.settled is None:
        return
    by_luck = 1 - 1 / max(2, len(study.sides))
    leader = "the halfway leader lost" if len(study.sides) > 1 else "the outlook at halfway was overturned in"
    tone: Tone = "notable"
    rare = comebacks.high < RUNAWAY
    if rare and _come_late(study):
        # So it is not settled early: the rest can still draw level, or the lead is often taken late.
        headline = "Comebacks are rare, though the result stays open until late."
    elif rare:
        tone, headline = "problem", _SETTLED_EARLY
    elif comebacks.value < RUNAWAY and not _come_late(study):
        headline = _borderline(_SETTLED_EARLY)
    elif comebacks.low > by_luck and len(study.sides) > 1:
        headline = "The leader at halfway usually loses."
    elif comebacks.low > 0.7 * by_luck:
        headline = "A lead at halfway counts for little."
    elif comebacks.low > RUNAWAY:
        tone, headline = "sound", "Comebacks happen."
    else:
        tone, headline = "sound", "There is no clear sign that the result is settled too early."
    evidence = (
        f"In {study.sample}, {leader} {figure(comebacks, 'share')}. The lead changed "
        f"{figure(course.lead_changes, 'number', 'times')} a game, and was settled for good after "
        f"{figure(course.settled, 'share')} of it."
    )
    if shared := sum(
        sum(bool((s.trace.winners or 0) & side) for side in study.sides) > 1 for s in course.stories
    ):
        evidence += f" In {counted(shared, 'game')} the win was shared, which is no loss for the leader."
    story = next(
        (each for each in course.stories if each.comeback is not None and each.comeback != rare),
        course.stories[0],
    )
    turn = max(1, round((story.settled or 0) * story.trace.turns))
    yield Case(tone, headline, evidence, examples.at(study, story.trace, turn))


def _length(study: Study) -> Iterator[Case]:
    good, by_random = study.figures["length"].estimate, study.random_figures["length"].estimate
    if good is None:
        return
    units = f"{study.program.unit}s"
    short, long = (percentile(study.tally, share) for share in (0.1, 0.9))
    spread = f", and four in five took {short:,} to {long:,}" if short < long else ""
    evidence = (
        f"Of {study.sample}, those that finished took {figure(good, 'number', units)} on average{spread}."
    )
    tone: Tone = "notable"
    if by_random and good.high < 0.8 * by_random.low:
        headline = "Good play is much quicker than random play."
    elif by_random and good.low > 1.2 * by_random.high:
        headline = "Good play takes much longer than random play."
    else:
        about = "about " * (len(study.tally.lengths) > 1)
        tone, headline = "sound", f"A game lasts {about}{counted(round(good.value), study.program.unit)}."
    evidence += (
        f" Random bots took {figure(by_random, 'number')}." if by_random else " No random game finished."
    )
    yield Case(tone, headline, evidence, examples.game(study, typical(study)))


def _skill(study: Study) -> Iterator[Case]:
    if not any(each.decisions for each in (*study.traces, *study.random_traces)):
        evidence = f"In {study.sample}, no player ever had two options."
        yield Case(
            "notable",
            "There is nothing to decide: it is all luck.",
            evidence,
            examples.game(study, study.traces[0]),
        )
    if not study.contests:
        return
    first, last = study.contests[0], study.contests[-1]
    tone: Tone = "sound"
    if not first.wins.value and not first.weak_wins:
        tone, headline = "notable", "Skill could not be measured, as nobody won."
    elif first.edge.low <= 0 and first.edge.high >= LITTLE_EDGE * min(1, first.wins.value + first.weak_wins):
        tone, headline = "notable", "More games are needed to tell whether skill matters."
    elif first.edge.low <= 0:
        tone, headline = "notable", "Skill makes no clear difference."
    elif last is not first and last.edge.low > 0:
        headline = "Skill matters, and deeper thought keeps paying."
    else:
        headline = "Skill matters."
    told = [
        f"In {counted(each.games, 'game')} against {each.weak}, {each.strong} won "
        f"{figure(each.wins, 'share')} and "
        f"{'each rival' if len(study.sides) > 2 else each.weak} {100 * each.weak_wins:.3g}%."
        if len(study.sides) > 1
        else f"In {counted(each.games, 'game')}, {each.weak} bots won {100 * each.weak_wins:.3g}%, and "
        f"{each.strong} bots differ from that by {figure(each.edge, 'points')}."
        for each in study.contests
    ]
    yield Case(tone, headline, " ".join(told), examples.game(study, first.example, plan=first.plan))


def _of(study: Study, name: str) -> str:
    return figure(*study.figures[name][1:])


def _longest(study: Study) -> Trace:
    return max(study.traces, key=lambda each: (each.winners is not None, each.turns))
