import numpy as np
import pytest

import fastslow as fs
from fastslow_plugins.time_models.recording import clock_rounding, clock_tick


def prepared(frame):
    return fs.TimedResponses.from_trials(fs.read_trials(frame))


@pytest.mark.parametrize(("rounded", "share"), [(np.floor, 0), (np.round, 0.5), (np.ceil, 1)])
def test_a_clock_of_whole_seconds_and_its_rounding_are_found(rounded, share):
    time = rounded(np.random.default_rng(0).lognormal(1.3, 0.6, 40_000))
    assert clock_tick(time) == 1
    assert clock_rounding(time, 1) == share


def test_clean_times_show_no_clock_pauses_or_cut_off(lognormal):
    frame = lognormal()
    data = prepared(frame.assign(rt=frame["rt"].round(3)))
    assert (data.observations.tick, data.pauses) == (0, False)
    assert np.isinf(data.cut_offs).all()


def test_pauses_are_found(lognormal):
    frame = lognormal()
    frame.loc[::97, "rt"] += 300
    assert prepared(frame).pauses


def test_times_that_stop_short_are_taken_as_truncated(lognormal):
    data = prepared(lognormal(1000).query("rt < 12")).with_cut_offs()
    assert data.limits == pytest.approx(12, rel=0.005)
    assert data.observations.truncated.all()


def test_an_item_that_always_times_out_is_left_out(lognormal):
    frame = lognormal(100)
    frame.loc[frame["item"] == 0, "rt"] = 100
    data = fs.TimedResponses.from_trials(fs.read_trials(frame, as_is=True), deadline=100)
    assert (len(data.items), data.ledger.left_out) == (7, {"timed out": 100})
