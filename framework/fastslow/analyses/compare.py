"""Fits models to one data set, and compares them."""

from collections.abc import Sequence
from typing import Any

from fastslow import experiments, wholetests
from fastslow.analyses.inputs import (
    Fitting,
    ModelLike,
    ModelsLike,
    Options,
    find_models,
    kind_for,
    load_data,
    prepare,
)
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.core.components import Estimator, Model
from fastslow.core.fits import Fit
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data
from fastslow.results.result import Result
from fastslow_plugins.pairs.comparison import compare_table
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.whole_tests.responses import Responses


def compare(
    data: Any,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    alpha: float = 0.05,
    seed: int = 0,
    registry: Registry | None = None,
    **options: Any,
) -> Result:
    """Compare models on a pair table, a whole test or a response-time experiment.

    `data` is a table, trials, a data frame or a file; `items=(a, b)` picks one pair of a test.
    Further options go to whichever step has them: reading, scoring (`deadline`, `split`,
    `timeouts`), the models, the estimator, or on a table the choice of `p`.
    """
    registry = registry or installed()
    check_between("alpha", alpha, 0, 1)
    check_count("seed", seed, least=0)
    given = Options(options)
    loaded, fitting, kind = _plan(data, models, estimator, given, registry)
    p = given.take(["p"]).get("p", "auto") if kind is PairTables else None
    prepared = prepare(loaded, kind, given, "This comparison")
    if prepared.datasets != 1:
        raise FastSlowError(
            f"compare takes one data set, and these are {prepared.datasets:,}. Use survey for many "
            "tables, or pick a pair with items=."
        )
    record = given.record | fitting.record(prepared) | {"alpha": alpha, "seed": seed}
    fits = fitting.fit(prepared)
    if isinstance(prepared, PairTables):
        return compare_table(prepared, fits, registry, record | {"p": p})
    shared: Any = {"alpha": alpha, "seed": seed, "registry": registry, "options": record}
    if isinstance(prepared, Responses):
        return wholetests.compare_whole(prepared, fits, **shared)
    if isinstance(prepared, experiments.Times):
        return experiments.compare_times(prepared, fits, **shared)
    raise FastSlowError(f"compare has no report for {kind.__name__}. Use fit instead.")


def fit(
    data: Any,
    model: ModelLike,
    *,
    estimator: str | Estimator | None = None,
    registry: Registry | None = None,
    **options: Any,
) -> Fit:
    """Fit one model, to one data set or a batch. The options are those of `compare`."""
    given = Options(options)
    loaded, fitting, kind = _plan(data, [model], estimator, given, registry or installed())
    return fitting.fit(prepare(loaded, kind, given, "This fit"))[0]


def _plan(
    data: Any,
    models: ModelsLike,
    estimator: str | Estimator | None,
    options: Options,
    registry: Registry,
) -> tuple[Data, Fitting, type[Data]]:
    chosen = find_models(models, registry)
    loaded = load_data(data, options)
    kind = kind_for(loaded, _kinds(chosen, registry), options, whole=estimator is not None)
    return loaded, Fitting.plan(chosen, estimator, kind, options, registry), kind


def _kinds(models: Sequence[Model], registry: Registry) -> list[type[Data]]:
    """The kinds of data that all the models describe."""
    kinds = dict.fromkeys(kind for model in models or registry.models for kind in model.describes)
    shared = [kind for kind in kinds if all(kind in model.describes for model in models)]
    if not shared:
        names = ", ".join(model.name for model in models)
        raise FastSlowError(f"There is no kind of data that all of these describe: {names}.")
    return shared
