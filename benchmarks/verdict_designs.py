"""Tests with a known number of processes, none of them from a model that the verdict fits."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr
from scipy.stats import gamma, t


class Test:
    """Persons in rows and items in columns. `pace` is the usual log time."""

    def __init__(self, rng, persons, items=20):
        self.rng, self.shape = rng, (persons, items)
        self.ability, other = rng.standard_normal((2, persons, 1))
        self.speed = 0.3 * self.ability + 0.95 * other
        self.pace = rng.normal(2.5, 0.35, items) - 0.3 * self.speed
        self.logit = rng.lognormal(0, 0.25, items) * (self.ability - rng.normal(-0.3, 0.9, items))
        self.noise = rng.standard_normal(self.shape)

    def by_item(self, low, high):
        return self.rng.uniform(low, high, self.shape[1])

    def by_person(self, sd):
        return self.rng.normal(0, sd, (self.shape[0], 1))

    def happens(self, chance):
        return self.rng.random(self.shape) < chance

    def frame(self, rt, correct=None, slope=0.0):
        if correct is None:
            correct = self.happens(expit(self.logit + slope * self.noise))
        person, item = np.indices(self.shape).reshape(2, -1)
        columns = {"correct": correct.ravel() * 1, "rt": rt.ravel()}
        return pd.DataFrame({"person": person, "item": item, **columns})


def gamma_times(test, shapes=(2.5, 2.5), onset=0.0, slope=0.0):
    shape = test.by_item(*shapes)
    rt = np.exp(test.pace) * gamma.ppf(ndtr(test.noise), shape) / shape
    return test.frame(onset + rt, slope=slope)


def weibull_times(test, shapes=(1.2, 3.5), onset=0.0, slope=-0.2):
    rt = np.exp(test.pace) * (-np.log(ndtr(-test.noise))) ** (1 / test.by_item(*shapes))
    return test.frame(onset + rt, slope=slope)


def lognormal_times(test, spread=0.0, onset=0.0, slope=0.0):
    sd = test.by_item(0.35, 0.6) * np.exp(test.by_person(spread))
    return test.frame(onset + np.exp(test.pace + sd * test.noise), slope=slope)


def ex_gaussian(test):
    """Each person has their own slow tail."""
    tail = 0.5 * np.exp(test.by_person(0.6)) * -np.log(ndtr(-test.noise))
    return test.frame(np.exp(test.pace) * (test.rng.normal(1, 0.13, test.shape) + tail), slope=-0.2)


def shapes_by_person(test):
    shape = 3 * np.exp(test.by_person(0.6))
    return test.frame(np.exp(test.pace) * gamma.ppf(ndtr(test.noise), shape) / shape)


def onsets_by_person(test):
    onset = 4 * np.exp(test.by_person(0.4)) * test.by_item(0.7, 1.4)
    return test.frame(onset + np.exp(test.pace - 0.5 + 0.8 * test.noise), slope=-0.2)


def much_at_once(test):
    """Three kinds of item, each with its own speed, and spreads by person, and an onset."""
    kinds = test.rng.normal(0, 0.25, (test.shape[0], 3))[:, np.arange(test.shape[1]) % 3]
    spread = 0.4 * np.exp(test.by_person(0.25))
    pace = test.pace + kinds - 0.15 * np.abs(test.logit) - test.by_item(-0.1, 0.1) * test.speed
    return test.frame(1 + np.exp(pace + spread * test.noise), slope=-0.3)


def persistence(test):
    """The able stay longer on hard items and leave easy ones sooner, and the weak do not."""
    hard = -test.logit.mean(axis=0)
    pace = test.pace + hard * (0.2 + 0.25 * test.ability) + test.by_person(0.15) * hard
    return test.frame(np.exp(pace) * gamma.ppf(ndtr(test.noise), 5) / 5, slope=-0.2)


def heavy_tails(test):
    return test.frame(np.exp(test.pace + 0.35 * t.ppf(ndtr(test.noise), 4)), slope=-0.2)


def bounded_times(test):
    return test.frame(np.exp(test.pace) * (0.3 + 1.4 * ndtr(test.noise)), slope=-0.3)


def lognormal_race(test, options=4):
    """The right answer's runner is the faster, the abler the person."""
    finish = test.rng.normal(0, 0.7, (options, *test.shape))
    finish[0] -= 0.5 + 0.5 * test.logit
    return test.frame(1 + np.exp(test.pace + finish.min(axis=0)), finish.argmin(axis=0) == 0)


def ballistic_race(test):
    """Two linear accumulators with random starts and rates (Brown and Heathcote, 2008)."""
    means = 2 + np.array([0.4, -0.4])[:, None, None] * test.logit
    rates = np.maximum(test.rng.normal(means, 0.8), 0.1)
    finish = (1.4 - test.rng.random(rates.shape)) / rates
    rt = 0.3 + np.exp(test.pace - 2) * finish.min(axis=0)
    return test.frame(rt, finish.argmin(axis=0) == 0)


