"""Tests that many moments have mean 0, from each person's contribution to them.

The moments are first freed of the scores, which allows for the estimated parameters (Newey, 1985).
Their sum of squares is then matched to a chi-squared in mean and variance (Satterthwaite, 1946).
No covariance matrix is inverted, so there may be more moments than persons.
"""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Floats

#: A score whose sum is this many standard errors from 0 is of a parameter that sits at a limit.
AT_LIMIT = 4.5


class Squares(NamedTuple):
    """A sum of squares, with its mean and variance if the model is right."""

    total: float = 0.0
    mean: float = 0.0
    variance: float = 0.0
    #: The sum of the squares of the persons' parts of `mean`.
    unevenness: float = 0.0

    def chi_squared(self, few_moments: bool = False) -> tuple[float, float, float]:
        """The statistic, its degrees of freedom and p.

        With few moments, a handful of persons may carry the variance. Then p is that of an F
        whose denominator has their effective number.
        """
        if not (self.mean > 1e-6 and self.variance > 0):
            return math.nan, math.nan, math.nan
        df = 2 * self.mean**2 / self.variance
        statistic = df * self.total / self.mean
        if few_moments:
            p = special.fdtrc(df, self.mean**2 / self.unevenness, statistic / df)
        else:
            p = special.chdtrc(df, statistic)
        return statistic, df, max(float(p), 1e-300)


def squares(moments: Floats, scores: Floats) -> Squares:
    """Both have a row a person. Too few persons for the scores give no test."""
    sizes = np.linalg.norm(scores.astype(float), axis=0)
    estimated = np.abs(scores.sum(axis=0, dtype=float)) < AT_LIMIT * sizes
    design = np.column_stack([np.ones(len(scores)), scores[:, estimated] / sizes[estimated]])
    design[:, 0] /= len(design) ** 0.5
    values, vectors = np.linalg.eigh(design.T @ design)
    to_basis = vectors[:, values > 1e-7] / np.sqrt(values[values > 1e-7])
    basis = design @ to_basis
    if len(basis) < 1.5 * basis.shape[1] + 5:
        return Squares()
    # Each person's weight in the intercept, which is the part that the scores do not explain.
    weights = basis @ to_basis[0] * len(design) ** 0.5
    leverage = np.square(basis).sum(axis=1)
    basis, total = basis.astype(moments.dtype), weights.astype(moments.dtype) @ moments
    own = moments - basis @ (basis.T @ moments)
    own *= (weights / np.sqrt(np.maximum(1 - leverage, 0.05)))[:, None].astype(moments.dtype)
    products = own.T @ own if len(own) > own.shape[1] else own @ own.T
    lengths = np.einsum("pm,pm->p", own, own).astype(float)
    # A person's own square is in both the total and its mean, so it adds no variance.
    unevenness = float(lengths @ lengths)
    variance = 2 * (float(np.square(products).sum(dtype=float)) - unevenness)
    return Squares(float(total @ total), float(lengths.sum()), variance, unevenness)
