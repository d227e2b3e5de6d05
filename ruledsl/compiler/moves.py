"""Moving pieces: step by step with rules firing, in chains, or put down with none."""

from __future__ import annotations

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler import (
    assign,
    decisions,
    events,
    fitting,
    groups,
    loops,
    names,
    narration,
    nouns,
    values,
)
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Move, Name, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import DIRECTION, NUMBER, Secret, Value
from ruledsl.compiler.world import Board
from ruledsl.machine.instructions import NONE, Chance, Count, Expr, HiddenLocal, Offer, Style, Watching
from ruledsl.machine.program import MessageKind
from ruledsl.syntax.tree import Node

_GOING, _STOPPED, _ENDED = range(3)
"""What `Move.halt` holds: a stopped move still lands, and an ended one does not."""


def _mover(cx: Context, scope: Scope, path: Node) -> Value:
    mover = values.value(cx, scope, path)
    names.place_of(cx, scope, mover, path)
    fitting.board_of(cx, path)
    return fitting.pinned(cx, mover)


def _slot(cx: Context, scope: Scope, thing: Value, name: str, at: Node) -> assign.Target | None:
    return assign.property_of(cx, scope, thing, Node("word", (name,), at.span), at)


def _place(cx: Context, scope: Scope, thing: Value, at: Node) -> assign.Target:
    names.place_of(cx, scope, thing, at)
    found = _slot(cx, scope, thing, "place", at)
    assert found is not None
    return found


def _tell(
    cx: Context,
    scope: Scope,
    thing: Value,
    at: Node,
    *wording: str | Expr | tuple[Expr, Style],
    kind: MessageKind = "move",
) -> None:
    """Only those who see a thing's place hear how it moves."""
    narration.tell(cx, kind, thing.expr, *wording, to=assign.viewers(cx, _place(cx, scope, thing, at)))


def _direction(cx: Context, scope: Scope, board: Board, word: Node) -> Expr:
    if (
        word.word not in scope.names
        and word.word not in cx.world.declared
        and word.word not in board.directions
    ):
        hint = (
            f"On {board.name} things go {' or '.join(board.directions)}."
            if board.directions
            else "Leave it out."
        )
        raise cx.mistakes.unknown(word, f"'{word.word}' is not a direction", board.directions, hint)
    return values.of_type(cx, scope, Node("name", (word,), word.span), DIRECTION).expr


def _steps(cx: Context, scope: Scope, node: Node) -> Expr:
    steps = values.amount(cx, scope, node)
    kept = cx.e.pin(steps.expr)
    if steps.type.low < 0:
        cx.e.require(
            x.op("<=", 0, kept), "rule", "a piece cannot go ", kept, " steps: name the other direction"
        )
    return kept


def _limit(cx: Context, scope: Scope, not_past: Node | None) -> Expr:
    if not_past is None:
        return x.NOTHING
    return cx.e.pin(fitting.as_space(cx, values.value(cx, scope, not_past.args[0]), not_past.args[0]).expr)


def move(cx: Context, scope: Scope, node: Node) -> None:
    """`move ... by`, `to` and `along`. Within a move's rule it is a jump back: so a chain is a loop."""
    with cx.reading_secrets() as secrets:
        _move(cx, scope, node, secrets)


