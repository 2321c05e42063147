"""Makes the models of split specs that are more than plain trees, and checks them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
lazy import sympy

from fastslow.core.components import Check, Checker, Compiler
from fastslow.core.model import Component
from fastslow.core.registry import Registry
from fastslow.data.batch import Data
from fastslow.data.categories import CATEGORIES, CATEGORY_NAMES
from fastslow.results.result import Result
from fastslow.specs.spec import Spec
from fastslow_plugins.split_models.scenarios import WholeTestScenario
from fastslow_plugins.whole_tests.general.model import GeneralModel
from fastslow_plugins.whole_tests.responses import Responses
lazy from fastslow.conformance.outcome import require, require_close
lazy from fastslow.marginal.density import log_density, symbols
lazy from fastslow_plugins.whole_tests.general.fit import fit_general
lazy from fastslow_plugins.whole_tests.general.scenario import GeneralScenario


class GeneralCompiler(Compiler):
    makes = GeneralModel

    def compile(self, spec: Spec, default_for: tuple[type[Data], ...]) -> GeneralModel | None:
        return None if spec.plain or spec.timed else GeneralModel(spec, default_for)

    def derive(self, model: GeneralModel, items: int, show: str) -> Result:
        density, names = log_density(model.spec), symbols(model.spec)
        cells = [density.subs({names["correct"]: c, names["fast"]: f}) for c, f in CATEGORIES]
        return Result(
            title=f"{model.name}: {model.title}".rstrip(": "),
            conclusion=(
                "These are the log probabilities of one response, given the person. No table of "
                "cells that holds in any population is derived for such a spec."
            ),
            table=pd.DataFrame({"response": CATEGORY_NAMES, "formula": [*map(sympy.sstr, cells)]}),
            notes=("softplus(x) is log(1 + exp(x)).",),
            options={"model": model.name},
        )


class GeneralChecks(Checker):
    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        if isinstance(component, GeneralModel):
            yield "probabilities sum to 1", partial(_sum_to_one, component)
            yield "its own data determine its shared parameters", partial(_determined, component)


def _sum_to_one(model: GeneralModel) -> None:
    spec, scenario, rng = model.spec, GeneralScenario(persons=1), np.random.default_rng(0)
    values = scenario.item_values(spec, rng, (scenario.items,)) | scenario.covariates(spec, rng)
    values |= {name: rng.standard_normal(scenario.items) for name in spec.person}
    chances = model.probabilities(values)
    require((chances > 0).all(), "a probability is not a positive number")
    require_close(chances.sum(axis=0), 1)


def _determined(model: GeneralModel) -> None:
    scenario = WholeTestScenario(persons=600, items=10)
    trials = model.simulate(scenario, np.random.default_rng(0))
    data = Responses.from_trials(trials, **scenario.preparation())  # type: ignore[arg-type]
    found = fit_general(model, data, None).found
    own = found.layout.of_shared
    lost = np.compress(np.isnan(found.errors[own]) & ~found.at_limit[own], model.spec.shared)
    require(not len(lost), f"other parameters can stand in for {', '.join(lost)}")
