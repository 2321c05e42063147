import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fastslow as fs

ADVANTAGE = """
name: advantage
person: [speed, ability]
item: [intensity, difficulty]
shared: [advantage, by_kind]
covariates: [kind]
nodes:
  - {outcome: fast, logit: speed - intensity}
  - {outcome: correct, logit: ability - difficulty + fast*(advantage + by_kind*kind)}
"""


def made_up(persons=400, items=10, seed=1, *, effects=(0, 0), by_kind=0, gap=0.6, extra=0):
    """Logistic items and lognormal times. Country B is `gap` abler, and odd items are of kind 1.

    `effects` are the countries' fast minus slow accuracy. `extra` gives a further logit from the
    columns, the ability and whether the response is fast.
    """
    rng = np.random.default_rng(seed)
    person, item = np.indices((persons, items)).reshape(2, -1)
    group, kind = person % 2, item % 2
    ability, speed = rng.multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]], persons).T[:, person]
    ability = ability + gap * group
    log_time = 2 + 0.03 * item - 0.3 * speed + rng.normal(0, 0.45, len(item))
    frame = pd.DataFrame({"person": person, "item": item, "rt": np.exp(log_time), "kind": kind})
    frame["country"] = np.array(["A", "B"])[group]
    fast = (frame["rt"] < frame.groupby("item")["rt"].transform("median")).to_numpy()
    logit = ability - np.linspace(-1.5, 1.8, items)[item]
    logit = logit + fast * (np.array(effects)[group] + by_kind * kind)
    logit = logit + (extra and extra(frame, ability, fast))
    return frame.assign(correct=1 * (rng.random(len(item)) < expit(logit)))


@pytest.fixture(scope="session")
def test_data():
    return made_up


@pytest.fixture(scope="session")
def advantage(tmp_path_factory):
    path = tmp_path_factory.mktemp("specs") / "advantage.yaml"
    path.write_text(ADVANTAGE)
    return path


@pytest.fixture(scope="session")
def judge():
    """Runs a test on a fit that is already made."""
    return lambda name, fit: fs.installed().test(name).run(fit.data, [fit])


@pytest.fixture(scope="session")
def by_brute_force():
    def integrate(frame, mean, covariance, log_density):
        """A person's log-likelihood and posterior means, on a plain grid in two dimensions."""
        z = np.stack(np.meshgrid(*[np.linspace(-6, 6, 61)] * 2)).reshape(2, -1)
        theta = np.reshape(mean, (2, 1)) + np.linalg.cholesky(covariance) @ z
        prior = np.exp(-(z**2).sum(axis=0) / 2)
        weights = np.exp(log_density(frame, *theta[:, :, None]).sum(axis=1)) * prior / prior.sum()
        return np.log(weights.sum()), theta @ weights / weights.sum()

    return integrate