def wald_race(test):
    rates = np.exp(np.array([0.25, -0.25])[:, None, None] * test.logit)
    caution = np.exp((test.pace - 2) / 2) * 1.5
    finish = test.rng.wald(caution / rates, caution**2)
    return test.frame(0.4 + finish.min(axis=0), finish.argmin(axis=0) == 0)


def counter_race(test):
    """The first Poisson counter to reach 3 wins."""
    rates = np.exp(np.array([0.3, -0.3])[:, None, None] * test.logit)
    finish = test.rng.gamma(3, 1 / rates)
    return test.frame(0.5 + np.exp(test.pace - 1) * finish.min(axis=0), finish.argmin(axis=0) == 0)


def trade_off(test):
    """Accuracy rises smoothly from chance with the time taken."""
    own = (-np.log(ndtr(-test.noise))) ** (1 / 1.8)
    chance = 0.25 + 0.75 * expit(test.logit + 1) * -np.expm1(-2 * own)
    return test.frame(np.exp(test.pace) * own, test.happens(chance))


def slow_errors(test, lags=(0, 0.7)):
    correct = test.happens(expit(test.logit))
    lag = test.by_item(*lags) * ~correct
    return test.frame(np.exp(test.pace + 0.4 * test.noise + lag), correct)


def peaked_accuracy(test):
    chance = expit(test.logit + 0.5 - 0.4 * test.noise**2)
    return test.frame(np.exp(test.pace + 0.5 * test.noise), test.happens(chance))


def changing_speed(test):
    """Each person speeds up or slows down through the test, and has a second speed for half."""
    place = np.linspace(-1, 1, test.shape[1])
    change = test.by_person(0.3) * place + test.by_person(0.2) * np.resize([1, -1], len(place))
    return test.frame(np.exp(test.pace + change + 0.35 * test.noise), slope=-0.2)


def wandering_speed(test):
    state = test.rng.standard_normal(test.shape)
    for k in range(1, test.shape[1]):
        state[:, k] = 0.85 * state[:, k - 1] + 0.527 * state[:, k]
    return test.frame(np.exp(test.pace + 0.35 * state + 0.25 * test.noise), slope=-0.2)


def slow_group(test, share=0.2, lag=1.0):
    """Some persons are much slower on every item."""
    slower = lag * (ndtr(test.by_person(1)) < share)
    return test.frame(np.exp(test.pace + slower + 0.4 * test.noise))


def ability_distance(test):
    """People take longest on items that match their ability."""
    return test.frame(np.exp(test.pace - 0.3 * np.abs(test.logit) + 0.35 * test.noise))


def deadline(test, make=lognormal_times, share=0.2, removed=False):
    frame = make(test)
    late = frame["rt"] >= (limit := round(frame["rt"].quantile(1 - share)))
    if removed:
        return frame[~late]
    return frame.assign(rt=frame["rt"].clip(upper=limit), correct=frame["correct"] * ~late)


def urgency(test):
    """Time runs faster as a limit of 30 nears, so that no one is late."""
    return test.frame(30 * np.tanh(np.exp(test.pace + 0.5 * test.noise) / 25), slope=-0.3)


def scoring_rule(test):
    """The signed residual time model, with item discriminations."""
    pull = 1.5 * test.logit
    score = np.log1p(test.rng.random(test.shape) * np.expm1(2 * pull)) / pull - 1
    return test.frame(15 * (1 - np.abs(score)), score > 0)


def coarse_clock(test):
    return test.frame(np.floor(np.exp(test.pace - 1.2 + 0.5 * test.noise)), slope=-0.2)


def guessing(test, make=lognormal_times, share=0.1, chance=0.25, sd=1.2, time=1.5, late=False):
    frame, logit = make(test), np.log(share / (1 - share)) - 0.3 * sd**2 + test.by_person(sd)
    guessed = test.happens(expit(logit + late * np.linspace(-3, 2, test.shape[1]))).ravel()
    frame.loc[guessed, "rt"] = test.rng.gamma(5, time / 5, guessed.sum())
    frame.loc[guessed, "correct"] = (test.rng.random(guessed.sum()) < chance) * 1
    return frame


def recall(test, share=0.4, gain=1.0, saving=1.2):
    """A recalled answer is quicker, and its time less variable. Both times are gamma."""
    recalled = test.happens(expit(np.log(share / (1 - share)) + test.by_person(1)))
    rt = np.where(
        recalled,
        test.rng.gamma(12, np.exp(-saving) / 12, test.shape),
        test.rng.gamma(6, 1 / 6, test.shape),
    )
    return test.frame(np.exp(test.pace) * rt, test.happens(expit(test.logit + gain * recalled)))


