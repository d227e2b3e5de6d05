"""The narration as a player would tell it: a turn in a few lines.

It is made from the events that one viewer heard and from nothing else, so it tells no secret. Those events
are the detail, and each line says which of them it stands for.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, takewhile

from attrs import Factory, define, frozen

from ruledsl.diagnostics import counted, listed
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE
from ruledsl.machine.layout import Pile
from ruledsl.machine.program import MessageKind, Program, Topic
from ruledsl.play.view import Event, Outcome
from ruledsl.play.words import Words, for_players, is_a_noun

_KINDS_LISTED = 7
_CLAUSES = 3
_SETUP_LINES = 8
_LISTING = ("chooses", "gets", "pays")
"""Verbs that are said once, where several clauses in a row have them."""
_RUNS: dict[Topic, str] = {
    "transfer": "cards",
    "pile": "cards",
    "move": "move",
    "link": "move",
    "landing": "move",
}
_CHOICES: tuple[Topic, ...] = ("choice", "stored choice", "goods choice")


@frozen
class Line:
    text: str
    kind: MessageKind
    """A line of the kind `turn` is a heading: of a turn, or of a round."""
    turn: int
    events: range
    """The places, among the events that were given, of those that it stands for. Lines leave none out."""
    note: str = ""
    """What the card, space or face that it tells of does."""


def story(program: Program, events: Sequence[Event], outcome: Outcome | None = None) -> list[Line]:
    """`outcome` adds why the game ended."""
    teller, lines = _Teller(program, events), list[Line]()
    sentences = _joined(list(teller.sentences(outcome)))
    setup = list(
        takewhile(
            lambda it: events[it.at].turn == 0 and "turn" not in (it.kind, events[it.at].kind), sentences
        )
    )
    if len(setup) > _SETUP_LINES and any(events[it.at].kind not in ("choice", "say") for it in setup[:1]):
        said = [it for it in setup if events[it.at].kind in ("choice", "say", "reason", "end")]
        sentences[: len(setup)] = [_Sentence(0, ["The game is set up."], kind="change"), *said]
    for number, each in enumerate(sentences, 1):
        first = lines[-1].events.stop if lines else 0
        stop = max(first, sentences[number].at if number < len(sentences) else len(events))
        text = re.sub(r"(?<=s')s\b", "", for_players(each.text))
        event = events[each.at]
        lines.append(Line(_capital(text), each.kind or event.kind, event.turn, range(first, stop), each.note))
    return lines


@define
class _Sentence:
    at: int
    clauses: list[str]
    subject: str = ""
    """If it is empty, the one clause is the whole sentence."""
    note: str = ""
    kind: MessageKind | None = None

    @property
    def text(self) -> str:
        if not self.subject:
            return self.clauses[0]
        verbs = groupby(
            self.clauses, lambda clause: clause.split()[0] if clause.startswith(_LISTING) else clause
        )
        merged = [
            f"{verb} {listed([it.removeprefix(f'{verb} ') for it in same], 'and')}"
            if verb in _LISTING
            else verb
            for verb, same in verbs
        ]
        return f"{self.subject} {listed(merged, 'and')}."


def _joined(sentences: list[_Sentence]) -> list[_Sentence]:
    joined: list[_Sentence] = []
    for each in sentences:
        last = joined[-1] if joined else None
        verbs = {clause.split()[0] for it in (last, each) if it for clause in it.clauses if clause}
        if last and each.subject == last.subject != "" and len(verbs) <= _CLAUSES and not last.note:
            last.clauses += each.clauses
            last.note = each.note
        else:
            joined.append(each)
    return joined


@frozen
class _Heard:
    at: int
    event: Event
    topic: Topic
    about: str
    veiled: bool
    values: tuple[int, ...]
    names: tuple[str, ...]


@define
class _Batch:
    """Cards that went from one pile to another."""

    at: int
    known: Counter[str] = Factory(Counter)
    unknown: int = 0
    whole: bool = False

    @property
    def size(self) -> int:
        return self.known.total() + self.unknown

    def __str__(self) -> str:
        if not self.known or len(self.known) > _KINDS_LISTED:
            return "a card" if self.size == 1 else counted(self.size, "card")
        names = [name + f" x{copies}" * (copies > 1) for name, copies in self.known.items()]
        names = [f"the {name}" if name[:1].isdecimal() else name for name in names]
        return listed(names + [counted(self.unknown, "other card")] * (self.unknown > 0), "and")


class _Teller:
    def __init__(self, program: Program, events: Sequence[Event]) -> None:
        self.program, self.words, self.piles = program, Words(program), _piles(program)
        self.heard = [self._heard(at, each) for at, each in enumerate(events)]
        self._tellers: dict[str, Callable[[list[_Heard]], Iterator[_Sentence]]] = {
            "cards": self._cards, "move": self._moves, "change": self._changes, "roll": self._rolls,
            "sealed": self._sealed, "holding": self._holdings, "goods": self._goods,
        }  # fmt: skip

    def _heard(self, at: int, event: Event) -> _Heard:
        if event.source is None:
            return _Heard(at, event, "", "", False, (), ())
        program, values = self.program, event.source.values
        message = program.messages[event.source.message]
        names = (program.as_printed(program.name(*each)) for each in zip(values, message.styles, strict=True))
        return _Heard(at, event, message.topic, message.about, message.veiled, values, tuple(names))

    def sentences(self, outcome: Outcome | None) -> Iterator[_Sentence]:
        kept = (each for each in self.heard if not self._is_bookkeeping(each))
        for run, grouped in groupby(kept, lambda each: _RUNS.get(each.topic, each.topic)):
            if run in self._tellers:
                yield from self._tellers[run](list(grouped))
                continue
            for each in grouped:
                if each.event.kind in ("reason", "end") and outcome is not None and outcome.why:
                    yield _Sentence(each.at, [outcome.why], kind="reason")
                    outcome = None
                    if each.event.kind == "reason":
                        continue
                yield from self._single(each)

    def _is_bookkeeping(self, each: _Heard) -> bool:
        if each.topic in ("change", "mark"):
            described = _described(self.program)
            if each.topic == "change" and each.values[-1] == NONE:
                return True
            # A name that the table keeps, such as the suit that was led, only notes what has been seen.
            noted = each.topic == "change" and len(each.values) == 2 and each.values[-1] >= FIRST_SYMBOL
            return each.about not in described and (noted or bool(described))
        if each.topic == "gathering":
            return each.at == 0 or self.heard[each.at - 1].topic == "round"
        return each.topic in _CHOICES and self._is_shown_by_what_follows(each)

    def _following(self, each: _Heard) -> Iterator[_Heard]:
        """The rest of its turn, up to a choice of another kind."""
        for at in range(each.at + 1, len(self.heard)):
            later = self.heard[at]
            if later.event.kind == "turn" or (later.topic in _CHOICES and later.about != each.about):
                return
            yield later

    def _is_shown_by_what_follows(self, choice: _Heard) -> bool:
        later = self._following(choice)
        if choice.topic == "goods choice":
            return any(each.topic == "payment" for each in later)
        if choice.veiled:
            return any(each.topic in ("play", "transfer") for each in later)
        places = {"play": -1, "transfer": -3, "landing": -1}
        shown = (each.names[places[each.topic]] for each in later if each.topic in places and not each.veiled)
        return any(name.partition(" (")[0] == choice.names[1] for name in shown)

    # --- One event at a time --------------------------------------------------------------------------

    def _single(self, each: _Heard) -> Iterator[_Sentence]:
        at, names, text = each.at, each.names, each.event.text
        match each.topic:
            case "round":
                yield _Sentence(at, [text], kind="turn")
            case "option":
                clause = (
                    f"has only one option ({each.about})" if _is_forced(each) else f"chooses {each.about}"
                )
                yield _Sentence(at, [clause], names[0])
            case "choice" | "stored choice" if not each.veiled:
                yield from self._choice(each)
            case "choice" | "stored choice" | "goods choice":
                plain = text.removesuffix(f" ({each.about}).").replace("Chance picks", "The draw gives")
                yield _Sentence(at, [f"{plain}."])
            case "draw" if each.veiled:
                yield _Sentence(at, ["Something is drawn in secret."])
            case "draw":
                noun = is_a_noun(each.about)
                yield _Sentence(at, [f"The {each.about} is {names[0]}." if noun else f"{names[0]} is drawn."])
            case "play":
                card = "a card" if each.veiled else names[1]
                yield _Sentence(at, [f"plays {card}"], names[0], "" if each.veiled else self._note(each, 1))
            case "payment":
                yield self._payment(each)
            case "mark":
                yield _Sentence(at, [text[len(names[0]) + 1 : -1]], names[0])
            case _:
                yield _Sentence(at, [text])

    def _choice(self, each: _Heard) -> Iterator[_Sentence]:
        who, what, noun = each.names[0], each.names[1], is_a_noun(each.about)
        if each.values[1] == NONE:
            if not _is_forced(each):
                yield _Sentence(each.at, [f"chooses no {each.about}" if noun else "passes"], who)
            return
        what = "themselves" if what == who else what
        clause = f"chooses {what}" + f" as the {each.about}" * noun
        yield _Sentence(each.at, [f"has only one option ({what})" if _is_forced(each) else clause], who)
        after = self.heard[each.at + 1 : each.at + 2]
        if each.topic == "choice" and after and after[0].event.kind == "turn":
            yield _Sentence(each.at, ["Nothing is seen to come of it."])

    def _note(self, each: _Heard, place: int) -> str:
        return self.words.text(self.program.name(each.values[place]))

    def _payment(self, each: _Heard) -> _Sentence:
        source, target = (self._owner(name) for name in each.names[-2:])
        goods = f"{each.names[0]} in secret" if each.veiled else "".join(each.names[:-2])
        if source:
            to = target if target != source else each.names[-1]
            return _Sentence(each.at, [f"pays {goods}" + f" to {to}" * bool(to)], source)
        if target:
            return _Sentence(each.at, [f"gets {goods}"], target)
        return _Sentence(each.at, [f"{goods} goes from {_the(each.names[-2])} to {_the(each.names[-1])}."])

    def _owner(self, pile: str) -> str:
        found = self.piles.get(pile)
        return "" if found is None or found.label == found.name else pile.removesuffix(f"'s {found.name}")

    def _player(self, pile: str) -> str:
        owner = self._owner(pile)
        return owner if re.fullmatch(r"player \d+", owner) else ""

    # --- Runs of events -------------------------------------------------------------------------------

    def _moves(self, run: list[_Heard]) -> Iterator[_Sentence]:
        for each, after in zip(run, [*run[1:], None], strict=True):
            who, before = each.names[0], self.heard[each.at - 1]
            if each.topic == "landing":
                if each.at == 0 or before.topic not in ("move", "link") or before.names[0] != who:
                    yield _Sentence(
                        each.at, [f"goes to {each.names[1]}"], who, self.words.space(each.values[1])
                    )
                continue
            way = " ".join(name for name in each.names[1:-1] if name != "forward")
            clause = f"follows the {each.about}" if each.topic == "link" else f"moves {way}"
            if after and after.at == each.at + 1 and after.topic == "landing" and after.names[0] == who:
                # Without the comma, "moves 4 to 17" would read as a move from space 4.
                clause += "," * (each.topic == "move")
                yield _Sentence(
                    each.at, [f"{clause} to {after.names[1]}"], who, self.words.space(after.values[1])
                )
            else:
                yield _Sentence(each.at, [clause], who)

    def _rolls(self, run: list[_Heard]) -> Iterator[_Sentence]:
        for (die, veiled), grouped in groupby(run, lambda each: (each.about, each.veiled)):
            rolls = list(grouped)
            plain = re.fullmatch(r"(\d+)d\d+", die)
            several = len(rolls) > 2 or (plain is not None and (plain[1] != "1" or len(rolls) > 1))
            name = f"the {'' if plain else die + ' '}{'dice' if several else 'die'}"
            faces = [each.names[0] for each in rolls if not veiled]
            if veiled:
                yield _Sentence(rolls[0].at, [f"{name} {'are' if several else 'is'} rolled in secret."])
            elif several:
                yield _Sentence(rolls[0].at, [f"{name} show {listed(faces, 'and')}."])
            else:
                face = self.program.name(last := rolls[-1].values[0])
                face = face if last >= FIRST_SYMBOL else f"{die} {face}"
                note = self.words.text(face) if face in self.program.words.captions else ""
                yield _Sentence(rolls[0].at, [f"{name} shows {', then '.join(faces)}."], note=note)

    def _changes(self, run: list[_Heard]) -> Iterator[_Sentence]:
        """Each holder's, from the first value to the last."""
        holders: dict[str, dict[str, tuple[_Heard, _Heard]]] = {}
        for each in run:
            label = each.event.text.removesuffix(f" goes from {each.names[-2]} to {each.names[-1]}.")
            holder, _, name = label.removeprefix("The ").rpartition("'s ")
            own = holders.setdefault(holder, {})
            own[name] = own[name][0] if name in own else each, each
        for holder, own in holders.items():
            told = [
                _change(name, *ends) for name, ends in own.items() if ends[0].values[-2] != ends[1].values[-1]
            ]
            at = min(first.at for first, _ in own.values())
            if told and holder:
                yield _Sentence(at, [f"now has {', '.join(told)}"], _like(holder, run))
            elif told:
                yield _Sentence(at, [f"Now: {', '.join(told)}."])

    def _sealed(self, run: list[_Heard]) -> Iterator[_Sentence]:
        """Choices that are revealed together, and those of them that clash."""
        for name in dict.fromkeys(each.about for each in run):
            made = [each for each in run if each.about == name]
            yield _Sentence(made[0].at, [listed([_within_a_sentence(each) for each in made], "and") + "."])
            for value, times in Counter(each.names[-1] for each in made if each.values[-1] != NONE).items():
                if times > 1:
                    who = listed([each.names[0] for each in made if each.names[-1] == value], "and")
                    yield _Sentence(made[0].at, [f"{who} have the same {name}."])

    def _goods(self, run: list[_Heard]) -> Iterator[_Sentence]:
        for _, grouped in groupby(run, lambda each: each.names[0]):
            changes = list(grouped)
            yield _Sentence(changes[0].at, [changes[-1].event.text])

    def _holdings(self, run: list[_Heard]) -> Iterator[_Sentence]:
        for pile, grouped in groupby(run, lambda each: each.names[0]):
            cards = list(grouped)
            names = Counter(each.names[1] for each in cards)
            told = [name + f" x{copies}" * (copies > 1) for name, copies in names.items()]
            yield _Sentence(cards[0].at, [f"{_the(pile)} holds {listed(told, 'and')}."])

    def _cards(self, run: list[_Heard]) -> Iterator[_Sentence]:
        """What is drawn after a pile has been refilled is told after that, and not with the earlier cards."""
        start, drawn_from = 0, set[str]()
        for place, each in enumerate(run):
            if each.topic != "pile":
                drawn_from.add(each.names[-2])
            elif each.names[-1] in drawn_from:
                yield from self._transfers(run[start:place])
                start, drawn_from = place, set()
        yield from self._transfers(run[start:])

    def _transfers(self, run: list[_Heard]) -> Iterator[_Sentence]:
        batches: dict[tuple[str, str], _Batch] = {}
        for each in run:
            batch = batches.setdefault((each.names[-2], each.names[-1]), _Batch(each.at))
            if each.topic == "pile":
                batch.whole = True
            elif each.veiled:
                batch.unknown += 1
            else:
                batch.known[each.names[-3]] += each.values[0] if len(each.values) > 3 else 1
        alike: dict[tuple[object, ...], list[tuple[str, str]]] = {}
        for (source, target), batch in batches.items():
            ends = (self._shared(source), self._shared(target))
            key = (
                (self._owner(source), target)
                if batch.whole
                else (*ends, batch.size, ends == (source, target))
            )
            alike.setdefault((batch.whole, *key), []).append((source, target))
        for ways in alike.values():
            yield from self._batches([(*way, batches[way]) for way in ways])

    def _shared(self, pile: str) -> str:
        """What the same pile of every player is called."""
        return f"each player's {self.piles[pile].name}" if self._player(pile) else pile

    def _batches(self, ways: list[tuple[str, str, _Batch]]) -> Iterator[_Sentence]:
        source, target, first = ways[0]
        if first.whole:
            sources = listed(
                [_the(source), *(self.piles[it].name if it in self.piles else it for it, _, _ in ways[1:])],
                "and",
            )
            if (owner := self._player(source)) and owner == self._player(target):
                own = sources.removeprefix(f"{owner}'s ")
                yield _Sentence(first.at, [f"puts their {own} into {self._to(source, target)}"], owner)
            else:
                yield _Sentence(first.at, [f"All of {sources} goes to {_the(target)}."])
        elif len(ways) == self.program.players > 1 and not all(map(self._owner, (source, target))):
            known = [(self._owner(to) or self._owner(away), batch) for away, to, batch in ways if batch.known]
            cards = str(_Batch(0, unknown=first.size))
            same = len(known) == len(ways) and all(batch.known == first.known for _, batch in known)
            verb = "goes" if first.size == 1 else "go"
            way = f"{verb} from {_the(self._shared(source))} to {_the(self._shared(target))}"
            whose = "; ".join(f"{who}: {batch}" for who, batch in known if len(batch.known) <= _KINDS_LISTED)
            yield _Sentence(
                first.at,
                [f"{first} {way}." if same else f"{cards} {way}" + f" ({whose})" * bool(whose) + "."],
            )
        else:
            for source, target, batch in ways:
                if self._is_a_draw(source, target):
                    yield _Sentence(batch.at, [f"draws {batch}"], self._owner(target))
                elif (owner := self._player(target)) and owner == self._player(source):
                    way = f"from their {self.piles[source].name} into {self._to(source, target)}"
                    yield _Sentence(batch.at, [f"puts {batch} {way}"], owner)
                elif owner and not self._player(source):
                    way = f"from {_the(source)} into their {self.piles[target].name}"
                    yield _Sentence(batch.at, [f"takes {batch} {way}"], owner)
                else:
                    way = f"from {_the(source)} to {self._to(source, target)}"
                    yield _Sentence(batch.at, [f"{batch} go{'es' * (batch.size == 1)} {way}."])

    def _to(self, source: str, target: str) -> str:
        same = self._player(source) == self._player(target) != ""
        return f"their {self.piles[target].name}" if same else _the(target)

    def _is_a_draw(self, source: str, target: str) -> bool:
        away, to = self.piles.get(source), self.piles.get(target)
        if away is None or to is None or not self._owner(target) or to.order is not None:
            return False
        face_down = away.order is not None or not away.viewers
        return face_down and to.viewers.bit_count() == 1 and self._owner(source) in ("", self._owner(target))


