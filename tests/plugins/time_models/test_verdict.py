import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fastslow as fs

PERSONS, ITEMS = 350, 12


def responses(process, seed=0, persons=PERSONS):
    """A test whose truth is none of the fitted models. `fast` marks the second process."""
    rng, shape = np.random.default_rng(seed), (persons, ITEMS)
    ability, speed, habit = rng.standard_normal((3, persons, 1))
    logit = ability + np.linspace(-1, 2, ITEMS)
    usual = np.exp(rng.normal(2.5, 0.3, ITEMS) - 0.3 * speed)
    rt, correct = usual * rng.gamma(8, 1 / 8, shape), rng.random(shape) < expit(logit)
    fast = np.zeros(shape, bool)
    match process:
        case "skewed times":
            rt = 1 + usual * rng.weibull(1.5, shape)
        case "slow errors":
            rt *= np.where(correct, 1, 2.2)
        case "a slow group":
            rt *= np.where(habit > 1.1, 7, 1)
        case "a second speed" | "a second speed and guesses":
            rt *= np.exp(0.35 * rng.standard_normal((persons, 1)) * np.linspace(-1.5, 1.5, ITEMS))
        case "routes":
            fast = rng.random(shape) < expit(habit)
            rt[fast] /= 3.3
    if process.endswith("guesses"):
        fast = rng.random(shape) < expit(habit - 3)
        rt[fast], correct[fast] = rng.uniform(0.7, 2, fast.sum()), rng.random(fast.sum()) < 0.25
    person, item = np.indices(shape).reshape(2, -1)
    columns = {"correct": correct.ravel() * 1, "rt": rt.ravel()}
    return pd.DataFrame({"person": person, "item": item, **columns}), fast.ravel()


@pytest.fixture(scope="module")
def guessing():
    frame, guessed = responses("guesses")
    return frame, guessed, fs.verdict(frame)


@pytest.mark.parametrize(
    ("process", "persons", "answers"),
    [
        ("skewed times", 350, ["one process", "inconclusive"]),
        ("slow errors", 350, ["one process"]),
        ("a second speed", 350, ["one process"]),
        ("a slow group", 150, ["inconclusive"]),
        ("routes", 150, ["two processes"]),
        ("a second speed and guesses", 150, ["two processes"]),
    ],
)
def test_the_verdict_on_a_known_truth(process, persons, answers):
    result = fs.verdict(responses(process, persons=persons)[0])
    assert result.verdict in answers
    assert result.conclusion.count(". ") <= 2
    assert result.responses.empty == (result.verdict != "two processes")


def test_a_bank_of_thin_items_is_not_two_processes():
    rng, persons, items = np.random.default_rng(0), 300, 200
    person = np.arange(persons).repeat(20)
    item = np.concatenate([rng.choice(items, 20, replace=False) for _ in range(persons)])
    ability, speed = rng.standard_normal((2, persons))[:, person]
    difficulty, intensity = rng.standard_normal((2, items))[:, item]
    rt = rng.lognormal(3 + 0.4 * intensity - 0.3 * speed, rng.uniform(0.3, 0.6, items)[item])
    correct = 1 * (rng.random(len(item)) < expit(ability - difficulty))
    result = fs.verdict(pd.DataFrame({"id": person, "item": item, "correct": correct, "rt": rt}))
    assert result.verdict != "two processes"
    assert not result.table.set_index("model").loc["hierarchical", "ruled_out"]


def test_the_guesses_and_the_guessers_are_found(guessing):
    frame, guessed, result = guessing
    assert result.verdict == "two processes"
    fast = result.processes.iloc[0]
    assert fast["share"] == pytest.approx(guessed.mean(), abs=0.005)
    assert fast["accuracy"] == pytest.approx(frame["correct"][guessed].mean(), abs=0.02)
    assert fast["median_time"] == pytest.approx(frame["rt"][guessed].median(), abs=0.05)
    assert np.mean((result.responses["p_fast"] > 0.5) == guessed) > 0.99
    shares = guessed.reshape(PERSONS, ITEMS)
    assert np.corrcoef(result.persons["share_fast"], shares.mean(axis=1))[0, 1] > 0.97
    assert result.items["share_fast"].to_numpy() == pytest.approx(shares.mean(axis=0), abs=0.015)
    assert result.table.query("processes == 1")["ruled_out"].all()


def test_a_verdict_is_saved_and_drawn(guessing, tmp_path):
    result = guessing[2]
    result.save(tmp_path / "verdict.json")
    loaded = fs.load(tmp_path / "verdict.json")
    assert str(loaded) == str(result)
    assert loaded.responses["p_fast"].tolist() == pytest.approx(result.responses["p_fast"].tolist())
    assert [len(loaded.plot(name).axes) for name in loaded.figures()] == [2, 1]


def test_a_small_test_cannot_show_one_process_whatever_the_unit_and_order():
    frame = responses("skewed times", persons=60)[0]
    result = fs.verdict(frame)
    assert result.verdict == "inconclusive" and "at least 100 persons, not 60" in result.conclusion
    other = fs.verdict(frame.assign(rt=frame["rt"] * 1000).sample(frac=1, random_state=0))
    assert (other.verdict, other.z) == ("inconclusive", pytest.approx(result.z, abs=0.5))


def test_stray_times_and_items_with_one_response_do_not_hide_the_guesses():
    frame = responses("guesses", persons=120)[0]
    frame.loc[[5, 50], "rt"] = 1e7, 1e-5
    frame.loc[:4, "item"] += 100
    result = fs.verdict(frame)
    assert result.verdict == "two processes" and "Stray times" in str(result)
    assert result.responses["rt"].max() == 1e7


def test_an_experiment_gets_the_mixture_verdict():
    trials = fs.simulate("shift", participants=8, trials=60, seed=1)
    assert fs.verdict(trials).conclusion == fs.mixture(trials).conclusion


@pytest.mark.parametrize(
    ("data", "models", "message"),
    [
        (fs.example, None, "already split"),
        (lambda: responses("routes", persons=5)[0], None, "at least 10 persons"),
        (lambda: responses("routes")[0], ["cim"], "cim cannot take part"),
        (lambda: responses("routes")[0].assign(rt=1.0), None, "fewer than 4"),
    ],
)
def test_what_cannot_be_judged_is_refused(data, models, message):
    with pytest.raises(fs.FastSlowError, match=message):
        fs.verdict(data(), models)
