"""The model that a spec file defines."""

from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, PluginError, check_count
from fastslow.base.files import PathLike
from fastslow.core.components import Model
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data, Scenario
from fastslow.specs.spec import Spec, read_spec
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.cache import cached_design
from fastslow_plugins.split_models.loglinear import LogLinear
from fastslow_plugins.split_models.population import Population
from fastslow_plugins.whole_tests.responses import Responses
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
    processes: int | None = attrs.Factory(lambda self: self.spec.processes, takes_self=True)
    describes = (PairTables, Responses)

    def option_names(self) -> tuple[str, ...]:
        return ()

    @property
    def latent(self) -> Latent:
        """The spec in SymPy."""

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


def load_spec(
    path: PathLike, default_for: tuple[type[Data], ...] = (), registry: Registry | None = None
) -> SpecModel:
    """The model in a spec file."""

    def find(name: str) -> Spec:
        model = (registry or installed()).model(name)
        if not isinstance(model, SpecModel):
            raise PluginError("It is not a speed-accuracy spec.")
        return model.spec

    return SpecModel(read_spec(path, find), default_for)
