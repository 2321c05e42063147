"""Maximises a smooth function by Newton's method, with cheap BFGS updates in between.

The information (minus the Hessian) costs far more than a gradient, so each is used for a round of
steps, corrected by the two-loop recursion (Nocedal and Wright, 2006, Algorithm 7.4).
"""

from collections.abc import Callable
from typing import Protocol

import attrs
import numpy as np
lazy from scipy import linalg

from fastslow.base.arrays import Bools, Floats

STEPS_PER_ROUND = 12
#: How many rounds may gain nothing before the search is given up.
MAX_STALLS = 3
#: Curvature below this is a saddle, not rounding.
UPWARDS = -0.05


class Point(Protocol):
    """The function at `x`. It may carry whatever else its information needs."""

    @property
    def x(self) -> Floats: ...
    @property
    def loglik(self) -> float: ...
    @property
    def gradient(self) -> Floats: ...


@attrs.frozen(eq=False)
class Maximum[At: Point]:
    at: At
    information: Floats
    #: The parameters that were neither held nor stopped by a limit.
    free: Bools
    converged: bool
    steps_left: int


class Inverse:
    """A positive definite inverse of the information on the `free` parameters.

    Curvature counts by its size, whatever its sign, and as at least `flat`.
    """

    def __init__(self, information: Floats, flat: float, free: Bools | None = None) -> None:
        if free is not None and not free.all():
            information = information.compress(free, axis=0).compress(free, axis=1)
        self._updates: list[tuple[Floats, Floats]] = []
        #: A direction in which the function curves upwards, if there is one.
        self.upwards: Floats | None = None
        self._vectors: Floats | None = None
        self._root, failed = linalg.lapack.dpotrf(np.asarray(information, float), lower=True)
        if failed or not information.size or self._root.diagonal().min() ** 2 < flat:
            values, vectors = np.linalg.eigh(information)
            self._vectors = vectors / np.sqrt(np.maximum(np.abs(values), flat))
            self.upwards = vectors[:, 0] if (values < UPWARDS).any() else None

    def matrix(self) -> Floats:
        """The inverse before any update."""
        if self._vectors is not None:
            return self._vectors @ self._vectors.T
        lower: Floats = linalg.lapack.dpotri(self._root, lower=True)[0]
        return lower + np.tril(lower, -1).T

    def update(self, moved: Floats, fall: Floats) -> None:
        """Learn from a step, and from how far the gradient fell along it."""
        if moved @ fall > 1e-12:
            self._updates.append((moved, fall))

    def __matmul__(self, gradient: Floats) -> Floats:
        shares = []
        for moved, fall in reversed(self._updates):
            shares.append(moved @ gradient / (moved @ fall))
            gradient = gradient - shares[-1] * fall
        step: Floats
        if self._vectors is not None:
            step = self._vectors @ (gradient @ self._vectors)
        else:
            step = linalg.cho_solve((self._root, True), gradient, check_finite=False)
        for (moved, fall), share in zip(self._updates, reversed(shares), strict=True):
            step = step + (share - fall @ step / (moved @ fall)) * moved
        return step


def maximise[At: Point](
    evaluate: Callable[[Floats], At],
    information: Callable[[At], Floats],
    start: Floats,
    *,
    held: Bools | None = None,
    lower: Floats | float = -np.inf,
    upper: Floats | float = np.inf,
    tolerance: float = 1e-4,
    noise: float = 0.0,
    flat: float = 1e-6,
    longest_step: float = 1.5,
    steps: int = 500,
    first_information: Callable[[At], Floats] | None = None,
) -> Maximum[At]:
    """A local maximum near `start`. Parameters should be on a scale of about 1.

    Args:
        evaluate: The function and its gradient. Where it is not defined, either may be NaN.
        information: Minus the Hessian, at a point that `evaluate` returned.
        start: The parameters to start from.
        held: The parameters that stay at their start.
        lower: The least value of each parameter.
        upper: The greatest value of each parameter.
        tolerance: The search has converged when the next step promises less than this.
        noise: How much a step may lose, for a function that is only known so well.
        flat: Less information than this counts as none.
        longest_step: How far a parameter near 0 may move at once.
        steps: The most steps to take.
        first_information: A cheap stand-in for `information`, for the first round.

    Returns:
        The last point, the information there, and whether it is a maximum.

    Example:
        best = maximise(likelihood.evaluate, likelihood.information, np.zeros(10))
    """

    def search(at: At, free: Bools, step: Floats) -> At | None:
        """The first point along a shrinking step that is no worse."""
        step = step / np.max(abs(step) / np.maximum(longest_step, abs(at.x[free]) / 2), initial=1)
        least = at.loglik - noise - 1e-11 * (1 + abs(at.loglik))
        for shrink in 3.0 ** np.arange(8):
            x = at.x.copy()
            x[free] += step / shrink
            with np.errstate(all="ignore"):
                reached = evaluate(np.clip(x, lower, upper))
            if reached.loglik > least and np.isfinite(reached.gradient).all():
                return reached
        return None

    def free_at(at: At) -> Bools:
        stopped = np.where(at.gradient > 0, at.x >= upper, at.x <= lower)
        return ~stopped if held is None else ~(stopped | held)

    at, stalls, guide = evaluate(np.clip(start, lower, upper)), 0, first_information or information
    while True:
        curvature, exact, guide = guide(at), guide is information, information
        free = free_at(at)
        inverse = Inverse(curvature, flat, free)
        step = inverse @ at.gradient[free]
        if exact and at.gradient[free] @ step < 2 * tolerance:
            # Level ground, such as a variance of zero, may be a saddle.
            beyond = None if inverse.upwards is None else search(at, free, inverse.upwards / 4)
            if beyond is None or beyond.loglik < at.loglik + tolerance:
                return Maximum(at, curvature, free, True, steps)
            at, step = beyond, inverse @ beyond.gradient[free]
        if exact and (not steps or stalls == MAX_STALLS):
            return Maximum(at, curvature, free, False, steps)
        before = at
        for _ in range(min(STEPS_PER_ROUND, steps)):
            steps -= 1
            if (reached := search(at, free, step)) is None:
                break
            inverse.update((reached.x - at.x)[free], (at.gradient - reached.gradient)[free])
            at, was_free, free = reached, free, free_at(reached)
            if (free != was_free).any():
                inverse = Inverse(curvature, flat, free)
            step = inverse @ at.gradient[free]
            if at.gradient[free] @ step < tolerance:
                break
        if exact and at.loglik < before.loglik + tolerance / 10:
            stalls = MAX_STALLS if at is before else stalls + 1
