"""`fs.mixture`, its command, and the paper's results."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import fastslow as fs
from fastslow.cli import main
from fastslow_plugins.papers import van_maanen


def test_the_result_holds_the_verdict_and_the_published_analysis(draw):
    result = fs.mixture(draw(groups=2, effect=200).to_frame())
    assert result.verdict == "mixture"
    assert result.log_ratio > 5
    assert result.crossings.shape == (20, 3)
    assert list(result.anova.index) == ["pair", "group", "pair:group"]
    assert list(result.anova) == ["f", "df1", "df2", "epsilon", "p", "p_uncorrected", "bf10"]
    assert result.anova["df2"].tolist() == [36, 18, 36]
    assert result.seed == 0
    assert list(result.figures()) == ["densities", "evidence", "predictions", "sweep"]
    assert result.mixing["low"].item() > 0.5


@pytest.mark.parametrize(
    ("model", "effect", "reason"),
    [
        ("shift", 200, "Not mixture:"),
        ("shift", 0, "do not clearly differ"),
        ("mixture", 25, "not ruled"),
    ],
)
def test_the_reason_is_given_in_words(draw, model, effect, reason):
    assert reason in fs.mixture(draw(model, effect=effect)).conclusion


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    participants=st.sampled_from([1, 2, 9]),
    conditions=st.integers(3, 8),
    trials=st.sampled_from([8, 50]),
    frame=st.sampled_from([0, 16.7, 100]),
    effect=st.sampled_from([0, 200]),
)
def test_units_and_labels_change_nothing(draw, seed, conditions, **design):
    rng = np.random.default_rng(seed)
    frame = draw(seed=seed, weights=rng.random(conditions), lost=0.3, **design).to_frame()
    other = frame.assign(rt=lambda rows: rows["rt"] / 1000)
    for column in ("person", "condition"):
        names = [f"x{number}" for number in rng.permutation(frame[column].nunique())]
        other[column] = other[column].cat.rename_categories(names)
    first, second = (fs.mixture(each).to_frame() for each in (frame, other))
    second[["fixed_point", "low", "high", "bandwidth"]] *= 1000
    pd.testing.assert_frame_equal(first, second, rtol=1e-4, atol=1e-6)


def test_a_participant_who_lacks_a_condition_is_named(draw):
    frame = draw(participants=6).to_frame().query("person != '2' or condition != '3'")
    result = fs.mixture(frame)
    assert result.table["n"].item() == 5
    assert result.crossings.loc["2"].isna().tolist() == [False, True, True]
    assert sum(note.endswith(": 2.") for note in result.notes) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwith": 50}, "Did you mean 'bandwidth'"),
        ({"bandwidth": -1}, "above 0"),
        ({"crossing": "first"}, "sign-change"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"errors": "skip"}, "drop, keep"),
        ({"min_trials": 500}, "No participant has 500"),
    ],
)
def test_bad_options_are_explained(draw, options, message):
    for data in (draw(participants=3), draw(participants=3).to_frame()):
        with pytest.raises(fs.FastSlowError, match=message):
            fs.mixture(data, **options)


@pytest.mark.parametrize(
    ("name", "options", "participants"),
    [("faces", ["--missing", "correct=9"], 6), ("dot_motion", ["--bandwidth", "0.1"], 19)],
)
def test_real_data_run_from_the_command_line(shared, name, options, participants):
    path = shared / "data" / f"{name}.csv"
    done = CliRunner().invoke(main, ["mixture", str(path), *options, "--format", "csv"])
    assert done.exit_code == 0, done.output
    assert pd.read_csv(io.StringIO(done.stdout))["n"].item() == participants


def test_the_command_says_that_two_conditions_assume_more(draw, tmp_path):
    draw(participants=3).to_frame().query("condition != '2'").to_csv(tmp_path / "two.csv")
    done = CliRunner().invoke(main, ["mixture", str(tmp_path / "two.csv")])
    assert done.exit_code == 0
    assert "two conditions need more assumptions than three" in " ".join(done.stdout.split())


def test_the_papers_illustrations_are_reproduced():
    parts = van_maanen.figure_1(), van_maanen.figure_2(), van_maanen.task_switching(0)
    values = [value for part in parts for value in part.values if value.tolerance is not None]
    assert len(values) == 7
    assert all(abs(value.ours - value.printed) <= value.tolerance for value in values)
    assert parts[2].simulated


def test_the_result_records_how_the_data_were_read():
    frame = fs.simulate("mixture", participants=3, seed=1).to_frame()
    assert fs.mixture(frame, trim=[200, 900]).options["trim"] == (200, 900)
