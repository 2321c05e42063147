"""The model that a spec with a `time` node defines."""

import functools

import attrs
import numpy as np

from fastslow.base.errors import FastSlowError
from fastslow.core.model import Model
from fastslow.data.batch import Data, Scenario
from fastslow.specs.spec import Spec, read_spec
from fastslow_plugins.time_models.responses import TimedResponses
from fastslow_plugins.time_models.scenario import TimedTestScenario
from fastslow_specs import FOLDER


@attrs.frozen
class TimeModel(Model):
    """A model of accuracy and the time itself. Those that are defaults take part in the verdict."""

    spec: Spec
    default_for: tuple[type[Data], ...] = ()
    name: str = attrs.Factory(lambda self: self.spec.name, takes_self=True)
    title: str = attrs.Factory(lambda self: self.spec.title, takes_self=True)
    describes = (TimedResponses,)

    def option_names(self) -> tuple[str, ...]:
        return ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.spec.covariates

    def parameter_names(self) -> tuple[str, ...]:
        return (*self.spec.person, *self.spec.item, *self.spec.shared)

    @property
    def processes(self) -> int | None:
        """2 if a hidden outcome sorts the responses into two classes."""
        return {0: 1, 1: 2}.get(len(self.spec.hidden))

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Data:
        if not isinstance(scenario, TimedTestScenario):
            raise FastSlowError(f"{self.name} simulates timed tests, not this design.")
        if replicates != 1:
            raise FastSlowError("Tests are simulated one at a time. Loop over seeds.")
        return scenario.generate(self.spec, rng)


@functools.cache
def built_in(name: str) -> TimeModel:
    """A spec that ships with the package. What it extends lies beside it."""
    spec = read_spec(FOLDER / "time_models" / f"{name}.yaml", lambda parent: built_in(parent).spec)
    return TimeModel(spec, (TimedResponses,))