def _move(cx: Context, scope: Scope, node: Node, secrets: list[Secret]) -> None:
    """`secrets` fills with what the move is worked out from, which includes the mover's place."""
    e, path, first_local = cx.e, node.args[0], cx.e.top
    if scope.move is not None and not scope.last:
        hint = "It ends the old move, so put it last. To relocate a piece and go on, use 'put'."
        raise Mistake(node, "a move within a move's rule must be the last thing that the rule does", hint)
    mover = _mover(cx, scope, path)
    board, place = fitting.board_of(cx, node), _place(cx, scope, mover, path).slot
    way, goal, limit, steps = x.wrap(board.first_direction), x.wrap(NONE), x.wrap(NONE), x.wrap(1)
    if node.kind == "move":
        steps, limit = _steps(cx, scope, node.args[2]), _limit(cx, scope, node.args[3])
        heading = _slot(cx, scope, mover, "heading", path)
        if node.args[1] is not None:
            way = e.pin(_direction(cx, scope, board, node.args[1]))
            if heading is not None:
                assign.write(cx, scope, heading, way)
        elif heading is not None:
            way = heading.slot
    elif node.kind == "jump":
        goal = e.pin(fitting.as_space(cx, values.value(cx, scope, node.args[1]), node.args[1]).expr)
        e.require(
            x.between(goal, board.first, board.spaces[-1]),
            "range",
            mover.expr,
            " cannot move to ",
            goal,
            ", which is off the board",
        )
    else:
        goal = _along(cx, scope, board, mover, node)
    with e.when(x.and_(x.ne(steps, 0), x.TRUE if limit == x.NOTHING else x.ne(place, limit))):
        if node.kind == "move":
            told: list[str | Expr] = [" moves ", way, " "] if len(board.directions) > 1 else [" moves "]
            _tell(cx, scope, mover, path, *told, steps, " from ", place, ".")
        elif node.kind == "along":
            _tell(cx, scope, mover, path, f" follows the {node.args[1].word.replace('_', ' ')}.")
        done = e.label()
        chain = scope.move or Move(done, *(e.local() for _ in range(8)))
        for slot, value in (
            (chain.mover, mover.expr),
            (chain.way, way),
            (chain.goal, goal),
            (chain.limit, limit),
            (chain.left, steps),
        ):
            e.store(slot, value)
        if scope.move is not None:
            e.store(chain.taken, 0)
            e.store(chain.halt, _GOING)
            e.increase(chain.links, 1)
            wording = (
                f"moves set one another off for ever: this is link {limits.CHAIN_LINKS + 1} of the chain"
            )
            e.require(x.op("<=", chain.links, limits.CHAIN_LINKS), "endless", wording)
        elif secrets:
            e.wipe(first_local, chain.mover.slot)
        if mover.type.of not in chain.entries:
            chain.entries[mover.type.of] = evolve(e.label(), depth=chain.links.slot + 1)
        e.goto(chain.entries[mover.type.of])
        if scope.move is not None:
            chain.secrets += (secret for secret in secrets if secret.holder != place)
        else:
            assign.mark_hidden(cx, chain.course, NUMBER, secrets)
            start = len(e.code)
            written: list[str] = []
            while waiting := [kind for kind in chain.entries if kind not in written]:
                written.append(waiting[0])
                _walk(cx, evolve(scope, move=chain, last=True, running=()), board, waiting[0], node)
            if chain.secrets:
                e.hide_since(start, HiddenLocal(chain.course.slot, chain.course.size, None, range(1)))
            e.place(done)


def _along(cx: Context, scope: Scope, board: Board, mover: Value, node: Node) -> Expr:
    link, known = node.args[1], {each.name for each in board.links}
    if link.word not in known:
        hint = f"Declare it below the board, as in: {link.word} from 3 to 9"
        raise cx.mistakes.unknown(link, f"there is no link called '{link.word}'", known, hint)
    here = fitting.index_of(cx, names.place_of(cx, scope, mover, node.args[0]), board.spaces, node.args[0])
    return _way_out(
        cx, scope, mover, board.exits(link.word), here, node, f"has no {link.word} to follow from "
    )


def _way_out(
    cx: Context, scope: Scope, mover: Value, exits: list[list[int]], row: Expr, at: Node, stuck: str
) -> Expr:
    """Where one step leads. At a fork the mover's owner decides, or whoever's turn it is, or chance."""
    e = cx.e
    row = e.pin(row)
    goal = e.keep(e.lookup([[*ends, NONE][0] for ends in exits], row))
    e.require(x.ne(goal, NONE), "range", mover.expr, f" {stuck}", names.place_of(cx, scope, mover, at).expr)
    if any(len(ends) > 1 for ends in exits):
        with e.when(e.lookup([int(len(ends) > 1) for ends in exits], row)):
            ways, var = nouns.row_of(cx, exits, row, at), e.var()
            offers = [Offer(var.id, ways.count, ways.item(var).expr, ways.copies(var))]
            chooser = names.owner_of(cx, mover, at) or (
                names.current_player(cx, scope) if scope.in_turn else None
            )
            if chooser is None:
                e.emit(Chance("way", tuple(offers), goal.slot, e.fault("no_option", "there is no way on")))
            else:
                decisions.ask(
                    cx,
                    scope.binding(mover.type.of, mover),
                    decisions.Asking("way", chooser, at, ways.type, offers),
                    goal,
                )
            _tell(cx, scope, mover, at, " takes the way by ", goal, ".", kind="choice")
    return goal


