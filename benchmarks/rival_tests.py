"""Whole tests with a known truth, from models that the package does not fit.

A design takes a NumPy generator and returns a frame of trials.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit


def as_trials(correct, log_time, answered=True):
    person, item = np.nonzero(np.broadcast_to(answered, correct.shape))
    columns = {"correct": correct[person, item] * 1, "rt": np.exp(log_time[person, item])}
    return pd.DataFrame({"person": person, "item": item, **columns})


def fixed_test(
    rng,
    persons=1000,
    items=20,
    *,
    each=None,
    domains=1,
    domain_sd=0.6,
    skewed=False,
    curved=False,
    distance=0,
    floor=0,
    discrimination_sd=0.3,
    tick=None,
    shift=0,
    spreads=(1, 1),
    correlation=1,
):
    """Logistic items. The last three settings alone make fast and slow responses differ."""
    ability, own_speed, second = rng.standard_normal((3, persons, 1))
    if skewed:
        ability = (rng.gamma(2, size=ability.shape) - 2) / 2**0.5
    speed = 0.5 * (ability**2 - 1 if curved else ability) + 0.8 * own_speed
    if domains > 1:
        knack, pace = rng.normal(0, domain_sd, (2, persons, domains))[
            ..., np.arange(items) % domains
        ]
        ability, speed = 0.8 * ability + knack, 0.8 * speed + 0.7 * (knack + pace)
    difficulty, slope = rng.normal(0, 1, items), rng.lognormal(0, discrimination_sd, items)
    log_time = 2 + 0.3 * difficulty - 0.3 * slope * speed - distance * abs(ability - difficulty)
    log_time = log_time + rng.normal(0, rng.uniform(0.3, 0.6, items), (persons, items))
    if tick:
        log_time = np.log(tick * np.ceil(np.exp(log_time) / tick))
    answered = rng.random(log_time.shape).argsort(axis=1) < (each or items)
    # The shift is at the medians that the analysis will find: those of the responses given.
    fast = log_time < np.nanmedian(np.where(answered, log_time, np.nan), axis=0)
    when_fast = correlation * ability + (1 - correlation**2) ** 0.5 * second
    ability = np.where(fast, spreads[0] * when_fast, spreads[1] * ability)
    chance = floor + (1 - floor) * expit(slope * (ability - difficulty) + shift * fast)
    return as_trials(rng.random(fast.shape) < chance, log_time, answered)


def adaptive_test(rng, persons=1000, items=60, each=15, time_weight=0):
    """Each item suits a rating that rises with right answers, and by `time_weight` with speed."""
    ability, speed = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], persons).T[..., None]
    difficulty, slowness = rng.normal(0, 1.2, items), rng.normal(-0.6 * speed, 1, (persons, items))
    correct = rng.random(slowness.shape) < expit(ability - difficulty)
    rating, answered = np.zeros((persons, 1)), np.zeros(correct.shape, dtype=bool)
    for _ in range(each):
        misfit = abs(rating - difficulty) + rng.random(correct.shape) / 2 + 99 * answered
        chosen = np.arange(persons), misfit.argmin(axis=1)
        answered[chosen] = True
        rating[:, 0] += 0.7 * (correct[chosen] - 0.5) - time_weight * slowness[chosen]
    return as_trials(correct, 2 + 0.3 * difficulty + 0.45 * slowness, answered)


def swapped_times(trials, rng):
    """Real responses, each person's with the real times of another whose score is near."""
    wide = trials.pivot(index="person", columns="item", values=["correct", "rt"]).astype(float)
    correct, rt = wide["correct"].to_numpy(), wide["rt"].to_numpy()
    scores = np.nanmean(correct, axis=1)
    order = np.argsort(scores + rng.normal(0, 0.5 * scores.std(), len(scores)))
    correct, rt = correct[order], rt[np.roll(order, 1)]
    return as_trials(correct == 1, np.log(rt), ~np.isnan(correct + rt))


INDEPENDENT = {
    "guessing, skewed abilities": partial(fixed_test, floor=0.25, skewed=True),
    "speed is U-shaped in ability": partial(fixed_test, curved=True),
    "slowest where ability meets difficulty": partial(fixed_test, distance=0.3),
    "2 abilities and 2 speeds": partial(fixed_test, domains=2),
    "5 faint domains": partial(fixed_test, domains=5, domain_sd=0.4),
    "10 testlets, 40 items": partial(fixed_test, items=40, domains=10, domain_sd=0.4),
    "6 items": partial(fixed_test, items=6),
    "40 persons": partial(fixed_test, persons=40),
    "clock of 5 s": partial(fixed_test, tick=5),
    "adaptive, by accuracy": adaptive_test,
    "adaptive, by accuracy and time": partial(adaptive_test, time_weight=0.25),
}
#: Fast answers are 1 logit more accurate.
SHIFTED = {
    "20 items": partial(fixed_test, shift=1),
    "10 items, skewed abilities": partial(fixed_test, items=10, skewed=True, shift=1),
    "200 persons, 30 items": partial(fixed_test, persons=200, items=30, shift=1),
    "16 of 64 items each": partial(fixed_test, items=64, each=16, shift=1),
}
#: For the tests that follow the headline.
ABILITIES = {
    "a shift of 1": partial(fixed_test, persons=500, shift=1),
    "a shift of 1, skewed abilities": partial(fixed_test, persons=500, shift=1, skewed=True),
    "spreads .66 and .43, 40 items": partial(fixed_test, items=40, spreads=(0.66, 0.43), shift=0.5),
    "correlation .7": partial(fixed_test, persons=500, correlation=0.7),
    "correlation .9": partial(fixed_test, persons=500, correlation=0.9),
}
DEPENDENT = {
    "a shift of 0.2": partial(fixed_test, shift=0.2),
    "spreads 1.3 and 1": partial(fixed_test, spreads=(1.3, 1)),
}
