"""Checks what lowering the game did not reach, and warns of parts that are never used."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator

from ruledsl.compiler import assign, defines, events, groups, narration, nouns, strategies, values
from ruledsl.compiler.context import Context, Exit, Name, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.parts import named_parts, term_text
from ruledsl.compiler.types import PLAYER, Type, Value
from ruledsl.syntax.tree import Node

_BOT_NAMES = ("random", "human", "mcts", "easy", "medium", "hard", "perfect")
_USED_BY_NAME = ("parameter", "die", "list", "piece", "property", "feature")


def review(cx: Context) -> None:
    _check_names(cx)
    unreached = [
        node for kind in ("action", "rule", "define") for node in cx.all(kind) if node not in cx.lowered
    ]
    warn = not cx.mistakes.errors and not cx.mistakes.doubtful
    for node in unreached:
        if node not in cx.lowered:
            with cx.mistakes.catching(), cx.e.discarding(), cx.visiting(node, _title(node)):
                _try_out(cx, node)
    if warn:
        # What a later variant has left without a use is not the business of this file's author.
        for node, message, hint in _unused(cx, unreached):
            if node.span.file == cx.rules.files[-1]:
                cx.mistakes.warn(node, message, hint)


def _title(node: Node) -> str:
    return term_text(node.args[0]) if node.kind == "define" else node.word


def _check_names(cx: Context) -> None:
    world, error = cx.world, cx.mistakes.error
    spans: dict[str, Node] = {}
    for node in (*cx.all("action"), *cx.all("phase")):
        first = spans.setdefault(node.word, node)
        if first is not node:
            error(
                node.args[0],
                f"the name '{node.word}' is used twice",
                "Rename one.",
                (first.span, "first here"),
            )
        if node.word in ("setup", "turn", "round", "game", "repeat", "play") and (node.kind, node.word) != (
            "phase",
            "play",
        ):
            error(
                node.args[0], f"'{node.word}' already means something in every game", "Choose another name."
            )
    for trigger in (
        rule.args[2] for rule in cx.all("rule") if rule.args[2].kind in ("starts", "ends", "instead")
    ):
        known = [*cx.actions] if trigger.kind == "instead" else [*spans, *(set(cx.flows) - {"setup"})]
        with cx.mistakes.catching():
            if trigger.word not in known:
                what = "action" if trigger.kind == "instead" else "turn, round, phase or action"
                hint = (
                    "Use 'setup:' for the start of the game. What happens at its end goes above 'end game'."
                    if trigger.word == "game"
                    else "To follow a rule, make its lines an action."
                    if any(rule.word == trigger.word for rule in cx.all("rule"))
                    else "Declare it first."
                )
                raise cx.mistakes.unknown(
                    trigger.args[0], f"there is no {what} called '{trigger.word}'", known, hint
                )
    for modifier in cx.all("modifier"):
        with cx.mistakes.catching():
            define = world.defines.get(defines.key(modifier.args[2]))
            if define is None or defines.group_of(define) is not None:
                text = Node("word", (term_text(modifier.args[2]),), modifier.args[2].span)
                known = [_title(node) for node in cx.all("define")]
                hint = "A modifier changes a value that a define gives. Declare that first."
                raise cx.mistakes.unknown(text, f"there is no define of the value '{text.word}'", known, hint)
    for strategy in (each for each in cx.all("strategy") if each.word in _BOT_NAMES):
        error(strategy.args[0], f"'{strategy.word}' is the name of a built-in bot", "Choose another name.")
    if (
        "round" in cx.flows
        and "turn" in cx.flows
        and not (cx.all("take_turns") or cx.all("take_one_turn") or cx.all("unread"))
    ):
        error(
            cx.flows["round"],
            "this round never lets anyone take a turn",
            "Add 'take turns, until ...' or 'take one turn each'.",
        )


def _stand_in(cx: Context, type_: Type) -> Value:
    if type_.sort in ("card", "pile"):
        type_ = Type(type_.sort, next(iter(cx.world.decks)))
    return Value(cx.e.local(), type_, stable=True)


def _inputs(cx: Context, part: Node) -> dict[str, Value]:
    declared = part.args[1].args if part.args[1] else ()
    return {each.args[1].word: _stand_in(cx, defines.type_named(cx, each.args[0])) for each in declared}


def _try_out(cx: Context, node: Node) -> None:
    """Lowers a part with stand-ins for what it would be given, so that its mistakes are found too."""
    e = cx.e
    anywhere = Exit(e.label())
    exits = ["turn", "round", *(each.word for each in (*cx.all("phase"), *cx.all("action")))]
    exits += (f"cancel {name}" for name in (*cx.actions, "play"))
    takes_turns = any(each.kind in ("take_turns", "take_one_turn") for each in node.walk())
    scope = Scope(exits=dict.fromkeys(exits, anywhere), in_round=takes_turns, last=True)
    # Where it would be used, any of these might be in reach.
    for word in defines.kinds(cx) if node.kind == "define" else ["player"]:
        with contextlib.suppress(Mistake, Echo):
            type_ = defines.type_named(cx, Node("word", (word,), node.span))
            scope.names[word] = Name(_stand_in(cx, type_))
    if len(cx.world.decks) > 1 and any(n.kind == "word" and n.word in ("card", "pile") for n in node.walk()):
        return  # Which deck is meant is known only from a use.
    if node.kind == "define":
        term = node.args[0]
        given = _inputs(cx, node)
        if subject := defines.key(term)[1]:
            given[subject] = _stand_in(cx, defines.type_named(cx, term.args[term.kind == "t_relation"]))
        if defines.group_of(node) is None and term.kind != "t_relation":
            defines.use(cx, scope, node, given, node)
        else:
            groups.size(cx, nouns.defined(cx, scope, node, given, node, None))
        return
    given, trigger = {}, node.args[2] if node.kind == "rule" else node
    if trigger.word in cx.actions and trigger.kind in ("action", "starts", "ends", "instead"):
        given = _inputs(cx, cx.actions[trigger.word])
    elif trigger.kind in ("starts", "ends"):
        return  # Its subject is unknown, or is itself out of reach.
    names = {word: assign.name_for(cx, scope, word, value, (), node) for word, value in given.items()}
    if trigger.kind in ("enters", "lands", "plays"):
        who = trigger.args[0]
        kind = cx.world.things.get(who.word)
        actor = _stand_in(
            cx, kind.type if kind else values.value(cx, scope, Node("name", (who,), who.span)).type
        )
        if trigger.kind == "plays" and actor.type.of != PLAYER.of:
            raise Mistake(who, "only a player plays cards", "Write 'player'.")
        noun = Node("word", ("card" if trigger.kind == "plays" else "space",), trigger.span)
        thing = _stand_in(cx, defines.type_named(cx, noun))
        names = {actor.type.of: Name(actor), noun.word: Name(thing)}
        events.fire(cx, scope, [node], names, events.about(cx, actor, thing))
        return
    inner = events.enter(scope, node, names)
    values.guard(cx, inner, node.args[3] if node.kind == "rule" else None)
    events.run(cx, inner, node)


def _unused(cx: Context, unreached: list[Node]) -> Iterator[tuple[Node, str, str]]:
    for node in unreached:
        if node.kind == "rule":
            yield (
                node.args[0],
                f"the rule {node.word} can never fire",
                "Nothing in the game does what it waits for.",
            )
        else:
            yield node.args[0], f"the {node.kind} '{_title(node)}' is never used", "Use it, or remove it."
    for line in (line for strategy in cx.all("strategy") for line in strategy.body if line not in cx.lowered):
        what = "option" if line.kind == "prefer_option" else "decision"
        hint = "Name an option, or for a choice from a group the name after its 'as'."
        yield strategies.subject(line), f"there is no {what} called '{strategies.subject(line).word}'", hint
    uses = Counter(word for part in cx.rules.parts for word in _words(part))
    implied = {"place", "heading", *cx.world.things}
    for found in named_parts(cx.rules.parts):
        key, node = found.key, found.node
        if key.kind in _USED_BY_NAME and not _is_a_way(cx, node):
            name = node.args[1] if key.kind == "property" else node.args[0]
            mine = sum(word == name.word for word in _words(node))
            if (
                uses[name.word] == mine
                and not (key.kind == "property" and name.word in implied)
                and not _entry_used(node, uses)
            ):
                what = {"feature": "kind of space or link"}.get(key.kind, key.kind)
                yield name, f"the {what} '{name.word}' is never used", "Use it in a rule, or remove it."
    if not any(node.word == "game" for node in cx.all("end")):
        flow = cx.flows.get("turn") or cx.flows["round"]
        yield flow, "nothing ever ends this game", "Add a line such as: end game, won by player"


def _is_a_way(cx: Context, node: Node) -> bool:
    """The links of a network are used by every move on it."""
    return (
        node.kind in ("links", "two_way_links")
        and cx.world.board is not None
        and cx.world.board.shape == "network"
    )


def _entry_used(node: Node, uses: Counter[str]) -> bool:
    return node.kind == "list" and any(uses[word] > 1 for word in _words(node))


def _words(part: Node) -> Iterator[str]:
    for node in part.walk():
        if node.kind == "word":
            yield node.word
        elif node.kind == "string":
            for piece in narration.value_nodes(node):
                yield from _words(piece) if isinstance(piece, Node) else ()
