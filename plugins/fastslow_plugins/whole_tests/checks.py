"""What must hold of an estimator of whole tests."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fastslow.conformance.estimators import estimator_cases
from fastslow.conformance.outcome import require_close
from fastslow.conformance.samples import Sample
from fastslow.core.components import Check, Checker, Estimator
from fastslow.core.model import Component, Model
from fastslow.core.registry import Registry
from fastslow_plugins.whole_tests.responses import Responses


class WholeTestChecks(Checker):
    def checks(self, component: Component, registry: Registry) -> Iterator[Check]:
        if isinstance(component, Estimator):
            for where, model, sample in list(estimator_cases(component, registry, (Responses,)))[
                :1
            ]:
                yield (
                    f"{where}: more persons give a like fit",
                    partial(_doubles, component, model, sample),
                )


def _doubles(estimator: Estimator, model: Model, sample: Sample) -> None:
    """Every person twice gives the same estimates, and so twice the log-likelihood."""
    data = sample.data
    assert isinstance(data, Responses)
    twice = Responses(
        person=np.r_[data.person, data.person.astype(int) + len(data.persons)],
        item=np.tile(data.item, 2),
        category=np.tile(data.category, 2),
        persons=data.persons.append(data.persons + " again"),
        items=data.items,
    )
    require_close(estimator.fit(model, twice).loglik, 2 * estimator.fit(model, data).loglik, 1e-4)
