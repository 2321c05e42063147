"""What the tests find in three or more conditions. Each finding is worked out once."""

import functools

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.mixtures import differences
from fastslow_plugins.mixtures.clock import too_coarse
from fastslow_plugins.mixtures.drift import Session
from fastslow_plugins.mixtures.line_departure import BLOCK_BEND, Bend, measure_bend
from fastslow_plugins.mixtures.lines import Line, average_points, centred, fit_line, steadied
from fastslow_plugins.mixtures.replication import Replication, above_zero, either, fieller
from fastslow_plugins.mixtures.summaries import (
    Points,
    accuracy_points,
    quantile_points,
    rank_points,
)
from fastslow_plugins.mixtures.times import Times

#: The share of the level that goes to the error rates, where there are any.
ACCURACY_SHARE = 0.4
#: A near mixture misfits by at most this share of the gap between the shift and the mixture...
NEAR = 0.25
#: ...and its error rates, if they misfit at all, by this share of their range.
NEAR_IN_ACCURACY = 0.1


@attrs.frozen(eq=False)
class Findings:
    """The first axis of every array runs over the data sets."""

    times: Times

    @functools.cached_property
    def session(self) -> Session:
        return Session(self.times)

    @functools.cached_property
    def replication(self) -> Replication:
        return Replication(self.session.inflation)

    @functools.cached_property
    def ranks(self) -> Points:
        return rank_points(self.times)

    @functools.cached_property
    def line(self) -> Line:
        """The mixture's line through the participants' average points."""
        return fit_line(average_points(self.ranks))

    @functools.cached_property
    def p_own_orders(self) -> Floats:
        """NaN unless participants' effects are large, and in orders of their own."""
        return differences.own_orders(self.ranks, self.session)

    @functools.cached_property
    def positions(self) -> Floats:
        return self._positions(self.ranks, self.line)

    @functools.cached_property
    def shared_effect(self) -> tuple[Floats, Floats, Floats]:
        """t, df and p of a difference between conditions that the participants share."""
        return differences.any_effect(self.ranks, Replication(self.session.inflation_of_means))

    @property
    def p_no_effect(self) -> Floats:
        return np.asarray(np.fmin(self.shared_effect[2], self.p_own_orders))

    @functools.cached_property
    def p_two_levels(self) -> Floats:
        """Against no condition lying between the others."""
        gauge = np.where(np.isnan(self.p_own_orders)[:, None], self.line.gauge, [1, 0])
        return differences.p_two_levels(self.ranks, gauge, self.positions, self.replication)

    @functools.cached_property
    def mixture(self) -> Bend:
        return measure_bend(self.ranks, self.positions, self.replication, BLOCK_BEND)

    @functools.cached_property
    def shift(self) -> Bend:
        points = quantile_points(self.times)
        positions = self._positions(points, fit_line(average_points(points)))
        bend = measure_bend(points, positions, self.replication)
        # The gap between the two lines is the bend that a mixture would give each participant.
        # Gaps that differ by less than the trials' noise would only explain away that noise.
        gaps = bend.scaled - self.mixture.scaled
        differ = np.vecdot(bend.used, centred(gaps, 1 * bend.used) ** 2) > 1
        gaps = np.where(differ[:, None], gaps, 1)
        t, df = self.replication.t(bend.areas, bend.variances, bend.used, gaps)
        return attrs.evolve(bend, t=t, df=df)

    @functools.cached_property
    def error_points(self) -> Points | None:
        return accuracy_points(self.times, self.ranks)

    @functools.cached_property
    def accuracy(self) -> Bend | None:
        points = self.error_points
        return measure_bend(points, self.positions, self.replication) if points else None

    @functools.cached_property
    def p_accuracy(self) -> Floats:
        """NaN without errors."""
        if self.accuracy is None or self.times.errors is None:
            return np.full(self.times.datasets, np.nan)
        return np.where(self.times.errors.any(axis=(1, 2)), self.accuracy.p, np.nan)

    @property
    def p_mixture(self) -> Floats:
        """Against the times, or the error rates, lying on a mixture's line."""
        times, errors = self.mixture.p, self.p_accuracy
        return np.where(np.isnan(errors), times, either(times, errors, ACCURACY_SHARE))

    @functools.cached_property
    def coarse(self) -> Bools:
        return too_coarse(self.times)

    @functools.cached_property
    def p_shift(self) -> Floats:
        """Against intermediate conditions no wider than a shift's. NaN on a coarse clock."""
        untestable = self.coarse | (self.shift.participants == 0)
        return np.where(untestable, np.nan, above_zero(self.shift.t, self.shift.df))

    @property
    def log_ratio(self) -> Floats:
        """Both lines have the same parameters and no smoothing, so neither has a head start."""
        return (self.shift.deviance - self.mixture.deviance) / 2

    @property
    def own_log_ratios(self) -> Floats:
        """Each participant's, as if their trials were independent."""
        shift, mixture = (b.areas**2 / (b.variances + 1e-12) for b in (self.shift, self.mixture))
        return np.where(self.shift.used, (shift - mixture) / 2, np.nan)

    def mixing(self, alpha: float) -> tuple[Floats, Floats, Floats]:
        """Where the intermediate conditions lie from a shift (0) to a mixture (1), and its limits.

        The bend from the shift's line is 0 at one end, and that from the mixture's at the other.
        """
        rise, rest = (bend.scaled.sum(axis=-1) for bend in (self.shift, self.mixture))
        low, high = fieller(rise, rise - rest + 1e-12, lambda at: self._blend(at)[1:], alpha)
        # By chance, or under a third model, the two bends can disagree on which end is which.
        nearer = np.abs(rise) / (np.abs(rise) + np.abs(rest) + 1e-12)
        estimate = np.where(rise > rest, np.clip(rise / (rise - rest + 1e-12), 0, 1), nearer)
        low, high = np.where(rise > rest, low, 0), np.where(rise > rest, high, 1)
        found = np.where(self.shift.participants > 0, [estimate, low, high], np.nan)
        return found[0], found[1], found[2]

    def near(self, alpha: float) -> Bools:
        """Whether a mixture misfits by little, and is clearly closer than a shift."""
        gap = (self.shift.scaled - self.mixture.scaled).sum(axis=-1)
        halfway, variance, df = self._blend(0.5)
        closer = above_zero(halfway / np.sqrt(variance), df) < alpha
        near = closer & (self.mixture.largest <= NEAR * gap)
        if self.error_points is not None:
            rates, residuals, _ = self._error_line
            small = np.abs(residuals).max(axis=-1) <= NEAR_IN_ACCURACY * np.ptp(rates, axis=-1)
            near &= small | ~(self.p_accuracy < alpha)
        return np.asarray(near)

    def two_effects(self, alpha: float) -> Bools:
        """Whether error rates change in one step rather than along the line, as they do when one
        manipulation affects accuracy and another only time."""
        if self.error_points is None:
            return np.zeros(self.times.datasets, bool)
        rates, residuals, precision = self._error_line

        def misfit(weights: Floats) -> Floats:
            return np.asarray(np.vecdot(weights, centred(rates, weights) ** 2))

        places, count = self.line.positions.argsort().argsort(), rates.shape[-1]
        sides = (places < step for step in range(1, count))
        stepped = np.min([misfit(precision * s) + misfit(precision * ~s) for s in sides], axis=0)
        differ = scipy.special.chdtrc(count - 1, misfit(precision)) < alpha
        return np.asarray(differ & (stepped + 1 < np.vecdot(precision, residuals**2)))

    @functools.cached_property
    def _error_line(self) -> tuple[Floats, Floats, Floats]:
        """The conditions' error rates, their residuals from the line, and their precision."""
        assert self.error_points is not None
        average = average_points(self.error_points)
        precision = (average.counts > 0) / average.covariance[..., 1, 1]
        place, rates = (centred(average.at[..., axis], precision) for axis in (0, 1))
        slope = np.vecdot(precision * place, rates) / (np.vecdot(precision, place**2) + 1e-12)
        return rates, rates - slope[:, None] * place, precision

    def _blend(self, mixing: float) -> tuple[Floats, Floats, Floats]:
        """The bend that is 0 at this mixing, with its variance and df."""
        values = (1 - mixing) * self.shift.scaled + mixing * self.mixture.scaled
        # The two bends share nearly all of their noise. Taking it as all is on the safe side.
        each = np.full(values.shape, 1 / np.maximum(self.shift.participants, 1)[:, None])
        return values.sum(axis=-1), *self.replication.variance(values, each, self.shift.used)

    def _positions(self, points: Points, shared: Line) -> Floats:
        positions = np.broadcast_to(shared.positions[:, None], points.counts.shape)
        if np.isnan(self.p_own_orders).all():
            return positions
        own = fit_line(steadied(points)).positions
        return np.where(np.isnan(self.p_own_orders)[:, None, None], positions, own)
