"""The tests that follow a fit: their error rates and their power.

    python benchmarks/calibrate_after_fit.py [fit] [faults] [misfit] [groups] [dif]

The fit tests run on data from the fitted model, with and without faults, and on data from other
models. The tests of groups run on data from models that the package does not fit.
"""

import argparse
import zlib
from functools import partial

import attrs
import numpy as np
import pandas as pd
from calibrate_dependence import split
from rival_tests import adaptive_test, fixed_test
from scipy.special import expit
from threadpoolctl import threadpool_limits
from verdict_designs import ONE_PROCESS

import fastslow as fs
from fastslow.data.background import Background
from fastslow_plugins.after_fit.groups.effects import BY_ABILITY

ALPHA = 0.05
GUESSERS = 5


def simulated(rng, model, persons=500, items=15, each=None, **settings):
    """Trials from one of the package's models, of which each person may answer only some."""
    seed = int(rng.integers(2**31))
    frame = fs.simulate(model, persons=persons, items=items, seed=seed, **settings).to_frame()
    frame = frame.astype({"person": int, "item": int})
    return frame.groupby("person").sample(each, random_state=rng) if each else frame


def fit_tests(frame, model, names=("model-fit", "item-fit", "person-fit"), **scoring):
    fit = fs.fit(frame, model, **scoring)
    return [fs.installed().test(name).run(fit.data, [fit]).table for name in names]


def true_model(rng, model, scoring, **design):
    overall, items, persons = fit_tests(simulated(rng, model, **design), model, **scoring)
    return {
        "model-fit": overall["p"][0] < ALPHA,
        "poor": overall["poor"][0],
        "item-fit": (items["p"].dropna() < ALPHA).mean(),
        "any item named": items["flagged"].any(),
        "person-fit": persons["flagged"].mean(),
        "any person named": (persons["p_adjusted"] < ALPHA).any(),
    }


def with_faults(rng, model, scoring, chance=0.5, **design):
    """One item's key is reversed, and a few persons answer at random, half at a random pace too."""
    frame = simulated(rng, model, **design)
    item, guessed = rng.choice(frame["item"]), frame["person"] <= 2 * GUESSERS
    frame["rt"] = np.where(frame["person"] <= GUESSERS, rng.permutation(frame["rt"]), frame["rt"])
    frame["correct"] = np.where(frame["item"] == item, 1 - frame["correct"], frame["correct"])
    frame["correct"] = np.where(guessed, rng.random(len(frame)) < chance, frame["correct"])
    items, persons = fit_tests(frame, model, ("item-fit", "person-fit"), **scoring)
    miskeyed, kind = (
        items["item"].astype(int) == item,
        (persons["person"].astype(int) - 1) // GUESSERS,
    )
    return {
        "miskeyed item": items["flagged"][miskeyed].mean(),
        "other items": items["flagged"][~miskeyed].mean(),
        "random answers and times": persons["flagged"][kind == 0].mean(),
        "random answers": persons["flagged"][kind == 1].mean(),
        "other persons": persons["flagged"][kind > 1].mean(),
    }


def best_power(rng, items, persons=5000):
    """That of the likelihood ratio of coin tosses to a known Rasch model. No test has more."""
    difficulty, grid = rng.normal(0, 0.8, items), np.linspace(-5, 5, 61)
    real = rng.random((persons, items)) < expit(rng.standard_normal((persons, 1)) - difficulty)
    answers = np.vstack([real, rng.random(real.shape) < 0.5])
    logit = grid[:, None] - difficulty
    by_ability = np.exp(answers @ logit.T - np.logaddexp(0, logit).sum(axis=1))
    of_real, of_random = np.split(by_ability @ np.exp(-(grid**2) / 2), 2)
    return {"random answers": (of_random < np.quantile(of_real, ALPHA)).mean()}


def wrong_model(rng, model, design):
    (overall,) = fit_tests(design(rng), model, ("model-fit",))
    return {"model-fit": overall["p"][0] < ALPHA, **overall.loc[0, ["poor", "rmsea"]]}


def in_groups(rng, frame, shares=(0.5, 0.5)):
    """Groups that differ in ability and speed by about an SD, though the items treat them alike.

    The last third of the items say who joins which group, and are then left out.
    """
    frame = frame.set_axis(["person", "item", "correct", "rt"], axis=1)
    held_out = frame["item"] >= frame["item"].nunique() * 2 // 3
    ranks = frame[held_out].groupby("item")[["correct", "rt"]].rank(pct=True)
    means = ranks.groupby(frame["person"]).mean().reindex(frame["person"].unique())
    z = ((means - means.mean()) / means.std()).fillna(0)
    merit = z["correct"] - z["rt"] / 2 + rng.standard_normal(len(z))
    group = pd.qcut(merit, np.cumsum([0, *shares]).clip(0, 1), labels=False)
    return frame[~held_out].assign(group=frame["person"].map(group))


def grouped_test(name, frame):
    group, labels = frame.groupby("person", sort=False)["group"].first().factorize(sort=True)
    background = Background(groups=labels.astype(str), group=group)
    return fs.run_test(
        name, attrs.evolve(split(frame.drop(columns="group")), background=background)
    )


def same_effect(rng, design, **sizes):
    found = grouped_test("groups", in_groups(rng, design(rng), **sizes))
    return {"groups": found.table["p"][0] < ALPHA, "put down to ability": BY_ABILITY in found.notes}


