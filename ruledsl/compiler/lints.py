"""Warnings about a game that has no errors: parts that are unused or passed over, and no ending."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator

from ruledsl.compiler.blanks import blank_fields
from ruledsl.compiler.layout import inlining
from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.resolve.outline import Outline
from ruledsl.compiler.typed.game import Game
from ruledsl.compiler.typed.symbols import World
from ruledsl.compiler.variants.parts import named_parts, term_text
from ruledsl.syntax import ast, quotations

_USED_BY_NAME = ("parameter", "die", "list", "piece", "property", "feature")
_Lint = tuple[ast.Node, str, str]


def lint(outline: Outline, game: Game, mistakes: Mistakes) -> None:
    unused = (*_unreached(outline, game.reached), *_unnamed(outline, game.world))
    for node, message, hint in (
        *unused,
        *_skipped(game),
        *_endless(outline),
        *blank_fields(outline, game.world),
    ):
        # What a later variant has left without a use is not the business of this file's author.
        if node.span.file == outline.rules.files[-1]:
            mistakes.warn(node, message, hint)


def _unreached(outline: Outline, reached: Container[ast.Node]) -> Iterator[_Lint]:
    for action in (each for each in outline.all(ast.Action) if each not in reached):
        yield action.name, f"the action '{action.name.text}' is never used", "Use it, or remove it."
    for name, turn in outline.kinds_of_turn.items():
        if turn not in reached:
            yield turn, f"no {name} turn is ever taken", f"Write 'take one {name} turn each', or remove it."
    for ability in (each for each in outline.all(ast.Ability) if each not in reached):
        hint = "List it in a card's field 'abilities', or remove it."
        yield ability.name, f"no card has the ability '{ability.name.text}'", hint
    for rule in (each for each in outline.all(ast.Rule) if each not in reached):
        if isinstance(rule, ast.CardRule):
            if isinstance(rule.source, ast.Cards) or rule.source in reached:
                hint = "Nothing in the game does what it waits for. A card is played by: play ... into PILE"
                yield rule, f"this ability of {rule.name.text} can never be set off", hint
            continue
        yield (
            rule.name,
            f"the rule {rule.name.text} can never fire",
            "Nothing in the game does what it waits for.",
        )
    for define in (each for each in outline.all(ast.Define) if each not in reached):
        yield define.term, f"the define '{term_text(define.term)}' is never used", "Use it, or remove it."
    for line in (line for strategy in outline.all(ast.Strategy) for line in strategy.body):
        if isinstance(line, ast.Preference) and line not in reached:
            what = "option" if isinstance(line, ast.PreferOption) else "decision"
            hint = "Name an option, or for a choice from a group the name after its 'as'."
            yield line.name, f"there is no {what} called '{line.name.text}'", hint


def _unnamed(outline: Outline, world: World) -> Iterator[_Lint]:
    implied = {"place", "heading", *world.things}
    # The links of a network are used by every move on it.
    roads = {line for board in world.declared_boards if board.shape == "network" for line in board.node.body}
    for found in named_parts(outline.rules.parts):
        kind, node = found.key.kind, found.node
        if kind not in _USED_BY_NAME or (node in roads and isinstance(node, ast.Links)):
            continue
        assert isinstance(node, ast.Part | ast.Property)
        name, own = (
            node.name.text,
            Counter(word.text for word in quotations.walk(node) if isinstance(word, ast.Word)),
        )
        entry_used = isinstance(node, ast.List) and any(outline.words[word] > 1 for word in own)
        if (
            outline.words[name] == own[name]
            and not entry_used
            and not (kind == "property" and name in implied)
        ):
            what = "kind of space or link" if kind == "feature" else kind
            yield node.name, f"the {what} '{name}' is never used", "Use it in a rule, or remove it."


def _skipped(game: Game) -> Iterator[_Lint]:
    """An `instead` rule is meant to do its action itself, and a chain of moves has rules of its own."""
    for rule in (each.part for each in inlining.skipped(game) if each.condition is not None):
        assert isinstance(rule, ast.Rule)
        if rule.nesting is None and not isinstance(rule.trigger, ast.Instead | ast.Enters | ast.Lands):
            message = f"the rule {rule.name.text} may set itself off, and is then skipped"
            hint = "Before its colon add ', even within itself' to fire it again, or ', never within itself'."
            yield rule.name, message, hint


def _endless(outline: Outline) -> Iterator[_Lint]:
    if not any(line.name.text == "game" for line in outline.all(ast.End)):
        flow = outline.flows.get("turn") or outline.flows["round"]
        yield flow, "nothing ever ends this game", "Add a line such as: end game, won by player"
