"""What the marginal likelihood of a spec can identify, found from its derivatives."""

import functools
import itertools

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow.base.errors import FastSlowError
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.choice_functions import Table, Term, terms_of
from fastslow_plugins.whole_tests.normal_population import NormalPopulation
from fastslow_plugins.whole_tests.units import in_units, units_of

MAX_PERSON_PARAMETERS = 3
#: A log odds that changes by more than this for one unit of a person parameter is a step.
STEEPEST = 8.0


@attrs.frozen(eq=False)
class Factoring:
    """A likelihood that is a product of functions of one variable each."""

    #: Each variable as a weighted sum of the person parameters. Mostly it is just one of them.
    mixing: Floats
    #: The variable of each term.
    factors: tuple[int, ...]


@attrs.frozen(eq=False)
class Identification:
    """All values are in the parameters' units, of which `terms` are functions."""

    terms: tuple[Term, ...]
    person_units: Floats
    item_units: Floats
    #: For each item parameter, a value at which it does nothing special: 0, or 1 for a factor.
    neutral: Floats
    #: For each item parameter, the size at which it makes the item a step. Infinite if none does.
    limit: Floats
    #: The least and the greatest value of each item parameter for which the spec is defined.
    domain: Floats
    population: NormalPopulation
    factoring: Factoring | None

    @property
    def unit_scale(self) -> Bools:
        return self.population.unit_scale


def probe(dimensions: int) -> Floats:
    """Person points in general position, the same on every call."""
    return np.random.default_rng(0).uniform(-2.5, 2.5, (dimensions, 40))


@functools.lru_cache(maxsize=256)
def identify(model: SpecModel) -> Identification:
    dimensions, count = len(model.spec.person), len(model.spec.item)
    if not 1 <= dimensions <= MAX_PERSON_PARAMETERS or not count:
        raise FastSlowError(
            f"The marginal estimator needs 1 to {MAX_PERSON_PARAMETERS} person parameters and an "
            f"item parameter, and {model.name} has {dimensions} and {count}. Change its spec; "
            "`equal` ties parameters together."
        )
    person_units, item_units = units_of(model)
    form = _identify(model, person_units, item_units)
    # A standard deviation that is fixed is fixed at 1, unless the spec is on quite another scale.
    usual = form.unit_scale & (np.abs(np.log(person_units)) < 1) & (person_units != 1)
    return _identify(model, np.where(usual, 1, person_units), item_units) if usual.any() else form


def _identify(model: SpecModel, person_units: Floats, item_units: Floats) -> Identification:
    terms = in_units(terms_of(model), np.append(person_units, item_units))
    dimensions, count = len(person_units), len(item_units)
    theta = probe(dimensions)
    neutral = _neutral(terms, theta, count)
    generic = neutral + np.linspace(0.1, 0.4, count)
    by_item, by_person = scores(terms, theta, generic)
    if not (np.isfinite(by_item).all() and np.isfinite(by_person).all()):
        raise FastSlowError(
            f"{model.name} is not defined for every value of a normal person parameter. "
            "Write exp(parameter) where a positive value is needed."
        )
    for kind, rows in (("item", by_item), ("person", by_person)):
        if rank(rows) < len(rows):
            raise FastSlowError(
                f"No data can tell the {kind} parameters of {model.name} apart: one of them has no "
                "effect, or the same effect as others. Remove it, or fix it with `equal`."
            )

    def absorbed(changed: int, by: int, basis: Floats) -> bool:
        """Whether the basis can undo adding a multiple of one person parameter to another."""
        effect = by_person[changed] * np.resize(theta[by], by_person.shape[1])
        return rank(np.vstack([basis, effect])) == rank(basis)

    free = np.tri(dimensions, dtype=bool)
    for row, column in itertools.combinations(reversed(range(dimensions)), 2):
        free[row, column] = not (absorbed(row, column, by_item) or absorbed(column, row, by_item))
    # Where parameters share their discriminations, only the first one's scale is set.
    unit_scale, basis = np.zeros(dimensions, dtype=bool), by_item
    for d in reversed(range(dimensions)):
        unit_scale[d] = absorbed(d, d, basis)
        basis = np.vstack([basis, by_person[d] * np.resize(theta[d], by_person.shape[1])])
    return Identification(
        terms=terms,
        person_units=person_units,
        item_units=item_units,
        neutral=neutral,
        limit=_limits(terms, theta, neutral),
        domain=_domain(terms, theta, neutral),
        population=NormalPopulation(free, unit_scale),
        factoring=_factoring(terms, theta, generic),
    )


