"""The memory that Python shares with the referee's native code."""

from __future__ import annotations

from ctypes import Structure, c_int32, c_int64

from ruledsl.bots.search.records import Floats, Int32s, fields

OFFERED, TAKEN, FIRST, PRESENT, DRAWN, KEPT, FIRST_KEPT, EXPECTED, VARIANCE, USED, FIELDS = range(11)
"""A ledger's figures for one item, in one game.

`FIRST` is the turn in which the seat first took it. `KEPT` is drawn into a pile of its own.
`PRESENT` counts the decisions at which it lay among those on offer, whether the rules allowed it or not.
`EXPECTED` and `VARIANCE` are those of `DRAWN`, by the odds of each draw. `USED` is chosen from an own pile.
"""
NUMBERS = 256
"""Options that are numbers below this can be items, as can symbols."""
NOTHING = -1


class Symbol(Structure):
    """Only a card in a pile has an `item`. `base` is the index of the same card in the deck's first pile."""

    _fields_ = (*fields(c_int32, "item owner slot base kind kinds piles"),)


class Referee(Structure):
    _fields_ = (
        *fields(c_int64, "advance slots symbols symbol_count has_turns"),
        # For each instruction, where its row of `options` starts. A row has an item for each value.
        *fields(Int32s, "rows options"),
        *fields(c_int64, "seat denied given"),
        # A count, and then items. If there are any, the denial holds only while one of them is on offer too.
        ("dearer", Int32s),
        *fields(c_int64, "status turns pauses early_choices"),
        # The present pause's options. A strategy overwrites those that the engine gave.
        ("count", c_int64),
        *fields(Int32s, "values weights"),
        # The step before in the seat's present move, with the options that it did not take there.
        ("other_count", c_int64),
        *fields(Int32s, "others earlier"),
        # For each item, the last pause at which it was counted as offered, and as present.
        *fields(Int32s, "offered_at present_at"),
        # A count, then the cards that are present at this pause.
        ("present", Int32s),
        # While watching, for each card on offer and each that is present: how often that was barred, and not.
        ("pair_width", c_int64),
        ("pairs", Int32s),
        ("sizes", Int32s),
        *fields(Floats, "odds ledger"),
        ("opening", Int32s),  # The state as the first turn begins.
    )
