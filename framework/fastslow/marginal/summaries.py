"""The summaries of the data that a spec's `start` and `limits` may use."""

import functools
from collections.abc import Mapping

import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.observations import Observations
from fastslow.marginal.program import Program
from fastslow.specs.formula import Formula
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


def item_summaries(data: Observations, timed: bool) -> Summaries:
    answered = ~data.late
    counts = np.bincount(data.item, answered, data.items)
    correct = np.bincount(data.item, data.columns["correct"] * answered, data.items)
    summaries = dict.fromkeys(SUMMARIES, np.ones(data.items))
    summaries["accuracy_logit"] = np.log((correct + 1) / (counts - correct + 1))
    if timed:
        time = np.maximum(data.columns["time"], data.tick / 4)
        least, low, median, high = quantiles_by(data.item, data.items, time, (0, 0.16, 0.5, 0.84))
        spread = np.log(high / low) / 2
        # An item with few responses, or with one time, borrows the spread of the others.
        spread = (counts * spread + 5 * max(spread.mean(), 0.05)) / (counts + 5)
        summaries |= {"median_time": median, "least_time": least}
        summaries |= {"sd_log_time": spread, "sd_time": median * np.sinh(spread)}
    return summaries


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
