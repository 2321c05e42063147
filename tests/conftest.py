import textwrap
from pathlib import Path

import platformdirs
import pytest
from click.testing import CliRunner

import fastslow as fs
from fastslow.cli import main

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which is not part of the project."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("needs the outside data and reference values in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Derivations are cached apart from the user's, so that the tests really derive them."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr(platformdirs, "user_cache_path", lambda name: folder)
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder


@pytest.fixture
def spec_file(tmp_path):
    def write(text, name="mine.yaml"):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def chess_trials(shared):
    return fs.read_trials(shared / "data" / "chess.csv", missing={"correct": [9], "rt": [10000]})


@pytest.fixture
def command():
    """Runs the command line in this process."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
