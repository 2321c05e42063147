import itertools

import numpy as np
import pytest
from scipy.stats import chi2

import fastslow as fs
from fastslow_plugins.whole_tests import ratios
from fastslow_plugins.whole_tests.nesting import nesting


def equal_abilities(data):
    return fs.run_test("equal-abilities", data).table.iloc[0]


def test_the_score_statistic_agrees_with_enumeration(responses):
    data = responses("tree", 150, 5, missing=0.1)
    difficulties = fs.fit(data, "2p3i", estimator="conditional").values[1:].ravel()
    score, variance, cross, information, pulls = 0, 0, np.zeros(10), np.zeros((10, 10)), []
    for row in data.matrix():
        items = np.flatnonzero(row >= 0)
        columns, right = items + 5 * np.isin(row[items], (1, 2)), row[items] >= 2
        chosen = itertools.combinations(columns, right.sum())
        patterns = np.array([np.isin(np.arange(10), own) for own in chosen]) * 1.0
        p = np.exp(-patterns @ difficulties)
        p /= p.sum()
        centred = patterns - p @ patterns
        residual = centred[:, :5].sum(axis=1)
        excess = residual**2 - p @ residual**2
        score += (right[columns < 5].sum() - p @ patterns[:, :5].sum(1)) ** 2 - p @ residual**2
        variance += p @ excess**2
        cross += (p * excess) @ centred
        information += centred.T @ (p[:, None] * centred)
        pulls.append((p * residual) @ centred)
    covariance = np.linalg.pinv(information, rcond=1e-9)
    score += sum(pull @ covariance @ pull for pull in pulls)
    z = score / np.sqrt(variance - cross @ covariance @ cross)
    assert equal_abilities(data)["z"] == pytest.approx(z, abs=1e-4)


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
