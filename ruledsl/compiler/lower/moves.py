"""Moving pieces: step by step with rules firing, in chains, or put down with none."""

from __future__ import annotations

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.lower import blocks, names, narration, routines, stores, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Chain, Exit, Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.decisions import Asking
from ruledsl.compiler.lower.pool import Piece
from ruledsl.compiler.lower.secrecy import Secret
from ruledsl.compiler.lower.stores import Target
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.symbols import Board, Rows
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Local, Read, Typed
from ruledsl.machine.instructions import NONE, Chance, Count, Expr, HiddenLocal, Offer, Watching
from ruledsl.machine.program import VISITS, MessageKind
from ruledsl.syntax import ast


def _board(cx: Lowering, place: Read) -> Board:
    return cx.world.boards[place.type.of]


def _turned(cx: Lowering, board: Board, way: Expr, mover: Expr) -> Expr:
    """The index of a direction among the board's."""
    run, indices = board.compass
    turned = cx.e.index(way, run, mover, " has no heading")
    if indices is None:
        return turned
    return cx.e.index(cx.e.lookup(indices, turned), range(len(board.ways)), mover, " cannot go ", way)


def _tell(
    cx: Lowering, place: Target, *wording: Piece, kind: MessageKind = "move", of: narration.Of = ("", "")
) -> None:
    """Only those who see a thing's place hear how it moves."""
    narration.tell(cx, kind, place.holder, *wording, to=stores.viewers(cx, place), of=of)


def _here(cx: Lowering, place: Target, read: Read) -> Expr:
    return values.index_of(cx, Value(place.slot, read.type), _board(cx, read).spaces, read.node)


def _steps(cx: Lowering, scope: Scope, steps: Typed) -> Expr:
    kept = cx.e.pin(cx.expr(scope.env, steps))
    if steps.type.low < 0:
        cx.e.require(
            x.op("<=", 0, kept), "rule", "a piece cannot go ", kept, " steps: name the other direction"
        )
    return kept


def _pinned(cx: Lowering, scope: Scope, value: Typed | None) -> Expr:
    return x.NOTHING if value is None else cx.e.pin(cx.expr(scope.env, value))


@lower_statement.case(s.Move)
def _move(cx: Lowering, scope: Scope, node: s.Move) -> None:
    e, env, board, first_local = cx.e, scope.env, _board(cx, node.place), cx.e.top
    place = stores.target(cx, scope, node.place)
    secrets = cx.secrecy.secrets(env.names, node.place, node.way, node.steps, node.limit, node.goal)
    way, goal, limit, steps = x.wrap((*board.ways, NONE)[0]), x.wrap(NONE), x.wrap(NONE), x.wrap(1)
    if node.steps is not None:
        steps, limit = _steps(cx, scope, node.steps), _pinned(cx, scope, node.limit)
        heading = None if node.heading is None else stores.target(cx, scope, node.heading)
        if node.way is not None:
            way = _pinned(cx, scope, node.way)
            if heading is not None:
                stores.write(cx, scope, heading, way)
        elif heading is not None:
            way = heading.slot
    elif node.link is not None:
        stuck = f"has no {node.link[0]} to follow from "
        goal = _way_out(cx, scope, place, node.link[1], _here(cx, place, node.place), stuck)
    else:
        goal = _pinned(cx, scope, node.goal)
        on_board = x.between(goal, board.first, board.spaces[-1])
        e.require(on_board, "range", place.holder, " cannot move to ", goal, ", which is off the board")
    with e.when(x.and_(x.ne(steps, 0), x.TRUE if limit == x.NOTHING else x.ne(place.slot, limit))):
        if node.steps is not None:
            told: list[Piece] = [" moves ", way, " "] if len(board.directions) > 1 else [" moves "]
            _tell(cx, place, *told, steps, " from ", place.slot, ".", of=("move", ""))
        elif node.link is not None:
            _tell(cx, place, f" follows the {node.link[0].replace('_', ' ')}.", of=("link", node.link[0]))
        done = e.label()
        chain = env.chain if node.chain is None and env.chain else Chain.at(e.local(Chain.SLOTS).slot)
        for slot, value in zip(chain.slots, (place.holder, way, goal, limit, steps), strict=False):
            e.store(slot, value)
        kind = node.place.holder.type.noun
        if node.chain is None:
            own_place = cx.secrecy.facts(node.place, env.names).term
            _link(cx, scope, chain, kind, [secret for secret in secrets if secret.holder is not own_place])
            return
        if secrets:
            e.wipe(first_local, chain.mover.slot)
        names.mark_hidden(cx, chain.course, NUMBER, secrets)
        _chain(cx, scope, node.chain, chain, Exit(done))
        e.place(done)


