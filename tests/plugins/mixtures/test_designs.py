"""Two conditions, levels of another factor, bins and pure conditions."""

import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.experiments import Times


@pytest.mark.parametrize("family", ["normal", "exgaussian", "shifted_lognormal"])
def test_an_effect_on_half_the_trials_is_found_and_measured(draw, family):
    result = fs.mixture(draw(weights=(0.5, 0), effect=250, family=family, trials=200))
    assert result.verdict == "mixture"
    assert result.weights["weight"].tolist() == pytest.approx([0.5, 0], abs=0.06)
    assert result.evidence.delay == pytest.approx(250, abs=25)
    assert "more assumptions than three" in result.conclusion


@pytest.mark.parametrize(
    "design",
    [
        {"drift": (3.5, 1)},
        {"boundary": (1.1, 1.6)},
        {"family": "inverse_gaussian", "effect": 150},
        {"family": "exgaussian", "effect": 50},
    ],
    ids=["drift", "boundary", "less skew", "delay"],
)
def test_an_effect_on_every_trial_is_no_mixture(draw, run, design):
    verdicts = run("mixture-verdict", draw("shift", 15, weights=(0, 1), **design)).table["verdict"]
    assert (verdicts == "mixture").sum() <= 1


def test_naming_the_control_tells_a_speeding_from_a_slowing(draw):
    speeded = draw(weights=(0.5, 1), effect=300, family="exgaussian")
    assert [fs.mixture(speeded, pure=pure).verdict for pure in (None, 2)] == [
        "inconclusive",
        "mixture",
    ]
    shifted = draw("shift", weights=(0, 1), family="exgaussian", participants=10)
    assert fs.run_test("mixture-verdict", shifted, pure=1).table["verdict"].item() == "not mixture"


def test_each_level_gets_the_verdict_of_its_own_trials(draw, tmp_path):
    frames = {
        name: draw(name, effect=250, participants=8).to_frame() for name in ("mixture", "shift")
    }
    frame = pd.concat([frames[name].assign(task=name) for name in frames], ignore_index=True)
    frame.loc[:2, "task"] = [None, "rare", "rare"]
    result = fs.mixture(frame, by="task")
    assert result.verdict == {"mixture": "mixture", "rare": "inconclusive", "shift": "not mixture"}
    pd.testing.assert_frame_equal(result.levels["shift"].table, fs.mixture(frames["shift"]).table)
    assert (result.ledger.read, result.ledger.used) == (len(frame), len(frame) - 3)
    result.save(tmp_path / "levels.json")
    assert str(fs.load(tmp_path / "levels.json")) == str(result)
    with pytest.raises(fs.FastSlowError, match="is the condition"):
        fs.mixture(frame, by="condition")


def test_factors_that_act_differently_are_no_mixture():
    rng = np.random.default_rng(0)
    person, soa, load, _ = np.indices((12, 2, 2, 80)).reshape(4, -1)
    noise, uniform = rng.gamma(3, 50, len(soa)), rng.random(len(soa))
    frame = pd.DataFrame({"person": person, "soa": soa, "load": load})
    mixed = 300 + noise + 250 * (uniform < 0.1 + 0.3 * soa + 0.5 * load)
    separate = 300 + noise * (1 + 0.6 * soa) + 80 * load
    results = [
        fs.mixture(frame.assign(rt=rt), condition=["soa", "load"]) for rt in (mixed, separate)
    ]
    assert [result.verdict for result in results] == ["mixture", "not mixture"]


def test_a_continuous_predictor_is_cut_within_participants():
    rng, person = np.random.default_rng(0), np.arange(3000) // 300
    share = rng.random(3000)
    rt = 300 + rng.gamma(3, 50, 3000) + 250 * (rng.random(3000) < share)
    frame = pd.DataFrame({"person": person, "payoff": share + person, "rt": rt})
    result = fs.mixture(frame, condition="payoff", bins=4)
    assert result.verdict == "mixture"
    assert result.weights["weight"].tolist() == pytest.approx([0, 1 / 3, 2 / 3, 1], abs=0.07)
    with pytest.raises(fs.DataError, match="bins="):
        fs.mixture(frame, condition="payoff")
    with pytest.raises(fs.DataError, match="numbers"):
        fs.mixture(frame.assign(payoff=np.where(share < 0.5, "a", "b")), condition="payoff", bins=2)


@pytest.mark.parametrize(
    ("weights", "pure"), [((0, 0.3, 0.7), 1), ((0.2, 1, 0.6), 2), ((1, 0.4, 0), [1, 3])]
)
def test_a_pure_condition_makes_weights_absolute(draw, weights, pure):
    result = fs.mixture(draw(weights=weights, effect=300, participants=6), pure=pure)
    assert result.weights["weight"].tolist() == pytest.approx(weights, abs=0.06)
    means = result.trials.groupby("condition")["p_slow"].mean()
    assert means.tolist() == pytest.approx(weights, abs=0.06)


@pytest.mark.parametrize(("pure", "message"), [("rest", "no condition"), ([1, 2, 3], "at most")])
def test_bad_pure_conditions_are_explained(draw, pure, message):
    with pytest.raises(fs.FastSlowError, match=message):
        fs.mixture(draw(participants=3), pure=pure)


def test_mixing_rises_from_a_shift_to_a_mixture(run):
    rng, shape, weights = np.random.default_rng(0), (1, 30, 3, 400), np.c_[[0, 0.5, 1]]
    rows = []
    for share in (0, 0.4, 0.85, 1):
        slow = np.where(rng.random(shape) < share, rng.random(shape) < weights, weights)
        rows.append(run("mixture-verdict", Times(rng.gamma(3, 50, shape) + 250 * slow)).table)
    table = pd.concat(rows)
    assert table["mixing"].tolist() == pytest.approx([0, 0.5, 0.9, 1], abs=0.1)
    assert table["verdict"].tolist()[:3] == ["not mixture", "not mixture", "near mixture"]
    assert (table["mixing_high"] - table["mixing_low"]).max() < 0.15


@pytest.mark.parametrize("errors", ["drop", "keep"])
def test_time_outs_are_left_out_whether_or_not_there_are_items(draw, errors):
    frame = draw(drift=(3, 1), participants=8).to_frame()
    late = frame["rt"] > 1100
    frame = frame.assign(rt=frame["rt"].clip(upper=1100), correct=frame["correct"] * ~late)
    plain, with_items = (
        fs.mixture(each, errors=errors) for each in (frame, frame.assign(item=frame.index % 300))
    )
    assert with_items.ledger.left_out["timed out"] == late.sum() > 50
    pd.testing.assert_frame_equal(with_items.table, plain.table)
