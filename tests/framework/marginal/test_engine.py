import attrs
import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit

import fastslow as fs
from fastslow.marginal.fitting import estimate
from fastslow.marginal.information import information
from fastslow.marginal.layout import Values
from fastslow.marginal.likelihood import Likelihood
from fastslow.marginal.observations import Observations
from fastslow.marginal.posterior import posterior
from fastslow.marginal.sampling import draw, draw_persons
from fastslow.marginal.starts import set_up
from fastslow.specs.functions import log_wiener
from fastslow.specs.writing import spec_from_data

GUESSING = spec_from_data(
    {
        "person": "speed",
        "item": ["intensity", "ease"],
        "shared": ["glance", "rarity"],
        "hidden": "guess",
        "nodes": [
            {"outcome": "guess", "logit": "speed - rarity"},
            {"outcome": "time", "when": {"guess": 1}, "family": "gamma"}
            | {"mean": "exp(glance)", "shape": 3},
            {"outcome": "time", "when": {"guess": 0}, "family": "lognormal"}
            | {"location": "intensity - speed", "scale": 0.6},
            {"outcome": "correct", "when": {"guess": 1}, "probability": 0.25},
            {"outcome": "correct", "when": {"guess": 0}, "logit": "ease - residual/2"},
        ],
    }
)
VALUES = Values(np.array([[2, 2.5, 1.5], [0, 1, -1]]), np.array([1, 1.5]), np.array([[[0.4, 0]]]))


def design(persons, items, **fields):
    person, item = np.indices((persons, items)).reshape(2, -1)
    columns = fields.pop("columns", {})
    return Observations(
        person=person, item=item, persons=persons, items=items, columns=columns, **fields
    )


def drawn(spec, values, data, seed=0):
    rng = np.random.default_rng(seed)
    columns = draw(spec, values, data, draw_persons(values, data, rng), rng)
    return attrs.evolve(data, columns={**data.columns, **columns})


def by_hand(time, correct, item, speed):
    """The density of guessing and of solving."""
    intensity, ease = VALUES.item[:, item]
    guess, residual = expit(speed - 1.5), (np.log(time) - intensity + speed) / 0.6
    guessed = stats.gamma.pdf(time, 3, scale=np.e / 3) * (0.25 if correct else 0.75)
    solved = (
        stats.norm.pdf(residual) / 0.6 / time * expit((2 * correct - 1) * (ease - residual / 2))
    )
    return np.array([guess * guessed, (1 - guess) * solved])


@pytest.mark.parametrize("record", ["exact", "rounded", "late", "truncated"])
def test_the_likelihood_and_the_hidden_states_equal_brute_force(record):
    times, right = np.array([2.0, 6, 9]), np.array([1.0, 0, 1])
    data = design(
        1,
        3,
        columns={"time": times, "correct": right, "deadline": np.array([12.0, 12, 9])},
        late=np.array([False, False, record == "late"]),
        truncated=np.full(3, record == "truncated"),
        tick=float(record == "rounded") * 2,
    )
    speed = np.linspace(-2.5, 2.5, 201)

    def area(item, low, high, answers):
        logs = np.linspace(np.log(low), np.log(high), 401)[:, None]
        mass = sum(by_hand(np.exp(logs), c, item, speed) for c in answers) * np.exp(logs)
        return integrate.simpson(mass, x=logs[:, 0], axis=1)

    parts = [by_hand(times[j], right[j], j, speed) for j in range(3)]
    if record == "rounded":
        parts = [area(j, times[j] - 1, times[j] + 1, [right[j]]) / 2 for j in range(3)]
    elif record == "late":
        parts[2] = area(2, 9, 5000, (0, 1))
    elif record == "truncated":
        limits = data.columns["deadline"]
        parts = [parts[j] / area(j, 0.01, limits[j], (0, 1)).sum(axis=0) for j in range(3)]
    joint = np.prod(np.sum(parts, axis=1), axis=0) * stats.norm.pdf(speed, 0, 0.4) * 0.025
    found = posterior(GUESSING, VALUES, data, (17,))
    assert found.loglik[0] == pytest.approx(np.log(joint.sum()), abs=2e-4)
    assert found.means[0, 0] == pytest.approx(joint @ speed / joint.sum(), abs=2e-4)
    guessed = [joint @ (part[0] / part.sum(axis=0)) / joint.sum() for part in parts]
    assert found.hidden["guess"] == pytest.approx(guessed, abs=2e-4)


