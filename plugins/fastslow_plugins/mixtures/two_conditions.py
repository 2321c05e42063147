"""Two conditions: does the effect fall on every trial, or only on some (Miller, 2006)?

If a share of the trials is delayed and the rest are like the control's, the distribution is pulled
apart in the middle and keeps its shape at the slow end: the effect levels off. A change of location
and spread stretches it evenly, and a longer tail stretches the slow end most. So the test is that
the middle is stretched more than the slow end. No family is assumed.
"""

import functools

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.line_departure import signed_areas
from fastslow_plugins.mixtures.lines import capped
from fastslow_plugins.mixtures.replication import Replication, fieller
from fastslow_plugins.mixtures.summaries import Points, jackknifed, order_weights
from fastslow_plugins.mixtures.times import Times

#: The summaries are the expected order statistics of this many trials, less the slowest.
SAMPLE = 12
RANKS = np.arange(1, SAMPLE)
#: The control's shape is its quantiles at these shares.
SHAPE = (np.arange(50) + 0.5) / 50
SHARES = np.linspace(0.1, 1, 37)
#: The middle spans this many ranks.
MIDDLE = 3
#: The control's edge is this share of its trials, on the side away from the effect.
EDGE = 0.1
#: "Every trial" means that fewer than this share are unaffected.
UNAFFECTED = 0.05


@attrs.frozen(eq=False)
class PartialEffect:
    """One data set. In every array of two conditions, the control comes first."""

    times: Times
    replication: Replication
    #: The control's position among the conditions. By default it is the faster.
    given_control: int | None = None

    @functools.cached_property
    def used(self) -> Bools:
        return np.asarray((self.times.counts > SAMPLE).all(axis=-1))

    @functools.cached_property
    def order(self) -> list[int]:
        if self.given_control is not None:
            return [self.given_control, 1 - self.given_control]
        middles = self.times.quantile(SHAPE[:-2])[0].mean(axis=-1) / self.times.spread.T
        return [0, 1] if np.nansum(np.diff(middles)) >= 0 else [1, 0]

    @functools.cached_property
    def _unit(self) -> Floats:
        return self.times.spread[..., None, None]

    @functools.cached_property
    def _weights(self) -> Floats:
        weights: Floats = capped(self.times.counts).min(axis=-1) * self.used
        return weights / max(float(weights.sum()), 1)

    @functools.cached_property
    def points(self) -> Points:
        at, covariance = self.times.cells.each(_order_statistics)
        at, covariance = at / self._unit, covariance / self._unit[..., None] ** 2
        return Points(
            at[:, :, self.order], covariance[:, :, self.order], self.times.counts[..., self.order]
        )

    @functools.cached_property
    def _shape(self) -> Floats:
        quantiles = np.nan_to_num(self.times.quantile(SHAPE) / self._unit)[0, :, self.order[0]]
        shape: Floats = self._weights[0] @ quantiles
        return shape

    @functools.cached_property
    def _observed(self) -> Floats:
        """The participants' average control, and the average effect at each rank."""
        control, other = np.tensordot(self._weights[0], self.points.at[0], 1)
        return np.array([control, other - control])

    @functools.cached_property
    def fit(self) -> tuple[float, float, Floats]:
        """The share of trials and the delay that fit best, and the effect that they predict."""
        effect = self._observed[1]
        delays = effect.mean() / SHARES
        for _ in range(4):  # Each share gets the delay that gives the mean effect.
            mean = _effects(self._shape, SHARES, delays).mean(axis=-1)
            delays *= np.clip(effect.mean() / np.where(mean != 0, mean, np.inf), 0.5, 2)
        predicted = _effects(self._shape, SHARES, delays)
        best = ((predicted - effect) ** 2).sum(axis=-1).argmin()
        return SHARES[best], delays[best], predicted[best]

    @functools.cached_property
    def stretches(self) -> tuple[Floats, Floats, Floats]:
        """How much more the middle is stretched than the fast end and than the slow end: each
        participant's value, its variance, and what the fitted mixture predicts.

        Each is a difference of products of the two conditions' spreads, so its mean is exactly 0
        under any change of location and spread.
        """
        share, delay, predicted = self.fit
        gap = SAMPLE * (1 - share if delay > 0 else share) - 0.5
        start = int(np.clip(round(gap - MIDDLE / 2), 1, len(RANKS) - 2 - MIDDLE))
        fast, middle, slow = np.diff(np.eye(len(RANKS))[[0, start, start + MIDDLE, -1]], axis=0)
        control, (first, second) = self._observed[0], np.eye(2)
        found = []
        for end in (fast, slow):
            pair = np.array([end, middle])
            at, covariance = self.points.at @ pair.T, pair @ self.points.covariance @ pair.T
            points = Points(at, covariance, self.points.counts)
            areas, variances = signed_areas(points, first, second)
            expected = np.linalg.det(np.array([control, predicted]) @ pair.T)
            weights = self._weights[0]
            found.append([weights * areas[0], weights**2 * variances[0], weights * expected])
        values, variances, expected = np.array(found).swapaxes(0, 1)[:, None]
        return values, variances, expected

    @property
    def affected_end(self) -> int:
        """0 for the fast end, and 1 for the slow."""
        return int(self.fit[1] >= 0)

    @functools.cached_property
    def levels_off(self) -> tuple[float, float]:
        """t and df of the middle's stretch beyond that of the end where affected trials gather."""
        t, df = self.replication.t(*self.stretches[:2], self.used[:, None])
        return t[0, self.affected_end], df[0, self.affected_end]

    def mixing(self, alpha: float) -> tuple[float, float, float]:
        """Where the stretches lie from a change of location and spread (0) to the mixture (1)."""
        values, variances, expected = self.stretches
        direction = expected.sum(axis=-1)[0]
        span = np.array([direction @ direction + 1e-18])
        # The two stretches share the middle's noise. Taking it as all is on the safe side.
        rises, noise = direction @ values, (np.abs(direction) @ np.sqrt(variances)) ** 2
        variance = self.replication.variance(rises, noise, self.used)
        low, high = fieller(rises.sum(axis=-1), span, lambda _: variance, alpha)
        return np.clip(rises.sum() / span, 0, 1).item(), low.item(), high.item()

    def _edge(self, order: list[int], slower: bool) -> tuple[Floats, Floats]:
        """The trials that would reach the control's edge without an effect, and those that do."""

        def at_edge(stack: Stack) -> tuple[Floats, Floats]:
            rt = stack.rt if slower else -stack.rt
            (control, other), (n, m) = (v[:, order].swapaxes(0, 1) for v in (rt, stack.counts))
            rank = np.ceil(EDGE * n).astype(int)
            edge = np.take_along_axis(np.sort(control), np.maximum(rank - 1, 0)[:, None], axis=-1)
            return m * rank / (n + 1), (other <= edge).sum(axis=-1)

        expected, seen = self.times.cells.each(at_edge)
        return expected * self.used, seen * self.used

    @property
    def leaves_trials(self) -> bool:
        """Whether the edge shows most of the unaffected trials that the fitted mixture has."""
        expected, seen = self._edge(self.order, self.fit[1] >= 0)
        return bool(seen.sum() / expected.sum() > max(0.7 * (1 - self.fit[0]), 2 * UNAFFECTED))

    @property
    def every_trial(self) -> tuple[float, float]:
        """t and df against any mixture, whose unaffected trials would reach the control's edge.

        Unless the control is named, it must hold whichever condition is the control.
        """
        slower, found = self.fit[1] >= 0, []
        roles = [(self.order, slower), (self.order[::-1], not slower)]
        for role in roles if self.given_control is None else roles[:1]:
            expected, seen = self._edge(*role)
            least = UNAFFECTED * expected
            variance, df = self.replication.variance(least - seen, least, self.used)
            # Counts this small can all be 0, which leaves no scatter. They are at least Poisson.
            noise = np.sqrt(max(variance.item(), least.sum()))
            found.append(((least - seen).sum() / noise, df.item()))
        return min(found)

    def estimates(self, alpha: float) -> Floats:
        """Rows for the share and for the delay in the data's unit: estimate, low and high."""
        share, delay, predicted = self.fit
        nearby = np.array([share - 0.01, share]), np.array([delay, delay - 0.01])
        slopes = (predicted - _effects(self._shape, *nearby)) / 0.01
        # To first order, each participant's effect moves the estimates by this matrix.
        influence, weights = np.linalg.pinv(slopes.T), self._weights[:, None]
        values = weights * (influence @ np.diff(self.points.at, axis=2)[:, :, 0].mT)
        values -= weights * values.sum(axis=-1, keepdims=True)
        own = np.einsum("ki,dpcij,kj->dkp", influence, self.points.covariance, influence)
        variance, df = self.replication.variance(values, weights**2 * own, self.used[:, None])
        margins = -scipy.special.stdtrit(df, alpha / 2) * np.sqrt(variance)
        rows: Floats = np.c_[[share, delay]] + margins.T * [0, -1, 1]
        return np.array([rows[0].clip(0, 1), rows[1] * np.vdot(self._weights, self._unit)])


