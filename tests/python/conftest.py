import os
import subprocess
import sys
from pathlib import Path

import gpushim
import pytest

SIMULATOR = f"{gpushim.get_library_dir()}/gpushim/sim"
COUNTS = pytest.StashKey()


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new process that finds the simulator as its driver, and gives all that it prints."""

    def run(script, *launcher, **variables):
        (tmp_path / "script.py").write_text(script)
        path = os.pathsep.join(map(str, [os.getenv("PYTHONPATH", "."), Path(__file__).absolute().parent]))
        usual = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": path,
            "LD_LIBRARY_PATH": SIMULATOR,
            "GPUSHIM_THREADS": "2",
        }
        answer = subprocess.run(
            [*launcher, sys.executable, "-B", "script.py"],
            cwd=tmp_path,
            env=usual | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        assert answer.returncode == 0, answer.stdout
        return answer.stdout

    return run


def pytest_terminal_summary(terminalreporter, config):
    kinds = [["passed"], ["failed", "error"], ["skipped"]]
    config.stash[COUNTS] = [
        sum(len(terminalreporter.stats.get(name, [])) for name in names) for names in kinds
    ]


def pytest_unconfigure(config):
    """The last line is the one that tests/run.sh reads."""
    if COUNTS in config.stash:
        print("python: {} passed, {} failed, {} skipped".format(*config.stash[COUNTS]))
