"""The model that a spec file defines."""

from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_count
from fastslow.core.model import Model
from fastslow.data.batch import Data, Scenario
from fastslow.specs.spec import Spec, read_spec
from fastslow_plugins.split_models.cache import cached_design
from fastslow_plugins.split_models.data import SplitData
from fastslow_plugins.split_models.loglinear import LogLinear
from fastslow_plugins.split_models.population import Population
from fastslow_plugins.split_models.structure import structure
from fastslow_specs import FOLDER
lazy from fastslow_plugins.split_models.latent import Latent, latent_form

#: A table of this many items has 4,096 cells.
MAX_ITEMS = 6


@attrs.frozen
class SpecModel(Model):
    """A speed-accuracy model, stated as a spec and derived by SymPy."""

    spec: Spec
    default_for: tuple[type[Data], ...] = ()
    name: str = attrs.Factory(lambda self: self.spec.name, takes_self=True)
    title: str = attrs.Factory(lambda self: self.spec.title, takes_self=True)
    describes = (SplitData,)

    def option_names(self) -> tuple[str, ...]:
        return ()

    def parameter_names(self) -> tuple[str, ...]:
        return (*self.spec.person, *self.spec.item)

    @property
    def processes(self) -> int | None:
        """2 if fast and slow answers have their own accuracy, 1 if one process gives both."""
        form = structure(self)
        if form.splits:
            return 2
        return (
            1 if not form.dependent or len(self.spec.person) == len(self.spec.item) == 1 else None
        )

    @property
    def latent(self) -> Latent:
        """The spec in SymPy: its `person` and `item` symbols, and the `choices` of a response."""

        return latent_form(self.spec)

    def design(self, items: int = 2) -> LogLinear:
        """The log-linear model that the spec implies for the response patterns on these items."""
        return cached_design(self.spec, check_count("items", items, 1, MAX_ITEMS))

    def probabilities(self, values: Mapping[str, ArrayLike], shape: tuple[int, ...] = ()) -> Floats:
        """P(category) on the first axis, for parameters that broadcast (to `shape`)."""
        return self.latent.probabilities(values, shape)

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        if not isinstance(scenario, Population):
            raise FastSlowError(f"{self.name} simulates pairs, tests and logs, not this design.")
        return scenario.generate(self, rng, replicates)


def built_in(name: str, default_for: tuple[type[Data], ...] = ()) -> SpecModel:
    """A spec that ships with the package. What it extends lies beside it."""
    spec = read_spec(FOLDER / "models" / f"{name}.yaml", lambda parent: built_in(parent).spec)
    return SpecModel(spec, default_for)
