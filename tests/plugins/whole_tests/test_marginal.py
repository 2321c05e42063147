import attrs
import numpy as np
import pytest
from scipy.special import logsumexp

import fastslow as fs
from fastslow.analyses.compare import compare_fits
from fastslow_plugins.whole_tests.kind import WholeTests
from fastslow_plugins.whole_tests.likelihood import Likelihood


def by_quadrature(model, data, items, cholesky, points):
    """Log-likelihood, posterior means and posterior SDs on a plain grid in z."""
    axis, dimensions = np.linspace(-6, 6, points), len(cholesky)
    z = np.reshape(np.meshgrid(*[axis] * dimensions), (dimensions, -1))
    z = z[:, (z**2).sum(axis=0) <= 36]
    theta, prior = cholesky @ z, -(z**2).sum(axis=0) / 2
    values = dict(zip(model.spec.item, items[:, :, None], strict=True))
    log_p = np.log(model.probabilities(values | dict(zip(model.spec.person, theta, strict=True))))
    taken = data.matrix()[:, None] == np.arange(4)[:, None]
    joint = np.tensordot(taken * 1.0, log_p, 2) + prior - logsumexp(prior)
    peak = joint.max(axis=1, keepdims=True)
    weights = np.exp(joint - peak)
    total = weights.sum(axis=1, keepdims=True)
    means = weights @ theta.T / total
    return (np.log(total) + peak).sum(), means, np.sqrt(weights @ theta.T**2 / total - means**2)


@pytest.mark.parametrize(
    ("name", "loglik", "parameters", "population"),
    [
        ("tree", -10406.11, 126, [1.093, 1.459, 1.000, 0.402, 0.314, 0.952]),
        ("2p3i", -10421.49, 123, [1.093, 1.193, 0.364]),
        ("3p2i", -10597.39, 86, [1.117, 1.757, 0.994, 0.516, 0.363, 0.880]),
        ("cim", -10654.37, 83, [1.092, 1.218, 0.495]),
    ],
)
def test_chess_reference_values(name, loglik, parameters, population, chess):
    fit = fs.fit(chess, name)
    assert (fit.estimator, fit.parameters[0], fit.status[0]) == ("marginal", parameters, 0)
    assert fit.loglik[0] == pytest.approx(loglik, abs=0.01)
    assert fit.population()["estimate"].tolist() == pytest.approx(population, abs=0.002)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("tree", 24),
        ("gain", 24),
        ("accuracy-first", 24),
        ("cdm", 7),
        ("two-scores", 21),
        ("cim-2pl", 25),
        ("classic-2pl", 20),
        ("shared-slopes", 29),
        ("cross-loading", 20),
        ("trade-off", 15),
        ("distance", 13),
        ("no-speed", 19),
    ],
)
def test_a_fit_is_the_maximum_of_a_plain_integral(name, parameters, model, responses):
    spec, data = model(name), responses(name, 400, 6, missing=0.1, correlation=0.5)
    fit = fs.fit(data, spec)
    points = {1: 2001, 2: 61, 3: 29}[len(fit.cholesky)]
    loglik, means, spreads = by_quadrature(spec, data, fit.values, fit.cholesky, points)
    assert (fit.parameters[0], fit.status[0]) == (parameters, fs.Status.OK)
    assert fit.loglik[0] == pytest.approx(loglik, abs=0.005)
    persons = fit.persons()
    assert persons["estimate"].to_numpy() == pytest.approx(means.ravel(), abs=0.002)
    assert persons["se"].to_numpy() == pytest.approx(spreads.ravel(), abs=0.002)

    rng = np.random.default_rng(0)
    items, factor = (0.01 * rng.normal(size=x.shape) for x in (fit.values, fit.cholesky))
    up, down = (
        by_quadrature(spec, data, fit.values + s * items, fit.cholesky + s * factor, points)[0]
        for s in (1, -1)
    )
    assert max(up, down) < loglik
    assert abs(up - down) < 0.02


@pytest.mark.parametrize("correlation", [0.9, 0.99, 0.9999, 1.0, -1.0])
@pytest.mark.parametrize("speed", [0.3, 1.0])
def test_the_factored_integral_stays_accurate_near_a_correlation_of_1(
    correlation, speed, model, responses
):
    data, spec = responses("tree", 100, 30, correlation=0.9), model("tree")
    rest = np.sqrt(1 - speed**2)
    fast = np.array([speed, rest, 0])
    slow = correlation * fast + [0, 0, np.sqrt(1 - correlation**2)]
    cholesky = np.array([[1, 0, 0], 1.4 * fast, slow])
    factored, plain = Likelihood(spec, data), Likelihood(spec, data, factored=False)
    x = plain.pack(np.random.default_rng(0).normal(0, 0.5, 90), cholesky)
    # These values are far from the truth, which is harder on a grid than any fit.
    factored.fineness, plain.fineness = 1.3**2, 1.3
    assert factored.evaluate(x, 0).loglik == pytest.approx(plain.evaluate(x, 0).loglik, abs=0.01)


def test_a_correlation_on_the_boundary_has_an_interval_below_it(responses):
    data = responses("2p3i", 300, 10, seed=2)
    fit, plain = (fs.fit(data, "tree", factored=factored) for factored in (True, False))
    assert fit.status[0] == fs.Status.BOUNDARY
    assert fit.loglik[0] == pytest.approx(plain.loglik[0], abs=0.005)
    assert fit.loglik[0] > fs.fit(data, "2p3i").loglik[0]
    row = fit.population().iloc[-1]
    assert 0.5 < row["low"] < row["estimate"] - 0.03
    assert row["high"] == 1
    assert row["se"] == pytest.approx(plain.population()["se"].iloc[-1], rel=0.05)


