"""Numbers that are not what their column says, and honest data that look a little like them."""

import numpy as np
import pandas as pd
import pytest

import fastslow as fs


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def test(rng):
    """100 persons on 8 items, in seconds."""
    person, item = np.indices((100, 8)).reshape(2, -1)
    rt = 8 * np.exp(rng.normal(0, 0.3, 100)[person] + rng.normal(0, 0.5, 800))
    return pd.DataFrame({"id": person, "item": item, "acc": 1 * (rng.random(800) < 0.7), "rt": rt})


@pytest.fixture
def experiment(rng):
    """10 participants in 3 conditions, in milliseconds and without accuracy."""
    person, condition, _ = np.indices((10, 3, 60)).reshape(3, -1)
    rt = np.round(300 + rng.lognormal(5.7, 0.55, 1800))
    return pd.DataFrame({"id": person, "cond": condition, "rt": rt})


def left_out(frame, **options):
    return fs.read_trials(frame, **options).ledger.left_out


@pytest.mark.parametrize(
    ("unit", "code", "count"),
    [(1e-3, 999, 200), (1e-3, 99, 1), (1e-3, 10, 5), (1, 999, 40), (1, 99999, 2), (1, 1, 30)],
)
def test_a_code_among_the_times_is_missing(unit, code, count, experiment):
    rt = experiment["rt"].replace(999, 998) * unit
    rt[: count * 7 : 7] = code
    trials = fs.read_trials(experiment.assign(rt=rt))
    assert trials.ledger.left_out == {"missing": count}
    assert code not in trials.rt and f"time of {code} " in trials.ledger.notes[-1]
    assert not left_out(experiment.assign(rt=rt), as_is=True)


def test_two_codes(experiment):
    rt = experiment["rt"] / 1000
    rt[:9] = [888] * 4 + [999] * 5
    assert left_out(experiment.assign(rt=rt)) == {"missing": 9}


def test_another_pile_is_an_error_that_names_it(experiment):
    experiment.loc[::12, "rt"] = 650.5  # The mean, put in for the missing.
    with pytest.raises(
        fs.DataError, match=r"150 responses .* --missing rt=650.5|\(--missing rt=650.5"
    ):
        fs.read_trials(experiment)
    assert left_out(experiment, missing={"rt": 650.5}) == {"missing": 150}


@pytest.mark.parametrize("lateness", [0, 17])
def test_an_experiments_time_outs_by_condition(lateness, experiment, rng):
    limit = np.array([800, 1000, 1200])[experiment["cond"]]
    late = experiment["rt"] >= limit
    rt = experiment["rt"].mask(late, limit + rng.integers(0, lateness + 1, 1800))
    assert left_out(experiment.assign(rt=rt)) == {"timed out": late.sum()}


@pytest.mark.parametrize("zeros", [12, 105])
def test_unreached_items_at_zero_on_a_clock_of_whole_seconds(zeros, test, rng):
    test["rt"] = np.ceil(test["rt"])
    test.loc[:59, "rt"] = 1  # As many true times lie next to 0.
    test.loc[800 - zeros :, ["rt", "acc"]] = 0
    assert left_out(test) == {"missing": zeros}


def test_true_zeros_stay(test, rng):
    test["rt"] = np.floor(test["rt"])
    test.loc[:119, "rt"] = rng.integers(0, 3, 120)
    test.loc[:119, "acc"] = 1 * (rng.random(120) < 0.25)
    assert not left_out(test)
    assert not left_out(test.assign(rt=np.floor(rng.exponential(0.8, 800))))


@pytest.mark.parametrize(
    ("rows", "factor", "named"),
    [
        ("id < 30", 1000, "30 of 100 persons .*00 times as long.*'0', '1'"),
        ("id < 50", 1000, "50 of 100 persons"),
        ("id == 7", 1 / 1000, "1 of 100 persons .* as short.*'7'"),
        ("id < 10", 1 / 60, "10 of 100 persons"),
        ("item == 3", 1000, "1 of 8 items.*'3'"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"trim": (0.5, 40)}])
def test_some_in_another_unit(rows, factor, named, options, test):
    test.loc[test.eval(rows), "rt"] *= factor
    with pytest.raises(fs.DataError, match=named):
        fs.read_trials(test, **options)