def _ahead(cx: Context, scope: Scope, board: Board, mover: Value, way: Expr, at: Node) -> Expr:
    place = names.place_of(cx, scope, mover, at)
    here = fitting.index_of(cx, place, board.spaces, at)
    turned = x.wrap(0)
    if len(board.directions) > 1:
        turned = cx.e.index(way, board.first_direction, len(board.directions), mover.expr, " has no heading")
    if board.shape == "track":  # Stepping off the end is left to invariants and the range check.
        return x.add(here, x.add(x.op("*", turned, -2), board.first + 1))
    exits = [ends for direction in board.steps for ends in direction]
    return _way_out(
        cx, scope, mover, exits, x.cell(turned, board.count, here), at, "would step off the board from "
    )


def _walk(cx: Context, scope: Scope, board: Board, kind: str, node: Node) -> None:
    """The steps and the landing of one kind of thing."""
    e, chain, at = cx.e, scope.move, node.args[0]
    assert chain is not None
    things = cx.world.things[kind]
    # Only this kind's moves jump here, so the mover's index needs no check.
    mover = Value(x.member(things.first, x.op("-", chain.mover, things.first)), things.type, stable=True)
    place = _place(cx, scope, mover, at)
    heading = _slot(cx, scope, mover, "heading", at)
    here = Value(place.slot, board.type)
    with cx.reading_secrets() as secrets:
        names.place_of(cx, scope, mover, at)
    given = {kind: Name(mover), "space": Name(here, secrets=tuple(secrets))}
    e.place(chain.entries[kind])
    with e.loop() as arrived:
        with e.scope():
            goal = e.keep(chain.goal)
            with e.when(x.eq(goal, NONE)):
                e.store(
                    goal, _ahead(cx, scope, board, mover, chain.way if heading is None else heading.slot, at)
                )
            e.increase(chain.taken, 1)
            e.store(chain.left, x.cond(x.eq(goal, chain.limit), 0, x.add(chain.left, -1)))
            assign.write(cx, scope, place, goal)
        _count(cx, board, 1, place.slot)
        going = x.eq(chain.halt, _GOING)
        events.fire(cx, scope, events.rules_for(cx, "enters"), given, events.about(cx, mover, here), going)
        e.goto_if(x.or_(x.eq(chain.left, 0), x.not_(going)), arrived)
    with e.when(landing := x.ne(chain.halt, _ENDED)):
        _tell(cx, scope, mover, at, " lands on ", (place.slot, narration.SPACE), ".")
        _count(cx, board, 0, place.slot)
        events.fire(cx, scope, events.rules_for(cx, "lands"), given, events.about(cx, mover, here), landing)
    e.goto(chain.done)


def _count(cx: Context, board: Board, run: int, place: Expr) -> None:
    with cx.e.watching(Watching.COUNTERS), cx.e.when(x.between(place, board.first, board.spaces[-1])):
        cx.e.emit(Count(cx.space_counters[run], x.op("-", place, board.first)))


def turn(cx: Context, scope: Scope, node: Node) -> None:
    path, word = node.args
    mover, board = _mover(cx, scope, path), fitting.board_of(cx, node)
    heading = _slot(cx, scope, mover, "heading", path)
    if heading is None:
        raise Mistake(
            node, f"there is only one way to go on {board.name}", "Give it two: going forward or back"
        )
    if word.word == "round":
        opposites = [board.first_direction + index for index in board.opposites]
        way = cx.e.lookup(
            opposites,
            cx.e.index(heading.slot, board.first_direction, len(opposites), mover.expr, " has no heading"),
        )
        _tell(cx, scope, mover, path, " turns round.")
    else:
        way = _direction(cx, scope, board, word)
    assign.write(cx, scope, heading, way)


