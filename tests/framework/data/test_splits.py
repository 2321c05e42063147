import json

import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow.data.scoring import score_like


@pytest.fixture(scope="module")
def frame():
    """An adaptive design: slow persons get the long items."""
    rng = np.random.default_rng(1)
    person = np.arange(150).repeat(5)
    item = person // 10 + np.tile(np.arange(5), 150)
    rt = np.exp(1 + person / 150 + item / 15 + rng.normal(0, 0.4, 750))
    correct = (rng.random(750) < 0.7) & (rt < 25)
    return pd.DataFrame({"person": person, "item": item, "correct": correct, "rt": rt.clip(0, 25)})


def is_fast(scored):
    return scored.frame["category"].isin([0, 3]).to_numpy()


def test_a_threshold_for_each_item(frame):
    thresholds = {item: 3 + item for item in range(19)}
    scored = fs.Scoring(split=thresholds).apply(fs.read_trials(frame), by_day=False)
    np.testing.assert_array_equal(is_fast(scored), scored.rt < 3 + scored.codes("item"))


def test_the_residual_split_is_the_sign_of_a_least_squares_residual(frame):
    scored = fs.Scoring(split="residual").apply(fs.read_trials(frame), by_day=False)
    design = pd.get_dummies(scored.frame[["person", "item"]]).to_numpy(float)
    residual = np.log(scored.rt) - design @ np.linalg.lstsq(design, np.log(scored.rt))[0]
    np.testing.assert_array_equal(is_fast(scored), residual < -1e-9)


@pytest.mark.parametrize("timeouts", ["drop", "wrong"])
@pytest.mark.parametrize("split", ["item-median", "person-median", "grand-median", "residual", 8])
def test_a_person_alone_is_scored_as_among_the_others(split, timeouts, frame):
    scoring = fs.Scoring(split=split, timeouts=timeouts)
    scored, cuts = scoring.apply_with_cuts(fs.read_trials(frame), by_day=False)
    cuts = json.loads(json.dumps(cuts, allow_nan=False))
    assert set(cuts["limits"].values()) == {25}
    for person in (3, frame["person"][frame["rt"] == 25].iloc[0]):
        alone = score_like(cuts, fs.read_trials(frame[frame["person"] == person]))
        among = scored.frame[scored.frame["person"] == str(person)]
        assert alone.frame["category"].tolist() == among["category"].tolist()


def test_new_trials_need_the_same_items_and_unit(frame):
    _, cuts = fs.Scoring().apply_with_cuts(fs.read_trials(frame), by_day=False)
    with pytest.raises(fs.DataError, match="no item '19'"):
        score_like(cuts, fs.read_trials(frame.assign(item=frame["item"] + 1)))
    with pytest.raises(fs.DataError, match="same unit"):
        score_like(cuts, fs.read_trials(frame.assign(rt=frame["rt"] * 1000)))


def test_a_misspelled_split_is_not_taken_for_a_column(frame):
    with pytest.raises(fs.FastSlowError, match="Did you mean 'item-median'"):
        fs.Scoring(split="item-medain").apply(fs.read_trials(frame), by_day=False)
