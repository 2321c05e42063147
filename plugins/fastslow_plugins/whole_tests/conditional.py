"""Conditional maximum likelihood for whole tests: no assumption about the population."""

from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base import newton_bfgs
from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.data.categories import CATEGORIES
from fastslow.results.text import listing
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.conditional_persons import draw_given_sum, weighted_estimates
from fastslow_plugins.whole_tests.fit import WholeFit, linked_sets
from fastslow_plugins.whole_tests.patterns import Patterns
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.sufficiency import Scheme, scheme_of
from fastslow_plugins.whole_tests.sum_likelihood import GivenSum

#: A parameter that changes log weights by this much acts as an infinite one.
FAR = 32.0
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
    converged: bool


def maximise(scheme: Scheme, patterns: Patterns) -> Solution:
    """The likelihood is concave, so any maximum is the only one."""
    sums = [GivenSum(score, patterns) for score in scheme.scores]
    start = _starting_values(sums, (scheme.parameters, patterns.matrix.shape[1]))
    ridge = 1e-10 + 1e-13 * len(patterns.rows)

    def evaluate(x: Floats, curvature: bool = False) -> Evaluation:
        with np.errstate(all="ignore"):
            parts = [given.evaluate(x.reshape(start.shape), curvature) for given in sums]
        return Evaluation(x, *(sum(rest, first) for first, *rest in zip(*parts, strict=True)))

    best = newton_bfgs.maximise(
        evaluate,
        lambda at: evaluate(at.x, curvature=True).information + ridge * np.eye(start.size),
        start.ravel(),
        tolerance=TOLERANCE,
        flat=ridge / 2,
        longest_step=4,
    )
    values, vectors = np.linalg.eigh(best.information)
    known = values > FLAT
    covariance = (vectors[:, known] / values[known]) @ vectors[:, known].T
    x, loglik = best.at.x.reshape(start.shape), min(best.at.loglik, 0.0)
    return Solution(x, loglik, best.information, covariance, vectors[:, ~known], best.converged)


def _starting_values(sums: list[GivenSum], shape: tuple[int, int]) -> Floats:
    """Values from each item's log odds, and far out where its responses all go one way."""
    size = shape[0] * shape[1]
    up, down, steepest = np.zeros(size), np.zeros(size), np.zeros(size)
    for given in sums:
        observed, features = given.observed[:, given.column], given.features
        np.add.at(up, given.parameter, (observed * (features - features.min(axis=0))).sum(axis=0))
        np.add.at(down, given.parameter, (observed * (features.max(axis=0) - features)).sum(axis=0))
        np.maximum.at(steepest, given.parameter, np.ptp(features, axis=0))
    odds = 1.15 * np.log((up + 0.3) / (down + 0.3))
    one_way = np.sign(up) - np.sign(down)
    # Parameters that share a choice would each count its log odds in full.
    shared = max(part.design.any(axis=0).sum() for given in sums for part in given.score.parts)
    start: Floats = np.where(one_way, FAR * one_way, odds / shared) / steepest
    return start.reshape(shape)


@attrs.frozen(kw_only=True, eq=False)
class ConditionalFit(WholeFit):
    scheme: Scheme = attrs.field(repr=False)
    #: The values before centring, which keep the distance between sets that drift apart.
    uncentred: Floats = attrs.field(repr=False)
    #: Item parameters share a scale, and have a mean of 0, within each numbered set.
    sets: Ints = attrs.field(repr=False)

    def items(self, alpha: float = 0.05) -> pd.DataFrame:
        return super().items(alpha).assign(scale=self.sets.ravel() + 1)

    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Warm's weighted likelihood estimates, which are finite for perfect scores too."""
        patterns = Patterns.of(self.data, self.scheme.parameters)
        scores = [score for score in self.scheme.scores if score.measures]
        measures = [name for score in scores for name, _ in score.measures]
        names = [
            name if measures.count(name) == 1 else f"{name} ({score.name})"
            for score in scores
            for name, _ in score.measures
        ]
        parts = [weighted_estimates(GivenSum(score, patterns), self.values) for score in scores]
        table = np.concatenate([np.zeros((2, len(patterns.counts), 0)), *parts], axis=2)
        return names, table[0, patterns.rows], table[1, patterns.rows]

    def reliability_of(self, spread: Any, error: Any) -> Any:
        return 1 - error / spread

    def draw(self, rng: np.random.Generator) -> Ints:
        """New patterns with each person's own sum scores."""
        observed = self.data.matrix()
        possible = np.repeat(observed[None] >= 0, len(CATEGORIES), axis=0)
        for score in self.scheme.scores:
            draw_given_sum(score, self.uncentred, observed, possible, rng)
        categories: Ints = possible.argmax(axis=0).astype(np.int8)
        return categories[self.data.person, self.data.item]


def fit_conditional(model: Model, responses: Responses) -> ConditionalFit:
    if not isinstance(model, SpecModel):
        raise FastSlowError(f"The conditional estimator needs a spec, and {model.name} has none.")
    scheme = scheme_of(model)
    solution = maximise(scheme, Patterns.of(responses, scheme.parameters))
    x, flat = solution.values, solution.flat
    lost = _lost(solution)
    # Flat directions that involve no lost parameter shift whole sets of items.
    left, sizes, _ = np.linalg.svd(flat * ~lost.reshape(-1, 1), full_matrices=False)
    shifts = left[:, sizes > 1e-3]
    projection = shifts @ shifts.T
    links = np.abs(projection) > 1e-5
    # Parameters that no shift touches are all on one absolute scale.
    absolute = ~links.any(axis=0) & ~lost.ravel()
    sets = linked_sets(links | np.outer(absolute, absolute)).reshape(x.shape)
    values = x - (projection @ x.ravel()).reshape(x.shape)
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
    return ConditionalFit(
        model=model,
        estimator="conditional",
        data=responses,
        n=np.array([len(responses.persons)]),
        parameters=np.array([x.size - scheme.shifts]),
        loglik=np.array([solution.loglik]),
        status=np.array([status]),
        likelihood=scheme.conditions_on,
        estimates=estimates,
        values=values,
        covariance=solution.covariance,
        ignored=shifts,
        informed=min(informed + int(infinite.sum()), x.size - scheme.shifts),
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

    def fit(self, model: Model, data: Data) -> Fit:
        assert isinstance(model, SpecModel) and isinstance(data, Responses)
        return fit_conditional(model, data)
