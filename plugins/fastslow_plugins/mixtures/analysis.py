"""`fs.mixture`: the verdict, with the published fixed-point analysis beside it."""

from typing import Any

import attrs
import pandas as pd

from fastslow.analyses.inputs import Options
from fastslow.base.errors import DataError, FastSlowError, PluginError, suggest
from fastslow.base.files import PathLike
from fastslow.core.registry import Registry, installed
from fastslow.data.trials import Trials
from fastslow.results.result import Drawer, Result
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.times import FEWEST_TRIALS, Times
lazy from fastslow.reading.trials import READ_OPTIONS, read_trials


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MixtureResult(Result):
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
    trials: Trials | Times | pd.DataFrame | PathLike,
    *,
    bandwidth: float | None = None,
    crossing: str = "sign-change",
    correction: str = "greenhouse-geisser",
    alpha: float = 0.05,
    errors: str = "drop",
    min_trials: int = FEWEST_TRIALS,
    seed: int = 0,
    registry: Registry | None = None,
    **reading: Any,
) -> MixtureResult:
    """Do response times in three or more conditions mix two strategies?

    `trials` may also be a file or a data frame, and then takes the options of `read_trials`.
    `bandwidth` (in the data's unit), `crossing` and `correction` belong to the fixed-point
    analysis; the verdict depends on none of them. Error trials are left out unless `errors` is
    "keep", and so is a participant's condition with fewer than `min_trials` trials.
    """
    registry = registry or installed()
    verdict_test = registry.test("mixture-verdict").with_options(alpha=alpha)
    fixed_point_test = registry.test("fixed-point").with_options(
        bandwidth=bandwidth, crossing=crossing, correction=correction, alpha=alpha, seed=seed
    )
    preparing = {"errors": errors, "min_trials": min_trials}
    times = _as_times(trials, preparing, reading)
    verdict, fixed_point = verdict_test.run(times), fixed_point_test.run(times)
    if not isinstance(fixed_point, FixedPointEvidence):
        raise PluginError("The test named fixed-point does not return FixedPointEvidence.")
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
        options={**Options(reading).record, **fixed_point.options, **preparing},
        ledger=times.ledger,
        versions=registry.versions(),
    )


def _as_times(source: Any, preparing: dict[str, Any], reading: dict[str, Any]) -> Times:

    for option in reading:
        if option not in READ_OPTIONS:
            known = [*mixture.__kwdefaults__, *READ_OPTIONS]  # type: ignore[misc]
            raise FastSlowError(f"mixture has no option {option!r}. {suggest(option, known)}")
        if isinstance(source, Trials | Times):
            raise FastSlowError(f"The trials are already read. Give {option}= to read_trials.")
    if not isinstance(source, Times):
        trials = source if isinstance(source, Trials) else read_trials(source, **reading)
        return Times.from_trials(trials, **preparing)
    if source.datasets > 1:
        raise DataError(
            f"mixture analyses one data set, and this batch has {source.datasets:,}. "
            "Run the mixture-verdict test on it instead."
        )
    if preparing != {"errors": "drop", "min_trials": FEWEST_TRIALS}:
        return Times.from_trials(Trials(source.to_frame(), source.ledger), **preparing)
    return source
