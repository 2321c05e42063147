"""The verdict: mixture, not mixture or inconclusive."""

from typing import Any

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow.base.errors import check_between
from fastslow.results.result import Evidence
from fastslow.results.text import listing, number_text, p_text
from fastslow_plugins.mixtures import collinearity, shift_ratio
from fastslow_plugins.mixtures.line_departure import either, measure_bend
from fastslow_plugins.mixtures.lines import contrast_information
from fastslow_plugins.mixtures.summaries import Points, quantile_points, rank_points
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.times_test import TimesTest, too_few_conditions

VERDICTS = ("mixture", "not mixture", "inconclusive")


@attrs.frozen(kw_only=True)
class Verdict(TimesTest):
    """`p` is below `alpha` exactly when the verdict is "mixture"."""

    name = "mixture-verdict"
    title = "Do the conditions mix two strategies?"

    alpha: float = 0.05

    def __attrs_post_init__(self) -> None:
        check_between("alpha", self.alpha, 0, 1)

    def rows(self, times: Times) -> pd.DataFrame:
        return self._judge(times, rank_points(times))[0]

    def summarise(self, table: pd.DataFrame) -> str:
        shares = [f"{name} {(table['verdict'] == name).mean():.1%}" for name in VERDICTS]
        return f"Verdicts on {len(table):,} data sets: {listing(shares)}."

    def explain(self, times: Times) -> Evidence:
        ranks = rank_points(times)
        table, ratios = self._judge(times, ranks)
        return Evidence(
            title=self.title,
            conclusion=self._reason(table.iloc[0]),
            table=table,
            details={
                "Relative weights": collinearity.relative_weights(times, ranks, self.alpha),
                "Participants": shift_ratio.participant_table(times, ratios),
            },
            notes=too_few_conditions(times),
            methods=(
                f"{collinearity.METHODS} {shift_ratio.METHODS} We called the data a mixture if, "
                f"at the {self.alpha:g} level, the conditions' rank scores differed, the mixture "
                "was not rejected and the shift was, and the likelihood ratio favoured the mixture."
            ),
        )

    def _judge(self, times: Times, ranks: Points) -> tuple[pd.DataFrame, Floats]:
        mixture, shift = measure_bend(ranks), measure_bend(quantile_points(times))
        log_ratio, each = shift_ratio.log_ratios(mixture, shift)
        p_same, p_mixture = p_no_effect(ranks), mixture.p()
        p_shift = shift_ratio.p_shift(times, shift)
        possible = (p_mixture >= self.alpha) & (log_ratio > 0) & ~np.isnan(p_shift)
        p = np.where(possible, np.maximum(p_same, p_shift), 1)
        verdict = np.select([p < self.alpha, p_mixture < self.alpha], VERDICTS[:2], VERDICTS[2])
        columns = {
            "verdict": verdict,
            "n": mixture.participants,
            "log_ratio": log_ratio,
            "p_no_effect": p_same,
            "p_mixture": p_mixture,
            "p_shift": p_shift,
            "p": p,
        }
        return pd.DataFrame(columns), each

    def _reason(self, row: Any) -> str:
        same, mixture, shift = map(p_text, row[["p_no_effect", "p_mixture", "p_shift"]])
        if row["verdict"] == "mixture":
            return (
                f"Mixture. The conditions differ ({same}), a mixture of two distributions fits "
                f"them ({mixture}), and a gradual shift of one distribution does not ({shift})."
            )
        if row["verdict"] == "not mixture":
            other = (
                f"A gradual shift of one distribution does not fit either ({shift})."
                if row["p_shift"] < self.alpha
                else f"They are no more like a mixture than a gradual shift would be ({shift})."
            )
            other = "" if np.isnan(row["p_shift"]) else f" {other}"
            return (
                "Not mixture. The conditions are not mixtures of the same two distributions "
                f"({mixture}).{other}"
            )
        if not row["n"]:
            return "Inconclusive. No participant has three conditions."
        if row["p_no_effect"] >= self.alpha:
            return (
                f"Inconclusive. The conditions do not clearly differ ({same}), and conditions "
                "that are alike cannot show whether they are mixtures."
            )
        if np.isnan(row["p_shift"]):
            return (
                f"Inconclusive. The conditions differ ({same}) and a mixture fits them "
                f"({mixture}), but {shift_ratio.TOO_COARSE}."
            )
        rival = "is not ruled out" if row["p_shift"] >= self.alpha else "is at least as likely"
        return (
            f"Inconclusive. The conditions differ ({same}) and a mixture fits them ({mixture}), "
            f"but a gradual shift of one distribution {rival} ({shift}; log-likelihood ratio "
            f"{number_text(row['log_ratio'])}). Telling them apart takes more data, a larger "
            "effect, or a condition midway between the others."
        )


def p_no_effect(ranks: Points) -> Floats:
    """Do the conditions differ, in a way that participants share or in ways of their own?

    Both are Kruskal-Wallis tests on the two rank scores, whose variances are known to be 1.
    """
    totals = ranks.at * ranks.counts[..., None]
    trials = ranks.counts.sum(axis=-1)
    finite = np.maximum(trials - 1, 1) / np.maximum(trials, 1)
    information = (contrast_information(ranks.counts) / finite[..., None, None]).sum(axis=1)
    inverse = np.linalg.pinv(information, rcond=1e-10, hermitian=True)
    shared = (totals.sum(axis=1) * (inverse @ totals.sum(axis=1))).sum(axis=(-2, -1))
    own = np.vecdot((totals * ranks.at).sum(axis=(-2, -1)), finite)
    own_df = 2 * np.maximum((ranks.counts > 0).sum(axis=-1) - 1, 0).sum(axis=-1)
    shared_df = 2 * (ranks.counts.shape[-1] - 1)
    return either(scipy.special.chdtrc(shared_df, shared), scipy.special.chdtrc(own_df, own), 0.5)
