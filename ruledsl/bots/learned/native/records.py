"""The memory that Python shares with the learner's native code. Both sides take their layout from here."""

from __future__ import annotations

from ctypes import Structure, c_double, c_float, c_int32, c_int64

from ruledsl import limits
from ruledsl.bots.search.records import Floats, Int32s, Int64s, Keys, Rng, fields

WIDTH = 64
"""The units in each layer, and so the numbers in each row of weights."""
LANES = 16
"""States are padded to a multiple of this many slots, and compared so many at a time."""
ROW_BITS = 17
"""An entry of the dictionary is a feature's key, with its row in this many of the lowest bits."""
MOST_ROWS = 60_000

# The rows that every network has. Those of features follow.
HIDDEN = 0
GATE = HIDDEN + WIDTH
HIDDEN_BIAS = GATE + WIDTH
GATE_BIAS = HIDDEN_BIAS + 1
MARGIN_HEAD = GATE_BIAS + 1
RESULT_HEADS = MARGIN_HEAD + 1
"""One for each seat, starting with the one that decides."""
FIXED_ROWS = RESULT_HEADS + limits.PLAYERS

STATE_FEATURES, OPTION_FEATURES = 1024, 192
"""The most that are kept of each."""
EXTRA_LEAVES, STEPS = 192, 4
"""A move is followed through so many decisions. The options of each share so many leaves evenly."""
PC_AT, VALUE_AT, NEXT_AT, WAYS_AT, ROOM_AT, PATH_WIDTH = range(6)
"""A step of `Actor.path`: the decision, the option's value, the index of the next option, how many options
are followed, and the leaves that each may have."""
PROBES = STEPS + 2
"""The states that are worked out for one leaf: its steps, the start of a rival's turn, and their reply."""
MISSES = 1024
"""The most unknown features that one game reports."""

IGNORED, NUMBER, PLACE, CHOICE, BITS, COPIES, DEPTH, SIZE = range(8)
"""How a slot is read: not at all, as an amount, a numbered space, one of several values, a set, the copies of
a card in a pile, the card at some depth of a stack, or a pile's size."""
RANDOM = -1
"""In `Games.seats`. From 0 on it is a strategy, and from `POLICY` on the address of an `Actor`."""
POLICY = 2**12

INSERT, ASSESS, PLAY, MEASURE, GRADIENT, STEP = range(6)
"""What the entry point can be asked for."""


# What a game's state means. `tables.py` fills these in.


class Slot(Structure):
    _fields_ = (
        ("key", c_int64),  # Names this very slot, or for cards their pile. The owner's seat is left out.
        ("pooled", c_int64),  # Names it along with the same property of other things.
        *fields(c_int32, "reading owner"),  # `owner` is a seat, or -1.
        ("thing", c_int32),  # What has the property, or the card; or -1.
        ("deck", c_int32),  # For cards and their properties; or -1.
    )


class Thing(Structure):
    """A symbol, or a numbered space. Its traits and its related slots run on to those of the next."""

    _fields_ = (
        ("key", c_int64),
        ("place", c_int64),  # For a card, the key of its pile.
        *fields(c_int32, "owner traits brief related"),  # Its brief traits, for use in piles, end at `brief`.
    )


class Trait(Structure):
    """Something that never changes about a thing, such as a field."""

    _fields_ = (("key", c_int64), ("value", c_double))


class Related(Structure):
    """A property of a thing or of one near it. `key` names the property and how the two lie."""

    _fields_ = (*fields(c_int64, "key slot"),)


class Site(Structure):
    """An instruction. A decision has one `key` wherever it is written out, and an `instance` for each."""

    _fields_ = (*fields(c_int64, "key instance"), *fields(c_int32, "reading call_size"))


class Deck(Structure):
    """As in `machine.layout.Deck`, with 0 for None. Its piles begin at index `pile`."""

    _fields_ = (*fields(c_int64, "counts present sizes known fixed mingled kinds total thing pile piles"),)


