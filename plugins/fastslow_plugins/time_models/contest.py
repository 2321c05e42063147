"""Fits every model far enough to compare them, person by person."""

import itertools
import math
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.parallel import one_blas_thread
from fastslow.base.progress import working
from fastslow.marginal.ascent import Ascent
from fastslow.marginal.layout import Values
from fastslow.marginal.likelihood import Likelihood
from fastslow.marginal.observations import Observations
from fastslow.marginal.search import best_start, carried_to, rough_tolerance, samples
from fastslow.marginal.starts import set_up
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.estimator import spec_for
from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.responses import TimedResponses

#: A model further behind than this, in log-likelihood a response, is not worth fitting closely.
CLOSE = 0.005
#: The share by which an effective number of parameters can be off. It matters with many items,
#: where a needless person factor fits more noise than its loadings count for.
COUNT_ERROR = 0.04
FEW_STEPS, MOST_LEGS, FINE_POINTS = 3, 5, 5


@attrs.frozen(eq=False)
class Entry:
    """A model as fitted, with its item parameters shrunk towards their means."""

    model: TimeModel
    climb: Ascent
    #: Each person's log-likelihood, and the number of parameters that are in effect free.
    by_person: Floats
    parameters: float

    @property
    def spec(self) -> Spec:
        return self.climb.problem.layout.spec

    @property
    def values(self) -> Values:
        return self.climb.problem.layout.values(self.climb.at.x)

    @property
    def merit(self) -> float:
        """The log-likelihood to expect of new persons: minus half the AIC."""
        return float(self.by_person.sum() - self.parameters)

    def lead(self, other: Entry) -> tuple[float, float]:
        """How far it is ahead in merit, and the standard error of that (Vuong, 1989)."""
        lead, differences = self.merit - other.merit, self.by_person - other.by_person
        if lead < 0:
            return lead, other.lead(self)[1]
        # The 1 is for the error of the climbs.
        floor = 1 + (COUNT_ERROR * max(self.parameters, other.parameters)) ** 2
        error = math.sqrt(len(differences) * np.var(differences) + floor)
        # One person whom the other model all but excludes must not save it by swelling the error.
        tamed = np.minimum(differences, np.quantile(differences, 0.99))
        z = (lead - (differences - tamed).sum()) / math.sqrt(len(tamed) * np.var(tamed) + floor)
        return lead, float(min(error, lead / z) if z > 0 else error)


@working("Fitting the rival models")
def contest(models: Sequence[TimeModel], data: TimedResponses) -> list[Entry]:
    stages, single = samples(data.observations), [model.processes == 1 for model in models]
    climbs: list[Ascent] = []
    with one_blas_thread():
        for model in models:
            rival = max((climb.merit for climb in climbs), default=-np.inf)
            problem = set_up(spec_for(model, data), data.observations)
            climbs.append(best_start(problem, stages[0], rival - CLOSE * len(stages[0]) / 2))
        for before, sample in itertools.pairwise(stages):
            for k, gap in enumerate(_gaps(climbs, before)):
                climbs[k] = carried_to(climbs[k], sample, gap * len(sample) / 50, FEW_STEPS)
        _settle(climbs, single, data.observations)
        gaps = _gaps(climbs, data.observations)
        # The best of one process is always measured closely, so that no lead is owed to the grid.
        gaps[np.argmin(np.where(single, gaps, np.inf))] = 0
        return [
            Entry(model, climb, _by_person(climb, gap < CLOSE), climb.parameters)
            for model, climb, gap in zip(models, climbs, gaps, strict=True)
        ]


def _settle(climbs: Sequence[Ascent], single: Sequence[bool], data: Observations) -> None:
    """Take further any climb whose next steps could change which side leads, or by how much."""
    best = {
        side: max(climb.merit for climb, own in zip(climbs, single, strict=True) if own == side)
        for side in (True, False)
    }
    lead = best[False] - best[True]
    for side in (False, True):
        # While one process is ahead, its models have nothing more to prove.
        for climb in (climb for climb, own in zip(climbs, single, strict=True) if own == side):
            margin, gained = CLOSE * len(data) / 2 * side, np.inf
            for _ in range(MOST_LEGS):
                # Far from the top a promise can be wild, so it is held to what the last leg gained.
                hope = climb.merit + 4 * min(climb.promise, gained) + margin
                if hope <= max(best[side], best[True]) or (side and lead <= 0):
                    break
                before, steps = climb.merit, climb.steps
                climb.climb(max(rough_tolerance(data), lead / 100), FEW_STEPS)
                gained, best[side] = abs(climb.merit - before), max(best[side], climb.merit)
                lead = best[False] - best[True]
                if climb.steps < steps + FEW_STEPS:
                    break


def _gaps(climbs: Sequence[Ascent], data: Observations) -> Floats:
    merits = np.array([climb.merit for climb in climbs])
    gaps: Floats = (merits.max() - merits) / len(data)
    return gaps


def _by_person(climb: Ascent, close: bool) -> Floats:
    """The climb's coarse grid finds the maximum well, but misses a little of its height."""
    if not close:
        return climb.at.by_person
    coarse = climb.likelihood
    sizes = (FINE_POINTS,) * len(coarse.sizes)
    fine = Likelihood(coarse.layout, coarse.data, sizes, coarse.grids, np.float32, slack=np.inf)
    return fine.evaluate(climb.at.x, gradient=False).by_person
