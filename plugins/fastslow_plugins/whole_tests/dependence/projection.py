"""What is left of responses once the person and the item are taken out."""

import functools
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.whole_tests.layout import Layout

MOST_STEPS = 200


@attrs.frozen(eq=False)
class Projection:
    """Least squares with an effect for each item, and for each person a weight on every profile."""

    layout: Layout
    profiles: Sequence[Floats]
    #: The profiles by response, made orthonormal on each person's own items.
    basis: list[Floats]

    @classmethod
    def of(cls, layout: Layout, profiles: Sequence[Floats]) -> Projection:
        """A profile has a value for each item."""
        projection = cls(layout, profiles, [])
        for profile in profiles:
            column = profile[layout.item]
            left = projection.without_persons(column)
            size = layout.by_person(left**2)
            size[size <= 1e-10 * layout.by_person(column**2)] = np.inf
            projection.basis.append(left * layout.to_responses(size**-0.5))
        return projection

    @functools.cached_property
    def freedom(self) -> Floats:
        """The share of each response's noise that is left in its residual: 1 - leverage."""
        left = np.ones(len(self.layout.item))
        for column in self.basis:
            left -= column**2
        return np.where(left > 1e-7, left, 0)

    def without_persons(self, values: Floats) -> Floats:
        left = values.astype(float)
        for column in self.basis:
            left -= column * self.layout.to_responses(self.layout.by_person(column * left))
        return left

    def fit(self, values: Floats) -> tuple[Floats, Floats]:
        """The items' effects and the residuals, by conjugate gradients.

        A complete test needs no step, as its items' means are their effects.
        """
        layout = self.layout
        effects = layout.item_means(values)
        left = self.without_persons(values - effects[layout.item])
        direction, previous = np.zeros(layout.items), np.inf
        for _ in range(MOST_STEPS):
            means = layout.item_means(left)
            size = float(means**2 @ layout.counts)
            if size <= 1e-3 * (left @ left) / len(left) + 1e-18:
                break
            direction = means + direction * (size / previous)
            change = self.without_persons(direction[layout.item])
            step = size / (change @ change)
            effects, left, previous = effects + step * direction, left - step * change, size
        return effects, left

    def residuals(self, values: Floats) -> Floats:
        return np.where(self.freedom > 0, self.fit(values)[1], 0)

    @functools.cached_property
    def mixing(self) -> Floats:
        """How much of each item's covariance (columns) is in each item's products (rows).

        A residual holds a little of the person's other responses. The shares are exact in a
        complete test. Otherwise each row has the right sum, spread as it would be in one.
        """
        layout = self.layout
        weighted = np.column_stack(self.profiles) * np.sqrt(layout.counts)[:, None]
        others = (weighted @ np.linalg.pinv(weighted, 1e-7)) ** 2 * layout.together
        others /= layout.counts.clip(1)
        own = layout.by_item(self.freedom**2)
        others *= ((layout.by_item(self.freedom) - own) / (others.sum(axis=1) + 1e-300))[:, None]
        return np.asarray(others + np.diag(own))

    @functools.cached_property
    def unmixing(self) -> Floats:
        return np.linalg.inv(self.mixing + np.diag(1e-9 * self.layout.counts + 1e-12))

    @property
    def separable(self) -> Bools:
        """The items that can be told apart. In a very short test the residuals are too few."""
        return np.asarray(np.abs((self.unmixing * self.mixing.T).sum(axis=1) - 1) < 1e-3)

    def covariance(self, residuals: Floats) -> Floats:
        """The sums of products of two items' residuals that independent noise would give."""
        variances = self.unmixing @ self.layout.by_item(residuals**2)
        own, copies = self, 1
        if self.layout.counts.min() == self.layout.persons:
            one = Layout(self.layout.lengths[:1], np.arange(self.layout.items), self.layout.items)
            own, copies = Projection.of(one, self.profiles), self.layout.persons
        total = np.zeros((self.layout.items,) * 2)
        for column in own.basis:
            weighted = column * variances[own.layout.item]
            total -= own.layout.products(column, weighted + own.without_persons(weighted))
        return copies * (total + total.T) / 2 + np.diag(variances * self.layout.counts)