def routes(test, separation=3, habit=1.2, spreads=(0.35, 0.35), uneven=0.0, second_speed=0.0):
    """Half the answers take a route that is `separation` times 0.35 shorter in log time."""
    fast = test.happens(expit(test.by_person(habit) + test.by_item(-habit, habit)))
    saving = 0.35 * separation * test.by_item(1 - uneven, 1 + uneven)
    pace = test.pace + test.by_person(second_speed) * np.linspace(-1.5, 1.5, test.shape[1])
    rt = np.exp(pace - fast * saving + np.where(fast, *spreads) * test.noise)
    return test.frame(rt, test.happens(expit(test.logit + 0.8 * fast)))


def leaked_items(test):
    """A fifth of the persons know a third of the answers beforehand."""
    known = (test.by_person(1) > 0.84) & (np.arange(test.shape[1]) % 3 == 0)
    correct = test.happens(np.where(known, 0.95, expit(test.logit)))
    return test.frame(np.exp(test.pace - 1.4 * known + 0.4 * test.noise), correct)


def giving_up(test):
    """One answer in eight is slow, and then a guess."""
    lost = test.happens(expit(test.by_person(0.8) - 2.2))
    correct = test.happens(np.where(lost, 0.2, expit(test.logit + 0.5)))
    return test.frame(np.exp(test.pace + 1.2 * lost + 0.35 * test.noise), correct)


def _designs(makers):
    def design(make, rng, persons=2000, items=20):
        return make(Test(rng, persons, items))

    return {name: partial(design, make) for name, make in makers.items()}


ONE_PROCESS = _designs(
    {
        "gamma": gamma_times,
        "gamma, shapes by item": partial(gamma_times, shapes=(1, 8), slope=-0.3),
        "shifted exponential": partial(gamma_times, shapes=(1, 1), onset=2, slope=-0.3),
        "Weibull, shapes by item": weibull_times,
        "shifted Weibull": partial(weibull_times, shapes=(1.5, 1.5), onset=3),
        "shifted lognormal": partial(lognormal_times, spread=0.2, onset=5, slope=-0.3),
        "spreads by person": partial(lognormal_times, spread=0.35),
        "ex-Gaussian, tails by person": ex_gaussian,
        "gamma, shapes by person": shapes_by_person,
        "onsets by person": onsets_by_person,
        "much at once": much_at_once,
        "persistence": persistence,
        "heavy tails": heavy_tails,
        "bounded times": bounded_times,
        "lognormal race": lognormal_race,
        "ballistic race": ballistic_race,
        "Wald race": wald_race,
        "counter race": counter_race,
        "trade-off from chance": trade_off,
        "slow errors": slow_errors,
        "errors 2 SD faster": partial(slow_errors, lags=(-0.8, -0.8)),
        "peaked accuracy": peaked_accuracy,
        "changing speed": changing_speed,
        "wandering speed": wandering_speed,
        "a slow group": slow_group,
        "a very slow group": partial(slow_group, share=0.1, lag=2),
        "ability distance": ability_distance,
        "20% time-outs": partial(deadline, make=gamma_times),
        "time-outs removed": partial(deadline, removed=True),
        "urgency": urgency,
        "scoring rule, 2PL": scoring_rule,
        "coarse clock": coarse_clock,
    }
)
TWO_PROCESSES = _designs(
    {
        "2% guesses": partial(guessing, share=0.02),
        "30% guesses, 2 options": partial(guessing, share=0.3, chance=0.5),
        "5% guesses by everyone": partial(guessing, share=0.05, sd=0),
        "guesses late in the test": partial(guessing, late=True),
        "5% guesses, gamma": partial(guessing, make=gamma_times, share=0.05),
        "5% guesses, spreads": partial(
            guessing, make=partial(lognormal_times, spread=0.3, slope=-0.3), share=0.05
        ),
        "3% guesses, changing speed": partial(guessing, make=changing_speed, share=0.03),
        "3% guesses, much at once": partial(guessing, make=much_at_once, share=0.03, time=2.5),
        "5% guesses, race": partial(guessing, make=lognormal_race, share=0.05, time=1),
        "slow guesses": partial(guessing, time=4),
        "guesses and time-outs": partial(deadline, make=guessing, share=0.1),
        "a few persons guess": partial(guessing, share=0.6, sd=6),
        "leaked items": leaked_items,
        "giving up": giving_up,
        "routes, unlike spreads": partial(routes, spreads=(0.25, 0.43), uneven=0.5),
        "routes, second speed": partial(routes, second_speed=0.2),
        "close routes, no habit": partial(routes, separation=2, habit=0),
        "recall": recall,
        "recall, as accurate": partial(recall, gain=0),
        "15% work it out": partial(recall, share=0.85),
    }
)
