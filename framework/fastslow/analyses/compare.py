"""Fits models to one data set, and compares them."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

from fastslow.analyses.fitting import Fitting
from fastslow.analyses.inputs import DataLike, choose_kind, kinds_for, load_data, prepare
from fastslow.analyses.models import ModelLike, ModelsLike, find_models
from fastslow.analyses.options import DataOptions, Options, settings_of
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.base.options import Level, Seed
from fastslow.base.progress import working
from fastslow.core.components import Estimator, Test
from fastslow.core.fits import Fit, rank_fits
from fastslow.core.kinds import DataKind
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.results.result import Comparison
from fastslow.results.text import listing


@working("Comparing")
def compare(
    data: DataLike,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    alpha: Level = 0.05,
    seed: Seed = 0,
    registry: Registry | None = None,
    **options: Unpack[DataOptions],
) -> Comparison:
    """Compare models on a table, an item pair, a whole test or any other kind of data.

    Args:
        data: A file, a folder, a data frame, trials or prepared data.
        models: Model names or spec files. Default: those that suit the data.
        estimator: What fits them. Default: the usual one for the data.
        alpha: The significance level.
        seed: The seed of anything random.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of reading, scoring, the models, the estimator and the tests.

    Returns:
        The ranking in `table`, a `conclusion`, and what the kind of data adds to them.

    Example:
        >>> fs.compare(fs.example()).table[["model", "aic", "rank"]]
    """
    registry = registry or installed()
    check_between("alpha", alpha, 0, 1)
    check_count("seed", seed, least=0)
    given = Options(options)
    loaded, fitting, kind = _plan(data, models, estimator, given, registry)
    tests = [given.configure(test, alpha=alpha, seed=seed) for test in kind.tests]
    prepared = prepare(loaded, kind, given, "This comparison")
    if prepared.datasets != 1:
        raise FastSlowError(
            f"compare takes one data set, and these are {prepared.datasets:,}. Pick one, as with "
            "items=, or run a test or a survey on them all."
        )
    record = {name: value for test in tests for name, value in settings_of(test).items()}
    record = given.record | fitting.record(prepared) | record | {"alpha": alpha, "seed": seed}
    return compare_fits(kind, fitting.fit(prepared), tests, record, registry)


def compare_fits(
    kind: DataKind,
    fits: Sequence[Fit],
    tests: Sequence[Test],
    options: Mapping[str, Any],
    registry: Registry,
) -> Comparison:
    """Rank fits to one data set, run the tests, and let the kind of data word the result."""
    data, table = fits[0].data, rank_fits(fits)
    estimators = listing(dict.fromkeys(fit.estimator for fit in fits))
    methods = f"We fitted {listing(table['model'])} by the {estimators} estimator."
    plain = Comparison(
        title=kind.title,
        conclusion=ranking_text(table),
        table=table,
        methods=" ".join(filter(None, [methods, *dict.fromkeys(fit.methods for fit in fits)])),
        references=tuple(dict.fromkeys(work for fit in fits for work in fit.references)),
        options=options,
        ledger=data.ledger,
        versions=registry.versions(),
    )
    evidence = {test.name: test.run(data, fits) for test in tests}
    result = kind.report(plain, data, fits, evidence)
    for supplement in registry.call("supplements"):
        result = supplement.add(result, data, fits)
    return result


def ranking_text(table: pd.DataFrame) -> str:
    ranked = table.dropna(subset="rank").sort_values("rank")
    if len(ranked) < 2:
        return "There are no two fits to rank."
    best, second = ranked["model"].iloc[:2]
    lead = ranked["delta_aic"].iloc[1]
    return f"The {best} model has the lowest AIC, {lead:.1f} below the {second} model's."


@working("Fitting")
def fit(
    data: DataLike,
    model: ModelLike,
    *,
    estimator: str | Estimator | None = None,
    registry: Registry | None = None,
    **options: Unpack[DataOptions],
) -> Fit:
    """Fit one model, to one data set or a batch.

    Args:
        data: A file, a folder, a data frame, trials or prepared data.
        model: A model, its name or its spec file.
        estimator: What fits it. Default: the usual one for the data.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of reading, scoring, the model and the estimator.

    Returns:
        The fit, whose arrays have an entry for each data set.

    Example:
        >>> fs.fit(fs.example(), "mine.yaml").to_frame()  # doctest: +SKIP
    """
    given = Options(options)
    loaded, fitting, kind = _plan(data, [model], estimator, given, registry or installed())
    return fitting.fit(prepare(loaded, kind, given, "This fit"))[0]


def _plan(
    data: DataLike,
    models: ModelsLike,
    estimator: str | Estimator | None,
    options: Options,
    registry: Registry,
) -> tuple[Data, Fitting, DataKind]:
    chosen = find_models(models, registry)
    kinds = kinds_for(chosen, registry)
    loaded = load_data(data, options, registry, chosen)
    kind = choose_kind(loaded, kinds, options, estimator=estimator)
    return loaded, Fitting.plan(chosen, estimator, kind, options, registry, loaded), kind
