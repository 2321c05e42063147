"""The marginal estimator: person parameters are multivariate normal with mean 0."""

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import FastSlowError, check_between, check_count
from fastslow.base.newton_bfgs import Maximum, maximise
from fastslow.base.parallel import LARGE_MATRIX, one_blas_thread
from fastslow.base.progress import working
from fastslow.core.components import Estimator
from fastslow.core.fits import Status
from fastslow.core.model import Model
from fastslow.data.batch import Data
from fastslow.data.categories import draw_categories
from fastslow.marginal.integrated import Integrated
from fastslow_plugins.split_models.model import SpecModel
from fastslow_plugins.split_models.population import chances_of
from fastslow_plugins.whole_tests.fit import WholeFit, critical_z
from fastslow_plugins.whole_tests.general.model import GeneralModel
from fastslow_plugins.whole_tests.identification import identify
from fastslow_plugins.whole_tests.likelihood import Evaluation, Likelihood
from fastslow_plugins.whole_tests.marginal_estimates import LARGEST_ERROR, Estimates
from fastslow_plugins.whole_tests.normal_population import WIDEST, summarise
from fastslow_plugins.whole_tests.patterns import check_size
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.starting_values import starting_values
lazy from fastslow.marginal.fitted import Fitted
lazy from fastslow_plugins.whole_tests.general.fit import fit_general

