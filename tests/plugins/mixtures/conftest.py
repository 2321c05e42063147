import numpy as np
import pytest

import fastslow as fs
from fastslow.experiments import ExperimentScenario


@pytest.fixture(scope="session")
def draw():
    """Simulates a batch of experiments."""

    def simulate(model="mixture", replicates=1, seed=0, **design):
        scenario, rng = ExperimentScenario(**design), np.random.default_rng(seed)
        return fs.installed().model(model).simulate(scenario, rng, replicates)

    return simulate


@pytest.fixture(scope="session")
def run():
    """Runs a registered test."""
    return lambda name, times, **options: (
        fs.installed().test(name).with_options(**options).run(times)
    )
