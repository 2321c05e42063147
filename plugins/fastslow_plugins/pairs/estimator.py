"""The conditional fit of a spec to pair tables."""

import attrs
import numpy as np

from fastslow.base.parallel import parallel_map
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow_plugins.pairs.fits import TableFit, g2_statistic, pearson_statistic
from fastslow_plugins.pairs.newton import solve
from fastslow_plugins.pairs.solver_design import layout_of
from fastslow_plugins.pairs.support import supports_of
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.model import SpecModel

#: Tables solved together: enough to hide Python's overhead, few enough to stay in the cache.
CHUNK = 4096


def fit_tables(model: SpecModel, tables: PairTables) -> TableFit:
    design = model.design()
    layout, supports = layout_of(design), supports_of(design)
    size = tables.datasets
    expected = np.empty_like(tables.by_cell)
    estimates, errors = np.empty((2, len(design.contrasts), size))
    chi2, g2 = np.empty((2, size))
    df, status = np.empty(size, dtype=np.int64), np.empty(size, dtype=np.int8)

    def fit_chunk(start: int) -> None:
        chunk = slice(start, start + CHUNK)
        counts = tables.by_cell[layout.cells, chunk]
        support = supports.of(counts)
        holds, free, limits = (
            table.take(support, axis=1)
            for table in (supports.holds, supports.free, supports.limits)
        )
        solution = solve(layout, counts, holds, free)
        expected[:, chunk] = tables.by_cell[:, chunk]
        expected[layout.cells, chunk] = solution.expected
        estimates[:, chunk] = solution.log_alpha + limits
        errors[:, chunk] = np.where(limits == 0, np.sqrt(np.abs(solution.variance)), np.nan)
        df[chunk] = supports.df[support]
        # With df 0 the fit is perfect, and what is left is rounding.
        testable = df[chunk] > 0
        chi2[chunk] = pearson_statistic(counts, solution.expected) * testable
        g2[chunk] = g2_statistic(counts, solution.expected) * testable
        own = status[chunk]
        own[:] = np.where(expected[:, chunk].min(axis=0) > 0, Status.OK, Status.BOUNDARY)
        own[~testable] = Status.UNTESTABLE if design.df else Status.SATURATED
        own[~solution.converged] = Status.NOT_CONVERGED

    parallel_map(fit_chunk, range(0, size, CHUNK))
    return TableFit(
        model=model,
        estimator="conditional",
        data=tables,
        n=tables.persons,
        parameters=np.full(size, design.parameters),
        loglik=tables.saturated_loglik - g2 / 2,
        status=status,
        expected=expected.T,
        df=df,
        chi2=chi2,
        g2=g2,
        design=design,
        estimates=estimates.T,
        errors=errors.T,
    )


@attrs.frozen
class Conditional(Estimator):
    name = "conditional"
    title = "Conditional maximum likelihood on pair tables"
    accepts = default_for = (PairTables,)
    methods = "It conditions on score classes, and assumes nothing about the population."

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, SpecModel) and isinstance(data, PairTables)

    def fit(self, model: Model, data: Data) -> Fit:
        assert isinstance(model, SpecModel) and isinstance(data, PairTables)
        return fit_tables(model, data)
