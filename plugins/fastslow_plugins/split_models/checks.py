"""What must hold of a spec of fast and slow responses."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.conformance.outcome import require, require_close
from fastslow.core.components import Check, Checker
from fastslow.core.model import Component
from fastslow.core.registry import Registry
from fastslow_plugins.split_models.model import SpecModel

PERSONS = 40


class SpecChecks(Checker):
    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        if isinstance(model := component, SpecModel):
            yield "probabilities sum to 1", partial(_sums_to_one, model)
            yield "symbolic and numeric values agree", partial(_symbolic_agrees, model)
            yield "the derived cells hold in any population", partial(_derivation_holds, model)
            yield "df equals the cells less the rank", partial(_df_is_rank, model)


def trial_values(model: SpecModel) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Persons on the last axis, and two items on the one before."""
    rng = np.random.default_rng(0)
    persons: dict[str, Floats] = {name: rng.normal(size=PERSONS) for name in model.spec.person}
    return persons, {name: rng.uniform(0.2, 1.5, (2, 1)) for name in model.spec.item}


def _chances(model: SpecModel) -> Floats:
    persons, items = trial_values(model)
    return model.probabilities(persons | items, (2, PERSONS))


def _sums_to_one(model: SpecModel) -> None:
    require((_chances(model) > 0).all(), "a probability is not a positive number")
    require_close(_chances(model).sum(axis=0), 1)


def _symbolic_agrees(model: SpecModel) -> None:
    persons, items = trial_values(model)
    symbols = (*model.latent.person, *model.latent.item)
    point = {symbol: float((persons | items)[symbol.name].flat[0]) for symbol in symbols}
    numeric = _chances(model)[:, 0, 0]
    symbolic = [float(model.latent.probability(c).subs(point)) for c in range(len(numeric))]
    require_close(numeric, symbolic)


def true_coefficients(model: SpecModel) -> tuple[Floats, Floats]:
    """A population's table regressed on the design: the coefficients and the residuals."""
    design, chances = model.design(), _chances(model)
    logs = np.log(chances[:, 0] @ chances[:, 1].T).ravel() - design.offset
    coefficients = np.linalg.lstsq(design.matrix, logs)[0]
    return coefficients, logs - design.matrix @ coefficients


def _derivation_holds(model: SpecModel) -> None:
    require_close(true_coefficients(model)[1], 0)


def _df_is_rank(model: SpecModel) -> None:
    require_close(
        model.design().df,
        len(model.design().classes) - np.linalg.matrix_rank(model.design().matrix),
    )
