import gc

import pytest


@pytest.fixture(scope="module", autouse=True)
def seldom_collecting():
    """The corpus keeps a hundred compiled games alive, which the collector would keep searching."""
    before = gc.get_threshold()
    gc.set_threshold(200_000)
    yield
    gc.set_threshold(*before)
