"""Simulated tables of two items."""

import itertools

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.pairs.tables import CELLS, PairTables
from fastslow_plugins.split_models.data import Responding
from fastslow_plugins.split_models.population import Population, chances_of


@attrs.frozen(kw_only=True)
class PairScenario(Population):
    """Tables of two items."""

    name = "pair"
    gives = PairTables
    sizes = ("persons",)
    batch_size = 250

    def generate(self, model: Responding, rng: np.random.Generator, replicates: int) -> PairTables:
        normals, weights = _normal_grid(len(model.spec.person))
        persons = self.person_values(model.spec, normals)
        items = self.item_values(model.spec, rng, (replicates, 2))
        values = persons | {name: value[..., None] for name, value in items.items()}
        shape = (replicates, 2, len(weights))
        chances = chances_of(model, values, shape).transpose(2, 1, 0, 3)
        cells = ((chances[0] * weights) @ chances[1].mT).reshape(-1, CELLS)
        return PairTables(rng.multinomial(self.persons, cells / cells.sum(axis=1, keepdims=True)))


def _normal_grid(dimensions: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(
        min(21, int(800 ** (1 / max(dimensions, 1))) + 1)
    )
    index = np.array(list(itertools.product(range(len(nodes)), repeat=dimensions)), dtype=int).T
    return nodes[index], (weights / weights.sum())[index].prod(axis=0)