def scores(terms: tuple[Term, ...], theta: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Each item and person parameter's effect on one item's log probabilities, as a row."""
    by_item, by_person = [], []
    for term in terms:
        with np.errstate(all="ignore"):
            table = Table(term, theta, values[:, None])
            by_item.append(np.zeros((len(values), table.p.size)))
            by_item[-1][term.items] = table.item_scores.reshape(-1, table.p.size)
            by_person.append(np.zeros((len(theta), table.p.size)))
            by_person[-1][term.persons] = table.person_scores.reshape(-1, table.p.size)
    return np.hstack(by_item), np.hstack(by_person)


def rank(rows: Floats) -> int:
    return int(np.linalg.matrix_rank(rows, tol=1e-8))


def _slopes(terms: tuple[Term, ...], theta: Floats, values: Floats) -> Floats:
    """How steep each term is in each of its person parameters, by column of values and point."""
    return np.vstack([np.abs(term.evaluate("person", theta, values)).max(axis=1) for term in terms])


def _factoring(terms: tuple[Term, ...], theta: Floats, values: Floats) -> Factoring | None:
    """A factoring, if each term depends on one sum of person parameters, and no sum on others."""
    own: list[tuple[float, ...]] = []
    for term in terms:
        slopes = np.zeros((len(theta), 2 * len(term.choice.log_weights) * theta.shape[1]))
        derivatives = term.evaluate("person", theta, np.column_stack([values, values**2 + 0.3]))
        slopes[term.persons] = derivatives.reshape(-1, slopes.shape[1])
        if rank(slopes) > 1 or not term.smooth:
            return None
        steepest = slopes[:, np.abs(slopes).sum(axis=0).argmax()]
        own.append(tuple((steepest / steepest[term.persons[0]]).round(10)) if term.persons else ())
    axes = sorted(set(own) - {()}, reverse=True)
    if len(axes) != len(theta):
        return None
    return Factoring(np.array(axes), tuple(axes.index(axis) if axis else 0 for axis in own))


def _neutral(terms: tuple[Term, ...], theta: Floats, count: int) -> Floats:
    """Round values at which every parameter has an effect. A square has none at 0."""
    values = np.linspace(0.83, 0.97, count)
    usual = _slopes(terms, theta, values[:, None]).max(axis=2)

    def suits(values: Floats) -> bool:
        by_item = scores(terms, theta, values)[0]
        slopes = _slopes(terms, theta, values[:, None]).max(axis=2)
        defined = np.isfinite(by_item).all() and (slopes >= usual / 10).all()
        return bool(defined and np.linalg.matrix_rank(by_item, tol=1e-5) == count)

    for parameter in range(count):
        trials = (np.where(np.arange(count) == parameter, v, values) for v in (0, 1, 0.5))
        values = next(filter(suits, trials), values)
    return values


def _domain(terms: tuple[Term, ...], theta: Floats, neutral: Floats) -> Floats:
    """Where a spec ends near the neutral values, as a chance of guessing does at 0."""
    domain = np.outer([-1, 1], np.full(len(neutral), np.inf))
    for parameter, (side, sign) in itertools.product(range(len(neutral)), enumerate((-1, 1))):
        values = np.repeat(neutral[:, None], 251, axis=1)
        values[parameter] = (values[parameter] + sign * np.linspace(0, 2.5, 251)).round(9)
        weights = np.vstack([term.evaluate("nothing", 3 * theta, values)[0] for term in terms])
        slopes = np.vstack([term.evaluate("item", theta, values).sum(axis=1) for term in terms])
        outside = np.isnan(weights).any(axis=(0, 2))
        if outside.any():
            outside |= ~np.isfinite(slopes).all(axis=(0, 2))
            domain[side, parameter] = values[parameter, max(int(outside.argmax()) - 1, 0)]
    return domain


def _limits(terms: tuple[Term, ...], theta: Floats, neutral: Floats) -> Floats:
    sizes = np.arange(1, 20, 0.25)
    limits = np.full(len(neutral), np.inf)
    for parameter in range(len(neutral)):
        values = np.repeat(neutral[:, None], len(sizes), axis=1)
        values[parameter] = sizes
        slopes = _slopes(terms, theta, values).min(axis=2)
        steep = ((slopes >= STEEPEST) & (slopes > 2 * slopes[:, :1])).any(axis=0)
        if steep.any():
            limits[parameter] = sizes[steep.argmax()]
    return limits
