"""Maximises the marginal likelihood by Newton's method, with cheap BFGS updates in between."""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.whole_tests.likelihood import Evaluation, Likelihood

#: Converged when the next step promises less log-likelihood than this.
TOLERANCE = 1e-4
#: The same for a spec with a kink, whose gradient jumps whenever the kink passes a grid point.
KINKED_TOLERANCE = 2e-3
#: A step may lose this much, because each point is evaluated on a grid of its own.
GRID_NOISE = 2e-3
LONGEST_STEP = 1.5
STEPS_PER_ROUND = 12
#: How many rounds may gain nothing before the climb is given up.
MAX_STALLS = 3


@attrs.frozen(eq=False)
class Summit:
    at: Evaluation
    information: Floats
    #: The parameters that were neither held nor stopped by a limit.
    free: Bools
    converged: bool
    steps_left: int


def invert(information: Floats) -> tuple[Floats, Floats | None]:
    """A positive definite inverse, and a direction that curves upwards if there is one."""
    try:
        root = np.linalg.inv(np.linalg.cholesky(information))
        if np.abs(root).max(initial=0) < 1e3:
            return root.T @ root, None
    except np.linalg.LinAlgError:
        pass
    values, vectors = np.linalg.eigh(information)
    inverse = (vectors / np.maximum(np.abs(values), 1e-6)) @ vectors.T
    return inverse, vectors[:, 0] if values[0] < -0.05 else None


def climb(likelihood: Likelihood, x: Floats, held: Bools, limit: Floats, iterations: int) -> Summit:
    """Maximise over the parameters that are not held, keeping their sizes within the limits."""
    at = likelihood.evaluate(x)
    tolerance = TOLERANCE if likelihood.smooth else KINKED_TOLERANCE
    # The first round only needs a rough guide, which a sample of the persons gives.
    stalls, guide = 0, likelihood.sample()
    while True:
        information = guide.information(at.x, at.grid)
        exact, guide = guide is likelihood, likelihood
        free = ~held & ~((np.abs(at.x) >= limit) & (at.x * at.gradient > 0))
        inverse, upwards = invert(information[np.ix_(free, free)])
        gradient = at.gradient[free]
        if exact and gradient @ inverse @ gradient < 2 * tolerance:
            # A variance of zero is always level ground, but it may be a saddle.
            beyond = None if upwards is None else _search(likelihood, at, free, upwards / 4, limit)
            if beyond is None or beyond.loglik < at.loglik + tolerance:
                return Summit(at, information, free, True, iterations)
            at = beyond
        if exact and (not iterations or stalls == MAX_STALLS):
            return Summit(at, information, free, False, iterations)
        start = at
        for _ in range(min(STEPS_PER_ROUND, iterations)):
            iterations -= 1
            step = inverse @ at.gradient[free]
            reached = _search(likelihood, at, free, step, limit)
            if reached is None:
                break
            moved, fall = (reached.x - at.x)[free], (at.gradient - reached.gradient)[free]
            inverse, at = bfgs(inverse, moved, fall), reached
            gradient = at.gradient[free]
            stopped = (np.abs(at.x) >= limit)[free].any()
            if stopped or gradient @ inverse @ gradient < tolerance / 2:
                break
        if exact and at.loglik < start.loglik + tolerance / 10:
            stalls = MAX_STALLS if at is start else stalls + 1


def _search(
    likelihood: Likelihood, at: Evaluation, free: Bools, step: Floats, limit: Floats
) -> Evaluation | None:
    """The first point along a shrinking step that is no worse."""
    longest = np.maximum(LONGEST_STEP, np.abs(at.x[free]) / 2)
    step = step / max(1, np.max(np.abs(step) / longest))
    for _ in range(8):
        x = at.x.copy()
        x[free] += step
        with np.errstate(all="ignore"):
            reached = likelihood.evaluate(np.clip(x, -limit, limit))
        if reached.loglik > at.loglik - GRID_NOISE and np.isfinite(reached.gradient).all():
            return reached
        step = step / 3
    return None


def bfgs(inverse: Floats, moved: Floats, fall: Floats) -> Floats:
    curvature = moved @ fall
    if curvature <= 1e-12:
        return inverse
    pulled = inverse @ fall
    half = np.outer(moved, moved * (1 + fall @ pulled / curvature) / 2 - pulled) / curvature
    updated: Floats = inverse + half + half.T
    return updated