class Pile(Structure):
    _fields_ = (*fields(c_int64, "key owner viewers order seen home"),)


class Tables(Structure):
    _fields_ = (
        *fields(c_int64, "slots things traits related sites decks piles"),  # Addresses.
        *fields(c_int64, "players deck_count symbols"),
        *fields(c_int64, "first_space space_count"),  # Of a numbered board. Its things follow the symbols.
        *fields(c_int64, "declared padded"),  # Where the declared state ends, and the size of a buffer.
        ("baseline", Int32s),  # The state that has no features.
        ("keep", Int32s),  # For each seat, a mask over the state. The rest is taken from the baseline.
        ("shown", Int32s),  # A count, then each secret slot that can be shown and the slot that says to whom.
        ("carried", Int32s),  # A count, then the slots of the properties of cards.
        *fields(c_int64, "advance preferred gauges"),  # The game's native functions, as in `abi.py`.
        ("gauge_keys", Int64s),
        # The first gauges are the table's, the next each player's. The rest only serve as measures.
        *fields(c_int64, "common_gauges seen_gauges gauge_count"),
        ("gauge_work", c_int64),  # The steps that working them out counts as.
        ("contested", c_int64),  # Whether a move is told by what it does to a rival's gauges too.
        ("tactical", c_int64),  # Whether it is told by the replies that would win at once.
        ("menus", Int32s),  # For each instruction, whether its choice goes among the recent ones.
        ("payoffs", c_int64),  # Their first slot, or 0.
    )


# What has been learned.


class Network(Structure):
    _fields_ = (
        *fields(Floats, "weights scales"),  # A row of weights, and a factor for the feature's values.
        ("dictionary", Int64s),  # Finds a feature's row, by open addressing.
        ("mask", c_int64),
        ("sharpness", c_double),  # Multiplies the options' scores.
        ("rare", c_double),  # An option with less than this part of the greatest chance is never picked.
    )


class Feature(Structure):
    _fields_ = (("row", c_int32), ("value", c_float))


class Sample(Structure):
    """One decision. A leaf is an option, or one way to carry on an option that changes nothing by itself.

    The features of leaf `i` lie from `ends[2 * i]` to `ends[2 * i + 2]`, and `ends[2 * i + 1]` is its option.
    Those of the position come first.
    """

    _fields_ = (
        ("features", c_int64),
        ("ends", Int32s),
        ("values", Floats),  # For each head from `MARGIN_HEAD` on: its estimate, and later its target.
        ("gains", Floats),  # For each leaf, what it gains by `Actor.worths`.
        *fields(c_int32, "gate options leaves pick seat turns"),
        *fields(c_float, "chance potential advantage outcome"),  # The outcome is the final lead.
    )


class Pass(Structure):
    """Room for the forward pass of one sample, and what it gives."""

    _fields_ = (
        *fields(Floats, "layers values"),
        *fields(Floats, "embeddings scores shares"),  # For each leaf.
        ("chances", Floats),  # For each option.
        ("norm", c_double),
    )


class Sink(Structure):
    """Where features are written. Those from `start` on are merged if they are alike, up to `stop`."""

    _fields_ = (
        *fields(c_int64, "features count start stop"),
        ("places", Int32s),  # For each row, where it was last written.
        ("misses", Int64s),  # Keys that have no row.
        *fields(c_int64, "miss_count miss_room work"),
        ("dictionary", Int64s),
        ("mask", c_int64),
    )


