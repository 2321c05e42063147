import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fastslow as fs


@pytest.fixture
def wide(shared):
    def read(name, **options):
        path = shared / "data" / f"{name}.csv"
        return fs.read_trials(path, correct="Y{item}", rt="RT{item}", **options)

    return read


@pytest.fixture(scope="session")
def lognormal():
    """Times whose log has an SD of 0.4 about 2 + item/10 - speed, and Rasch accuracy."""

    def make(persons=400, items=8, seed=0):
        rng = np.random.default_rng(seed)
        person, item = np.indices((persons, items)).reshape(2, -1)
        ability, speed = rng.standard_normal((2, persons))[:, person]
        rt = rng.lognormal(2 + item / 10 - 0.3 * speed, 0.4)
        correct = rng.random(len(rt)) < expit(ability + 1 - 2 * item / items)
        return pd.DataFrame({"person": person, "item": item, "correct": correct * 1, "rt": rt})

    return make
