"""The default Bayes factors for ANOVA of Rouder et al. (2012), by quadrature.

Each effect has a variance ratio g with an inverse-gamma prior. Given the error variance, the
participants' means and their differences between levels are independent, and each part depends on
at most two g. So the integral over up to five dimensions is a sum over the error variance of a
product of two small sums. All are trapezoid rules in logarithms, which give about eight digits.
"""

import math
from collections.abc import Collection

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.mixtures.anova import Sums

FIXED_SCALE, RANDOM_SCALE = 0.5, 1.0
#: The nodes of an effect that the model lacks: g is 0 for certain.
ABSENT = np.zeros(1), np.zeros(1)


def bayes_factors(sums: Sums, effects: Collection[str]) -> dict[str, Floats]:
    """BF10 of each effect: a main effect given the other, and the interaction given both."""
    factors = {effect: np.full(len(sums.error), np.nan) for effect in effects}
    testable = ~np.isnan(sums.error)
    if not testable.any():
        return factors
    sums = Sums(*(array[testable] for array in attrs.astuple(sums, recurse=False)))
    grid = _Grid.around(sums)
    k, n, groups = sums.levels, int(sums.sizes.sum(axis=-1).max()), sums.sizes.shape[-1]
    person = grid.prior(RANDOM_SCALE, n - groups)
    pair = grid.prior(FIXED_SCALE, k - 1)
    group = grid.prior(FIXED_SCALE, groups - 1) if groups > 1 else ABSENT
    between, within = _between(sums, grid, person, group), _within(sums, grid, pair, ABSENT)
    main = grid.integrate(between + within)
    for effect in effects:
        if effect == "pair":
            log_factor = main - grid.integrate(between + _within(sums, grid, ABSENT, ABSENT))
        elif effect == "group":
            log_factor = main - grid.integrate(_between(sums, grid, person, ABSENT) + within)
        else:
            interaction = grid.prior(FIXED_SCALE, (k - 1) * (groups - 1))
            log_factor = grid.integrate(between + _within(sums, grid, pair, interaction)) - main
        with np.errstate(over="ignore"):
            factors[effect][testable] = np.exp(log_factor)
    return factors


@attrs.frozen
class _Grid:
    #: Data sets x nodes: the logarithm of the error variance.
    log_variance: Floats
    df: Floats
    #: The logarithm of the largest g that any data set's effects could call for.
    reach: float

    @classmethod
    def around(cls, sums: Sums) -> _Grid:
        """The error variance lies between that with every effect and that with none."""
        n, k = sums.sizes.sum(axis=-1), sums.levels
        gaps = sums.means - sums.means.mean(axis=-1, keepdims=True)
        within = sums.error + np.vecdot(sums.sizes, (sums.profiles**2).sum(axis=-1))
        total = within + sums.person + k * np.vecdot(sums.sizes, gaps**2)
        df, within_df = n * k - 1, n * (k - 1)
        width = np.sqrt(2 / within_df)
        low = np.log(sums.error / df) - 7 * width
        high = np.log(np.maximum(total / df, within / within_df)) + 7 * width + 25 / within_df
        nodes = math.ceil(((high - low) / np.minimum(np.sqrt(2 / df), 0.4)).max()) + 1
        reach = np.log1p(total / sums.error * k).max()
        return cls(np.linspace(low, high, nodes, axis=-1), df, float(reach))

    def prior(self, scale: float, df: int) -> tuple[Floats, Floats]:
        """Nodes of g, and their log weights, for an effect with these degrees of freedom."""
        step = min(0.5, math.sqrt(2 / (df + 1)))
        g = np.exp(np.arange(-7, self.reach + 1 + 36 / (df + 1), step))
        return g, np.log(step * scale / np.sqrt(2 * np.pi * g)) - scale**2 / (2 * g)

    def average(self, log_weight: Floats, squares: Floats) -> Floats:
        """At each error variance, the log of a part's likelihood summed over its nodes of g."""
        log_weight, squares = (array.reshape(len(array), -1) for array in (log_weight, squares))
        precision = np.exp(-self.log_variance) / 2
        # One data set at a time, because a mixed design has many nodes.
        parts = zip(log_weight, squares, precision, strict=True)
        return np.array([_log_sum(weight - np.outer(at, sums)) for weight, sums, at in parts])

    def integrate(self, log_likelihood: Floats) -> Floats:
        return _log_sum(log_likelihood - self.df[:, None] / 2 * self.log_variance)


def _between(
    sums: Sums, grid: _Grid, person: tuple[Floats, Floats], group: tuple[Floats, Floats]
) -> Floats:
    """The participants' means, with the grand mean integrated out."""
    k, sizes, means = sums.levels, sums.sizes[:, None, None], sums.means[:, None, None]
    spread = 1 + k * person[0][:, None]
    precision = 1 / (spread[..., None] / sizes + k * group[0][:, None])
    total = precision.sum(axis=-1)
    gaps = means - (np.vecdot(precision, means) / total)[..., None]
    squares = sums.person[:, None, None] / spread + k * np.vecdot(precision, gaps**2)
    log_det = (sizes - 1).sum(axis=-1) * np.log(spread) + np.log(total)
    log_det -= np.log(precision).sum(axis=-1)
    return grid.average(person[1][:, None] + group[1] - log_det / 2, squares)


def _within(
    sums: Sums, grid: _Grid, pair: tuple[Floats, Floats], interaction: tuple[Floats, Floats]
) -> Floats:
    """The differences between levels. Across groups, their covariance is diagonal plus constant."""
    precision = 1 / (1 / sums.sizes[:, None] + interaction[0][:, None])
    constant = pair[0][:, None] - interaction[0] / sums.sizes.shape[-1]
    total = precision.sum(axis=-1)
    shrink = 1 + constant * total[:, None]
    mean = precision @ sums.profiles / total[..., None]
    gaps = ((sums.profiles[:, None] - mean[:, :, None]) ** 2).sum(axis=-1)
    scatter = sums.error[:, None] + np.vecdot(precision, gaps)
    squares = scatter[:, None] + (total * (mean**2).sum(axis=-1))[:, None] / shrink
    log_det = np.log(shrink) - np.log(precision).sum(axis=-1)[:, None]
    log_prior = pair[1][:, None] + interaction[1]
    return grid.average(log_prior - (sums.levels - 1) / 2 * log_det, squares)


def _log_sum(logs: Floats) -> Floats:
    """`scipy.special.logsumexp` on the last axis, which on arrays this small is far slower."""
    peak = logs.max(axis=-1)
    total: Floats = peak + np.log(np.exp(np.maximum(logs - peak[..., None], -50)).sum(axis=-1))
    return total
