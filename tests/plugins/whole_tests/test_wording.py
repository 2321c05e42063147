import re

import numpy as np
import pytest

import fastslow as fs
from fastslow_plugins.split_models.splits import needs_half_deadline


def found(result):
    return set(result.aspects.loc[result.aspects["found"], "aspect"])


@pytest.mark.parametrize(
    ("truth", "aspects"), [("cim", set()), ("2p3i", {"items"}), ("3p2i", {"ability"})]
)
def test_the_conclusion_names_the_truth(truth, aspects, responses):
    data = responses(truth, 600, 12, correlation=0.3, difference_sd=0.8)
    result = fs.compare(data, estimator="conditional")
    assert result.differs is bool(aspects)
    assert found(result) - {"shift"} == aspects
    assert len(re.findall(r"\.(?: [A-Z]|$)", result.conclusion)) <= 3
    assert "two processes" not in str(result)


def test_a_common_shift_is_found_and_lowers_no_correlation(trials_of):
    frame = trials_of(1000, 14, shift=1)
    marginal, conditional = (fs.compare(frame, estimator=e) for e in ("marginal", "conditional"))
    assert marginal.conclusion == conditional.conclusion
    assert re.match(r"Fast and slow responses differ: fast answers are [01]", marginal.conclusion)
    assert marginal.dependence["low"][0] < 1 < marginal.dependence["high"][0]
    assert found(marginal) == {"shift"}
    assert marginal.correlation["model"].tolist() == ["tree"]
    assert marginal.correlation["high"][0] == 1
    assert marginal.population.query("model == '3p2i' and kind == 'correlation'").shape[0] == 2
    for result in (marginal, conditional):
        gaps = result.fitted.assign(gap=lambda rows: (rows["observed"] - rows["fitted"]).abs())
        gaps = gaps.groupby("model")["gap"].mean()
        assert gaps["2p3i"] < 0.015 < 0.03 < gaps["cim"]
    assert all(marginal.plot(name).axes for name in marginal.figures())


def test_another_spread_is_reported_as_a_ratio(trials_of):
    result = fs.compare(trials_of(1600, 30, spreads=(0.66, 0.43)), ["cim"])
    assert "spread" in found(result)
    assert "ability" not in found(result)
    assert re.search(r"spreads 1\.[3-7]\d times as widely when fast", result.conclusion)


def test_discriminations_reject_cim_but_not_the_headline(trials_of):
    result = fs.compare(trials_of(3000, 12, slopes=0.6), ["cim", "2p3i"])
    assert result.ratios["p"][0] < 0.001
    assert result.differs is False
    assert "wrong item curve" in result.paragraph


def test_the_methods_state_the_split_and_define_each_model(model):
    trials = fs.simulate("cim", persons=100, items=6, timeouts=0.1, seed=1)
    result = fs.compare(trials, ["cim", model("independent")], deadline=20)
    assert "Fast means below half the deadline of 20. Of 600 responses, we left" in result.methods
    assert "independent (a tree with tau and theta for each person; beta and" in result.methods
    for year in re.findall(r"\b(?:19|20)\d\d\)", result.methods):
        assert any(year in work for work in result.references)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, False),
        ({"deadline": 20}, True),
        ({"deadline": 20, "split": 10}, True),
        ({"deadline": 20, "split": 6}, False),
        ({"deadline": 20, "split": "person-median"}, False),
    ],
)
def test_a_scoring_rule_is_left_out_under_other_splits(options, kept):
    trials = fs.simulate("cim", persons=100, items=3, seed=1)
    results = [
        fs.compare(trials, estimator="conditional", **options),
        fs.compare(trials, items=(1, 2), p="asymptotic", **options),
        fs.survey(trials, p="asymptotic", **options),
    ]
    assert ["cdm" in set(result.table["model"]) for result in results] == [kept] * 3


def test_prepared_data_and_sweeps_know_their_split():
    trials = fs.simulate("cim", persons=100, items=3, seed=1)
    for kind in (fs.Responses, fs.PairTables):
        for options in ({}, {"deadline": 20}):
            survey = fs.survey(kind.from_trials(trials, **options), p="asymptotic")
            assert ("cdm" in set(survey.table["model"])) == bool(options)
    splits = fs.survey(trials, deadline=20, sweep=True, p="asymptotic").splits
    assert splits.loc[splits["model"] == "cdm", "split"].tolist() == ["half-deadline"]
    asked = fs.compare(trials, ["cim", "cdm"], items=(1, 2), p="asymptotic")
    assert "holds only where fast means below half the deadline" in " ".join(asked.notes)


def test_the_form_of_a_spec_ties_it_to_the_split(model):
    names = np.array(["uneven-scores", "redundant", "two-scores", "independent", "tree"])
    assert list(names[[needs_half_deadline(model(name)) for name in names]]) == list(names[:2])
