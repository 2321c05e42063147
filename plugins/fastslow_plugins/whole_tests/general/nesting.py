"""Whether one spec is another with further parameters set to 0."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.specs.spec import Spec
from fastslow_plugins.whole_tests.general.model import GeneralModel

POINTS = 50
MOST_RENAMINGS = 500


@functools.lru_cache(maxsize=1024)
def extends(small: Spec, large: Spec) -> bool:
    """Each added parameter must have an effect at 0. Those of the same name are the same.

    Chi-squared then applies, and errs on the safe side if 0 is a limit.
    """
    if len(small.person) != len(large.person):
        return False
    kinds = [(small.person, large.person), (small.item, large.item), (small.shared, large.shared)]
    ways = [itertools.islice(_renamings(*kind), MOST_RENAMINGS) for kind in kinds]
    renamings = itertools.islice(itertools.product(*ways), MOST_RENAMINGS)
    return any(_holds(small, large, person | item | shared) for person, item, shared in renamings)


def _renamings(few: Sequence[str], many: Sequence[str]) -> Iterator[dict[str, str]]:
    """Each way to give every name of the few one of the many."""
    own, others = [n for n in few if n not in many], [n for n in many if n not in few]
    for chosen in itertools.permutations(others, len(own)):
        yield {name: name for name in few} | dict(zip(own, chosen, strict=True))


def _holds(small: Spec, large: Spec, renamed: dict[str, str]) -> bool:
    if not set(large.uncorrelated) <= {renamed[name] for name in small.uncorrelated}:
        return False
    rng = np.random.default_rng(0)
    names = (*renamed, *small.covariates, *large.covariates)
    values: dict[str, Floats] = {name: rng.uniform(0.1, 0.9, POINTS) for name in names}
    wanted, chances = GeneralModel(small).probabilities(values), GeneralModel(large).probabilities
    added = [name for name in (*large.item, *large.shared) if name not in renamed.values()]
    values |= {new: values[old] for old, new in renamed.items()}
    values |= dict.fromkeys(added, np.zeros(POINTS))
    if not np.allclose(chances(values), wanted, rtol=1e-8, atol=0):
        return False
    moved = (chances(values | {name: np.full(POINTS, 0.05)}) for name in added)
    return not any(np.allclose(one, wanted) for one in moved)
