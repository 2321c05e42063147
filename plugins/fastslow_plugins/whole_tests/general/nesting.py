"""Whether one spec is another with further parameters set to 0."""

import functools

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.specs.spec import Spec
from fastslow_plugins.whole_tests.general.model import GeneralModel

POINTS = 50


@functools.lru_cache(maxsize=1024)
def extends(small: Spec, large: Spec) -> bool:
    """Parameters are matched by name, and each added one must have an effect at 0.

    Chi-squared then applies, and errs on the safe side if 0 is a limit.
    """
    kinds = [(small.item, large.item), (small.shared, large.shared)]
    if set(small.person) != set(large.person) or any({*few} - {*many} for few, many in kinds):
        return False
    rng = np.random.default_rng(0)
    names = (*small.person, *small.item, *small.shared, *small.covariates, *large.covariates)
    values: dict[str, Floats] = {name: rng.uniform(0.1, 0.9, POINTS) for name in names}
    added = [name for name in (*large.item, *large.shared) if name not in values]
    values |= dict.fromkeys(added, np.zeros(POINTS))
    wanted, chances = GeneralModel(small).probabilities(values), GeneralModel(large).probabilities
    moved = [chances(values | {name: np.full(POINTS, 0.05)}) for name in added]
    effective = not any(np.allclose(one, wanted) for one in moved)
    return effective and np.allclose(chances(values), wanted, rtol=1e-8, atol=0)
