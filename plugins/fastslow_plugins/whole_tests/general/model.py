"""The model of a split spec that has no table of cells."""

import functools
from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError
from fastslow.core.model import Model
from fastslow.data.batch import Data, Scenario
from fastslow.data.categories import CATEGORIES
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.scenarios import WholeTestScenario
from fastslow_plugins.split_models.structure import structure
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.marginal.density import log_density
lazy from fastslow.marginal.matching import probabilities
lazy from fastslow.marginal.program import Program
lazy from fastslow_plugins.whole_tests.general.scenario import GeneralScenario

#: Stands for a shared parameter or a covariate where only the model's form is of interest.
ANY_VALUE = 0.3


@attrs.frozen
class GeneralModel(Model):
    """A model of fast and slow responses to a whole test, stated as a spec."""

    spec: Spec
    default_for: tuple[type[Data], ...] = ()
    name: str = attrs.Factory(lambda self: self.spec.name, takes_self=True)
    title: str = attrs.Factory(lambda self: self.spec.title, takes_self=True)
    describes = (Responses,)

    def option_names(self) -> tuple[str, ...]:
        return ()

    def parameter_names(self) -> tuple[str, ...]:
        return (*self.spec.person, *self.spec.item, *self.spec.shared, *self.spec.covariates)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.spec.covariates

    @property
    def processes(self) -> int | None:
        form = structure(self)
        return 2 if form.splits or self.spec.hidden else None if form.dependent else 1

    def probabilities(self, values: Mapping[str, ArrayLike], shape: tuple[int, ...] = ()) -> Floats:
        """P(category) on the first axis, for parameters that broadcast (to `shape`)."""
        spec = self.spec
        given = dict.fromkeys((*spec.shared, *spec.covariates), ANY_VALUE) | dict(values)
        inputs = {name: np.asarray(value, float) for name, value in given.items()}
        # Whoever probes the model's form does not know which parameters are probabilities.
        for name in _probabilities(spec):
            inputs[name] = np.where(inputs[name] > 1, ANY_VALUE, inputs[name])
        blank = np.zeros(np.broadcast_shapes(shape, *map(np.shape, inputs.values())))
        with np.errstate(all="ignore"):
            cells = [_density(spec)(inputs | {"correct": c, "fast": f}) for c, f in CATEGORIES]
            return np.exp([cell + blank for cell in cells])

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        if type(scenario) is not WholeTestScenario:
            raise FastSlowError(f"{self.name} simulates whole tests, not this design.")
        settings = attrs.asdict(scenario, recurse=False)
        return GeneralScenario(**settings).generate(self, rng, replicates)


@functools.lru_cache(maxsize=256)
def _density(spec: Spec) -> Program:
    return Program(log_density(spec), (), ())


@functools.lru_cache(maxsize=256)
def _probabilities(spec: Spec) -> set[str]:
    return probabilities(spec)
