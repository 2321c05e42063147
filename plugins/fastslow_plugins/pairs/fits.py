"""A model fitted to a batch of pair tables."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.core.fits import Fit, Status
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.loglinear import LogLinear
from fastslow_plugins.split_models.model import SpecModel

TINY = 1e-300


def pearson_statistic(counts: Floats, expected: Floats) -> Floats:
    """Pearson's chi-squared, with cells on the first axis. A cell with 0 expected adds nothing."""
    residual = counts - expected
    total: Floats = np.einsum("c...,c...->...", residual, residual / (expected + TINY))
    return total


def g2_statistic(counts: Floats, expected: Floats) -> Floats:
    """The likelihood-ratio statistic G2, with cells on the first axis."""
    # Counts are whole, so the maximum changes only the empty cells, which add nothing.
    ratio = np.maximum(counts, 1) / (expected + TINY)
    total: Floats = np.einsum("c...,c...->...", counts, np.log(ratio, out=ratio))
    return np.maximum(2 * total, 0)


@attrs.frozen(kw_only=True, eq=False)
class TableFit(Fit):
    """What the goodness-of-fit tests need from an estimator of tables."""

    data: PairTables = attrs.field(repr=False)
    #: Fitted counts, laid out as `data.counts`.
    expected: Floats
    #: Degrees of freedom on each table's support.
    df: Ints
    chi2: Floats
    g2: Floats
    #: Set where the fit maximises this log-linear model's likelihood; exact tests rely on that.
    design: LogLinear | None = None
    #: log(alpha) for each of the design's contrasts: infinite or NaN where empty cells leave no
    #: finite estimate.
    estimates: Floats | None = None
    errors: Floats | None = None

    @classmethod
    def from_expected(
        cls, model: SpecModel, estimator: str, data: PairTables, expected: Floats, converged: Bools
    ) -> TableFit:
        """A fit from its expected counts alone, with the spec's nominal df."""
        design, each = model.design(), np.ones(data.datasets, dtype=int)
        g2 = g2_statistic(data.by_cell, expected.T)
        status = np.where(expected.min(axis=1) > 0, Status.OK, Status.BOUNDARY)
        status = status if design.df else Status.SATURATED * each
        return cls(
            model=model,
            estimator=estimator,
            data=data,
            n=data.persons,
            parameters=design.parameters * each,
            loglik=data.saturated_loglik - g2 / 2,
            status=np.where(converged, status, Status.NOT_CONVERGED),
            expected=expected,
            df=design.df * each,
            chi2=pearson_statistic(data.by_cell, expected.T),
            g2=g2,
        )

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame().assign(chi2=self.chi2, g2=self.g2, df=self.df)

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> PairTables:
        totals = np.maximum(self.expected.sum(axis=1, keepdims=True), TINY)
        counts = rng.multinomial(self.n, self.expected / totals, (replicates, len(self.n)))
        pairs = self.data.pairs
        labels = None if pairs is None else pd.concat([pairs] * replicates, ignore_index=True)
        return PairTables(counts.reshape(-1, counts.shape[-1]), labels)
