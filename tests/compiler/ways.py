"""Makes the compiler inline or call, whatever the size of the game."""

import random
from contextlib import contextmanager

import pytest

from ruledsl.compiler.layout import inlining
from ruledsl.compiler.lower import events, routines
from ruledsl.compiler.typed.values import Typed
from ruledsl.project import programs

_NEVER = 10**9


@contextmanager
def _patched():
    """No program that was compiled another way is used meanwhile, and none of these is used afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(programs, "_recent", {})
        yield patch


@contextmanager
def inlined():
    with _patched() as patch:
        patch.setattr(inlining, "SMALL_GAME", _NEVER)
        patch.setattr(inlining, "DEEPEST", _NEVER)
        patch.setattr(routines, "DEEPEST", _NEVER)
        patch.setattr(events, "_WORTH_A_SWITCH", _NEVER)
        yield


@contextmanager
def inlined_if_small():
    """A large game keeps its calls. It would take seconds to write out, or for ever if it recurses."""
    with _patched() as patch:
        patch.setattr(events, "_WORTH_A_SWITCH", _NEVER)
        yield


@contextmanager
def called(share=1.0):
    """Calls what a large game would, and this share of the other routines and functions."""
    chooser, needed, applied = random.Random(0), inlining._called, inlining._applied

    def calls(graph, order, sizes, pinned):
        others = {each for each in graph if each not in pinned and chooser.random() < share}
        return needed(graph, order, sizes, pinned) | others

    def applies(summaries, users):
        values = (each for each in summaries.functions if isinstance(each.body, Typed))
        return applied(summaries, users) | {each for each in values if chooser.random() < share}

    with _patched() as patch:
        patch.setattr(inlining, "SMALL_GAME", 0)
        patch.setattr(inlining, "_called", calls)
        patch.setattr(inlining, "_applied", applies)
        patch.setattr(events, "_WORTH_A_SWITCH", 1)
        yield
