"""True values and covariates for a simulated test."""

from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_options
from fastslow.marginal.matching import probabilities
from fastslow.marginal.starts import suited_values
from fastslow.specs.spec import Spec
from fastslow.specs.time_families import SUMMARIES
from fastslow_plugins.split_models.scenarios import WholeTestScenario


@attrs.frozen(kw_only=True)
class GeneralScenario(WholeTestScenario):
    """What `values` does not fix is the spec's `typical` value, or lies around its start."""

    def item_values(
        self, spec: Spec, rng: np.random.Generator, shape: tuple[int, ...]
    ) -> dict[str, Floats]:
        """Shared parameters are among them, with one value for all items."""
        check_options(self.values, (*spec.person, *spec.item, *spec.shared, *spec.covariates))
        summaries = dict.fromkeys(SUMMARIES, np.ones(shape))
        summaries["accuracy_logit"] = rng.normal(0.3, self.item_sd, shape)
        typical = attrs.evolve(spec, start=spec.start + spec.typical)
        suited = suited_values(typical, summaries, dict.fromkeys(spec.covariates, np.zeros(1)))
        values = {name: suited[name][:1].repeat(self.items) for name in spec.shared}
        kept = {*dict(spec.typical), *dict(spec.limits), *probabilities(spec)}
        of_accuracy = frozenset().union(*(n.names for n in spec.nodes if n.outcome == "correct"))
        for name in spec.item:
            values[name], own = suited[name] + np.zeros(shape), rng.standard_normal(shape)
            if name in kept:
                continue
            if (values[name] == 1).all():
                values[name] = np.exp(self.discrimination_sd * own)
            else:
                spread = self.difference_sd / np.sqrt(2) if name in of_accuracy else self.item_sd
                values[name] += spread * own
        for name in values.keys() & self.values.keys():
            if name in spec.shared and np.size(self.values[name]) != 1:
                raise FastSlowError(f"All items share {name}, so its value is one number.")
            values[name] = self._given(name, shape)
            if name in probabilities(spec) and not (np.abs(values[name] - 0.5) <= 0.5).all():
                raise FastSlowError(f"{name} is a probability, so its value is from 0 to 1.")
        return values

    def covariates(self, spec: Spec, rng: np.random.Generator) -> dict[str, Floats]:
        """Each is standard normal and differs by response, unless `values` has it."""
        shape = (self.persons, self.items)
        given: dict[str, Any] = {name: rng.standard_normal(shape) for name in spec.covariates}
        for name in given.keys() & self.values.keys():
            try:
                given[name] = np.broadcast_to(np.asarray_chkfinite(self.values[name], float), shape)
            except (TypeError, ValueError) as error:
                raise FastSlowError(
                    f"The covariate {name} takes a number for each item, a column with one for "
                    f"each person, or a table of {shape[0]} persons by {shape[1]} items."
                ) from error
        return {name: column.ravel() for name, column in given.items()}