def _order_statistics(stack: Stack) -> tuple[Floats, Floats]:
    sizes, kind = np.unique(np.maximum(stack.counts - 1, 0), return_inverse=True)
    rank, size = (each.ravel() for each in np.meshgrid(RANKS, sizes))
    weights = order_weights(rank, np.full(len(rank), SAMPLE), size, stack.rt.shape[-1] - 1)
    return jackknifed(stack, weights.reshape(len(sizes), len(RANKS), -1)[kind])


def _effects(shape: Floats, shares: Floats, delays: Floats) -> Floats:
    """How far each expected order statistic moves if these shares of trials are delayed."""
    shares, delays = np.append(shares, 0)[:, None], np.append(delays, 0)[:, None]
    times = np.concat(np.broadcast_arrays(shape, shape + delays), axis=-1)
    masses = np.repeat(np.concat([1 - shares, shares], axis=-1), len(shape), axis=-1) / len(shape)
    order = times.argsort(axis=-1)
    times, masses = (np.take_along_axis(each, order, axis=-1) for each in (times, masses))
    # An order statistic lies beyond a time if fewer trials than its rank are below it.
    below = masses.cumsum(axis=-1)[:, :-1, None].clip(0, 1)
    fewer = RANKS - 1
    chances = scipy.special.comb(SAMPLE, fewer) * below**fewer * (1 - below) ** (SAMPLE - fewer)
    expected = times[:, :1] + (np.diff(times)[:, None] @ chances.cumsum(axis=-1))[:, 0]
    effects: Floats = expected[:-1] - expected[-1]
    return effects
