"""Climbs towards a maximum by limited-memory BFGS, without ever forming the information.

It can be stopped and taken up again, so that starts and models can be raced against each other.
"""

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.marginal.curvature import Curvature
from fastslow.marginal.likelihood import Likelihood, Point
from fastslow.marginal.shrinkage import effective_parameters, penalty, prior_precision
from fastslow.marginal.starts import Problem

#: The steps after which the curvature is worked out afresh. Later rounds are as long as the last.
ROUNDS = (2, 3, 6, 10)
LONGEST_STEP = 1.0


@attrs.frozen(eq=False)
class _Height:
    """A point, with the prior taken into account."""

    at: Point
    value: float
    gradient: Floats


class Ascent:
    """With a `prior` (a precision for each item parameter, which may be 0), items are shrunk."""

    def __init__(
        self, problem: Problem, likelihood: Likelihood, x: Floats, prior: Floats | None = None
    ) -> None:
        self.problem, self.likelihood, self.shrinks = problem, likelihood, prior is not None
        self.prior = np.zeros(len(likelihood.model.item)) if prior is None else prior
        self._here = self._height(likelihood.evaluate(x))
        #: What the next step is expected to gain.
        self.promise = np.inf
        self._rounding = float(np.finfo(likelihood.model.precision).eps) * 5 * len(likelihood.data)
        #: Whether no step could be found that gains.
        self.stuck = False
        self.steps = self._round = self._left = 0
        self._updates: list[tuple[Floats, Floats]] = []

    @property
    def at(self) -> Point:
        return self._here.at

    @property
    def valid(self) -> bool:
        return bool(self.at.loglik > -1e29 and np.isfinite(self.at.gradient).all())

    @property
    def parameters(self) -> float:
        """The number of parameters, less what shrinkage has taken from them."""
        layout = self.problem.layout
        rest = layout.size - layout.of_items.stop
        return float(rest + effective_parameters(self._curvature.blocks, self.prior))

    @property
    def merit(self) -> float:
        """The log-likelihood to expect of new persons: minus half the AIC."""
        return self.at.loglik - self.parameters

    def skip_first_rounds(self) -> Ascent:
        """For a start that is already close."""
        self._round = 2
        return self

    def climb(self, tolerance: float, steps: int) -> Ascent:
        """Go on until a step promises less than `tolerance`, or for this many steps."""
        for _ in range(0 if self.stuck else steps):
            if fresh := not self._left:
                self._refresh()
            step = self._direction()
            self.promise = float(step @ self._here.gradient) / 2
            if self.promise < tolerance and (self._round > 2 or not self.shrinks):
                break
            reached = self._search(step, max(tolerance / 4, self.promise / 50, self._rounding))
            self.steps += 1
            if reached is None:
                # So close to the top, the grid's own error decides whether a step gains.
                if fresh or self.promise < 5 * tolerance:
                    self.stuck = True
                    break
                self._left = 0
                continue
            moved, fall = reached.at.x - self.at.x, self._here.gradient - reached.gradient
            if moved @ fall > 0:
                self._updates.append((moved, fall * self._free))
            self._here, self._left = reached, self._left - 1
            if (self._free_now() != self._free).any():
                self._set_free()
        return self

    def _height(self, at: Point) -> _Height:
        layout = self.problem.layout
        cost, slope = penalty(at.x[layout.of_items].reshape(-1, layout.items), self.prior)
        gradient = at.gradient.copy()
        gradient[layout.of_items] -= slope.ravel()
        return _Height(at, at.loglik - cost, gradient)

    def _refresh(self) -> None:
        layout = self.problem.layout
        self._curvature = Curvature(self.likelihood, self.at, self.problem.spreads)
        if self.shrinks:
            item, slope = (
                v[layout.of_items].reshape(-1, layout.items) for v in (self.at.x, self.at.gradient)
            )
            self.prior = prior_precision(item, slope, self._curvature.blocks, self.prior)
            self._here = self._height(self.at)
        self._left = ROUNDS[min(self._round, len(ROUNDS) - 1)]
        self._round += 1
        self._updates = []
        self._set_free()

    def _free_now(self) -> np.ndarray:
        x, slope, problem = self.at.x, self._here.gradient, self.problem
        return ~(((x <= problem.least) & (slope < 0)) | ((x >= problem.most) & (slope > 0)))

    def _set_free(self) -> None:
        self._free = self._free_now()
        self._curvature.prepare(self._free, self.prior)
        updates = [(moved * self._free, fall * self._free) for moved, fall in self._updates]
        self._updates = [(moved, fall) for moved, fall in updates if moved @ fall > 0]

    def _direction(self) -> Floats:
        """The two-loop recursion (Nocedal and Wright, 2006, Algorithm 7.4)."""
        gradient, shares = self._here.gradient * self._free, []
        for moved, fall in reversed(self._updates):
            shares.append(moved @ gradient / (moved @ fall))
            gradient = gradient - shares[-1] * fall
        step = self._curvature.solve(gradient)
        for (moved, fall), share in zip(self._updates, reversed(shares), strict=True):
            step = step + (share - fall @ step / (moved @ fall)) * moved
        return step

    def _search(self, step: Floats, noise: float) -> _Height | None:
        """The first point along a shrinking step that is no worse."""
        x, problem = self.at.x, self.problem
        longest = np.maximum(LONGEST_STEP, np.abs(x) / 2)
        # A few wild items should not hold back the rest.
        clipped = np.clip(step, -longest, longest)
        keeps_course = clipped @ self._here.gradient > 0
        step = clipped if keeps_course else step / np.max(np.abs(step) / longest)
        for shrink in (1, 4, 30):
            moved = np.clip(x + step / shrink, problem.least, problem.most)
            reached = self._height(self.likelihood.evaluate(moved))
            if reached.value > self._here.value - noise and np.isfinite(reached.gradient).all():
                return reached
        return None
