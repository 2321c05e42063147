"""The marginal estimator: person parameters are multivariate normal with mean 0."""

from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.base.newton_bfgs import Inverse, Maximum, maximise
from fastslow.base.parallel import one_blas_thread
from fastslow.core.components import Estimator
from fastslow.core.fits import Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.data.categories import draw_categories
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.whole_tests.fit import WholeFit, critical_z
from fastslow_plugins.whole_tests.likelihood import Evaluation, Likelihood
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.starting_values import starting_values

#: The factor by which a grid is refined, and how often the fit may be repeated on a finer one.
REFINEMENT, REFINEMENTS = 1.3, 4
#: A standard deviation past this is as good as infinite.
WIDEST = 12.0
#: A standard deviation below this, or this share of one given the others, is on the boundary.
NARROWEST = 0.03
#: A parameter with a standard error past this has no estimate worth the name.
LARGEST_ERROR = 25.0
#: From this many parameters on, inverting the information gains from several cores.
LARGE_MATRIX = 600
PARTCHEV = (
    "Partchev, I., & De Boeck, P. (2012). Can fast and slow intelligence be differentiated? "
    "Intelligence, 40(1), 23-32."
)
#: Converged when the next step promises less log-likelihood than this. The second is for a spec
#: with a kink, whose gradient jumps whenever the kink passes a grid point.
TOLERANCE, KINKED_TOLERANCE = 1e-4, 2e-3
#: A step may lose this much, because each point is evaluated on a grid of its own.
GRID_NOISE = 2e-3


