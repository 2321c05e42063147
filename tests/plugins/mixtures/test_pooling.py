"""Fair rankings, partly pooled weights, groups, and each trial's strategy."""

import numpy as np
import pandas as pd
from scipy import stats

import fastslow as fs
from fastslow.experiments import Times, load_family
from fastslow_plugins.mixtures.likelihood import Likelihood
from fastslow_plugins.mixtures.models import TwoPartShift


def test_a_shape_that_no_family_has_does_not_win_for_the_mixture():
    rng, shape = np.random.default_rng(0), (1, 4, 3, 200)
    rt = rng.normal(500, 40, shape) + (rng.random(shape) < 0.25) * rng.gamma(2, 120, shape)
    result = fs.compare(Times(rt + np.c_[[0, 25, 50]]), family="normal")
    assert result.table.set_index("model").loc["mixture", "delta_aic"] > 10
    assert not result.conclusion.startswith("Mixture")


def test_the_two_part_shifts_gradient_matches_differences(draw):
    times = draw("shift", participants=1, trials=30, lost=0.3)
    found, who = Likelihood(TwoPartShift(), load_family("exgaussian"), times), np.zeros(1, int)
    values = np.array([[-0.5, 0.8, 1, 1, 1.3, 2, 0.3, 0.7, 0.2, 0.1, 0.4, 0.9, 0.01]])
    steps = 1e-6 * np.eye(values.size)
    above, below = (
        [found.evaluate(who, values + sign * step)[0].item() for step in steps] for sign in (1, -1)
    )
    slopes = np.subtract(above, below) / 2e-6
    np.testing.assert_allclose(found.evaluate(who, values)[1][0], slopes, rtol=1e-4, atol=1e-5)


def test_groups_with_the_same_components_differ_in_weight(draw):
    times = draw(groups=2, group_step=0.4, weights=(0.1, 0.3, 0.5), effect=200, person_sd=0)
    result = fs.compare(times, "mixture", family="normal")
    differences = result.group_differences
    assert differences["condition"].tolist() == ["1", "2", "3", "(mean)"]
    assert ((differences["low"] < 0.4) & (differences["high"] > 0.4)).all()
    assert differences["low"].min() > 0.25
    means = result.components.groupby([np.arange(40) // 2 % 2, "component"])["mean"].mean()
    np.testing.assert_allclose(means, [600, 800, 600, 800], atol=20)


def test_pooled_weights_beat_shared_and_own_ones_and_their_intervals_cover():
    rng = np.random.default_rng(1)
    true = np.clip(rng.normal([0.2, 0.5, 0.8], 0.08, (30, 3)), 0, 1)
    times = Times(
        rng.normal(600, 100, (1, 30, 3, 50)) + 300 * (rng.random((30, 3, 50)) < true[..., None])
    )
    tables = {
        sharing: fs.fit(times, "mixture", family="normal", sharing=sharing).weights()
        for sharing in ("auto", "shared", "own")
    }
    errors = {name: (table["weight"] - true.ravel()).std() for name, table in tables.items()}
    assert errors["auto"] < min(errors["shared"], errors["own"])
    assert tables["auto"].assign(true=true.ravel()).eval("low < true < high").mean() > 0.87


def test_trials_keep_their_order_and_follow_bayes_rule(draw):
    frame = draw(participants=3, effect=250).to_frame().sample(frac=1, random_state=0)
    frame = frame.assign(correct=np.arange(len(frame)) % 10 > 0).reset_index(drop=True)
    fitted = fs.fit(frame, "mixture", family="normal")
    trials = fitted.trials()
    np.testing.assert_array_equal(trials["rt"], frame["rt"])
    np.testing.assert_array_equal(trials["p_slow"].notna(), frame["correct"])
    ends = fitted.components().pivot(index="person", columns="component")
    weights = fitted.weights().set_index(["person", "condition"])["weight"]
    rows = trials.dropna()
    weight = weights.loc[pd.MultiIndex.from_frame(rows[["person", "condition"]])].to_numpy()
    own = ends.loc[rows["person"]]
    fast, slow = (
        stats.norm.pdf(rows["rt"], own["mean", e], own["sd", e]) for e in ("fast", "slow")
    )
    expected = weight * slow / (weight * slow + (1 - weight) * fast)
    np.testing.assert_allclose(rows["p_slow"], expected, atol=0.02)
