"""The plain integral, which suits any spec: a grid in z, with person parameters L z."""

import itertools
import math

import attrs
import numpy as np

from fastslow.base.arrays import Floats

#: Steps, in standard deviations, at which the trapezoid rule is still accurate.
PRIOR_STEP, LIKELIHOOD_STEP = 1.1, 1.45
#: The degree of the polynomials by which item scores are followed across a person's posterior.
DEGREE = 3
#: Points times items, which bounds the memory for a table of probabilities.
MAX_TABLE = 600_000
#: No grid is refined past this size, at which a fit takes about 5 GB.
LARGEST_GRID = 5_000_000


@attrs.frozen(eq=False)
class Posterior:
    """What integration gives for a block of persons."""

    loglik: Floats
    #: For each factor of the likelihood, the posterior weights of its points.
    weights: list[Floats] = attrs.Factory(list)
    #: What the grid needs, summed over persons, for the derivatives by the Cholesky factor.
    tally: Floats = attrs.Factory(lambda: np.zeros(0))
    #: The number of persons for whom the grid is too coarse to be trusted.
    strained: int = 0
    #: For each factor, polynomials at its points.
    features: list[Floats] = attrs.Factory(list)
    #: By person, the covariances of all features, and then of the population's statistics.
    covariance: Floats = attrs.Factory(lambda: np.zeros(0))


def step_size(variance: float, information: float) -> float:
    return 1 / math.sqrt(1 / (variance * PRIOR_STEP**2) + information / LIKELIHOOD_STEP**2)


def reach(fineness: float) -> float:
    """How many standard deviations a grid spans on each side."""
    return min(3 + 2 * fineness, 8)


def feature_covariance(weights: Floats, features: Floats) -> Floats:
    means = weights @ features.T
    products = weights @ (features[:, None] * features).reshape(-1, features.shape[1]).T
    return products.reshape(-1, len(features), len(features)) - means[:, None] * means[:, :, None]


@attrs.frozen(eq=False)
class Grid:
    """Points in a ball of independent standard normals. The likelihood is one factor."""

    z: Floats
    cholesky: Floats
    #: The order that `integrate` needs for `moments`.
    order_of_moments = 1

    @classmethod
    def around(cls, cholesky: Floats, information: Floats, fineness: float, items: int) -> Grid:
        """A grid that resolves the posterior of a person with this much information on z."""
        radius = reach(fineness) + 0.3 * (len(cholesky) - 1)
        steps = np.array([step_size(1, amount) for amount in information])
        excess = np.prod(10 / steps) * items / (2 * MAX_TABLE)
        steps *= max(1, excess ** (1 / len(steps))) / fineness
        axes = [step * np.arange(-(radius // step), radius // step + 1) for step in steps]
        z = np.reshape(np.meshgrid(*axes), (len(axes), -1))
        return cls(z[:, (z**2).sum(axis=0) <= radius**2], cholesky)

    @property
    def points(self) -> list[Floats]:
        return [self.cholesky @ self.z]

    @property
    def width(self) -> int:
        """About how many numbers are held for each person."""
        return len(self.z.T)

    def size(self, items: int) -> int:
        """A measure of memory, to compare with `LARGEST_GRID`."""
        return self.width * items

    def integrate(self, logliks: list[Floats], counts: Floats, order: int) -> Posterior:
        """The persons' posteriors, with what derivatives up to this order need."""
        log_prior = -(self.z**2).sum(axis=0) / 2
        joint = logliks[0] + (log_prior - np.log(np.exp(log_prior).sum()))
        peak = joint.max(axis=1, keepdims=True)
        joint -= peak
        weights = np.exp(np.maximum(joint, -300, out=joint), out=joint)
        total = weights.sum(axis=1, keepdims=True)
        weights /= total
        loglik = (peak + np.log(total))[:, 0]
        if order < 2:
            return Posterior(loglik, [weights])
        features = np.array(
            [
                np.prod(factors, axis=0)
                for degree in range(1, DEGREE + (len(self.z) < 3))
                for factors in itertools.combinations_with_replacement(4 * self.z, degree)
            ]
        )
        covariance = feature_covariance(weights, features)
        return Posterior(loglik, [weights], features=[features], covariance=covariance)

    def moments(self, posterior: Posterior) -> Floats:
        """The person parameters' posterior means and variances."""
        weights, theta = posterior.weights[0], self.points[0].T
        return np.array([weights @ theta, weights @ theta**2 - (weights @ theta) ** 2])

    def cholesky_gradient(self, slopes: Floats) -> Floats:
        """The derivatives by the Cholesky factor, from those by the points that it moves."""
        return slopes @ self.z.T