@pytest.mark.parametrize("sparse", [False, True])
def test_the_gradient_and_the_information_equal_finite_differences(sparse):
    items = 40 if sparse else 3
    values = attrs.evolve(
        VALUES, item=np.resize(VALUES.item.T, (items, 2)).T, population=VALUES.population[[0, 0]]
    )
    data = drawn(GUESSING, values, design(200, items, group=np.arange(200) % 2))
    if sparse:
        data = data.of_rows(np.flatnonzero(data.item == data.person % items))
    problem = set_up(GUESSING, data)
    likelihood, x = Likelihood(problem.layout, data, (25,), slack=0.01), problem.starts[0]
    step = 1e-5 * np.random.default_rng(1).standard_normal(len(x))
    here, up, down = (likelihood.evaluate(x + sign * step) for sign in (0, 1, -1))
    assert here.gradient @ step == pytest.approx((up.loglik - down.loglik) / 2, rel=1e-3)
    fall = (down.gradient - up.gradient) / 2
    assert information(likelihood, x) @ step == pytest.approx(fall, abs=1e-3 * abs(fall).max())


def test_first_passage_equals_the_long_series():
    u, k = np.geomspace(0.02, 4, 30), np.arange(1, 400)[:, None]
    series = np.pi * (k * np.exp(-(k**2) * np.pi**2 * u / 2) * np.sin(k * np.pi / 2)).sum(axis=0)
    assert log_wiener(u) == pytest.approx(np.log(series), abs=1e-9)


@pytest.mark.parametrize("name", ["cim-2pl", "cdm"])
def test_split_specs_fit_as_they_do_by_the_whole_test_estimator(name):
    wanted = fs.fit(fs.simulate(name, "test", persons=300, items=8, seed=1), name, deadline=20)
    frame, split = wanted.data.to_frame(), wanted.data
    columns = {"correct": frame["correct"].to_numpy(float), "fast": 1.5 - frame["rt"].to_numpy()}
    data = Observations(person=split.person, item=split.item, columns=columns, persons=300, items=8)
    found = estimate(wanted.model.spec, data)
    assert (found.converged, found.layout.size) == (True, wanted.parameters[0])
    assert found.loglik == pytest.approx(wanted.loglik[0], abs=0.02)


def test_groups_covariates_and_probabilities_are_recovered_with_no_start():
    spec = spec_from_data(
        {
            "person": "ability",
            "item": ["slope", "difficulty"],
            "shared": ["floor", "fatigue"],
            "covariates": "position",
            "nodes": [
                {"outcome": "fast", "logit": "fatigue*position"},
                {
                    "outcome": "correct",
                    "probability": "floor + (1 - floor)*logistic(slope*ability - difficulty)",
                },
            ],
        }
    )
    item = np.array([np.full(12, 2.0), np.linspace(-1, 2.5, 12)])
    values = Values(item, np.array([0.2, 0.05]), np.array([[[1, 0]], [[1.3, -0.5]]]))
    data = design(1200, 12, group=np.arange(1200) % 2)
    data = drawn(spec, values, attrs.evolve(data, columns={"position": data.item * 1.0}))
    found = estimate(spec, data)
    assert found.converged and found.layout.unit == ("ability",)
    assert (abs(found.vector - found.layout.vector(values)) < 3.5 * found.errors).all()
    second = found.population().query("group == 1").set_index("kind")
    assert second.loc["mean", "high"] < 0 and second.loc["sd", "low"] > 1
