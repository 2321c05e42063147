import attrs
import numpy as np
import pytest

import fastslow as fs
from fastslow_plugins.whole_tests import patterns


@pytest.fixture(scope="module")
def bank(responses, keep):
    """Persons who met from none to all of the items, in no order."""
    data, rng = responses("tree", 900, 26, correlation=0.4), np.random.default_rng(0)
    share = rng.choice([0, 0.05, 0.15, 0.3, 1], 900)
    return keep(data, rng.permutation(np.flatnonzero(rng.random(23_400) < share[data.person])))


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("3p2i", "marginal"),
        ("cim-2pl", "marginal"),
        ("cdm", "marginal"),
        ("2p3i", "conditional"),
        ("3p2i", "conditional"),
    ],
)
def test_lists_of_responses_give_what_matrices_give(name, estimator, bank, monkeypatch):
    found = []
    for share, panels in ((0, 1), (0.6, 6)):
        monkeypatch.setattr(patterns, "SPARSE", share)
        assert len(patterns.Patterns.of(bank, 1).panels) == panels
        fit = fs.fit(bank, name, estimator=estimator)
        tables = (fit.items(), fit.persons(), fit.population())
        numbers = [table[["estimate", "se"]].to_numpy(float).ravel() for table in tables]
        found.append(np.concatenate([fit.loglik, fit.reliability()["reliability"], *numbers]))
    assert np.allclose(*found, rtol=0, atol=3e-3, equal_nan=True)


def test_conditional_draws_from_a_sparse_bank_keep_each_persons_sums(bank):
    new = fs.fit(bank, "2p3i", estimator="conditional").simulate(np.random.default_rng(0))
    for outcome in np.array(fs.CATEGORIES).T:
        assert np.array_equal(*(np.bincount(d.person, outcome[d.category]) for d in (bank, new)))
    assert (new.category != bank.category).mean() > 0.2


def test_memory_follows_the_responses(bank):
    wide = attrs.evolve(bank, items=bank.items.append(bank.items.repeat(30)))
    panels = patterns.Patterns.of(wide, 1).panels
    assert sum(panel.kind.size for panel in panels) < 2 * len(bank.item)


@pytest.mark.parametrize("limit", ["MAX_PERSONS", "MAX_RESPONSES", "MAX_ITEM_PARAMETERS"])
@pytest.mark.parametrize("estimator", ["marginal", "conditional"])
def test_a_test_past_a_limit_is_refused(limit, estimator, bank, monkeypatch):
    monkeypatch.setattr(patterns, limit, 50)
    with pytest.raises(fs.DataError, match="limit of 50"):
        fs.fit(bank, "cim", estimator=estimator)


def test_a_comparison_is_refused_before_any_model_is_fitted(bank, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_ITEM_PARAMETERS", 60)
    monkeypatch.setattr(patterns.Patterns, "by_person", lambda _: pytest.fail("cim was fitted"))
    with pytest.raises(fs.DataError, match="78 item parameters"):
        fs.compare(bank, ["cim", "tree"])
