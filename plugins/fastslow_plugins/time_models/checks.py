"""What must hold of a spec of the times. A formula that is no density would win any comparison."""

import functools
from collections.abc import Iterator

import numpy as np

from fastslow.conformance.outcome import require, require_close
from fastslow.core.components import Check, Checker
from fastslow.core.model import Component
from fastslow.core.registry import Registry
from fastslow.marginal.density import log_density, symbols
from fastslow.marginal.integral import density_program
from fastslow.marginal.observations import EXACT, Record
from fastslow.marginal.sampling import draw_given
from fastslow.specs.formula import numeric
from fastslow.specs.spec import Spec
from fastslow_plugins.time_models.area import (
    CASES,
    DEADLINE,
    area_by_accuracy,
    integrand,
    trial_values,
)
from fastslow_plugins.time_models.model import TimeModel

DRAWS = 4000


class DensityChecks(Checker):
    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        if isinstance(component, TimeModel):
            for claim, check in (
                ("the joint density integrates to 1", _integrates_to_one),
                ("the chance of a time-out is the area past the deadline", _survival_is_area),
                ("the estimator's derivatives equal SymPy's", _derivatives_agree),
                ("simulated responses follow the density", _draws_follow_density),
            ):
                yield claim, functools.partial(check, component.spec)


def _integrates_to_one(spec: Spec) -> None:
    require_close(area_by_accuracy(spec, trial_values(spec)).sum(axis=0), 1, 2e-3)


def _survival_is_area(spec: Spec) -> None:
    values = trial_values(spec)
    times, mass = integrand(spec, values)
    survival = np.exp(density_program(spec, Record(points=0))(values))
    require_close((mass * (times > DEADLINE)).sum(axis=(0, 1)) + 1, survival + 1, 2e-3)


def _derivatives_agree(spec: Spec) -> None:
    values = trial_values(spec)
    values |= draw_given(spec, values, CASES, np.random.default_rng(1))
    density, names = log_density(spec), (*spec.person, *spec.item, *spec.shared)
    formulas = [density, *(density.diff(symbols(spec)[name]) for name in names)]
    wanted = numeric([symbols(spec)[name] for name in values], formulas)(*values.values())
    for level, name in enumerate(spec.person, 1):
        values[name] = values[name].reshape(*(1,) * level, CASES)
    program = density_program(spec, EXACT)
    slopes = program.gradient(program.run(values), lambda level: np.ones((*(1,) * level, CASES)))
    found = [program(values), *(slopes.get(name, 0) for name in names)]
    for ours, theirs in zip(found, wanted, strict=True):
        require_close(np.ravel(ours) + np.zeros(CASES), theirs + np.zeros(CASES), 1e-6)


def _draws_follow_density(spec: Spec) -> None:
    values = {name: column[:1] for name, column in trial_values(spec).items()}
    many = {name: column.repeat(DRAWS) for name, column in values.items()}
    drawn = draw_given(spec, many, DRAWS, np.random.default_rng(2))
    times, mass = integrand(spec, values)
    for correct, own in enumerate(mass):
        seen = np.searchsorted(np.sort(drawn["time"][drawn["correct"] == correct]), times[:, 0])
        distance = np.abs(seen / DRAWS - own[:, 0].cumsum()).max()
        require(distance < 2.2 / DRAWS**0.5, f"the distributions differ by {distance:.3f}")
