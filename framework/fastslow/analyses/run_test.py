"""Runs one test by name."""

from typing import Any

import attrs

from fastslow.analyses.inputs import (
    Fitting,
    ModelsLike,
    Options,
    find_models,
    kind_for,
    load_data,
    prepare,
)
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Estimator, Test
from fastslow.core.registry import Registry, installed
from fastslow.results.result import Evidence


def run_test(
    test: str | Test,
    data: Any,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    registry: Registry | None = None,
    **options: Any,
) -> Evidence:
    """Run a test, after fitting the models if it needs them.

    Options go to whichever step has them: the test, reading, scoring, the models or the estimator.
    """
    registry = registry or installed()
    given = Options(options)
    chosen = given.configure(registry.test(test) if isinstance(test, str) else test)
    if not chosen.needs_fits and (models or estimator):
        raise FastSlowError(f"The {chosen.name} test takes no models and no estimator.")
    # A test that draws nothing at random has no use for a seed, and is not harmed by one.
    given.take(["seed"])
    loaded = load_data(data, given)
    kind = kind_for(loaded, chosen.accepts, given, whole=estimator is not None)
    fitting = Fitting([], [])
    if chosen.needs_fits:
        fitting = Fitting.plan(find_models(models, registry), estimator, kind, given, registry)
    prepared = prepare(loaded, kind, given, f"The {chosen.name} test")
    evidence = chosen.run(prepared, fitting.fit(prepared))
    own = Options({name: getattr(chosen, name, None) for name in chosen.option_names()})
    record = {"test": chosen.name} | own.record | given.record
    return attrs.evolve(
        evidence,
        ledger=evidence.ledger or prepared.ledger,
        options=record
        | (fitting.record(prepared) if fitting.models else {})
        | {**evidence.options},
        versions=registry.versions(),
    )


def errors(data: Any, **options: Any) -> Evidence:
    """Compare the wrong answers that are given fast with those given slowly.

    `items` picks the items, and `top` is the number of answers that are kept apart.
    """
    return run_test("error-types", data, **options)