@attrs.frozen(kw_only=True, eq=False)
class MarginalFit(WholeFit):
    #: A Cholesky factor of the person parameters' covariance.
    cholesky: Floats = attrs.field(repr=False)
    #: Standard errors: of the standard deviations on the diagonal, of the correlations below it.
    population_errors: Floats = attrs.field(repr=False)
    #: How much the log-likelihood changed on a finer grid.
    quadrature_error: float
    fineness: float = attrs.field(repr=False)
    fitted_by: Marginal = attrs.field(repr=False)

    def population(self, alpha: float = 0.05) -> pd.DataFrame:
        names, summary, z = self.model.spec.person, summarise(self.cholesky), critical_z(alpha)
        spreads = summary.diagonal()
        pairs = [(d, d) for d in range(len(names))] + list(np.argwhere(np.tri(len(names), k=-1)))
        rows = []
        for d, e in pairs:
            estimate, se = summary[d, e], self.population_errors[d, e]
            if se > LARGEST_ERROR or (d != e and min(spreads[d], spreads[e]) < NARROWEST):
                estimate = se = np.nan
            elif d == e and estimate > 0.99 * WIDEST:
                estimate, se = np.inf, np.nan
            # The interval is symmetric because, with errors of measurement, a correlation's
            # estimate is about normal right up to 1. Fisher's z would put 1 out of reach.
            bounds = (0, np.inf) if d == e else (-1, 1)
            low, high = np.clip([estimate - z * se, estimate + z * se], *bounds)
            kind = "sd" if d == e else "correlation"
            rows.append((kind, names[e], None if d == e else names[d], estimate, se, low, high))
        return pd.DataFrame(rows, columns=super().population().columns)

    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Posterior means and variances."""
        likelihood = Likelihood(self.model, self.data, self.fitted_by.factored)
        likelihood.fineness = self.fineness
        x = np.append(self.values, self.cholesky[likelihood.form.free])
        return list(self.model.spec.person), *likelihood.person_moments(x)

    def reliability_of(self, spread: Any, error: Any) -> Any:
        return spread / (spread + error)

    def draw(self, rng: np.random.Generator) -> Ints:
        """New persons from the fitted population answer the same items."""
        spec, data = self.model.spec, self.data
        theta = self.cholesky @ rng.standard_normal((len(spec.person), len(data.persons)))
        values = dict(zip(spec.person, theta[:, data.person], strict=True))
        values |= dict(zip(spec.item, self.values[:, data.item], strict=True))
        return draw_categories(self.model.probabilities(values), rng)


def summarise(cholesky: Floats) -> Floats:
    """Correlations, with standard deviations on the diagonal."""
    spreads = np.linalg.norm(cholesky, axis=1)
    directions = cholesky / np.maximum(spreads, 1e-300)[:, None]
    summary: Floats = np.clip(directions @ directions.T, -1, 1)
    np.fill_diagonal(summary, spreads)
    return summary


@attrs.frozen(kw_only=True)
class Marginal(Estimator):
    name = "marginal"
    title = "Marginal maximum likelihood, with normal person parameters"
    accepts = default_for = (Responses,)
    methods = (
        "Marginal maximum likelihood takes the person parameters to be multivariate normal "
        "with mean 0 (Partchev & De Boeck, 2012); the integrals were checked on a finer grid. "
        "Person estimates are posterior means. Standard errors come from the observed information."
    )
    references = (PARTCHEV,)

    #: How much the log-likelihood may change on a finer grid, for each 10,000 persons or fewer.
    tolerance: float = 0.01
    max_iterations: int = 500
    #: Whether to use the factored integral where the spec allows it.
    factored: bool = True

    def __attrs_post_init__(self) -> None:
        check_between("tolerance", self.tolerance)
        check_count("max_iterations", self.max_iterations)
        if not isinstance(self.factored, bool):
            raise FastSlowError(f"factored must be True or False, not {self.factored!r}.")

    def supports(self, model: Model, data: Data) -> bool:
        return isinstance(model, SpecModel) and isinstance(data, Responses)

    def fit(self, model: Model, data: Data) -> MarginalFit:
        if not (isinstance(model, SpecModel) and isinstance(data, Responses)):
            raise FastSlowError("The marginal estimator fits specs to whole tests only.")
        likelihood = Likelihood(model, data, self.factored)
        with one_blas_thread(likelihood.size < LARGE_MATRIX):
            return self._fit(model, data, likelihood)

    def _fit(self, model: SpecModel, data: Responses, likelihood: Likelihood) -> MarginalFit:
        form = likelihood.form
        x, held = starting_values(likelihood)
        limit = np.append(np.repeat(form.limit, len(data.items)), [WIDEST] * form.free.sum())
        limit[held] = np.inf
        tolerance = self.tolerance * max(1, len(data.persons) / 10_000)
        steps = self.max_iterations
        for _ in range(1 + REFINEMENTS):
            summit = _climb(likelihood, x, held, limit, steps)
            x, steps = summit.at.x, summit.steps_left
            likelihood.fineness *= REFINEMENT
            loglik = likelihood.evaluate(x, order=0).loglik
            error = abs(loglik - summit.at.loglik)
            # A climb can also stall because its grid is too coarse.
            if (error <= tolerance and summit.converged) or not steps:
                break

        covariance, population_errors = _uncertainty(likelihood, summit)
        estimates = _estimates(likelihood, summit, held, covariance)
        cholesky = likelihood.cholesky(x)
        status, notes = _outcome(summit, error > tolerance, cholesky, estimates)
        parameters = likelihood.size + form.population_parameters
        return MarginalFit(
            model=model,
            estimator=self.name,
            data=data,
            n=np.array([len(data.persons)]),
            parameters=np.array([parameters]),
            loglik=np.array([loglik]),
            status=np.array([status]),
            estimates=estimates,
            values=likelihood.items(x),
            covariance=covariance,
            ignored=np.zeros((likelihood.size, 0)),
            informed=parameters - int((likelihood.items(held) & np.isnan(estimates)).sum()),
            notes=notes,
            cholesky=cholesky,
            population_errors=population_errors,
            quadrature_error=error,
            fineness=likelihood.fineness,
            fitted_by=self,
        )


def _climb(
    likelihood: Likelihood, x: Floats, held: Bools, limit: Floats, steps: int
) -> Maximum[Evaluation]:
    # The first round only needs a rough guide, which a sample of the persons gives.
    sample = likelihood.sample()
    return maximise(
        likelihood.evaluate,
        lambda at: likelihood.information(at.x, at.grid),
        x,
        held=held,
        lower=-limit,
        upper=limit,
        tolerance=TOLERANCE if likelihood.smooth else KINKED_TOLERANCE,
        noise=GRID_NOISE,
        steps=steps,
        first_information=(
            None if sample is likelihood else lambda at: sample.information(at.x, at.grid)
        ),
    )


def _uncertainty(likelihood: Likelihood, summit: Maximum[Evaluation]) -> tuple[Floats, Floats]:
    """The item parameters' covariance, and the standard errors of `summarise`."""
    at, information = summit.at, summit.information.copy()
    # The factor's last entry matters only by its square, so at 0 the delta method would give a
    # correlation of 1 no error. Step just off 0, and take the curvature in the square.
    least = 2 * NARROWEST * max(float(np.linalg.norm(likelihood.cholesky(at.x)[-1])), 0.5)
    if abs(at.x[-1]) < least:
        at = likelihood.evaluate(np.append(at.x[:-1], least))
        information = likelihood.information(at.x, at.grid)
    information[-1, -1] += at.gradient[-1] / at.x[-1]
    free, size = np.ix_(summit.free, summit.free), likelihood.size
    covariance = np.zeros_like(information)
    covariance[free] = Inverse(information[free], 1e-6).matrix()

    def summary(shift: Floats) -> Floats:
        return summarise(likelihood.cholesky(np.append(at.x[:size], at.x[size:] + shift)))

    slopes = np.array([summary(h) - summary(-h) for h in 1e-6 * np.eye(len(at.x) - size)]) / 2e-6
    variances = np.einsum("ade,ab,bde->de", slopes, covariance[size:, size:], slopes)
    return covariance[:size, :size], np.sqrt(np.abs(variances)).round(7)


