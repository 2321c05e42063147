"""What `fs.mixture` returns."""

import attrs
import pandas as pd

from fastslow.results.result import Drawer, Result
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.verdict_result import VerdictEvidence

MIXING = {"mixing": "estimate", "mixing_low": "low", "mixing_high": "high"}
SHOWN = ("verdict", "n", "log_ratio", "p_no_effect", "p_mixture", "p_accuracy", "p_shift")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MixtureResult(Result):
    """The verdict on an experiment, with the published fixed-point analysis beside it.

    Attributes:
        verdict: "mixture", "near mixture", "not mixture" or "inconclusive".
        log_ratio: The log-likelihood ratio of mixture against shift. Positive favours the mixture.
        weights: Each condition's weight, with an interval. Unless a condition is known to be
            pure, it runs from the fastest condition (0) to the slowest (1).
        participants: Each participant's own log-likelihood ratio.
        fixed_point: The published analysis.
        evidence: What the figures of the verdict show.
        trials: With `pure`, the trials as read, with the probability of each strategy.
    """

    identifier = "fastslow:MixtureResult"

    verdict: str
    log_ratio: float
    weights: pd.DataFrame
    participants: pd.DataFrame
    fixed_point: FixedPointEvidence
    evidence: VerdictEvidence | None = None
    trials: pd.DataFrame | None = None

    @property
    def mixing(self) -> pd.DataFrame:
        """One row: estimate, low and high, from 0 (a shift) to 1 (a mixture)."""
        return self.table.reindex(columns=list(MIXING)).rename(columns=MIXING)

    @property
    def crossings(self) -> pd.DataFrame:
        """Participants x pairs of conditions."""
        return self.fixed_point.crossings

    @property
    def anova(self) -> pd.DataFrame:
        return self.fixed_point.anova

    @property
    def sweep(self) -> pd.DataFrame:
        return self.fixed_point.sweep

    def sections(self) -> dict[str, pd.DataFrame]:
        sections = {
            "Verdict": self.table.filter(SHOWN).dropna(axis=1),
            "Mixing": self.mixing.dropna(),
        }
        if self.verdict != "not mixture":  # Weights of a mixture that misfits would mean nothing.
            absolute = self.options.get("pure") or len(self.weights) == 2
            sections["Weights" if absolute else "Relative weights"] = self.weights
        return sections | self.fixed_point.sections()

    def figures(self) -> dict[str, Drawer]:
        published = self.fixed_point.figures()
        own = self.evidence.figures() if self.evidence else {}
        return {"densities": published["densities"], **own, **published}
