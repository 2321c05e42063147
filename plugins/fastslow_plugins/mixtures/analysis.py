"""`fs.mixture`: the verdict, with the published fixed-point analysis beside it."""

from typing import Any, Literal, Unpack

import attrs
import pandas as pd

from fastslow.analyses.inputs import DataLike, load_data
from fastslow.analyses.options import Options
from fastslow.base.errors import DataError
from fastslow.base.options import Level, Positive, Seed
from fastslow.core.registry import Registry, installed
from fastslow.data.options import ReadOptions
from fastslow.data.trials import Trials
from fastslow.results.result import Drawer, Result
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.times import FEWEST_TRIALS, Times
from fastslow_plugins.mixtures.verdict import Verdict


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MixtureResult(Result):
    identifier = "fastslow:MixtureResult"

    #: "mixture", "not mixture" or "inconclusive". `conclusion` gives the reason.
    verdict: str
    #: The log-likelihood ratio of mixture against shift. Positive favours the mixture.
    log_ratio: float
    #: Each condition's weight, from the fastest condition (0) to the slowest (1).
    weights: pd.DataFrame
    #: Each participant's own log-likelihood ratio.
    participants: pd.DataFrame
    fixed_point: FixedPointEvidence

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
        verdict = ["verdict", "n", "log_ratio", "p_no_effect", "p_mixture", "p_shift"]
        # Weights of a mixture that does not fit would mean nothing.
        weights = {} if self.verdict == "not mixture" else {"Relative weights": self.weights}
        return {"Verdict": self.table[verdict], **weights, **self.fixed_point.sections()}

    def figures(self) -> dict[str, Drawer]:
        return self.fixed_point.figures()


def mixture(
    trials: DataLike,
    *,
    bandwidth: Positive | None = None,
    crossing: Literal["sign-change", "fp"] = "sign-change",
    correction: Literal["greenhouse-geisser", "none"] = "greenhouse-geisser",
    alpha: Level = 0.05,
    errors: Literal["drop", "keep"] = "drop",
    min_trials: int = FEWEST_TRIALS,
    seed: Seed = 0,
    registry: Registry | None = None,
    **reading: Unpack[ReadOptions],
) -> MixtureResult:
    """Do response times in three or more conditions mix two strategies?

    Args:
        trials: A file, a folder, a data frame, trials or times.
        bandwidth: The kernel's SD in the data's unit, for the fixed point. Default: from the data.
        crossing: How a crossing is found; fp is the R package's rule.
        correction: For sphericity, in the fixed-point ANOVA.
        alpha: The significance level.
        errors: What becomes of error trials.
        min_trials: The fewest trials in a usable condition.
        seed: The seed of anything random.
        registry: The plugins to use, in place of the installed ones.
        **reading: How a file or frame is read.

    Returns:
        The `verdict`, with the published fixed-point analysis beside it.

    Example:
        >>> fs.mixture(fs.simulate("shift", seed=1)).verdict
    """
    registry, given = registry or installed(), Options(reading)
    verdict_test = Verdict(alpha=alpha)
    fixed_point_test = FixedPoint(
        bandwidth=bandwidth, crossing=crossing, correction=correction, alpha=alpha, seed=seed
    )
    preparing: dict[str, Any] = {"errors": errors, "min_trials": min_trials}
    given.take(mixture.__kwdefaults__ or ())
    source = load_data(trials, given, registry)
    given.require_all_used()
    times = _as_times(source, preparing)
    verdict, fixed_point = verdict_test.run(times), fixed_point_test.run(times)
    assert isinstance(fixed_point, FixedPointEvidence)
    row = verdict.table.iloc[0]
    estimates = fixed_point.table[["fixed_point", "low", "high", "d_prime", "bandwidth", "bf10"]]
    notes = [*verdict.notes, *fixed_point.notes]
    if row["verdict"] == "mixture" and fixed_point.table["p"].iloc[0] < alpha:
        notes.append(
            "The fixed-point ANOVA finds that the crossings differ. The verdict does not rest on "
            "it: noisy crossings are biased, so it can reject too many true mixtures."
        )
    return MixtureResult(
        title=verdict.title,
        conclusion=verdict.conclusion,
        table=verdict.table.drop(columns="p").join(estimates),
        verdict=str(row["verdict"]),
        log_ratio=float(row["log_ratio"]),
        weights=verdict.details["Relative weights"],
        participants=verdict.details["Participants"],
        fixed_point=fixed_point,
        notes=tuple(notes),
        methods=f"{verdict.methods} {fixed_point.methods}",
        references=fixed_point.references,
        options={**given.record, **fixed_point.options, **preparing},
        ledger=times.ledger,
        versions=registry.versions(),
    )


def _as_times(source: Any, preparing: dict[str, Any]) -> Times:
    if isinstance(source, Trials):
        return Times.from_trials(source, **preparing)
    if not isinstance(source, Times):
        raise DataError(f"A mixture analysis needs response times, not {type(source).__name__}.")
    if source.datasets > 1:
        raise DataError(
            f"mixture analyses one data set, and this batch has {source.datasets:,}. "
            "Run the mixture-verdict test on it instead."
        )
    if preparing != {"errors": "drop", "min_trials": FEWEST_TRIALS}:
        return Times.from_trials(Trials(source.to_frame(), source.ledger), **preparing)
    return source
