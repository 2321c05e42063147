"""Marginal maximum likelihood, from the search to the standard errors."""

import functools

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import DataError
from fastslow.base.newton_bfgs import Inverse, Maximum, maximise
from fastslow.base.parallel import LARGE_MATRIX, one_blas_thread
from fastslow.marginal.ascent import Ascent
from fastslow.marginal.density import log_density
from fastslow.marginal.estimates import Estimates
from fastslow.marginal.information import information
from fastslow.marginal.likelihood import Likelihood, Point
from fastslow.marginal.observations import Observations
from fastslow.marginal.search import best_start, carried_to, no_start, samples
from fastslow.marginal.starts import Problem, set_up
from fastslow.specs.formula import Expr
from fastslow.specs.spec import Spec

#: Points on each axis, from the grid that is tried first to the finest.
POINTS = (5, 7, 11, 17, 25)
MOST_NODES = 3200
MOST_PARAMETERS = 6000
#: The fit has converged when a step promises less than the first, or than the second if it is
#: also short: this share of each parameter's size.
TOLERANCE, CLOSE, SHORT = 2e-4, 0.03, 0.05
#: A grid is fine enough when the next would move the estimates by less log-likelihood than this.
GRID_TOLERANCE = 0.02
#: On the finest grid, this much may be left to gain. No comparison of models turns on it.
NEAR_ENOUGH = 0.25
#: Less information than this counts as none.
FLAT = 1e-6


def estimate(spec: Spec, data: Observations) -> Estimates:
    """The maximum of the marginal likelihood, with persons normal within each group."""
    if (count := len(spec.item) * data.items) > MOST_PARAMETERS:
        raise DataError(
            f"{spec.name} has {count:,} item parameters on these data, past the limit of "
            f"{MOST_PARAMETERS:,} for standard errors. Fit fewer items at a time."
        )
    problem, grids = set_up(spec, data), grid_sizes(spec)
    with one_blas_thread(problem.layout.size < LARGE_MATRIX):
        likelihood, x = _approach(problem, data, grids[0])
        for sizes in grids[1:] or grids:
            likelihood = Likelihood(problem.layout, data, likelihood.sizes, likelihood.grids)
            found, inverse, x = _finish(problem, likelihood, x)
            free = found.free
            likelihood = Likelihood(problem.layout, data, sizes, likelihood.grids)
            finer = likelihood.evaluate(x)
            promise = finer.gradient[free] @ (inverse @ finer.gradient[free]) / 2
            if promise < GRID_TOLERANCE:
                break
        covariance = np.zeros((len(x), len(x)))
        covariance[np.ix_(free, free)] = inverse.matrix()
    return Estimates(
        layout=problem.layout,
        values=problem.layout.values(x),
        covariance=covariance,
        at_limit=~free,
        loglik=finer.loglik,
        converged=bool(promise < NEAR_ENOUGH and (found.converged or inverse.upwards is None)),
        sizes=likelihood.sizes,
    )


@functools.lru_cache(maxsize=256)
def grid_sizes(spec: Spec) -> list[tuple[int, ...]]:
    """Ever finer grids. Three points are exact for a last parameter whose posterior is normal."""
    count = len(spec.person)
    density = log_density(spec)
    last = [symbol for symbol in density.free_symbols if symbol.name in spec.person[-1:]]
    normal = bool(last) and _degree(density, last[0]) <= 2
    grids = [(points,) * (count - normal) + (3,) * normal for points in POINTS]
    return [sizes for sizes in dict.fromkeys(grids) if np.prod(sizes) <= MOST_NODES]


def _degree(expression: Expr, symbol: Expr) -> float:
    if symbol not in expression.free_symbols:
        return 0
    if expression.is_Add or expression.is_Mul:
        degrees = [_degree(part, symbol) for part in expression.args]
        return max(degrees) if expression.is_Add else sum(degrees)
    if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        return int(expression.exp) * _degree(expression.base, symbol)
    return 1 if expression.is_Symbol else np.inf


def _approach(
    problem: Problem, data: Observations, sizes: tuple[int, ...]
) -> tuple[Likelihood, Floats]:
    """Get close in single precision, without the cost of the information."""
    x, grids = problem.starts[0], None
    if searched := len(problem.starts) > 1 or np.prod(sizes) > 30 or len(data) > 50_000:
        first, *larger = samples(data)
        climb = functools.reduce(carried_to, larger, best_start(problem, first))
        x, grids = climb.at.x, climb.likelihood.grids
    likelihood = Likelihood(problem.layout, data, sizes, grids, np.float32)
    climb = Ascent(problem, likelihood, x)
    if not climb.valid:
        raise no_start(problem)
    climb = climb.skip_first_rounds() if searched else climb
    return likelihood, climb.climb(CLOSE / 4, 40).at.x


def _finish(
    problem: Problem, likelihood: Likelihood, x: Floats
) -> tuple[Maximum[Point], Inverse, Floats]:
    """Newton's method. Its last step is short, and is taken without a new information."""
    for tolerance in (CLOSE, TOLERANCE if len(likelihood.sizes) < 3 else 10 * TOLERANCE):
        found = maximise(
            likelihood.evaluate,
            lambda at: information(likelihood, at.x),
            x,
            lower=problem.least,
            upper=problem.most,
            tolerance=tolerance,
            noise=1e-4 * likelihood.data.persons,
            flat=FLAT,
            steps=36,
        )
        x, inverse = found.at.x.copy(), Inverse(found.information, FLAT, found.free)
        step = inverse @ found.at.gradient[found.free]
        if found.converged and (np.abs(step) < SHORT * np.maximum(abs(x[found.free]), 2)).all():
            x[found.free] += step
            break
    return found, inverse, np.clip(x, problem.least, problem.most)
