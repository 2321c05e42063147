"""Saved fits, and the persons that they score."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import log_expit

import fastslow as fs

#: Fits in the first stored form. They are never made anew: every later release must score by them.
FROZEN = Path(__file__).with_name("form-1")


@pytest.fixture(scope="module")
def frame(test_data):
    return test_data(150, 8).assign(cut=lambda f: 7 + f["item"] / 4)


@pytest.fixture
def saved(tmp_path):
    def save_and_load(fit):
        fit.save(tmp_path / "fit.json")
        return fs.load(tmp_path / "fit.json")

    return save_and_load


def assert_same(found, expected):
    assert found[["person", "parameter"]].to_numpy().tolist() == (
        expected[["person", "parameter"]].to_numpy().tolist()
    )
    assert found["estimate"].tolist() == pytest.approx(expected["estimate"].tolist(), abs=1e-3)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("2p3i", {}),
        ("cim", {"split": "cut"}),
        ("cim", {"split": {str(item): 7 + item / 4 for item in range(8)}}),
        ("cim", {"split": "residual"}),
        ("cim", {"split": "person-median", "items": [0, 1, 2, 3, 4]}),
        ("cim", {"deadline": 15, "timeouts": "wrong", "trim": (3, None)}),
        ("cim", {"group": "country"}),
        ("hierarchical", {"deadline": 15, "group": "country"}),
        ("hierarchical", {"items": [0, 1, 2, 3, 4]}),
    ],
)
def test_a_person_scores_as_in_the_fit_whoever_else_is_there(frame, saved, model, options):
    fit = fs.fit(frame, model, **options)
    old, loaded, new = fit.persons(), saved(fit), frame.drop(columns="cut")
    assert_same(loaded.persons(new), old)
    assert_same(loaded.persons(new[new["person"] == 7]), old[old["person"] == "7"])


def test_the_columns_of_the_fit_are_used_where_the_new_data_have_them(frame, saved):
    renamed = frame.rename(columns={"person": "who"})
    both = renamed.assign(first_click=frame["rt"], rt=frame["rt"][::-1].to_numpy())
    fit = fs.fit(both, "cim", person="who", rt="first_click")
    assert_same(saved(fit).persons(both), fit.persons())
    assert_same(saved(fit).persons(frame), fit.persons())


@pytest.mark.parametrize("name", ["split.json", "times.json"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(item=f["item"] + 1), "no item '6'"),
        (lambda f: f.assign(rt=1000 * f["rt"]), "same unit"),
        (lambda f: f.assign(rt=10 * f["rt"]), "same unit"),
        (lambda f: f.assign(country="C"), "no group 'C'"),
    ],
)
def test_data_of_another_test_are_refused(test_data, name, change, message):
    with pytest.raises(fs.DataError, match=message):
        fs.load(FROZEN / name).persons(change(test_data(30, 6)))


def test_the_first_stored_form_of_a_split_fit_scores(test_data, by_brute_force):
    stored = json.loads((FROZEN / "split.json").read_text())["scoring"]
    item, shared = stored["item"], stored["shared"]

    def log_density(own, speed, ability):
        fast = own["rt"].to_numpy() < [*stored["cuts"]["thresholds"].values()]
        gain = shared["advantage"] + shared["by_kind"] * own["kind"].to_numpy()
        right = (2 * own["correct"].to_numpy() - 1) * (ability - item["difficulty"] + fast * gain)
        return log_expit((2 * fast - 1) * (speed - item["intensity"])) + log_expit(right)

    check_frozen("split.json", test_data(4, 6, seed=9), by_brute_force, log_density)


def test_the_first_stored_form_of_a_fit_to_times_scores(test_data, by_brute_force):
    item = json.loads((FROZEN / "times.json").read_text())["scoring"]["item"]

    def log_density(own, ability, speed):
        time = stats.norm(item["intensity"] - speed, np.exp(item["log_sd"]))
        logit = item["discrimination"] * ability - item["difficulty"]
        answer = log_expit((2 * own["correct"].to_numpy() - 1) * logit)
        in_time = time.logpdf(np.log(own["rt"])) + answer
        return np.where(own["rt"] < 15, in_time, time.logsf(np.log(15)))

    new = test_data(4, 6, seed=9)
    new.loc[3, "rt"] = 15
    check_frozen("times.json", new, by_brute_force, log_density)


def check_frozen(name, new, by_brute_force, log_density):
    stored, expected = json.loads((FROZEN / name).read_text())["scoring"], []
    for _, own in new.groupby("person"):
        group = stored["group_labels"].index(own["country"].iloc[0])
        mean, root = stored["means"][group], np.array(stored["roots"][group])
        expected.extend(by_brute_force(own, mean, root @ root.T, log_density)[1])
    assert fs.load(FROZEN / name).persons(new)["estimate"].tolist() == (
        pytest.approx(expected, abs=2e-3)
    )


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("version", 2, "Upgrade"), ("means", [[0]], "damaged"), ("points", [500, 500], "damaged")],
)
def test_a_later_or_damaged_form_is_refused(frame, tmp_path, key, value, message):
    whole = json.loads((FROZEN / "split.json").read_text())
    whole["scoring"][key] = value
    (tmp_path / "fit.json").write_text(json.dumps(whole))
    with pytest.raises(fs.DataError, match=message):
        fs.load(tmp_path / "fit.json").persons(frame)


def test_what_is_no_fit_cannot_score(frame, tmp_path):
    with pytest.raises(fs.FastSlowError, match="no population"):
        fs.fit(frame, "cim", estimator="conditional").save(tmp_path / "fit.json")
    with pytest.raises(fs.DataError, match="is no fit"):
        fs.score(fs.compare(fs.example()), frame)


def test_commands_and_studies_fit_and_score_alike(frame, advantage, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("old.csv", index=False)
    fitted = command(
        "fit", "old.csv", "--models", advantage, "--group", "country", "--output", "a.json"
    )
    assert "Absolute fit" in fitted.output and fs.load("a.json").plot().axes
    assert command("score", "a.json", "old.csv", "--output", "a.csv").exit_code == 0
    Path("fit.yaml").write_text(
        f"data: old.csv\ngroup: country\nanalysis: fit\nmodels: ['{advantage}']\n"
        "tests: [groups, person-fit]\noutputs: [b.json]"
    )
    Path("score.yaml").write_text("data: old.csv\nanalysis: score\noptions: {fit: b.json}")
    assert list(fs.run_study("fit.yaml").parts) == ["fit", "groups", "person-fit"]
    expected = fs.fit(frame, advantage, group="country").persons()
    assert_same(fs.run_study("score.yaml").table, expected)
    assert_same(pd.read_csv("a.csv", dtype={"person": str}), expected)
