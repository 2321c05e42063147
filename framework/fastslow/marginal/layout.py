"""Where each parameter sits in the vector that is optimised."""

import functools

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow.specs.spec import Spec


@attrs.frozen(eq=False)
class Values:
    """All that a model needs to describe responses. Parameters are in the spec's order."""

    #: By parameter and item.
    item: Floats
    shared: Floats
    #: For each group, [root | mean]: its persons are mean + root @ z, with z standard normal.
    population: Floats

    @property
    def means(self) -> Floats:
        return self.population[:, :, -1]

    @property
    def covariances(self) -> Floats:
        roots = self.population[:, :, :-1]
        return roots @ roots.mT


@attrs.frozen(slots=False)
class Layout:
    """The vector holds item parameters (one after another), shared ones, then the populations."""

    spec: Spec
    items: int
    groups: int
    #: The person parameters whose SD in group 0 is 1, because other parameters absorb it.
    unit: tuple[str, ...] = ()

    @functools.cached_property
    def free(self) -> Bools:
        """The entries of `Values.population` that are estimated."""
        names = self.spec.person
        alone = np.array([name in self.spec.uncorrelated for name in names], bool)
        root = np.tri(len(names), dtype=bool) & ~alone & ~alone[:, None]
        np.fill_diagonal(root, True)
        free = np.tile(np.column_stack([root, np.ones(len(names), bool)]), (self.groups, 1, 1))
        free[0, :, -1] = False
        free[0, self._unit, self._unit] = False
        return free

    @functools.cached_property
    def _unit(self) -> list[int]:
        return [self.spec.person.index(name) for name in self.unit]

    @functools.cached_property
    def of_items(self) -> slice:
        return slice(0, len(self.spec.item) * self.items)

    @functools.cached_property
    def of_shared(self) -> slice:
        return slice(self.of_items.stop, self.of_items.stop + len(self.spec.shared))

    @functools.cached_property
    def of_population(self) -> slice:
        return slice(self.of_shared.stop, self.of_shared.stop + int(self.free.sum()))

    @property
    def size(self) -> int:
        return int(self.of_population.stop)

    def values(self, x: Floats) -> Values:
        population = self._unscaled(x)
        population[0, self._unit] /= np.linalg.norm(population[0, self._unit], axis=1)[:, None]
        return Values(x[self.of_items].reshape(-1, self.items), x[self.of_shared], population)

    def vector(self, values: Values) -> Floats:
        population = values.population.copy()
        population[0, self._unit] /= population[0, self._unit, self._unit][:, None]
        return np.concatenate([values.item.ravel(), values.shared, population[self.free]])

    def jacobian(self, x: Floats) -> Floats:
        """The derivative of `Values.population` in each of its parameters, on the last axis."""
        count = self.size - self.of_population.start
        jacobian = np.zeros((*self.free.shape, count))
        jacobian[self.free] = np.eye(count)
        for k, row in zip(self._unit, self._unscaled(x)[0, self._unit], strict=True):
            turn = np.eye(len(row)) - np.outer(row, row) / (row @ row)
            jacobian[0, k] = turn @ jacobian[0, k] / np.sqrt(row @ row)
        return jacobian

    def _unscaled(self, x: Floats) -> Floats:
        population = np.zeros(self.free.shape)
        population[self.free] = x[self.of_population]
        population[0, self._unit, self._unit] = 1
        return population
