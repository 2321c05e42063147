"""The rule and its wording, on made-up fits."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import fastslow as fs
from fastslow_plugins.time_models import decision, wording
from fastslow_plugins.time_models.classes import Classes
from fastslow_plugins.time_models.contest import Entry


@pytest.fixture(scope="module")
def data(lognormal):
    return fs.TimedResponses.from_trials(fs.read_trials(lognormal(1000, 10)))


def entry(processes, by_person, parameters=0):
    model = SimpleNamespace(name=f"model-{processes}", processes=processes)
    return Entry(model, None, by_person, parameters)


def test_the_lead_is_vuongs_with_akaikes_penalty():
    differences = np.random.default_rng(0).normal(0.1, 1, 5000)
    two, one = entry(2, differences, 30), entry(1, 0 * differences, 10)
    lead, error = two.lead(one)
    assert lead == pytest.approx(differences.sum() - 20)
    assert error == pytest.approx(differences.std() * 5000**0.5, rel=0.01)
    assert one.lead(two) == (-lead, error)


def test_one_wild_person_does_not_save_a_model():
    differences = np.append(np.random.default_rng(0).normal(0.5, 1, 500), 1e4)
    assert np.divide(*entry(2, differences).lead(entry(1, 0 * differences))) > 8


@pytest.mark.parametrize(
    ("gain", "share", "separation", "switching", "accuracy", "verdict", "words"),
    [
        (0.02, 0.4, 2.0, 0.8, 0.5, "two processes", "come from two processes"),
        (0.02, 0.1, 4.0, 0.1, 0.25, "two processes", "25% correct"),
        (0.02, 0.1, 4.0, 0.1, 0.5, "inconclusive", "few persons use both"),
        (0.02, 0.4, 1.2, 0.8, 0.5, "inconclusive", "only 1.2 SDs apart"),
        (0.02, 0.05, 2.0, 0.8, 0.5, "inconclusive", "only 2.0 SDs apart"),
        (0.02, 0.98, 4.0, 0.8, 0.5, "inconclusive", "slips or pauses"),
        (0.0025, 0.4, 3.0, 0.8, 0.5, "inconclusive", "too small"),
        (0, 0.4, 2.0, 0.8, 0.5, "inconclusive", "But so does"),
        (0, 0.4, 0.8, 0.8, 0.5, "one process", "adds nothing"),
        (-0.05, 0.4, 3.0, 0.8, 0.5, "one process", "is ruled out"),
        (-0.05, 0.1, 3.0, 0.8, 0.25, "inconclusive", "quick guesses"),
        (-0.05, 0.1, 3.0, 0.8, 0.0, "one process", "is ruled out"),
    ],
)
def test_the_rule(data, monkeypatch, gain, share, separation, switching, accuracy, verdict, words):
    seen = data.observations
    correct = seen.columns["correct"]
    fast = share * np.where(
        correct, accuracy / correct.mean(), (1 - accuracy) / (1 - correct.mean())
    )
    classes = Classes(fast.clip(max=1), separation, switching)
    monkeypatch.setattr(decision, "classes_of", lambda *_: classes)
    differences = np.resize([0.3, -0.3], seen.persons) + gain * seen.items
    found = decision.decide([entry(1, 0 * differences), entry(2, differences)], data)
    table = pd.DataFrame(
        {"model": ["model-1", "model-2"], "processes": [1, 2], "ruled_out": [gain > 0, gain < 0]}
    )
    assert found.verdict == verdict
    assert words in wording.conclusion(found, data, table, classes.to_frame(seen))
