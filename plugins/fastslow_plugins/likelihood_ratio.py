"""The likelihood-ratio test between models whose nesting is derived from their specs."""

from collections.abc import Sequence

import attrs

from fastslow.core.components import Test
from fastslow.core.fits import Fit
from fastslow.data.batch import Data
from fastslow.results.result import Evidence
from fastslow.results.text import listing
from fastslow_plugins.pairs.goodness_of_fit import table_fits
from fastslow_plugins.pairs.pvalues import PValues
from fastslow_plugins.pairs.ratios import table_ratios
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow_plugins.whole_tests.ratios import likelihood_ratios


@attrs.frozen(kw_only=True)
class LikelihoodRatio(PValues, Test):
    name = "likelihood-ratio"
    title = "Likelihood ratios of nested models"
    accepts = (Responses, PairTables)
    needs_fits = True

    def run(self, data: Data, fits: Sequence[Fit] = ()) -> Evidence:
        if isinstance(data, PairTables):
            table = table_ratios(table_fits(self, fits), self)
        else:
            table = likelihood_ratios(fits, self.seed)
        worse = table[table["p"] < self.alpha]
        if table.empty:
            conclusion = "None of these models lies in another, so there is no ratio to test."
        elif data.datasets > 1 or worse.empty:
            conclusion = (
                f"The smaller model is rejected at {self.alpha:g} in {len(worse):,} of "
                f"{table['p'].count():,} tests."
            )
        else:
            findings = [
                f"{model} fits worse than {listing(rows['against'])}"
                for model, rows in worse.groupby("model", sort=False)
            ]
            conclusion = f"At the {self.alpha:g} level, {'; '.join(findings)}."
        return Evidence(
            title=self.title,
            conclusion=conclusion,
            table=table,
            methods="Each model was tested against every larger model that contains it.",
        )
