"""Defines, and the modifiers that bend them. Each becomes one function for each signature."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from ruledsl.compiler.check import coercion, core, expressions, inputs, lasting
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.resolve.outline import names_a_group
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck, DefineKey
from ruledsl.compiler.typed.types import CORNERS, TRUTH
from ruledsl.compiler.typed.values import Const, Function, Group, Local, Typed
from ruledsl.compiler.variants.parts import term_text
from ruledsl.diagnostics import article
from ruledsl.syntax import ast

NOUNS = ("space", "card", "number", "direction")
"""These and the kinds of thing mean within a define whatever they name where it is used."""
_SO_FAR = "so far: "
"""Starts the name under which a modifier, and the defines that it uses, find the value that it changes."""


@check_value.case(ast.Call)
def _call(cx: Checker, scope: Scope, node: ast.Call) -> Typed:
    name = node.name.text
    define = cx.world.define(ast.ValueTerm, "", name)
    if define is None:
        known = [key.name for key in cx.world.defines if key.form is ast.ValueTerm]
        hint = f"Declare it, as in: define {name} with a number as size: ..."
        raise cx.mistakes.unknown(node.name, f"there is no define called '{name}'", known, hint)
    return use(cx, scope, define, inputs.arguments(cx, scope, define, node), node.name, node)


def use(
    cx: Checker, scope: Scope, define: ast.Define, given: Mapping[str, Typed], name: ast.Word, at: ast.Node
) -> Typed:
    if (so_far := scope.names.get(_SO_FAR + term_text(define.term))) is not None:
        if not all(
            _is_named(value, scope.names[word]) for word, value in given.items() if word in scope.names
        ):
            hint = "A modifier can read the value that it changes, but not that of anything else."
            raise Mistake(at, f"'{at.span.text}' would be changed by this modifier too", hint)
        cx.references.add(name, "define", define.term.name, so_far.type)
        return core.variable(so_far, at)
    if names_a_group(define):
        word = define.term.name.text
        hint = f"Write '{article(word)}', 'every {word}' or 'the {word}', or use 'for each {word}:'."
        raise Mistake(at, f"there can be more than one {word}, and nothing here says which", hint)
    function, arguments = _function(cx, scope, define, given, at, None, as_group=False)
    body = function.body
    cx.references.add(name, "define", define.term.name, body.type)
    if isinstance(body, Const) and all(isinstance(each, Const) for each in arguments):
        return evolve(body, node=at)
    return t.Use(body.type, at, function, arguments)


def group(
    cx: Checker,
    scope: Scope,
    define: ast.Define,
    given: Mapping[str, Typed],
    name: ast.Word,
    deck: Deck | None,
) -> Group:
    function, arguments = _function(cx, scope, define, given, name, deck, as_group=True)
    body = function.body
    assert isinstance(body, Group)
    cx.references.add(name, "define", define.term.name, body.type)
    return t.Defined(body.type, name, body.count, body.most, function, arguments)


def _is_named(value: Typed, local: Local | None) -> bool:
    if local is not None and isinstance(local.alias, Const):
        return isinstance(value, Const) and value.value == local.alias.value
    return isinstance(value, t.Variable) and value.local is local


def _function(
    cx: Checker,
    scope: Scope,
    define: ast.Define,
    given: Mapping[str, Typed],
    at: ast.Node,
    deck: Deck | None,
    *,
    as_group: bool,
) -> tuple[Function, tuple[Typed, ...]]:
    """A define's function for this use, and the value of each of its parameters."""
    _refuse_misuse(scope, define, given, at)
    cx.reached.add(define)
    carried = {
        word: local for word, local in scope.names.items() if word not in given and _carries(cx, define, word)
    }
    names: dict[str, Local | None] = {}
    # A group's members, and a value that is needed before play, must be worked out from the very constants.
    exact = as_group or scope.fixed is not None
    nodes = {each.name.text: each.name for each in define.inputs or ()}
    for word, value in given.items():
        node = nodes.get(word) or cx.world.declared.get(word) or define.term
        names[word] = _parameter(cx, define, word, node, value, exact=exact)
    for word, local in carried.items():
        names[word] = local and _parameter(cx, define, word, local.node, local.alias or local, exact=exact)
    functions = cx.instances.functions if scope.fixed is None else scope.fixed
    key = (define, cx.has_turn(scope), scope.looks_back, scope.past, deck, inputs.signature(names))
    function = functions.get(key)
    if function is cx.mistakes:
        raise Echo
    if not isinstance(function, Function):
        cx.instances.counts[define] += scope.fixed is None
        inner = evolve(scope, names=names, defines=(*scope.defines, define), used_at=scope.used_at or at)
        setbacks, deepest, cx.deepest = cx.mistakes.setbacks, cx.deepest, cx.depth
        body = _members(cx, inner, define, deck) if as_group else _modified(cx, inner, define)
        if cx.mistakes.setbacks > setbacks:
            functions[key] = cx.mistakes
            raise Echo
        kept = (
            each for each in names.values() if each and not each.alias and (each.used or each.name in given)
        )
        function = Function(term_text(define.term), tuple(kept), body, cx.deepest - cx.depth)
        # Uses that differ only in nouns that the define never reads share one function.
        read = {w: it for w, it in names.items() if w not in carried or not it or it.used or it.alias}
        shared = functions.setdefault(("read", *key[:-1], inputs.signature(read)), function)
        assert isinstance(shared, Function)
        function = functions[key] = shared
        cx.deepest = deepest
    cx.reach(function.depth, at)

    def argument(word: str) -> Typed:
        local = carried.get(word)
        return given[word] if local is None else core.variable(local, at)

    return function, tuple(argument(each.name) for each in function.parameters)


