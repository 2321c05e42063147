"""The model that a spec file defines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.core.arrays import Floats
from fastslow.core.components import Model
from fastslow.core.errors import FastSlowError, PluginError
from fastslow.core.files import PathLike
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data, Scenario
from fastslow.data.responses import Responses
from fastslow.pairs.tables import PairTables
from fastslow.specs.spec import Spec, read_spec

if TYPE_CHECKING:
    from fastslow.specs.latent import Latent


@attrs.frozen
class SpecModel(Model):
    """A speed-accuracy model, stated as a spec and derived by SymPy."""

    spec: Spec
    default_for: tuple[type[Data], ...] = ()
    name: str = attrs.Factory(lambda self: self.spec.name, takes_self=True)
    title: str = attrs.Factory(lambda self: self.spec.title, takes_self=True)
    describes = (PairTables, Responses)

    @property
    def latent(self) -> Latent:
        """The spec in SymPy."""
        from fastslow.specs.latent import latent_form

        return latent_form(self.spec)

    def probabilities(self, values: Mapping[str, ArrayLike]) -> Floats:
        """P(category) on the first axis, for person and item parameters that broadcast."""
        return self.latent.probabilities(values)

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        raise FastSlowError("not yet")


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
