"""The `person-fit` test, and its result."""

import functools
from collections.abc import Sequence

import attrs
import pandas as pd

from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Drawer, Evidence
from fastslow.results.text import listing
from fastslow_plugins.after_fit.absolute_fit.figures import draw_person_fit
from fastslow_plugins.after_fit.common import (
    BENJAMINI,
    Judged,
    WholeTestTest,
    counted,
    false_discovery,
)
from fastslow_plugins.split_models.wording import level_text
lazy from fastslow_plugins.after_fit.absolute_fit.persons import FEWEST, person_fits

SHOWN = 15
METHODS = (
    "Each person's fit was judged by the log-likelihood of their accuracy given their speed, "
    "corrected for the estimated person parameters (Snijders, 2001) and for skewness. Their fast "
    "and slow responses were judged in the same way, or their times by the sum of squared normal "
    "scores (Sinharay, 2018). The two p-values were combined by their product, with twice the "
    "weight on accuracy (Good, 1955). False discoveries were controlled as by "
    "Benjamini and Hochberg (1995)."
)
REFERENCES = (
    BENJAMINI,
    "Good, I. J. (1955). On the weighted combination of significance tests. Journal of the Royal "
    "Statistical Society: Series B, 17(2), 264-265.",
    "Sinharay, S. (2018). A new person-fit statistic for the lognormal model for response times. "
    "Journal of Educational Measurement, 55(4), 457-476.",
    "Snijders, T. A. B. (2001). Asymptotic null distribution of person fit statistics with "
    "estimated person parameter. Psychometrika, 66(3), 331-342.",
)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class PersonFitEvidence(Evidence):
    """`table` has a row for each person and model, the lowest AIC first."""

    identifier = "fastslow:PersonFitEvidence"

    def sections(self) -> dict[str, pd.DataFrame]:
        return {"Persons who fit worst": self._of_best().nsmallest(SHOWN, "p")}

    def figures(self) -> dict[str, Drawer]:
        own = self._of_best()
        return {"person-fit": functools.partial(draw_person_fit, own)} if own["p"].count() else {}

    def _of_best(self) -> pd.DataFrame:
        return self.table.loc[self.table["model"].eq(self.table["model"].iloc[0])]


@attrs.frozen(kw_only=True)
class PersonFit(WholeTestTest):
    name = "person-fit"
    title = "Fit of each person"
    needs_fits = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> PersonFitEvidence:
        judged, tables = Judged.of(fits, self.name), []
        for name, fitted in judged.each():
            found = person_fits(fitted)
            columns = {"person": fitted.persons, "model": name, "n": found.n}
            columns |= {"p_accuracy": found.p_accuracy, "p_speed": found.p_speed, "p": found.p}
            columns |= {"p_adjusted": false_discovery(found.p), "flagged": found.p < self.alpha}
            tables.append(pd.DataFrame(columns))
        untested = int(tables[0]["p"].isna().sum())
        note = (
            f"{counted(untested, 'person')} could not be tested. That takes at least {FEWEST} "
            "responses, to items that differ."
        )
        return PersonFitEvidence(
            title=self.title,
            conclusion=self._conclusion(judged.subject, tables[0].dropna(subset="p")),
            paragraph=" ".join(map(self._statistics, tables)),
            table=pd.concat(tables, ignore_index=True),
            notes=(*judged.notes, *([note] if untested else [])),
            methods=f"{judged.methods} {METHODS}",
            references=REFERENCES,
            ledger=data.ledger,
        )

    def _conclusion(self, subject: str, tested: pd.DataFrame) -> str:
        if not len(tested):
            return "No person has enough responses for their fit to be tested."
        clear = tested[tested["p_adjusted"] < self.alpha].sort_values("p")["person"]
        return (
            f"Under {subject.removesuffix(',')}, {tested['flagged'].sum():,} of {len(tested):,} "
            f"persons ({tested['flagged'].mean():.1%}) respond unusually, where chance alone gives "
            f"up to {100 * self.alpha:g}%. With false discoveries held to {100 * self.alpha:g}%, "
            + (f"these stand out: {listing(clear, 8)}." if len(clear) else "nobody stands out.")
        )

    def _statistics(self, table: pd.DataFrame) -> str:
        level = level_text(self.alpha)
        return (
            f"Under {table['model'].iloc[0]}, {table['flagged'].sum():,} of {table['p'].count():,} "
            f"persons misfitted at p < {level}, and {(table['p_adjusted'] < self.alpha).sum():,} "
            f"at a false discovery rate of {level}."
        )
