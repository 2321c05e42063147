import itertools

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

import fastslow as fs

CORRECT, FAST = np.array(fs.CATEGORIES).T
#: What each model conditions on, written out by hand: the score of each category. The second
#: stage of a tree also conditions on the pattern of the first.
STAGES = {
    "cim": (FAST, [CORRECT]),
    "2p3i": (FAST, [CORRECT]),
    "3p2i": (FAST, [CORRECT * FAST, CORRECT * (1 - FAST)]),
    "tree": (FAST, [CORRECT * FAST, CORRECT * (1 - FAST)]),
    "gain": (FAST, [CORRECT * FAST, CORRECT * (1 - FAST)]),
    "guessing": (FAST, [CORRECT * (1 - FAST)]),
    "accuracy-first": (CORRECT, [FAST * CORRECT, FAST * (1 - CORRECT)]),
    "cdm": (None, [np.arange(4)]),
    "uneven-scores": (None, [2 * CORRECT + 3 * CORRECT * FAST]),
    "two-scores": (None, [CORRECT, FAST]),
}


def fit(data, model):
    return fs.fit(data, model, estimator="conditional")


def by_enumeration(model, data):
    """The log-likelihood as a function of the item values, by listing every pattern."""
    first, scores = STAGES[model.name]
    persons = []
    for row, count in zip(*np.unique(data.matrix(), axis=0, return_counts=True), strict=True):
        items = np.flatnonzero(row >= 0)
        if not len(items):
            continue
        own, every = row[items], np.array(list(itertools.product(range(4), repeat=len(items))))
        same_sums = np.all([score[every].sum(1) == score[own].sum() for score in scores], axis=0)
        ratios = [((every == own).all(1), same_sums)]
        if first is not None:
            same_path = (first[every] == first[own]).all(1)
            same_total = first[every].sum(1) == first[own].sum()
            ratios = [(ratios[0][0], same_sums & same_path), (same_path, same_total)]
        persons.append((count, items, every, ratios))

    def loglik(values):
        given = dict(zip(model.spec.item, values.reshape(-1, len(data.items)), strict=True))
        p = model.probabilities(given | dict.fromkeys(model.spec.person, 0.37))
        total = 0
        for count, items, every, ratios in persons:
            chances = p[every, items].prod(axis=1)
            total += count * sum(np.log(chances[a].sum() / chances[b].sum()) for a, b in ratios)
        return total

    return loglik


@pytest.mark.parametrize("name", STAGES)
def test_maximum_and_errors_agree_with_enumeration(name, model, responses):
    data = responses(name, 500, 3, missing=0.1)
    fitted, loglik = fit(data, model(name)), by_enumeration(model(name), data)
    x = fitted.values.ravel()
    assert fitted.status[0] == fs.Status.OK
    assert fitted.loglik[0] == pytest.approx(loglik(x), abs=1e-7)
    assert np.abs(approx_fprime(x, loglik, 1e-6)).max() < 2e-3
    step = 1e-3 * np.random.default_rng(0).normal(size=len(x))
    curvature = 2 * loglik(x) - loglik(x + step) - loglik(x - step)
    information = np.linalg.pinv(fitted.covariance, rcond=1e-9)
    assert step @ information @ step == pytest.approx(curvature, rel=1e-4)
    assert fitted.parameters[0] == np.linalg.matrix_rank(information, tol=1e-6)


@pytest.mark.parametrize(
    ("name", "accuracy"),
    [("cim", -3520.9665), ("2p3i", -3293.9353), ("3p2i", -3069.0152), ("tree", -2935.1979)],
)
def test_chess_equals_psychotools(name, accuracy, chess):
    assert fit(chess, name).loglik[0] == pytest.approx(-5392.1474 + accuracy, abs=0.001)


def test_two_items_give_the_pair_contrasts_of_the_paper():
    counts = [435, 245, 428, 1668, 256, 229, 487, 1108, 509, 586, 1382, 2245, 1227, 786, 1624, 5529]
    cells = np.repeat(np.arange(16), counts)
    data = fs.Responses(
        person=np.tile(np.arange(len(cells)), 2),
        item=np.repeat([0, 1], len(cells)),
        category=np.concatenate(np.divmod(cells, 4)),
        persons=pd.RangeIndex(len(cells)).astype(str),
        items=pd.Index(["a", "b"]),
    )

    def contrasts(name):
        return np.exp(np.abs(np.diff(fit(data, name).estimates)))[:, 0]

    assert contrasts("cim")[1] == pytest.approx(1.18758, abs=2e-5)
    assert contrasts("3p2i")[1] == pytest.approx(1 / 0.84130, abs=2e-5)
    assert contrasts("cdm") ** 0.5 == pytest.approx([1.13762], abs=2e-5)
    assert contrasts("2p3i")[1:] == pytest.approx([1 / 0.73133, 1.18479], abs=2e-5)


def test_six_hundred_items_agree_with_a_recursion_in_logs(responses):
    data = responses("independent", 12, 600, item_sd=0.3, person_sd=1.5)
    fitted = fit(data, "cim")
    total = 0
    for outcome, difficulty in zip((FAST, CORRECT), fitted.uncentred, strict=True):
        ways = np.r_[0, np.full(600, -np.inf)]
        for value in difficulty:
            ways[1:] = np.logaddexp(ways[1:], ways[:-1] - value)
        y = outcome[data.matrix()]
        total += (-y @ difficulty - ways[y.sum(axis=1)]).sum()
    assert fitted.loglik[0] == pytest.approx(total, abs=1e-5)


