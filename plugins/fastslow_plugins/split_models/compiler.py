"""Makes the models of specs whose outcomes are `fast` and `correct`."""

from fastslow.core.components import Compiler
from fastslow.data.batch import Data
from fastslow.results.result import Result
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.model import SpecModel
lazy from fastslow_plugins.split_models.derive import derive_cells


class SplitCompiler(Compiler):
    makes = SpecModel

    def compile(self, spec: Spec, default_for: tuple[type[Data], ...]) -> SpecModel | None:
        return SpecModel(spec, default_for) if spec.plain else None

    def derive(self, model: SpecModel, items: int, show: str) -> Result:
        return derive_cells(model, items, show)
