"""Decisions: between options, and from a group. Each carries what the strategies say of it."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import (
    assignments,
    blocks,
    coercion,
    core,
    expressions,
    narration,
    preferences,
)
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake, clause, each_once
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import NUMBER, TRUTH, WORD, Type
from ruledsl.compiler.typed.values import Fold, Group, Let, Local, Read, Typed
from ruledsl.syntax import ast


def decision(
    cx: Checker,
    scope: Scope,
    name: str,
    type_: Type,
    chooser: Typed,
    question: ast.Question | None = None,
    options: Collection[str] = (),
    *,
    named: ast.Node | None = None,
) -> s.Decision:
    """`named` is where a choice from a group gets its name."""
    wording = None if question is None else narration.template(cx, scope, question.words)
    strategies = []
    for strategy in cx.outline.all(ast.Strategy):
        lines = []
        for line in strategy.body:
            if isinstance(line, ast.Preference) and preferences.speaks_of(line, name, options):
                with cx.mistakes.catching():
                    cx.reached.add(line)
                    if not options:
                        cx.references.add(line.name, "name", named, type_)
                    lines.append(preferences.preference(cx, scope, strategy, line, type_, chooser))
        strategies.append(tuple(lines))
    return s.Decision(name, type_, chooser, wording, tuple(strategies))


def refuse_too_many(options: int, at: ast.Node) -> None:
    if options > limits.OPTIONS:
        raise Mistake(
            at, f"a decision or draw can have at most {limits.OPTIONS:,} options", "Split it in two."
        )


@check_statement.case(ast.Menu)
def _menu(cx: Checker, scope: Scope, node: ast.Menu) -> ast.Statement:
    first: dict[str, ast.Option] = {}
    options = []
    for line in node.lines(ast.Option):
        name, test = line.name.text, core.truth(line, True)
        if first.setdefault(name, line) is not line:
            related = (first[name].span, "the first is here")
            cx.mistakes.error(line.name, f"there are two options called '{name}'", "Rename one.", related)
        option = s.Option(
            name,
            cx.world.option(name),
            test,
            line.guard,
            narration.reason(cx, scope, line.because),
            span=line.span,
        )
        if line.because is not None and line.guard is None and not any(line.find(ast.Together)):
            cx.mistakes.error(line.because, "nothing bars this option", "Put ', if ...' before this.")
        with cx.mistakes.catching():
            option = evolve(option, test=expressions.guard(cx, scope, line.guard, line))
        options.append(_without_dead_end(evolve(option, body=blocks.block(cx, scope, line.body))))
    refuse_too_many(len(options), node.chooser)
    chooser = expressions.player(cx, scope, node.chooser)
    asked = decision(cx, scope, scope.part, WORD, chooser, node.question, first)
    for preference in (each for lines in asked.strategies for each in lines):
        cx.references.add(preference.line.name, "option", first[preference.line.name.text].name)
    return s.Menu(asked, tuple(options), span=node.span)


def _without_dead_end(option: s.Option) -> s.Option:
    """An option that opens with a move of several steps is offered only if they can all be made."""
    if not option.body or not isinstance(move := option.body[0], s.Together):
        return option
    body = (evolve(move, opens_option=True), *option.body[1:])
    return evolve(option, test=core.and_(option.test, move.possible), body=body)


@check_statement.case(ast.Choose)
def choose(cx: Checker, scope: Scope, node: ast.Choose) -> s.Choose:
    return choice(cx, scope, node, assignments.destination(cx, scope, node.target))


def choice(cx: Checker, scope: Scope, node: ast.Choose, to: Read | None) -> s.Choose:
    chooser, name, several = expressions.player(cx, scope, node.chooser), ast.last_word(node.target), None
    each_once(node.terms)
    if isinstance(node.among, ast.Subset):
        found = expressions.group(cx, scope, node.among.group)
        several = _set_of(found, node.among)
    else:
        found = expressions.one_of(cx, scope, node.among)
    named = node.target if to is None else to.property.node
    option, test, bar = Local(name, several or found.type, named), None, ""
    if (condition := clause(node.terms, ast.SuchThat)) is not None:
        test, bar = expressions.truth(cx, scope.binding(option), condition.condition), condition.span.text
    none: Literal["never", "always", "fallback"] = (
        "always"
        if clause(node.terms, ast.OrNone)
        else "fallback"
        if clause(node.terms, ast.IfPossible)
        else "never"
    )
    type_ = option.type if none == "never" else option.type.or_none()
    if to is not None:
        coercion.fit(cx, core.retyped(core.variable(option), type_), to.type, node.target)
        if type_.optional and not to.type.optional:
            message = f"the choice may be none, but '{node.target.span.text}' cannot be"
            raise Mistake(node.target, message, "Declare the property with ', or none'.")
    refuse_too_many(min(found.count, found.most) + (none != "never"), node.chooser)
    asked = decision(cx, scope, name, type_, chooser, clause(node.terms, ast.Question), named=named)
    reason = narration.reason(cx, scope.binding(option), clause(node.terms, ast.Because))
    result = assignments.result(cx, scope, node.target, to, type_)
    return s.Choose(
        asked, found, node.among, several, option, test, bar, none, result, None, reason, span=node.span
    )


def has_option(node: s.Choose) -> Typed:
    """Whether it offers anything but none."""
    group, option, test = node.group, node.option, node.test or core.truth(node, True)
    if node.several is None:
        return Fold(TRUTH, node, "any", group, option, test)
    members = node.several.members

    def allowed(mask: Typed) -> Typed:
        def fits(place: int) -> Typed:
            there = core.contains(group, core.const(node, members[place], group.type))
            return core.or_(core.not_(core.bit(mask, core.const(node, place))), there)

        return core.and_(*map(fits, range(len(members))), Let(TRUTH, node, option, mask, test))

    return core.fold("any", core.listing(node, NUMBER, range(1, 2 ** len(members))), allowed, TRUTH)


def _set_of(base: Group, node: ast.Node) -> Type:
    """The type of a set of one or more members, which is a bit mask."""
    members = core.candidates(base)
    if members is None or len(members) > limits.SET_MEMBERS:
        message = f"several can be chosen at once only from up to {limits.SET_MEMBERS} things, and not cards"
        raise Mistake(node, message, "Choose one at a time instead, within 'repeat'.")
    return Type("set", members=tuple(members), element=base.type)
