import itertools

import numpy as np
import pytest
from scipy.stats import chi2, hypergeom

import fastslow as fs
from fastslow_plugins.whole_tests import ratios
from fastslow_plugins.whole_tests.fast_right import fast_right_moments
from fastslow_plugins.whole_tests.layout import Layout
from fastslow_plugins.whole_tests.nesting import nesting


def equal_abilities(data):
    return fs.run_test("equal-abilities", data).table.iloc[0]


def test_the_moments_agree_with_enumeration():
    rng = np.random.default_rng(0)
    lengths = np.array([1, 2, 5, 6, 6, 7])
    layout = Layout(lengths, np.zeros(lengths.sum(), int), 1)
    chance = rng.uniform(0.1, 0.9, lengths.sum())
    fast, right = rng.random((2, lengths.sum())) < 0.5
    found = fast_right_moments(layout, chance, fast, right)
    for person, rows in enumerate(np.split(np.arange(lengths.sum()), layout.bounds[1:-1])):
        chosen = itertools.combinations(rows, right[rows].sum())
        patterns = np.array([np.isin(rows, own) for own in chosen])
        p = np.where(patterns, chance[rows], 1 - chance[rows]).prod(axis=1)
        p /= p.sum()
        number = patterns @ (1.0 * fast[rows])
        residual = number - p @ number
        excess = residual**2 - p @ residual**2
        wanted = [(right & fast)[rows].sum() - p @ number, p @ residual**2, p @ excess**2]
        own = [found.residual[person], found.variance[person], found.square_variance[person]]
        assert own == pytest.approx(wanted, abs=1e-9)
        assert found.pull[rows] == pytest.approx(p * residual @ patterns, abs=1e-9)
        assert found.square_pull[rows] == pytest.approx(p * excess @ patterns, abs=1e-9)


def test_a_long_test_of_equal_items_gives_the_hypergeometric_moments():
    fast, right = np.arange(600) < 250, np.arange(600) % 10 < 7
    layout = Layout(np.array([600]), np.zeros(600, int), 1)
    found = fast_right_moments(layout, np.full(600, 0.69), fast, right)
    mean, variance = hypergeom.stats(600, 250, 420)
    assert found.residual[0] == pytest.approx((fast & right).sum() - mean, abs=1e-6)
    assert found.variance[0] == pytest.approx(variance)


def test_another_spread_is_not_another_ability(trials_of):
    evidence = fs.run_test("equal-abilities", trials_of(1600, 40, spreads=(0.66, 0.43), shift=0.5))
    row = evidence.table.iloc[0]
    assert row["spread_low"] < 0.66 / 0.43 < row["spread_high"]
    assert row["spread_p"] < 1e-4
    assert evidence.conclusion.startswith("There is no evidence that fast and slow responses meas")
    assert len(evidence.plot().axes) == 2


def test_thin_items_get_no_likelihood_ratio_p(trials_of):
    trials = trials_of(100, 100).groupby("person").sample(20, random_state=0)
    result = fs.compare(trials, ["cim", "2p3i"], estimator="conditional")
    assert result.ratios["p"].isna().all()
    assert result.ratios["p_method"].tolist() == ["items too thin"]
    assert result.differs is False


def test_keeps_its_level_in_a_skewed_population_and_detects_two_abilities(responses):
    null = [equal_abilities(responses("2p3i", 150, 8, seed, skew=2)) for seed in range(100)]
    z, p = np.array([[row["z"], row["p"]] for row in null]).T
    assert abs(z.mean()) < 0.3
    assert 0.8 < z.std() < 1.2
    assert (p < 0.05).mean() <= 0.1
    assert equal_abilities(responses("tree", 500, 20, correlation=0.5))["p"] < 1e-6


def test_data_without_both_speeds_in_one_person_cannot_be_tested(responses, keep):
    data = responses("tree", 100, 6)
    one_speed = np.isin(data.category, (0, 3)) == (data.person % 2 == 0)
    evidence = fs.run_test("equal-abilities", keep(data, one_speed))
    assert np.isnan(evidence.table["p"][0])
    assert "cannot tell" in evidence.conclusion


def test_nesting_follows_the_constraints_and_not_the_names(model):
    holds = {
        "cim": {"independent"},
        "independent": {"cim"},
        "cdm": set(),
        "2p3i": {"cim", "independent"},
        "3p2i": {"cim", "independent"},
        "tree": {"cim", "independent", "2p3i", "3p2i", "guessing"},
        "guessing": set(),
        "cim-2pl": {"cim", "independent"},
        "accuracy-first": {"cim", "independent"},
        "two-scores": {"cim", "independent"},
    }
    for large, expected in holds.items():
        found = {s for s in holds if s != large and nesting(model(s), model(large))}
        assert found == expected, large


def test_chess_likelihood_ratios(chess):
    table = fs.compare(chess, estimator="conditional").ratios
    assert table[["model", "against", "df"]].to_numpy().tolist() == [
        ["cim", "2p3i", 40],
        ["3p2i", "tree", 39],
    ]
    assert table["statistic"].tolist() == pytest.approx([454.06, 267.63], abs=0.005)


def test_an_added_ability_gets_the_boundary_distribution(responses):
    table = fs.compare(responses("cim", 300, 8), ["cim", "2p3i", "tree"]).ratios
    regular, _, boundary = table.itertuples()
    assert (regular.df, regular.p_method) == (8, "chi-squared")
    assert regular.p == pytest.approx(chi2.sf(regular.statistic, 8))
    assert (boundary.model, boundary.df, boundary.p_method) == ("2p3i", 3, "chi-bar-squared")
    assert boundary.p == pytest.approx(chi2.sf(boundary.statistic, [2, 3]).mean())


def test_vanishing_discriminations_get_a_seeded_bootstrap(model, responses, monkeypatch):
    monkeypatch.setattr(ratios, "REPLICATES", 9)
    data = responses("cim", 150, 4)
    fits = [fs.fit(data, model(name)) for name in ("no-speed-2pl", "cim-2pl")]
    (row,) = ratios.likelihood_ratios(fits, seed=1).itertuples()
    assert (row.p_method, row.p) == ("bootstrap", 0.1)


def test_models_that_do_not_nest_give_an_empty_table(responses):
    table = fs.compare(responses("cim", 100, 4), ["cdm", "2p3i"]).ratios
    assert table.empty
    assert list(table) == ["model", "against", "statistic", "df", "p", "p_method"]
