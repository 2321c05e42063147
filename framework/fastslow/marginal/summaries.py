"""The summaries of the data that a spec's `start` and `limits` may use."""

import functools
from collections.abc import Mapping

import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.observations import Observations
from fastslow.marginal.program import Program
from fastslow.specs.formula import Formula
from fastslow.specs.spec import Spec
from fastslow.specs.time_families import SUMMARIES

type Summaries = Mapping[str, Floats]


def quantiles_by(group: Ints, groups: int, values: Floats, shares: tuple[float, ...]) -> Floats:
    """By share and group. A group with no values gets those of all the values."""
    order = np.argsort(values)
    pooled = values[order[(np.array(shares) * (len(values) - 1)).round().astype(int)]]
    order = order[np.argsort(group[order].astype(np.min_scalar_type(groups)), kind="stable")]
    counts = np.bincount(group, minlength=groups)
    place = np.cumsum(counts) - counts + np.outer(shares, counts - 1).round().astype(int)
    own: Floats = values[order[place.clip(0, len(values) - 1)]]
    return np.where(counts > 0, own, pooled[:, None])


def item_summaries(data: Observations, spec: Spec) -> Summaries:
    answered = ~data.late
    counts = np.bincount(data.item, answered, data.items)
    correct = np.bincount(data.item, data.columns["correct"] * answered, data.items)
    summaries: dict[str, Floats] = dict.fromkeys(SUMMARIES, np.ones(data.items))
    summaries["accuracy_logit"] = np.log((correct + 1) / (counts - correct + 1))
    if spec.timed:
        time = data.middle()
        least, low, median, high = quantiles_by(data.item, data.items, time, (0, 0.16, 0.5, 0.84))
        spread = np.log(high / low) / 2
        # An item with few responses, or with one time, borrows the spread of the others.
        spread = (counts * spread + 5 * max(spread.mean(), 0.05)) / (counts + 5)
        summaries |= {"median_time": median, "least_time": least + data.tick / 4}
        summaries |= {"sd_log_time": spread, "sd_time": median * np.sinh(spread)}
        formulas = [formula for _, own in (*spec.start, *spec.limits) for formula in own]
        if any("time_contrast" in formula.names for formula in formulas):
            residual = np.log(time / median[data.item]) / spread[data.item]
            summaries["time_contrast"] = _contrast(data, residual.clip(-3, 3))
    return summaries


def _contrast(data: Observations, residual: Floats) -> Floats:
    """The first principal component of the times, after each person's mean. Its RMS is 1."""
    rows = np.flatnonzero(data.person % (1 + len(data) // 100_000) == 0)
    person, item, residual = data.person[rows], data.item[rows], residual[rows]
    residual -= (np.bincount(person, residual) / np.maximum(np.bincount(person), 1))[person]
    loading = np.linspace(-1, 1, data.items) + np.random.default_rng(0).normal(0, 0.5, data.items)
    for _ in range(20):
        # A response's product with itself says nothing of what items share.
        own = residual * loading[item]
        shared = np.bincount(item, residual * (np.bincount(person, own)[person] - own), data.items)
        loading = loading / 2 + shared / (np.sqrt(np.mean(shared**2)) + 1e-12)
    return np.asarray(loading / np.sqrt(np.mean(loading**2)))


def pooled(summaries: Summaries) -> Summaries:
    """Those of a typical item, for parameters that belong to none."""
    typical = {name: np.median(values, keepdims=True) for name, values in summaries.items()}
    return typical | {"least_time": summaries["least_time"].min(keepdims=True)}


def value_of(formula: Formula, summaries: Summaries) -> Floats:
    with np.errstate(all="ignore"):
        value: Floats = _program(formula)(summaries) + np.zeros_like(summaries["median_time"])
    if not np.isfinite(value).all():
        raise formula.source.error(f"`{formula.text}` is not a number on these data.")
    return value


@functools.lru_cache(maxsize=1024)
def _program(formula: Formula) -> Program:
    return Program(formula.to_sympy({name: sympy.Symbol(name) for name in SUMMARIES}), (), ())
