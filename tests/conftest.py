import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the tests' place indexes out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MALGIL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def _need(found, reason):
    """CI has everything, so there a missing thing is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data beside the checkout."""
    folder = ROOT.parent / "shared"
    _need((folder / "data").is_dir(), "needs the evaluation data in ../shared")
    return folder


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs: $KALDI_BIN, or where PATH has them."""
    program = shutil.which("lattice-copy", path=os.environ.get("KALDI_BIN"))
    _need(program, "needs Kaldi's programs on PATH or in $KALDI_BIN")
    return Path(program).parent


@pytest.fixture(scope="session")
def malgil():
    """Run the command as a user would. It must succeed unless `check=False`."""

    def run(*arguments, stdin="", check=True, **options):
        command = [sys.executable, "-m", "malgil.adapters.cli", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def parser():
    """The default Korean pipeline."""
    from malgil.adapters.api import load

    return load()
