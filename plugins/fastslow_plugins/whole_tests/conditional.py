"""Conditional maximum likelihood for whole tests: no assumption about the population."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base import newton_bfgs
from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError
from fastslow.base.parallel import LARGE_MATRIX, one_blas_thread
from fastslow.base.progress import working
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.ceiling import at_ceiling
from fastslow_plugins.whole_tests.conditional_persons import draw_given_sums, weighted_estimates
from fastslow_plugins.whole_tests.conditional_reliability import reliabilities
from fastslow_plugins.whole_tests.fit import WholeFit, linked_sets
from fastslow_plugins.whole_tests.patterns import Patterns, check_size
from fastslow_plugins.whole_tests.pseudo_inverse import pseudo_inverse
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.sufficiency import Scheme, scheme_of
from fastslow_plugins.whole_tests.sum_likelihood import GivenSum, starting_values
from fastslow_plugins.whole_tests.units import units_of

TOLERANCE = 1e-9
#: Directions with less information than this are ones that the data do not determine.
FLAT = 1e-6
WARM = (
    "Warm, T. A. (1989). Weighted likelihood estimation of ability in item response theory. "
    "Psychometrika, 54(3), 427-450."
)


@attrs.frozen(eq=False)
class Evaluation:
    x: Floats
    loglik: float
    gradient: Floats
    information: Floats


@attrs.frozen(eq=False)
class Solution:
    """Item values at the maximum, or far along the way to it where it lies at infinity."""

    values: Floats
    loglik: float
    information: Floats
    covariance: Floats
    #: Columns that span the directions without information.
    flat: Floats
    #: The items at a ceiling or a floor, among the persons who could have answered otherwise.
    ceiling: Bools
    converged: bool


def maximise(scheme: Scheme, patterns: Patterns) -> Solution:
    """The likelihood is concave, so any maximum is the only one."""
    sums = [GivenSum(score, patterns) for score in scheme.scores]
    start = starting_values(sums, (scheme.parameters, patterns.items))
    ridge = 1e-10 + 1e-13 * len(patterns.rows)

    def evaluate(x: Floats, curvature: bool = False) -> Evaluation:
        with np.errstate(all="ignore"):
            parts = [given.evaluate(x.reshape(start.shape), curvature) for given in sums]
        loglik, gradient, information = (
            sum(rest, first) for first, *rest in zip(*parts, strict=True)
        )
        information[np.diag_indices_from(information)] += ridge
        return Evaluation(x, loglik, gradient, information)

    best = newton_bfgs.maximise(
        evaluate,
        lambda at: evaluate(at.x, curvature=True).information,
        start.ravel(),
        tolerance=TOLERANCE,
        flat=ridge / 2,
        longest_step=4,
    )
    # Along a whole scale the ridge, and the rounding that it covers, add up over the items.
    covariance, flat = pseudo_inverse(best.information, FLAT + 10 * ridge * patterns.items)
    ceiling = at_ceiling(
        (part.taken, counts)
        for given in sums
        for part, counts in zip(
            given.score.parts, np.hsplit(given.observed, len(given.score.parts)), strict=True
        )
    )
    x, loglik = best.at.x.reshape(start.shape), min(best.at.loglik, 0.0)
    return Solution(x, loglik, best.information, covariance, flat, ceiling, best.converged)


@attrs.frozen(kw_only=True, eq=False)
class ConditionalFit(WholeFit):
    scheme: Scheme = attrs.field(repr=False)
    #: The values in their units and not centred, so that sets which drift apart stay apart.
    uncentred: Floats = attrs.field(repr=False)
    #: Item parameters share a scale, and have a mean of 0, within each numbered set.
    sets: Ints = attrs.field(repr=False)

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        return super().items(alpha).assign(scale=self.sets.ravel() + 1)

    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Warm's weighted likelihood estimates, which are finite for perfect scores too."""
        patterns, items = Patterns.of(self.data, self.scheme.parameters), self._in_units
        scores = [score for score in self.scheme.scores if score.measures]
        measures = [name for score in scores for name, _ in score.measures]
        names = [
            name if measures.count(name) == 1 else f"{name} ({score.name})"
            for score in scores
            for name, _ in score.measures
        ]
        parts = [weighted_estimates(GivenSum(score, patterns), items) for score in scores]
        table = np.concatenate([np.zeros((2, len(patterns.counts), 0)), *parts], axis=2)
        return names, table[0, patterns.rows], table[1, patterns.rows]

    def reliabilities(self, estimates: Floats, variances: Floats) -> Floats:
        patterns, found = Patterns.of(self.data, self.scheme.parameters), np.zeros(0)
        for score in self.scheme.scores:
            if score.measures:
                given = GivenSum(score, patterns)
                own = estimates[:, len(found) : len(found) + len(score.measures)]
                rows = given.rows[patterns.rows]
                found = np.append(found, reliabilities(given, self._in_units, rows, own))
        return found

    @property
    def _in_units(self) -> Floats:
        return self.values / units_of(self.model)[1][:, None]

    def draw(self, rng: np.random.Generator) -> Ints:
        """New patterns with each person's own sum scores."""
        return draw_given_sums(self.scheme, self.uncentred, self.data, rng)


