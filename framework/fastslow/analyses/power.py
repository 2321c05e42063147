"""How often each test rejects, and each model or verdict wins, on a grid of designs."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from fastslow.analyses.fitting import Fitting
from fastslow.analyses.inputs import preparing_options
from fastslow.analyses.models import ModelsLike, find_models
from fastslow.analyses.options import DesignOptions, Options
from fastslow.analyses.power_counts import Batch, Count
from fastslow.analyses.power_result import Power, smallest_designs, split_settings
from fastslow.analyses.run_test import find_tests
from fastslow.analyses.simulate import (
    MAX_REPLICATES,
    choose_design,
    make_scenario,
)
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.base.options import Level, Seed, Several, options_of
from fastslow.base.parallel import parallel_map
from fastslow.cluster.session import Scheduler, using
from fastslow.core.components import Estimator, Test
from fastslow.core.kinds import DataKind
from fastslow.core.registry import Registry, installed
from fastslow.data.trials import Trials
from fastslow.results.text import listing

MAX_DESIGNS = 1000


def power(
    truths: ModelsLike,
    design: str | None = None,
    *,
    tests: Several[str | Test] | None = None,
    models: ModelsLike = None,
    estimator: str | Estimator | None = None,
    replicates: int = 200,
    alpha: Level = 0.05,
    target: Level = 0.8,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    registry: Registry | None = None,
    **options: Unpack[DesignOptions],
) -> Power:
    """Simulate each true model on each design, and analyse the replicates as real data.

    A list of values for a setting, such as persons 100,200,400, makes an axis of the grid.

    Args:
        truths: The true models.
        design: What to simulate. Default: the models' usual design.
        tests: The tests to run. Default: the usual ones for the design.
        models: The models to fit. Default: those that suit the data.
        estimator: What fits them.
        replicates: The data sets for each truth and design.
        alpha: The significance level.
        target: The wanted power.
        seed: The seed.
        scheduler: A Dask scheduler.
        registry: The plugins to use, in place of the installed ones.
        **options: Those of `simulate`, scoring, the tests and the estimator.

    Returns:
        A row for each truth, design, test and outcome, with its `rate`.

    Example:
        >>> fs.power("mine.yaml", persons=[200, 800]).smallest(0.8)  # doctest: +SKIP
    """
    registry = registry or installed()
    check_count("replicates", replicates, most=MAX_REPLICATES)
    check_count("seed", seed, least=0)
    check_between("alpha", alpha, 0, 1)
    check_between("target", target, 0, 1)
    true_models = find_models(truths, registry)
    if not true_models:
        raise FastSlowError("Name at least one true model.")
    scenario_kind, kind = choose_design(true_models[0], design, registry)
    design = scenario_kind.name
    for truth in true_models:
        choose_design(truth, design, registry)
    given = Options(options)
    defaults = {name: option.default for name, option in options_of(scenario_kind).items()}
    settings = given.take(defaults)
    named = [tests] if isinstance(tests, str | Test) else list(tests or ())
    chosen = [
        given.configure(_test_for(kind, design, test, registry), alpha=alpha)
        for test in named or kind.power_tests or kind.tests
    ]
    fitting = Fitting()
    if models or not chosen or any(test.needs_fits for test in chosen):
        fitting = Fitting.plan(find_models(models, registry), estimator, kind, given, registry)
    preparation = preparing_options(kind, given) if scenario_kind.gives is Trials else {}
    preparation = {name: value for name, value in preparation.items() if name not in defaults}
    given.require_all_used()

    axes = {name: list(v) for name, v in settings.items() if _is_axis(v, defaults[name])}
    check_count("The number of designs", math.prod(map(len, axes.values())), most=MAX_DESIGNS)
    labels, batches = [], []
    for number, truth in enumerate(true_models):
        for place, values in enumerate(itertools.product(*axes.values())):
            point = dict(zip(axes, values, strict=True))
            scenario = make_scenario(scenario_kind, truth, settings | point)
            for start in range(0, replicates, scenario.batch_size):
                labels.append({"truth": truth.name} | {k: _label(v) for k, v in point.items()})
                batches.append(
                    Batch(
                        truth=truth,
                        scenario=scenario,
                        replicates=min(scenario.batch_size, replicates - start),
                        seed=(seed, number, place, start),
                        kind=kind.data,
                        preparation=scenario.preparation() | preparation,
                        fitting=fitting,
                        tests=chosen,
                        alpha=alpha,
                    )
                )
    with using(scheduler, registry):
        counts = parallel_map(Batch.count, batches, "Replicates")

    table = _rates(labels, counts, replicates, scenario_kind.pooled)
    chosen_names = {
        "truths": tuple(model.name for model in true_models),
        "tests": tuple(test.name for test in chosen),
        "design": design,
    }
    settled = {"replicates": replicates, "alpha": alpha, "target": target, "seed": seed}
    return Power(
        title=f"Power on the {design} design ({replicates:,} replicates each)",
        conclusion=_conclusion(table, *split_settings(axes, scenario_kind.sizes), target),
        table=table,
        varied=tuple(axes),
        sizes=scenario_kind.sizes,
        notes=(
            "A rejection of the true model, or of one that contains it, is a false alarm.",
            "A replicate that a test cannot answer counts as no rejection.",
        ),
        methods=(
            f"{replicates:,} data sets were simulated from {listing(m.name for m in true_models)} "
            f"for each design (seed {seed}), and analysed with "
            f"{listing(t.name for t in chosen) or 'AIC and BIC'} "
            f"at the {alpha:g} level."
        ),
        options=given.record | chosen_names | settled,
        versions=registry.versions(),
    )


def _test_for(kind: DataKind, design: str, test: str | Test, registry: Registry) -> Test:
    for found in find_tests(test, registry):
        if kind.is_among(found.accepts):
            return found
    raise FastSlowError(f"The {found.name} test does not take the data of a {design} design.")


def _is_axis(value: Any, default: Any) -> bool:
    """A list is an axis, unless the setting is itself a list, as the weights are."""
    if not isinstance(value, list | tuple | range | np.ndarray):
        return False
    return not isinstance(default, tuple) or all(np.ndim(item) for item in value)


def _label(value: Any) -> Any:
    """A setting as one cell of the table."""
    if isinstance(value, Mapping):
        return str(value)
    return " ".join(map(str, value)) if np.ndim(value) else value


def _rates(
    labels: Sequence[dict[str, Any]], counts: Sequence[list[Count]], replicates: int, pooled: bool
) -> pd.DataFrame:
    """`pooled` replicates hold many tables each, and give the share of their tested tables."""
    rows = pd.DataFrame(
        {**label, "test": test, "outcome": outcome, "count": count, "answered": answered}
        for label, found in zip(labels, counts, strict=True)
        for test, outcome, count, answered in found
    )
    if rows.empty:
        raise FastSlowError("These tests give no outcome for these models.")
    keys = [*labels[0], "test", "outcome"]
    table = rows.groupby(keys, sort=False, as_index=False).sum().assign(replicates=replicates)
    table["rate"] = table["count"] / replicates
    # Half a count either way, so that a rate of 0 or 1 does not claim to be exact.
    smoothed = (table["count"] + 0.5) / (replicates + 1)
    table["error"] = (smoothed * (1 - smoothed) / replicates) ** 0.5
    if pooled:
        rows["share"] = rows["count"] / rows["answered"]
        shares = rows.groupby(keys, sort=False)["share"]
        table["rate"], table["error"] = shares.mean().to_numpy(), shares.sem().to_numpy()
    return table


def _conclusion(table: pd.DataFrame, sizes: list[str], others: list[str], target: float) -> str:
    criteria = table["test"].isin(["aic", "bic"])
    tests = table if criteria.all() else table[~criteria]
    reached = smallest_designs(tests, sizes, others, target)
    sentences = []
    for (truth, *values), _ in tests.groupby(["truth", *others], sort=False):
        setting = dict(zip(["truth", *others], [truth, *values], strict=True))
        own = reached[(reached[list(setting)] == pd.Series(setting)).all(axis=1)]
        findings = [
            f"{row['test']} {row['outcome']}"
            + (f" (from {', '.join(f'{row[size]} {size}' for size in sizes)})" if sizes else "")
            for _, row in own.iterrows()
        ]
        when = listing([f"{truth} is true", *(f"{name} is {setting[name]}" for name in others)])
        sentences.append(
            f"When {when}, in at least {target:.0%} of replicates: {'; '.join(findings)}."
            if findings
            else f"When {when}, no test gives one outcome in {target:.0%} of replicates."
        )
    return " ".join(sentences[:8])