def _is_forced(each: _Heard) -> bool:
    return each.event.source is not None and each.event.source.forced


def _change(name: str, first: _Heard, last: _Heard) -> str:
    old, new = first.names[-2], last.names[-1]
    numbers = all(re.fullmatch(r"-?\d+", each) for each in (old, new))
    return f"{name} {new}" + (f" ({int(new) - int(old):+})" if numbers else "")


def _like(holder: str, run: Sequence[_Heard]) -> str:
    """The holder as it is called within a sentence."""
    return next((each.names[0] for each in run if _capital(each.names[0]) == holder), holder)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _within_a_sentence(each: _Heard) -> str:
    text, holder = each.event.text.removesuffix("."), each.names[0]
    if text.startswith(_capital(holder)):
        return holder + text[len(holder) :]
    return re.sub(r"^(Space|The) ", lambda word: word[0].lower(), text)


def _the(pile: str) -> str:
    return pile if "'s " in pile or not is_a_noun(pile) else f"the {pile}"


@lru_cache(maxsize=32)
def _piles(program: Program) -> dict[str, Pile]:
    return {program.as_printed(pile.label): pile for deck in program.decks for pile in deck.piles}


@lru_cache(maxsize=32)
def _described(program: Program) -> frozenset[str]:
    """If the rules give some properties a text, only those, the scores and goods are worth a line."""
    book = program.words
    named = {name for name, each in book.captions.items() if each.kind == "property"}
    counted_by_entry = (each.name for each in program.kinds if each.role == "list")
    return frozenset(named and {*named, *counted_by_entry, *(each.name for each in book.scores)})
