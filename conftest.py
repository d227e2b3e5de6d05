"""For `tests/` and for the bundled games' own tests in `games/`."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def pytest_configure():
    """As on the command line: the collector would otherwise keep searching every compiled game."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
