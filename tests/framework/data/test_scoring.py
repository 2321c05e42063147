import numpy as np
import pandas as pd
import pytest

import fastslow as fs

FW, SW, SR, FR = range(4)


def trials(rt, correct=1, **columns):
    columns = {"person": range(len(rt)), "item": "a"} | columns
    return fs.read_trials(pd.DataFrame({"rt": rt, "correct": correct, **columns}))


def scored(data, **options):
    result = fs.Scoring(**options).apply(data, by_day=True)
    assert result.ledger.used == len(result)
    return result.frame["category"].tolist(), dict(result.ledger.left_out)


def test_fast_is_strictly_below_half_the_deadline_and_time_outs_are_dropped():
    data = trials([4.9, 5, 4.9, 5, 10, 11], [1, 1, 0, 0, 1, 1])
    assert scored(data, deadline=10) == ([FR, SR, FW, SW], {"timed out": 2})
    assert scored(data, deadline=10, timeouts="wrong") == ([FR, SR, FW, SW, SW, SW], {})


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("item-median", [FR, FR, SR, SR]),
        ("person-median", [FR, SR, FR, SR]),
        ("grand-median", [FR, SR, FR, SR]),
        (6, [FR, FR, FR, SR]),
    ],
)
def test_splits(split, expected):
    data = trials([1, 5, 2, 9], person=[1, 1, 2, 2], item=list("abab"))
    assert scored(data, split=split)[0] == expected


def test_a_pile_of_wrong_answers_at_the_largest_time_is_time_outs_and_leaves_the_median():
    data = trials([1, 2, 3, 4, 9, 9, 9], [1, 1, 1, 1, 0, 0, 0])
    assert scored(data) == ([FR, FR, SR, SR], {"timed out": 3})
    assert scored(trials([1, 2, 3, 4, 9, 9, 9], [1, 1, 1, 1, 0, 1, 1]))[1] == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deadline": 3}, "past the deadline"),
        ({"deadline": 3e6}, "No response is slow"),
        ({"deadline": 3e6, "split": "item-median"}, "No response is slow"),
        ({"split": 1.5}, "No response is fast"),
        ({"split": "half-deadline"}, "needs a deadline"),
        ({"deadline": -1}, "above 0"),
    ],
)
def test_a_time_in_the_wrong_unit_is_an_error(options, message):
    with pytest.raises(fs.FastSlowError, match=message):
        scored(trials([900, 1200, 2500]), **options)


def test_repeats_without_times_are_an_error_that_offers_first():
    data = trials([1, 9, 8], person=[1, 1, 2])
    with pytest.raises(fs.DataError, match=r"person '1' answers item 'a'.*\"first\""):
        scored(data, split=5)
    assert scored(data, split=5, repeats="first") == ([FR, SR], {"repeated": 1})


def test_the_first_response_of_a_day_goes_by_time_and_a_second_try_never_stands_in():
    time = pd.to_datetime(["2020-01-01 12:00", "2020-01-01 09:00", *["2020-01-02 09:00"] * 2])
    data = trials([1, 7, 20, 1, 2], person=[1, 1, 1, 1, 2], time=[*time, time[0]])
    assert scored(data, deadline=10) == ([SR, FR], {"repeated": 2, "timed out": 1})


def test_named_answers_are_left_out():
    data = trials([1, 2, 8, 9], 0, answer=["0", "Don't know", "7", "8"])
    found = scored(data, exclude_answers=[0, "don't know"])
    assert found == ([FW, SW], {"excluded answer": 2})


def test_responses_survive_a_round_trip_through_their_frame():
    responses = fs.Responses.from_trials(fs.simulate("tree", persons=30, items=4, seed=1))
    again = fs.Responses.from_trials(fs.read_trials(responses.to_frame()), split=1)
    np.testing.assert_array_equal(again.matrix(), responses.matrix())
