"""The variance of a sum over participants, on which every test of the verdict rests.

Participants are independent whatever their trials do, so their scatter allows for drift and
blocks of any kind. Only where they are few is the variance built from their trials.
"""

from collections.abc import Callable

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats

#: From this many participants on, the variance is their scatter alone.
ENOUGH = 5
#: Scatter below this share of the variance of independent trials is luck, or comes from ties.
LEAST_SCATTER = 0.8


@attrs.frozen
class Replication:
    """Arrays have data sets on the first axis and participants on the last."""

    #: Gives each data set's factor on the variance of independent trials, and its df.
    inflation: Callable[[], tuple[Floats, Floats]]

    def variance(
        self, values: Floats, variances: Floats, used: Bools, sizes: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The variance of the sum of the used values, and its degrees of freedom.

        `sizes` say how large each value would be if the null hypothesis were false. Scatter that
        they explain is no noise, as in a ratio estimator (Cochran, 1977, chapter 6).
        """
        used = np.broadcast_to(used, values.shape)
        n = used.sum(axis=-1)
        df, shares = np.maximum(n - 1, 1).astype(float), used / np.maximum(n, 1)[..., None]
        if sizes is not None:
            sizes = used * (np.maximum(sizes, 0) + 1e-12)
            own = sizes / np.maximum(sizes.sum(axis=-1, keepdims=True), 1e-300)
            shares += (own - shares) * (1 - ENOUGH / np.maximum(n, ENOUGH))[..., None]
        residuals = used * values - shares * (used * values).sum(axis=-1, keepdims=True)
        between = (residuals**2 / np.maximum(1 - shares, 1e-3)).sum(axis=-1)
        within = np.maximum((used * variances).sum(axis=-1), 1e-30)
        variance = np.maximum(between, LEAST_SCATTER * within)
        if (few := (n > 0) & (n < ENOUGH)).any():
            factor, runs_df = (each.reshape(-1, *[1] * (n.ndim - 1)) for each in self.inflation())
            larger = np.maximum(between, factor * within)
            share = factor * within / larger
            # Satterthwaite's df: what participants add to the runs' variance is poorly known.
            both = 1 / (share**2 / runs_df + (1 - share**2) / df)
            variance, df = np.where(few, larger, variance), np.where(few, both, df)
        return variance, df

    def t(
        self, values: Floats, variances: Floats, used: Bools, sizes: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The sum in standard errors, and their degrees of freedom."""
        variance, df = self.variance(values, variances, used, sizes)
        return (used * values).sum(axis=-1) / np.sqrt(variance), df


def two_sided(t: Floats, df: Floats) -> Floats:
    p: Floats = 2 * scipy.special.stdtr(df, -np.abs(t))
    return p


def above_zero(t: Floats, df: Floats) -> Floats:
    p: Floats = scipy.special.stdtr(df, -t)
    return p


def either(first: Floats, second: Floats, second_share: Floats | float) -> Floats:
    """One p-value from two, by Bonferroni's rule with unequal shares of the level."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p: Floats = np.minimum(np.fmin(first / (1 - second_share), second / second_share), 1)
    return p


def fieller(
    rise: Floats,
    span: Floats,
    variance_at: Callable[[float], tuple[Floats, Floats]],
    alpha: float,
) -> tuple[Floats, Floats]:
    """The shares from 0 to 1 at which `rise - share * span` does not differ from 0 (Fieller, 1954).

    That contrast's variance is a quadratic in the share, which three values pin down.
    """
    (start, _), (middle, df), (end, _) = variance_at(0), variance_at(0.5), variance_at(1)
    curve = 2 * (start + end - 2 * middle)
    critical = scipy.special.stdtrit(df, alpha / 2) ** 2
    a = span**2 - critical * curve
    b = rise * span + critical * (end - start - curve) / 2
    c = rise**2 - critical * start
    with np.errstate(all="ignore"):
        root = np.sqrt(b**2 - a * c)
        roots = np.stack([(b - root) / a, (b + root) / a])
        # The set may be two rays, so its ends are found among the roots and the two limits.
        inside = (roots >= 0) & (roots <= 1)
        ends = np.concat([np.where(inside, roots, np.nan), np.clip(rise / span, 0, 1)[None]])
    low = np.where(c <= 0, 0, np.fmin.reduce(ends))
    high = np.where(a - 2 * b + c <= 0, 1, np.fmax.reduce(ends))
    return low, high
