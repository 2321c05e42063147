"""Likelihood ratios between the models that nest on a pair table."""

import functools
import itertools
from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.core.components import Test
from fastslow.core.fits import Fit, Status
from fastslow.data.batch import Data
from fastslow.results.result import Evidence
from fastslow_plugins.pairs.estimator import fit_tables
from fastslow_plugins.pairs.fits import TableFit, g2_statistic
from fastslow_plugins.pairs.goodness_of_fit import table_fits, with_items
from fastslow_plugins.pairs.pvalues import PValues
from fastslow_plugins.pairs.solver_design import layout_of
from fastslow_plugins.pairs.support import supports_of
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.nested import TITLE, ratio_evidence

COLUMNS = ["model", "against", "statistic", "df", "p", "p_method", "p_error"]


@attrs.frozen(kw_only=True)
class LikelihoodRatio(PValues, Test):
    name = "likelihood-ratio"
    title = TITLE
    accepts = (PairTables,)
    needs_fits = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        return ratio_evidence(table_ratios(table_fits(self, fits), self), data.datasets, self.alpha)


def table_ratios(fits: Sequence[TableFit], options: PValues) -> pd.DataFrame:
    """A row for each table and each model that lies in another."""
    parts = []
    for small, large in itertools.permutations(fits, 2):
        if not (small.design and large.design and isinstance(large.model, SpecModel)):
            continue
        if small.design.df <= large.design.df or not small.design.lies_in(large.design):
            continue
        # Both models' df are counted on the smaller model's support.
        supports = supports_of(large.design)
        df = small.df - supports.df[supports.of(small.expected.T[layout_of(large.design).cells])]
        observed = np.maximum(small.g2 - large.g2, 0)
        observed[large.status == Status.NOT_CONVERGED] = np.nan
        part = options.p_values(small, functools.partial(_ratio, large.model), observed, df)
        part = part.assign(model=small.model.name, against=large.model.name)[COLUMNS]
        parts.append(with_items(part, small.data))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)


def _ratio(large: SpecModel, counts: Floats, expected: Floats) -> Floats:
    tables = PairTables(counts.reshape(len(counts), -1).T)
    return g2_statistic(counts, expected) - fit_tables(large, tables).g2.reshape(counts.shape[1:])
