"""The `model-fit` test, and its result."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import check_count
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.marginal.integrated import Integrated
from fastslow.results.result import Drawer, Evidence
from fastslow_plugins.after_fit.absolute_fit.figures import draw_model_fit
from fastslow_plugins.after_fit.common import NEWEY, SATTERTHWAITE, Judged, WholeTestTest
from fastslow_plugins.split_models.wording import chi2_text
lazy from fastslow_plugins.after_fit.absolute_fit.overall import Overall, overall_fit

#: A fit is poor from this RMSEA on, if its p is also below `SURE`.
POOR, SURE = 0.03, 0.01
#: A quick test takes enough persons for this many responses, and for this many on a pair of items.
QUICK_RESPONSES, QUICK_PAIRED = 20_000, 60
QUICK_PERSONS, QUICK_ITEMS = (400, 6000), 40
COLUMNS = ["model", "n", "statistic", "df", "p", "rmsea", "low", "high", "poor"]
METHODS = (
    "Absolute fit was judged by a limited-information statistic of our own, in the manner of M2 "
    "(Maydeu-Olivares & Joe, 2005): the sum of squares of the posterior residuals of each item's "
    "accuracy and speed, and of their products over pairs of neighbouring items. It allows for "
    "the estimated parameters (Newey, 1985), and is scaled to a chi-squared (Satterthwaite, 1946), "
    "which gives the RMSEA and its interval (Browne & Cudeck, 1992). This RMSEA is not on the "
    "scale of M2's, and we call a fit poor from .03 on."
)
REFERENCES = (
    "Browne, M. W., & Cudeck, R. (1992). Alternative ways of assessing model fit. Sociological "
    "Methods & Research, 21(2), 230-258.",
    "Maydeu-Olivares, A., & Joe, H. (2005). Limited- and full-information estimation and "
    "goodness-of-fit testing in 2^n contingency tables: A unified framework. Journal of the "
    "American Statistical Association, 100(471), 1009-1020.",
    NEWEY,
    SATTERTHWAITE,
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class ModelFitEvidence(Evidence):
    """`table` has a row a model, the lowest AIC first. The other frames are of that first one.

    Attributes:
        accuracy: Each item's observed and expected accuracy, in its faster and slower responses.
        pairs: For pairs of items, how far their accuracies and their speeds go together, as a z.
        clause: Words for a poor fit, or nothing.
        own_methods: The methods of the test, without those of the fits.
    """

    identifier = "fastslow:ModelFitEvidence"

    accuracy: pd.DataFrame
    pairs: pd.DataFrame
    clause: str
    own_methods: str

    def sections(self) -> dict[str, pd.DataFrame]:
        size = self.pairs[["z_accuracy", "z_speed"]].abs().max(axis=1)
        worst = self.pairs.loc[size[size > 4].nlargest(5).index]
        return {"Absolute fit": self.table, "Pairs of items that fit worst": worst}

    def figures(self) -> dict[str, Drawer]:
        if not len(self.pairs):
            return {}
        model = self.table["model"].iloc[0]
        return {"absolute-fit": functools.partial(draw_model_fit, self.accuracy, self.pairs, model)}


@attrs.frozen(kw_only=True)
class ModelFit(WholeTestTest):
    """Tests whether a model fits a whole test, and says how badly by an RMSEA.

    Attributes:
        alpha: The significance level.
        most_persons: Past this many, evenly spaced persons stand for all.
        most_items: Past this many, the most answered items stand for all.
    """

    name = "model-fit"
    title = "Absolute fit of a model to a whole test"
    needs_fits = True

    most_persons: int = 5000
    most_items: int = 120

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_count("most_persons", self.most_persons, 50, 50_000)
        check_count("most_items", self.most_items, 2, 400)

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> ModelFitEvidence:
        judged = Judged.of(fits, self.name)
        each = judged.each()
        found = {name: overall_fit(one, self.most_persons, self.most_items) for name, one in each}
        table = pd.DataFrame([self._row(*pair) for pair in found.items()], columns=COLUMNS)
        best, items, persons = found[judged.best], each[0][1].items, len(each[0][1].persons)
        first, second = (items[best.pairs[:, k].astype(int)] for k in (0, 1))
        pairs = {"item": first, "other": second}
        shares = {"observed": best.accuracy[:, 0].ravel(), "expected": best.accuracy[:, 1].ravel()}
        keys = {"item": np.tile(items, 2), "speed": np.repeat(["faster", "slower"], len(items))}
        methods = METHODS
        if best.persons < persons or len(best.items) < len(items):
            methods += (
                f" It used {best.persons:,} evenly spaced persons of the {persons:,}, and "
                f"{len(best.items):,} of the {len(items):,} items."
            )
        size = f"RMSEA = {_share(best.rmsea)}"
        return ModelFitEvidence(
            title=self.title,
            conclusion=self._conclusion(judged.subject, best),
            paragraph=" ".join(self._statistics(*pair) for pair in found.items()).strip(),
            table=table,
            accuracy=pd.DataFrame(keys | shares).dropna().reset_index(drop=True),
            pairs=pd.DataFrame(pairs).assign(z_accuracy=best.pairs[:, 2], z_speed=best.pairs[:, 3]),
            clause=f"fits these data poorly ({size})" if _is_poor(best) else "",
            own_methods=methods,
            notes=judged.notes,
            methods=f"{judged.methods} {methods}",
            references=REFERENCES,
            ledger=data.ledger,
        )

    def _row(self, name: str, found: Overall) -> tuple[Any, ...]:
        test = (found.statistic, found.df, found.p)
        return name, found.persons, *test, found.rmsea, *found.interval(self.alpha), _is_poor(found)

    def _conclusion(self, subject: str, found: Overall) -> str:
        if math.isnan(found.p):
            return "Too few persons answered the same items for absolute fit to be tested."
        if _is_poor(found):
            verdict = "fits these data poorly"
        elif found.p >= self.alpha:
            verdict = "shows no sign of misfit"
        else:
            verdict = "may not fit well" if found.rmsea >= POOR else "fits closely, if not exactly"
        low, high = map(_share, found.interval(self.alpha))
        return (
            f"The model {subject} {verdict}. Its RMSEA is {_share(found.rmsea)} ({low} to {high}), "
            f"where {_share(POOR)[:3]} or more is poor. This rests on the responses of "
            f"{found.persons:,} persons to {len(found.items):,} items, singly and in pairs."
        )

    def _statistics(self, name: str, found: Overall) -> str:
        if math.isnan(found.p):
            return ""
        low, high = map(_share, found.interval(self.alpha))
        return (
            f"The absolute fit of {name} was "
            f"{chi2_text(found.statistic, found.df, found.p, found.persons)}, RMSEA = "
            f"{_share(found.rmsea)}, {100 - 100 * self.alpha:g}% CI [{low}, {high}]."
        )


def quick_model_fit(fit: Fit, alpha: float) -> ModelFitEvidence:
    """The test on a sample that costs little beside the fit, worded to follow that fit's report."""
    assert isinstance(fit, Integrated)
    data = fit.fitted().observations
    each = len(data) / data.persons
    persons = max(QUICK_RESPONSES / each, QUICK_PAIRED * (data.items / each) ** 2)
    most = int(np.clip(persons, *QUICK_PERSONS))
    found = ModelFit(alpha=alpha, most_persons=most, most_items=QUICK_ITEMS).run(fit.data, [fit])
    if found.table["p"].notna().all():
        return attrs.evolve(found, methods=found.own_methods)
    blank = attrs.evolve(found, table=found.table.iloc[:0], pairs=found.pairs.iloc[:0])
    return attrs.evolve(blank, paragraph=found.conclusion, methods="", references=())


def _is_poor(found: Overall) -> bool:
    return bool(found.p < SURE and found.rmsea >= POOR)


def _share(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")