def stop(cx: Context, scope: Scope, node: Node) -> None:
    _halt(cx, scope, _mover(cx, scope, node.args[0]), _STOPPED)


def _halt(cx: Context, scope: Scope, thing: Value, how: int) -> None:
    if scope.move is not None:
        with cx.e.when(x.eq(thing.expr, scope.move.mover)):
            cx.e.store(scope.move.halt, x.op("max", scope.move.halt, how))


def put(cx: Context, scope: Scope, node: Node, where: Value) -> None:
    what, preposition, written = node.args
    if preposition.word != "on":
        raise Mistake(
            preposition, f"'{preposition.word}' is for piles, and this is {where.type}", "Write 'on'."
        )
    if where.type.sort not in ("thing", "none"):
        where = fitting.as_space(cx, where, written)
    where = fitting.pinned(cx, where)
    if what.kind != "some":
        relocate(cx, scope, values.value(cx, scope, what), where, what, written)
        return
    word, found = groups.some(cx, scope, what)
    if word == "every":
        with loops.each(cx, scope, found) as thing:
            relocate(cx, scope, thing, where, what, written)
    else:
        relocate(cx, scope, groups.first(cx, groups.one_of(cx, scope, what), what), where, what, written)


def relocate(cx: Context, scope: Scope, thing: Value, where: Value, at: Node, written: Node) -> None:
    if thing.type.sort == "card":
        raise Mistake(at, "a card can only be in a pile", "Write: put ... into PILE")
    thing = fitting.pinned(cx, thing)
    place = _place(cx, scope, thing, at)
    fitting.fit(cx, where, place.type, written)
    if not narration.spoken_for(scope, at.span.text, f"{at.span.text}'s place", written.span.text):
        if where.type.sort == "none":
            _tell(cx, scope, thing, at, " is taken off the board.")
        else:
            _tell(cx, scope, thing, at, " is put on ", (where.expr, narration.SPACE), ".")
    _halt(cx, scope, thing, _ENDED)
    assign.write(cx, scope, place, where.expr)
    if cx.world.board is not None and where.type.sort == "space":
        _count(cx, cx.world.board, 0, where.expr)


def shove(cx: Context, scope: Scope, node: Node) -> None:
    """`put ... back by 3`, which fires no rule and keeps the heading."""
    e, (path, word, by, not_past) = cx.e, node.args
    thing, board = _mover(cx, scope, path), fitting.board_of(cx, node)
    if any(len(ends) > 1 for direction in board.steps for ends in direction):
        raise Mistake(
            node,
            f"{board.name} has forks, so this could end in several places",
            "Use 'move', or 'put ... on'.",
        )
    turned = e.index(
        _direction(cx, scope, board, word),
        board.first_direction,
        len(board.directions),
        "there is no direction",
    )
    turned, steps, limit = e.pin(turned), _steps(cx, scope, by), _limit(cx, scope, not_past)
    goal = e.keep(
        x.add(fitting.index_of(cx, names.place_of(cx, scope, thing, path), board.spaces, path), board.first)
    )
    if board.shape == "track":
        sign = x.add(x.op("*", turned, -2), 1)
        room = e.keep(
            steps
            if not_past is None
            else x.op(
                "*",
                sign,
                x.op("-", fitting.as_number(cx, Value(limit, board.type.or_none()), not_past).expr, goal),
            )
        )
        taken = x.cond(x.op("<", room, 0), steps, x.op("min", steps, room))
        e.store(
            goal,
            x.op(
                "+", goal, x.op("*", sign, taken), e.fault("range", thing.expr, " would be far off the board")
            ),
        )
    else:
        table = board.next_spaces()
        with e.counting(steps), e.when(x.ne(goal, limit)):
            e.store(goal, e.lookup(table, x.cell(turned, board.count, x.op("-", goal, board.first))))
            e.require(x.ne(goal, NONE), "range", thing.expr, " would be put off the board")
    relocate(cx, scope, thing, Value(goal, board.type, stable=True), path, path)
