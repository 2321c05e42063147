"""The fixed-point test, against direct sums, R's results and dense integrals."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import fastslow as fs
from fastslow.experiments import Times
from fastslow_plugins.mixtures.anova import f_tests, sums_of_squares
from fastslow_plugins.mixtures.bayes_factors import bayes_factors


def kernel_density(time, sample, bandwidth):
    return stats.norm.pdf(np.subtract.outer(time, sample), scale=bandwidth).mean(axis=-1)


def anova(values, groups):
    sums = sums_of_squares(values[None], groups)
    tests = f_tests(sums)
    for effect, factor in bayes_factors(sums, tests).items():
        tests[effect]["bf10"] = factor
    return pd.DataFrame({effect: pd.DataFrame(test).iloc[0] for effect, test in tests.items()}).T


@pytest.mark.parametrize(
    ("case", "factors", "tolerance", "f", "corrected"),
    [
        ("one_way_null", [0.570474], 1e-6, [2.0216], (0.8953, 0.15210)),
        ("one_way_effect", [10.3021], 5e-6, [3.9701], (0.7047, 0.01096)),
        ("mixed", [0.1885, 6.067, 0.8045], 0.01, [0.492, 8.712, 2.074], None),
        ("mixed_unequal", [208.5, 0.5614, 0.8278], 0.01, [12.487, 0.075, 2.546], None),
    ],
)
def test_anova_matches_aov_and_anovabf(shared, case, factors, tolerance, f, corrected):
    cases = pd.read_csv(shared / "reference" / "anova_cases.csv", keep_default_na=False)
    wide = cases[cases["case"] == case].pivot(
        index=["group", "person"], columns="level", values="value"
    )
    table = anova(wide.to_numpy(), pd.factorize(wide.index.get_level_values("group"))[0])
    np.testing.assert_allclose(table["bf10"], factors, rtol=tolerance)
    np.testing.assert_allclose(table["f"], f, atol=5e-4)
    if corrected:
        np.testing.assert_allclose(table.loc["pair", ["epsilon", "p"]], corrected, atol=5e-5)


@pytest.mark.parametrize(
    ("n", "k", "effect", "spread"), [(2, 3, 0, 1), (5, 3, 30, 0), (400, 3, 0.1, 50), (12, 28, 1, 0)]
)
def test_bayes_factor_matches_a_dense_integral(n, k, effect, spread):
    rng = np.random.default_rng(n)
    y = rng.normal(size=(n, k)) + effect * np.linspace(0, 1, k) + rng.normal(0, spread, (n, 1))
    pair, person = n * k * y.mean(axis=0).var(), n * k * y.mean(axis=1).var()
    error = n * k * y.var() - pair - person
    g = np.exp(np.arange(-10, 45, 0.04))

    def log_marginal(g_pair, log_prior):
        a, s = 1 + n * g_pair[:, None], 1 + k * g
        squares = (n * k - 1) * np.log(error + pair / a + person / s)
        logs = -((k - 1) * np.log(a) + (n - 1) * np.log(s) + squares) / 2
        return special.logsumexp(logs + log_prior[:, None] + prior(1))

    def prior(scale):
        return stats.invgamma.logpdf(g, 0.5, scale=scale**2 / 2) + np.log(0.04 * g)

    expected = log_marginal(g, prior(0.5)) - log_marginal(np.zeros(1), np.zeros(1))
    assert np.log(anova(y, np.zeros(n, int))["bf10"].item()) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("family", ["normal", "inverse_gaussian"])
def test_crossings_are_roots_of_the_exact_difference(draw, run, family):
    times = draw(participants=4, family=family, effect=300, lost=0.3, outliers=0.02)
    found = run("fixed-point", times, bandwidth=60).crossings.to_numpy()
    for cells, crossings in zip(times.rt[0], found, strict=True):
        samples = [cell[~np.isnan(cell)] for cell in cells]
        for (a, b), crossing in zip(itertools.combinations(samples, 2), crossings, strict=True):

            def difference(time, a=a, b=b):
                return kernel_density(time, a, 60) - kernel_density(time, b, 60)

            root = optimize.brentq(difference, crossing - 5, crossing + 5)
            assert crossing == pytest.approx(root, abs=1)


def test_the_fp_rule_matches_a_direct_search(draw, run):
    times = draw(participants=6)
    found = run("fixed-point", times, bandwidth=100, crossing="fp").crossings.to_numpy()
    for cells, crossings in zip(times.rt[0], found, strict=True):
        grid = np.linspace(cells.min(), cells.max(), 512)
        curves = np.array([kernel_density(grid, cell, 100) for cell in cells])
        slopes = np.diff(curves)
        window = slice(slopes.argmax(axis=1).min(), slopes.argmin(axis=1).max() + 1)
        pairs = itertools.combinations(curves[:, window], 2)
        np.testing.assert_allclose(crossings, [grid[window][abs(a - b).argmin()] for a, b in pairs])


@pytest.mark.parametrize("participants", [1, 30])
def test_the_fixed_point_and_d_prime_are_recovered(draw, run, participants):
    trials = 15_000 // participants
    times = draw(participants=participants, trials=trials, weights=(1, 0, 0.5), person_sd=0)
    row = run("fixed-point", times, alpha=0.01).table.iloc[0]
    assert row["low"] < 675 < row["high"] < row["low"] + 15
    assert row["d_prime"] == pytest.approx(1.5, abs=0.05)


def test_components_far_apart_cross_in_the_gap(draw, run):
    times = draw(participants=5, effect=4000, weights=(0, 0.5, 1), person_sd=0)
    crossings = run("fixed-point", times, bandwidth=40).crossings
    np.testing.assert_allclose(crossings["1 vs 3"], 2600, atol=150)
    assert crossings.stack().between(700, 4500).all()


def test_a_participant_without_a_crossing_is_reported(draw, run):
    rt = draw(participants=5).rt.copy()
    rt[0, 2, 1] = rt[0, 2, 0]
    evidence = run("fixed-point", Times(rt))
    assert evidence.crossings.isna().sum().tolist() == [1, 0, 0]
    assert evidence.table["n"].item() == 4
    assert any(note.endswith("do not cross: 3.") for note in evidence.notes)


def test_one_wild_time_hardly_moves_the_crossings(draw, run):
    times = draw(participants=3, effect=250)
    rt = times.rt.copy()
    rt[0, 0, 2, -1] = 1e9
    before, after = (run("fixed-point", each).crossings for each in (times, Times(rt)))
    np.testing.assert_allclose(after, before, atol=1)


def test_a_skewed_mixture_is_seldom_rejected(draw, run):
    design = {"family": "exgaussian", "effect": 60, "weights": (0, 0.3, 1), "participants": 30}
    assert (run("fixed-point", draw(replicates=300, **design)).table["p"] < 0.05).mean() < 0.11


def test_a_bandwidth_in_the_wrong_unit_is_refused(draw, run):
    with pytest.raises(fs.FastSlowError, match="data's unit"):
        run("fixed-point", draw(), bandwidth=0.1)


def test_the_sweep_repeats_the_test(draw, run):
    times = draw()
    sweep = run("fixed-point", times, bandwidth=50).sweep.set_index("bandwidth")
    doubled = run("fixed-point", times, bandwidth=100, correction="none").table.iloc[0]
    assert sweep.loc[100, "bf10"] == pytest.approx(doubled["bf10"])
    assert doubled["p"] == doubled["p_uncorrected"] != sweep.loc[100, "p"]