def _estimates(
    likelihood: Likelihood, summit: Maximum[Evaluation], held: Bools, covariance: Floats
) -> Floats:
    """The item parameters, with infinity or NaN in place of those that have no estimate."""
    values = likelihood.items(summit.at.x)
    stopped = likelihood.items(~summit.free & ~held)
    vague = likelihood.items(held) | (likelihood.items(covariance.diagonal()) > LARGEST_ERROR**2)
    # The parameters beside an infinite discrimination grow with it.
    beside = np.zeros_like(stopped)
    for term in likelihood.terms:
        beside[term.items] |= stopped[term.items].any(axis=0)
    infinite = stopped | (vague & (np.abs(values) > 7))
    return np.where(infinite, np.copysign(np.inf, values), np.where(vague | beside, np.nan, values))


def _outcome(
    summit: Maximum[Evaluation], rough: bool, cholesky: Floats, estimates: Floats
) -> tuple[Status, tuple[str, ...]]:
    if not summit.converged:
        return Status.NOT_CONVERGED, ("The fit has not converged. Do not use its estimates.",)
    if rough:
        note = "The log-likelihood still changes on the finest grid. Treat the fit as approximate."
        return Status.NOT_CONVERGED, (note,)
    spreads = np.linalg.norm(cholesky, axis=1)
    if (np.abs(cholesky.diagonal()) < NARROWEST * np.maximum(spreads, 1)).any():
        note = "A person parameter does not vary, or follows entirely from the others."
        return Status.BOUNDARY, (note,)
    if spreads.max() > 0.99 * WIDEST:
        return Status.BOUNDARY, ("A person parameter's standard deviation grows without end.",)
    return Status.OK if np.isfinite(estimates).all() else Status.BOUNDARY, ()
