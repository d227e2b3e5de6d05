"""What people did in their playtests: what they took and passed over, where they stalled, what they said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import median

from attrs import Factory, define, frozen

from ruledsl.lab.balance.items import decision_names
from ruledsl.lab.playtests.reading import Filed, RuleSet, positions
from ruledsl.lab.report.probes import option_key
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Decide
from ruledsl.play.match import Match
from ruledsl.play.playtests import Note
from ruledsl.play.session import HUMAN, Bot

STALL_SECONDS = 15
STALL_FACTOR = 3
"""A stall takes this many times the person's median in that game, and at least `STALL_SECONDS`."""


@define
class Offer:
    """A card or an option in one decision, over every time that a person could have taken it."""

    decision: str
    name: str
    is_card: bool
    offered: int = 0
    taken: int = 0
    bot_took: int = 0
    """How often the bot took it, when put in those same positions."""
    by_luck: float = 0.0
    """How often a random choice would have, on average."""


@frozen
class Thought:
    """One timed choice."""

    file: str
    player: int
    who: str
    turn: int
    decision: str
    options: int
    chose: str
    seconds: float
    stalled: bool


@frozen
class Remark:
    file: str
    who: str
    note: Note
    rule: str | None
    """The rule that told the line which it is pinned to."""


@frozen
class Regret:
    """An undo."""

    file: str
    who: str
    turn: int
    option: str


@define
class People:
    offers: dict[tuple[str, str], Offer] = Factory(dict)
    thoughts: list[Thought] = Factory(list)
    remarks: list[Remark] = Factory(list)
    regrets: list[Regret] = Factory(list)

    @property
    def stalls(self) -> list[Thought]:
        return sorted((each for each in self.thoughts if each.stalled), key=lambda each: -each.seconds)

    @property
    def by_decision(self) -> dict[str, list[Thought]]:
        """With the slowest first."""
        grouped = defaultdict(list)
        for each in self.thoughts:
            grouped[each.decision].append(each)
        return dict(sorted(grouped.items(), key=lambda pair: -median(each.seconds for each in pair[1])))


def who(filed: Filed, player: int | None) -> str:
    if player is None:
        return "an onlooker"
    name = filed.playtest.names[player - 1]
    return f"{name} (player {player})" if name else f"player {player}"


def observe(rule_set: RuleSet, bots: Sequence[Bot], seed: int, advance: Callable[[int, int], None]) -> People:
    people = People()
    for index, filed in enumerate(rule_set.playtests):
        advance(index, len(rule_set.playtests))
        _observe_game(people, rule_set, filed, bots, Generator.stream(seed, index, 0))
    return people


def _observe_game(
    people: People, rule_set: RuleSet, filed: Filed, bots: Sequence[Bot], luck: Generator
) -> None:
    playtest, names = filed.playtest, decision_names(rule_set.game.program)
    choices, seconds = playtest.record.choices, {each.choice: each.seconds for each in playtest.times}
    # A person's first choice is left out, as its time is spent on finding their way around.
    own: dict[int | None, list[int]] = defaultdict(list)
    for number, choice in enumerate(choices, 1):
        own[choice.player].append(number)
    timed = {player: [seconds[it] for it in made[1:] if it in seconds] for player, made in own.items()}
    usual = {player: median(times) for player, times in timed.items() if times}
    for number, (match, value) in enumerate(positions(rule_set.game, playtest), 1):
        player = match.player
        if value is None:
            people.remarks += (
                _remark(filed, note, match) for note in sorted(playtest.notes, key=lambda it: it.after)
            )
        elif player is not None and playtest.record.bots[player - 1] == HUMAN:
            _count_offers(people, match, value, bots[player - 1], luck)
            if number in seconds and number != own[player][0]:
                spent = seconds[number]
                people.thoughts.append(
                    Thought(
                        filed.file,
                        player,
                        who(filed, player),
                        match.turns,
                        names[match.state[PC]],
                        len(match.pause.values),
                        choices[number - 1].option,
                        spent,
                        spent >= max(STALL_SECONDS, STALL_FACTOR * usual[player]),
                    )
                )
    people.regrets += (Regret(filed.file, who(filed, it.player), it.turn, it.option) for it in playtest.undos)


def _count_offers(people: People, match: Match, value: int, bot: Bot, luck: Generator) -> None:
    """Numbers, spaces and sets mean something else in each position, so they are not counted."""
    program, pc, pause = match.program, match.state[PC], match.pause
    paused = program.code[pc]
    assert isinstance(paused, Decide)
    named = any(each >= FIRST_SYMBOL for each in pause.values if each != NONE)
    if paused.style.kind in ("set", "space") or not (named or paused.style.kind == "truth"):
        return
    alike = defaultdict(list)
    for each in pause.values:
        key = option_key(program, pc, each, pause.seat)
        alike[key.group, key.name].append(each)
    if len(alike) == 1:
        return
    advised = bot.choose(match, luck)
    for (decision, name), values in alike.items():
        is_card = any(0 <= values[0] - it.first < len(it.piles) * len(it.cards) for it in program.decks)
        offer = people.offers.setdefault((decision, name), Offer(decision, name, is_card))
        offer.offered += 1
        offer.taken += value in values
        offer.bot_took += advised in values
        offer.by_luck += len(values) / len(pause.values)


def _remark(filed: Filed, note: Note, ended: Match) -> Remark:
    told = ended.events(note.player or "onlooker")
    lines = (event for event in told if (event.turn, event.text) == (note.turn, note.about))
    return Remark(filed.file, who(filed, note.player), note, next((event.rule for event in lines), None))
