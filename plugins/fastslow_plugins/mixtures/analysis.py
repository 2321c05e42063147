"""`fs.mixture`: the verdict, with the published fixed-point analysis beside it."""

from typing import Any, Literal, Unpack

from fastslow.analyses.inputs import DataLike, load_data
from fastslow.analyses.options import Options
from fastslow.base.errors import DataError
from fastslow.base.options import Label, Level, Positive, Seed, Several
from fastslow.core.registry import Registry, installed
from fastslow.data.options import ReadOptions
from fastslow.data.trials import Trials
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.fixed_point_result import FixedPointEvidence
from fastslow_plugins.mixtures.mixture_result import MixtureResult
from fastslow_plugins.mixtures.preparing import FEWEST_TRIALS
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.verdict import Verdict
from fastslow_plugins.mixtures.verdict_result import VerdictEvidence


def mixture(
    trials: DataLike,
    *,
    bins: int | None = None,
    pure: Several[Label] | None = None,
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
    """Do response times in two or more conditions mix two strategies?

    Args:
        trials: A file, a folder, a data frame, trials or times.
        bins: Cut a numeric condition into this many bins, with equal shares of each
            participant's trials.
        pure: One or two conditions that use a single strategy. Of two conditions, the control.
        bandwidth: The kernel's SD in the data's unit, for the fixed point. Default: from the data.
        crossing: How a crossing is found; fp is the R package's rule.
        correction: For sphericity, in the fixed-point ANOVA.
        alpha: The significance level.
        errors: What becomes of the times of errors. Error rates are evidence either way.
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
    verdict_test = Verdict(alpha=alpha, pure=pure)
    fixed_point_test = FixedPoint(
        bandwidth=bandwidth, crossing=crossing, correction=correction, alpha=alpha, seed=seed
    )
    preparing: dict[str, Any] = {"errors": errors, "min_trials": min_trials}
    preparing |= {} if bins is None else {"bins": bins}
    given.take(mixture.__kwdefaults__ or ())
    source = load_data(trials, given, registry)
    given.require_all_used()
    times = _as_times(source, preparing)
    verdict, fixed_point = verdict_test.run(times), fixed_point_test.run(times)
    assert isinstance(verdict, VerdictEvidence)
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
        paragraph=f"{verdict.paragraph} {fixed_point.paragraph}".strip(),
        evidence=verdict,
        table=verdict.table.drop(columns="p").join(estimates),
        verdict=str(row["verdict"]),
        log_ratio=float(row["log_ratio"]),
        weights=verdict.weights,
        participants=verdict.details["Participants"],
        fixed_point=fixed_point,
        notes=tuple(notes),
        methods=f"{verdict.methods} {fixed_point.methods}",
        references=(*verdict.references, *fixed_point.references),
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
        return Times.from_trials(source.to_trials(), **preparing)
    return source
