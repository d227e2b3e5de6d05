"""Words for players: `goal`, `score` and `text`, and what the endings say of themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ruledsl.compiler.check import card_words, coercion, core, expressions, inputs, names, narration
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake, Mistakes
from ruledsl.compiler.typed.game import Words
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.statements import Wording
from ruledsl.compiler.typed.types import PLAYER, Type
from ruledsl.compiler.typed.values import Const, Local, Typed
from ruledsl.diagnostics import Span
from ruledsl.machine.words import Caption, Ending, Measure, Wordbook
from ruledsl.syntax import ast
from ruledsl.syntax.lines import clean

_PARTS: tuple[type[ast.Option | ast.Phase | ast.Part], ...] = (
    *(ast.Option, ast.Action, ast.Rule, ast.Phase, ast.Ability),
    *(ast.Modifier, ast.Parameter, ast.Die, ast.Team, ast.Map),
)
_Subject = tuple[str, ast.Node | None, str, Type | None]
"""Its kind; where it is declared; and the name and type by which its text can speak of it, if any."""


def words(cx: Checker) -> Words:
    decks = list(cx.world.decks.values())
    reads_top = [deck.reads_top for deck in decks]
    found = _Wording(cx).words()
    for deck, before in zip(decks, reads_top, strict=True):
        deck.reads_top = before  # What only a text reads makes no work for the bots.
    return found


class _Wording:
    def __init__(self, cx: Checker) -> None:
        self.cx = cx
        self.player = Local("player", PLAYER, ast.Word("player", span=cx.outline.rules.header))
        self.scope = Scope().binding(self.player)
        self.subjects: list[Local] = []

    def words(self) -> Words:
        outline = self.cx.outline
        goal: Wording = ()
        for node in outline.all(ast.Goal):
            with self._unless_outdated(node):
                goal = narration.paragraph(self.cx, self.scope, node.words)
        scores: tuple[Measure[Typed], ...] = ()
        for line in outline.all(ast.Score):
            with self._unless_outdated(line):
                scores = tuple(map(self._score, line.values))
        captions, spaces = self._captions()
        cards = card_words.CardWords(self.cx, self.scope, self.subjects, captions)
        endings = dict(self._endings(outline.rules.parts, ""))
        ranked = next((each.ranking[:1] for each in endings.values() if each.ranking), ())
        meanings = {
            each.term.name.text: _code(each).partition(": ")[2]
            for each in outline.all(ast.Define)
            if isinstance(each.term, ast.AdjectiveTerm) and each.meaning is not None
        }
        texts, pictures = cards.texts(), cards.pictures()
        book = Wordbook(
            goal,
            scores or ranked,
            bool(scores),
            captions,
            spaces,
            texts,
            pictures,
            endings,
            meanings,
            self._causes(),
        )
        return Words(book, self.player, tuple(self.subjects))

    @contextmanager
    def _unless_outdated(self, node: ast.Line) -> Iterator[None]:
        """Words about something that a later variant took away are left out, and are no mistake."""
        cx, rules = self.cx, self.cx.outline.rules
        mistakes, cx.mistakes = cx.mistakes, Mistakes(doubtful=cx.mistakes.doubtful)
        try:
            with cx.mistakes.catching():
                yield
        finally:
            own, cx.mistakes = cx.mistakes, mistakes
        for mistake in own.all if rules.bases[node.span.file] == set(rules.files) else ():
            mistakes.add(mistake)

    def _causes(self) -> dict[str, str]:
        world, found = self.cx.world, {}
        for rule in self.cx.outline.all(ast.Rule):
            if isinstance(rule.trigger, ast.Deed) and not isinstance(rule, ast.CardRule):
                name = rule.trigger.target.span.text.removeprefix("an ").removeprefix("a ")
                if world.board_with(name) or any(name in deck.named for deck in world.decks.values()):
                    found[rule.name.text] = name
        return found

    def _score(self, node: ast.Expr) -> Measure[Typed]:
        self.player.used = False
        value = expressions.amount(self.cx, self.scope, node)
        name = ast.last_word(node) if isinstance(node, ast.Word | ast.Get) else "score"
        return Measure(name, value, self.player.used)

    # --- Texts ----------------------------------------------------------------------------------------

    def _captions(self) -> tuple[dict[str, Caption[Typed]], dict[int, str]]:
        cx, captions, spaces = self.cx, {}, {}
        for node in cx.outline.all(ast.Caption):
            with self._unless_outdated(node):
                kind, declared, noun, type_ = self._subject(node.name) if node.number is None else _NUMBERED
                if node.number is not None and (space := self._numbered(node, node.number)) is not None:
                    kind, noun, type_, spaces[space.value] = "space", "space", space.type, node.subject
                cx.references.add(node.name, "kind", declared)
                scope = self.scope
                if type_ is not None:
                    scope = card_words.about(scope, Local(noun, type_, node.name), self.subjects)
                if kind == "ability":
                    scope = self._within_ability(scope, node.name.text)
                captions[node.subject] = Caption(kind, narration.paragraph(cx, scope, node.words))
        return captions, {space: name for space, name in spaces.items() if name in captions}

    def _within_ability(self, scope: Scope, name: str) -> Scope:
        """Each card's text is made with its own inputs. Here they are stand-ins, which have no value."""
        ability = next(each for each in self.cx.outline.all(ast.Ability) if each.name.text == name)
        decks = list(self.cx.world.card_decks.values())
        for deck in ([each for each in decks if ability in each.abilities] or decks)[:1]:
            scope = card_words.about(scope, Local("card", deck.type, ability.name), self.subjects)
        for each in ability.inputs or ():
            type_ = inputs.type_named(self.cx, each.noun)
            scope = card_words.about(scope, Local(each.name.text, type_, each.name), self.subjects)
        return scope

    def _numbered(self, node: ast.Caption, number: ast.Number) -> Const | None:
        """The space that `track 7` means, or None for a face of a die."""
        cx, name = self.cx, node.name.text
        if name in cx.world.dice:
            if number.text not in map(str, cx.world.dice[name]):
                raise Mistake(number, f"the die {name} has no face {number.text}", "Name one of its faces.")
            cx.references.add(node.name, "die", cx.world.declared.get(name))
            return None
        if name != "space" and cx.world.board_named(name) is None:
            message = f"'{name}' is no die and no board, so no number can follow it"
            known = [*cx.world.dice, *(board.name for board in cx.world.declared_boards)]
            raise cx.mistakes.unknown(node.name, message, known, "Remove the number.")
        space = expressions.value(cx, Scope(), ast.Numbered(node.name, number, span=node.name.span))
        assert isinstance(space, Const)
        return space

    def _subject(self, name: ast.Word) -> _Subject:
        known = {}
        for word, subject in self._subjects():
            if word == name.text:
                return subject
            known[word] = subject
        hint = "Name a card, a kind of space, an option, a face of a die, a property or a part of the rules."
        raise self.cx.mistakes.unknown(name, f"nothing is called '{name.text}'", known, hint)

    def _subjects(self) -> Iterator[tuple[str, _Subject]]:
        """Where two have one name, the first counts."""
        world, outline = self.cx.world, self.cx.outline

        def thing(word: str, kind: str, noun: str = "", type_: Type | None = None) -> tuple[str, _Subject]:
            return word, (kind, world.declaration(word), noun, type_)

        for deck in world.card_decks.values():
            yield thing(deck.name, "deck", "card", deck.type)
            yield from (thing(card, "card", "card", deck.type) for card in deck.named)
        for board in world.boards.values():
            yield thing(board.name, "board")
            spaces = (*board.kinds, *board.names, *(link.name for link in board.links))
            yield from (thing(word, "space", "space", board.type) for word in dict.fromkeys(spaces))
        for things in world.things.values():
            listed = things.role == "list"
            yield thing(things.name, things.role, things.name, things.type if listed else None)
            for value in things.values if listed else ():
                yield thing(world.name(value), "entry", things.name, things.type)
        for part in (part for kind in _PARTS for part in outline.all(kind)):
            if not isinstance(part, ast.CardRule) and part.name.text.isidentifier():
                yield part.name.text, (ast.rule_name(type(part)), part.name, "", None)
        for flow in outline.all(ast.Flow):
            yield (flow.kind or flow.name).text, ("phase", flow.kind, "", None)
        for (_, word), kept in world.properties.items():
            if not kept.internal:
                yield word, ("property", kept.node, "", None)
        yield from ((word, ("pile", pile.name, "", None)) for (_, word), pile in world.piles.items())
        yield from ((key.name, ("define", it.term.name, "", None)) for key, it in world.defines.items())
        faces = {world.name(face) for faces in world.dice.values() for face in faces}
        yield from (thing(word, "face" if word in faces else "word") for word in world.words)
        for deck in world.card_decks.values():
            yield from ((word, ("field", it.declared, "", None)) for word, it in deck.fields.items())

    # --- Endings --------------------------------------------------------------------------------------

    def _endings(self, lines: Sequence[ast.Line], condition: str) -> Iterator[tuple[Span, Ending[Typed]]]:
        for line in lines:
            if isinstance(line, ast.End) and line.name.text == "game":
                who = line.result.winner if isinstance(line.result, ast.Won) else None
                yield line.span, Ending(condition, "" if who is None else who.span.text, self._ranking(who))
            elif line.body:
                yield from self._endings(line.body, _condition(line, condition))

    def _ranking(self, who: ast.Expr | None) -> tuple[Measure[Typed], ...]:
        """Nothing, if it needs a name that is out of reach once the game is over."""
        if not isinstance(who, ast.The) or who.group.ranking is None:
            return ()
        cx, found = self.cx, []
        mistakes, references = cx.mistakes, cx.references
        cx.mistakes, cx.references = Mistakes(), References()
        with cx.mistakes.catching():
            holder = core.variable(self.player, who)
            if (noun := who.group.noun.name).text == "team":
                holder = names.step(cx, self.scope, holder, ast.Step(None, noun, span=noun.span), who)
            for best in who.group.ranking.keys:
                value = coercion.as_number(cx, names.follow(cx, self.scope, holder, best.key), best.key)
                found.append(Measure(ast.last_word(best.key), value, True, best.way.text == "lowest"))
        failed, cx.mistakes, cx.references = cx.mistakes.setbacks, mistakes, references
        return () if failed else tuple(found)


_NUMBERED: _Subject = ("face", None, "", None)


def _code(line: ast.Line) -> str:
    return " ".join(clean(row) for row in line.text.splitlines())


def _condition(line: ast.Line, outer: str) -> str:
    """The nearest condition round a line of this block."""
    code = _code(line).removesuffix(":")
    if isinstance(line, ast.Rule):
        trigger, _, guard = code.removeprefix("when ").rpartition(" when ")[2].partition(", if ")
        return guard or trigger
    if isinstance(line, ast.If | ast.Otherwise):
        return code.partition("if ")[2]
    return outer
