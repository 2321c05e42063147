"""Makes the models of specs that have a `time` node."""

from fastslow.core.components import Compiler
from fastslow.data.batch import Data
from fastslow.results.result import Result
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.model import TimeModel
lazy from fastslow_plugins.time_models.derivation import derive_density


class TimeCompiler(Compiler):
    makes = TimeModel

    def compile(self, spec: Spec, default_for: tuple[type[Data], ...]) -> TimeModel | None:
        return TimeModel(spec, default_for) if spec.timed else None

    def derive(self, model: TimeModel, items: int, show: str) -> Result:
        return derive_density(model)