def _link(cx: Lowering, scope: Scope, chain: Chain, kind: str, secrets: list[Secret]) -> None:
    """A move within a move's rule is a jump back to the steps, so a chain is a loop."""
    e = cx.e
    e.store(chain.taken, 0)
    e.store(chain.halt, Chain.GOING)
    e.increase(chain.links, 1)
    wording = f"moves set one another off for ever: this is link {limits.CHAIN_LINKS + 1} of the chain"
    e.require(x.op("<=", chain.links, limits.CHAIN_LINKS), "endless", wording)
    chain.secrets += secrets
    blocks.leave(cx, scope, f"move {kind}")


def _chain(cx: Lowering, scope: Scope, call: s.Invoke, chain: Chain, done: Exit) -> None:
    """The steps of each kind of thing that the chain may move. Play runs on into the first."""
    e, start = cx.e, len(cx.e.code)
    walks = {walk: e.label() for walk in call.routine.body if isinstance(walk, s.Walk)}
    inner = routines.entering(
        scope, call.routine, [scope.env.names[each] for each in call.arguments if isinstance(each, Local)]
    )
    exits = {**inner.exits, **{f"move {walk.kind}": Exit(label) for walk, label in walks.items()}}
    inner = evolve(inner, env=inner.env._replace(chain=chain), exits=exits)
    for walk, label in walks.items():
        e.place(label)
        _walk(cx, inner, walk, chain)
        e.goto(done.label)
    if chain.secrets:
        e.hide_since(start, HiddenLocal(chain.course.slot, chain.course.size, None, range(1)))


def _way_out(cx: Lowering, scope: Scope, place: Target, fork: s.Fork, row: Expr, stuck: str) -> Expr:
    """Where one step leads."""
    e, row = cx.e, cx.e.pin(row)
    if not isinstance(ways := cx.written.get(fork), Rows):
        ways = cx.written[fork] = Rows.of(fork.exits)

    def way(index: Expr | int) -> Expr:
        return e.lookup(ways.cells, x.cell(row, ways.width, index))

    goal = e.keep(way(0))
    e.require(x.ne(goal, NONE), "range", place.holder, f" {stuck}", place.slot)
    if ways.width > 1:
        with e.when(x.ne(way(1), NONE)):
            var = e.var()
            offers = (Offer(var.id, ways.width, way(var), x.ne(way(var), NONE)),)
            if fork.decision is None:
                e.emit(Chance("way", offers, goal.slot, e.fault("no_option", "there is no way on")))
            else:
                Asking(cx, scope, fork.decision).ask(offers, goal)
            _tell(cx, place, " takes the way by ", goal, ".", kind="choice")
    return goal


def _ahead(cx: Lowering, scope: Scope, walk: s.Walk, place: Target, way: Expr) -> Expr:
    board, here, turned = _board(cx, walk.place), _here(cx, place, walk.place), x.wrap(0)
    if len(board.directions) > 1:
        turned = _turned(cx, board, way, place.holder)
    if walk.fork is None:  # Stepping off the end of a track is left to invariants and the range check.
        return x.add(here, x.add(x.op("*", turned, -2), board.first + 1))
    return _way_out(
        cx, scope, place, walk.fork, x.cell(turned, board.count, here), "would step off the board from "
    )


def _walk(cx: Lowering, scope: Scope, walk: s.Walk, chain: Chain) -> None:
    e, place = cx.e, stores.target(cx, scope, walk.place)
    way = chain.way if walk.heading is None else stores.target(cx, scope, walk.heading).slot
    with e.loop() as arrived:
        with e.scope():
            goal = e.keep(chain.goal)
            with e.when(x.eq(goal, NONE)):
                e.store(goal, _ahead(cx, scope, walk, place, way))
            e.increase(chain.taken, 1)
            e.store(chain.left, x.cond(x.eq(goal, chain.limit), 0, x.add(chain.left, -1)))
            stores.write(cx, scope, place, goal)
        _count(cx, _board(cx, walk.place), "step", place.slot)
        lower_statement(cx, scope, walk.enters)
        e.goto_if(x.or_(x.eq(chain.left, 0), x.not_(chain.going)), arrived)
    with e.when(chain.landing):
        _tell(cx, place, " lands on ", (place.slot, narration.SPACE), ".", of=("landing", ""))
        _count(cx, _board(cx, walk.place), "space", place.slot)
        lower_statement(cx, scope, walk.lands)


