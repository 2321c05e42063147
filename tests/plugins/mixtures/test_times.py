"""Preparing and simulating experiments."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.experiments import ExperimentScenario, Times
from fastslow_plugins.mixtures.diffusion import diffuse


def prepared(frame, **options):
    return Times.from_trials(fs.read_trials(frame), **options)


def test_a_ragged_experiment_survives_a_round_trip(draw):
    times = draw(participants=12, trials=(20, 30, 10), lost=0.4, incomplete=0.4, groups=3)
    again = prepared(times.to_frame().sample(frac=1, random_state=1))
    np.testing.assert_array_equal(again.counts, times.counts)
    np.testing.assert_array_equal(again.rt, times.rt[..., : again.rt.shape[-1]])
    assert list(again.groups) == list(times.groups)


def test_every_trial_left_out_is_counted(draw):
    frame = draw(participants=4, trials=10).to_frame().assign(correct=1)
    frame = frame.sort_values(["person", "condition"], ignore_index=True)
    frame.loc[:5, "correct"] = 0  # Leaves 4 trials in the first cell.
    frame = frame[(frame["person"] != "4") | (frame["condition"] == "1")]
    times = prepared(frame)
    assert list(times.ledger.left_out.values()) == [6, 4, 10]
    assert times.ledger.used == times.counts.sum() == 80
    assert times.ledger.notes[-1].endswith("usable trials: 4.")
    assert prepared(frame, errors="keep").counts.sum() == 90


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[frame["condition"] == "2"], "At least two are needed"),
        (lambda frame: frame.drop(columns="condition"), "condition column"),
        (lambda frame: frame.assign(condition=frame["person"]), "vary within participants"),
        (lambda frame: frame.assign(group=frame["condition"]), "more than one group"),
        (lambda frame: frame.assign(condition=np.arange(len(frame))), "past the limit"),
    ],
)
def test_unusable_designs_are_explained(draw, change, message):
    with pytest.raises(fs.FastSlowError, match=message):
        prepared(change(draw(participants=4, trials=10).to_frame()))


@pytest.mark.parametrize(
    "design",
    [
        {"weights": (1,)},
        {"drift": (1, 2, 3, 4)},
        {"drift": 2, "family": "normal"},
        {"order": "sorted"},
        {"weights": (0, 0.5, 2)},
        {"trials": (10, 20)},
        {"trials": 2},
        {"effect": "large"},
        {"family": "gamma"},
        {"participants": 10**9},
        {"outliers": 1.5},
    ],
)
def test_bad_scenarios_are_refused(design):
    with pytest.raises(fs.FastSlowError):
        ExperimentScenario(**design)


@pytest.mark.parametrize(("model", "added"), [("mixture", [3600, 10000, 3600]), ("shift", 0)])
def test_simulated_means_and_variances(draw, model, added):
    rt = draw(model, participants=1, trials=100_000, effect=200, person_sd=0).rt[0, 0]
    np.testing.assert_allclose(rt.mean(axis=1), [620, 700, 780], atol=2)
    np.testing.assert_allclose(rt.var(axis=1), 10_000 + np.array(added), rtol=0.02)


def test_quantiles_match_numpy(draw):
    times = draw(replicates=2, participants=3, trials=17, lost=0.5)
    np.testing.assert_allclose(times.quantile(0.3), np.nanquantile(times.rt, 0.3, axis=-1))


def test_a_batch_names_its_replicates_and_pickles(draw):
    times = draw(replicates=3, participants=2, trials=5)
    assert times.to_frame()["replicate"].value_counts().to_dict() == {1: 30, 2: 30, 3: 30}
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(times)).to_frame(), times.to_frame())


def test_memory_follows_the_trials_and_changes_no_result(run):
    rng, sizes = np.random.default_rng(0), [6000] + [30] * 200
    person = np.repeat(np.arange(len(sizes)), sizes)
    condition = np.arange(len(person)) % 3
    rt = (
        400
        + rng.gamma(3, 50, len(person))
        + 200 * (rng.random(len(person)) < (condition + 0.5) / 3)
    )
    times = prepared(pd.DataFrame({"person": person, "condition": condition, "rt": rt}))
    assert sum(stack.rt.size for stack in times.cells.stacks) <= 2 * len(person)
    for name in ("fixed-point", "mixture-verdict"):
        ragged, padded = (run(name, each).table for each in (times, Times(times.rt)))
        pd.testing.assert_frame_equal(ragged, padded)
    assert ragged["verdict"].item() in ("mixture", "near mixture")


def test_one_wild_trial_leaves_d_prime_alone(draw, run):
    rt = draw(participants=2).rt.copy()
    before = run("fixed-point", Times(rt)).table["d_prime"].item()
    rt[0, 0, 0, -1] = 6e6
    assert run("fixed-point", Times(rt)).table["d_prime"].item() == pytest.approx(before, abs=0.05)


@pytest.mark.parametrize(("drift", "boundary"), [(0.001, 0.6), (2.5, 1.3), (-1, 2), (12, 3)])
def test_the_diffusion_has_the_known_mean_variance_and_error_rate(drift, boundary):
    each, y = np.ones(100_000), drift * boundary
    time, wrong = diffuse(drift * each, boundary * each, np.random.default_rng(0))
    assert time.mean() == pytest.approx(boundary / (2 * drift) * np.tanh(y / 2), rel=0.01)
    variance = boundary / (2 * drift**3) * (np.sinh(y) - y) / (np.cosh(y) + 1)
    assert time.var() == pytest.approx(variance, rel=0.03)
    assert wrong.mean() == pytest.approx(1 / (1 + np.exp(y)), abs=0.005)


@pytest.mark.parametrize(("order", "firsts"), [("fixed", 1), ("blocks", 3)])
def test_simulated_blocks_come_in_order_with_practice(draw, order, firsts):
    frame = draw("shift", effect=0, order=order, practice=0.3, lost=0.2).to_frame()
    persons = frame.groupby("person")
    assert (persons["condition"].apply(lambda own: (own != own.shift()).sum()) == 3).all()
    assert persons["condition"].first().nunique() == firsts
    slowing = persons.head(5)["rt"].mean() / persons.tail(5)["rt"].mean()
    assert slowing == pytest.approx(np.exp(0.29), rel=0.06)


def test_a_simulated_diffusion_is_analysed_as_its_file_would_be(draw, run):
    times = draw(drift=(3, 1), participants=3, wander=0.1)
    again = prepared(times.to_frame())
    assert again.ledger.left_out == times.ledger.left_out
    pd.testing.assert_frame_equal(*(run("mixture-verdict", each).table for each in (times, again)))
