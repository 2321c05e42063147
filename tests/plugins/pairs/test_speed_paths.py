"""The faster ways give what the plain ones do."""

import numpy as np
import pytest
import scipy

import fastslow as fs
from fastslow_plugins.pairs import counting, tally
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


@pytest.mark.parametrize("most", [255, 256, 65_535, 65_536, 200_000])
def test_narrow_counters_never_overflow(monkeypatch, most):
    monkeypatch.setattr(tally, "BUFFER", 100)
    size = 2 * tally.CACHED
    keys = np.repeat([0, 17, 18, size - 1], [1000, most, 3, 256 * 3 // most])
    counter = tally.Tally(size, expected=size)
    for _ in range(2):
        counter.add(keys)
        counter.flush()
    total = tally.Tally.total([counter])
    wanted, counts = np.unique(keys[keys > 0], return_counts=True)
    assert total.keys[total.keys > 0].tolist() == wanted.tolist()
    assert total.counts[total.keys > 0].tolist() == (2 * counts).tolist()
