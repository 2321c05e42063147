import pandas as pd
import pytest

import fastslow as fs

CLEAN = """\
id,item,resp,rt
007,15-3,1,1250.5
007,0.05,0,856
Zoë,15-3,0,2300.25
Zoë,0.05,1,990.75
"""


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: fs.read_trials(write(content), **options)


@pytest.fixture
def clean():
    return CLEAN


@pytest.fixture
def frame():
    """What the clean file holds."""
    return pd.DataFrame(
        {
            "person": ["007", "007", "Zoë", "Zoë"],
            "item": ["15-3", "0.05", "15-3", "0.05"],
            "correct": [1, 0, 0, 1],
            "rt": [1250.5, 856, 2300.25, 990.75],
        }
    )


@pytest.fixture
def check_clean(frame):
    def check(trials):
        assert trials.frame.to_dict("list") == frame.to_dict("list")
        assert (trials.ledger.read, trials.ledger.used) == (4, 4)

    return check