def test_a_persons_second_file_in_another_unit(experiment, tmp_path):
    for (person, session), rows in experiment.groupby(["id", experiment.index % 2]):
        own = rows.assign(rt=rows["rt"] / (1000 if (person, session) == (4, 1) else 1))
        own.to_csv(tmp_path / f"p{person}-{session}.csv")
    with pytest.raises(fs.DataError, match=r"1 of 20 files.*p4-1.csv"):
        fs.read_trials(tmp_path, person="id")


def test_persons_who_click_through_or_pause_are_honest(test, rng):
    hasty = test["id"] < 8
    test.loc[hasty, "rt"] = rng.lognormal(-2, 0.3, 64)
    test.loc[hasty, "acc"] = 1 * (rng.random(64) < 0.25)
    test.loc[100:102, "rt"] = [950, 3600, 80_000]
    assert not left_out(test)
    assert not left_out(test.assign(rt=np.ceil(test["rt"])))


def test_some_persons_with_a_coarser_clock_are_honest(test):
    assert not left_out(test.assign(rt=test["rt"].mask(test["id"] < 60, np.ceil(test["rt"]))))


@pytest.mark.parametrize(("by", "named"), [("id", "100 of 100 persons"), ("item", "8 of 8 items")])
def test_one_time_for_all_responses(by, named, test):
    with pytest.raises(fs.DataError, match=f"{named} have one time"):
        fs.read_trials(test.assign(rt=test.groupby(by)["rt"].transform("sum")))


def test_an_accuracy_that_never_varies(test, experiment):
    with pytest.raises(fs.DataError, match="'acc' is 0 in all 800"):
        fs.read_trials(test.assign(acc=0))
    with pytest.raises(fs.DataError, match="'acc' is 1 in all 800"):
        fs.compare(test.assign(acc=1))
    assert fs.read_trials(experiment.assign(acc=1)).has("correct")


def test_signed_times(experiment):
    wrong = experiment.index % 5 == 0
    signed = experiment.assign(rt=np.where(wrong, -1, 1) * experiment["rt"])
    for options in ({}, {"trim": (200, 5000)}):
        with pytest.raises(fs.DataError, match="sign seems to hold the answer") as caught:
            fs.read_trials(signed.rename(columns={"id": "subj_idx"}), **options)
        assert "--missing" not in str(caught.value)
    trials = fs.read_trials(signed, sign="correct")
    assert (trials.rt == experiment["rt"]).all() and (trials.frame["correct"] == ~wrong).all()
    assert (fs.read_trials(signed, sign="answer").frame["answer"] == "-").sum() == 360


@pytest.mark.parametrize("values", [(1, 2), (0, 1, 2), (-1, 1), (0, 0.5, 1), ("left", "right")])
def test_answers_and_credits_are_not_offered_as_missing(values, test):
    with pytest.raises(fs.DataError, match="score them as 1 or 0") as caught:
        fs.read_trials(test.assign(acc=np.resize(values, 800)))
    assert "missing" not in str(caught.value)


@pytest.mark.parametrize("dated", [False, True])
def test_screens_before_the_answers_are_never_kept_in_their_place(dated, test):
    screens = test.assign(acc=0, rt=test["rt"] / 3, Zone="audio")[test.index % 4 > 0]
    rows = pd.concat([screens, test.assign(Zone="button")]).sort_index(kind="stable")
    if dated:
        rows["time"] = pd.date_range("2024-01-31", periods=len(rows), freq="s")
    for repeats in ("error", "first"):
        with pytest.raises(fs.DataError, match='--where "Zone=button"') as caught:
            fs.Scoring(repeats=repeats).apply(fs.read_trials(rows), by_day=False)
        assert "repeats" not in str(caught.value)
    assert (fs.read_trials(rows, where="Zone=button").rt == test["rt"]).all()


def test_second_tries_are_told_by_their_column(test):
    trials = fs.read_trials(pd.concat([test.assign(wave=1), test.assign(wave=2)]))
    with pytest.raises(fs.DataError, match=r'--where "wave=1".*--repeats first'):
        fs.Scoring().apply(trials, by_day=False)
    assert len(fs.Scoring(repeats="first").apply(trials, by_day=False)) == 800
