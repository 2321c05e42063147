"""Finds the neighbourhood of the highest maximum: starts are raced on a sample of the persons."""

import numpy as np

from fastslow.base.errors import DataError
from fastslow.marginal.ascent import Ascent
from fastslow.marginal.likelihood import Likelihood
from fastslow.marginal.observations import Observations
from fastslow.marginal.starts import Problem

#: The first sample has this many responses, in all and for each item.
SAMPLE, SAMPLE_BY_ITEM = 6000, 150
#: Each later sample is this much larger, until it is all the data.
GROWTH = 8
#: Starts are compared after each leg of this many steps.
LEG, LEGS = 4, 8


def samples(data: Observations) -> list[Observations]:
    """Growing samples of the persons, the same on every run. The last is all of them."""
    order = np.random.default_rng(0).permutation(data.persons)
    # Every group must be there, however small.
    rank = np.empty(data.persons)
    for group in range(data.groups):
        own = order[data.group[order] == group]
        rank[own] = np.maximum(np.arange(len(own)) - 30, 0) / max(len(own), 1)
    order = order[np.argsort(rank[order], kind="stable")]
    share = max(SAMPLE, SAMPLE_BY_ITEM * data.items) / len(data)
    share, found = max(share, (100 + 30 * (data.groups - 1)) / data.persons), []
    while share < 0.6:
        found.append(data.of_persons(np.sort(order[: round(share * data.persons)])))
        share *= GROWTH
    return [*found, data]


def rough_likelihood(problem: Problem, data: Observations) -> Likelihood:
    sizes = (3,) * len(problem.spreads)
    return Likelihood(problem.layout, data, sizes, precision=np.float32, slack=0.7)


def rough_tolerance(data: Observations) -> float:
    """A gain in log-likelihood that no comparison of models would notice."""
    return float(0.005 * np.sqrt(len(data)))


def best_start(problem: Problem, data: Observations, steps: int = LEG * LEGS) -> Ascent:
    """The highest of the climbs from each start, with the items shrunk."""
    prior, tolerance = np.zeros(len(problem.layout.spec.item)), rough_tolerance(data)
    climbs = [Ascent(problem, rough_likelihood(problem, data), x, prior) for x in problem.starts]
    if not (climbs := [climb for climb in climbs if climb.valid]):
        raise no_start(problem)
    for _ in range(steps // LEG):
        before = np.array([climb.at.loglik for climb in climbs])
        now = np.array([climb.climb(tolerance, LEG).at.loglik for climb in climbs])
        merit = now - [climb.parameters for climb in climbs]
        # A climb stays in while a few more such legs could take it to the front.
        hopeful = merit + 3 * np.abs(now - before) >= merit.max()
        climbs = [climbs[k] for k in np.argsort(-merit) if hopeful[k]]
        if all(climb.promise < tolerance for climb in climbs):
            break
    return climbs[0]


def carried_to(climb: Ascent, data: Observations, steps: int = 20) -> Ascent:
    """The same climb, taken further on more persons."""
    likelihood = rough_likelihood(climb.problem, data)
    further = Ascent(climb.problem, likelihood, climb.at.x, climb.prior)
    return further.skip_first_rounds().climb(rough_tolerance(data), steps)


def no_start(problem: Problem) -> DataError:
    return DataError(
        f"{problem.layout.spec.name} gives some of these responses no probability where its fit "
        "starts. Give its parameters a `start` or `limits` that keep scales positive and "
        "probabilities between 0 and 1."
    )
