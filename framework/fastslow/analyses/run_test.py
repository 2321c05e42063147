"""Runs one test by name."""

from typing import Unpack

import attrs

from fastslow.analyses.fitting import Fitting
from fastslow.analyses.inputs import DataLike, choose_kind, kinds_for, load_data, prepare
from fastslow.analyses.models import ModelsLike, find_models
from fastslow.analyses.options import DataOptions, Options, settings_of
from fastslow.base.errors import FastSlowError
from fastslow.base.progress import working
from fastslow.core.components import Estimator, Test
from fastslow.core.registry import Registry, installed
from fastslow.results.result import Evidence


@working("Testing")
def run_test(
    test: str | Test,
    data: DataLike,
    models: ModelsLike = None,
    *,
    estimator: str | Estimator | None = None,
    registry: Registry | None = None,
    **options: Unpack[DataOptions],
) -> Evidence:
    """Run a test, after fitting the models if it needs them.

    Args:
        test: A test, or its name.
        data: A file, a folder, a data frame, trials or prepared data.
        models: Model names or spec files. Default: those that suit the data.
        estimator: What fits them. Default: the usual one for the data.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of the test, reading, scoring, the models and the estimator.

    Returns:
        Evidence, whose table has a `p` column.

    Example:
        >>> fs.run_test(MyTest(), fs.example()).table["p"]  # doctest: +SKIP
    """
    registry = registry or installed()
    given, namesakes = Options(options), find_tests(test, registry)
    if not namesakes[0].needs_fits and (models or estimator):
        raise FastSlowError(f"The {namesakes[0].name} test takes no models and no estimator.")
    # A test that draws nothing at random has no use for a seed, and is not harmed by one.
    given.take(["seed"])
    found = find_models(models, registry)
    kinds = kinds_for(found, registry, [data for one in namesakes for data in one.accepts])
    loaded = load_data(data, given, registry, found)
    kind = choose_kind(loaded, kinds, given, estimator=estimator)
    chosen = given.configure(next(one for one in namesakes if kind.is_among(one.accepts)))
    fitting = Fitting()
    if chosen.needs_fits:
        fitting = Fitting.plan(found, estimator, kind, given, registry, loaded)
    prepared = prepare(loaded, kind, given, f"The {chosen.name} test")
    evidence = chosen.run(prepared, fitting.fit(prepared))
    record = {"test": chosen.name} | settings_of(chosen) | given.record | fitting.record(prepared)
    return attrs.evolve(
        evidence,
        ledger=evidence.ledger or prepared.ledger,
        options=record | {**evidence.options},
        versions=registry.versions(),
    )


def find_tests(test: str | Test, registry: Registry) -> list[Test]:
    """The test, or those of this name, which each accept other data."""
    return registry.named("test", test) if isinstance(test, str) else [test]
