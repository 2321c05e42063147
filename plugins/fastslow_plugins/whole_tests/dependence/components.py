"""Tests that products of residuals have mean 0: overall, by item, by ability and by person."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.whole_tests.layout import Layout

#: How the significance level is shared among the parts.
SHARES = {"overall": 0.4, "by item": 0.3, "by ability": 0.15, "by person": 0.15}


class Outcome(NamedTuple):
    """A chi-squared statistic, whose df need not be whole."""

    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan


def sum_test(
    terms: Floats, inflation: float, margin: float = 0, one_sided: bool = False
) -> Outcome:
    """A t test that the persons' terms sum to 0, or to no more than `margin` either way."""
    persons = int(np.count_nonzero(terms))
    variance = inflation * (terms @ terms - terms.sum() ** 2 / max(persons, 1))
    if persons < 3 or variance <= 1e-20:
        return Outcome()
    total = float(terms.sum())
    total = total if one_sided else max(abs(total) - margin, 0)
    t = total / math.sqrt(variance * persons / (persons - 1))
    p = scipy.special.stdtr(persons - 1, -t) * (1 if one_sided else 2)
    return Outcome(t * t if t > 0 else 0.0, 1, float(p))


def ability_test(terms: Floats, score: Floats, inflation: float) -> Outcome:
    """Whether the persons' terms rise or fall with their scores."""
    if not terms.any():
        return Outcome()
    return sum_test(terms * (score - np.average(score, weights=terms**2)), inflation)


def person_test(layout: Layout, left: Floats, right: Floats, inflation: float) -> Outcome:
    """Whether persons have covariances of their own, of either sign.

    A person's term is the unbiased estimate of a squared covariance (Song et al., 2012). It has
    mean 0 whatever the variances of the responses.
    """
    n = layout.lengths
    product = left * right
    squares = layout.by_person(product) ** 2 - layout.by_person(product**2) * n / (n - 2).clip(1)
    squares += layout.by_person(left**2) * layout.by_person(right**2) / ((n - 1) * (n - 2)).clip(1)
    return sum_test(np.where(n > 3, squares, 0), inflation, one_sided=True)


def item_test(layout: Layout, terms: Floats, usable: Bools, margin: float = 0) -> Outcome:
    """Whether the items' sums of terms differ, beyond what they have in common.

    The statistic is a sum of squared z values. Its first three moments are those under random
    signs of the persons, which hold for few persons and many items too. `margin` is taken off.
    """
    variances = layout.by_item(terms**2)
    usable = usable & (variances > 1e-12)
    if usable.sum() < 2:
        return Outcome()
    spreads = np.sqrt(variances) * usable
    standard = terms / np.where(usable, spreads, np.inf)[layout.item]
    # Taking out an item's mean shrinks the terms' squares more than the square of their sum.
    z = layout.by_item(standard) * np.sqrt(1 - 1 / layout.counts.clip(1))
    correlation = layout.products(standard)
    common = correlation @ spreads
    z -= common * (spreads @ z) / (spreads @ common)
    correlation -= np.outer(common, common / (spreads @ common))
    mean, squares = correlation.trace(), (correlation**2).sum()
    # A person's products with themself keep their sign, so they add no variance.
    fixed = (layout.by_person(standard**2) ** 2).sum() * (mean / usable.sum()) ** 2
    variance = 2 * (squares - fixed)
    if mean < 1e-6 or variance < 1e-6:
        return Outcome()
    df = float(squares**3 / ((correlation @ correlation) * correlation).sum() ** 2)
    df = max(df, 1.0)
    statistic = max(df + (z @ z - margin - mean) * math.sqrt(2 * df / variance), 0)
    return Outcome(float(statistic), float(df), float(scipy.special.chdtrc(df, statistic)))


def combined(parts: dict[str, Outcome]) -> tuple[str, Outcome]:
    """The clearest part, with its p adjusted for all that could be tested (Sidak, 1967)."""
    known = {name: part for name, part in parts.items() if not math.isnan(part.p)}
    whole = sum(SHARES[name] for name in known)
    adjusted = {
        name: part._replace(p=-math.expm1(scipy.special.xlog1py(whole / SHARES[name], -part.p)))
        for name, part in known.items()
    }
    return min(adjusted.items(), key=lambda pair: pair[1].p, default=("", Outcome()))
