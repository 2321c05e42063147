"""The likelihood ratio of a mixture against a shift."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.results.result import Evidence
from fastslow.results.text import number_text, p_text
from fastslow.specs.families import family_option
from fastslow_plugins.mixtures.clock import too_coarse
from fastslow_plugins.mixtures.estimator import MaximumLikelihood
from fastslow_plugins.mixtures.line_departure import Bend, measure_bend
from fastslow_plugins.mixtures.models import Mixture, Shift
from fastslow_plugins.mixtures.summaries import quantile_points, rank_points
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, too_few_conditions

TOO_COARSE = "the times are rounded too coarsely to test a shift"
METHODS = (
    "A shift, in which intermediate conditions average the outer conditions' quantiles, puts "
    "expected order statistics on a straight line. We tested this one-sidedly, against the wider "
    "intermediate conditions of a mixture. The log-likelihood ratio is half the difference between "
    "the deviances of the two lines, with the summaries taken to be normally distributed."
)


@attrs.frozen(kw_only=True)
class ShiftRatio(TimesTest):
    """A positive `log_ratio` favours the mixture. A small p is evidence against the shift."""

    name = "shift-ratio"
    title = "Likelihood ratio of mixture against shift"

    #: With a family, the ratio is that of the two models' fits. The p-value never assumes one.
    family: str | None = attrs.field(default=None, converter=family_option)

    def rows(self, times: Times) -> pd.DataFrame:
        return self._measure(times)[0]

    def explain(self, times: Times) -> Evidence:
        table, ratios = self._measure(times)
        ratio, p = table["log_ratio"].iloc[0], table["p"].iloc[0]
        coarse = np.isnan(p) and table["n"].iloc[0]
        test = f"But {TOO_COARSE}." if coarse else f"Test of the shift: {p_text(p)}."
        fitted = f" We then replaced it by that of maximum-likelihood fits ({self.family} family)."
        return Evidence(
            title=self.title,
            conclusion=(
                f"The log-likelihood ratio is {number_text(ratio)}, which leans towards the "
                f"{'mixture' if ratio > 0 else 'shift'}. {test}"
            ),
            table=table,
            details={"Participants": participant_table(times, ratios)},
            notes=too_few_conditions(times),
            methods=METHODS + (fitted if self.family else ""),
        )

    def _measure(self, times: Times) -> tuple[pd.DataFrame, Floats]:
        shift = measure_bend(quantile_points(times))
        if self.family is None:
            overall, each = log_ratios(measure_bend(rank_points(times)), shift)
        else:
            models = Mixture(family=self.family), Shift(family=self.family)
            mixed, shifted = (MaximumLikelihood().fit(model, times) for model in models)
            each = mixed.person_loglik - shifted.person_loglik
            overall = each.sum(axis=-1)
        columns = {**shift.columns(), "log_ratio": overall, "p": p_shift(times, shift)}
        return pd.DataFrame(columns), each


def p_shift(times: Times, shift: Bend) -> Floats:
    """NaN where the clock is too coarse."""
    return np.where(too_coarse(times), np.nan, shift.p(only_wider=True))


def log_ratios(mixture: Bend, shift: Bend) -> tuple[Floats, Floats]:
    """The log-likelihood ratio overall, and for each participant.

    Both lines are fitted to all conditions with the same number of parameters and no smoothing,
    so neither model has a head start. The overall ratio pools the bends before squaring them,
    which is why it is not the participants' sum.
    """
    each = np.where(shift.dfs > 0, (shift.misfits - mixture.misfits) / 2, np.nan)
    return (shift.deviance - mixture.deviance) / 2, each


def participant_table(times: Times, ratios: Floats) -> pd.DataFrame:
    trials = times.counts[0].sum(axis=-1)
    return pd.DataFrame({"person": times.persons, "trials": trials, "log_ratio": ratios[0]})
