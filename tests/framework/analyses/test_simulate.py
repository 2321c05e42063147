import numpy as np
import pandas as pd
import pytest
import scipy

import fastslow as fs


def test_simulated_responses_follow_the_model():
    values = {"intensity": [0, 1], "difficulty_fast": [-1, 1], "difficulty_slow": 0.5}
    frame = fs.simulate("tree", persons=40_000, items=2, person_sd=0, seed=1, **values).to_frame()
    second = frame[frame["item"] == "2"]
    fast = second["rt"] < 10
    found = [fast.mean(), second["correct"][fast].mean(), second["correct"][~fast].mean()]
    np.testing.assert_allclose(found, scipy.special.expit([-1, -1, -0.5]), atol=0.015)


def test_tables_drawn_at_once_match_tables_counted_from_persons():
    values = {"intensity": [0, 1], "difficulty_fast": [-1, 1], "difficulty_slow": [1, 0]}
    options = {"persons": 100_000, "correlation": 0.2, "skew": 1.0, "seed": 1, **values}
    counted = fs.PairTables.from_trials(fs.simulate("tree", items=2, **options), deadline=20)
    drawn = fs.simulate("tree", "pair", **options)
    assert scipy.stats.chi2_contingency([counted.counts[0], drawn.counts[0]]).pvalue > 0.001


def test_the_population_has_the_wanted_correlations_and_skewness():
    spec, normals = (
        fs.installed().model("tree").spec,
        np.random.default_rng(1).normal(size=(3, 200_000)),
    )
    values = list(fs.PairScenario(correlation=0.8).person_values(spec, normals).values())
    np.testing.assert_allclose(
        np.corrcoef(values)[[0, 0, 1], [1, 2, 2]], [0.3, 0.3, 0.8], atol=0.01
    )
    skewed = fs.PairScenario(skew=-1.5).person_values(spec, normals)["speed"]
    np.testing.assert_allclose([skewed.std(), scipy.stats.skew(skewed)], [1, -1.5], atol=0.07)


def test_a_log_has_days_and_repeats_and_adapts_to_the_person():
    frame = fs.simulate("cim", "log", persons=500, items=300, item_sd=2, seed=1).to_frame()
    assert (frame["time"].dt.date.groupby(frame["person"], observed=True).nunique() == 4).all()
    assert frame.duplicated(["person", "item"]).any()
    accuracy = frame.groupby("person", observed=True)["correct"].mean()
    assert accuracy.mean() == pytest.approx(0.75, abs=0.03) and accuracy.std() < 0.08


def test_a_fresh_seed_is_recorded_and_repeats_the_data():
    first = fs.simulate("cdm", persons=20)
    pd.testing.assert_frame_equal(
        fs.simulate("cdm", persons=20, seed=first.seed).frame, first.frame
    )
    assert fs.simulate("cdm", persons=20).seed != first.seed


def test_simulating_from_a_fit_keeps_the_users_design():
    fit = fs.fit(fs.example(), "cim")
    tables = fs.simulate(fit, replicates=500, seed=1)
    assert (tables.persons == 18744).all()
    np.testing.assert_allclose(tables.counts.mean(axis=0), fit.expected[0], rtol=0.02)
    frame = (
        fs.simulate("cim", persons=200, items=6, seed=1).to_frame().sample(frac=0.7, random_state=1)
    )
    again = fs.simulate("cim", like=frame, seed=1).to_frame()
    assert {*zip(again["person"], again["item"], strict=True)} == {
        *zip(frame["person"], frame["item"], strict=True)
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"persons": 0}, "at least 1"),
        ({"persons": 10**9}, "past the limit"),
        ({"person": 5}, "Did you mean 'persons'"),
        ({"intensity": [1, 2]}, "each of the 20 items"),
        ({"correlation": -0.9, "speed_correlation": 0.9}, "No population"),
        ({"design": "experiment"}, "Choose from: test, pair, log"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(fs.FastSlowError, match=message):
        fs.simulate("tree", **options)


def test_power_agrees_with_the_noncentral_chi_squared():
    values = {"intensity": 0, "difficulty_fast": [0, 0], "difficulty_slow": [0.3, -0.3]}
    effect = (
        fs.fit(fs.simulate("2p3i", "pair", persons=10**11, seed=1, **values), "cim").chi2[0] / 1e11
    )
    sizes = [1000, 3000, 6000]
    result = fs.power("2p3i", "pair", persons=sizes, values=values, replicates=1000, p="asymptotic")
    rows = result.table.query("outcome == 'rejects cim'")
    theory = scipy.stats.ncx2.sf(scipy.stats.chi2.isf(0.05, 5), 5, effect * np.array(sizes))
    assert (np.abs(rows["rate"] - theory) < 4 * rows["error"] + 0.005).all()
    smallest = result.smallest().query("outcome == 'rejects cim'")
    assert list(smallest["persons"]) == [sizes[np.argmax(theory > 0.8)]]
    assert len(result.plot().axes) == 3


def test_power_on_whole_tests_logs_and_experiments():
    tests = fs.power(
        "tree", persons=600, items=12, correlation=0, tests="equal-abilities", replicates=4
    )
    assert list(tests.table["rate"]) == [1]
    logs = fs.power("cim", "log", persons=2000, items=8, per_day=4, replicates=2, p="asymptotic")
    rates = logs.table.set_index("outcome")["rate"]
    assert rates["rejects cim"] < 0.2 < 0.9 < rates["rejects cdm"]
    verdicts = fs.power(
        ["mixture", "shift"], weights=(0, 0.5, 1), effect=[200], replicates=10
    ).table
    rates = verdicts.set_index(["truth", "outcome"])["rate"]
    assert rates["mixture", "says mixture"] >= 0.7 and rates["shift", "says not mixture"] == 1
