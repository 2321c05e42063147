"""Specs that use columns of the data, shared parameters and probabilities."""

import numpy as np
import pytest
from scipy.special import log_expit

import fastslow as fs

GUESSING = """
person: [speed, ability]
item: [intensity, difficulty, guess]
shared: [by_kind]
covariates: [kind]
nodes:
  - {outcome: fast, logit: speed - intensity}
  - outcome: correct
    probability: guess + (1 - guess)/(1 + exp(difficulty - ability - by_kind*kind*fast))
"""


@pytest.fixture(scope="module")
def frame(test_data):
    return test_data(600, effects=(0.3, 0.3), by_kind=0.7)


def test_a_comparison_reports_and_tests_the_weights(frame, advantage):
    result = fs.compare(frame, ["cim", advantage])
    shared = result.shared
    assert shared["parameter"].tolist() == ["advantage", "by_kind"]
    assert (abs(shared["estimate"] - [0.3, 0.7]) < 3 * shared["se"]).all()
    assert f"by_kind was {shared['estimate'][1]:.3g}, 95% CI" in result.paragraph
    (ratio,) = result.ratios.itertuples()
    assert (ratio.model, ratio.against, ratio.df) == ("cim", "advantage", 2)
    assert ratio.statistic == pytest.approx(2 * result.table["loglik"].diff()[1])


def test_a_spec_that_gives_up_a_correlation_does_not_hold_one_that_has_it(advantage, spec_file):
    apart = spec_file(advantage.read_text() + "uncorrelated: [speed]\n")
    trials = fs.simulate(advantage, persons=100, items=5, seed=1)
    assert fs.compare(trials, ["cim", apart], deadline=20).ratios.empty


def test_the_likelihood_is_that_of_brute_force(test_data, advantage, by_brute_force):
    frame = test_data(120, 6, by_kind=0.7)
    fit = fs.fit(frame, advantage, split=8)
    intensity, difficulty = fit.items()["estimate"].to_numpy().reshape(2, -1)
    (gain, by_kind), (*sd, r) = fit.shared()["estimate"], fit.population()["estimate"]

    def log_density(own, speed, ability):
        fast, right = (own["rt"] < 8).to_numpy(), own["correct"].to_numpy()
        logit = ability - difficulty + fast * (gain + by_kind * own["kind"].to_numpy())
        return log_expit((2 * fast - 1) * (speed - intensity)) + log_expit((2 * right - 1) * logit)

    covariance = np.outer(sd, sd) * [[1, r], [r, 1]]
    persons = frame.groupby("person")
    total = sum(by_brute_force(own, [0, 0], covariance, log_density)[0] for _, own in persons)
    assert fit.loglik[0] == pytest.approx(total, abs=0.02)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_a_weight_follows_the_unit_of_its_covariate(frame, advantage, unit):
    plain = fs.fit(frame, advantage).shared().iloc[1, 1:3]
    scaled = fs.fit(frame.assign(kind=unit * frame["kind"]), advantage).shared().iloc[1, 1:3]
    assert (unit * scaled).tolist() == pytest.approx(plain.tolist(), rel=0.01)


def test_a_guessing_parameter_stays_a_probability_and_its_limit_is_named(test_data, spec_file):
    fit = fs.fit(test_data(300, 6), spec_file(GUESSING))
    guess = fit.items().query("parameter == 'guess'")
    at_limit = guess["estimate"] < 1e-3
    assert at_limit.any() and guess["se"][at_limit].isna().all() and guess["estimate"].min() > 0
    assert guess["low"].min() >= 0 and guess["high"].max() <= 1
    assert any(note.startswith("guess is at its limit") for note in fit.all_notes())


def test_a_model_of_the_times_takes_a_covariate(frame, spec_file):
    tiring = """
        person: [ability, speed]
        item: [intensity, log_sd, difficulty]
        shared: [hurry]
        covariates: [position]
        nodes:
          - outcome: time
            family: lognormal
            location: intensity - speed - hurry*position
            scale: exp(log_sd)
          - {outcome: correct, logit: ability - difficulty}
    """
    position = np.random.default_rng(0).random(len(frame))
    hurried = frame.assign(position=position, rt=frame["rt"] * np.exp(-0.3 * position))
    (row,) = fs.fit(hurried, spec_file(tiring)).shared().itertuples()
    assert abs(row.estimate - 0.3) < 3 * row.se < 0.08


@pytest.mark.parametrize(
    ("kind", "message"),
    [("easy", "needs numbers in a column 'kind'"), (np.nan, "responses lack")],
)
def test_a_covariate_without_numbers_is_refused(frame, advantage, kind, message):
    broken = frame.assign(kind=[kind, *frame["kind"][1:]])
    with pytest.raises(fs.DataError, match=message):
        fs.fit(broken, advantage)
