"""How often each test rejects, and each model or verdict wins, on a grid of designs."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fastslow.analyses.inputs import Fitting, ModelsLike, Options, find_models
from fastslow.analyses.power_counts import Batch, Count
from fastslow.analyses.power_result import Power, smallest_designs, split_settings
from fastslow.analyses.simulate import (
    MAX_REPLICATES,
    choose_design,
    designs_of,
    make_scenario,
    scenario_options,
)
from fastslow.base.errors import FastSlowError, check_between, check_choice, check_count
from fastslow.base.parallel import parallel_map
from fastslow.cluster.session import using
from fastslow.core.components import Estimator, Test
from fastslow.core.registry import Registry, installed
from fastslow.data.trials import Trials
from fastslow.results.text import listing

DEFAULT_TESTS = {
    "pair": ("pearson",),
    "log": ("pearson",),
    "test": ("likelihood-ratio", "equal-abilities"),
    "experiment": ("mixture-verdict", "fixed-point"),
}
MAX_DESIGNS = 1000


def power(
    truths: ModelsLike,
    design: str | None = None,
    *,
    tests: Iterable[str | Test] | str | Test | None = None,
    models: ModelsLike = None,
    estimator: str | Estimator | None = None,
    replicates: int = 200,
    alpha: float = 0.05,
    target: float = 0.8,
    seed: int = 0,
    scheduler: Any = None,
    registry: Registry | None = None,
    **options: Any,
) -> Power:
    """Simulate each true model on each design, and analyse the replicates as real data.

    The options are those of `simulate`, where a list of values makes an axis of the grid, and
    those of scoring, the tests and the estimator. `models` are the models that are fitted.
    """
    registry = registry or installed()
    check_count("replicates", replicates, most=MAX_REPLICATES)
    check_count("seed", seed, least=0)
    check_between("alpha", alpha, 0, 1)
    check_between("target", target, 0, 1)
    true_models = find_models(truths, registry)
    if not true_models:
        raise FastSlowError("Name at least one true model.")
    design = choose_design(true_models[0], design)
    for truth in true_models:
        check_choice(f"For {truth.name}, design", design, designs_of(truth))
    scenario_kind, kind = designs_of(true_models[0])[design]

    given = Options(options)
    defaults = scenario_options(scenario_kind)
    settings = given.take(defaults)
    named = [tests] if isinstance(tests, str | Test) else list(tests or DEFAULT_TESTS[design])
    chosen = [registry.test(test) if isinstance(test, str) else test for test in named]
    chosen = [given.configure(test, alpha=alpha) for test in chosen]
    for test in chosen:
        if not issubclass(kind, test.accepts):
            raise FastSlowError(
                f"The {test.name} test does not take the data of a {design} design."
            )
    fitting = Fitting([], [])
    if models or any(test.needs_fits for test in chosen):
        fitting = Fitting.plan(find_models(models, registry), estimator, kind, given, registry)
    preparation = given.rest() if scenario_kind.gives is Trials else {}
    given.require_all_used()

    axes = {name: list(v) for name, v in settings.items() if _is_axis(v, defaults[name])}
    check_count("The number of designs", math.prod(map(len, axes.values())), most=MAX_DESIGNS)
    labels, batches = [], []
    for number, truth in enumerate(true_models):
        for place, values in enumerate(itertools.product(*axes.values())):
            point = dict(zip(axes, values, strict=True))
            scenario = make_scenario(scenario_kind, truth, settings | point)
            deadline = {"deadline": scenario.deadline} if hasattr(scenario, "deadline") else {}
            for start in range(0, replicates, scenario.batch_size):
                labels.append({"truth": truth.name} | {k: _label(v) for k, v in point.items()})
                batches.append(
                    Batch(
                        truth=truth,
                        scenario=scenario,
                        replicates=min(scenario.batch_size, replicates - start),
                        seed=(seed, number, place, start),
                        kind=kind,
                        preparation=deadline | preparation,
                        fitting=fitting,
                        tests=chosen,
                        alpha=alpha,
                    )
                )
    with using(scheduler, registry):
        counts = parallel_map(Batch.count, batches, "Replicates")

    table = _rates(labels, counts, replicates, pooled=design == "log")
    chosen_names = {
        "truths": tuple(model.name for model in true_models),
        "tests": tuple(test.name for test in chosen),
        "design": design,
    }
    settled = {"replicates": replicates, "alpha": alpha, "target": target, "seed": seed}
    return Power(
        title=f"Power on the {design} design ({replicates:,} replicates each)",
        conclusion=_conclusion(table, tuple(axes), target),
        table=table,
        varied=tuple(axes),
        notes=(
            "A rejection of the true model, or of one that contains it, is a false alarm.",
            "A replicate that a test cannot answer counts as no rejection.",
        ),
        methods=(
            f"{replicates:,} data sets were simulated from {listing(m.name for m in true_models)} "
            f"for each design (seed {seed}), and analysed with {listing(t.name for t in chosen)} "
            f"at the {alpha:g} level."
        ),
        options=given.record | chosen_names | settled,
        versions=registry.versions(),
    )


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


def _conclusion(table: pd.DataFrame, varied: tuple[str, ...], target: float) -> str:
    sizes, others = split_settings(varied)
    tests = table[~table["test"].isin(["aic", "bic"])]
    reached = smallest_designs(tests, varied, target)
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
