"""Each item's observed shares of fast and right responses, beside those that a fit expects."""

import itertools

import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.fit import WholeFit
from fastslow_plugins.whole_tests.marginal import MarginalFit

SHARES = ("fast", "right if fast", "right if slow")
#: Simulation goes on until an item has this many responses, but for at most this many rounds.
ENOUGH, MOST_ROUNDS = 2000, 8


def fitted_shares(fit: WholeFit, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each item and each of `SHARES`."""
    data = fit.data
    observed = data.counts()
    if isinstance(fit, MarginalFit):
        expected = _integrated(fit)
    else:
        rounds = min(MOST_ROUNDS, -(-ENOUGH * len(data.items) // len(data.item)))
        expected = np.sum([fit.simulate(rng).counts() for _ in range(rounds)], axis=0)
    return pd.DataFrame(
        {
            "item": np.tile(data.items, len(SHARES)),
            "share": np.repeat(SHARES, len(data.items)),
            "observed": _shares(observed),
            "fitted": _shares(expected),
        }
    )


def _integrated(fit: MarginalFit) -> Floats:
    """The categories' chances by item, by Gauss-Hermite quadrature."""
    spec = fit.model.spec
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    places = np.array(list(itertools.product(range(len(nodes)), repeat=len(spec.person))))
    theta = fit.cholesky @ nodes[places].T
    values = dict(zip(spec.person, theta[:, None], strict=True))
    values |= dict(zip(spec.item, fit.values[:, :, None], strict=True))
    chances = fit.model.probabilities(values, (len(fit.data.items), len(places)))
    return np.asarray(chances @ weights[places].prod(axis=1))


def _shares(counts: Floats) -> Floats:
    fast_wrong, slow_wrong, slow_right, fast_right = counts
    fast, slow = fast_wrong + fast_right, slow_wrong + slow_right
    with np.errstate(invalid="ignore"):
        return np.concatenate([fast / (fast + slow), fast_right / fast, slow_right / slow])