def _count(cx: Lowering, board: Board, kind: str, place: Expr) -> None:
    first = cx.course.space_counters[board] + VISITS.index(kind) * board.count
    with cx.e.watching(Watching.COUNTERS), cx.e.when(x.between(place, board.first, board.spaces[-1])):
        cx.e.emit(Count(first, x.op("-", place, board.first)))


@lower_statement.case(s.Steer)
def _steer(cx: Lowering, scope: Scope, node: s.Steer) -> None:
    board, heading = _board(cx, node.place), stores.target(cx, scope, node.heading)
    if node.way is not None:
        stores.write(cx, scope, heading, cx.expr(scope.env, node.way))
        return
    opposites = [board.ways[index] for index in board.opposites]
    way = cx.e.lookup(opposites, _turned(cx, board, heading.slot, heading.holder))
    _tell(cx, stores.target(cx, scope, node.place), " turns round.")
    stores.write(cx, scope, heading, way)


@lower_statement.case(ast.Stop)
def _stop(cx: Lowering, scope: Scope, node: ast.Stop[Typed]) -> None:
    _halt(cx, scope, values.pinned(cx, cx.value(scope.env, node.mover)).expr, Chain.STOPPED)


def _halt(cx: Lowering, scope: Scope, thing: Expr, how: int) -> None:
    if (chain := scope.env.chain) is not None:
        with cx.e.when(x.eq(thing, chain.mover)):
            cx.e.store(chain.halt, x.op("max", chain.halt, how))


@lower_statement.case(s.Relocate)
def _relocate(cx: Lowering, scope: Scope, node: s.Relocate) -> None:
    where = values.pinned(cx, cx.value(scope.env, node.where))
    _put_down(cx, scope, stores.target(cx, scope, node.place), where, node.where.node.span.text)


def _put_down(cx: Lowering, scope: Scope, place: Target, where: Value, written: str) -> None:
    if not narration.spoken_for(scope, place.text, f"{place.text}'s place", written):
        if where.type.sort == "none":
            _tell(cx, place, " is taken off the board.")
        else:
            _tell(cx, place, " is put on ", (where.expr, narration.SPACE), ".")
    _halt(cx, scope, place.holder, Chain.ENDED)
    stores.write(cx, scope, place, where.expr)
    if where.type.sort == "space" and (board := cx.world.boards.get(where.type.of)) is not None:
        _count(cx, board, "put", where.expr)


@lower_statement.case(s.Shove)
def _shove(cx: Lowering, scope: Scope, node: s.Shove) -> None:
    e, board, place = cx.e, _board(cx, node.place), stores.target(cx, scope, node.place)
    turned, steps, limit = (
        _pinned(cx, scope, node.turned),
        _steps(cx, scope, node.steps),
        _pinned(cx, scope, node.limit),
    )
    goal = e.keep(x.add(_here(cx, place, node.place), board.first))
    if board.shape == "track" and board.numbered:
        sign = x.add(x.op("*", turned, -2), 1)
        room = e.keep(steps if node.limit is None else x.op("*", sign, x.op("-", limit, goal)))
        taken = x.cond(x.op("<", room, 0), steps, x.op("min", steps, room))
        fault = e.fault("range", place.holder, " would be far off the board")
        e.store(goal, x.op("+", goal, x.op("*", sign, taken), fault))
    else:
        with e.counting(steps), e.when(x.ne(goal, limit)):
            e.store(
                goal, e.lookup(board.next_spaces, x.cell(turned, board.count, x.op("-", goal, board.first)))
            )
            e.require(x.ne(goal, NONE), "range", place.holder, " would be put off the board")
    _put_down(cx, scope, place, Value(goal, board.type, stable=True), place.text)
