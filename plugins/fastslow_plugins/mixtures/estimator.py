"""Fits the mixture and the shift by maximum likelihood."""

import functools

import attrs
import numpy as np

from fastslow.base.errors import FastSlowError
from fastslow.base.parallel import parallel_map
from fastslow.core.components import Estimator
from fastslow.core.fits import Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.specs.families import FAMILIES, Family, load_family
from fastslow_plugins.mixtures.fit import TwoEndsFit
from fastslow_plugins.mixtures.likelihood import Likelihood
from fastslow_plugins.mixtures.methods import FITS, LINDSTROM
from fastslow_plugins.mixtures.models import Shift, TwoEnds, TwoPartShift
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.search import Solution, solve
from fastslow_plugins.mixtures.times import Times


@attrs.frozen
class MaximumLikelihood(Estimator):
    name = "maximum-likelihood"
    title = "Maximum likelihood of response times, with components for each participant"
    accepts = default_for = (Times,)
    methods = FITS
    references = (LINDSTROM,)

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, TwoEnds) and isinstance(data, Times)

    def fit(self, model: Model, data: Data) -> TwoEndsFit:
        if not isinstance(model, TwoEnds) or not isinstance(data, Times):
            raise FastSlowError(f"The {self.name} estimator fits mixtures and shifts of times.")
        names = FAMILIES if model.family == "auto" else [model.family]
        families = [load_family(name) for name in names]
        mixture_rule()  # SymPy is imported here, and not by several threads at once.
        datasets = [data.select(slice(at, at + 1)) for at in range(data.datasets)]
        best = functools.partial(_best, model, families)
        solutions = parallel_map(best, datasets)
        return TwoEndsFit(
            model=model,
            estimator=self.name,
            data=data,
            n=np.full(data.datasets, len(data.persons)),
            parameters=np.array([solution.parameters for solution in solutions]),
            loglik=np.array([solution.person_loglik.sum() for solution in solutions]),
            status=np.array([solution.status for solution in solutions]),
            solutions=tuple(solutions),
        )


def _best(model: TwoEnds, families: list[Family], times: Times) -> Solution:
    """The family with the lowest AIC, and then the form and the sharing with the lowest."""

    def lowest(tasks: list[tuple[Likelihood, bool]], *others: Solution) -> Solution:
        found = [*others, *parallel_map(_solve, tasks)]
        return min(found, key=lambda one: (one.status == Status.NOT_CONVERGED, one.aic))

    shared = model.sharing != "own"
    best = lowest([(Likelihood(model, family, times), shared) for family in families])
    sharings = [True, False] if model.sharing == "auto" and len(times.persons) > 1 else [shared]
    tasks = [(best.likelihood, each) for each in sharings[1:]]
    if isinstance(model, Shift):
        free = attrs.evolve(best.likelihood, model=TwoPartShift())
        tasks += [(free, each) for each in sharings]
    return lowest(tasks, best)


def _solve(task: tuple[Likelihood, bool]) -> Solution:
    return solve(*task)
