"""A bot's plan in the game's own words: what it takes, and when."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from ruledsl.diagnostics import listed
from ruledsl.lab.balance import records as r
from ruledsl.lab.balance.items import Items
from ruledsl.lab.balance.refereeing import Played, Refereeing, can_referee, play_all
from ruledsl.play.session import Bot
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import Plan

_GAMES = 60
_NAMED = 5
_USUAL = 0.5
"""Something is part of a plan if it is taken in this share of the games."""


class Outline(NamedTuple):
    text: str
    takes: frozenset[int]
    """Two bots that take the same items have the same plan."""


def described(executor: Executor, plan: Plan, bots: Sequence[Bot]) -> dict[str, Outline]:
    """By name, from each bot's games against itself. A search bot has none, nor has one without habits."""
    items, quick = Items(plan.game), [bot for bot in bots if can_referee(bot) and bot.name != "random"]
    if not items.all:
        return {}
    plans = [evolve(plan, bots=(bot,) * plan.game.players) for bot in quick]
    played = play_all(executor, [Refereeing(each, items, range(_GAMES)) for each in plans], lambda *_: None)
    return {bot.name: told for bot, each in zip(quick, played, strict=True) if (told := _words(items, each))}


def _words(items: Items, played: Played) -> Outline | None:
    program, taken = items.game.program, played.ledgers[:, :, r.TAKEN]
    usual = [n for n in np.argsort(-taken.mean(0), kind="stable") if (taken[:, n] > 0).mean() >= _USUAL]
    # Cards say more of a plan than the steps that lead to them.
    usual = sorted(usual, key=lambda number: items.all[number].kind != "card")[:_NAMED]
    firsts = {n: round(float(np.median(played.ledgers[taken[:, n] > 0, n, r.FIRST]))) for n in usual}
    told = []
    for number in sorted(usual, key=firsts.__getitem__):
        item, times = items.all[number], round(float(np.median(taken[taken[:, number] > 0, number])))
        name = f"“{program.as_printed(item.name)}”" + f" as {item.group}" * (item.name in ("true", "false"))
        when = (
            f"{'from' if times > 1 else 'in'} {program.unit} {firsts[number]}"
            if firsts[number]
            else "in setup"
        )
        told.append(f"{name} {({1: 'once', 2: 'twice'}).get(times, f'{times} times')} {when}")
    return Outline(f"takes {listed(told, 'and')}", frozenset(usual)) if told else None
