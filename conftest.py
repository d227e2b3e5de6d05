"""For `tests/` and for the bundled games' own tests in `games/`."""

import gc
import os
import re

import pytest

from ruledsl.project import programs

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_ROOM_FOR_THE_SHELF = 300_000
_SHAPING_CODE = (
    "ruledsl.limits",
    "ruledsl.compiler",
    "ruledsl.machine",
    "ruledsl.native.codegen",
    "ruledsl.native.runtime.jit",
    "ruledsl.native.runtime.engine",
    "ruledsl.bots.search",
)

# As on the command line. The workers have a core each, and OpenBLAS's own threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="Also run the cases in tests/thorough.txt.")


def pytest_collection_modifyitems(config, items):
    """A test that is asked for by its name always runs."""
    if not config.getoption("thorough") and not any("::" in each for each in config.args):
        lines = (config.rootpath / "tests/thorough.txt").read_text("utf-8").splitlines()
        is_thorough = re.compile("|".join(line for line in lines if line and line[0] != "#")).match
        config.hook.pytest_deselected(items=[each for each in items if is_thorough(each.nodeid)])
        items[:] = [each for each in items if not is_thorough(each.nodeid)]


def pytest_configure():
    """The collector would otherwise keep searching every compiled game."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    programs.ROOM = _ROOM_FOR_THE_SHELF


def pytest_collection_finish():
    """The modules and the tests themselves stay to the end."""
    gc.freeze()


@pytest.fixture
def monkeypatch(monkeypatch):
    """Tests share compiled games. One that changes how they are compiled has its own from then on."""
    plain = monkeypatch.setattr

    def setattr(target, *rest, **options):
        plain(target, *rest, **options)
        module = getattr(target, "__module__", None) or getattr(target, "__name__", target)
        if isinstance(module, str) and module.startswith(_SHAPING_CODE):
            plain(programs, "_recent", {})

    monkeypatch.setattr = setattr
    return monkeypatch
