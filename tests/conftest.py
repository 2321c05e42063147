from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which is not part of the project."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("needs the outside data and reference values in ../shared")
    return SHARED
