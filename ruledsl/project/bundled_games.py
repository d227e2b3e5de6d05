"""The bundled games."""

from __future__ import annotations

from functools import cache
from pathlib import Path

SUFFIX = ".rules"


@cache
def folder() -> Path:
    """`games/` at the top of a checkout, or else the copy of it inside the installed package."""
    package = Path(__file__).resolve().parent.parent
    checkout = package.parent / "games"
    if (package.parent / "pyproject.toml").is_file() and checkout.is_dir():
        return checkout.resolve()
    return package / "bundled"


def games() -> list[str]:
    return rule_files(folder())


def variants(game: str) -> list[str]:
    return rule_files(folder() / game)


def rule_files(place: Path) -> list[str]:
    """The names, without their suffix, of the rule files in a folder."""
    try:
        return sorted(path.stem for path in place.iterdir() if path.suffix == SUFFIX)
    except (OSError, ValueError):
        return []
