"""The area under a spec's density, by brute force."""

from collections.abc import Mapping

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.marginal.integral import density_program
from fastslow.marginal.observations import EXACT
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.scenario import TimedTestScenario

CASES, DEADLINE = 4, 15.0
#: Cells of log time, relative to the deadline, which lies on an edge.
STEP, BELOW, ABOVE = 0.004, 14, 8


def trial_values(spec: Spec) -> dict[str, Floats]:
    """A few persons, each with an item of their own."""
    rng = np.random.default_rng(0)
    values = TimedTestScenario(items=CASES).true_values(spec, rng)
    persons = values.population[0, :, :-1] @ rng.standard_normal((len(spec.person), CASES))
    rows = (*persons, *values.item, *np.outer(values.shared, np.ones(CASES)))
    known = dict(zip((*spec.person, *spec.item, *spec.shared), rows, strict=True))
    known |= {name: rng.standard_normal(CASES) for name in spec.covariates}
    return known | {"deadline": np.full(CASES, DEADLINE)}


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