def test_a_fast_guesser_in_a_long_test_does_not_derail_a_correlation_near_1(responses):
    data = responses("2p3i", 400, 60)
    guesses = np.where(np.isin(data.category, (0, 3)), 0, 2)
    data = attrs.evolve(data, category=np.where(data.person == 0, guesses, data.category))
    fit = fs.fit(data, "tree")
    assert fit.status[0] != fs.Status.NOT_CONVERGED
    assert fit.loglik[0] >= fs.fit(data, "2p3i").loglik[0]

    # At a correlation of 1 the tree is 2p3i, whose integral needs no sharpening.
    one, two = Likelihood(fs.installed().model("2p3i"), data), Likelihood(fit.model, data)
    exact = one.evaluate(np.append(fit.values, [1, 0.3, 1]), 0).loglik
    singular = two.evaluate(np.append(fit.values, [1, 0.3, 1, 0.3, 1, 1e-8]), 0).loglik
    assert singular == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("name", ["tree", "3p2i", "cim-2pl", "classic-2pl", "two-scores"])
def test_standard_errors_equal_those_from_differencing_the_gradient(name, model, responses):
    spec, data = model(name), responses(name, 400, 8, missing=0.1, correlation=0.5)
    fit, likelihood = fs.fit(data, spec), Likelihood(spec, data)
    x = likelihood.pack(fit.values, fit.cholesky)
    gradient = likelihood.evaluate(x).gradient
    columns = [gradient - likelihood.evaluate(x + h).gradient for h in 1e-5 * np.eye(len(x))]
    errors = np.sqrt(np.linalg.inv(np.array(columns) / 1e-5).diagonal())
    assert fit.items()["se"].to_numpy() == pytest.approx(errors[: fit.values.size], rel=0.02)


def test_recovers_the_population_and_simulates_from_it(responses):
    data = responses("tree", 4000, 12, correlation=0.6, ability_fast=1.5, missing=0.2)
    fit = fs.fit(data, "tree")
    table = fit.population()
    assert np.abs((table["estimate"] - [1, 1.5, 1, 0.3, 0.3, 0.6]) / table["se"]).max() < 3
    assert table["se"].max() < 0.06
    new = fit.simulate(np.random.default_rng(0))
    assert np.array_equal(new.matrix() < 0, data.matrix() < 0)
    again = fs.fit(new, "tree").population()
    assert np.abs((again["estimate"] - table["estimate"]) / again["se"]).max() < 3


def test_discriminations_take_over_the_scale(responses):
    truth = np.linspace(0.6, 1.6, 8)
    data = responses("cim-2pl", 4000, 8, discrimination_fast=truth, ability_fast=1.3)
    fit = fs.fit(data, "cim-2pl")
    assert fit.population().query("kind == 'sd'")["estimate"].tolist() == pytest.approx([1, 1])
    items = fit.items().query("parameter == 'discrimination_fast'")
    assert np.abs((items["estimate"] - 1.3 * truth) / items["se"]).max() < 3


def test_a_runaway_discrimination_is_infinite(responses):
    data = responses("cim", 200, 8)
    matrix = data.matrix()
    fast = np.isin(matrix[:, 0], (0, 3))
    able = (matrix[:, 1:] >= 2).sum(axis=1) > 3
    matrix[:, 0] = np.where(able, 2 + fast, 1 - fast)
    fit = fs.fit(attrs.evolve(data, category=matrix[data.person, data.item]), "cim-2pl")
    first = fit.items().query("item == '1'").set_index("parameter")["estimate"]
    assert fit.status[0] == fs.Status.BOUNDARY
    assert first["discrimination_fast"] == np.inf
    assert np.isnan(first["difficulty_fast"])


def test_a_fit_that_has_not_converged_says_so_and_is_not_ranked_or_tested(responses):
    data = responses("tree", 200, 8)
    stopped = fs.fit(data, "tree", max_iterations=1)
    assert stopped.status[0] == fs.Status.NOT_CONVERGED
    fits, kind = [fs.fit(data, "cim"), stopped], WholeTests()
    result = compare_fits(kind, fits, kind.tests, {"alpha": 0.05}, fs.installed())
    assert result.table["rank"].isna().all()
    assert result.ratios["p"].isna().all()
    assert "In tree: the fit has not converged" in " ".join(result.notes)
    assert "(two-level branching model) did not converge." in result.paragraph


def test_a_stricter_tolerance_refines_the_grid(responses):
    data = responses("cim", 200, 8, person_sd=2)
    usual, strict = fs.fit(data, "cim"), fs.fit(data, "cim", tolerance=1e-6)
    assert strict.quadrature_error < 1e-6 < usual.quadrature_error < 0.01
    assert strict.fineness > usual.fineness
    assert strict.loglik[0] == pytest.approx(usual.loglik[0], abs=0.01)


@pytest.mark.parametrize(
    ("name", "message"), [("four-persons", "1 to 3 person parameters"), ("redundant", "apart")]
)
def test_a_spec_that_cannot_be_fitted_is_refused(name, message, model, responses):
    with pytest.raises(fs.FastSlowError, match=message):
        fs.fit(responses("cim", 50, 4), model(name))
