"""The result of fitting models to every pair."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np
import pandas as pd

from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.results.result import Drawer, Result
from fastslow_plugins.pairs import figures
from fastslow_plugins.pairs.comparison import P_COLUMNS, with_expected_counts
from fastslow_plugins.pairs.summary import item_misfit, meets_paper_rule, p_by_model, summarise
from fastslow_plugins.pairs.tables import PairTables


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Survey(Result):
    """`table` has a row for each pair and model."""

    identifier = "fastslow:Survey"

    #: `item_1`, `item_2` and the counts `n1` to `n16`.
    tables: pd.DataFrame
    #: The summary under each split, where a sweep was asked for.
    splits: pd.DataFrame

    def summary(
        self, alpha: float | None = None, rule: str | None = None, fdr: float | None = None
    ) -> pd.DataFrame:
        """A row a model: how many pairs test it, and how many reject it.

        `common` is the pairs that every model can test, and `fdr_rejected` the rejections that
        remain at a false-discovery rate of `fdr`. The defaults are the survey's own options.
        """
        alpha = self.options["alpha"] if alpha is None else alpha
        fdr = self.options["fdr"] if fdr is None else fdr
        return summarise(self.table, self._p(rule), alpha, fdr)

    def items(self) -> pd.DataFrame:
        """For each model and item, the share of its pairs that are rejected, worst first."""
        return item_misfit(self.tables, self._p(None), self.options["alpha"])

    def _p(self, rule: str | None) -> pd.DataFrame:
        return p_by_model(
            self.table, rule or self.options.get("rule"), self.options["p"] == "exact"
        )

    def to_frame(self) -> pd.DataFrame:
        return self.table.astype(dict.fromkeys(self.table.select_dtypes("category"), str))

    def sections(self) -> dict[str, pd.DataFrame]:
        items = self.items()
        driving = items[items.pop("drives_misfit")].groupby("model", sort=False).head(5)
        return {
            f"Pairs rejected at {self.options['alpha']:g}": self.summary(),
            "Items that drive misfit most": driving,
            "Under other splits": self.splits,
        }

    def figures(self) -> dict[str, Drawer]:
        drawers: dict[str, Drawer] = {"map": partial(figures.draw_item_map, self.table)}
        drawers["fit"] = partial(figures.draw_rates, self._p(None))
        if len(self.splits):
            drawers["splits"] = partial(figures.draw_splits, self.splits)
        return drawers


def survey_rows(tables: PairTables, fits: Sequence[Fit], test: Test) -> pd.DataFrame:
    """The fits and their tests, with a pair's models next to each other."""
    fits = with_expected_counts(fits)
    p_values = test.run(tables, fits).table[P_COLUMNS]
    rows = pd.concat([fit.to_frame().drop(columns="model") for fit in fits], ignore_index=True)
    rows[P_COLUMNS] = p_values
    rows["paper_rule"] = np.concatenate([meets_paper_rule(fit.expected) for fit in fits])
    pair, model = np.divmod(np.arange(len(rows)), len(fits))
    rows = rows.take(model * tables.datasets + pair).reset_index(drop=True)
    names = pd.Index([fit.model.name for fit in fits])
    labels = tables.labels.take(pair).reset_index(drop=True)
    return pd.concat([labels.assign(model=pd.Categorical.from_codes(model, names)), rows], axis=1)
