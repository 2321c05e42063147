"""The estimator that assumes nothing about the population."""

import attrs

import fastslow as fs
from fastslow_plugins.pairs.fitting import fit_tables
lazy from fastslow_plugins.wholetests.conditional import fit_conditional


@attrs.frozen
class Conditional(fs.Estimator):
    name = "conditional"
    title = "Conditional maximum likelihood"
    default_for = (fs.PairTables,)

    def supports(self, model: fs.Model, data: fs.Data) -> bool:
        return isinstance(model, fs.SpecModel) and isinstance(data, fs.PairTables | fs.Responses)

    def fit(self, model: fs.Model, data: fs.Data) -> fs.Fit:
        assert isinstance(model, fs.SpecModel)
        if isinstance(data, fs.PairTables):
            return fit_tables(model, data)

        assert isinstance(data, fs.Responses)
        return fit_conditional(model, data)
