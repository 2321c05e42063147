"""What must hold of a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.analyses.compare import fit
from fastslow.analyses.simulate import designs_of, simulate
from fastslow.base.arrays import Floats
from fastslow.conformance.outcome import Check, require, require_close
from fastslow.core.components import Model
from fastslow.core.fits import Status
from fastslow.core.registry import Registry
from fastslow_plugins.pairs.fits import TableFit
from fastslow_plugins.pairs.tables import CELLS
from fastslow_plugins.split_models.model import SpecModel

PERSONS = 40


def model_checks(model: Model, registry: Registry) -> Iterator[Check]:
    designs = designs_of(model)
    yield "describes a kind of data", partial(require, designs, "`describes` names none")
    for design in designs:
        yield f"simulates the {design} design, and repeats it", partial(_simulates, model, design)
    if isinstance(model, SpecModel):
        yield "probabilities sum to 1", partial(_sums_to_one, model)
        yield "symbolic and numeric values agree", partial(_symbolic_agrees, model)
        yield "the derived cells hold in any population", partial(_derivation_holds, model)
        yield "df equals the cells less the rank", partial(_df_is_rank, model)
        yield "simulation recovers the item contrasts", partial(_recovers, model, registry)


def _simulates(model: Model, design: str) -> None:
    first, again, other = (simulate(model, design, seed=seed) for seed in (1, 1, 2))
    wanted = designs_of(model)[design][0].gives
    require(isinstance(first, wanted), f"gave {type(first).__name__}, not {wanted.__name__}")
    require(first.to_frame().equals(again.to_frame()), "one seed gave different data; use `rng`")
    require(not first.to_frame().equals(other.to_frame()), "two seeds gave the same data")


def _values(model: SpecModel) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Persons on the last axis, and two items on the one before."""
    rng = np.random.default_rng(0)
    persons: dict[str, Floats] = {name: rng.normal(size=PERSONS) for name in model.spec.person}
    return persons, {name: rng.uniform(0.2, 1.5, (2, 1)) for name in model.spec.item}


def _chances(model: SpecModel) -> Floats:
    persons, items = _values(model)
    return model.probabilities(persons | items, (2, PERSONS))


def _sums_to_one(model: SpecModel) -> None:
    require((_chances(model) > 0).all(), "a probability is not a positive number")
    require_close(_chances(model).sum(axis=0), 1)


def _symbolic_agrees(model: SpecModel) -> None:
    persons, items = _values(model)
    symbols = (*model.latent.person, *model.latent.item)
    point = {symbol: float((persons | items)[symbol.name].flat[0]) for symbol in symbols}
    numeric = _chances(model)[:, 0, 0]
    symbolic = [float(model.latent.probability(c).subs(point)) for c in range(len(numeric))]
    require_close(numeric, symbolic)


def _true_coefficients(model: SpecModel) -> tuple[Floats, Floats]:
    """A population's table regressed on the design: the coefficients and the residuals."""
    design, chances = model.design(), _chances(model)
    logs = np.log(chances[:, 0] @ chances[:, 1].T).ravel() - design.offset
    coefficients = np.linalg.lstsq(design.matrix, logs)[0]
    return coefficients, logs - design.matrix @ coefficients


def _derivation_holds(model: SpecModel) -> None:
    require_close(_true_coefficients(model)[1], 0)


def _df_is_rank(model: SpecModel) -> None:
    require_close(model.design().df, CELLS - np.linalg.matrix_rank(model.design().matrix))


def _recovers(model: SpecModel, registry: Registry) -> None:
    items = {name: values.ravel() for name, values in _values(model)[1].items()}
    found = fit(
        simulate(model, "pair", persons=10**9, values=items, seed=1), model, registry=registry
    )
    require(found.status[0] != Status.NOT_CONVERGED, "the fit did not converge")
    assert isinstance(found, TableFit) and found.estimates is not None and found.errors is not None
    truth = _true_coefficients(model)[0][model.design().class_count :]
    require(found.chi2[0] < 60, f"the model misfits its own data: chi2 = {found.chi2[0]:.1f}")
    off = np.abs(found.estimates[0] - truth) > 5 * found.errors[0]
    require(not off.any(), f"estimated {found.estimates[0]} where the truth is {truth}")