def two_effects(rng, shifts, **design):
    """The same persons and items, with each group's fast-slow effect."""
    seed = rng.integers(2**31)
    first, second = (fixed_test(np.random.default_rng(seed), shift=s, **design) for s in shifts)
    frame = in_groups(rng, first)
    frame["correct"] = frame["correct"].where(frame["group"] == 0, second["correct"])
    found = grouped_test("groups", frame)
    covered = (found.groups["low"] <= list(shifts)) & (found.groups["high"] >= list(shifts))
    return {"groups": found.table["p"][0] < ALPHA, "intervals cover": covered.mean()}


def unfair_items(rng, design, lost=0.0, slower=1.0, **sizes):
    """In one group, two items lose a share of their right answers or take longer."""
    frame = in_groups(rng, design(rng), **sizes)
    hit = (frame["item"] < 2) & (frame["group"] == 1)
    frame["correct"] *= ~(hit & (rng.random(len(frame)) < lost))
    frame["rt"] *= np.where(hit, slower, 1)
    table = grouped_test("dif", frame).table
    unfair = (table["item"].astype(int) < 2) & (lost > 0 or slower != 1)
    return {
        "unfair items named": table["flagged"][unfair].mean(),
        "fair items with p < .05": (table["p"][~unfair].dropna() < ALPHA).mean(),
        "false discoveries": table["flagged"][~unfair].sum() / max(table["flagged"].sum(), 1),
    }


def logistic(persons=1000, items=24, **settings):
    return partial(fixed_test, persons=persons, items=items, **settings)


def timed(name):
    return partial(ONE_PROCESS[name], persons=1000, items=24)


SPLIT, LIMIT = {"deadline": 20}, {"deadline": 25}
RIVALS = {
    "guessing, skewed abilities": logistic(floor=0.25, skewed=True),
    "a shift of 0.6": logistic(shift=0.6),
    "2 abilities and 2 speeds": logistic(domains=2),
    "lognormal race": timed("lognormal race"),
    "16 of 48 items each": logistic(items=72, each=24),
    "adaptive": adaptive_test,
}
UNEVEN = {"design": logistic(600), "shares": (0.1, 0.1, 0.2, 0.6)}
STUDIES = {
    "fit": {
        "2p3i": partial(true_model, model="2p3i", scoring=SPLIT),
        "tree": partial(true_model, model="tree", scoring=SPLIT),
        "cim-2pl": partial(true_model, model="cim-2pl", scoring=SPLIT),
        "2p3i, 150 x 10": partial(true_model, model="2p3i", scoring=SPLIT, persons=150, items=10),
        "2p3i, 12 of 36 items each": partial(
            true_model, model="2p3i", scoring=SPLIT, persons=800, items=36, each=12
        ),
        "hierarchical": partial(true_model, model="hierarchical", scoring={}),
        "graded, time-outs": partial(true_model, model="graded", scoring=LIMIT, **LIMIT),
        "rapid-guessing": partial(true_model, model="rapid-guessing", scoring={}),
    },
    "faults": {
        f"{model}, {items} items": partial(with_faults, model=model, scoring=scoring, items=items)
        for model, scoring in {"2p3i": SPLIT, "hierarchical": {}}.items()
        for items in (20, 40, 60)
    }
    | {f"the best test, {items} items": partial(best_power, items=items) for items in (20, 40, 60)},
    "misfit": {
        "2p3i on 2 abilities": partial(wrong_model, model="2p3i", design=logistic(500, domains=2)),
        "2p3i on 2PL items": partial(wrong_model, model="2p3i", design=logistic(500)),
        "cim on a shift of 1": partial(wrong_model, model="cim", design=logistic(500, shift=1)),
        "hierarchical on Weibull times": partial(
            wrong_model, model="hierarchical", design=timed("Weibull, shapes by item")
        ),
    },
    "groups": {name: partial(same_effect, design=design) for name, design in RIVALS.items()}
    | {
        "4 groups of 60 to 360": partial(same_effect, **UNEVEN),
        "effects of 0.2 and 0.7": partial(two_effects, shifts=(0.2, 0.7), items=30),
    },
    "dif": {name: partial(unfair_items, design=design) for name, design in RIVALS.items()}
    | {
        "4 groups of 60 to 360": partial(unfair_items, **UNEVEN),
        "2 items lose 30% of right answers": partial(unfair_items, design=logistic(), lost=0.3),
        "2 items take 30% longer": partial(unfair_items, design=logistic(), slower=1.3),
    },
}


def calibrate(study, name, replicates):
    seeds = [(zlib.crc32(name.encode()), number) for number in range(replicates)]
    rows = [STUDIES[study][name](np.random.default_rng(seed)) for seed in seeds]
    means = pd.DataFrame(rows).astype(float).mean().dropna()
    rates = ", ".join(f"{what} {rate:.3f}" for what, rate in means.items())
    print(f"{study}: {name} ({replicates} data sets): {rates}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", choices=list(STUDIES))
    parser.add_argument("--only", nargs="+", help="Run only the designs with these names.")
    parser.add_argument("--replicates", type=int, default=100)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for study in arguments.studies or STUDIES:
            for name in STUDIES[study]:
                if name in (arguments.only or [name]):
                    calibrate(study, name, arguments.replicates)
