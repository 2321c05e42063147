"""The area under a spec's density, by brute force."""

from collections.abc import Mapping

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.marginal.integral import density_program
from fastslow.marginal.observations import EXACT
from fastslow.specs.spec import Spec

#: Cells of log time, relative to the deadline, which lies on an edge.
STEP, BELOW, ABOVE = 0.004, 14, 8


def integrand(spec: Spec, values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """Times by cell and case, and the probability of each by accuracy, cell and case."""
    bounded = all("deadline" in node.family.names for node in spec.time_nodes)
    middles = np.arange(-BELOW + STEP / 2, 0 if bounded else ABOVE, STEP)
    times = values["deadline"] * np.exp(middles)[:, None]
    response = {"time": times, "correct": np.array([0.0, 1.0])[:, None, None]}
    with np.errstate(all="ignore"):
        density = np.exp(density_program(spec, EXACT)({**values, **response}))
    return times, density * times * STEP + np.zeros((2, 1, 1))


def area_by_accuracy(spec: Spec, values: Mapping[str, Floats]) -> Floats:
    area: Floats = integrand(spec, values)[1].sum(axis=1)
    return area
