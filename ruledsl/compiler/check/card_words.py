"""The whole text of each card, and its picture."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from pathlib import PureWindowsPath

from attrs import evolve

from ruledsl.compiler.check import core, narration
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.statements import Wording
from ruledsl.compiler.typed.symbols import Borne, Deck
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.machine.words import Caption
from ruledsl.syntax import ast

_BRACES = re.compile(r"(\{[^{}]*\})")


def about(scope: Scope, subject: Local, subjects: list[Local]) -> Scope:
    """Where the text of a card, an entry or a space can name it."""
    subjects.append(subject)
    scope = scope.binding(subject)
    return evolve(scope, names={**scope.names, ast.THIS_CARD: subject}) if subject.name == "card" else scope


def is_beside_the_rules(path: str) -> bool:
    windows = PureWindowsPath(path)
    return bool(path) and not (windows.drive or windows.root or ".." in windows.parts or ":" in path)


class CardWords:
    def __init__(
        self, cx: Checker, scope: Scope, subjects: list[Local], captions: Mapping[str, Caption[Typed]]
    ) -> None:
        self.cx, self.captions = cx, captions
        self.lines = {each.subject: each for each in cx.outline.all(ast.Caption) if each.subject in captions}
        self.scopes = {
            deck: about(scope, Local("card", deck.type, deck.node), subjects)
            for deck in cx.world.card_decks.values()
        }
        self._made: dict[Hashable, Wording] = {}

    def texts(self) -> dict[str, tuple[Wording, ...]]:
        return {
            deck.name: tuple(self._text(deck, name, kind) for name, kind in _kinds(deck))
            for deck in self.scopes
        }

    def pictures(self) -> dict[tuple[str, str], str]:
        looks = {
            look.name.text: (each.value.text, look.span.file)
            for look in self.cx.outline.all(ast.Look)
            for each in look.fields
            if each.name.text == "picture" and isinstance(each.value, ast.Token)
        }
        found = {}
        for deck in self.scopes:
            for name, kind in _kinds(deck):
                line = self._line_giving(deck, name, "picture") or deck.node
                own = self._field(deck, "picture", kind), line.span.file
                path, file = own if own[0] else looks.get(name) or looks.get(deck.name) or own
                if is_beside_the_rules(path):
                    folder = posixpath.dirname(file.replace("\\", "/"))
                    found[deck.name, deck.cards[kind]] = posixpath.join(folder, path.replace("\\", "/"))
        return found

    def _field(self, deck: Deck, name: str, kind: int) -> str:
        field = deck.fields.get(name)
        return "" if field is None or field.values[kind] == NONE else self.cx.world.name(field.values[kind])

    def _line_giving(self, deck: Deck, name: str, field: str) -> ast.Cards | None:
        lines = (each for each in deck.node.children() if isinstance(each, ast.Cards))
        giving = (each for each in lines if any(it.name.text == field for it in each.fields))
        return next((each for each in giving if each.name.text == name), None)

    def _text(self, deck: Deck, name: str, kind: int) -> Wording:
        """What its shared abilities do, and then its own text."""
        printed = self._field(deck, "text", kind)
        if self._caption_counts(deck, name):
            own = self.captions[name].template
        elif printed or deck.name not in self.captions:
            own = self._printed(deck, printed, self._line_giving(deck, name, "text") or deck.node)
        else:
            own = self.captions[deck.name].template
        borne = sorted(
            ((it, kinds[kind]) for it, kinds in deck.abilities.items() if kind in kinds),
            key=lambda each: each[1].order,
        )
        shared = [(ability, how) for ability, how in borne if isinstance(ability, ast.Ability)]
        if any(ability.name.text in self.lines for ability, _ in shared):
            return (*(piece for each in shared for piece in (*self._ability(deck, *each), " ")), *own)
        listed = self._field(deck, "abilities", kind).replace("_", " ")
        words = "".join(piece for piece in own if isinstance(piece, str))
        if not listed or re.search(rf"\b{re.escape(listed)}\b", words, re.IGNORECASE):
            return own
        return (f"{listed[:1].upper()}{listed[1:]}. ", *own)

    def _caption_counts(self, deck: Deck, name: str) -> bool:
        """Not if a later variant gives the card another text on its own line."""
        if name not in self.lines:
            return False
        line, bases = self._line_giving(deck, name, "text"), self.cx.outline.rules.bases
        return line is None or line.span.file in bases[self.lines[name].span.file]

    def _ability(self, deck: Deck, ability: ast.Ability, borne: Borne) -> Wording:
        name, scope = ability.name.text, self.scopes[deck]
        if name not in self.lines:
            listed = " ".join([name, *(self.cx.world.name(each.value) for each in borne.inputs)])
            return (f"{listed[:1].upper()}{listed[1:]}.".replace("_", " "),)
        if (key := (deck, ability, borne.inputs)) not in self._made:
            for each, value in zip(ability.inputs or (), borne.inputs, strict=True):
                alias = core.declared(each, value)
                scope = scope.binding(Local(each.name.text, value.type, each.name, alias=alias))
            self._made[key] = self._quietly(scope, self.lines[name].words)[0]
        return self._made[key]

    def _printed(self, deck: Deck, text: str, line: ast.Node) -> Wording:
        """A field may hold braces that are only print, such as `{T}` or `{2}`. Those stay as they are."""
        if "{" not in text:
            return (text,) if text else ()
        return tuple(piece for part in _BRACES.split(text) for piece in self._piece(deck, part, line))

    def _piece(self, deck: Deck, text: str, line: ast.Node) -> Wording:
        if not _BRACES.fullmatch(text) or text[1:-1].strip().isdecimal():
            return (text,)
        if (deck, text) not in self._made:
            wording, mistakes = self._quietly(self.scopes[deck], (ast.Text(text, span=line.span),))
            values = [each for each in wording if not isinstance(each, str)]
            possessive = bool(re.search(r"['’]s |^\{its ", text))
            for mistake in mistakes.errors[:1] if possessive else ():
                self.cx.mistakes.warn(line, f"a card's text has {text}, but {mistake.message}", mistake.hint)
            meant = values and (possessive or values[0].type.sort == "number")
            self._made[deck, text] = wording if meant else (text,)
        return self._made[deck, text]

    def _quietly(self, scope: Scope, words: tuple[ast.Text, ...]) -> tuple[Wording, Mistakes]:
        cx = self.cx
        mistakes, references = cx.mistakes, cx.references
        cx.mistakes, cx.references = Mistakes(), References()
        wording: Wording = ()
        with cx.mistakes.catching():
            wording = narration.paragraph(cx, scope, words)
        own, cx.mistakes, cx.references = cx.mistakes, mistakes, references
        return wording, own


def _kinds(deck: Deck) -> Iterator[tuple[str, int]]:
    """Each kind of card, with the name of its line or row."""
    names = {kind: name for name, kinds in deck.named.items() for kind in kinds}
    return ((names.get(kind, card), kind) for kind, card in enumerate(deck.cards))
