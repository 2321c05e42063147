"""The unit of each parameter of a spec: how much of it changes a log odds by 1.

Both estimators work in these units, so that no step, limit or tolerance depends on the scale on
which a spec happens to be written.
"""

import functools

import attrs
import numpy as np
lazy import sympy

from fastslow.base.arrays import Floats
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.choice_functions import Term, terms_of

#: The sizes among which a unit is sought, in ever finer steps.
SMALLEST, LARGEST, RUNGS, ROUNDS = 1e-15, 1e15, 201, 5


@functools.lru_cache(maxsize=256)
def units_of(model: SpecModel) -> tuple[Floats, Floats]:
    """The units of the person parameters, and of the item parameters."""
    terms, persons = terms_of(model), len(model.spec.person)
    count = persons + len(model.spec.item)
    origin, units = np.zeros(count), np.full(count, np.nan)
    # A divisor is not defined at 0. It is measured from 1, and the others take its scale.
    for k in range(persons, count):
        values = np.linspace(0.3, 0.6, count) * (np.arange(count) != k)
        if not _defined(terms, values) and _defined(terms, values + (np.arange(count) == k) * 0.5):
            origin[k] = units[k] = 1
    while (unknown := np.flatnonzero(np.isnan(units))).size:
        # A factor acts only once another is away from 0.
        moved = origin + np.diag(np.nan_to_num(units))
        for bases in (origin[None], moved, moved.max(axis=0)[None]):
            units[unknown] = [_unit(terms, bases, k) for k in unknown.tolist()]
            if not np.isnan(units[unknown]).all():
                break
        else:
            # In a product only the product of the units matters.
            units[unknown[0]] = 1
    return units[:persons], units[persons:]


def in_units(terms: tuple[Term, ...], units: Floats) -> tuple[Term, ...]:
    """The terms as functions of the parameters over their units, the person's first."""
    symbols = (*terms[0].person_symbols, *terms[0].item_symbols)
    scaled = {s: sympy.Rational(str(unit)) * s for s, unit in zip(symbols, units, strict=True)}

    def rescale(term: Term) -> Term:
        weights = tuple(weight.xreplace(scaled) for weight in term.choice.log_weights)
        return attrs.evolve(term, choice=attrs.evolve(term.choice, log_weights=weights))

    return terms if (units == 1).all() else tuple(map(rescale, terms))


def _defined(terms: tuple[Term, ...], values: Floats) -> bool:
    return all(np.isfinite(term.log_weights_at(values)).all() for term in terms)


def _unit(terms: tuple[Term, ...], bases: Floats, parameter: int) -> float:
    """The least move from any of the bases that changes a log odds by 1, or NaN if none does."""
    low, high = SMALLEST, LARGEST
    for _ in range(ROUNDS):
        sizes = np.geomspace(low, high, RUNGS)
        values = np.tile(bases.T[:, None, :, None], (1, 3, 1, RUNGS))
        values[parameter] += np.array([0, 1, -1])[:, None, None] * sizes
        enough = np.zeros(RUNGS, dtype=bool)
        for term in terms:
            weights = term.log_weights_at(values)
            with np.errstate(all="ignore"):
                enough |= (np.ptp(weights[:, 1:] - weights[:, :1], axis=0) >= 1).any(axis=(0, 1))
        if enough[0] or not enough.any():
            return np.nan
        low, high = sizes[enough.argmax() - 1], sizes[enough.argmax()]
    return float(f"{high:.7g}")
