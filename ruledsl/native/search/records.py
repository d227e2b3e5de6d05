"""The memory that Python shares with the native loop. Both sides take their layout from here."""

from __future__ import annotations

from ctypes import Structure, c_double, c_int32, c_int64, c_void_p

DEEPEST = 200
"""Decisions of one simulation that the tree takes part in. Positions can repeat, so there must be an end."""


class Int32s(c_void_p):
    """The address of an array, which the native loop indexes."""


class Int64s(c_void_p):
    pass


class Doubles(c_void_p):
    pass


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Node(Structure):
    """A decision, as the seat that makes it sees it. It is in use if its `stamp` is the job's."""

    _fields_ = (
        *_fields(c_int64, "key stamp proof"),
        *_fields(c_int32, "first count"),  # Its edges.
        *_fields(c_double, "visits total squares"),
        # In the secret group that is open at the root, a seat keeps to one pick for a whole sweep.
        *_fields(c_int32, "sweep pick"),
        ("odds", c_double),
    )


class Edge(Structure):
    """An option of a node. `total / visits` is its worth to the seat that decides."""

    _fields_ = (*_fields(c_double, "visits total regret"), ("proof", c_int64))


class Step(Structure):
    """A decision that the present simulation made in the tree. `odds` is 0 unless it was drawn by lot."""

    _fields_ = (*_fields(c_int64, "node edge seat turns lots"), *_fields(c_double, "odds weight"))


class Choice(Structure):
    """An option at the root. Sums are over whole sweeps, with later ones weighing more."""

    _fields_ = (
        *_fields(c_int64, "value forced"),
        *_fields(c_double, "latest latest_win latest_draw"),
        *_fields(c_double, "weight worth wins draws"),
        *_fields(c_double, "regret share shares"),  # In a secret group: its mixed strategy, now and summed.
    )


class Job(Structure):
    """One search. It holds all that the loop needs, so a search can be run a few simulations at a time."""

    _fields_ = (
        # The game: its functions, and `sight.Sight`.
        *_fields(c_int64, "advance options playout standing slots first_local players provable"),
        *_fields(Int32s, "sight veils"),
        ("salts", Int64s),
        # What an ending is worth: `survey.Survey`.
        *_fields(c_double, "neutral drawn patience scale par margin"),
        ("rivals", Doubles),
        # The position: `knowledge.Knowledge`.
        *_fields(Int32s, "known earlier values"),
        ("recipe", Int64s),
        *_fields(c_int64, "seat log earlier_count"),
        # The order. With `halving`, the worse options are dropped as the budget is spent.
        # With no options to `count`, it only adds up in `totals` how often each seat wins.
        *_fields(c_int64, "seed budget until horizon halving count"),
        ("stop", Int32s),
        # Progress. The first `living` choices are still in the running.
        *_fields(c_int64, "done sweep position living stage stages stamp edges_used nodes_used"),
        # The present simulation. `lots` counts what was left to chance in the tree.
        *_fields(c_int64, "depth turns lots proof"),
        # Room to work in. `node_room` is a power of two.
        *_fields(c_int64, "choices nodes edges steps node_room edge_room"),
        *_fields(Int32s, "state out pool"),
        *_fields(Int64s, "luck scores"),
        *_fields(Doubles, "worth wins totals"),
        ("tuning", Doubles),
    )
