"""Simulates data from a model or from a fit."""

import secrets
from typing import Any

import attrs
import numpy as np

from fastslow import experiments
from fastslow.analyses.compare import fit
from fastslow.analyses.inputs import ModelLike, Options, find_model
from fastslow.base.errors import check_choice, check_count, check_options
from fastslow.core.components import Model
from fastslow.core.fits import Fit
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data, Scenario
from fastslow_plugins.pairs.tables import PairTables
from fastslow_plugins.split_models.scenarios import LogScenario, PairScenario, WholeTestScenario
from fastslow_plugins.whole_tests.responses import Responses

MAX_REPLICATES = 10_000_000


def designs_of(model: Model) -> dict[str, tuple[type[Scenario], type[Data]]]:
    """The designs that suit a model, each with the kind of data that it is analysed as."""
    designs: dict[str, tuple[type[Scenario], type[Data]]] = {
        "test": (WholeTestScenario, Responses),
        "pair": (PairScenario, PairTables),
        "log": (LogScenario, PairTables),
        "experiment": (experiments.ExperimentScenario, experiments.Times),
    }
    return {name: design for name, design in designs.items() if design[1] in model.describes}


def choose_design(model: Model, design: str | None) -> str:
    designs = designs_of(model)
    return check_choice(f"For {model.name}, design", design or next(iter(designs), None), designs)


def scenario_options(kind: type[Scenario]) -> dict[str, Any]:
    """Each option of a scenario, with its default."""
    return {field.alias: field.default for field in attrs.fields(kind)}  # type: ignore[arg-type]


def make_scenario(kind: type[Scenario], model: Model, settings: dict[str, Any]) -> Scenario:
    """A setting that is named after one of a spec's parameters gives its true values."""
    known = scenario_options(kind)
    spec = getattr(model, "spec", None)
    parameters = (*spec.person, *spec.item) if spec and "values" in known else ()
    check_options(settings, (*known, *parameters))
    own = {name: value for name, value in settings.items() if name in known}
    if values := {name: value for name, value in settings.items() if name not in known}:
        own["values"] = {**own.get("values", {}), **values}
    return kind(**own)


def fresh_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else check_count("seed", seed, least=0)


def simulate(
    model: ModelLike | Fit,
    design: str | None = None,
    *,
    like: Any = None,
    replicates: int = 1,
    seed: int | None = None,
    registry: Registry | None = None,
    **options: Any,
) -> Data:
    """Simulate a "test", "pair", "log" or "experiment". The options set its sizes and true values.

    Given a fit, or data to fit as `like`, it simulates from the estimates on that design.
    The data's `seed` repeats them.
    """
    registry = registry or installed()
    seed = fresh_seed(seed)
    rng = np.random.default_rng(seed)
    check_count("replicates", replicates, most=MAX_REPLICATES)
    if like is not None and not isinstance(model, Fit):
        model, options = fit(like, model, registry=registry, **options), {}
    if isinstance(model, Fit):
        check_options([*options, *(["design"] if design else [])], ["replicates", "seed"])
        name, data = f"the fit of {model.model.name}", model.simulate(rng, replicates)
    else:
        given = Options(options)
        truth = find_model(model, registry)
        kind = designs_of(truth)[choose_design(truth, design)][0]
        settings = given.take(scenario_options(kind))
        truth = given.configure(truth)
        scenario = make_scenario(kind, truth, settings | given.rest())
        name, data = truth.name, truth.simulate(scenario, rng, replicates)
    ledger = attrs.evolve(data.ledger, seed=seed).noting(f"Simulated from {name} with seed {seed}.")
    return attrs.evolve(data, ledger=ledger)  # type: ignore[misc]
