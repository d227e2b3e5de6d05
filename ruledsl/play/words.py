"""What a game says to its players: its goal, its scores, and what each card, space and option does."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import cast

from attrs import frozen

from ruledsl.machine.evaluate import METER, Evaluator, Evaluators, State, Tripped
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Expr
from ruledsl.machine.known import known_slots
from ruledsl.machine.program import Program
from ruledsl.machine.words import PLAYER_VAR, SUBJECT_VAR, Blank, Measure, Template
from ruledsl.play.naming import Option
from ruledsl.play.view import Score, View

GENERIC = ("deck", "list", "ability")
"""The kinds of entry whose text is a pattern for each card's or entry's own."""
_NO_NOUN = re.compile(
    r"(.* )?(\w+[^e]ed|choice|chosen|bought|sold|kept|taken|given|drawn|paid|built|spent|sent|lost|won|thrown"
    r"|shown|laid|due|.)"
)
_PLURAL = re.compile(r"(?<![\w.])(-?\d+)( [^\d.,;:()]*\w)\((e?s)\)")


@frozen
class Entry:
    """One `text` line of the rules."""

    kind: str
    """`card`, `deck`, `space`, `board`, `entry`, `list`, `piece`, `face`, `option`, `action`, `rule`,
    `phase`, `ability`, `property`, `pile`, `define`, `parameter` and so on."""
    name: str
    text: str


class Words:
    """With a view, numbers follow the position, as far as that viewer sees it. Without, they are for print.

    A value that is not known stands as a phrase, such as `your height`. A thing without words has "".
    """

    def __init__(self, program: Program, view: View | None = None) -> None:
        self._program, self._view, self._book = program, view, program.words
        self._slots = cast(State, _Slots(program, view))

    @property
    def goal(self) -> str:
        return self._filled(self._book.goal)

    @property
    def scores(self) -> tuple[Score, ...]:
        """What decides the game. Once it is over, all see what it was decided by."""
        if self._view is not None and self._view.outcome is not None and self._view.outcome.scores:
            return self._view.outcome.scores
        return tuple(map(self.measured, self._book.scores))

    @property
    def glossary(self) -> tuple[Entry, ...]:
        """In the order of the rules."""
        return tuple(Entry(each.kind, name, self.text(name)) for name, each in self._book.captions.items())

    def text(self, name: str) -> str:
        """Of anything that has a name in the rules. A face that is a number goes by its die: `dice 6`."""
        value, caption = _values(self._program).get(name), self._book.captions.get(name)
        if value is not None and (card := self._card(value)) is not None:
            return card
        if caption is None and value is not None:
            lists = (each for each in self._program.kinds if each.role == "list" and value in each.values)
            caption = next((self._book.captions.get(each.name) for each in lists), None)
        return "" if caption is None else self._filled(caption.template, value)

    def card(self, deck: str, card: str) -> str:
        """All its text, by names that are in `Deck.name` and `Deck.cards`."""
        found = next(each for each in self._program.decks if each.name == deck)
        texts, kind = self._book.cards.get(deck), found.cards.index(card)
        return self.text(card) if texts is None else self._filled(texts[kind], found.first + kind)

    def picture(self, deck: str, card: str) -> str | None:
        """A path that starts where the names in `Sources.texts` do. The file may not be there."""
        return self._book.pictures.get((deck, card))

    def space(self, space: int) -> str:
        """Its own text, and that of each kind that it is of."""
        program, captions = self._program, self._book.captions
        if (board := program.board_of(space)) is None:
            return ""
        names = [self._book.spaces.get(space, ""), program.short_names.get(space) or program.name(space)]
        names += (kind for kind, spaces in board.kinds.items() if space in spaces)
        found = (captions[name] for name in dict.fromkeys(names) if name in captions)
        return " ".join(self._filled(each.template, space) for each in found if each.kind == "space")

    def option(self, option: Option) -> str:
        """What the card, space, entry or named option that it stands for does."""
        if option.value == NONE or option.style.kind in ("set", "truth"):
            return ""
        if option.style.kind == "space":
            return self.space(option.value)
        if (card := self._card(option.value)) is not None:
            return card
        name = self._program.name(option.value)
        caption = self._book.captions.get(name)
        # The text of a deck is for its cards, and not for an option that has the deck's name.
        return "" if option.value < FIRST_SYMBOL or (caption and caption.kind == "deck") else self.text(name)

    def measured(self, measure: Measure[Blank]) -> Score:
        players = range(1, self._program.players + 1) if measure.personal else [None]
        found = (self._value(measure.value.terms[0][0], player, None) for player in players)
        values = tuple(None if each == NONE else each for each in found)
        return Score(measure.name.replace("_", " "), values, measure.personal)

    def _card(self, value: int) -> str | None:
        for deck in self._program.decks:
            pile, kind = divmod(value - deck.first, len(deck.cards))
            if 0 <= pile < len(deck.piles) and deck.name in self._book.cards:
                return self._filled(self._book.cards[deck.name][kind], value)
        return None

    @property
    def _reader(self) -> int | None:
        """Whom `player` means: the viewer, or for one who has no seat whoever must choose."""
        view = self._view
        return None if view is None else view.viewer if isinstance(view.viewer, int) else view.deciding

    def _value(self, expr: Expr, player: int | None, subject: int | None) -> int | None:
        scratch = {METER: 0} if subject is None else {METER: 0, SUBJECT_VAR: subject}
        if player is not None:
            players = next(kind for kind in self._program.kinds if kind.role == "player")
            scratch[PLAYER_VAR] = players.first + player - 1
        try:
            return _reckoner(self._program).of(expr)(self._slots, scratch)
        except (Tripped, KeyError):
            return None

    def _filled(self, template: Template[Blank], subject: int | None = None) -> str:
        text = "".join(each if isinstance(each, str) else self._blank(each, subject) for each in template)
        return for_players(text.strip())

    def _blank(self, blank: Blank, subject: int | None) -> str:
        program, names = self._program, []
        for expr, style in blank.terms:
            value = self._value(expr, self._reader, subject)
            if value is None or value == NONE:
                return _phrase(blank.written)
            names.append(program.as_printed(program.name(value, style)))
        return "".join(names)


def for_players(text: str) -> str:
    """Names lose their underscores. `1 card(s)` becomes `1 card`, and `2 card(s)` becomes `2 cards`."""
    text = re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", text)
    return (
        _PLURAL.sub(lambda it: it[1] + it[2] + it[3] * (it[1] not in ("1", "-1")), text)
        if "s)" in text
        else text
    )


def is_a_noun(name: str) -> bool:
    """Whether the name of a choice can follow "the", as `target` can and `chosen` cannot."""
    return not _NO_NOUN.fullmatch(name)


def _phrase(written: str) -> str:
    written = re.sub(r"\b(this )?(card|space)'s", "its", written.replace("_", " "))
    return re.sub(r"\bplayer\b(?! \d)", "you", re.sub(r"\bplayer's", "your", written))


class _Slots(dict[int, int]):
    """What the viewer knows of the state. Most texts read none of it, so it is filled on first use."""

    def __init__(self, program: Program, view: View | None) -> None:
        self._program, self._view = program, view

    def __missing__(self, slot: int) -> int:
        if self or self._view is None:
            raise KeyError(slot)
        self.update(known_slots(self._program, self._view.raw))
        return self[slot]


class _Reckoner:
    def __init__(self, program: Program) -> None:
        self._maker = Evaluators(program.words.tables, program.words.functions)
        self._made: dict[int, Evaluator] = {}

    def of(self, expr: Expr) -> Evaluator:
        if id(expr) not in self._made:
            self._made[id(expr)] = self._maker.of(expr)
        return self._made[id(expr)]


@lru_cache(maxsize=32)
def _reckoner(program: Program) -> _Reckoner:
    return _Reckoner(program)


@lru_cache(maxsize=32)
def _values(program: Program) -> dict[str, int]:
    """By name, the first value of each card, entry and named space."""
    found: dict[str, int] = {}
    for deck in (each for each in program.decks if each.name in program.words.cards):
        for value, (card, fields) in enumerate(zip(deck.cards, deck.fields, strict=True), deck.first):
            found.setdefault(card, value)
            found.setdefault(fields.get("name", card), value)
    for kind in (each for each in program.kinds if each.role == "list"):
        found |= {program.name(value): value for value in kind.values}
    for board in program.boards:
        found |= {kind: spaces[0] for kind, spaces in board.kinds.items() if len(spaces) == 1}
        found |= {program.name(space): space for space in board.spaces if space >= FIRST_SYMBOL}
        found |= {name: space for space, name in program.words.spaces.items()}
    return found
