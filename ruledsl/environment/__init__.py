"""Any game as a PettingZoo environment. PettingZoo is an optional extra, which only `aec` imports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.project.game import Game

if TYPE_CHECKING:
    from ruledsl.environment.aec import Environment


def aec_env(
    game: Game, *, max_turns: int = limits.DEFAULT_MAX_TURNS, render_mode: str | None = None
) -> Environment:
    """The game under PettingZoo's AEC API. See docs/pettingzoo.md."""
    try:
        import pettingzoo  # noqa: F401
    except ImportError:
        raise RuledslError(
            "aec_env needs PettingZoo, which is not installed. It comes with ruledsl's 'pettingzoo' extra, "
            "or with: pip install pettingzoo"
        ) from None
    from ruledsl.environment.aec import Environment

    return Environment(game, max_turns, render_mode)
