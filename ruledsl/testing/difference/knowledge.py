"""What a player knows when they choose, in each of two games: the answers they have heard, and what they see.

Values that merely change sooner or later within a turn are no part of it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ruledsl.machine import views
from ruledsl.machine.evaluate import State
from ruledsl.machine.instructions import CURRENT, PC, Watching
from ruledsl.machine.interpreter import Output
from ruledsl.play.secrets import secret_group, secrets_of
from ruledsl.project.game import Game
from ruledsl.testing.piles import pile_words

Fact = tuple[str, str, str]
"""What is known or not, and how it looks to the player in each game."""

HIDDEN = "hidden"
_ANSWERS_TRIED = 4
_TELLING = ("roll", "choice", "card")


class Answered(NamedTuple):
    """A decision or draw of one game, at which there was more than one option."""

    number: int
    """Counts up within a turn."""
    seat: int
    name: str
    option: str
    state: State
    """As it was asked."""
    values: Sequence[int]
    hearers: int
    """The bit mask of the seats that are told how it went."""
    sealed: tuple[int, int] | None
    """In simultaneous choices: the `number` of the first of them, and how many were made before this."""


Pair = tuple[Answered, Answered]


class Witness:
    """Who learns each answer, in one game."""

    def __init__(self, game: Game) -> None:
        self.game, self.program = game, game.program
        self.has_secrets = secrets_of(game.program).ever
        self._hearers: dict[Hashable, int] = {}
        viewers = {v.slot + at: mask for v in self.program.variables for at, mask in enumerate(v.viewers)}
        everyone = self.program.everyone
        self._revealed = [
            all(viewers.get(slot, everyone) == everyone for slot in group.targets)
            for group in self.program.groups
        ]

    def answered(
        self, last: Answered | None, seat: int, name: str, option: str, state: State, values: Sequence[int]
    ) -> Answered:
        number, hearers, sealed = 0 if last is None else last.number + 1, self.program.everyone, None
        if self.has_secrets:
            key = state[PC], state[CURRENT], seat, name
            if key not in self._hearers:
                self._hearers[key] = self._told(state, values, _TELLING)
            hearers = self._hearers[key]
            if (index := secret_group(self.program, state[PC])) is not None:
                group = self.program.groups[index]
                made = sum(bool(state[group.log + 2 * at]) for at in range(len(group.targets)))
                before = None if last is None else last.sealed
                sealed = before[0] if before is not None and before[1] < made else number, made
                hearers = 1 << seat
        return Answered(number, seat, name, option, state, values, hearers, sealed)

    def knows(self, decision: Answered, other: Answered, *, closely: bool = False) -> bool:
        """`closely` counts all that the other answer at once led to, in this very position."""
        if other.number > decision.number:
            return False
        if other.sealed is not None:
            together = decision.sealed is not None and decision.sealed[0] == other.sealed[0]
            return not together and self._revealed[secret_group(self.program, other.state[PC]) or 0]
        hearers = self._told(other.state, other.values) if closely and self.has_secrets else other.hearers
        return bool(hearers >> decision.seat & 1)

    def _told(self, state: State, values: Sequence[int], kinds: Sequence[str] = ()) -> int:
        """The seats to which the narration sounds different for different answers."""
        program, stories = self.program, []
        for value in values[:_ANSWERS_TRIED]:
            output = Output()
            self.game.interpreter(Watching.NARRATION).advance(state[:], value, output)
            stories.append([e for e in output.told if not kinds or program.messages[e.message].kind in kinds])

        def versions(seat: int) -> set[tuple[str, ...]]:
            heard = ((each for each in story if views.hears(program, seat, each)) for story in stories)
            return {tuple(program.sentence(each.message, each.values) for each in story) for story in heard}

        return sum(1 << seat for seat in range(program.players) if len(versions(seat)) > 1)


class Knowledge:
    def __init__(self, base: Game, variant: Game) -> None:
        self.witnesses = Witness(base), Witness(variant)
        one, other = self._programs = base.program, variant.program
        self._hides = one.has_secrets or other.has_secrets
        self._laid_out_alike = (one.variables, one.decks) == (other.variables, other.decks)

    def unequal(self, pair: Pair, earlier: Sequence[Pair]) -> tuple[Pair, list[Fact]] | None:
        """Now that both games have had this answer: a decision at which the player knew different things."""
        if pair[0].seat >= 0:
            facts = [fact for other in earlier for fact in self._heard(pair, other)]
            if facts := [*facts, *self._seen(pair)]:
                return pair, facts
        for decision in earlier:
            if decision[0].seat >= 0 and (facts := list(self._heard(decision, pair))):
                return decision, facts
        return None

    def _heard(self, decision: Pair, other: Pair) -> Iterator[Fact]:
        if decision[0].seat == other[0].seat:
            return
        sides = list(zip(self.witnesses, decision, other, strict=True))
        for closely in (False, True):
            known = [witness.knows(mine, theirs, closely=closely) for witness, mine, theirs in sides]
            if known[0] == known[1]:
                return
        base, variant = (
            theirs.option if knows else "still to come" if theirs.number > mine.number else HIDDEN
            for knows, (_, mine, theirs) in zip(known, sides, strict=True)
        )
        seat, name = other[1].seat, other[1].name
        yield (
            (f"the outcome of {name}" if seat < 0 else f"player {seat + 1}'s choice ({name})"),
            base,
            variant,
        )

    def _seen(self, pair: Pair) -> Iterator[Fact]:
        declared = slice(PC + 1, self._programs[0].memory.start)
        if not self._hides or (self._laid_out_alike and pair[0].state[declared] == pair[1].state[declared]):
            return
        one, other = self._views(pair, pair[0].seat)
        for label, value in one.values.items():
            if (value is None) != (other.values.get(label, value) is None):
                base, variant = self._value(0, label, one), self._value(1, label, other)
                if base and variant:
                    yield label, base, variant
        unlike = [
            label for label, pile in one.piles.items() if _known(pile) != _known(other.piles.get(label, pile))
        ]
        if unlike:
            mine, theirs = self._views(pair, views.ALL_SEEING)
            for label in unlike:
                if _known(mine.piles[label]) == _known(theirs.piles[label]):
                    yield label, pile_words(one.piles[label]), pile_words(other.piles[label])

    def _views(self, pair: Pair, seat: int) -> list[views.View]:
        return [
            views.view(program, each.state, seat) for program, each in zip(self._programs, pair, strict=True)
        ]

    def _value(self, side: int, label: str, view: views.View) -> str:
        """Empty for what the compiler keeps for itself."""
        program, value = self._programs[side], view.values[label]
        variable = next(each for each in program.variables if label in each.labels)
        if variable.internal:
            return ""
        return HIDDEN if value is None else program.name(value, variable.style) or "nothing"


def may_differ_later(pair: Pair) -> bool:
    """Whether a later decision could know this answer in only one of the games, if both keep their order."""
    return pair[0].hearers != pair[1].hearers or any(each.sealed is not None for each in pair)


def _known(pile: views.PileView) -> tuple[list[str], dict[int, str]]:
    return sorted(pile.cards), {depth: card for depth, card in enumerate(pile.order) if card is not None}
