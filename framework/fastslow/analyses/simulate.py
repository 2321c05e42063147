"""Simulates data from a model or from a fit."""

import secrets
from typing import Any, Unpack

import attrs
import numpy as np

from fastslow.analyses.compare import fit
from fastslow.analyses.inputs import DataLike
from fastslow.analyses.models import ModelLike, find_model
from fastslow.analyses.options import DesignOptions, Options
from fastslow.base.errors import FastSlowError, check_choice, check_count, check_options
from fastslow.base.options import Seed, options_of
from fastslow.base.progress import working
from fastslow.core.fits import Fit
from fastslow.core.kinds import DataKind
from fastslow.core.model import Model
from fastslow.core.registry import Registry, installed
from fastslow.data.batch import Data, Scenario

MAX_REPLICATES = 10_000_000


def designs_of(model: Model, registry: Registry) -> dict[str, tuple[type[Scenario], DataKind]]:
    """The designs that suit a model, the usual one first, each with its kind of data."""
    found = [(one, kind) for kind in registry.kinds_among(model.describes) for one in kind.designs]
    return {one.name: (one, kind) for one, kind in sorted(found, key=lambda d: not d[0].usual)}


def choose_design(
    model: Model, design: str | None, registry: Registry
) -> tuple[type[Scenario], DataKind]:
    if not (designs := designs_of(model, registry)):
        raise FastSlowError(f"No kind of data that {model.name} describes has any `designs`.")
    return designs[
        check_choice(f"For {model.name}, design", design or next(iter(designs)), designs)
    ]


def make_scenario(kind: type[Scenario], model: Model, settings: dict[str, Any]) -> Scenario:
    """A setting that is named after one of a spec's parameters gives its true values."""
    known = options_of(kind)
    parameters = model.parameter_names() if "values" in known else ()
    check_options(settings, (*known, *parameters))
    own = {name: value for name, value in settings.items() if name in known}
    if values := {name: value for name, value in settings.items() if name not in known}:
        own["values"] = {**own.get("values", {}), **values}
    return kind(**own)


def fresh_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else check_count("seed", seed, least=0)


@working("Simulating")
def simulate(
    model: ModelLike | Fit,
    design: str | None = None,
    *,
    like: DataLike = None,
    replicates: int = 1,
    seed: Seed | None = None,
    registry: Registry | None = None,
    **options: Unpack[DesignOptions],
) -> Data:
    """Simulate data from a model, a spec file or a fit.

    Args:
        model: The true model, or a fit to simulate from on the design of its data.
        design: What to simulate, such as a test or an experiment. Default: the model's usual one.
        like: Fit the model to these data, and simulate from that fit.
        replicates: The number of data sets.
        seed: The seed. Default: a fresh one.
        registry: The plugins to use, in place of the installed ones.
        **options: The design's sizes and true values.

    Returns:
        Data that every analysis takes. Their `seed` repeats them.

    Example:
        >>> fs.simulate("mine.yaml", persons=500, seed=1).to_frame()  # doctest: +SKIP
    """
    registry = registry or installed()
    seed = fresh_seed(seed)
    rng = np.random.default_rng(seed)
    check_count("replicates", replicates, most=MAX_REPLICATES)
    if like is not None and not isinstance(model, Fit):
        fitting: Any = options
        model, options = fit(like, model, registry=registry, **fitting), {}
    if isinstance(model, Fit):
        check_options([*options, *(["design"] if design else [])], ["replicates", "seed"])
        name, data = f"the fit of {model.model.name}", model.simulate(rng, replicates)
    else:
        given = Options(options)
        truth = find_model(model, registry)
        kind = choose_design(truth, design, registry)[0]
        settings = given.take(options_of(kind))
        truth = given.configure(truth)
        scenario = make_scenario(kind, truth, settings | given.rest())
        name, data = truth.name, truth.simulate(scenario, rng, replicates)
    ledger = attrs.evolve(data.ledger, seed=seed).noting(f"Simulated from {name} with seed {seed}.")
    return attrs.evolve(data, ledger=ledger)  # type: ignore[misc]
