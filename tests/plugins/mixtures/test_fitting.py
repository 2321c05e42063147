"""Families, and the maximum-likelihood fits of the mixture and the shift."""

import numpy as np
import pytest
from scipy import optimize, stats

import fastslow as fs
from fastslow.experiments import FAMILIES, Times, load_family, mixture_rule
from fastslow_plugins.mixtures.likelihood import outlier_span
from fastslow_plugins.mixtures.search import LEAST_SD

IN_SCIPY = {
    "normal": stats.norm(),
    "shifted_lognormal": stats.lognorm(np.sqrt(np.log(1 + 0.4**2))),
    "inverse_gaussian": stats.invgauss(0.4**2),
    "exgaussian": stats.exponnorm(1.5),
}
LOGISTIC = "log(pi/sqrt(3)) - pi*z/sqrt(3) - 2*log(1 + exp(-pi*z/sqrt(3)))"


def fit(model, times, **options):
    registry = fs.installed()
    model = registry.model(model).with_options(**options)
    return registry.estimator("maximum-likelihood").fit(model, times)


@pytest.mark.parametrize("name", FAMILIES)
def test_families_match_scipy(name):
    family, peer = load_family(name), IN_SCIPY[name]
    time, values = np.linspace(200, 1200, 41), np.array([600, 90, *family.start])
    density, slopes = family.density(time, values)
    scale = peer.std() / 90
    np.testing.assert_allclose(density, peer.pdf(peer.mean() + (time - 600) * scale) * scale)
    for slope, step in zip(slopes, 1e-5 * np.eye(len(values)), strict=True):
        above, below = (family.density(time, values + sign * step)[0] for sign in (1, -1))
        np.testing.assert_allclose(slope, (above - below) / 2e-5, atol=1e-9)
    shares = np.array([0.01, 0.5, 0.99])
    expected = (peer.ppf(shares) - peer.mean()) / peer.std()
    np.testing.assert_allclose(family.quantile(shares, family.start), expected, atol=1e-3)


def test_the_density_at_the_crossing_is_free_of_the_weight():
    rule = mixture_rule()
    assert "weight" in str(rule.density)
    assert str(rule.at_crossing) == "fast"
    assert rule.has_fixed_point


def test_a_users_family_simulates_and_fits(tmp_path, draw):
    path = tmp_path / "logistic.yaml"
    path.write_text(f"name: logistic\nlog_density: {LOGISTIC}\n")
    times = draw("shift", participants=3, trials=1500, family=str(path))
    own, normal = (fit("shift", times, family=name).to_frame() for name in (str(path), "normal"))
    assert own["aic"].item() < normal["aic"].item()
    assert (own["parts"].item(), normal["parts"].item()) == (1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log_density: -z**2", "area of 1"),
        ("log_density: __import__('os').getcwd()", "not allowed"),
        ("log_density: -z**2/width", "not declared"),
        ("shapes: {a: {least: 2, start: 1, most: 3}}\nlog_density: a*z", "least < start < most"),
        ("log_density: 1", "does not use 'z'"),
    ],
)
def test_bad_families_are_refused(tmp_path, text, message):
    path = tmp_path / "bad.yaml"
    path.write_text(f"name: bad\n{text}\n")
    with pytest.raises(fs.SpecError, match=message):
        load_family(str(path))


@pytest.mark.parametrize("model", ["mixture", "shift"])
def test_the_maximum_matches_a_general_optimiser(draw, model):
    times = draw(model, participants=2, trials=150, effect=250, outliers=0.02)
    rt, span = times.rt[0], outlier_span(times)[0, :, None, None]

    def deviance(values):
        fast, fast_sd, slow, slow_sd = 100 * values[:8].reshape(4, 2, 1, 1)
        weight, outliers = values[8:11, None], values[11]
        if model == "mixture":
            density = (1 - weight) * stats.norm.pdf(rt, fast, fast_sd)
            density += weight * stats.norm.pdf(rt, slow, slow_sd)
        else:
            mean, sd = fast + weight * (slow - fast), fast_sd + weight * (slow_sd - fast_sd)
            density = stats.norm.pdf(rt, mean, sd)
        return -np.log((1 - outliers) * density + outliers / span).sum()

    start = [6, 6, 1, 1, 8.5, 8.5, 1, 1, 0.1, 0.5, 0.9, 0.02]
    bounds = [(0.1, None)] * 8 + [(0, 1)] * 3 + [(1e-6, 0.2)]
    best = optimize.minimize(deviance, start, bounds=bounds)
    ours = fit(model, times, family="normal", sharing="shared")
    assert ours.loglik.item() == pytest.approx(-best.fun, abs=0.02)
    assert ours.parameters.item() == (12 if model == "mixture" else 10)


def test_components_and_weights_are_recovered_and_simulated_from(draw):
    times = draw(participants=8, trials=400, effect=200, family="exgaussian", person_sd=0, lost=0.2)
    fitted = fit("mixture", times, family="exgaussian")
    components = fitted.components().groupby("component")[["mean", "sd"]].mean()
    np.testing.assert_allclose(components, [[590, 100.6], [790, 100.6]], atol=8)
    weights = fitted.weights().groupby("condition")["weight"].mean()
    np.testing.assert_allclose(weights, [0.1, 0.5, 0.9], atol=0.03)
    again = fitted.simulate(np.random.default_rng(0), 5)
    assert (again.counts == times.counts).all()
    for summary in (np.nanmean, np.nanstd):
        np.testing.assert_allclose(*(summary(t.rt, (0, 1, 3)) for t in (again, times)), rtol=0.05)


@pytest.mark.parametrize("truth", ["mixture", "shift"])
@pytest.mark.parametrize(
    "design",
    [{}, {"family": "exgaussian", "outliers": 0.03, "frame": 16.7}, {"reordered": 1}],
    ids=["plain", "skewed with outliers", "own orders"],
)
def test_the_true_model_ranks_first(draw, truth, design):
    times = draw(truth, participants=6, trials=150, effect=250, **design)
    result = fs.compare(times)
    best = result.table.sort_values("rank").iloc[0]
    assert best["model"] == truth
    assert best["sharing"] == "own" or "reordered" not in design
    assert result.conclusion == result.verdict.conclusion


def test_a_component_cannot_collapse_onto_a_repeated_time(draw):
    rt = draw("shift", participants=1, effect=0).rt.copy()
    rt[0, 0, 0, :90] = 350
    times = Times(rt)
    fitted = fit("mixture", times, family="normal")
    assert fitted.components()["sd"].min() >= LEAST_SD * times.spread.item() * (1 - 1e-9)
    assert np.isfinite(fitted.loglik).all()
    assert fitted.status.item() == fs.Status.BOUNDARY


def test_a_change_of_unit_changes_only_the_scale(draw):
    times = draw(
        participants=4, family="shifted_lognormal", incomplete=0.5, weights=(0, 0.3, 0.6, 1)
    )
    first, second = (fit("mixture", each) for each in (times, Times(times.rt / 1000)))
    jacobian = times.counts.sum() * np.log(1000)
    assert second.loglik.item() - jacobian == pytest.approx(first.loglik.item(), abs=1e-3)
