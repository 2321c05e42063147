"""Fits the mixture and the shift by maximum likelihood."""

import functools

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_count
from fastslow.base.parallel import parallel_map
from fastslow.core.components import Estimator
from fastslow.core.fits import Fit, Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.specs.families import FAMILIES, Family, load_family
from fastslow_plugins.mixtures.comparison import TimesFit
from fastslow_plugins.mixtures.likelihood import Solution, outlier_span, solve
from fastslow_plugins.mixtures.models import TwoEnds
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.times import Times


@attrs.frozen(kw_only=True, eq=False)
class TwoEndsFit(TimesFit):
    model: TwoEnds
    data: Times = attrs.field(repr=False)
    solutions: tuple[Solution, ...] = attrs.field(repr=False)

    @property
    def person_loglik(self) -> Floats:
        return np.array([solution.person_loglik for solution in self.solutions])

    def to_frame(self) -> pd.DataFrame:
        return Fit.to_frame(self).assign(
            family=[solution.family.name for solution in self.solutions],
            sharing=["shared" if solution.shared else "own" for solution in self.solutions],
        )

    def components(self) -> pd.DataFrame:
        solution = self.solutions[0]
        columns = list(solution.family.parameters)
        table = pd.DataFrame(solution.ends.reshape(-1, len(columns)), columns=columns)
        table.insert(0, "component", ["fast", "slow"] * len(self.data.persons))
        table.insert(0, "person", self.data.persons.repeat(2))
        return table.assign(outliers=solution.outliers.repeat(2))

    def weights(self) -> pd.DataFrame:
        person, condition = np.nonzero(self.data.counts[0])
        labels = {"person": self.data.persons[person], "condition": self.data.conditions[condition]}
        return pd.DataFrame({**labels, "weight": self.solutions[0].weights[person, condition]})

    def simulate(self, rng: np.random.Generator, replicates: int = 1) -> Times:
        """Replicates of the first data set of the batch."""
        solution, data = self.solutions[0], self.data
        rt = np.empty((check_count("replicates", replicates), *data.rt.shape[1:]))
        fastest, span = data.limits[0][0], outlier_span(data)[0]
        for person, (fast, slow) in enumerate(solution.ends):
            shape = rt[:, person].shape
            weights = solution.weights[person, :, None]
            slowness = np.broadcast_to(self.model.slowness(weights, shape, rng), shape)
            for place in np.unique(slowness):
                mean, sd, *shapes = fast + place * (slow - fast)
                here = slowness == place
                scores = solution.family.quantile(rng.random(here.sum()), shapes)
                rt[:, person][here] = mean + sd * scores
            stray = rng.random(shape) < solution.outliers[person]
            rt[:, person][stray] = fastest[person] + span[person] * rng.random(stray.sum())
        rt[:, np.isnan(data.rt[0])] = np.nan
        return Times(rt, data.persons, data.conditions, data.groups)


@attrs.frozen
class MaximumLikelihood(Estimator):
    name = "maximum-likelihood"
    title = "Maximum likelihood of response times, with components for each participant"
    accepts = default_for = (Times,)
    methods = (
        "Each participant has their own components, and a share of the trials are uniformly "
        "distributed outliers."
    )

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, TwoEnds) and isinstance(data, Times)

    def fit(self, model: Model, data: Data) -> TwoEndsFit:
        if not isinstance(model, TwoEnds) or not isinstance(data, Times):
            raise FastSlowError(f"The {self.name} estimator fits mixtures and shifts of times.")
        names = FAMILIES if model.family == "auto" else [model.family]
        families = [load_family(name) for name in names]
        mixture_rule()  # SymPy is imported here, and not by several threads at once.
        datasets = [data.select(slice(at, at + 1)) for at in range(data.datasets)]
        solutions = parallel_map(functools.partial(_best, model, families), datasets)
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
    """The family with the lowest AIC, and then the sharing of weights with the lowest."""

    def merit(solution: Solution) -> tuple[bool, float]:
        return solution.status == Status.NOT_CONVERGED, solution.aic

    fit = functools.partial(solve, model, shared=model.sharing != "own", times=times)
    best = min(parallel_map(fit, families), key=merit)
    if model.sharing == "auto" and len(times.persons) > 1:
        return min(best, solve(model, best.family, False, times), key=merit)
    return best
