"""Looks for leaks, in the settings that a search has tried."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ruledsl.play.secrets import secrets_of
from ruledsl.testing.leaks.judge import Judge
from ruledsl.testing.leaks.screening import NativeScreen, Screen, Suspect
from ruledsl.testing.leaks.sight import Place, Sight, place_of
from ruledsl.testing.leaks.stories import Evidence, Leak, told
from ruledsl.testing.leaks.twins import Twins
from ruledsl.testing.ranges import Setting
from ruledsl.testing.search.explorer import Search

_FOR_SCREENING = 0.025
"""As a share of the search's work."""
_JUDGED_STEPS = 12
"""For each example."""
_LEAST_EXAMPLES = 20
_LARGE = 2_500
"""Rules of this size get half as many, since each is slower."""
_TRIES = 8
"""For each kind of suspect."""
_SETTINGS = 12


class _Case(NamedTuple):
    setting: Setting
    screen: Screen
    suspect: Suspect

    @property
    def rank(self) -> tuple[int, ...]:
        return self.suspect.turns, *self.setting.rank, self.suspect.fork


def find_leaks(search: Search, examples: int, *, strict: bool) -> tuple[tuple[Leak, ...], int]:
    """One for each line that is to blame, and how many pairs of games were played.

    Any failure of the rules that it meets is added to the search.
    """
    examples = max(examples, _LEAST_EXAMPLES)
    screens, kinds = _screens(search), defaultdict[Hashable, list[_Case]](list)
    for number, (setting, screen) in enumerate(screens.items()):
        search.hooks.tell(number, len(screens), "Looking for leaks")
        for suspect in screen.suspects(int(search.work_for(examples) * _FOR_SCREENING) // len(screens)):
            kinds[suspect.kind].append(_Case(setting, screen, suspect))
        search.note(setting, screen.failures)
    found: dict[Place, Evidence] = {}
    left, settled = examples * _JUDGED_STEPS // (1 + (search.size > _LARGE)), set[Hashable]()
    for case in _in_turn(kinds):
        if left <= 0:
            break
        if case.suspect.kind not in settled:
            search.hooks.token.check()
            steps, leaks = _judged(case, search.generator.next())
            left -= steps
            for each in leaks:
                settled.add(case.suspect.kind)
                place = place_of(each.verdict.site)
                found[place] = min(found.get(place, each), each, key=lambda it: it.rank)
    stories = (told(each, search.ranges.settings(each.setting), strict=strict) for each in found.values())
    ordered = sorted(stories, key=lambda each: (not each.fails, each.turns, place_of(each.site)))
    return tuple(ordered), sum(each.pairs for each in screens.values())


def _screens(search: Search) -> dict[Setting, Screen]:
    screens: dict[Setting, Screen] = {}
    for setting in search.varied(_SETTINGS):
        space, walker, seed = search.space(setting), search.walker(setting), search.generator.next()
        if space is not None and secrets_of(space.program).ever:
            sight = Sight(space.program, search.ranges.rules)
            screens[setting] = (
                Screen(space, sight, seed) if walker is None else NativeScreen(walker, sight, seed)
            )
    return screens


def _in_turn(kinds: dict[Hashable, list[_Case]]) -> Iterator[_Case]:
    """The kinds take turns, led by those whose twins part. Each gives its earliest, and then any other."""
    queues = []
    for cases in kinds.values():
        earliest = sorted(cases, key=lambda case: case.rank)[: _TRIES // 2]
        queues.append([case for pair in zip(earliest, reversed(cases), strict=False) for case in pair])
    queues.sort(key=lambda cases: (not cases[0].suspect.parts, cases[0].rank))
    for number in range(_TRIES):
        yield from (cases[number % len(cases)] for cases in queues)


def _judged(case: _Case, seed: int) -> tuple[int, list[Evidence]]:
    """The steps that it took, and the leaks."""
    setting, screen, suspect = case
    game, (state, first) = screen.space.game, screen.position(suspect)
    twins = Twins(game, state, suspect.answers[suspect.fork :], suspect.skip, seed)
    judges = [Judge(game, screen.sight, seat) for seat in range(game.players)]
    shut_out = screen.sight.shut_out(state)
    # Screening stops where twins part, which they may do in secret. So those go on for a round of the table.
    unscreened = shut_out or not isinstance(screen, NativeScreen)
    last = min(suspect.turns + (game.players if unscreened else 0), screen.space.max_turns)
    given, found = (list[int](), list[int]()), []
    for turn, turns in zip(range(first, last + 1), twins.turns(), strict=False):
        for verdict in filter(None, [judge.verdict(turns) for judge in judges if judge.blind]):
            one, other = (
                [*before, *(stop.answer for stop in stops[:end] if stop.pause.values)]
                for before, stops, end in zip(given, (turns.one, turns.other), verdict.stops, strict=True)
            )
            in_secret, common = bool(shut_out >> verdict.seat & 1), suspect.answers[: suspect.fork]
            found.append(Evidence(setting, game, verdict, in_secret, turn, common, (one, other)))
        if not any(judge.blind for judge in judges):
            break
        for before, stops in zip(given, (turns.one, turns.other), strict=True):
            before += (stop.answer for stop in stops if stop.pause.values)
    return twins.steps, found
