"""Maximises many likelihoods at once, each with parameters for every participant and shared ones.

The steps are Levenberg and Marquardt's, with the trials' outer products of scores as the
curvature. Participants are tied only through the shared parameters, so a step costs one small
solve for each participant. SciPy's optimisers can use neither that nor the batch.
"""

from collections.abc import Callable

import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints

#: From problem numbers and their parameters (problems, participants, parameters) to each
#: participant's log-likelihood, its gradient and its curvature.
type Objective = Callable[[Ints, Floats], tuple[Floats, Floats, Floats]]

MOST_STEPS = 400
#: The search ends when a full step promises less log-likelihood than this for each participant.
TOLERANCE = 5e-4
LEAST_DAMPING, MOST_DAMPING = 1e-4, 1e6


def climb(
    objective: Objective,
    start: Floats,
    least: Floats,
    most: Floats,
    personal: int,
    steps: int = MOST_STEPS,
) -> tuple[Floats, Floats, Bools]:
    """The estimates, each participant's log-likelihood, and whether each problem converged.

    The first `personal` parameters are a participant's own. The rest are equal across a problem.
    """
    values = np.clip(start, least, most)
    active = np.arange(len(values))
    loglik, gradient, curvature = objective(active, values)
    damping = np.full(loglik.shape, 0.1)
    for _ in range(steps):
        here, slope = values[active], gradient[active]
        pull = slope.copy()
        pull[..., personal:] = slope[..., personal:].sum(axis=1, keepdims=True)
        held = np.where(pull < 0, here <= least[active], here >= most[active])
        step = _step(slope, curvature[active], damping[active], ~held, personal)
        going = np.vecdot(step, slope).mean(axis=-1) > TOLERANCE
        active, step, slope, here = active[going], step[going], slope[going], here[going]
        if not len(active):
            break
        trial = np.clip(here + step, least[active], most[active])
        found = objective(active, trial)
        gain = found[0] - loglik[active]
        better = gain.sum(axis=-1) > 0

        # A participant is damped by how far the gain fell short of what the slope promised.
        moved = trial - here
        bend = np.einsum("...i,...ij,...j", moved, curvature[active], moved)
        short = np.vecdot(moved, slope) - gain > 0.85 * bend + TOLERANCE / 10
        factor = np.where(short, 4, np.where(better[:, None], 0.4, 1.5))
        damping[active] = np.clip(damping[active] * factor, LEAST_DAMPING, MOST_DAMPING)
        for kept, new in zip((values, loglik, gradient, curvature), (trial, *found), strict=True):
            kept[active[better]] = new[better]
    return values, loglik, ~np.isin(np.arange(len(values)), active)


def _step(
    gradient: Floats, curvature: Floats, damping: Floats, free: Bools, personal: int
) -> Floats:
    """Solves for the shared parameters with the personal ones eliminated, and then for those."""
    identity = np.eye(gradient.shape[-1])
    matrix = curvature * free[..., :, None] * free[..., None, :]
    matrix = matrix + identity * (damping[..., None, None] * (matrix + 1))
    gradient = (gradient * free)[..., None]
    own, shared = slice(personal), slice(personal, None)
    link = matrix[..., own, shared]
    solved = np.linalg.solve(matrix[..., own, own], np.concat([link, gradient[..., own, :]], -1))
    reduced = np.concat([matrix[..., shared, shared], gradient[..., shared, :]], -1)
    reduced = (reduced - link.mT @ solved).sum(axis=1, keepdims=True)
    shared_step = np.linalg.solve(reduced[..., :-1], reduced[..., -1:])
    own_step = solved[..., -1:] - solved[..., :-1] @ shared_step
    shared_step = np.repeat(shared_step, own_step.shape[1], axis=1)
    return np.concat([own_step, shared_step], axis=-2)[..., 0]
