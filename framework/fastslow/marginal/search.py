"""Finds the neighbourhood of the highest maximum: starts are raced on a sample of the persons."""

import numpy as np

from fastslow.base.errors import DataError
from fastslow.marginal.ascent import Ascent
from fastslow.marginal.likelihood import Likelihood
from fastslow.marginal.observations import Observations
from fastslow.marginal.starts import Problem

#: The first sample has this many responses, in all and for each item.
SAMPLE, SAMPLE_BY_ITEM = 4000, 150
#: Each later sample is this much larger, until it is all the data.
GROWTH = 5
#: Starts are compared after each leg of this many steps.
LEG, LEGS = 3, 7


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
    share = max(share, (100 + 30 * (data.groups - 1)) / data.persons)
    found: list[Observations] = []
    while share < (0.3 if found else 0.6):
        found.append(data.of_persons(np.sort(order[: round(share * data.persons)])))
        share *= GROWTH
    return [*found, data]


def rough_likelihood(problem: Problem, data: Observations) -> Likelihood:
    sizes = (3,) * len(problem.spreads)
    return Likelihood(problem.layout, data, sizes, precision=np.float32, slack=0.9)


def rough_tolerance(data: Observations) -> float:
    """A gain in log-likelihood that no comparison of models would notice."""
    return float(0.01 * np.sqrt(len(data)))


def best_start(problem: Problem, data: Observations, rival: float = -np.inf) -> Ascent:
    """The highest of the climbs from each start, with the items shrunk.

    It gives up early where it has no hope of reaching the merit of a `rival`.
    """
    prior, tolerance = np.zeros(len(problem.layout.spec.item)), rough_tolerance(data)
    climbs = [Ascent(problem, rough_likelihood(problem, data), x, prior) for x in problem.starts]
    if not (climbs := [climb for climb in climbs if climb.valid]):
        raise no_start(problem)
    for leg in range(LEGS):
        before = np.array([climb.at.loglik for climb in climbs])
        gain = np.abs([climb.climb(tolerance, LEG).at.loglik for climb in climbs] - before)
        merit = np.array([climb.merit for climb in climbs])
        # A climb stays in while more such legs could take it clearly to the front.
        hopeful = (merit + (2 if leg else 1) * gain >= merit.max() + 5 * tolerance) | (
            merit == merit.max()
        )
        climbs = [climbs[k] for k in np.argsort(-merit) if hopeful[k]]
        if (
            all(climb.stuck or climb.promise < tolerance for climb in climbs)
            or max(merit + 5 * gain) < rival
        ):
            break
    return climbs[0]


def carried_to(climb: Ascent, data: Observations, enough: float = 0, steps: int = 12) -> Ascent:
    """The same climb, taken further on more persons, until a step promises less than `enough`."""
    likelihood = rough_likelihood(climb.problem, data)
    further = Ascent(climb.problem, likelihood, climb.at.x, climb.prior)
    return further.skip_first_rounds().climb(max(rough_tolerance(data), enough), steps)


def no_start(problem: Problem) -> DataError:
    return DataError(
        f"{problem.layout.spec.name} gives some of these responses no probability where its fit "
        "starts. Give its parameters a `start` or `limits` that keep scales positive and "
        "probabilities between 0 and 1."
    )
