"""The memory that Python shares with the native loop. Both sides take their layout from here."""

from __future__ import annotations

from ctypes import Structure, c_double, c_int32, c_int64, c_void_p

DEEPEST = 200
"""Decisions of one simulation that the tree takes part in. Positions can repeat, so there must be an end."""
MOST_NODES = 2**19
HABITS = 2**12
"""Room for the habits of one search. A power of two."""


class Int32s(c_void_p):
    """The address of an array, which the native loop indexes."""


class Int64s(c_void_p):
    pass


class Doubles(c_void_p):
    pass


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Node(Structure):
    """A decision, as the seat that makes it sees it."""

    _fields_ = (
        *_fields(c_int64, "key proof"),
        ("floor", c_int64),  # The best of its edges' proofs so far.
        ("moment", c_int64),  # When a walk last came by.
        *_fields(c_int32, "first count"),  # Its edges.
        *_fields(c_double, "visits total squares"),
        # In the secret group that is open at the root, a seat keeps to one pick for a whole sweep.
        *_fields(c_int32, "sweep pick"),
        ("odds", c_double),
    )


class Edge(Structure):
    """An option of a node. `total / visits` is its worth to the seat that decides."""

    _fields_ = (*_fields(c_double, "visits total regret"), ("proof", c_int64))


class Habit(Structure):
    """How one option of one decision has turned out for one seat, in any position."""

    _fields_ = (("stamp", c_int64), *_fields(c_double, "visits total"))


class Step(Structure):
    """A decision that the present simulation made in the tree. `odds` is 0 unless it was drawn by lot."""

    _fields_ = (*_fields(c_int64, "node edge seat turns lots"), *_fields(c_double, "odds weight"))


class Choice(Structure):
    """An option at the root. Means are over whole sweeps, with later ones weighing more."""

    _fields_ = (
        *_fields(c_int64, "value forced"),
        *_fields(c_double, "latest latest_win latest_draw latest_fail latest_stall latest_turns"),
        *_fields(c_double, "weight worth wins draws fails stalls turns"),
        ("hope", c_double),  # Once all are proved: how it fares in random play.
        *_fields(c_double, "regret share shares"),  # In a secret group: its mixed strategy, now and summed.
    )


class Job(Structure):
    """One search. It holds all that the loop needs."""

    _fields_ = (
        # The game: its functions, and `information_set_keys.KeyTables`.
        # When `racing`, simulations are short and keep habits.
        *_fields(c_int64, "advance options playout standing slots first_local players provable racing"),
        *_fields(Int32s, "visible decisions"),
        ("salts", Int64s),
        # What an ending is worth: `calibration.Survey`.
        *_fields(c_double, "neutral drawn broken patience scale par margin"),
        ("rivals", Doubles),
        # The position: `information_state.InformationState`.
        *_fields(Int32s, "known earlier values"),
        ("recipe", Int64s),
        *_fields(c_int64, "seat log earlier_count"),
        # A `wary` search is for a hint. With `decoys` it has the same without the seat's own secrets, and
        # rivals learn from that alone.
        ("decoy_known", Int32s),
        ("decoy_recipe", Int64s),
        *_fields(c_int64, "decoys wary"),
        # The order. With `halving`, the worse options are dropped as the budget is spent.
        # With no options to `count`, it only adds up in `totals` how often each seat wins.
        *_fields(c_int64, "seed budget horizon halving count"),
        ("stop", Int32s),
        # Progress. The first `living` choices in `order` are still in the running.
        *_fields(c_int64, "done sweep position living dropped stage stages"),
        *_fields(c_int64, "stamp edges_used nodes_used root_key settled"),
        # The present simulation. `lots` counts what was left to chance in the tree. `circling` is the
        # seat that came back to where it had been, or -1. It is `astray` if the seat's pick was not on offer.
        *_fields(c_int64, "depth turns lots proof circling draw decoy astray stalled"),
        # Its walk: the next pick; counts of the seat's picks at the root, fresh nodes and returns to the
        # root; whether it is past the tree; who last picked; whether the root's secret group is open.
        *_fields(c_int64, "value own fresh repeats leaving mover opening noted"),
        # Room to work in. The `directory` is a hash table of so many `places`, a power of two. An entry
        # is a node's index plus MOST_NODES times the `stamp` of the search that it belongs to.
        *_fields(c_int64, "choices nodes edges steps habits places edge_room"),
        *_fields(Int32s, "state out pool order trail"),
        *_fields(Int64s, "luck scores directory"),
        *_fields(Doubles, "worth wins totals sums squares"),
    )
