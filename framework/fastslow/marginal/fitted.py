"""A fit in the one form from which all that follows it is computed, whatever found it."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.estimates import Estimates
from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Observations
from fastslow.marginal.posterior import Posterior
from fastslow.specs.spec import Spec

#: The points on each axis for scoring persons, by the number of person parameters.
POINTS = (1, 25, 15, 9, 7, 5)


@attrs.frozen(kw_only=True, eq=False)
class Fitted:
    """A spec, its values, and the responses that they were fitted to."""

    spec: Spec
    values: Values
    observations: Observations
    persons: pd.Index
    items: pd.Index
    #: The points on each axis of a grid that is fine enough for scoring persons.
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, found: Estimates, data: Observations, persons: pd.Index, items: pd.Index) -> Fitted:
        return cls(
            spec=found.spec,
            values=found.values,
            observations=data,
            persons=persons,
            items=items,
            sizes=found.sizes,
        )

    @classmethod
    def plain(
        cls,
        spec: Spec,
        item: Floats,
        cholesky: Floats,
        data: Observations,
        persons: pd.Index,
        items: pd.Index,
    ) -> Fitted:
        """From item values, and the Cholesky factor of one population with mean 0."""
        size = len(cholesky)
        values = Values(item, np.zeros(0), np.column_stack([cholesky, np.zeros(size)])[None])
        sizes = (POINTS[size] if size < len(POINTS) else 3,) * size
        return cls(
            spec=spec, values=values, observations=data, persons=persons, items=items, sizes=sizes
        )

    def of_persons(self, persons: Ints) -> Fitted:
        some = self.observations.of_persons(persons)
        return attrs.evolve(self, observations=some, persons=self.persons[persons])


def person_table(spec: Spec, persons: pd.Index, found: Posterior) -> pd.DataFrame:
    """A row for each parameter of each person: its posterior mean and standard deviation."""
    person, name = np.indices(found.means.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "person": persons[person],
            "parameter": pd.Index(spec.person, dtype=str)[name],
            "estimate": found.means.ravel(),
            "se": np.sqrt(found.variances).ravel(),
        }
    )
