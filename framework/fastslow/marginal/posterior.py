"""What known item values and populations say about any persons and their responses."""

from collections.abc import Iterator

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.marginal.grid import Grids
from fastslow.marginal.integral import Integral
from fastslow.marginal.layout import Layout, Values
from fastslow.marginal.likelihood import Likelihood
from fastslow.marginal.observations import Observations
from fastslow.specs.spec import Spec


@attrs.frozen(eq=False)
class Posterior:
    #: Each person's marginal log-likelihood.
    loglik: Floats
    #: By person and person parameter.
    means: Floats
    variances: Floats
    #: For each hidden outcome, the probability that it is 1 in each response.
    hidden: dict[str, Floats]


def integrals(
    spec: Spec,
    values: Values,
    data: Observations,
    sizes: tuple[int, ...],
    precision: type = np.float64,
) -> Iterator[Integral]:
    """Each chunk's posterior, on grids that have settled whoever else is in the data."""
    layout = Layout(spec, data.items, len(values.population))
    grids = Grids.prior(data.persons, len(sizes))
    rough = Likelihood(layout, data, (3,) * len(sizes), precision=precision, slack=0.05)
    for _ in rough.integrals(values, grids):
        pass
    return Likelihood(layout, data, sizes, grids, precision, slack=0.2).integrals(values)


def posterior(spec: Spec, values: Values, data: Observations, sizes: tuple[int, ...]) -> Posterior:
    """Moments and hidden outcomes, on a grid with this many points on each axis."""
    return summarise(spec, data, integrals(spec, values, data, sizes))


def summarise(spec: Spec, data: Observations, parts: Iterator[Integral]) -> Posterior:
    shape = (data.persons, len(spec.person))
    hidden: dict[str, Floats] = {name: np.zeros(len(data)) for name in spec.hidden}
    found = Posterior(np.zeros(data.persons), np.zeros(shape), np.zeros(shape), hidden)
    with np.errstate(all="ignore"):
        for integral in parts:
            persons, weights = integral.chunk.persons, integral.weights
            means = np.einsum("dqn,qn->dn", integral.theta, weights)
            squares = np.square(integral.theta - means[:, None])
            found.loglik[persons], found.means[persons] = integral.loglik, means.T
            found.variances[persons] = np.einsum("dqn,qn->nd", squares, weights)
            for block in integral.chunk.blocks if hidden else ():
                inputs, program = integral.inputs(block), integral.model.program
                both = program(block.record)(inputs)
                for name, shares in hidden.items():
                    share = np.exp(np.fmin(program(block.record, (name, 1))(inputs) - both, 0))
                    # In single precision the weights can add up to just over 1.
                    shares[block.rows] = np.minimum(integral.mean(block, share), 1)
    return found