#: The factor by which a grid is refined, and how often the fit may be repeated on a finer one.
REFINEMENT, REFINEMENTS = 1.3, 4
#: A standard deviation below this many units is on the boundary, as is this share of one that the
#: others leave.
NARROWEST = 0.03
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
class MarginalFit(Integrated, WholeFit):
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
        units = identify(self.model).person_units
        spreads = summary.diagonal() / units
        pairs = [(d, d) for d in range(len(names))] + list(np.argwhere(np.tri(len(names), k=-1)))
        rows = []
        for d, e in pairs:
            estimate, se = summary[d, e], self.population_errors[d, e]
            vague = se > LARGEST_ERROR * (units[d] if d == e else 1)
            if vague or (d != e and min(spreads[d], spreads[e]) < NARROWEST):
                estimate = se = np.nan
            elif d == e and spreads[d] > 0.99 * WIDEST:
                estimate, se = np.inf, np.nan
            # The interval is symmetric because, with errors of measurement, a correlation's
            # estimate is about normal right up to 1. Fisher's z would put 1 out of reach.
            bounds = (0, np.inf) if d == e else (-1, 1)
            low, high = np.clip([estimate - z * se, estimate + z * se], *bounds)
            kind = "sd" if d == e else "correlation"
            rows.append((kind, names[e], None if d == e else names[d], estimate, se, low, high))
        return pd.DataFrame(rows, columns=super().population().columns)

    def fitted(self) -> Fitted:
        data, root = self.data, self.cholesky
        return Fitted.plain(
            self.model.spec, self.values, root, data.observations(), data.persons, data.items
        )

    def person_estimates(self) -> tuple[list[str], Floats, Floats]:
        """Posterior means and variances."""
        likelihood = Likelihood(self.model, self.data, self.fitted_by.factored)
        likelihood.fineness = self.fineness
        means, variances = likelihood.person_moments(likelihood.pack(self.values, self.cholesky))
        units = likelihood.form.person_units
        return list(self.model.spec.person), means * units, variances * units**2

    def reliabilities(self, estimates: Floats, variances: Floats) -> Floats:
        spread = estimates.var(axis=0, ddof=1)
        shares: Floats = spread / np.maximum(spread + variances.mean(axis=0), 1e-300)
        return shares

    def draw(self, rng: np.random.Generator) -> Ints:
        """New persons from the fitted population answer the same items."""
        spec, data = self.model.spec, self.data
        theta = self.cholesky @ rng.standard_normal((len(spec.person), len(data.persons)))
        values = dict(zip(spec.person, theta[:, data.person], strict=True))
        values |= dict(zip(spec.item, self.values[:, data.item], strict=True))
        return draw_categories(chances_of(self.model, values), rng)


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
        return isinstance(model, SpecModel | GeneralModel) and isinstance(data, Responses)

    def check_limits(self, model: Model, data: Data) -> None:
        assert isinstance(model, SpecModel | GeneralModel) and isinstance(data, Responses)
        check_size(data, len(model.spec.item))

    def fit(self, model: Model, data: Data) -> WholeFit:
        if not (isinstance(model, SpecModel | GeneralModel) and isinstance(data, Responses)):
            raise FastSlowError("The marginal estimator fits specs to whole tests only.")
        if isinstance(model, GeneralModel) or data.background.grouped:
            return fit_general(model, data, self)
        likelihood = Likelihood(model, data, self.factored)
        with working(f"Fitting {model.name}"), one_blas_thread(likelihood.size < LARGE_MATRIX):
            return self._fit(model, data, likelihood)

    def _fit(self, model: SpecModel, data: Responses, likelihood: Likelihood) -> MarginalFit:
        form = likelihood.form
        x, held = starting_values(likelihood)
        tolerance = self.tolerance * max(1, len(data.persons) / 10_000)
        steps = self.max_iterations
        while likelihood.fineness > 1 and likelihood.grid_is_too_large(x):
            likelihood.fineness /= REFINEMENT
        for _ in range(1 + REFINEMENTS):
            best = _climb(likelihood, x, held, steps)
            x, steps = best.at.x, best.steps_left
            likelihood.fineness *= REFINEMENT
            loglik = likelihood.evaluate(x, order=0).loglik
            error = abs(loglik - best.at.loglik)
            # A climb can also stall because its grid is too coarse.
            if (error <= tolerance and best.converged) or not steps:
                break
            if likelihood.grid_is_too_large(x):
                break

        estimates, cholesky = Estimates.at(best, likelihood, held), likelihood.cholesky(x)
        status, notes = _outcome(best, error > tolerance, cholesky, estimates)
        item_units, person_units = form.item_units[:, None], form.person_units[:, None]
        units = np.repeat(item_units, len(data.items))
        return MarginalFit(
            model=model,
            estimator=self.name,
            data=data,
            n=np.array([len(data.persons)]),
            parameters=np.array([likelihood.size + form.population.parameters]),
            loglik=np.array([loglik]),
            status=np.array([status]),
            estimates=estimates.items * item_units,
            limits=estimates.limits,
            values=likelihood.items(x) * item_units,
            covariance=estimates.covariance * units * units[:, None],
            ignored=np.zeros((likelihood.size, 0)),
            informed=estimates.informed + form.population.parameters,
            notes=notes,
            cholesky=cholesky * person_units,
            population_errors=estimates.population_errors * person_units ** np.eye(len(cholesky)),
            quadrature_error=error,
            fineness=likelihood.fineness,
            fitted_by=self,
        )


def _climb(likelihood: Likelihood, x: Floats, held: Bools, steps: int) -> Maximum[Evaluation]:
    form, items = likelihood.form, likelihood.shape[1]
    bounds = np.repeat(np.clip(form.domain, -form.limit, form.limit), items, axis=1)
    lower, upper = np.where(held, x, np.hstack([bounds, form.population.bounds]))
    # The first round only needs a rough guide, which a sample of the persons gives.
    sample = likelihood.sample()
    return maximise(
        likelihood.evaluate,
        lambda at: likelihood.information(at.x, at.grid),
        x,
        held=held,
        lower=lower,
        upper=upper,
        tolerance=TOLERANCE if likelihood.smooth else KINKED_TOLERANCE,
        noise=GRID_NOISE,
        steps=steps,
        first_information=(
            None if sample is likelihood else lambda at: sample.information(at.x, at.grid)
        ),
    )


def _outcome(
    best: Maximum[Evaluation], rough: bool, cholesky: Floats, estimates: Estimates
) -> tuple[Status, tuple[str, ...]]:
    if not best.converged:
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
    inside = np.isfinite(estimates.items) & (estimates.limits == "")
    return Status.OK if inside.all() else Status.BOUNDARY, ()
