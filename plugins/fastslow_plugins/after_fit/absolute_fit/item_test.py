"""The `item-fit` test, and its result."""

import functools
from collections.abc import Sequence

import attrs
import numpy as np
import pandas as pd

from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import listing, p_text
from fastslow_plugins.after_fit.absolute_fit.figures import draw_item_curves
from fastslow_plugins.after_fit.common import (
    BENJAMINI,
    NEWEY,
    SATTERTHWAITE,
    Judged,
    WholeTestTest,
    counted,
    false_discovery,
)
from fastslow_plugins.split_models.wording import bounded_text, level_text
lazy from fastslow_plugins.after_fit.absolute_fit.items import (
    ASPECTS,
    FEWEST,
    REVERSED_SHARE,
    item_fits,
)

MOST_NAMED = 8
METHODS = (
    "Each item's fit was judged by a score test in the manner of Glas (1999), against a change in "
    "the slope or the curvature of its accuracy, a dependence of accuracy on speed, and a change "
    "in how its speed follows the person or is distributed. The test allows for the estimated "
    "parameters (Newey, 1985), and its statistic is scaled as by Satterthwaite (1946) and referred "
    "to F. An item also counted as misfitting if its accuracy fell with ability, as estimated from "
    "the other responses. False discoveries were controlled as by Benjamini and Hochberg (1995)."
)
GLAS = (
    "Glas, C. A. W. (1999). Modification indices for the 2-PL and the nominal response model. "
    "Psychometrika, 64(3), 273-294."
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class ItemFitEvidence(Evidence):
    """`table` has a row for each item and model, the lowest AIC first.

    Its `rmsea` is the size of the misfit, and its `aspect` says where that is clearest: in
    accuracy, in speed, or in the dependence of the one on the other.

    Attributes:
        curves: Under that first model, observed and expected accuracy by item and ability.
    """

    identifier = "fastslow:ItemFitEvidence"

    curves: pd.DataFrame

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Items, the worst first": self.table.sort_values("p", kind="stable")}

    def figures(self) -> dict[str, Drawer]:
        own = self.table[self.table["model"] == self.table["model"].iloc[0]]
        drawer = functools.partial(draw_item_curves, own, self.curves)
        return {"item-fit": drawer} if len(self.curves) else {}


@attrs.frozen(kw_only=True)
class ItemFit(WholeTestTest):
    name = "item-fit"
    title = "Fit of each item"
    needs_fits = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> ItemFitEvidence:
        judged = Judged.of(fits, self.name)
        tables, curves = [], []
        for name, fitted in judged.each():
            found = item_fits(fitted)
            adjusted = false_discovery(found.p)
            flagged = adjusted < self.alpha
            columns = {"item": fitted.items, "model": name, "n": found.n}
            columns |= {"statistic": found.statistic, "df": found.df, "p": found.p}
            excess = np.maximum(found.statistic / found.df - 1, 0)
            columns |= {"p_adjusted": adjusted, "rmsea": np.sqrt(excess / found.n.clip(1))}
            aspect = pd.Series(found.aspect).map(dict(enumerate(ASPECTS))).astype(str)
            columns |= {"aspect": aspect, "correlation": found.correlation}
            backwards = flagged & (found.p_reversed < REVERSED_SHARE * self.alpha)
            tables.append(pd.DataFrame(columns | {"flagged": flagged, "reversed": backwards}))
            points = found.curves.reshape(-1, 4)
            curve = pd.DataFrame(points, columns=["ability", "observed", "expected", "n"])
            curves.append(curve.assign(item=fitted.items.repeat(found.curves.shape[1])))
        best = tables[0]
        untested = best.loc[best["p"].isna(), "item"]
        note = (
            f"{counted(len(untested), 'item')} ({listing(untested, 5)}) could not be tested. That "
            f"takes at least {FEWEST} responses, more for larger models, and some variation."
        )
        return ItemFitEvidence(
            title=self.title,
            conclusion=self._conclusion(judged.subject, best.dropna(subset="p").sort_values("p")),
            paragraph=" ".join(map(self._statistics, tables)),
            table=pd.concat(tables, ignore_index=True),
            curves=curves[0].dropna().reset_index(drop=True),
            notes=(*judged.notes, *([note] if len(untested) else [])),
            methods=f"{judged.methods} {METHODS}",
            references=(BENJAMINI, GLAS, NEWEY, SATTERTHWAITE),
            ledger=data.ledger,
        )

    def _conclusion(self, subject: str, tested: pd.DataFrame) -> str:
        if not len(tested):
            return "No item has enough responses for its fit to be tested."
        flagged, backwards = (tested.loc[tested[k], "item"] for k in ("flagged", "reversed"))
        under = f"Under {subject.removesuffix(',')},"
        rate = f"This holds false discoveries to {100 * self.alpha:g}%."
        if not len(flagged):
            return f"{under} none of the {len(tested):,} items misfits. {rate}"
        verb = "misfits" if len(flagged) == 1 else "misfit"
        found = f"{under} {len(flagged):,} of {len(tested):,} items {verb}"
        key = f"Abler persons do worse on {listing(backwards, MOST_NAMED)}: check the key. "
        if len(aspects := tested.loc[tested["flagged"], "aspect"].dropna()):
            found += f", {'most often ' * (aspects.nunique() > 1)}in {aspects.mode()[0]}"
        return f"{found}: {listing(flagged, MOST_NAMED)}. {key * bool(len(backwards))}{rate}"

    def _statistics(self, table: pd.DataFrame) -> str:
        flagged = table[table["flagged"]].sort_values("p")
        each = [
            f"item {row['item']}, "
            + (
                f"r = {bounded_text(row['correlation'])} with ability"
                if row["reversed"]
                else f"scaled χ²({row['df']:.1f}) = {row['statistic']:.2f}"
            )
            + f", adjusted {p_text(row['p_adjusted'])}"
            for row in flagged.head(MOST_NAMED).to_dict("records")
        ]
        named = (
            f"{', most clearly' * (len(flagged) > len(each))}: {'; '.join(each)}" if each else ""
        )
        return (
            f"Under {table['model'].iloc[0]}, {len(flagged):,} of {table['p'].count():,} items "
            f"misfitted at a false discovery rate of {level_text(self.alpha)}{named}."
        )
