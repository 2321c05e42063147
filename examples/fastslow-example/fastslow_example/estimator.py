"""Generalised iterative scaling: slower than Newton's method, and much shorter."""

import attrs
import numpy as np

import fastslow as fs


@attrs.frozen
class IterativeScaling(fs.Estimator):
    name = "scaling"
    title = "Generalised iterative scaling"

    rounds: int = 5000

    def supports(self, model: fs.Model, data: fs.Data) -> bool:
        return isinstance(model, fs.SpecModel) and isinstance(data, fs.PairTables)

    def fit(self, model: fs.Model, data: fs.Data) -> fs.Fit:
        assert isinstance(model, fs.SpecModel) and isinstance(data, fs.PairTables)
        design = model.design()
        # The method needs features that are positive and sum to 1 in every cell.
        totals = design.matrix.sum(axis=1)
        features = np.column_stack([design.matrix, totals.max() - totals]) / totals.max()
        target = data.counts @ features
        expected = np.exp(design.offset) * np.ones(data.counts.shape)
        for _ in range(self.rounds):
            ratio = (target + 1e-300) / (expected @ features + 1e-300)
            expected *= np.exp(np.log(ratio) @ features.T)
        converged = np.isclose(expected @ features, target).all(axis=1)
        return fs.TableFit.from_expected(model, self.name, data, expected, converged)
