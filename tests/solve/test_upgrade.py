import os
import subprocess
import sys

MODULE = """
from typing import NamedTuple
from ruledsl.native.runtime.kernels import kernel

class {name}(NamedTuple):
    size: int

@kernel
def doubled(given):
    return 2 * given.size

def main():
    print(doubled({name}(21)))
"""


def test_a_kernel_cached_by_an_earlier_version_is_not_read(tmp_path):
    """numba's index names the types of the arguments, and pip leaves it behind in an upgrade."""
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    for name in ("Earlier", "Later"):
        (tmp_path / "upgraded.py").write_text(MODULE.format(name=name))
        command = [sys.executable, "-B", "-c", "import upgraded; upgraded.main()"]
        ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert ran.stdout == "42\n", ran.stderr
