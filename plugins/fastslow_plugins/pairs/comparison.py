"""The comparison of models on one pair table."""

from collections.abc import Mapping, Sequence
from functools import partial

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import FastSlowError
from fastslow.core.fits import Fit
from fastslow.data.categories import CATEGORY_NAMES
from fastslow.results.references import COOMANS, PEARSON, WILKS
from fastslow.results.result import Comparison, Drawer, Evidence
from fastslow_plugins.pairs import figures, wording
from fastslow_plugins.pairs.fits import TINY, TableFit
from fastslow_plugins.pairs.tables import CELLS, SIDE, PairTables
from fastslow_plugins.split_models.splits import undefined_notes

P_COLUMNS = ["p", "p_method", "p_error"]
SHOWN = ["model", "parameters", "chi2", "g2", "df", *P_COLUMNS, "aic", "bic", "rank", "status"]


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TableComparison(Comparison):
    """What `compare` returns on a pair. `table` has each model's chi2, p and AIC."""

    identifier = "fastslow:TableComparison"

    #: A row a cell: the observed count, then each model's expected count.
    expected: pd.DataFrame
    #: The same, with Pearson residuals.
    residuals: pd.DataFrame
    #: Each model's item contrasts.
    contrasts: pd.DataFrame
    ratios: pd.DataFrame

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            "Models, by AIC": _without_blanks(self.table[SHOWN].sort_values("aic")),
            "Likelihood ratios of nested models": _without_blanks(self.ratios),
            "Expected counts": self.expected,
            "Pearson residuals": self.residuals,
            "Item contrasts": self.contrasts,
        }

    def figures(self) -> dict[str, Drawer]:
        models = self.table["model"]
        return {
            "residuals": partial(figures.draw_residuals, self.residuals[models]),
            "fit": partial(figures.draw_fits, self.expected["observed"], self.expected[models]),
        }


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns="p_error") if frame["p_error"].isna().all() else frame


def with_expected_counts(fits: Sequence[Fit]) -> list[TableFit]:
    for fit in fits:
        if not isinstance(fit, TableFit):
            raise FastSlowError(
                f"On pair tables, the {fit.estimator} estimator must give a TableFit."
            )
    return [fit for fit in fits if isinstance(fit, TableFit)]


def report_table(
    plain: Comparison, table: PairTables, fits: Sequence[Fit], evidence: Mapping[str, Evidence]
) -> TableComparison:
    fits, options = with_expected_counts(fits), plain.options
    goodness, ratios = evidence["pearson"].table, evidence["likelihood-ratio"].table
    rows = plain.table.join(goodness[P_COLUMNS]).astype({"p_method": str})
    first, second = np.array(CATEGORY_NAMES)[np.array(np.divmod(np.arange(CELLS), SIDE))]
    cells = pd.DataFrame({"item_1": first, "item_2": second, "observed": table.counts[0]})
    expected = pd.DataFrame({fit.model.name: fit.expected[0] for fit in fits})
    if clash := set(expected) & set(cells):
        raise FastSlowError(f"A model cannot be named {clash.pop()!r}. Give it another name.")
    residuals = expected.rsub(cells["observed"], axis=0) / (expected + TINY) ** 0.5

    items = "" if table.pairs is None else " of items {} and {}".format(*table.pairs.iloc[0])
    models, persons = [fit.model for fit in fits], int(table.persons[0])
    nested = " Nested models were compared by likelihood ratios (Wilks, 1938)." * bool(len(ratios))
    return TableComparison.extending(
        plain,
        title=f"Speed-accuracy models on the table{items} ({persons:,} persons)",
        conclusion=wording.table_conclusion(rows, models, persons, options["alpha"]),
        paragraph=wording.table_paragraph(rows, ratios, models, persons, options["alpha"]),
        table=rows,
        expected=cells.join(expected),
        residuals=cells.join(residuals),
        contrasts=_contrasts(fits),
        ratios=ratios.astype({"p_method": str}),
        notes=(*wording.boundary_notes(rows), *undefined_notes(models, table, options)),
        methods=wording.methods(models, options, table.ledger) + nested,
        references=(COOMANS, PEARSON, *([WILKS] if nested else []), *plain.references),
    )


def _contrasts(fits: Sequence[TableFit]) -> pd.DataFrame:
    rows = [
        (fit.model.name, f"a{number}", *values)
        for fit in fits
        if fit.design and fit.estimates is not None and fit.errors is not None
        for number, values in enumerate(
            zip(fit.design.contrasts, fit.estimates[0], fit.errors[0], strict=True), start=1
        )
    ]
    frame = pd.DataFrame(rows, columns=["model", "name", "contrast", "log_alpha", "se"])
    with np.errstate(over="ignore"):
        return frame.assign(alpha=np.exp(frame["log_alpha"].astype(float)))
