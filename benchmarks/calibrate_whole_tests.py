"""Whole tests on data with a known truth: recovery, coverage, false rejections and power.

Run `python benchmarks/calibrate_whole_tests.py [recovery] [level] [power] [--replicates N]`.
"""

import argparse
import functools
import zlib

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import fastslow as fs

PERSONS, ITEMS, DEADLINE = 500, 20, 20
TREES = ["cim", "2p3i", "3p2i", "tree"]
SKEWED = {"skew": 2.0}

#: The true model, its population, and the estimator.
RECOVERY = [
    ("tree", {"correlation": 0.7}, "marginal"),
    ("tree", {"correlation": 0.95}, "marginal"),
    ("cim-2pl", {}, "marginal"),
    ("cdm", {}, "marginal"),
    ("tree", {}, "conditional"),
    ("tree", SKEWED, "conditional"),
    ("2p3i", SKEWED, "conditional"),
    ("cdm", SKEWED, "conditional"),
]
#: The same, with the models that hold the truth and are fitted.
LEVEL = [
    ("cim", {}, "conditional", TREES),
    ("cim", SKEWED, "conditional", TREES),
    ("3p2i", SKEWED, "conditional", ["3p2i", "tree"]),
    ("2p3i", {}, "conditional", []),
    ("2p3i", SKEWED, "conditional", []),
    ("2p3i", {"persons": 150, "items": 10}, "conditional", []),
    ("cim", {"timeouts": 0.07}, "marginal", TREES),
    ("cim", {}, "marginal", [*TREES, "cim-2pl"]),
    ("2p3i", {}, "marginal", ["2p3i", "tree"]),
    ("3p2i", {}, "marginal", ["3p2i", "tree"]),
    ("cim-2pl", {}, "marginal", ["cim-2pl", "tree-2pl"]),
]
#: Persons, items, and the correlation of the fast and the slow ability.
POWER = [(n, k, r) for n, k in ((250, 10), (500, 20), (250, 40)) for r in (0.0, 0.5, 0.7, 0.9)]


def replicate(function, design, replicates):
    """The rows of all replicates. Each design has seeds of its own."""
    first = zlib.crc32(repr(design).encode()) * 100_000
    seeds = range(first, first + replicates)
    parts = fs.parallel_map(functools.partial(function, *design), seeds, repr(design))
    return pd.DataFrame([row for part in parts for row in part])


def simulate(model, population, seed, **values):
    settings = {"persons": PERSONS, "items": ITEMS, "deadline": DEADLINE} | population
    return fs.simulate(model, seed=seed, **settings, **values)


def recover_once(model, population, estimator, seed):
    rng = np.random.default_rng([seed, 1])
    truth = {
        name: rng.lognormal(0, 0.3, ITEMS)
        if "discrimination" in name
        else rng.normal(0, 0.8, ITEMS)
        for name in fs.installed().model(model).spec.item
    }
    trials = simulate(model, population, seed, **truth)
    fit = fs.fit(trials, model, estimator=estimator, deadline=DEADLINE)

    items = fit.items().assign(truth=np.concatenate(list(truth.values())))
    if estimator == "conditional":
        items["truth"] -= items.groupby("scale")["truth"].transform("mean")
    tables = [items.assign(quantity=items["parameter"].str.split("_").str[0])]
    if len(differences := fit.differences().rename(columns={"difference": "estimate"})):
        gaps = truth["difficulty_fast"] - truth["difficulty_slow"]
        gaps -= gaps.mean() * differences["centred"].all()
        tables.append(differences.assign(truth=gaps, quantity="fast minus slow"))
    for row in fit.population().query("se > 0").to_dict("records"):
        if row["kind"] == "sd":
            known = {"quantity": "standard deviation", "truth": 1.0}
        elif row["parameter"] == "speed":
            known = {"quantity": "correlation with speed", "truth": 0.3}
        else:
            known = {"quantity": "fast-slow correlation", "truth": population["correlation"]}
        tables.append(pd.DataFrame([row | known]))
    return pd.concat(tables)[["quantity", "truth", "estimate", "low", "high"]].to_dict("records")


def recovery(replicates):
    for design in RECOVERY:
        table = replicate(recover_once, design, replicates)
        for quantity, rows in table.groupby("quantity", sort=False):
            errors = (rows["estimate"] - rows["truth"])[np.isfinite(rows["estimate"])]
            covered = (rows["low"] <= rows["truth"]) & (rows["truth"] <= rows["high"])
            yield describe(*design) | {
                "quantity": quantity,
                "bias": errors.mean(),
                "rmse": np.sqrt((errors**2).mean()),
                "coverage": covered.mean(),
            }


def level_once(model, population, estimator, models, seed):
    trials = simulate(model, population, seed)
    if "timeouts" in population:
        # As a user would run it: no deadline given, so the time-outs have to be found.
        result = fs.compare(trials)
        ratios, abilities = result.ratios, result.equal_abilities
    else:
        data = fs.Responses.from_trials(trials, deadline=DEADLINE)
        abilities = fs.run_test("equal-abilities", data).table
        ratios = pd.DataFrame()
        if models:
            ratios = fs.run_test("likelihood-ratio", data, models, estimator=estimator).table
    rows = [{"test": f"{row.model} in {row.against}", "p": row.p} for row in ratios.itertuples()]
    one_ability = model != "3p2i"
    return rows + one_ability * [{"test": "equal-abilities", "p": abilities["p"].iloc[0]}]


def level(replicates):
    for design in LEVEL:
        # Conditional fits are cheap, so they get more replicates.
        count = replicates * (2 if design[2] == "conditional" else 1)
        for test, rows in replicate(level_once, design, count).groupby("test", sort=False):
            rates = {"rejected": (rows["p"] < 0.05).mean(), "no_p": rows["p"].isna().sum()}
            yield describe(*design[:3]) | {"test": test, "replicates": len(rows), **rates}


def power_once(persons, items, correlation, seed):
    trials = simulate(
        "tree", {"persons": persons, "items": items, "correlation": correlation}, seed
    )
    whole = fs.run_test("equal-abilities", trials, deadline=DEADLINE).table["p"].iloc[0]
    pair = fs.compare(trials, ["2p3i"], items=("1", "2"), deadline=DEADLINE).table["p"].iloc[0]
    return [{"equal-abilities": whole < 0.05, "pair test of 2p3i": pair < 0.05}]


def power(replicates):
    for design in POWER:
        shares = replicate(power_once, design, replicates).mean().to_dict()
        yield dict(zip(("persons", "items", "correlation"), design, strict=True)) | shares


def describe(model, population, estimator):
    settings = ", ".join(f"{name} {value:g}" for name, value in population.items())
    return {"truth": model, "settings": settings or "-", "estimator": estimator}


if __name__ == "__main__":
    studies = {study.__name__: study for study in (recovery, level, power)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(studies))
    parser.add_argument("--replicates", type=int, default=500)
    arguments = parser.parse_args()
    for name in arguments.studies or studies:
        with threadpool_limits(1):
            table = pd.DataFrame(studies[name](arguments.replicates))
        print(f"\n{name}\n{table.to_string(index=False, float_format='{:.3f}'.format)}", flush=True)