class Actor(Structure):
    """A policy with the room that one thread needs to run it."""

    _fields_ = (
        ("tables", Tables),
        ("network", Network),
        ("keys", Keys),  # Its `copy` is the blinded state.
        ("sink", Sink),
        ("forward", Pass),
        ("sample", Sample),  # The latest. The next is written after it if games are being recorded.
        *fields(Int32s, "after probed"),  # For each of `PROBES`, room for a state and its `out`.
        ("path", Int32s),  # The move that is being followed.
        ("unplaced", Int32s),  # As the decks' counts: cards that a player is known to have in some pile.
        *fields(Int64s, "gauges_before gauges_after rivals_before"),  # The rival is the next seat.
        ("worths", Floats),  # Of a unit of each gauge, as `tutor.py` has them.
        ("recent", Int32s),  # See `search/recent_choices.py`.
        ("seat", c_int64),
        *fields(Int32s, "state out"),  # For ASSESS: a state at a decision, and its options.
    )


class Rewards(Structure):
    _fields_ = (
        ("results", Floats),  # By the mask of winners and then the seat. Unused if there are payoffs.
        *fields(c_double, "payoff_mean payoff_scale"),
        ("measure", c_int64),  # The gauge that says who is ahead, or -1.
        ("sides", Floats),  # For each seat, the weight of each seat's gauges in its leads.
        *fields(c_double, "lead_scale shaping discount trace"),
        ("impatient", c_int64),  # Whether delay tends to the result of an unfinished game, and not to 0.
        *fields(Floats, "first_worths last_worths"),  # `Actor.worths` goes from the one to the other,
        ("turns", c_double),  # in so many turns.
    )


class Ending(Structure):
    """How one game went. `work` counts steps, so that a budget is the same on every machine."""

    _fields_ = (*fields(c_int64, "status winners turns decisions work"),)


class Games(Structure):
    """A run of games by their indices. It stops early, with `next` short of `end`, if room runs out."""

    _fields_ = (
        *fields(c_int64, "run next end max_turns played"),
        *fields(c_int64, "advance preferred counters players slots"),
        *fields(Int32s, "initial state out stop recent menus"),
        *fields(Int64s, "seats streams"),
        ("endings", c_int64),
        ("kept", Int32s),  # A count, then slots whose values at the end of each game go to `finals`.
        ("finals", Int64s),  # If there is a recorder, every seat's gauges follow them.
        ("final_width", c_int64),
        ("recorder", c_int64),  # The `Actor` whose decisions are kept as samples, or 0.
        *fields(c_int64, "samples sample_count sample_room max_decisions"),
        *fields(c_int64, "features feature_room"),
        ("ends", Int32s),
        ("end_room", c_int64),
        *fields(Floats, "values leads"),  # For each sample, a number for each head, and for each gauge.
        ("rewards", Rewards),
        ("rng", Rng),
    )


class Shard(Structure):
    """One of a fixed number of parts of a minibatch, whose gradients are added in order."""

    _fields_ = (
        ("network", Network),
        ("forward", Pass),
        *fields(c_int64, "samples count heads"),
        ("gradient", Floats),
        *fields(Int32s, "marked touched"),  # Whether each row has a gradient, and a list of those that have.
        ("touched_count", c_int64),
        *fields(c_double, "clip entropy barrier value_weight attraction"),
        # The tutor's pull, and the score that it gives a unit of gain.
        *fields(c_double, "tutoring keenness"),
        # Sums over the samples: of the advantage times how far the pick departs from the tutor, and of the
        # variance of that departure.
        *fields(c_double, "vindication departure"),
        ("magnet", Network),  # A slow average of the network, which the policy is drawn towards.
        ("magnet_pass", Pass),
    )


class Optimiser(Structure):
    """Adam, on the rows that have a gradient."""

    _fields_ = (
        *fields(c_int64, "shards shard_count"),
        *fields(Floats, "weights momenta squares"),
        ("ages", Floats),  # For each row, the two running weights that correct Adam's bias.
        *fields(c_double, "rate epsilon"),
    )


class Census(Structure):
    """For INSERT, the `keys` of rows. For MEASURE, each row's uses and sum of squares over some samples."""

    _fields_ = (
        ("network", Network),
        ("keys", Int64s),
        *fields(c_int64, "first stop samples"),
        *fields(Floats, "uses squares"),
    )
