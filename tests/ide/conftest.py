import pytest

from tests.ide.kit import FILES
from tests.play.samples import write


@pytest.fixture(scope="session")
def fair(tmp_path_factory):
    """No test writes here."""
    folder = tmp_path_factory.mktemp("foire d'été").resolve()
    write(folder, FILES)
    return folder