def test_recovers_difficulties_in_a_skewed_population(responses):
    truth = np.linspace(-1.5, 1.5, 8)
    data = responses("tree", 8000, 8, skew=3, difficulty_fast=truth, difficulty_slow=-truth)
    items = fit(data, "tree").items().query("parameter != 'intensity'")
    assert np.abs((items["estimate"] - np.r_[truth, -truth]) / items["se"]).max() < 3
    assert items["se"].max() < 0.06


def test_sets_that_never_connect_are_named_and_fitted_apart(responses, keep):
    data = responses("2p3i", 600, 8)
    first = (data.person < 300) & (data.item < 5)
    second = (data.person >= 300) & (data.item >= 5)
    fitted = fit(keep(data, first | second), "2p3i")
    parts = [fit(keep(data, rows), "2p3i") for rows in (first, second)]
    assert fitted.loglik[0] == pytest.approx(sum(part.loglik[0] for part in parts))
    assert fitted.estimates[:, :5] == pytest.approx(parts[0].estimates[:, :5], abs=1e-4)
    assert np.isnan(parts[0].estimates[:, 5:]).all()
    assert "(1, 2, 3, 4 and 5) and (6, 7 and 8)" in " ".join(fitted.notes)
    assert fitted.items()["scale"].nunique() == 4
    centred = fit(keep(data, first | second), "tree").differences()["difference"]
    assert centred.notna().tolist() == [True] * 5 + [False] * 3


def test_sets_that_drift_apart_are_not_given_a_finite_distance(responses):
    # Whoever gets one of the last three items right also gets the first three right.
    data = responses("cim", 400, 6)
    matrix = data.matrix()
    lucky = (matrix[:, 3:] >= 2).any(axis=1)
    matrix[lucky, :3] = 2 + FAST[matrix[lucky, :3]]
    fitted = fit(attrs.evolve(data, category=matrix[data.person, data.item]), "cim")
    assert fitted.status[0] == fs.Status.BOUNDARY
    assert np.abs(fitted.estimates).max() < 4
    assert "(1, 2 and 3) and (4, 5 and 6)" in " ".join(fitted.notes)


def test_person_estimates_maximise_the_weighted_likelihood(responses):
    data = responses("cim", 60, 6, missing=0.3)
    fitted = fit(data, "cim")
    theta = np.linspace(-8, 8, 16001)
    persons = fitted.persons().query("parameter == 'ability_fast'")
    for row, estimate, se in zip(data.matrix(), persons["estimate"], persons["se"], strict=True):
        p = expit(theta - fitted.values[1, row >= 0, None])
        information = (p * (1 - p)).sum(axis=0)
        loglik = np.log(np.where(row[row >= 0, None] >= 2, p, 1 - p)).sum(axis=0)
        best = (loglik + np.log(information) / 2).argmax()
        assert (estimate, se) == pytest.approx((theta[best], information[best] ** -0.5), abs=2e-3)


@pytest.mark.parametrize("name", ["tree", "2p3i", "accuracy-first", "cdm", "two-scores"])
def test_simulation_keeps_the_sums_and_follows_the_estimates(name, model, responses):
    data = responses(name, 3000, 5, missing=0.2)
    fitted = fit(data, model(name))
    new = fitted.simulate(np.random.default_rng(0))
    first, scores = STAGES[name]
    for score in [*scores, *([] if first is None else [first])]:
        sums = [np.bincount(d.person, score[d.category]) for d in (data, new)]
        assert np.array_equal(*sums)
    assert (new.category != data.category).mean() > 0.2
    again = fit(new, model(name)).items()
    assert np.abs((again["estimate"] - fitted.estimates.ravel()) / again["se"]).max() < 3.5


def test_only_likelihoods_of_the_same_thing_share_a_label(model, responses):
    data = responses("tree", 100, 4)
    names = ["cim", "2p3i", "independent", "3p2i", "tree", "gain", "cdm", "accuracy-first"]
    labels = pd.Index([fit(data, model(name)).likelihood for name in names])
    assert pd.factorize(labels)[0].tolist() == [0, 0, 0, 1, 1, 1, 2, 3]


@pytest.mark.parametrize("name", ["cim-2pl", "distance", "trade-off", "redundant"])
def test_a_spec_without_a_conditional_likelihood_is_refused(name, model, responses):
    with pytest.raises(fs.FastSlowError, match=f"{name} has no conditional likelihood"):
        fit(responses("cim", 50, 4), model(name))


def test_errors_stay_right_where_many_persons_meet_many_items():
    rng, persons, items = np.random.default_rng(0), 60_000, 300
    first = rng.integers(items, size=persons)
    item = np.column_stack([first, (first + rng.integers(1, items, persons)) % items]).ravel()
    coins = {"correct": rng.integers(2, size=len(item)), "rt": rng.uniform(1, 2, len(item))}
    trials = pd.DataFrame({"person": np.arange(persons).repeat(2), "item": item, **coins})
    errors = fs.fit(trials, "cim", estimator="conditional").items()["se"]
    # Half of an item's 400 pairs split, and each of those has an information of 1/4.
    assert errors.to_numpy() == pytest.approx(50**-0.5, rel=0.2)
