"""The test of the mixture against its rival, the shift."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.results.result import Evidence
from fastslow.results.text import number_text, p_text
from fastslow.specs.families import family_option
from fastslow_plugins.mixtures.estimator import MaximumLikelihood
from fastslow_plugins.mixtures.findings import Findings
from fastslow_plugins.mixtures.methods import COLLINEARITY, FIELLER, REPLICATION, SHIFT, YANTIS
from fastslow_plugins.mixtures.models import Mixture, Shift
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, require_three, too_few_conditions
from fastslow_plugins.mixtures.wording import TOO_COARSE


@attrs.frozen(kw_only=True)
class ShiftRatio(TimesTest[Evidence]):
    """A positive `log_ratio` favours the mixture. A small p is evidence against the shift.

    Attributes:
        family: A family of distributions, by name or spec file. The ratio is then that of the two
            models' fits. The p-value never assumes one.
    """

    name = "shift-ratio"
    title = "Likelihood ratio of mixture against shift"

    family: str | None = attrs.field(default=None, converter=family_option)

    def rows(self, times: Times) -> pd.DataFrame:
        return self._measure(times)[0]

    def explain(self, times: Times) -> Evidence:
        table, ratios = self._measure(times)
        ratio, p = table["log_ratio"].iloc[0], table["p"].iloc[0]
        coarse = np.isnan(p) and table["n"].iloc[0]
        test = f"But {TOO_COARSE}." if coarse else f"Test of the shift: {p_text(p)}."
        fitted = f" We then replaced the ratio by that of fits of the {self.family} family."
        return Evidence(
            title=self.title,
            conclusion=(
                f"The log-likelihood ratio is {number_text(ratio)}, which leans towards the "
                f"{'mixture' if ratio > 0 else 'shift'}. {test}"
            ),
            table=table,
            details={"Participants": participant_table(times, ratios)},
            notes=too_few_conditions(times),
            methods=f"{COLLINEARITY} {SHIFT} {REPLICATION}" + (fitted if self.family else ""),
            references=(YANTIS, FIELLER),
        )

    def _measure(self, times: Times) -> tuple[pd.DataFrame, Floats]:
        require_three(times, self.name)
        findings = Findings(times)
        overall, each = findings.log_ratio, findings.own_log_ratios
        if self.family is not None:
            models = Mixture(family=self.family), Shift(family=self.family)
            mixed, shifted = (MaximumLikelihood().fit(model, times) for model in models)
            each = mixed.person_loglik - shifted.person_loglik
            overall = each.sum(axis=-1)
        columns = {**findings.shift.columns(), "log_ratio": overall, "p": findings.p_shift}
        return pd.DataFrame(columns), each


def participant_table(times: Times, ratios: Floats) -> pd.DataFrame:
    trials = times.counts[0].sum(axis=-1)
    columns = {"person": times.persons, "trials": trials, "log_ratio": ratios[0]}
    return pd.DataFrame(columns, copy=False)