def fit_conditional(model: Model, responses: Responses) -> ConditionalFit:
    if not isinstance(model, SpecModel):
        raise FastSlowError(f"The conditional estimator needs a spec, and {model.name} has none.")
    scheme, units = scheme_of(model), units_of(model)[1][:, None]
    is_small = scheme.parameters * len(responses.items) < LARGE_MATRIX
    with working(f"Fitting {model.name}"), one_blas_thread(is_small):
        solution = maximise(scheme, Patterns.of(responses, scheme.parameters))
    x, flat = solution.values, solution.flat
    lost = _lost(solution)
    # Flat directions that involve no lost parameter shift whole sets of items.
    left, sizes, _ = np.linalg.svd(flat * ~lost.reshape(-1, 1), full_matrices=False)
    shifts = left[:, sizes > 1e-3]
    links = np.abs(shifts @ shifts.T) > 1e-5
    # Parameters that no shift touches are all on one absolute scale.
    absolute = ~links.any(axis=0) & ~lost.ravel()
    sets = linked_sets(links | np.outer(absolute, absolute)).reshape(x.shape)
    values = x - (shifts @ (x.ravel() @ shifts)).reshape(x.shape)
    infinite = lost & (np.abs(x) > 8)
    estimates = np.where(infinite, np.copysign(np.inf, x), np.where(lost, np.nan, values))

    informed = x.size - flat.shape[1]
    notes = _unlinked(model, responses, sets, lost) if shifts.shape[1] > scheme.shifts else []
    status = Status.BOUNDARY if flat.shape[1] > scheme.shifts else Status.OK
    if not solution.converged:
        status = Status.NOT_CONVERGED
        notes.append("The fit has not converged. Do not use its estimates.")
    elif not informed:
        status = Status.UNTESTABLE
    each_unit = np.repeat(units, x.shape[1])[:, None]
    return ConditionalFit(
        model=model,
        estimator="conditional",
        data=responses,
        n=np.array([len(responses.persons)]),
        parameters=np.array([x.size - scheme.shifts]),
        loglik=np.array([solution.loglik]),
        status=np.array([status]),
        likelihood=scheme.conditions_on,
        estimates=estimates * units,
        values=values * units,
        covariance=solution.covariance * each_unit * each_unit.T,
        ignored=shifts * each_unit,
        informed=min(informed + int(infinite[:, ~solution.ceiling].sum()), x.size - scheme.shifts),
        notes=tuple(notes),
        scheme=scheme,
        uncentred=x,
        sets=sets,
    )


def _lost(solution: Solution) -> Bools:
    """The parameters that can change, with others of their item, at no cost to the likelihood."""
    index = np.arange(solution.values.size).reshape(solution.values.shape).T
    values, vectors = np.linalg.eigh(solution.information[index[:, :, None], index[:, None, :]])
    lost: Bools = ((vectors**2 * (values < FLAT)[:, None]).sum(axis=2) > 1e-3).T
    return lost


def _unlinked(model: SpecModel, responses: Responses, sets: Ints, lost: Bools) -> list[str]:
    notes = ["The responses do not link all items, so compare estimates only within one `scale`."]
    for name, numbers, missing in zip(model.spec.item, sets, lost, strict=True):
        found = np.unique(numbers[~missing])
        if len(found) > 1:
            members = [f"({listing(responses.items[numbers == n], 5)})" for n in found]
            notes.append(f"The unlinked sets of items for {name} are {listing(members, 5)}.")
    return notes


@attrs.frozen
class Conditional(Estimator):
    name = "conditional"
    title = "Conditional maximum likelihood on whole tests"
    accepts = (Responses,)
    methods = (
        "Conditional maximum likelihood conditions on each person's sum scores, and assumes "
        "nothing about the population. Person estimates are weighted likelihood estimates "
        "(Warm, 1989). Standard errors come from the observed information."
    )
    references = (WARM,)

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, SpecModel) and isinstance(data, Responses)

    def check_limits(self, model: Model, data: Data) -> None:
        assert isinstance(model, SpecModel) and isinstance(data, Responses)
        check_size(data, len(model.spec.item))

    def fit(self, model: Model, data: Data) -> Fit:
        assert isinstance(model, SpecModel) and isinstance(data, Responses)
        return fit_conditional(model, data)
