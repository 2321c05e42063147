"""`fs.mixture`: the verdict, with the published fixed-point analysis beside it."""

import functools
from typing import Any, Literal, Unpack

import attrs
import numpy as np
import pandas as pd

from fastslow.analyses.inputs import DataLike, load_data
from fastslow.analyses.options import Options, as_plain
from fastslow.base.errors import DataError
from fastslow.base.options import Label, Level, Positive, Seed, Several, options_of
from fastslow.base.progress import working
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.data.labels import label_list
from fastslow.data.options import ReadOptions
from fastslow.data.trials import Trials
from fastslow_plugins.mixtures.estimator import MaximumLikelihood
from fastslow_plugins.mixtures.fixed_point import FixedPoint
from fastslow_plugins.mixtures.levels import MixtureLevels, by_level
from fastslow_plugins.mixtures.mixture_result import MixtureResult
from fastslow_plugins.mixtures.models import Mixture
from fastslow_plugins.mixtures.preparing import FEWEST_TRIALS
from fastslow_plugins.mixtures.times import Times
from fastslow_plugins.mixtures.verdict import Verdict

PREPARING = {"errors": "drop", "min_trials": FEWEST_TRIALS}
ESTIMATES = ["fixed_point", "low", "high", "d_prime", "bandwidth", "bf10"]


@working("Testing")
def mixture(
    trials: DataLike,
    *,
    by: Several[Label] | None = None,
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
) -> MixtureResult | MixtureLevels:
    """Do response times in two or more conditions mix two strategies?

    Args:
        trials: A file, a folder, a data frame, trials or times.
        by: A column, or several, at each level of which to give a verdict.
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
        The `verdict`, with the published fixed-point analysis beside it. With `by`, a row for each
        level, and the whole results in `levels`.

    Example:
        >>> fs.mixture(fs.simulate("shift", seed=1)).verdict
    """
    registry, factors = registry or installed(), () if by is None else label_list(by)
    verdict = Verdict(alpha=alpha, pure=pure)
    fixed_point = FixedPoint(
        bandwidth=bandwidth, crossing=crossing, correction=correction, alpha=alpha, seed=seed
    )
    preparing = {"errors": errors, "min_trials": min_trials}
    preparing |= {} if bins is None else {"bins": bins}
    if factors and not isinstance(trials, Data):
        reading["keep"] = tuple(dict.fromkeys(label_list(reading.get("keep") or ()) + factors))
    given = Options(reading)
    given.take(options_of(mixture))
    source = load_data(trials, given, registry)
    given.require_all_used()
    if not isinstance(source, Trials | Times):
        raise DataError(f"A mixture analysis needs response times, not {type(source).__name__}.")
    if source.datasets > 1:
        raise DataError(
            f"mixture analyses one data set, and this batch has {source.datasets:,}. "
            "Run the mixture-verdict test on it instead."
        )
    options = given.record | attrs.asdict(fixed_point) | preparing
    options |= {} if pure is None else {"pure": as_plain(verdict.pure)}
    record = {"options": options, "versions": registry.versions()}
    analyse = functools.partial(_analyse, verdict, fixed_point, preparing, record)
    if not factors:
        return analyse(source)
    return by_level(source.to_trials() if isinstance(source, Times) else source, factors, analyse)


def _analyse(
    verdict_test: Verdict,
    fixed_point_test: FixedPoint,
    preparing: dict[str, Any],
    record: dict[str, Any],
    source: Trials | Times,
) -> MixtureResult:
    if isinstance(source, Times) and preparing != PREPARING:
        source = source.to_trials()
    times = source if isinstance(source, Times) else Times.from_trials(source, **preparing)
    times = times.without_empty_conditions()
    verdict, fixed_point = verdict_test.evidence(times), fixed_point_test.evidence(times)
    row, crossings = _only_row(verdict.table), _only_row(fixed_point.table)
    del row["p"]
    row |= {name: crossings[name] for name in ESTIMATES}
    said, alpha = row["verdict"], verdict_test.alpha
    notes, references = [*verdict.notes, *fixed_point.notes], verdict.references
    if said in ("mixture", "near mixture") and crossings["p"] < alpha:
        notes.append(
            "The fixed-point ANOVA finds that the crossings differ. The verdict does not rest on "
            "it: noisy crossings are biased, so it can reject too many true mixtures."
        )
    fields: dict[str, Any] = {"weights": verdict.weights}
    methods = f"{verdict.methods} {fixed_point.methods}"
    if pure := label_list(verdict_test.pure or ()):
        fit = MaximumLikelihood().fit(Mixture(pure=pure), times)
        fields["trials"] = fit.trials()
        methods += f" For each trial's strategy we fitted the mixture. {MaximumLikelihood.methods}"
        references += MaximumLikelihood.references
        if len(pure) == 1 and len(times.conditions) > 2:
            fields["weights"] = fit.mean_weights(alpha)
            notes.append(
                "With one pure condition, the weights rest on a family of distributions "
                f"({fit.to_frame()['family'].item()}). With two, they need none."
            )
    return MixtureResult(
        title=verdict.title,
        conclusion=verdict.conclusion,
        paragraph=f"{verdict.paragraph} {fixed_point.paragraph}".strip(),
        table=pd.DataFrame({name: np.array([row[name]]) for name in row}, copy=False),
        verdict=str(said),
        log_ratio=row["log_ratio"],
        participants=verdict.details["Participants"],
        fixed_point=fixed_point,
        evidence=verdict,
        notes=tuple(notes),
        methods=methods,
        references=(*references, *fixed_point.references),
        ledger=times.ledger,
        **fields,
        **record,
    )


def _only_row(table: pd.DataFrame) -> dict[str, Any]:
    return dict(zip(table.columns.tolist(), table.to_numpy(object)[0], strict=True))
