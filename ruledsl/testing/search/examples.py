"""Has Hypothesis make choices for a search that has its own shrinker and failure database."""

from __future__ import annotations

from collections.abc import Callable

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

from ruledsl.testing.ranges import Below


class _Escape(BaseException):
    """Carries an exception past Hypothesis, which would take it for a failing example and play it again."""


def run_examples(example: Callable[[Below], float], count: int, seed: int) -> None:
    """Calls `example` up to `count` times, steering toward the choices for which it returns the most.

    The choices that it asks for must depend on its earlier choices alone.
    """
    bit = st.booleans()

    # A composite's `draw` takes a fraction of the time that `st.data()` does.
    @st.composite
    def scores(draw: st.DrawFn) -> float:
        def below(bound: int) -> int:
            # Hypothesis mixes into its integers the constants of whatever modules happen to be imported,
            # and keeps a list of them in the current folder. Bits depend on the seed alone.
            value = 0
            for place in reversed(range((bound - 1).bit_length())):
                if value | 1 << place < bound and draw(bit):
                    value |= 1 << place
            return value

        try:
            return example(below)
        except hypothesis.errors.HypothesisException:
            raise
        except Exception as error:
            raise _Escape(error) from None

    # Everything is stated, so that no profile, such as the one that turns itself on in CI, changes a run.
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        derandomize=False,
        deadline=None,
        phases=(Phase.generate, Phase.target),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        backend="hypothesis",
    )
    @hypothesis.given(scores())
    def one(score: float) -> None:
        hypothesis.target(score)

    try:
        one()
    except _Escape as escape:
        raise escape.args[0] from None
