"""The estimator that assumes nothing about the population."""

import attrs

from fastslow.core.components import Estimator, Model
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow_plugins.pairs.estimator import fit_tables
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow_plugins.whole_tests.conditional import fit_conditional


@attrs.frozen
class Conditional(Estimator):
    name = "conditional"
    title = "Conditional maximum likelihood"
    default_for = (PairTables,)

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, SpecModel) and isinstance(data, PairTables | Responses)

    def fit(self, model: Model, data: Data) -> Fit:
        assert isinstance(model, SpecModel)
        if isinstance(data, PairTables):
            return fit_tables(model, data)

        assert isinstance(data, Responses)
        return fit_conditional(model, data)
