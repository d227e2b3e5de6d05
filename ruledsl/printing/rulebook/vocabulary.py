"""What the names in one game mean, and which of them the sentences have used so far."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable

from ruledsl.compiler.resolve.outline import Outline
from ruledsl.compiler.typed.symbols import World
from ruledsl.drawing.looks import printed
from ruledsl.machine.program import Program
from ruledsl.play.words import Words
from ruledsl.syntax import ast

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_MOST_LISTED = 5
"""Of the numbers of players for which a sum is worked out."""


class Vocabulary:
    def __init__(self, outline: Outline, world: World, program: Program) -> None:
        self.outline, self.world, self.program = outline, world, program
        self.parameters = {each.name: each.value for each in program.parameters}
        held = [(has, each) for has in outline.all(ast.Has) for each in has.lines(ast.Property)]
        self.properties = {each.name.text: each for _, each in held if each.each is None}
        self.of_the_table = {each.name.text: each for has, each in held if has.holder.text == "table"}
        self.defines: dict[tuple[type, str], list[ast.Define]] = defaultdict(list)
        for define in outline.all(ast.Define):
            self.defines[type(define.term), define.term.name.text].append(define)
        self.decks = {deck.name.text for deck in outline.all(ast.Deck)}
        self.dice = {die.name.text for die in outline.all(ast.Die)}
        self.boards = {board.name for board in program.boards}
        self.kinds = {kind.name: kind for kind in program.kinds}
        self.entries = {
            program.name(value): kind.name
            for kind in program.kinds
            if kind.role == "list"
            for value in kind.values
        }
        self.goods = {good for deck in program.decks if deck.name not in self.decks for good in deck.cards}
        self.cards = {
            row["name"] for deck in program.decks for row in deck.fields if "name" in row
        } - self.goods
        rows = [row for deck in program.decks for row in deck.fields]
        rows += (row for kind in program.kinds for row in kind.fields)
        self.fields = {field for row in rows for field in row}
        self.fields |= {field for board in program.boards for field in board.fields}
        self.spaces = {name: spaces for board in program.boards for name, spaces in board.kinds.items()}
        self.shaped = {each.source.text for each in outline.all(ast.Shaped)}
        self.refills = _usual_refills(outline)
        self.captions = Words(program)
        self.terms: list[ast.Define] = []
        """The defines that sentences have used, in order, as often as they have."""
        self.procedures: list[ast.Action] = []
        """The same for the actions that sentences have referred to by name."""
        self.read: set[str] = set()
        """The properties and fields that sentences have spoken of."""
        self.endings: list[str] = []
        """The ways for the game to end that sentences have told of."""

    def say(self, name: str) -> str:
        return printed(self.program, name)

    def caption(self, name: str, *kinds: str) -> str:
        """The designer's text, unless that is for another kind of thing with the same name."""
        found = self.program.words.captions.get(name)
        return self.captions.text(name) if found is not None and found.kind in kinds else ""

    def sort_of(self, name: str) -> str:
        """What a property is: `pile`, `stack`, `bundle`, `mark`, `number`, `player` and so on."""
        return self.properties[name].noun.name.text if name in self.properties else ""

    def is_dealt_blind(self, pile: str) -> bool:
        """Whether nobody sees the pile, and cards are dealt from it."""
        seen = self.properties[pile].find(ast.Seen) if pile in self.properties else ()
        dealt = (ast.last_word(each.source) for each in self.outline.all(ast.Deal))
        return any(each.by.text == "none" for each in seen) and pile in dealt

    def use(self, form: type, name: str, subject: str = "") -> bool:
        """Notes that a define needs explaining. Without a known subject, all of that name do."""
        found = self.defines.get((form, name), [])
        exact = [each for each in found if subject_of(each) == subject]
        self.terms += exact or found
        return bool(found)

    def shorthand(self, name: str) -> ast.Expr | None:
        """What a define stands for, if that is as quickly said as its name: a number, a price, a count."""
        for define in self.defines.get((ast.ValueTerm, name), ()):
            modified = any(each.term.name.text == name for each in self.outline.all(ast.Modifier))
            if define.meaning is not None and not define.inputs and not modified:
                value = define.meaning.value
                words = {word.text for word in value.find(ast.Word)} - {"+"}
                if words <= self.goods or (isinstance(value, ast.Count) and words == {"player"}):
                    return value
        return None

    def by_players(self, node: ast.Expr) -> dict[int, int]:
        """Its value for each number of players, if it is a sum that depends on nothing else."""
        rules = self.outline.rules
        seats = range(rules.fewest, rules.most + 1)
        if len(seats) > _MOST_LISTED or self.outline.all(ast.Eliminate) or self.number(node) is not None:
            return {}
        found = {each: number for each in seats if (number := self.number(node, each)) is not None}
        return {} if all(each == number for each, number in found.items()) else found

    def number(self, node: ast.Expr, players: int | None = None) -> int | None:
        """Its value, if that is the same in every game, or in every game of so many players."""
        match node:
            case ast.Count() if " ".join(node.span.text.split()).endswith("count of every player"):
                return players if len(list(node.find(ast.Group))) == 1 else None
            case ast.Number():
                return int(node.text)
            case ast.Negative():
                return -int(node.number.text)
            case ast.Brackets():
                return self.number(node.inner, players)
            case ast.Word(text=name) if name in self.parameters:
                return None if isinstance(value := self.parameters[name], bool) else value
            case ast.Word(text=name) if (meaning := self.shorthand(name)) is not None:
                return self.number(meaning, players)
            case ast.Arith() if node.operator.text in _ARITHMETIC:
                left, right = self._operand(node.left, players), self._operand(node.right, players)
                return None if left is None or right is None else _ARITHMETIC[node.operator.text](left, right)
        return None

    def _operand(self, node: ast.Expr, players: int | None) -> int | None:
        spaces = self.spaces.get(node.text, ()) if isinstance(node, ast.Word) else ()
        if len(spaces) == 1 and self.program.name(spaces[0]) == str(spaces[0]):
            return spaces[0]
        return self.number(node, players)

    def truth(self, node: ast.Expr) -> bool | None:
        """Whether a condition holds, if the parameters settle that."""
        match node:
            case ast.Word(text=name) if isinstance(value := self.parameters.get(name), bool):
                return value
            case ast.Constant() if node.word.text != "none":
                return node.word.text == "true"
            case ast.Brackets():
                return self.truth(node.inner)
            case ast.Claim(test=ast.Is(relation=None) as test):
                for settled in (self.truth, self.number):
                    left, right = settled(node.subject), settled(test.operand)
                    if left is not None and right is not None:
                        return (left == right) == (test.negated is None)
            case ast.Both() | ast.Either():
                decisive, parts = isinstance(node, ast.Either), [self.truth(part) for part in node.parts]
                return decisive if decisive in parts else None if None in parts else not decisive
        return None

    def allows(self, guard: ast.Guard | None) -> bool | None:
        if guard is None:
            return True
        holds = self.truth(guard.condition)
        return None if holds is None else holds == (guard.keyword.text == "if")


def _usual_refills(outline: Outline) -> dict[str, str]:
    """For a pile that is always refilled from the same pile of its holder's, that pile. It is said once."""
    found: dict[str, list[str | None]] = defaultdict(list)
    for deal in outline.all(ast.Deal):
        holder, refill = deal.source.span.text.rpartition("'s ")[0], next(deal.find(ast.Refill), None)
        own = refill is not None and refill.pile.span.text.rpartition("'s ")[0] == holder
        found[ast.last_word(deal.source)].append(ast.last_word(refill.pile) if refill and own else None)
    return {
        pile: each[0] for pile, each in found.items() if len(each) > 2 and len(set(each)) == 1 and each[0]
    }


def subject_of(define: ast.Define | ast.Modifier) -> str:
    return "" if isinstance(define.term, ast.ValueTerm) else define.term.subject.text