def _carries(cx: Checker, define: ast.Define, word: str) -> bool:
    """A name that cannot matter is left behind, so that one function serves wherever the define is used."""
    if word != "player" and not word.startswith(_SO_FAR) and not cx.outline.speaks_of(define, word):
        return False
    if word == "corner" and CORNERS in cx.world.boards:
        return True
    return word in NOUNS or (word in cx.world.things and word != "table") or word.startswith(_SO_FAR)


def _parameter(
    cx: Checker, define: ast.Define, name: str, node: ast.Node, value: Typed | Local, *, exact: bool
) -> Local:
    if exact and isinstance(value, Const):
        return Local(name, value.type, node, alias=value)
    return Local(name, inputs.widened(cx, define, name, value.type), node)


def _refuse_misuse(scope: Scope, define: ast.Define, given: Mapping[str, Typed], at: ast.Node) -> None:
    text = term_text(define.term)
    if define in scope.defines:
        hint = "A define cannot use itself, even through others. Write the working out in full."
        raise Mistake(
            at, f"'{text}' is defined in terms of itself", hint, (define.span, "it is defined here")
        )
    for label in inputs.declared(define):
        if label not in given:
            raise Mistake(
                at, f"'{text}' needs its inputs", f"Write, in brackets: ({text} with ... as {label})"
            )


def _members(cx: Checker, scope: Scope, define: ast.Define, deck: Deck | None) -> Group:
    meaning = define.meaning
    if (
        meaning is None
        or not isinstance(meaning.value, ast.Some)
        or expressions.quantifier(meaning.value.determiner)[0] == "no"
        or meaning.ties is not None
    ):
        hint = "Such a define names several things, as in: define rival of player: another player"
        raise Mistake(define, f"'{term_text(define.term)}' must be a group", hint)
    return expressions.some(cx, scope, meaning.value, deck)[1]


def _modified(cx: Checker, scope: Scope, define: ast.Define) -> Typed:
    result = _meaning(cx, scope, define)
    if isinstance(define.term, ast.AdjectiveTerm):
        coercion.fit(cx, result, TRUTH, define.meaning or define.term)
    modifiers = cx.outline.modifiers.get(DefineKey.of(define.term), [])
    if plain := [each for each in modifiers if not isinstance(each, ast.CardModifier)]:
        result = _bent(cx, scope, result, plain)
    if of_cards := [each for each in modifiers if isinstance(each, ast.CardModifier)]:
        result = lasting.bent(cx, scope, result, of_cards, _SO_FAR + term_text(define.term))
    return result


def _bent(cx: Checker, scope: Scope, value: Typed, modifiers: Sequence[ast.Modifier]) -> Typed:
    """Halves the list, so that hundreds of modifiers do not nest hundreds deep."""

    def apply(before: Typed) -> Typed:
        if half := len(modifiers) // 2:
            return _bent(cx, scope, _bent(cx, scope, before, modifiers[:half]), modifiers[half:])
        (modifier,) = modifiers
        so_far = Local(_SO_FAR + term_text(modifier.term), before.type, modifier, alias=before)
        test = expressions.guard(cx, scope.binding(so_far), modifier.guard, modifier)
        after = expressions.beside(cx, scope.binding(so_far), modifier.value, before.type)
        result = core.choice(test, after, before, coercion.join(cx, before.type, after.type, modifier.value))
        return (
            result
            if isinstance(result, Const)
            else t.Within(result.type, modifier, modifier.name.text, result)
        )

    return core.share(value, apply)


def _meaning(cx: Checker, scope: Scope, define: ast.Define) -> Typed:
    if define.meaning is not None:
        node, ties = define.meaning.value, define.meaning.ties
        if ties is None:
            return expressions.value(cx, scope, node)
        if ties.outcome.text != "none" or not isinstance(node, ast.The):
            hint = (
                "A define takes only 'none if tied', after a value such as: the player with the highest score"
            )
            raise Mistake(ties, f"'{ties.span.text}' cannot be used here", hint)
        return core.pick("alone", expressions.group(cx, scope, node.group), node)
    cases = define.lines(ast.Case)
    if not cases or len(cases) < len(define.body):
        raise Echo
    for case in cases:
        if (case.guard is None) != (case is cases[-1]):
            hint = "Each line but the last ends in ', if ...'. The last says what holds otherwise."
            problem = "must have no condition" if case is cases[-1] else "needs a condition"
            raise Mistake(case, f"this line of the define {problem}", hint)
    result = expressions.value(cx, scope, cases[-1].value)
    for case in reversed(cases[:-1]):
        found, test = expressions.value(cx, scope, case.value), expressions.guard(cx, scope, case.guard, case)
        result = core.choice(test, found, result, coercion.join(cx, result.type, found.type, case.value))
    return result
