"""The sorts in blocks give what NumPy's plain ones do."""

import numpy as np
import pytest

from fastslow.base import parallel, sorting


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for module in (parallel, sorting):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 64)
    monkeypatch.setattr(sorting, "WORTH_HALVING", 100)


@pytest.mark.parametrize("size", [0, 1, 64, 1000])
@pytest.mark.parametrize("top", [1, 20, 10**6, 2**62])
def test_orders_and_counts(size, top):
    keys = np.random.default_rng(size).integers(top, size=size)
    order, ordered = sorting.sort_with_order(keys)
    assert order.tolist() == np.argsort(keys, stable=True).tolist()
    assert ordered.tolist() == sorted(keys)
    found = sorting.count_distinct(np.array_split(keys, 5))
    np.testing.assert_array_equal(found, np.unique(keys, return_counts=True))
    blocks = [ordered[block] for block in sorting.whole_runs(ordered)]
    assert np.concatenate(blocks).tolist() == ordered.tolist()
    assert sum(len(set(block)) for block in blocks) == len(set(keys))
