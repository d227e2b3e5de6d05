"""Defines, which are written out afresh at each use, and the modifiers that bend them."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from attrs import evolve

from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, groups, nouns, values
from ruledsl.compiler.context import Context, Name, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.parts import term_text
from ruledsl.compiler.types import DIRECTION, NUMBER, TRUTH, WORD, Secret, Type, Value, article
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import Const
from ruledsl.syntax.tree import Node


def key(term: Node) -> tuple[str, str, str]:
    """The kind of term, its subject or "", and its name."""
    words = [word.word for word in term.args]
    if term.kind == "t_relation":
        return term.kind, words[1], words[0]
    return term.kind, words[0] if len(words) > 1 else "", words[-1]


def group_of(define: Node) -> Node | None:
    """The group that a define names, if it names a group and not a value."""
    meaning = define.args[2]
    return meaning.args[0] if meaning is not None and meaning.args[0].kind == "some" else None


def type_named(cx: Context, noun: Node) -> Type:
    """The type of an input or a subject. That of a card or pile leaves the deck open."""
    world, word = cx.world, noun.word
    if word in world.things:
        return world.things[word].type
    if word == "space":
        return fitting.board_of(cx, noun).type
    plain = {"number": NUMBER, "mark": TRUTH, "word": WORD, "direction": DIRECTION, "face": Type("face")}
    if word in plain:
        return plain[word]
    if word in ("card", "pile"):
        if not world.decks:
            raise nouns.no_cards(cx, noun)
        return Type("card" if word == "card" else "pile")
    known = [*world.things, *plain, "space", "card", "pile"]
    raise cx.mistakes.unknown(noun, f"'{word}' is not a kind of thing", known, f"Use {listed(known)}.")


def arguments(
    cx: Context, scope: Scope, callee: Node, call: Node
) -> dict[str, tuple[Value, Node, list[Secret]]]:
    """For each input of an action or define: its value, where it was written, and the secrets it reads."""
    name, given = call.args
    wanted = {each.args[1].word: each.args[0] for each in (callee.args[1].args if callee.args[1] else ())}
    found: dict[str, tuple[Value, Node, list[Secret]]] = {}
    for node, label in (argument.args for argument in (given.args if given else ())):
        if label.word not in wanted or label.word in found:
            hint = f"It takes {listed(wanted, 'and')}, once each." if wanted else "It takes no inputs."
            message = f"'{name.word}' has no {'second ' * (label.word in found)}input called '{label.word}'"
            raise cx.mistakes.unknown(label, message, set(wanted) - set(found), hint)
        type_ = type_named(cx, wanted[label.word])
        with cx.reading_secrets() as secrets:
            value = values.beside(cx, scope, node, type_)
        cx.secrets_read += secrets
        if type_.sort in ("card", "pile") and value.type.sort == type_.sort:
            type_ = value.type
        value = fitting.fit(cx, value, evolve(type_, optional=type_.sort != "truth"), node)
        if value.type.sort == "none" or (value.type.sort != type_.sort and type_.sort in ("space", "face")):
            value = evolve(value, type=evolve(type_, optional=value.type.optional))
        found[label.word] = (value, node, secrets)
    for label, noun in wanted.items():
        if label not in found:
            hint = f"Add {'another ' * bool(given)}input: {'' if given else 'with '}... as {label}"
            raise Mistake(call, f"'{name.word}' needs {article(noun.word)} as {label}", hint)
    return found


def call(cx: Context, scope: Scope, node: Node) -> Value:
    define = cx.world.defines.get(("t_value", "", node.word))
    if define is None:
        known = [name for term, _, name in cx.world.defines if term == "t_value"]
        hint = f"Declare it, as in: define {node.word} with a number as size: ..."
        raise cx.mistakes.unknown(node.args[0], f"there is no define called '{node.word}'", known, hint)
    given = arguments(cx, scope, define, node)
    return use(cx, scope, define, {name: value for name, (value, _, _) in given.items()}, node)


def enter(cx: Context, scope: Scope, define: Node, given: Mapping[str, Value], at: Node) -> Scope:
    text = term_text(define.args[0])
    if define in scope.running:
        hint = "A define cannot use itself, even through others. Write the working out in full."
        raise Mistake(
            at, f"'{text}' is defined in terms of itself", hint, (define.span, "it is defined here")
        )
    for label in (each.args[1].word for each in (define.args[1].args if define.args[1] else ())):
        if label not in given:
            raise Mistake(
                at, f"'{text}' needs its inputs", f"Write, in brackets: ({text} with ... as {label})"
            )
    cx.lowered.add(define)
    inner = scope.entering(define, {name: Name(value) for name, value in given.items()}, kinds(cx))
    return evolve(inner, used_at=scope.used_at or at)


def kinds(cx: Context) -> list[str]:
    """The nouns that mean within a define whatever they name where it is used."""
    return [*(kind for kind in cx.world.things if kind != "table"), "space", "card", "number", "direction"]


def use(cx: Context, scope: Scope, define: Node, given: Mapping[str, Value], at: Node) -> Value:
    if define in scope.so_far:
        if any(scope.names[name].value != value for name, value in given.items() if name in scope.names):
            hint = "A modifier can read the value that it changes, but not that of anything else."
            raise Mistake(at, f"'{at.span.text}' would be changed by this modifier too", hint)
        return scope.so_far[define]
    if group_of(define) is not None:
        name = define.args[0].word
        hint = f"Write '{article(name)}', 'every {name}' or 'the {name}', or use 'for each {name}:'."
        raise Mistake(at, f"there can be more than one {name}, and nothing here says which", hint)

    def bind(waiting: list[tuple[str, Value]], bound: dict[str, Value]) -> Value:
        if not waiting:
            return _modified(cx, enter(cx, scope, define, bound, at), define)
        (name, value), *rest = waiting
        return fitting.sharing(cx, value, lambda shared: bind(rest, {**bound, name: shared}))

    return bind(list(given.items()), {})


def _modified(cx: Context, scope: Scope, define: Node) -> Value:
    term = define.args[0]
    with cx.visiting(define, term_text(term)):
        result = _meaning(cx, scope, define)
        if term.kind == "t_adjective":
            fitting.fit(cx, result, TRUTH, define.args[2] or term)
    for modifier in cx.all("modifier"):
        if key(modifier.args[2]) == key(term):
            cx.lowered.add(modifier)
            with cx.visiting(modifier, modifier.word):
                result = fitting.sharing(cx, result, _modifying(cx, scope, define, modifier))
    return evolve(result, stable=isinstance(result.expr, Const))


def _modifying(cx: Context, scope: Scope, define: Node, modifier: Node) -> Callable[[Value], Value]:
    def apply(before: Value) -> Value:
        inner = evolve(scope, so_far={**scope.so_far, define: before})
        test = values.guard(cx, inner, modifier.args[3])
        after = values.beside(cx, inner, modifier.args[4], before.type)
        return Value(
            x.cond(test, after.expr, before.expr), fitting.join(cx, before.type, after, modifier.args[4])
        )

    return apply


def _meaning(cx: Context, scope: Scope, define: Node) -> Value:
    if define.args[2] is not None:
        node, ties = define.args[2].args
        if ties is None:
            return values.value(cx, scope, node)
        if ties.word != "none" or node.kind != "the":
            hint = (
                "A define takes only 'none if tied', after a value such as: the player with the highest score"
            )
            raise Mistake(ties, f"'{ties.span.text}' cannot be used here", hint)
        return groups.only(cx, groups.group(cx, scope, node.args[0]), node, none_if_tied=True)
    cases = define.body
    if not cases or any(case.kind == "unread" for case in cases):
        raise Echo
    for case in cases:
        if (case.args[1] is None) != (case is cases[-1]):
            hint = "Each line but the last ends in ', if ...'. The last says what holds otherwise."
            problem = "must have no condition" if case is cases[-1] else "needs a condition"
            raise Mistake(case, f"this line of the define {problem}", hint)
    result = values.value(cx, scope, cases[-1].args[0])
    for case in reversed(cases[:-1]):
        found = values.value(cx, scope, case.args[0])
        chosen = x.cond(values.guard(cx, scope, case.args[1]), found.expr, result.expr)
        secret = found.secret or result.secret
        result = Value(chosen, fitting.join(cx, result.type, found, case.args[0]), secret=secret)
    return result
