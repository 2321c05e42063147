"""Goodness of fit on pair tables."""

from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.references import COOMANS
from fastslow.results.result import Evidence
from fastslow.results.text import listing, p_text
from fastslow_plugins.pairs.exact_p import Statistic
from fastslow_plugins.pairs.fits import TableFit, g2_statistic, pearson_statistic
from fastslow_plugins.pairs.pvalues import PValues
from fastslow_plugins.pairs.tables import PairTables


def table_fits(test: Test, fits: Sequence[Fit]) -> list[TableFit]:
    found = [fit for fit in fits if isinstance(fit, TableFit)]
    if not fits or len(found) < len(fits):
        raise FastSlowError(f"The {test.name} test needs fits with expected counts (TableFit).")
    return found


def with_items(rows: pd.DataFrame, tables: PairTables) -> pd.DataFrame:
    """A row a table, led by the tables' items where there are several to tell apart."""
    return rows if tables.pairs is None or tables.datasets == 1 else tables.pairs.join(rows)


@attrs.frozen(kw_only=True)
class Pearson(PValues, Test):
    name = "pearson"
    title = "Pearson's goodness of fit"
    accepts = (PairTables,)
    needs_fits = True

    def statistic(self, fit: TableFit) -> tuple[Statistic, Floats]:
        return pearson_statistic, fit.chi2

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        parts = [
            with_items(self.p_values(fit, *self.statistic(fit), fit.df), fit.data)
            for fit in table_fits(self, fits)
        ]
        names = pd.Index([fit.model.name for fit in fits])
        table = pd.concat(parts, ignore_index=True)
        models = np.repeat(np.arange(len(fits)), data.datasets)
        table.insert(0, "model", pd.Series(pd.Categorical.from_codes(models, names)))
        rejections = [
            f"{name} is rejected on {(part['p'] < self.alpha).sum():,} of the "
            f"{part['p'].count():,} tables that can test it"
            if data.datasets > 1
            else f"{name} {_outcome(part['p'].iloc[0], self.alpha)}"
            for name, part in zip(names, parts, strict=True)
        ]
        return Evidence(
            title=self.title,
            conclusion=f"At the {self.alpha:g} level, {listing(rejections)}.",
            table=table,
            methods=f"{self.title} was computed on each table of response patterns.",
            references=(COOMANS,),
        )


@attrs.frozen(kw_only=True)
class G2(Pearson):
    name = "g2"
    title = "Likelihood-ratio goodness of fit (G2)"

    def statistic(self, fit: TableFit) -> tuple[Statistic, Floats]:
        return g2_statistic, fit.g2


def _outcome(p: float, alpha: float) -> str:
    if np.isnan(p):
        return "cannot be tested"
    return f"is {'' if p < alpha else 'not '}rejected ({p_text(p)})"
