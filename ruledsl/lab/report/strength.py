"""Findings about how well the bots play, and about the plans that win."""

from __future__ import annotations

from collections.abc import Iterator

from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.diagnostics import counted, listed
from ruledsl.lab.balance.refereeing import can_referee
from ruledsl.lab.report import examples
from ruledsl.lab.report.cases import Case, Tone, some, typical
from ruledsl.lab.report.league import RANDOM, League
from ruledsl.lab.report.study import Study
from ruledsl.lab.wording import figure, value


def strength(study: Study) -> Iterator[Case]:
    league, name = study.league, study.bots
    if league is None or name not in league.bots or name == RANDOM:
        return
    result = league.result
    others = [each for each in result.ratings if each != name]
    better = [each for each in others if result.beats(each, name)]
    verb = "takes" if result.basis == "elo" else "leads by"
    told = [f"{figure(*result.result(name, each))} against {each}" for each in others]
    evidence = f"With the seats rotated, {name} {verb} {some(told, '; ')}.{_training(league)}"
    evidence = " ".join([evidence, *league.outclassed.values()])
    tone: Tone = "sound"
    if study.plays_badly:
        tone, headline = (
            "problem",
            "No bot clearly beats random play, so this report cannot say what good play does.",
        )
        evidence += (
            " Either the choices hardly matter, or the bots cannot find the good ones: a standing, a strategy"
            " or more --training may help them. The findings on cards, options, plans, swings, the lead and"
            " length are withheld."
        )
    elif better:
        tone, headline = "notable", f"Good play here is {name}, but {listed(better, 'and')} can beat it."
    elif not league.plays_well(name):
        tone, headline = "notable", f"Good play here is {name}, but it does not clearly beat random play."
    else:
        rival = next((each for each in others if each != RANDOM), RANDOM)
        lead = value(*result.result(name, rival)) + " of the wins" * (result.basis == "elo")
        headline = (
            f"Good play is by the bot {name}, which no other clearly beats. It {verb} {lead} against {rival}."
        )
        if name in study.program.strategies and set(others) - {RANDOM, *study.program.strategies}:
            tone = "notable"
            headline = f"Good play is the file's own strategy {name}: the report's bots do no better."
    yield Case(tone, headline, evidence, examples.game(study, typical(study)))


def _training(league: League) -> str:
    for bot in league.bots.values():
        if isinstance(bot, LearnedBot) and bot.policy.account.improving:
            games = counted(bot.policy.account.games, "game")
            return (
                f" After {games} of training {bot.name} was still improving, so more --training would help."
            )
    return ""


def plans(study: Study) -> Iterator[Case]:
    """A plan is a strategy of the rule file, or what the learned bot came to."""
    if (league := study.league) is None:
        return
    result = league.result
    names = [name for name in result.ratings if name != RANDOM and can_referee(league.bots[name])]
    if len(names) < 2 or not league.plays_well(names[0]):
        return
    dominant, winning, outlines = result.dominant(names), result.unbeaten(names) or names, league.outlines
    distinct = {outlines[name].takes if name in outlines else name for name in winning}
    tone: Tone = "notable"
    if dominant in study.program.strategies and result.dominant() == dominant:
        headline = f"One plan dominates: the strategy {dominant} beats all that were tried by a wide margin."
    elif dominant:
        headline = f"One plan dominates the others that were tried: that of {dominant}."
    elif len(distinct) > 1:
        tone, headline = "sound", f"Several plans compete: those of {listed(winning, 'and')}."
    elif len(winning) > 1:
        headline = f"The best bots, {listed(winning, 'and')}, follow much the same plan."
    else:
        headline = f"The best plan that was tried is that of {winning[0]}."
    told = [f"In a typical game, {name} {outlines[name].text}." for name in winning if name in outlines]
    rival = next(name for name in names if name != winning[0])
    score = f"Against {rival}, {winning[0]} scores {figure(*result.result(winning[0], rival))}."
    if (first := next(iter(result.ratings))) not in (*names, RANDOM):
        score += f" The search bot {first} is rated higher still, but follows no plan that can be told."
    yield Case(tone, headline, " ".join([*told, score]), examples.game(study, typical(study)))
