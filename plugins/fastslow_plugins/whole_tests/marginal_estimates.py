"""What a maximum of the marginal likelihood says of each parameter, in the parameters' units."""

import attrs
import numpy as np
from numpy.typing import NDArray

from fastslow.base.arrays import Bools, Floats
from fastslow.base.newton_bfgs import Inverse, Maximum
from fastslow_plugins.whole_tests.ceiling import at_ceiling
from fastslow_plugins.whole_tests.identification import probe
from fastslow_plugins.whole_tests.likelihood import Evaluation, Likelihood
from fastslow_plugins.whole_tests.normal_population import summarise

#: A parameter with a standard error past this has no estimate worth the name.
LARGEST_ERROR = 25.0
#: Less information than this is none.
FLAT = 1e-6
#: A parameter this close to a point where its effect turns round is at that point.
TURN = 0.03


@attrs.frozen(eq=False)
class Estimates:
    #: With infinity or NaN in place of the item parameters that have no estimate.
    items: Floats
    #: "lower", "upper" or "turning" for an item parameter at such a limit, and "" for the others.
    limits: NDArray[np.str_]
    covariance: Floats
    #: The standard errors of `summarise`.
    population_errors: Floats
    #: The number of item parameters that the data bear on.
    informed: int

    @classmethod
    def at(cls, best: Maximum[Evaluation], likelihood: Likelihood, held: Bools) -> Estimates:
        covariance, population_errors = _uncertainty(likelihood, best)
        values, one_way = likelihood.items(best.at.x), likelihood.items(held)
        stopped = likelihood.items(~best.free & ~held)
        lower, upper = (values == end[:, None] for end in likelihood.form.domain)
        runaway = stopped & ~lower & ~upper
        vague = one_way | (likelihood.items(covariance.diagonal()) > LARGEST_ERROR**2)
        # The parameters beside an infinite discrimination grow with it.
        beside = np.zeros_like(stopped)
        for term in likelihood.terms:
            beside[term.items] |= runaway[term.items].any(axis=0)
        infinite = runaway | (vague & (np.abs(values) > 7))
        items = np.where(vague | beside, np.nan, values)
        items = np.where(infinite, np.copysign(np.inf, values), items)
        cases = {
            "lower": (stopped & lower) | (~one_way & (items == -np.inf)),
            "upper": (stopped & upper) | (~one_way & (items == np.inf)),
            "turning": np.isfinite(items) & _turning(likelihood, values),
        }
        limits = np.select(list(cases.values()), list(cases), "")
        informed = _informed(likelihood, best.information, one_way, items)
        return cls(items, limits, covariance, population_errors, informed)


def _uncertainty(likelihood: Likelihood, best: Maximum[Evaluation]) -> tuple[Floats, Floats]:
    free, size = best.free.copy(), likelihood.size
    # The likelihood curves as usual in the last variance, even at its bound of 0.
    free[-1] |= best.at.x[-1] < 1
    covariance = Inverse(best.information, FLAT, free).matrix()
    if not free.all():
        # Row and column 0 are zeros, for the parameters that are not free.
        places = np.cumsum(free) * free
        covariance = np.pad(covariance, (1, 0)).take(places, axis=0).take(places, axis=1)

    def summary(shift: Floats) -> Floats:
        return summarise(likelihood.population.cholesky(best.at.x[size:] + shift))

    slopes = np.array([summary(h) - summary(0 * h) for h in 1e-7 * np.eye(len(free) - size)]) / 1e-7
    variances = np.einsum("ade,ab,bde->de", slopes, covariance[size:, size:], slopes)
    return covariance[:size, :size], np.sqrt(np.abs(variances)).round(7)


def _turning(likelihood: Likelihood, values: Floats) -> Bools:
    """The parameters whose effect changes sign at their estimates, as a square's does at 0."""
    theta = probe(len(likelihood.population.free))[:, :4]
    agreement = np.zeros(values.shape)
    for term in likelihood.terms:
        for row, parameter in enumerate(term.items):
            shift = TURN * (np.arange(len(values)) == parameter)[:, None]
            below, above = (term.evaluate("item", theta, values + s)[row] for s in (-shift, shift))
            agreement[parameter] += ((below - below[0]) * (above - above[0])).sum(axis=(0, 2))
    turning: Bools = agreement < 0
    return turning


def _informed(likelihood: Likelihood, information: Floats, held: Bools, items: Floats) -> int:
    """An infinite estimate counts, unless the item is at a ceiling that every model fits."""
    totals = likelihood.patterns.totals
    ceiling = at_ceiling((term.choice.taken, term.by_option(totals)) for term in likelihood.terms)
    index = np.arange(likelihood.size).reshape(likelihood.shape).T[ceiling]
    moving = ~held.T[ceiling]
    own = information[index[:, :, None], index[:, None]] * moving[:, :, None] * moving[:, None]
    at_the_ceiling = (np.abs(np.linalg.eigvalsh(own)) > FLAT).sum()
    return int(at_the_ceiling + (~(held & np.isnan(items)))[:, ~ceiling].sum())
