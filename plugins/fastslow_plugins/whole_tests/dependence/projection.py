"""What is left of responses once the person and the item are taken out."""

import functools
from collections.abc import Iterable

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.layout import Layout

MOST_STEPS = 200


@attrs.frozen(eq=False)
class Projection:
    """Least squares with an effect for each item, and for each person a weight on every profile."""

    layout: Layout
    #: The profiles by response, made orthonormal on each person's own items.
    basis: list[Floats]

    @classmethod
    def of(cls, layout: Layout, profiles: Iterable[Floats]) -> Projection:
        """A profile has a value for each item."""
        projection = cls(layout, [])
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
