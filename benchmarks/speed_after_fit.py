"""Fits with groups and covariates beside R's lme4 and PyPI's mirt, and the cost of absolute fit.

Name the parts to run, of lme4, mirt and supplement. The default is all.
"""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import has_r, row, run_r, show, timed
from scipy.special import expit
from speed_whole_tests import bank

import fastslow as fs
from fastslow.marginal.layout import Values
from fastslow.marginal.posterior import posterior

COVARIATES = """
person: [speed, ability]
uncorrelated: [speed]
item: [intensity, difficulty]
shared: [advantage, by_kind, by_position]
covariates: [kind, position]
nodes:
  - {outcome: fast, logit: speed - intensity}
  - outcome: correct
    logit: ability - difficulty + fast*(advantage + by_kind*kind + by_position*position)
"""
#: The groups of PyPI's mirt have one person parameter.
ONE_TRAIT = """
person: [trait]
item: [intensity, difficulty_fast, difficulty_slow, slope_speed, slope_fast, slope_slow]
nodes:
  - {outcome: fast, logit: slope_speed*trait - intensity}
  - {outcome: correct, when: {fast: 1}, logit: slope_fast*trait - difficulty_fast}
  - {outcome: correct, when: {fast: 0}, logit: slope_slow*trait - difficulty_slow}
"""


def responses(persons, items):
    """Times are 0.5 if fast and 1.5 if slow."""
    rng = np.random.default_rng(1)
    person, item = np.indices((persons, items)).reshape(2, -1)
    group, kind, position = person % 2, item % 2, rng.random(len(item))
    speed, ability = rng.multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]], persons).T[:, person]
    intensity, difficulty = rng.normal(0, 0.8, (2, items))[:, item]
    fast = 1 * (rng.random(len(item)) < expit(speed + 0.3 * group - intensity))
    logit = ability + 0.5 * group - difficulty + fast * (0.3 + 0.4 * kind - 0.5 * position)
    correct = 1 * (rng.random(len(item)) < expit(logit))
    columns = {"correct": correct, "rt": 1.5 - fast, "fast": fast, "group": group, "kind": kind}
    return pd.DataFrame({"person": person, "item": item, **columns, "position": position})


def spec(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.yaml").write_text(text)
        return fs.load_spec(path)


def ours(frame, model, **options):
    """From the frame to the standard errors."""
    return timed(lambda: fs.fit(frame.drop(columns="fast"), model, split=1, **options), 4)


def with_lme4(frame, job):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "responses.csv", index=False)
        printed = run_r(Path(__file__).with_name("after_fit_lme4.R"), path, job)
    seconds, loglik, *estimates = map(float, printed.split())
    return seconds, loglik, np.array(estimates)


def exact_loglik(fit, estimates):
    """That of lme4's estimates for 2p3i in two groups, without the Laplace approximation."""
    population = np.zeros((2, 2, 3))
    population[1, :, 2] = estimates[-8:-6]
    population[:, [0, 1, 1], [0, 0, 1]] = estimates[-6:].reshape(2, 3)
    values = Values(-estimates[:-8].reshape(3, -1), np.zeros(0), population)
    return posterior(fit.model.spec, values, fit.data.observations(), (15, 15)).loglik.sum()


def lme4_rows(persons=500, items=12):
    if not has_r("lme4"):
        return
    frame, size = responses(persons, items), f"{persons:,} x {items}"
    seconds, fit = ours(frame, spec(COVARIATES))
    peer_seconds, loglik, shared = with_lme4(frame, "covariates")
    print(f"Covariates: log-likelihood {fit.loglik[0]:.4f}, and lme4's {loglik:.4f}")
    agree = abs(fit.loglik[0] - loglik) < 0.01 and np.allclose(
        fit.shared()["estimate"], shared, atol=0.005
    )
    yield row(f"two covariates, {size}", seconds, "lme4", peer_seconds, agree)

    seconds, fit = ours(frame, "2p3i", group="group")
    peer_seconds, laplace, estimates = with_lme4(frame, "groups")
    loglik = exact_loglik(fit, estimates)
    print(f"Groups: {fit.loglik[0]:.4f}, and lme4's {laplace:.4f} (Laplace), {loglik:.4f} (exact)")
    agree = -0.01 < fit.loglik[0] - loglik < 1
    yield row(f"2p3i in two groups, {size}", seconds, "lme4", peer_seconds, agree)


def mirt_rows(persons=2000, items=20):
    import mirt

    frame = responses(persons, items)
    seconds, fit = ours(frame, spec(ONE_TRAIT), group="group")
    fast, correct = (frame[name].to_numpy().reshape(-1, items) for name in ("fast", "correct"))
    nodes = np.hstack([fast, np.where(fast, correct, -1), np.where(fast, -1, correct)])
    groups = np.arange(persons) % 2
    peer_seconds, peer = timed(
        lambda: mirt.fit_multigroup(nodes, groups, "2PL", "scalar", n_quadpts=61), 1
    )
    print(f"One trait: log-likelihood {fit.loglik[0]:.4f}, and mirt's {peer.log_likelihood:.4f}")
    task = f"one trait in two groups, {persons:,} x {items}"
    agree = abs(fit.loglik[0] - peer.log_likelihood) < 0.02
    yield row(task, seconds, "mirt, without errors", peer_seconds, agree)


def supplement_rows():
    """What a comparison spends on the absolute fit of its best model."""
    (supplement,) = fs.installed().call("supplements")
    for persons, each, items in ((250, 40, 40), (2000, 20, 20), (20_000, 20, 20), (5000, 20, 400)):
        data = fs.Responses.from_trials(bank(persons, each, items), deadline=20)
        whole, result = timed(functools.partial(fs.compare, data), 1)
        best = fs.fit(data, result.table.sort_values("aic")["model"].iloc[0])
        seconds = timed(functools.partial(supplement.add, result, data, [best]), 2)[0]
        yield row(f"absolute fit, {persons:,} x {each} of {items}", seconds, "compare", whole)


PARTS = {"lme4": lme4_rows, "mirt": mirt_rows, "supplement": supplement_rows}


def measure(parts=PARTS):
    return [line for part in parts for line in PARTS[part]()]


if __name__ == "__main__":
    show(measure(sys.argv[1:] or PARTS))
