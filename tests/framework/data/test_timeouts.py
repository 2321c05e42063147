import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.data.admission import Admission


def untimed(seed, persons=400, items=10):
    """One process, with no limit. The median time is 20."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((persons, items)).reshape(2, -1)
    logit = rng.normal(size=persons)[person] - np.linspace(-1, 1, items)[item]
    rt = 20 * np.exp(rng.normal(0, 0.3, persons)[person] + rng.normal(0, 0.45, len(item)))
    correct = (rng.logistic(size=len(item)) < logit).astype(int)
    return pd.DataFrame({"person": person, "item": item, "correct": correct, "rt": rt}), rng


def limited(frame, limit, lateness, scored=0):
    late = (frame["rt"] >= limit).to_numpy()
    stored = frame.assign(
        rt=np.where(late, limit + lateness, frame["rt"]),
        correct=np.where(late, scored, frame["correct"]),
    )
    return stored, late


def admit(frame, **options):
    return Admission(**options).admit(fs.read_trials(frame))


LATENESS = {
    "on the dot": lambda rng, n: 0,
    "frames": lambda rng, n: rng.integers(1, 4, n) / 60,
    "a network's delay": lambda rng, n: rng.exponential(0.15, n),
    "a few frozen tabs": lambda rng, n: rng.uniform(0, 0.05, n) + 40 * (rng.random(n) < 0.02),
}


@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize("how", LATENESS)
def test_limits_that_differ_by_item_are_found(how, unit):
    frame, rng = untimed(1)
    limits = np.array([30, 45] * 5)
    frame, late = limited(frame, limits[frame["item"]], LATENESS[how](rng, len(frame)))
    found = admit(frame.assign(rt=frame["rt"] * unit))
    np.testing.assert_allclose(found.limits, limits * unit, rtol=1e-3)
    assert found.trials.ledger.left_out == {"timed out": late.sum()}
    np.testing.assert_array_equal(found.timeouts.rt, found.limits[frame["item"][late]])


def test_a_deadline_does_not_hide_an_items_shorter_limit():
    frame, rng = untimed(2)
    frame, late = limited(frame, np.where(frame["item"] < 3, 25, 30), rng.uniform(0, 0.04, 4000))
    found = admit(frame, deadline=30)
    assert found.limits.tolist() == [25] * 3 + [30] * 7
    assert len(found.timeouts) == late.sum()


def test_each_item_may_have_its_own_limit():
    frame, rng = untimed(3)
    limits = np.arange(27, 47, 2)
    frame, _ = limited(frame, limits[frame["item"]], rng.uniform(0, 0.04, 4000))
    assert admit(frame).limits.tolist() == limits.tolist()


def test_items_with_few_responses_share_what_the_others_show():
    frame, rng = untimed(4, persons=12, items=300)
    frame, late = limited(frame, np.where(frame["item"] % 2, 35, 50), rng.uniform(0, 0.03, 3600))
    assert len(admit(frame).timeouts) == late.sum()


def test_a_clock_of_whole_seconds():
    frame, rng = untimed(5)
    frame, late = limited(frame, np.where(frame["item"] % 2, 30, 45), rng.uniform(0, 0.03, 4000))
    found = admit(frame.assign(rt=np.floor(frame["rt"])))
    assert (set(found.limits), len(found.timeouts)) == ({30, 45}, late.sum())


def test_answers_that_are_submitted_at_the_limit_are_time_outs_even_if_right():
    frame, rng = untimed(6)
    frame, late = limited(frame, 40, rng.uniform(0, 0.03, 4000), rng.random(4000) < 0.4)
    assert len(admit(frame).timeouts) == late.sum()


def test_some_persons_have_extra_time():
    frame, rng = untimed(7)
    limit = np.where(frame["person"] % 5, 30, 45)
    frame, late = limited(frame, limit, rng.uniform(0, 0.03, 4000))
    found = admit(frame)
    assert late.sum() <= len(found.timeouts) <= late.sum() + 5
    assert set(found.timeouts.rt) == {30, 45}


def test_time_outs_stored_as_a_code_ran_into_a_limit_near_the_slowest_time():
    frame, late = limited(untimed(8)[0], 30, 969)
    found = admit(frame)
    assert len(found.timeouts) == late.sum()
    np.testing.assert_allclose(found.limits, 30, rtol=0.01)


CLOCKS = {
    "fine": lambda rt, rng: rt,
    "whole seconds": lambda rt, rng: np.floor(rt / 4),
    "frames with jitter": lambda rt, rng: np.round(rt * 2) * 16.7 + rng.integers(0, 2, len(rt)),
    "long pauses": lambda rt, rng: np.ceil(rt + 300 * rng.random(len(rt)) ** 60),
    "slow ones removed": lambda rt, rng: rt.where(rt < 25),
    "hardly varying": lambda rt, rng: rng.normal(500, 8, len(rt)).round(),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_no_limit_is_found_where_there_is_none(clock):
    for seed in range(4):
        frame, rng = untimed(seed, persons=[30, 1500][seed % 2])
        # Slow answers are mostly wrong, which is the effect under study and no pile.
        frame["correct"] *= rng.random(len(frame)) > (frame["rt"] / 40) * (seed > 1)
        found = admit(frame.assign(rt=CLOCKS[clock](frame["rt"], rng)))
        assert np.isinf(found.limits).all() and not len(found.timeouts)


def test_a_deadline_for_each_item_from_a_mapping():
    frame = pd.DataFrame({"id": [1, 1, 2, 2], "item": [7, 8] * 2, "resp": 1, "rt": [4, 9, 12, 12]})
    trials = fs.read_trials(frame)
    scoring = fs.Scoring(deadline={7: 10, "8": 20})
    scored = scoring.apply(trials, by_day=False)
    assert (scored.rt.tolist(), scored.frame["category"].tolist()) == ([4, 9, 12], [3, 3, 2])
    assert scoring.options()["deadline"] == {"7": 10, "8": 20}
    assert admit(frame, deadline={7: 10, 8: None}).limits.tolist() == [10, np.inf]
    with pytest.raises(fs.DataError, match="no deadline for the item '8'"):
        admit(frame, deadline={7: 10})
    with pytest.raises(fs.DataError, match="none for '8'"):
        fs.Scoring(deadline={7: 10, 8: None}).apply(trials, by_day=False)
