"""The memory that Python shares with the native loop. Both sides take their layout from here."""

from __future__ import annotations

from ctypes import Structure, c_double, c_int32, c_int64, c_void_p, sizeof

RECENT = 8
"""The choices that a policy remembers."""
MAX_DEPTH = 200
"""The most tree decisions in one simulation. Positions can repeat, so the depth needs a bound."""
HISTORY_ENTRIES = 2**12
"""The size of the move history's hash table. A power of two."""
TABLE_SLACK = 4
"""The transposition table has at least this many places for each node, so that probes seldom collide."""


class Int32s(c_void_p):
    """The address of an array, which the native loop indexes."""


class Int64s(c_void_p):
    pass


class Floats(c_void_p):
    pass


class Doubles(c_void_p):
    pass


def fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


# What Python gives the loop.


class Game(Structure):
    """The addresses of the game's native functions, as in `abi.py`. `standing` is 0 if it has none."""

    _fields_ = (*fields(c_int64, "advance options playout standing"),)


class Keys(Structure):
    """`information_set_keys.KeyTables`, and the range of slots that holds the locals."""

    _fields_ = (
        *fields(Int32s, "visible decisions"),
        ("salts", Int64s),
        # Where the flags, the stack and the locals begin, and where the state ends. Any may be empty.
        *fields(c_int64, "flags stack first_local slots"),
        ("copy", Int32s),  # Room for a state.
    )


class Determinizer(Structure):
    """An `InformationState`: its state of so many `slots`, and its recipe. `pool` is room to deal from."""

    _fields_ = (("slots", c_int64), *fields(Int32s, "known pool"), ("recipe", Int64s))


class Payoffs(Structure):
    """What an ending is worth."""

    _fields_ = (
        ("players", c_int64),
        # The worth of an unknown result, of a draw, and of a failure of the rules.
        *fields(c_double, "neutral draw failure"),
        ("half_life", c_double),  # The turns after which an ending counts half.
        ("margin", c_double),  # The weight of the final standing beside the result.
        # How standings become chances of winning, as in `calibration.Calibration`.
        *fields(c_double, "scale par"),
        ("rivals", Doubles),
        ("scores", Int64s),  # Room for the standings.
        # If the rules give a payoff: its first slot, or else 0, and how it becomes a worth.
        ("slot", c_int64),
        *fields(c_double, "floor unit"),
    )


class Guide(Structure):
    """A learned policy, if `run` is not 0. `run(command, actor, random bits)` assesses the position."""

    _fields_ = (
        *fields(c_int64, "run command actor asked"),
        # Then each option's chance, and each seat's value, starting with the one that decides.
        *fields(Floats, "chances values"),
        *fields(c_double, "base slope"),  # How a value becomes a worth.
        *fields(Int32s, "menus recent recent_at_root"),  # See `recent_choices.py`.
    )


class Settings(Structure):
    _fields_ = (
        *fields(c_int64, "seed budget"),
        ("horizon", c_int64),  # The turns that a simulation may begin.
        ("halving", c_int64),  # Whether the worse options of the root are dropped as the budget is spent.
        ("provable", c_int64),  # Whether a node stands for one position, so that endings can be proved.
        ("advisory", c_int64),  # Whether it is for a person's hint: see `search_bot.hint`.
        # Whether each simulation is followed by one from the public state, where the seat's own secrets are
        # drawn afresh too. The other seats then learn from those alone.
        ("with_public", c_int64),
        ("stop", Int32s),
    )


class Decision(Structure):
    """The decision at the root, among `count` option `values`."""

    _fields_ = (
        *fields(c_int64, "seat count"),
        ("values", Int32s),
        # Its secret group's log or else 0, and the seat's earlier picks in that group.
        *fields(c_int64, "log earlier_count"),
        ("earlier", Int32s),
        ("biases", Doubles),  # For each option, what the prior adds to its rank.
        ("key", c_int64),  # Its information-set key, which the loop works out.
    )


# What a search learns.


class Result(Structure):
    """How an option of the root turned out, for the seat that decides there. See `searcher.OptionStats`.

    `haste` is 1 over the number of decisions that it took, if the game ended within the turn, and else 0.
    """

    _fields_ = (*fields(c_double, "worth win draw fails stalls turns haste"),)


class Arm(Structure):
    """An option of the root. A sweep is one simulation of each arm that is still in the running."""

    _fields_ = (
        *fields(c_int64, "value proved"),
        *fields(Result, "latest mean"),
        *fields(c_double, "rank bias"),
        ("weight", c_double),  # The sum of the weights of the sweeps in `mean`.
        ("tie_break", c_double),  # Once all arms are proved: its total worth in random play.
        # In a secret group: its regret, its share of the present strategy, and the weighted sum of those.
        *fields(c_double, "regret share shares"),
    )


