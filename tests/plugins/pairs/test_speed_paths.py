"""The faster ways give what the plain ones do."""

import numpy as np
import pytest
import scipy

import fastslow as fs
from fastslow_plugins.pairs import counting
from fastslow_plugins.pairs.chi_squared import upper_tail


def test_the_tail_of_chi_squared_is_scipys():
    rng = np.random.default_rng(0)
    df, statistic = rng.integers(1, 16, 5000), rng.lognormal(1, 2.5, 5000).clip(max=1300)
    statistic[:3] = 0, np.nan, np.inf
    wanted = scipy.special.chdtrc(df, statistic)
    np.testing.assert_allclose(upper_tail(df, statistic), wanted, rtol=1e-11)


def test_the_cross_product_counts_as_the_sessions_do(monkeypatch):
    frame = fs.simulate("tree", persons=5000, items=70, seed=1).frame
    trials = fs.Trials(frame.sample(frac=0.6, random_state=1))
    dense = fs.PairTables.from_trials(trials, deadline=20)
    monkeypatch.setattr(counting, "DENSE", 2)
    assert dense.to_frame().equals(fs.PairTables.from_trials(trials, deadline=20).to_frame())


def test_too_many_pairs_are_refused_before_they_are_counted():
    with pytest.raises(fs.DataError, match=r"5,000 items in a day.*limit of 3,000,000 pairs"):
        fs.survey(fs.simulate("cim", persons=2, items=5000, seed=1), deadline=20)