class Root(Structure):
    """The root's statistics. `order` lists the `live` arms, and then the `dropped` ones."""

    _fields_ = (
        ("arms", c_int64),
        ("order", Int32s),
        *fields(c_int64, "live dropped simulations sweep"),
        *fields(c_int64, "stage stages"),  # Of sequential halving.
        ("solved", c_int64),  # Whether every live arm is proved.
    )


class Node(Structure):
    """An information set: a decision, as the seat that makes it sees it. Its `count` edges follow it."""

    _fields_ = (
        # In the secret group that is open at the root, a seat keeps to one sampled pick for a whole sweep.
        ("probability", c_double),
        ("sweep", c_int64),
        ("best_proof", c_int64),  # The best of its edges' proofs so far.
        # What selection reads comes last, so that it shares cache lines with the edges.
        *fields(c_double, "total squares visits"),
        ("width", c_double),  # Of the confidence bound of an edge that has one visit.
        *fields(c_int64, "key proof"),
        ("last_visit", c_int64),  # A hash of the simulation, the turn and the chance events at that visit.
        *fields(c_int32, "count pick"),
    )


class Edge(Structure):
    """An option of a node. `total / visits` is its worth to the seat that decides."""

    _fields_ = (*fields(c_double, "visits total regret"), ("proof", c_int64))


NODE_BYTES, EDGE_BYTES = sizeof(Node), sizeof(Edge)


class Tree(Structure):
    """The nodes below the root, and a transposition table that finds them by key."""

    _fields_ = (
        ("memory", c_int64),  # The address of the nodes, each followed by its edges.
        *fields(c_int64, "nodes_used node_room edges_used edge_room"),
        ("table", Int32s),  # Each place holds 1 + the offset of a node in `memory`, or 0.
        ("places", c_int64),  # How many of them are in use. A power of two.
    )


class HistoryEntry(Structure):
    """How one option of one decision has turned out for one seat, in any position."""

    _fields_ = (("generation", c_int64), *fields(c_double, "visits total"))


class MoveHistory(Structure):
    """The prior's statistics."""

    _fields_ = (
        ("enabled", c_int64),
        ("entries", c_int64),
        ("generation", c_int64),  # Counts searches. An entry of an earlier one is taken to be empty.
        # For each seat, the sum of its payoffs and of their squares, over so many simulations.
        *fields(Doubles, "sums squares"),
        ("simulations", c_int64),
        # The present simulation's picks, each as an entry's index and a seat.
        ("picks", Int32s),
        ("pick_count", c_int64),
    )


# The scratch of one simulation.


class Rng(Structure):
    """The state of a `machine.generator.Generator`."""

    _fields_ = (("state", c_int64),)


class Position(Structure):
    """The game as the simulation has played it so far. `state` and `out` are as in `abi.py`."""

    _fields_ = (
        *fields(Int32s, "state out"),
        ("turns", c_int64),  # Begun since the root.
        ("seed", c_int64),  # The simulation's. Each turn's random numbers are derived from it.
        ("rng", Rng),
    )


class Step(Structure):
    """A decision that the simulation made in the tree. `probability` is 0 unless the pick was sampled."""

    _fields_ = (
        ("node", c_int64),  # Its address.
        *fields(c_int64, "pick seat turns chance_events"),
        *fields(c_double, "probability weight"),
    )


class Path(Structure):
    """The steps that backpropagation and proofs retrace."""

    _fields_ = (
        *fields(c_int64, "steps depth"),
        ("chance_events", c_int64),  # Draws and random picks so far. A proof cannot reach back past one.
    )


class Descent(Structure):
    """Where the walk down the tree has got to."""

    _fields_ = (
        ("public", c_int64),  # Whether it started from the public state.
        ("value", c_int64),  # The option to play next.
        ("own_picks", c_int64),  # The root seat's picks so far, up to and with the one at the root.
        ("in_root_group", c_int64),  # Whether the root's secret group is still open.
        *fields(c_int64, "decisions new_nodes returns_to_root left_tree"),
        ("mover", c_int64),  # The seat that last picked in the tree.
        ("cycled", c_int64),  # Whether that seat has brought the game back to where it was.
    )


class Outcome(Structure):
    """What the evaluator makes of a position."""

    _fields_ = (
        # For each seat, the payoff that it seeks and its chance of being among the winners.
        *fields(Doubles, "worth wins"),
        *fields(c_int64, "draw failed stalled"),
    )


class Search(Structure):
    """The loop's one argument. Only the functions that run a search or a simulation take all of it."""

    _fields_ = (
        ("game", Game),
        ("keys", Keys),
        ("payoffs", Payoffs),
        ("settings", Settings),
        ("decision", Decision),
        *fields(Determinizer, "private public"),
        ("root", Root),
        ("tree", Tree),
        ("prior", MoveHistory),
        ("guide", Guide),
        ("position", Position),
        ("path", Path),
        ("descent", Descent),
        ("outcome", Outcome),
        ("wins", Doubles),  # With no options at the root, the loop only adds up each seat's wins here.
    )
